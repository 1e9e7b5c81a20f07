#include "ops/sparse.h"

#include "ops/arguments.h"
#include "ops/steps.h"
#include "ops/types.h"

sb_status check_index_vector(const view *v) {
  TRY(check_index_type(v));
  return check_vector(v);
}

sb_status check_row_offsets(const view *offsets) {
  TRY(check_index_vector(offsets));
  if (offsets->count) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "%s has shape (0), but n rows need n + 1 offsets", offsets->name);
}

sb_status check_both_or_neither(const sb_tensor *values_out, const sb_tensor *values) {
  if (!values_out == !values) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "%s is NULL and %s is not, but both must be given, or neither",
              values ? "values_out" : "values", values ? "values" : "values_out");
}

sb_status find_first_bad(sb_context *ctx, formula_task *task, const int64_t **first_bad) {
  if (task->count) TRY(make_count(ctx, &task->first_bad));
  *first_bad = task->first_bad;
  return run_formula(ctx, task);
}

sb_status report_first_bad(sb_context *ctx, const int64_t *first_bad, explanation *explain, int64_t bound,
                           sb_status *found) {
  formula_task task = {FORMULA_REPORT, first_bad != NULL, .formula.first_bad = first_bad, .explain = explain,
                       .bound = bound};
  *found = run_formula(ctx, &task);
  return *found == SB_ERROR_INDEX ? SB_OK : *found;
}

formula_task row_bounds(const view *offsets_out, const view *keys, int shift) {
  return (formula_task){FORMULA_BOUNDS, offsets_out->count,
                        .formula = {.out = vector_of(offsets_out),
                                    .offsets = vector_of(keys),
                                    .offsets_limit = up_to(keys->length, keys->count),
                                    .shift = shift}};
}

sb_status count_kept(sb_context *ctx, const formula_task *bounds, int64_t *kept) {
  formula_task last = *bounds;
  last.count = 1;
  last.formula.first_row = bounds->count - 1;
  last.formula.out = (formula_vector){(char *)kept, 1, 0, SB_I64};
  return run_formula(ctx, &last);
}
