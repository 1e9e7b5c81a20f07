/* Every built-in map on every type, where its arithmetic is most likely to go wrong. */
#include "harness/values.h"
#include "reference/functions.h"
#include "suite/known.h"
#include "support/map.h"

enum { EDGES = 40 };

static array draw_edges(dice *d, sb_dtype type) {
  long double bits = 8 * bytes_of(type), lowest = -ldexpl(1, (int)bits - 1);
  const long double plain[] = {0,  -0.0, 1,  -1,   2,        -2,   7,        -7,     31,         32,
                               63, 64,   89, -100, bits - 1, bits, bits + 1, lowest, lowest + 1, -lowest - 1};
  const long double far[] = {INFINITY, -INFINITY, NAN, 709.5, -740, 0x1p-24, 0x1p-140, 0x1p-1070};
  array a = dense_array(type, SHAPE(EDGES));
  give_buffer(&a, 0, 0);
  for (int i = 0; i < EDGES; i++) {
    int beyond = i - COUNT_OF(plain);
    draw_special(d, type, element_at(&a, i));
    if (beyond < 0) store_value(type, element_at(&a, i), (exact){plain[i], i % 3 - 1, true});
    if (beyond >= 0 && beyond < COUNT_OF(far) && type >= SB_F16) set_number(&a, i, far[beyond]);
  }
  return a;
}

/* Each value meets each. Then each is the constant, where the function takes one. */
static void check_edges(sb_context *ctx, sb_function function, sb_dtype type, bool with_constants) {
  dice d = dice_of((uint64_t)function, (uint64_t)type);
  array edges = draw_edges(&d, type);
  call c = {COPY};
  put_dense(&c, OUT, type, SHAPE(EDGES, EDGES));
  array *x = put_dense(&c, IN, function == SB_MAP_WHERE ? part_type(type) : type, SHAPE(EDGES, EDGES));
  for (int i = 0; i < EDGES * EDGES; i++)
    memcpy(element_at(x, i), element_at(&edges, i / EDGES), (size_t)bytes_of(x->type));
  map *m = add_map(x, function, type);
  if (operands_of(function)) m->operands[0] = share_array(&edges);
  CHECK(verify_call(ctx, &c));
  free_array(&m->operands[0]);
  m->operands[0].type = 0;
  for (int i = 0; with_constants && operands_of(function) && i < EDGES; i++) {
    x->shape = c.arrays[OUT].shape = SHAPE(EDGES, 1);
    convert_at(type >= SB_F16 ? SB_F64 : SB_I64, &m->given.parameters, part_type(type), element_at(&edges, i));
    CHECK(verify_call(ctx, &c));
  }
  free_array(&edges);
  free_call(&c);
}

static void every_function_on_every_type(const target *t) {
  sb_context *ctx = open_target(t);
  for (sb_function function = SB_MAP_WHERE; function <= SB_MAP_LOG; function++) {
    for (sb_dtype type = SB_BOOL; type <= SB_C128; type++) {
      if (!gives_type(function, type) || (is_comparison(function) && !compares_type(function, type))) continue;
      check_edges(ctx, function, type, t->kind == ON_CPU);
    }
  }
  sb_close(ctx);
}

static void results_that_c_leaves_open(const target *t) {
  static const struct {
    sb_function function;
    sb_dtype type;
    long double x, a, result;
  } known[] = {
      {SB_MAP_DIVIDE, SB_I32, -7, 2, -4},
      {SB_MAP_DIVIDE, SB_I32, 7, 0, 0},
      {SB_MAP_DIVIDE, SB_I32, INT32_MIN, -1, INT32_MIN},
      {SB_MAP_DIVIDE, SB_I64, INT64_MIN, -1, INT64_MIN},
      {SB_MAP_DIVIDE, SB_I8, -128, -1, -128},
      {SB_MAP_MODULO, SB_I32, -7, 3, 2},
      {SB_MAP_MODULO, SB_I32, 7, -3, -2},
      {SB_MAP_MODULO, SB_I32, 7, 0, 0},
      {SB_MAP_MODULO, SB_I32, INT32_MIN, -1, 0},
      {SB_MAP_SHIFT_LEFT, SB_I32, 1, 32, 0},
      {SB_MAP_SHIFT_LEFT, SB_I32, 1, -1, 0},
      {SB_MAP_SHIFT_RIGHT, SB_I32, -5, 33, -1},
      {SB_MAP_SHIFT_RIGHT, SB_I32, 5, -32, 0},
      {SB_MAP_SHIFT_RIGHT, SB_U64, UINT64_MAX, 64, 0},
      {SB_MAP_ABS, SB_I32, INT32_MIN, 0, INT32_MIN},
      {SB_MAP_NOT, SB_BOOL, 1, 0, 0},
  };
  sb_context *ctx = open_target(t);
  for (int i = 0; i < COUNT_OF(known); i++) {
    call c = {COPY};
    put_dense(&c, OUT, known[i].type, SHAPE(9));
    put_repeated(&c, IN, known[i].type, LIST(known[i].x), 9);
    add_map(&c.arrays[IN], known[i].function, known[i].type)->given.parameters.integers[0] = (int64_t)known[i].a;
    CHECK(verify_call(ctx, &c));
    check_repeated(&c.arrays[OUT], LIST(known[i].result), 9, 1);
    free_call(&c);
  }
  sb_close(ctx);
}

/* Not on the emulator, where hundreds of kernels would take minutes. */
const test map_function_tests[] = {
    TEST(every_function_on_every_type, ON_CPU | ON_HARDWARE),
    TEST(results_that_c_leaves_open, ON_CPU | ON_HARDWARE),
    {0},
};
