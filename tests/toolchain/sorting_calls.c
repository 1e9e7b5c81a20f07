#include "support/check.h"
#include "toolchain/calls.h"
#include "toolchain/imagined.h"

static void sorts(sb_context *ctx) {
  CHECK_OK(sb_sort(ctx, DENSE_OF(SB_F32, VERY_LONG), DENSE_OF(SB_F32, VERY_LONG), 0, 0));
  CHECK_OK(sb_sort(ctx, DENSE_OF(SB_BF16, VERY_LONG), DENSE_OF(SB_BF16, VERY_LONG), 0, 0));
  CHECK_OK(sb_sort(ctx, DENSE_OF(SB_U8, LONG, 9), DENSE_OF(SB_U8, LONG, 9), 1, SB_DESCENDING));
  CHECK_OK(
      sb_argsort(ctx, DENSE_OF(SB_I64, PAST_32_BITS), NULL, DENSE_OF(SB_I16, PAST_32_BITS), 0, SB_KEY_BITS(3, 12)));
  CHECK_OK(sb_segment_argsort(ctx, DENSE_OF(SB_I64, LONG), DENSE_OF(SB_F64, LONG), DENSE_OF(SB_F64, LONG),
                              DENSE_OF(SB_I32, 100), SB_DESCENDING));
  CHECK_OK(sb_argsort(ctx, DENSE_OF(SB_I64, 13, LONG), DENSE_OF(SB_F64, 13, LONG), DENSE_OF(SB_F64, 13, LONG), 0, 0));
  sb_tensor *crossed = DENSE_OF(SB_F32, LONG, 10, 98);
  crossed->strides = (const int64_t[]){1, LONG, (int64_t)10 * LONG};
  CHECK_OK(sb_sort_pairs(ctx, crossed, DENSE_OF(SB_I32, LONG, 10, 98), crossed, DENSE_OF(SB_I32, LONG, 10, 98), 1, 0));
  sb_tensor *column = DENSE_OF(SB_F32, VERY_LONG); /* which is sorted in halves */
  column->strides = (const int64_t[]){3};
  CHECK_OK(sb_segment_argsort(ctx, DENSE_OF(SB_I32, VERY_LONG), column, column, DENSE_OF(SB_I32, 100), 0));
}

static void tops(sb_context *ctx) {
  CHECK_OK(sb_top_k(ctx, NULL, DENSE_OF(SB_I32, 3, LONG), DENSE_OF(SB_F16, 99, LONG), 0, 0));
  CHECK_OK(sb_top_k(ctx, DENSE_OF(SB_I64, 20, 9), DENSE_OF(SB_I32, 20, 9), DENSE_OF(SB_I64, LONG, 9), 0, 0));
  CHECK_OK(sb_top_k(ctx, DENSE_OF(SB_BF16, 64, 50), DENSE_OF(SB_I64, 64, 50), DENSE_OF(SB_BF16, 64, LONG), 1, 0));
  CHECK_OK(sb_top_k(ctx, NULL, DENSE_OF(SB_I64, 2000), DENSE_OF(SB_F64, PAST_32_BITS), 0, SB_SMALLEST));
  CHECK_OK(sb_top_k(ctx, DENSE_OF(SB_F32, LONG), DENSE_OF(SB_I32, LONG), DENSE_OF(SB_F32, VERY_LONG), 0, 0));
  CHECK_OK(sb_top_k(ctx, DENSE_OF(SB_F32, VERY_LONG - 1), DENSE_OF(SB_I32, VERY_LONG - 1), DENSE_OF(SB_F32, VERY_LONG),
                    0, 0));
  CHECK_OK(sb_top_k(ctx, DENSE_OF(SB_F32, LONG), DENSE_OF(SB_I32, LONG), DENSE_OF(SB_F32, PAST_32_BITS / 4), 0, 0));
}

static void composites(sb_context *ctx) {
  const sb_tensor *indices = DENSE_OF(SB_I64, LONG);
  CHECK_OK(
      sb_scatter(ctx, DENSE_OF(SB_F32, 1000, 128), indices, DENSE_OF(SB_F32, LONG, 128), SB_SUM, SB_INDEX_ERROR, 0));
  CHECK_OK(sb_scatter(ctx, DENSE_OF(SB_F32, 1000, 3), indices, DENSE_OF(SB_F32, LONG, 3), SB_ASSIGN, SB_INDEX_WRAP, 0));
  CHECK_OK(sb_scatter(ctx, DENSE_OF(SB_BF16, LONG, 64), indices, DENSE_OF(SB_BF16, LONG, 64), SB_MAX, SB_INDEX_ZERO,
                      SB_UNIQUE_INDICES));
  CHECK_OK(sb_unique(ctx, NULL, NULL, DENSE_OF(SB_I64, 1000), NULL, NULL, DENSE_OF(SB_I32, 1000), 0));
}

void make_sorting_calls(sb_context *ctx) {
  sorts(ctx);
  tops(ctx);
  composites(ctx);
}
