/* COO to CSR: a sort by row and column, whose runs are the entries that share a place. */
#include <inttypes.h>

#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/input.h"
#include "ops/offsets.h"
#include "ops/pack.h"
#include "ops/sort.h"
#include "ops/sparse.h"
#include "ops/steps.h"
#include "ops/types.h"

typedef struct compression {
  view offsets_out, columns_out, values_out, counted, rows, columns, values; /* values that are not given are empty */
  int64_t row_count, column_count;
  int column_bits, key_bits;
  view keys, sorted_values, places, starts; /* in scratch; the last two have each run's key and offset */
} compression;

static sb_status fail_bad_coordinate(int64_t position, int64_t rows) {
  return FAIL(SB_ERROR_INDEX,
              "rows has a value outside [0, %" PRId64
              "), or columns one outside [0, column_count), at flat position "
              "%" PRId64,
              rows, position);
}

static sb_status check_entries(sb_context *ctx, compression *c, const sb_tensor *rows, const sb_tensor *columns,
                               const sb_tensor *values) {
  TRY(check_limited_input(ctx, "rows", rows, &c->rows));
  TRY(check_index_vector(&c->rows));
  TRY(check_companion(ctx, "columns", columns, &c->rows, &c->columns));
  TRY(check_index_type(&c->columns));
  if (!values) return check_optional_output("values", NULL, SB_F32, &c->values);
  return check_companion(ctx, "values", values, &c->rows, &c->values);
}

static sb_status check_results(sb_context *ctx, compression *c, const sb_tensor *offsets_out,
                               const sb_tensor *columns_out, const sb_tensor *values_out, int64_t *count) {
  TRY(check_output("offsets_out", offsets_out, &c->offsets_out));
  TRY(check_row_offsets(&c->offsets_out));
  TRY(check_index_range(&c->offsets_out, c->rows.count, "offsets"));
  TRY(check_limited_output("columns_out", columns_out, &c->columns_out));
  TRY(drop_output_length(&c->columns_out, count, "count"));
  TRY(check_index_vector(&c->columns_out));
  TRY(check_result_vector("values_out", values_out, c->values.type, count, &c->values_out));
  TRY(check_combination(&c->values_out, &c->values, SB_SUM));
  TRY(check_scalar_output("count", count, &c->counted));
  const view *all[] = {&c->offsets_out, &c->columns_out, &c->values_out, &c->counted,
                       &c->rows,        &c->columns,     &c->values};
  TRY(check_all_disjoint(all, 4, 7));
  return check_all_in_reach(ctx, all, 7);
}

static sb_status check_matrix_shape(compression *c, int64_t column_count) {
  if (column_count < 0)
    return FAIL(SB_ERROR_ARGUMENT, "column_count is %" PRId64 ", but cannot be negative", column_count);
  c->row_count = c->offsets_out.count - 1;
  c->column_count = column_count;
  c->column_bits = log_up(column_count);
  c->key_bits = bit_length(c->row_count | 1) + c->column_bits;
  if (c->key_bits <= 64) return check_index_range(&c->columns_out, column_count - 1, "columns");
  return FAIL(SB_ERROR_ARGUMENT,
              "offsets_out makes %" PRId64 " rows and column_count is %" PRId64
              ", so a row and a column take %d bits, but must fit in 64; convert fewer rows at a time",
              c->row_count, column_count, c->key_bits);
}

static sb_status sort_entries(sb_context *ctx, compression *c, const int64_t **first_bad) {
  int64_t entries = c->rows.count;
  TRY(make_vector(ctx, key_type_for(c->key_bits), entries, &c->keys));
  TRY(make_vector(ctx, c->values.type, c->values_out.count ? entries : 0, &c->sorted_values));
  c->keys.length = c->rows.length;
  formula_task pack = {FORMULA_PACK,
                       entries,
                       limit_of(&c->keys, entries),
                       {.out = vector_of(&c->keys),
                        .rows = vector_of(&c->rows),
                        .in = vector_of(&c->columns),
                        .row_count = c->row_count,
                        .column_count = c->column_count,
                        .shift = c->column_bits}};
  TRY(find_first_bad(ctx, &pack, first_bad));
  if (!c->sorted_values.count) return sort_vector(ctx, &c->keys, c->key_bits, NULL, NULL);
  cut_axis(&c->values, 0, entries);
  return sort_vector(ctx, &c->keys, c->key_bits, &c->sorted_values, &c->values);
}

