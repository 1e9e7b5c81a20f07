/* The loads of a kernel's inputs. load_input is for its elements, and load_guide for its offsets or flags. Both take
   the kernel's arguments and then those of load_pack, and give the same words whether or not the input is mapped. */
#ifndef SB_KERNELS_INPUT_H
#define SB_KERNELS_INPUT_H

#include "gpu/kernels/pack.h"
#ifdef MAP_WORDS
#include "gpu/kernels/map_steps.h"
#endif

#ifdef INPUT_STEPS
DEFINE_MAPPED_LOAD(load_mapped_input, INPUT_STEPS, INPUT_FORM)
#define load_input(a, wanted, words, at, bytes, alignment, hint) \
  load_mapped_input((a)->map, wanted, words, at, bytes, hint)
#else
#define load_input(a, ...) load_pack(__VA_ARGS__)
#endif

#ifdef GUIDE_STEPS
DEFINE_MAPPED_LOAD(load_mapped_guide, GUIDE_STEPS, GUIDE_FORM)
#define load_guide(a, wanted, words, at, bytes, alignment, hint) \
  load_mapped_guide((a)->map, wanted, words, at, bytes, hint)
#else
#define load_guide(a, ...) load_pack(__VA_ARGS__)
#endif

#endif
