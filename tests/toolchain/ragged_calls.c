#include "support/check.h"
#include "toolchain/calls.h"
#include "toolchain/imagined.h"

static void lengths(sb_context *ctx) {
  CHECK_OK(sb_scan(ctx, DENSE_OF(SB_F32, LONG), with_length(DENSE_OF(SB_F32, LONG)), 0, SB_SUM, SB_REVERSE));
  CHECK_OK(sb_reduce(ctx, DENSE_OF(SB_F32, LONG), with_length(DENSE_OF(SB_F32, LONG, 8)), (int[]){1}, 1, SB_SUM));
  CHECK_OK(sb_gather(ctx, DENSE_OF(SB_F32, 4, LONG), DENSE_OF(SB_F32, 4, 100), with_length(DENSE_OF(SB_I32, LONG)), 1,
                     0, SB_INDEX_ERROR, NULL));
  CHECK_OK(sb_gather(ctx, DENSE_OF(SB_F64, LONG, 3), with_length(DENSE_OF(SB_F64, 100, 3)), DENSE_OF(SB_I64, LONG), 0,
                     0, SB_INDEX_WRAP, NULL));
}

static void segments(sb_context *ctx) {
  const sb_tensor *offsets = DENSE_OF(SB_I32, LONG + 1), *pairs = DENSE_OF(SB_I64, 10, 2);
  CHECK_OK(sb_segment_reduce(ctx, DENSE_OF(SB_F32, LONG), DENSE_OF(SB_F32, VERY_LONG), offsets, SB_SUM));
  CHECK_OK(sb_segment_reduce(ctx, DENSE_OF(SB_C128, 10), DENSE_OF(SB_C128, PAST_32_BITS), pairs, SB_PROD));
  CHECK_OK(sb_segment_argmax(ctx, DENSE_OF(SB_I64, LONG, 3), DENSE_OF(SB_F16, VERY_LONG, 3), offsets));
  CHECK_OK(sb_segment_scan(ctx, DENSE_OF(SB_F32, LONG), DENSE_OF(SB_F32, LONG), offsets, SB_SUM, SB_EXCLUSIVE));
  CHECK_OK(sb_segment_scan(ctx, DENSE_OF(SB_BF16, LONG, 128), DENSE_OF(SB_BF16, LONG, 128), pairs, SB_MAX, SB_REVERSE));
  CHECK_OK(sb_segment_reduce(ctx, DENSE_OF(SB_I16, LONG, 999), DENSE_OF(SB_I16, LONG, 999), offsets, SB_SUM));
  CHECK_OK(sb_segment_scan(ctx, DENSE_OF(SB_F16, LONG, 999), DENSE_OF(SB_F16, LONG, 999), offsets, SB_SUM, 0));
  const int64_t shape[] = {LONG, 1, 100};
  CHECK_OK(sb_segment_scan(ctx, TENSOR(SB_F32, shape, DENSE), TENSOR(SB_F32, shape, TRANSPOSED), offsets, SB_SUM, 0));
  const int64_t few[] = {9, 1, 999};
  CHECK_OK(sb_scatter(ctx, TENSOR(SB_F16, few, TRANSPOSED), DENSE_OF(SB_I32, 9), TENSOR(SB_F16, few, DENSE), SB_SUM,
                      SB_INDEX_ZERO, 0));
}

static void selections(sb_context *ctx) {
  CHECK_OK(sb_select(ctx, DENSE_OF(SB_F32, LONG), NULL, DENSE_OF(SB_F32, LONG), DENSE_OF(SB_BOOL, LONG)));
  CHECK_OK(sb_select(ctx, DENSE_OF(SB_F32, 9999), NULL, DENSE_OF(SB_F32, 9999), DENSE_OF(SB_BOOL, 9999)));
  CHECK_OK(sb_partition(ctx, DENSE_OF(SB_U8, LONG, 3), NULL, DENSE_OF(SB_U8, LONG, 3), DENSE_OF(SB_F64, LONG)));
  sb_tensor cropped = *DENSE_OF(SB_F32, LONG, 3, 8);
  cropped.strides = (const int64_t[]){32, 8, 1};
  CHECK_OK(sb_select(ctx, DENSE_OF(SB_F32, LONG, 8), NULL, &cropped, DENSE_OF(SB_BOOL, LONG, 3)));
  sb_tensor by_columns = *DENSE_OF(SB_F16, LONG, 97);
  by_columns.strides = (const int64_t[]){1, LONG};
  CHECK_OK(sb_select(ctx, DENSE_OF(SB_F16, LONG, 97), NULL, &by_columns, DENSE_OF(SB_BOOL, LONG)));
  CHECK_OK(sb_nonzero(ctx, DENSE_OF(SB_I64, LONG, 2), NULL, DENSE_OF(SB_BOOL, PAST_32_BITS, 3)));
  CHECK_OK(sb_runs(ctx, DENSE_OF(SB_I32, LONG), NULL, DENSE_OF(SB_I32, LONG), NULL, DENSE_OF(SB_I32, LONG)));
  CHECK_OK(sb_runs(ctx, NULL, DENSE_OF(SB_I64, LONG), NULL, NULL, DENSE_OF(SB_C128, PAST_32_BITS)));
}

static void bins_and_searches(sb_context *ctx) {
  const int first = 0, second = 1;
  const double edges[] = {0, 1, 10, 100};
  CHECK_OK(sb_histogram(ctx, DENSE_OF(SB_I32, 40000), DENSE_OF(SB_F32, LONG), NULL, -1, -4, 4, 0));
  CHECK_OK(sb_histogram(ctx, DENSE_OF(SB_I64, 4, 200), DENSE_OF(SB_U8, LONG, 4), &first, 1, 0, 256, SB_CLAMP));
  CHECK_OK(sb_histogram_edges(ctx, DENSE_OF(SB_I32, LONG, 3), DENSE_OF(SB_U8, 99, LONG), &first, 1, edges, 0));
  CHECK_OK(sb_histogram(ctx, DENSE_OF(SB_I64, LONG, 4), DENSE_OF(SB_I64, LONG, 8), &second, 1, 1e16, 1e16 + 16, 0));
  CHECK_OK(sb_histogram(ctx, DENSE_OF(SB_I32, LONG, 4, 2), DENSE_OF(SB_I32, LONG, 7, 4), &second, 1, 0, 8, 0));
  CHECK_OK(sb_histogram_edges(ctx, DENSE_OF(SB_I64, 3), DENSE_OF(SB_BF16, LONG), NULL, -1, edges, 0));
  CHECK_OK(sb_bincount(ctx, DENSE_OF(SB_I64, LONG), NULL, DENSE_OF(SB_I32, VERY_LONG)));
  CHECK_OK(sb_searchsorted(ctx, DENSE_OF(SB_I64, LONG), DENSE_OF(SB_F32, LONG), DENSE_OF(SB_F32, LONG), SB_SIDE_LEFT));
  CHECK_OK(
      sb_searchsorted(ctx, DENSE_OF(SB_I32, 4, 9), DENSE_OF(SB_U64, 4, 99), DENSE_OF(SB_U64, 4, 9), SB_SIDE_RIGHT));
}

void make_ragged_calls(sb_context *ctx) {
  lengths(ctx);
  segments(ctx);
  selections(ctx);
  bins_and_searches(ctx);
}
