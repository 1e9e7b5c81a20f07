/* Copies and sorts whose outputs lie across their inputs, for which a GPU has plans of its own. */
#include "suite/odd_shapes.h"

static void transposes_with_a_short_axis(const target *t) {
  static const int64_t shapes[][2] = {{3, 2500}, {700, 9}, {21, 27}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(shapes); k++) {
    call c = {COPY};
    put_matrix(&c, OUT, SB_I16, shapes[k][0], shapes[k][1], false);
    draw_numbers(put_matrix(&c, IN, SB_I16, shapes[k][0], shapes[k][1], true));
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void transposes_of_three_axes(const target *t) {
  static const struct {
    int64_t shape[3];
    int order[3];
  } cases[] = {{{67, 75, 2}, {0, 1, 2}}, {{2, 75, 67}, {0, 1, 2}}, {{45, 75, 3}, {2, 0, 1}}, {{3, 99, 5}, {0, 2, 1}}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(cases); k++) {
    const int64_t *shape = cases[k].shape;
    call c = {COPY};
    put_dense(&c, OUT, SB_I16, SHAPE(shape[0], shape[1], shape[2]));
    draw_numbers(put_in_order(&c, IN, SB_I16, SHAPE(shape[0], shape[1], shape[2]), cases[k].order));
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Both outputs lie across another axis than the keys, or the keys are sorted in place. */
static void sorts_into_crossed_columns(const target *t) {
  static const int64_t widths[][2] = {{75, 37}, {9, 131}, {150, 3}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 2 * COUNT_OF(widths); k++) {
    const extents shape = SHAPE(widths[k / 2][0], 5 + k / 2, widths[k / 2][1]);
    call c = {SORT_PAIRS, .axis = 1};
    put_dense(&c, OUT, SB_I32, shape);
    draw_numbers(put_in_order(&c, IN, SB_I16, shape, (int[]){0, 1, 2}));
    draw_numbers_from(put_dense(&c, VALUES, SB_I32, shape), 2);
    if (k % 2) put_array(&c, SORTED, share_array(&c.arrays[IN]));
    if (k % 2 == 0) put_dense(&c, SORTED, SB_I16, shape);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

const test odd_transposition_tests[] = {
    TEST(transposes_with_a_short_axis, ON_GPU),
    TEST(transposes_of_three_axes, ON_GPU),
    TEST(sorts_into_crossed_columns, ON_GPU),
    {0},
};
