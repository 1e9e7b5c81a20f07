#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/input.h"
#include "ops/pack.h"
#include "ops/types.h"

static sb_status runs(sb_context *ctx, const sb_tensor *values_tensor, const sb_tensor *offsets_tensor,
                      const sb_tensor *lengths_tensor, int64_t *count, const sb_tensor *in_tensor) {
  view values, offsets, lengths, counted, in;
  TRY(check_limited_input(ctx, "in", in_tensor, &in));
  TRY(check_vector(&in));
  TRY(check_number(&in));
  TRY(check_result_vector("values", values_tensor, in.type, count, &values));
  TRY(check_result_vector("offsets", offsets_tensor, SB_I64, count, &offsets));
  TRY(check_result_vector("lengths", lengths_tensor, SB_I64, count, &lengths));
  TRY(check_scalar_output("count", count, &counted));
  TRY(check_same_type(&values, &in));
  TRY(check_index_range(&offsets, in.count, "offsets"));
  TRY(check_index_range(&lengths, in.count, "lengths"));
  TRY(check_all_disjoint((const view *[]){&values, &offsets, &lengths, &counted, &in}, 4, 5));
  if (!values.count && !offsets.count && !lengths.count && !count) return SB_OK;

  settle_length(ctx, &in);
  runs_task task = {.in = strand_of(&in),
                    .in_limit = limit_of(&in, in.count),
                    .values = strand_of(&values),
                    .offsets = strand_of(&offsets),
                    .lengths = strand_of(&lengths),
                    .count = count};
  return ctx->backend->runs(ctx, &task);
}

sb_status sb_runs(sb_context *ctx, const sb_tensor *values, const sb_tensor *offsets, const sb_tensor *lengths,
                  int64_t *count, const sb_tensor *in) {
  RETURN_CALL(ctx, runs(ctx, values, offsets, lengths, count, in));
}
