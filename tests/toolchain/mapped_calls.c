#include "reference/functions.h"
#include "support/check.h"
#include "support/functions.h"
#include "support/operators.h"
#include "toolchain/calls.h"
#include "toolchain/imagined.h"

#define MAP(...) (&(sb_map){__VA_ARGS__})

static const sb_tensor *through(sb_tensor *t, const sb_map *map) {
  t->map = map;
  return t;
}

static const sb_tensor *from_nothing(sb_tensor *t, const sb_map *map) {
  t->data = NULL;
  return through(t, map);
}

/* One chain of all the arithmetic of a type, so that one kernel holds it. */
static void copy_through_all(sb_context *ctx, sb_dtype type) {
  const sb_tensor *operand = DENSE_OF(type, 1000);
  sb_map chain[SB_MAP_LOG], *last = NULL;
  for (sb_function f = SB_MAP_ADD; f <= SB_MAP_LOG; f++) {
    if (!gives_type(f, type) || (is_comparison(f) && f != SB_MAP_NOT_EQUAL)) continue;
    sb_map *next = last ? last + 1 : chain;
    *next = (sb_map){f, type, {operands_of(f) ? operand : NULL}, .first = last};
    last = next;
  }
  CHECK_OK(sb_copy(ctx, DENSE_OF(type, LONG, 1000), through(DENSE_OF(type, LONG, 1000), last)));
}

static void built_in_maps(sb_context *ctx) {
  static const sb_dtype types[] = {SB_F32, SB_F64, SB_I64, SB_U8, SB_C64};
  for (size_t i = 0; i < sizeof types / sizeof *types; i++) copy_through_all(ctx, types[i]);

  const sb_map *product = MAP(SB_MAP_MULTIPLY, SB_F32, {DENSE_OF(SB_BF16, PAST_32_BITS)});
  CHECK_OK(sb_reduce(ctx, DENSE_OF(SB_F32, 1), through(DENSE_OF(SB_F32, PAST_32_BITS), product), NULL, -1, SB_SUM));
  const sb_map *chosen = MAP(SB_MAP_WHERE, SB_F16, {DENSE_OF(SB_F16, LONG, 1)});
  CHECK_OK(sb_scan(ctx, DENSE_OF(SB_F16, LONG, 7), through(DENSE_OF(SB_BOOL, LONG, 7), chosen), 0, SB_MAX, 0));
  const sb_tensor *mask = through(DENSE_OF(SB_F32, LONG), MAP(SB_MAP_GREATER, SB_BOOL));
  CHECK_OK(sb_select(ctx, DENSE_OF(SB_I64, LONG), NULL,
                     from_nothing(DENSE_OF(SB_I64, LONG), MAP(SB_MAP_POSITION, SB_I64)), mask));
  sb_tensor entries = *mask;
  entries.map = NULL;
  CHECK_OK(sb_select(ctx, DENSE_OF(SB_F32, LONG), NULL, &entries, mask));
  const sb_tensor *logarithms = through(DENSE_OF(SB_F32, LONG), MAP(SB_MAP_LOG, SB_F32));
  CHECK_OK(sb_histogram(ctx, DENSE_OF(SB_I32, 100), logarithms, NULL, -1, -4, 4, 0));
}

/* The first mode also has a kernel that looks for bad indices. */
static void rows_and_offsets(sb_context *ctx) {
  sb_tensor *indices = DENSE_OF(SB_I32, LONG, 128);
  indices->strides = (const int64_t[]){1, 0};
  sb_map rows = {SB_MAP_ROWS, SB_F32, {DENSE_OF(SB_F32, LONG, 128)}, .mode = SB_INDEX_ERROR};
  const sb_map *widths = MAP(SB_MAP_MULTIPLY, SB_I32, .parameters = {{32}}, .first = MAP(SB_MAP_POSITION, SB_I32));
  const sb_tensor *offsets = from_nothing(DENSE_OF(SB_I32, LONG / 32 + 1), widths);
  CHECK_OK(sb_segment_reduce(ctx, DENSE_OF(SB_F32, LONG / 32, 128), through(indices, &rows), offsets, SB_SUM));
  rows.mode = SB_INDEX_WRAP;
  CHECK_OK(sb_segment_scan(ctx, DENSE_OF(SB_F32, LONG, 128), indices, offsets, SB_SUM, 0));
}

static void own_maps_and_operators(sb_context *ctx) {
  const sb_tensor *offsets = DENSE_OF(SB_I32, 1001);
  const sb_dtype pair = SB_BYTES(8), wide = SB_BYTES(32), color = SB_BYTES(3), padded = SB_BYTES(16);
  const sb_tensor *steps =
      through(DENSE_OF(SB_F32, 64, LONG), MAP(own_function(PAIR), pair, {DENSE_OF(SB_F32, 64, LONG)}));
  CHECK_OK(sb_scan(ctx, DENSE_OF(pair, 64, LONG), steps, 1, own_op(COMPOSE), 0));
  const sb_map *grown =
      MAP(own_function(GROW), wide, {DENSE_OF(color, 5), DENSE_OF(pair, LONG, 1), DENSE_OF(SB_F16, 1)});
  CHECK_OK(sb_reduce(ctx, DENSE_OF(wide, 5), through(DENSE_OF(wide, LONG, 5), grown), (int[]){0}, 1, own_op(WIDES)));
  const sb_tensor *packed =
      from_nothing(DENSE_OF(SB_F64, LONG), MAP(own_function(PACK), padded, {DENSE_OF(SB_U8, LONG)}));
  CHECK_OK(sb_segment_reduce(ctx, DENSE_OF(padded, 1000), packed, offsets, own_op(PADS)));
  CHECK_OK(sb_segment_scan(ctx, DENSE_OF(color, LONG), DENSE_OF(color, LONG), offsets, own_op(COLORS), SB_EXCLUSIVE));
  CHECK_OK(sb_scatter(ctx, DENSE_OF(SB_F16, 99, 8), DENSE_OF(SB_I32, LONG), DENSE_OF(SB_F16, LONG, 8), own_op(PLUS),
                      SB_INDEX_ZERO, 0));
  const sb_map *softened = MAP(own_function(SOFTEN), SB_F64, {DENSE_OF(SB_F32, LONG), DENSE_OF(SB_I16, 1)});
  CHECK_OK(sb_copy(ctx, DENSE_OF(SB_F64, LONG), through(DENSE_OF(SB_F64, LONG), softened)));
}

static void other_operators(sb_context *ctx) {
  CHECK_OK(sb_scan(ctx, DENSE_OF(SB_F32, 512, LONG), DENSE_OF(SB_F32, 512, LONG), 1, SB_LOGSUMEXP, 0));
  CHECK_OK(sb_reduce(ctx, DENSE_OF(SB_F64, 1), DENSE_OF(SB_F64, LONG), NULL, -1, SB_LOGSUMEXP));
  CHECK_OK(sb_scan(ctx, DENSE_OF(SB_U64, LONG), DENSE_OF(SB_U64, LONG), 0, SB_XOR, 0));
  CHECK_OK(sb_reduce(ctx, DENSE_OF(SB_I8, 1), DENSE_OF(SB_I8, LONG), NULL, -1, SB_AND));
  CHECK_OK(sb_reduce(ctx, DENSE_OF(SB_U32, 1), DENSE_OF(SB_U32, LONG), NULL, -1, SB_OR));
}

void make_mapped_calls(sb_context *ctx) {
  built_in_maps(ctx);
  rows_and_offsets(ctx);
  own_maps_and_operators(ctx);
  other_operators(ctx);
}
