/* Gathers and selects in shapes for which a GPU has a plan of its own. */
#include "gpu/queue.h"
#include "suite/odd_shapes.h"
#include "support/allocator.h"

static void gathers_from_columns(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (int limited = 0; limited < 2; limited++) {
    call c = {GATHER, .mode = SB_INDEX_ZERO};
    put_dense(&c, OUT, SB_I16, SHAPE(11, 263));
    draw_numbers(put_matrix(&c, IN, SB_I16, 7, 263, true));
    array *indices = put_dense(&c, INDICES, SB_I32, SHAPE(11));
    for (int i = 0; i < 11; i++) set_number(indices, i, i * 5 % 8);
    if (limited) set_length(indices, 9);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* The last panel has one column, or a few. A bad index is reported once. The last call is refused its panel. */
static void gathers_through_panels(const target *t) {
  const int64_t rows = t->kind & ON_EMULATED ? 60 : 17000, least_columns = t->kind & ON_EMULATED ? 241 : 513;
  sb_context *ctx = open_eager_target(t);
  watched_allocator *w = open_allocator(t);
  for (int k = 0; k < 5; k++) {
    const int64_t columns = least_columns + (k % 2 ? 0 : 43), picks = rows - 7;
    const sb_dtype type = k % 4 < 2 ? SB_I8 : SB_F16;
    call c = {GATHER, .axis = 1, .batch_dims = 1, .mode = (sb_index_mode)(k % 4)};
    put_dense(&c, OUT, type, SHAPE(2, picks, columns));
    draw_numbers(put_in_order(&c, IN, type, SHAPE(2, rows, columns), (int[]){1, 2, 0}));
    const array *indices = put_dense(&c, INDICES, SB_I32, SHAPE(2, picks));
    for (int64_t i = 0; i < 2 * picks; i++) set_number(indices, i, i == picks + 3 ? rows : i * 37 % rows);
    put_dense(&c, FIRST_BAD, SB_I64, SCALAR);
    const int64_t table_bytes = 2 * rows * columns * bytes_of(type);
    const bool asks_for_panel = table_bytes > queue_of(ctx)->tuning.cached_table;
    watch_scratch(ctx, w);
    w->refused_request = asks_for_panel && k == 4;
    CHECK_CALL(ctx, &c);
    CHECK_OK(sb_sync(ctx));
    CHECK_EQUAL(w->peak_bytes >= (size_t)rows, asks_for_panel && k < 4);
    CHECK(w->peak_bytes <= scratch_limit(GATHER, (size_t)table_bytes));
  }
  close_allocator(w);
  sb_close(ctx);
}

static void gathers_of_odd_narrow_rows(const target *t) {
  static const int64_t widths[] = {15, 17, 31, 38, 301};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 2 * COUNT_OF(widths); k++) {
    const sb_dtype type = k % 2 ? SB_I8 : SB_I16;
    call c = {GATHER, .mode = (sb_index_mode)(k % 4)};
    put_at_odd_address(&c, OUT, type, SHAPE(23, widths[k / 2]), k % 3);
    draw_numbers(put_at_odd_address(&c, IN, type, SHAPE(9, widths[k / 2]), 1));
    array *indices = put_dense(&c, INDICES, SB_I32, SHAPE(23));
    for (int i = 0; i < 23; i++) set_number(indices, i, i == 17 ? -1 : i * 5 % 9);
    if (k % 5 == 4) set_length(indices, 20);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void takes_down_the_columns_of_a_large_table(const target *t) {
  const extents shape = SHAPE(9, t->kind & ON_EMULATED ? 301 : 500001);
  sb_context *ctx = open_eager_target(t);
  call c = {TAKE_ALONG_AXIS};
  put_dense(&c, OUT, SB_F32, shape);
  draw_numbers(put_dense(&c, IN, SB_F32, shape));
  const array *indices = put_dense(&c, INDICES, SB_I32, shape);
  for (int64_t i = 0; i < count_of(&shape); i++) set_number(indices, i, i * 7 % 17 - 8);
  CHECK_CALL(ctx, &c);
  sb_close(ctx);
}

static void selects_of_transposed_entries(const target *t) {
  static const int64_t shapes[][2] = {{2100, 9}, {150, 77}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 4 * COUNT_OF(shapes); k++) {
    const int64_t rows = shapes[k / 4][0], width = shapes[k / 4][1];
    const sb_dtype type = k % 3 ? SB_I16 : SB_F64;
    dice d = {(uint64_t)k};
    call c = {k % 2 ? PARTITION : SELECT};
    put_dense(&c, OUT, type, SHAPE(k % 4 == 2 ? rows / 3 : rows, width));
    put_dense(&c, COUNT, SB_I64, SCALAR);
    draw_numbers(put_matrix(&c, IN, type, rows, width, true));
    array *mask = put_dense(&c, MASK, SB_BOOL, SHAPE(rows));
    for (int64_t i = 0; i < rows; i++) *element_at(mask, i) = !one_in(&d, 3);
    if (k % 4 == 3) set_length(mask, rows - 40);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Up to the most tiles whose blocks do not talk, and one more; with lengths that end at and within a tile. */
static void selects_from_few_tiles(const target *t) {
  const int64_t tile = t->kind & ON_EMULATED ? 2048 : 8192;
  const int64_t lengths[] = {0, tile, 3 * tile + 1, 8 * tile, 8 * tile + 1};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(lengths); k++) {
    const int64_t capacity = lengths[k] > 8 * tile ? lengths[k] : 8 * tile;
    dice d = {(uint64_t)k};
    call c = {SELECT};
    put_dense(&c, OUT, SB_I16, SHAPE(2 * tile));
    put_dense(&c, COUNT, SB_I64, SCALAR);
    put_dense(&c, IN, SB_I16, SHAPE(capacity));
    array *mask = put_dense(&c, MASK, SB_U8, SHAPE(capacity));
    for (int64_t i = 0; i < capacity; i++) *element_at(mask, i) = one_in(&d, 3) ? (uint8_t)(1 << i % 8) : 0;
    set_length(mask, lengths[k]);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

const test odd_gather_tests[] = {
    TEST(gathers_from_columns, ON_GPU),
    TEST(gathers_through_panels, ON_GPU),
    TEST(gathers_of_odd_narrow_rows, ON_GPU),
    TEST(takes_down_the_columns_of_a_large_table, ON_GPU),
    TEST(selects_of_transposed_entries, ON_GPU),
    TEST(selects_from_few_tiles, ON_GPU),
    {0},
};
