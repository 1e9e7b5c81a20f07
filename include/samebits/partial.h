/* Partial results: reduce or scan an array piece by piece, on any devices, and get the bits of one call.

     sb_partial all = {0}, piece = {0};
     for (each slice, and the position of its first entry) {
       sb_partial_reduce(ctx, &piece, SB_F32, &slice, NULL, -1, position, SB_SUM, 0);
       sb_partial_merge(ctx, &all, &all, &piece);
     }
     sb_partial_finish(ctx, &out, &all);

   A partial lies in host memory, so on a GPU all but merge wait, and refuse a capture. docs/partials.md is the manual.
 */
#ifndef SAMEBITS_PARTIAL_H
#define SAMEBITS_PARTIAL_H

#include "samebits.h"

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Plain bytes at any address, which may be stored or sent. For bytes of your own, set `data` and `size` alone. A call
   that succeeds releases what its result held before, so a result starts as zeros; as an input, that stands for none.
 */
typedef struct sb_partial {
  const void *data;
  size_t size;
  void *owned; /* NULL, or the library's memory */
} sb_partial;

/* Leaves zeros. NULL is allowed. */
void sb_partial_release(sb_partial *partial);

/* Reduces a slice as sb_reduce would into an output of `dtype`. The whole is cut along the lowest of the axes, and the
   slice begins at `position` there. With SB_REVERSE, for a reverse scan, `position` counts the entries after it. */
sb_status sb_partial_reduce(sb_context *ctx, sb_partial *result, sb_dtype dtype, const sb_tensor *in, const int *axes,
                            int count, int64_t position, sb_op op, uint32_t flags);

/* `second` begins where `first` ends. `result` may be either. */
sb_status sb_partial_merge(sb_context *ctx, sb_partial *result, const sb_partial *first, const sb_partial *second);

/* Writes what sb_reduce gives for the entries that `whole` covers, which begin at position 0. */
sb_status sb_partial_finish(sb_context *ctx, const sb_tensor *out, const sb_partial *whole);

/* As sb_scan, for the slice that follows `before`, which begins at position 0 or is NULL. `own` is NULL, or the slice's
   own partial, which can spare a second reading of it. */
sb_status sb_partial_scan(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, int axis, sb_op op,
                          uint32_t flags, const sb_partial *before, const sb_partial *own);

typedef struct sb_partial_info {
  int64_t begin, end; /* the positions that it covers */
  sb_op op;           /* 0 for a user's operator that this process has not defined */
  uint32_t flags;
  sb_dtype dtype; /* of the finished result, as are the next two */
  int32_t rank;
  int64_t shape[64]; /* without the reduced axes */
  uint64_t reserved[4];
} sb_partial_info;

/* Checks a partial, and says what it holds. */
sb_status sb_partial_inspect(sb_partial_info *info, const sb_partial *partial);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
