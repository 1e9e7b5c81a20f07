/* Each thread's own context for each device, opened on first use and closed when the thread ends. Needs no Python. */
#ifndef SB_PYTHON_CONTEXTS_H
#define SB_PYTHON_CONTEXTS_H

#include <samebits.h>

#include "dlpack.h"

/* A device is CPU, or a GPU: the number of one of CUDA's, or FIRST_HIP plus that of one of HIP's. */
enum { CPU = -1, GPUS_PER_VENDOR = 64, FIRST_HIP = GPUS_PER_VENDOR, MOST_GPUS = 2 * GPUS_PER_VENDOR };

/* As sb_open takes it. */
typedef struct device_name {
  char text[32];
} device_name;

device_name name_of_device(int device);
dl_device dl_device_of(int device);

/* A new context, which belongs to the caller and to no thread. */
sb_status open_device(int device, sb_context **ctx);

/* The context has the default allocator and no stream. A call that begins while another on the same thread has not
   given its context back, as from an allocator's Python code, gets a second one. */
sb_status take_context(int device, sb_context **ctx);
void return_context(int device, sb_context *ctx);

/* Reports, once, a bad index that this thread's finished work on any GPU has met. */
sb_status poll_contexts(void);

/* Whether this thread has used the GPU. */
int has_context(int gpu);

/* For CPU calls from all threads; 0 is the default. */
void limit_threads(int threads);

/* In a dry run, a thread keeps the most scratch that any of its calls has reported. Otherwise that peak is -1. */
int64_t swap_dry_peak(int64_t peak);
int is_dry(void);

/* Adds the context's latest operation to the peak, and returns that operation's status. */
sb_status noted(const sb_context *ctx, sb_status status);

#endif
