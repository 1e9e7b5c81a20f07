/* Two arrays of accumulators, combined element by element on the calling thread. */
#include <stdatomic.h>
#include <string.h>

#include "cpu/cpu.h"
#include "cpu/stage.h"

/* A GPU's context has none, and choosing them takes longer than a small join. */
static sb_status find_kernels(const sb_context *ctx, const kernels **found) {
  static _Atomic(const kernels *) chosen;
  *found = runs_on_host(ctx) ? cpu_of(ctx)->kernels : atomic_load(&chosen);
  if (*found) return SB_OK;
  TRY(choose_kernels(found));
  atomic_store(&chosen, *found);
  return SB_OK;
}

/* The kernels get a copy, which is aligned and may be read a vector beyond its end. */
static void join_strip(stage *st, const arithmetic *a, sb_dtype type, char *out, const char *left, const char *right,
                       i64 count) {
  i64 bytes = count * dtype_size(type), wide_bytes = count * dtype_size(a->type);
  block both = dense_block(next_buffer(st), type, 1, 1, 2 * count);
  memcpy(both.data, left, (size_t)bytes);
  memcpy(both.data + bytes, right, (size_t)bytes);
  load_block(st, &both, a, true);
  block joined = dense_block(both.data + wide_bytes, a->type, 1, 1, count);
  join_with(a, joined.data, joined.data, wide_bytes, &(left_subtrees){both.data, wide_bytes, 1});
  convert_block(st, &joined, type);
  memcpy(out, joined.data, (size_t)bytes);
}

sb_status cpu_join(const sb_context *ctx, int op, sb_dtype type, char *out, const char *left, const char *right,
                   int64_t count) {
  const kernels *k = NULL;
  TRY(find_kernels(ctx, &k));
  stage_memory memory;
  stage st = open_stage(k, NEVER_STREAM, &memory);
  arithmetic a = arithmetic_for(k, op, type);
  i64 size = dtype_size(type), step = power_that_fits(STRIP_BYTES, greater(size, 4));
  float_state callers;
  enter_default_float_state(&callers);
  for (i64 done = 0; done < count; done += step) {
    i64 at = done * size;
    join_strip(&st, &a, type, out + at, left + at, right + at, lesser(step, count - done));
  }
  restore_float_state(&callers);
  return SB_OK;
}
