/* Segments and scatters in shapes for which a GPU has a plan of its own. */
#include "suite/odd_shapes.h"

/* Rows that are wide and odd, and rows by columns. The first row is in no segment, and the last segment is long. */
static void segments_of_odd_rows(const target *t) {
  static const struct {
    operation operation;
    sb_dtype type;
    int64_t rows, width;
    bool in_by_columns, out_by_columns;
  } cases[] = {{SEGMENT_SCAN, SB_F16, 70, 259},
               {SEGMENT_REDUCE, SB_I16, 70, 353},
               {SEGMENT_SCAN, SB_F32, 300, 11, true},
               {SEGMENT_SCAN, SB_F32, 300, 11, false, true},
               {SEGMENT_SCAN, SB_I64, 4, 99, true},
               {SEGMENT_SCAN, SB_BF16, 6, 301, true},
               {SEGMENT_REDUCE, SB_BF16, 14, 301, true, true}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(cases); k++) {
    const int64_t rows = cases[k].rows, width = cases[k].width, count = rows / 3;
    const bool scans = cases[k].operation == SEGMENT_SCAN;
    call c = {cases[k].operation, SB_SUM, scans && k % 2 == 0 ? SB_REVERSE : 0};
    put_matrix(&c, OUT, cases[k].type, scans ? rows : count, width, cases[k].out_by_columns);
    draw_numbers(put_matrix(&c, IN, cases[k].type, rows, width, cases[k].in_by_columns));
    const array *offsets = put_dense(&c, OFFSETS, SB_I32, SHAPE(count + 1));
    for (int64_t s = 0; s <= count; s++) set_number(offsets, s, s < count ? 1 + s / 2 * 3 : rows);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void scatters_of_few_odd_rows(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (int by_columns = 0; by_columns < 2; by_columns++) {
    call c = {SCATTER, SB_SUM};
    draw_numbers_from(put_matrix(&c, OUT, SB_F16, 5, 301, by_columns), 2);
    draw_numbers(put_dense(&c, IN, SB_F16, SHAPE(15, 301)));
    const array *indices = put_dense(&c, INDICES, SB_I32, SHAPE(15));
    for (int i = 0; i < 15; i++) set_number(indices, i, i % 7 ? i % 4 / 3 : 4 - i / 14);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

const test odd_segment_tests[] = {
    TEST(segments_of_odd_rows, ON_GPU),
    TEST(scatters_of_few_odd_rows, ON_GPU),
    {0},
};
