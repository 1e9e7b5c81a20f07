/* Random strides and addresses. */
#ifndef SB_HARNESS_LAYOUTS_H
#define SB_HARNESS_LAYOUTS_H

#include "support/array.h"
#include "support/random.h"

/* What the arrays of one call have in common. Half of all calls are dense and aligned, for the fast paths. */
typedef struct layout_plan {
  enum { ALL_DENSE, ALL_MISALIGNED, ALL_ALIKE, EACH_ITS_OWN } kind;
  dice alike;
} layout_plan;

layout_plan draw_layout_plan(dice *d);

/* An array full of junk. An output has guard bytes on both sides and never overlaps itself; an input ends where its
   buffer does, so that sanitizers and the emulator see a read past it. */
array draw_array(dice *d, const layout_plan *plan, sb_dtype type, extents shape, bool is_output);

#endif
