/* The record of the kernels that a program uses: a file of sealed entries, to which any number of processes add. */
#ifndef SB_GPU_PACKS_RECORD_H
#define SB_GPU_PACKS_RECORD_H

#include "gpu/kernel.h"
#include "gpu/packs/seal.h"

/* In an entry these four follow each other, each with its zero, and the source by its name. */
typedef struct recorded_kernel {
  const char *run; /* the same for all entries of one process */
  const char *gpu; /* as from name_gpu */
  const kernel_source *source;
  const char *settings; /* all the text that comes before the source's */
} recorded_kernel;

/* Whether SAMEBITS_RECORD named a file when this was first asked. */
bool is_recording(void);

/* `text` is the whole kernel. */
sb_status record_kernel(const gpu_properties *gpu, const kernel_source *source, const char *text);

/* Takes one entry off the front of `rest`, and points into it. */
sb_status take_recorded(const char *path, span *rest, recorded_kernel *k);

#endif