static sb_status find_places(sb_context *ctx, compression *c) {
  int64_t entries = c->keys.count, *count = NULL;
  TRY(make_vector(ctx, c->keys.type, entries, &c->places));
  TRY(make_vector(ctx, index_type_for(entries), c->sorted_values.count ? entries + 1 : 0, &c->starts));
  TRY(make_count(ctx, &count));
  c->places.length = count;
  runs_task runs = {.in = strand_of(&c->keys),
                    .in_limit = limit_of(&c->keys, entries),
                    .values = strand_of(&c->places),
                    .offsets = strand_of(&c->starts),
                    .lengths.type = SB_I64,
                    .count = count};
  return ctx->backend->runs(ctx, &runs);
}

static sb_status sum_places(sb_context *ctx, compression *c, const int64_t *kept) {
  const view *out = &c->values_out, *in = &c->sorted_values;
  if (!in->count) return SB_OK;
  cut_axis(&c->starts, 0, lesser(out->count, in->count) + 1);
  c->starts.length = kept;
  segment_task task = {.segments = settle_segments(ctx, &c->starts),
                       .rows = in->count,
                       .width = 1,
                       .out = {out->data, out->type, .axis = out->strides[0]},
                       .in = {in->data, in->type, .axis = in->strides[0]},
                       .op = SB_SUM};
  return task.segments.count ? ctx->backend->segment_reduce(ctx, &task) : SB_OK;
}

static sb_status compress(sb_context *ctx, compression *c) {
  sb_status found = SB_OK;
  const int64_t *first_bad = NULL;
  int64_t *kept = NULL;
  settle_length(ctx, &c->rows);
  TRY(sort_entries(ctx, c, &first_bad));
  TRY(find_places(ctx, c));
  TRY(make_count(ctx, &kept));
  formula_task bounds = row_bounds(&c->offsets_out, &c->places, c->column_bits);
  TRY(count_kept(ctx, &bounds, kept));
  TRY(sum_places(ctx, c, kept)); /* the first to write, since it is the last that may take scratch */
  TRY(report_first_bad(ctx, first_bad, fail_bad_coordinate, c->row_count, &found));
  TRY(run_formula(ctx, &bounds));
  int64_t most = lesser(c->columns_out.count, c->places.count);
  formula_task columns = {FORMULA_UNPACK,
                          most,
                          up_to(kept, most),
                          {.out = vector_of(&c->columns_out), .in = vector_of(&c->places), .shift = c->column_bits}};
  TRY(run_formula(ctx, &columns));
  TRY(give_count(ctx, &c->counted, kept));
  return found;
}

static sb_status coo_to_csr(sb_context *ctx, const sb_tensor *offsets_out, const sb_tensor *columns_out,
                            const sb_tensor *values_out, int64_t *count, const sb_tensor *rows,
                            const sb_tensor *columns, const sb_tensor *values, int64_t column_count) {
  compression c;
  TRY(check_both_or_neither(values_out, values));
  TRY(check_entries(ctx, &c, rows, columns, values));
  TRY(check_results(ctx, &c, offsets_out, columns_out, values_out, count));
  TRY(check_matrix_shape(&c, column_count));
  return compress(ctx, &c);
}

sb_status sb_coo_to_csr(sb_context *ctx, const sb_tensor *offsets_out, const sb_tensor *columns_out,
                        const sb_tensor *values_out, int64_t *count, const sb_tensor *rows, const sb_tensor *columns,
                        const sb_tensor *values, int64_t column_count) {
  RETURN_CALL(ctx, coo_to_csr(ctx, offsets_out, columns_out, values_out, count, rows, columns, values, column_count));
}
