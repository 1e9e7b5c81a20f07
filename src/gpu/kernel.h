/* From a kernel's source and settings to a launch. */
#ifndef SB_GPU_KERNEL_H
#define SB_GPU_KERNEL_H

#include "core/integers.h"
#include "gpu/maps.h"
#include "gpu/queue.h"

/* A file of kernels/ with all that it includes. cmake/embed_kernels.cmake writes one for each, as NAME_source. */
typedef struct kernel_source {
  const char *name, *text;
  const char *symbol; /* samebits_NAME, which the text gives its kernel and profilers show */
} kernel_source;

/* All of them up to a NULL, and 64 hexadecimal digits that change with any of their text. */
extern const kernel_source *const kernel_sources[];
extern const char kernel_sources_digest[];

/* Becomes `#define name value`. A source always gets the same names in the same order. A kernel that may need
   more than 48 KiB of shared memory says how much in one named SHARED_BYTES. One named OP brings a user's
   operator with it. */
typedef struct setting {
  const char *name;
  int value;
} setting;

enum { MOST_SETTINGS = 28 };

typedef struct kernel {
  void *function;
  uint32_t threads;
  kernel_maps maps;
} kernel;

/* From memory, else from a pack or the disk cache, else from the compiler. The settings end at a NULL name. `input` and
   `guide` are NULL, or addresses that it reads through kernels/input.h, and that may be mapped. */
sb_status get_reading_kernel(sb_context *ctx, const kernel_source *source, int threads, const setting *settings,
                             const void *input, const void *guide, kernel *found);

static inline sb_status get_kernel(sb_context *ctx, const kernel_source *source, int threads, const setting *settings,
                                   kernel *found) {
  return get_reading_kernel(ctx, source, threads, settings, NULL, NULL, found);
}

/* Refuses more blocks than a launch can have. */
sb_status check_blocks(int64_t blocks);

sb_status launch(sb_context *ctx, kernel k, int64_t blocks, const void *arguments, size_t size);

/* For a kernel that follows another of the same call, and calls await_last_kernel(). */
sb_status launch_early(sb_context *ctx, kernel k, int64_t blocks, const void *arguments, size_t size);

/* `swapped` makes the outer axis the inner one, for lines that have no other. */
static inline line_side side_of(const side *s, bool swapped, int64_t length) {
  return (line_side){s->data, swapped ? s->inner : s->outer, s->axis, swapped ? s->outer : s->inner, length};
}

static inline divisor divisor_of(int64_t value) {
  __extension__ typedef unsigned __int128 wide;
  int shift = log_up(value);
  u64 spare = ((u64)1 << shift) - (u64)value, magic = spare ? (u64)(((wide)spare << 64) / (u64)value) : 0;
  return (divisor){(u64)value, magic + 1, (u32)(magic >> 32) + 1, (u32)shift};
}

#endif
