/* CSR to COO, and the transpose: a stable sort of the entries by their columns. */
#include <inttypes.h>

#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/input.h"
#include "ops/sort.h"
#include "ops/sparse.h"
#include "ops/steps.h"
#include "ops/types.h"

typedef struct transposition {
  view offsets_out, columns_out, values_out, offsets, columns, values; /* values that are not given are empty */
} transposition;

static sb_status fail_bad_column(int64_t position, int64_t columns) {
  return FAIL(SB_ERROR_INDEX, "columns has a value outside [0, %" PRId64 ") at flat position %" PRId64, columns,
              position);
}

/* Later formulas look at `bad_offset`, and then write nothing. With no row, nothing is checked. */
static sb_status survey_offsets(sb_context *ctx, const view *offsets, int64_t entries, const int64_t **bad_offset) {
  formula_task task = {FORMULA_CHECK_OFFSETS, offsets->count > 1 ? offsets->count : 0,
                       .formula = {.offsets = vector_of(offsets), .row_count = entries}};
  return find_first_bad(ctx, &task, bad_offset);
}

static sb_status write_rows(sb_context *ctx, const view *rows, const view *offsets, const int64_t *bad_offset) {
  formula_task task = {FORMULA_SPREAD, rows->count,
                       .formula = {.out = vector_of(rows),
                                   .offsets = vector_of(offsets),
                                   .first_bad = bad_offset,
                                   .row_count = offsets->count - 1}};
  return run_formula(ctx, &task);
}

static sb_status check_rows_out(const view *out, const view *offsets) {
  TRY(check_row_offsets(offsets));
  TRY(check_index_range(out, offsets->count - 2, "rows"));
  return check_vector(out);
}

static sb_status csr_to_coo(sb_context *ctx, const sb_tensor *rows_tensor, const sb_tensor *offsets_tensor) {
  view rows, offsets;
  const int64_t *bad_offset = NULL;
  sb_status found = SB_OK;
  TRY(check_output("rows_out", rows_tensor, &rows));
  TRY(check_whole_input(ctx, "offsets", offsets_tensor, &offsets));
  TRY(check_rows_out(&rows, &offsets));
  TRY(check_disjoint(&rows, &offsets));
  TRY(check_all_in_reach(ctx, (const view *[]){&rows, &offsets}, 2));
  TRY(survey_offsets(ctx, &offsets, rows.count, &bad_offset));
  TRY(report_first_bad(ctx, bad_offset, fail_bad_offset, rows.count, &found));
  return found == SB_OK ? write_rows(ctx, &rows, &offsets, bad_offset) : found;
}

static sb_status check_values(sb_context *ctx, transposition *t, const sb_tensor *values_out, const sb_tensor *values) {
  TRY(check_both_or_neither(values_out, values));
  if (!values) {
    TRY(check_optional_output("values", NULL, SB_F32, &t->values));
    return check_optional_output("values_out", NULL, SB_F32, &t->values_out);
  }
  TRY(check_whole_input(ctx, "values", values, &t->values));
  TRY(check_output("values_out", values_out, &t->values_out));
  TRY(check_same_type(&t->values_out, &t->values));
  TRY(check_same_shape(&t->values, &t->columns));
  return check_same_shape(&t->values_out, &t->columns);
}

static sb_status transpose(sb_context *ctx, const transposition *t) {
  int64_t entries = t->columns.count, column_count = t->offsets_out.count - 1, *kept = NULL;
  const int64_t *bad_offset = NULL, *bad_column = NULL;
  int bits = bit_length(column_count | 1);
  view keys, positions, rows;
  sb_status found = SB_OK;
  TRY(survey_offsets(ctx, &t->offsets, entries, &bad_offset));
  TRY(make_vector(ctx, key_type_for(bits), entries, &keys));
  TRY(make_vector(ctx, index_type_for(entries), entries, &positions));
  formula_task task = {FORMULA_COLUMN_KEYS, entries,
                       .formula = {.out = vector_of(&keys),
                                   .in = vector_of(&t->columns),
                                   .offsets = vector_of(&t->offsets),
                                   .first_bad = bad_offset,
                                   .column_count = column_count}};
  TRY(find_first_bad(ctx, &task, &bad_column));
  TRY(sort_vector(ctx, &keys, bits, &positions, NULL));
  TRY(make_vector(ctx, t->columns_out.type, entries, &rows));
  TRY(write_rows(ctx, &rows, &t->offsets, bad_offset));

  TRY(make_count(ctx, &kept));
  TRY(report_first_bad(ctx, bad_offset, fail_bad_offset, entries, &found));
  TRY(found);
  TRY(report_first_bad(ctx, bad_column, fail_bad_column, column_count, &found));
  task = row_bounds(&t->offsets_out, &keys, 0);
  TRY(count_kept(ctx, &task, kept)); /* none, after bad offsets */
  task.formula.first_bad = bad_offset;
  TRY(run_formula(ctx, &task));
  TRY(gather_front(ctx, &t->columns_out, &rows, &positions, kept));
  TRY(gather_front(ctx, &t->values_out, &t->values, &positions, kept));
  return found;
}

static sb_status csr_transpose(sb_context *ctx, const sb_tensor *offsets_out, const sb_tensor *columns_out,
                               const sb_tensor *values_out, const sb_tensor *offsets, const sb_tensor *columns,
                               const sb_tensor *values) {
  transposition t;
  TRY(check_output("offsets_out", offsets_out, &t.offsets_out));
  TRY(check_output("columns_out", columns_out, &t.columns_out));
  TRY(check_whole_input(ctx, "offsets", offsets, &t.offsets));
  TRY(check_whole_input(ctx, "columns", columns, &t.columns));
  TRY(check_index_vector(&t.columns));
  TRY(check_row_offsets(&t.offsets_out));
  TRY(check_index_range(&t.offsets_out, t.columns.count, "offsets"));
  TRY(check_rows_out(&t.columns_out, &t.offsets));
  TRY(check_same_shape(&t.columns_out, &t.columns));
  TRY(check_values(ctx, &t, values_out, values));
  const view *all[] = {&t.offsets_out, &t.columns_out, &t.values_out, &t.offsets, &t.columns, &t.values};
  TRY(check_all_disjoint(all, 3, 6));
  TRY(check_all_in_reach(ctx, all, 6));
  return transpose(ctx, &t);
}

sb_status sb_csr_to_coo(sb_context *ctx, const sb_tensor *rows_out, const sb_tensor *offsets) {
  RETURN_CALL(ctx, csr_to_coo(ctx, rows_out, offsets));
}

sb_status sb_csr_transpose(sb_context *ctx, const sb_tensor *offsets_out, const sb_tensor *columns_out,
                           const sb_tensor *values_out, const sb_tensor *offsets, const sb_tensor *columns,
                           const sb_tensor *values) {
  RETURN_CALL(ctx, csr_transpose(ctx, offsets_out, columns_out, values_out, offsets, columns, values));
}
