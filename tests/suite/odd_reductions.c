/* Reductions, add_n and histograms in shapes for which a GPU has a plan of its own. */
#include "suite/odd_shapes.h"

/* The axes do not fold, so each vector of the line is read from one row of the input, or from two. */
static void sums_over_odd_rows(const target *t) {
  static const int64_t widths[] = {7, 9, 10, 11, 101};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(widths); k++) {
    call c = {REDUCE, SB_SUM, .axis_count = 2, .axes = {0, 2}};
    put_dense(&c, OUT, SB_F32, SHAPE(3));
    draw_numbers(put_dense(&c, IN, SB_F16, SHAPE(301, 3, widths[k])));
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void reductions_into_a_crossed_output(const target *t) {
  static const int64_t shapes[][3] = {{134, 3, 21}, {67, 2, 33}, {136, 4, 17}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 2 * COUNT_OF(shapes); k++) {
    const int64_t *shape = shapes[k / 2];
    call c = {k % 2 ? ARGMAX : REDUCE, SB_SUM, .axis_count = 1, .axes = {1}};
    put_dense(&c, OUT, k % 2 ? SB_I32 : SB_F32, SHAPE(shape[0], shape[2]));
    draw_numbers(put_in_order(&c, IN, k % 2 ? SB_F16 : SB_F32, SHAPE(shape[0], shape[1], shape[2]), (int[]){0, 1, 2}));
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Warps share the inputs, and the last ones get few or none. */
static void sums_of_many_short_inputs(const target *t) {
  static const int counts[] = {129, 161, 255};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(counts); k++) {
    call c = {ADD_N};
    add_dense(&c, SB_F32, SHAPE(263));
    for (int i = 0; i < counts[k]; i++) draw_numbers_from(add_dense(&c, SB_F32, SHAPE(263)), i);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* They are the entries of one array's last axis, from its front or from its back. */
static void sums_of_interleaved_inputs(const target *t) {
  enum { INPUTS = 19 };
  sb_context *ctx = open_eager_target(t);
  for (int from_back = 0; from_back < 2; from_back++) {
    array all = dense_array(SB_BF16, SHAPE(7, 31, INPUTS));
    give_buffer(&all, 0, 0);
    draw_numbers(&all);
    call c = {ADD_N};
    put_matrix(&c, OUT, from_back ? SB_F32 : SB_BF16, 7, 31, from_back);
    for (int64_t i = 0; i < INPUTS; i++) {
      array *in = add_array(&c, share_array(&all));
      in->shape.rank = 2;
      in->omits_strides = false;
      in->offset += (from_back ? INPUTS - 1 - i : i) * bytes_of(SB_BF16);
    }
    free_array(&all);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void histograms_of_many_short_lines(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (int limited = 0; limited < 2; limited++) {
    call c = {HISTOGRAM, .axis_count = 1, .axes = {1}, .low = -90, .high = 90};
    put_dense(&c, OUT, SB_I32, SHAPE(701, 4, 3));
    array *in = put_dense(&c, IN, SB_F32, SHAPE(701, 7, 4));
    draw_numbers(in);
    if (limited) set_length(in, 333);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Too many to go together, so that their jobs are not dense. Some values have no bin. */
static void histograms_of_columns_of_bytes(const target *t) {
  static const int64_t shapes[][3] = {{17, 2101, 3}, {40, 31, 255}, {300, 37, 100}}; /* length, columns and bins */
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(shapes); k++) {
    call c = {HISTOGRAM, .axis_count = 1, .low = -90, .high = 90};
    put_dense(&c, OUT, SB_I32, SHAPE(shapes[k][1], shapes[k][2]));
    draw_numbers(put_dense(&c, IN, SB_I8, SHAPE(shapes[k][0], shapes[k][1])));
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

const test odd_reduction_tests[] = {
    TEST(sums_over_odd_rows, ON_GPU),
    TEST(reductions_into_a_crossed_output, ON_GPU),
    TEST(sums_of_many_short_inputs, ON_GPU),
    TEST(sums_of_interleaved_inputs, ON_GPU),
    TEST(histograms_of_many_short_lines, ON_GPU),
    TEST(histograms_of_columns_of_bytes, ON_GPU),
    {0},
};
