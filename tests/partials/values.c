/* Cases that random cuts seldom meet. */
#include <fenv.h>
#include <math.h>

#include "partials/groups.h"
#include "reference/lines.h"
#include "support/map.h"

/* Merges the pieces from the left. `cuts` has a bit for each place between two entries. */
static void check_cuts(sb_context *ctx, const call *c, unsigned cuts) {
  sb_partial all = {0}, piece = {0};
  int64_t entries = c->arrays[IN].shape.lengths[0];
  for (int64_t begin = 0, end = 1; end <= entries; end++) {
    if (end < entries && !(cuts >> (end - 1) & 1)) continue;
    CHECK_OK(reduce_entries(ctx, &piece, c, begin, end));
    CHECK_OK(sb_partial_merge(ctx, &all, &all, &piece));
    begin = end;
  }
  CHECK_OK(finish_call(ctx, c, &all));
  CHECK(verify_buffers(c));
  sb_partial_release(&all);
  sb_partial_release(&piece);
}

/* Every line of four of these numbers; the last is a NaN with a sign and a payload. */
static call special_lines(sb_op op, sb_dtype out, sb_dtype in) {
  static const long double numbers[] = {-0.0, 0.0, -0x1p-140, -200, INFINITY, -INFINITY, NAN};
  enum { KINDS = COUNT_OF(numbers), LINES = KINDS * KINDS * KINDS * KINDS };
  call c = {REDUCE, op, .axis_count = 1};
  add_dense(&c, out, SHAPE(LINES));
  const array *x = add_dense(&c, in, SHAPE(4, LINES));
  for (int i = 0; i < LINES; i++) {
    for (int row = 0, digits = i; row < 4; row++, digits /= KINDS) {
      set_number(x, row * LINES + i, numbers[digits % KINDS]);
      if (digits % KINDS == KINDS - 1) memset(element_at(x, row * LINES + i), 0xff, (size_t)bytes_of(in));
    }
  }
  return c;
}

/* A partial's values are tidied as results are, and those inside one call are not. */
static void tidying_changes_no_final_bit(const target *t) {
  sb_context *ctx = open_target(t);
  const sb_op ops[] = {SB_SUM, SB_PROD, SB_MIN, SB_MAX, SB_LOGSUMEXP, own_op(PLUS)};
  static const sb_dtype types[][2] = {{SB_F32, SB_F32}, {SB_F16, SB_F32},  {SB_F64, SB_F64},
                                      {SB_C64, SB_C64}, {SB_BOOL, SB_F32}, {SB_BOOL, SB_BOOL}};
  for (int i = 0; i < COUNT_OF(ops); i++) {
    for (int k = 0; k < (ops[i] > SB_LOGSUMEXP ? 2 : ops[i] == SB_LOGSUMEXP ? 3 : COUNT_OF(types)); k++) {
      if (types[k][0] == SB_C64 && ops[i] > SB_PROD) continue;
      call c = special_lines(ops[i], types[k][0], types[k][1]);
      upload_call(ctx, &c);
      run_reference(&c);
      for (unsigned cuts = 0; cuts < 8; cuts++) check_cuts(ctx, &c, cuts);
      free_call(&c);
    }
  }
  sb_close(ctx);
}

/* One more element joins all 62 subtrees to its left, and the range after that has the most subtrees that any has. */
static void the_longest_lines_merge(const target *t) {
  const int64_t half = (int64_t)1 << 62;
  sb_context *ctx = open_target(t);
  uint64_t values[124], got = 0;
  fill_with_junk(&(dice){1}, values, sizeof values);
  content c = {.type = SB_U64, .hash = hash_of(own_op(STIR64), SB_U64), 1, 0, half - 1, SHAPE(0), (uint8_t *)values};
  c.value_bytes = 62 * sizeof got;
  sb_partial all = write_content(&c), last = {0};
  sb_tensor one = {&values[62], SB_U64, 1, &(int64_t){1}};
  CHECK_OK(sb_partial_reduce(ctx, &last, SB_U64, &one, NULL, -1, half - 1, own_op(STIR64), 0));
  CHECK_OK(sb_partial_merge(ctx, &all, &all, &last));
  CHECK_EQUAL(all.size, AT_SHAPE + 16);
  CHECK_OK(sb_partial_finish(ctx, &(sb_tensor){&got, SB_U64}, &all));
  number expected = {.integer = values[62]};
  for (int i = 61; i >= 0; i--)
    expected = combine_numbers(SB_U64, own_op(STIR64), (number){.integer = values[i]}, expected);
  CHECK(got == expected.integer);

  c.begin = 1;
  c.end = INT64_MAX;
  c.value_bytes = sizeof values;
  sb_partial most = write_content(&c);
  one.data = &got;
  CHECK_OK(sb_partial_reduce(ctx, &last, SB_U64, &one, NULL, -1, 0, own_op(STIR64), 0));
  CHECK_OK(sb_partial_merge(ctx, &all, &last, &most));
  CHECK(read_content(&all, &c));
  for (int i = 0; i < 62; i++) {
    expected = combine_numbers(SB_U64, own_op(STIR64), expected, (number){.integer = values[i]});
  }
  values[61] = expected.integer;
  CHECK(c.value_bytes == 63 * sizeof got && memcmp(c.values, &values[61], c.value_bytes) == 0);
  sb_partial_release(&most);
  sb_partial_release(&last);
  sb_partial_release(&all);
  sb_close(ctx);
}

static void none_merges_with_anything(const target *t) {
  sb_context *ctx = open_target(t);
  call c = harmonic_call(REDUCE, 20);
  upload_call(ctx, &c);
  sb_partial p = partial_of(ctx, &c, 3, 20), none = {0}, result = {0};
  CHECK_OK(sb_partial_merge(ctx, &result, &none, &p));
  CHECK(are_equal(&result, &p) && result.data != p.data);
  CHECK_OK(sb_partial_merge(ctx, &result, &result, NULL));
  CHECK(are_equal(&result, &p));
  CHECK_OK(sb_partial_merge(ctx, &result, &none, &none));
  CHECK(!result.data && !result.size && !result.owned);
  sb_partial_release(&(sb_partial){p.data, p.size}); /* which is not its to free */
  sb_partial_release(NULL);
  sb_partial_release(&p);
  free_call(&c);
  sb_close(ctx);
}

/* Many lines of one reduced axis or two, which are long enough for segments, and have more than one strip to join. */
static void long_and_many_lines_are_cut(const target *t) {
  sb_context *ctx = open_target(t);
  const extents shapes[] = {SHAPE(7001), SHAPE(7001, 3), SHAPE(15, 700)};
  for (int i = 0; i <= COUNT_OF(shapes); i++) {
    const extents *shape = &shapes[i < COUNT_OF(shapes) ? i : 1];
    call c = {REDUCE, SB_SUM, .axis_count = 1};
    add_dense(&c, SB_F32, shape->rank > 1 ? SHAPE(shape->lengths[1]) : SCALAR);
    array *in = add_dense(&c, SB_F32, *shape);
    if (i == COUNT_OF(shapes)) memcpy(in->strides, (int64_t[]){1, shape->lengths[0]}, 2 * sizeof(int64_t));
    for (int64_t k = 0; k < count_of(shape); k++) set_number(in, k, 1.0F / (float)(k % 1000 + 1));
    upload_call(ctx, &c);
    run_reference(&c);
    sb_partial head = partial_of(ctx, &c, 0, 1), tail = partial_of(ctx, &c, 1, shape->lengths[0]);
    CHECK_OK(sb_partial_merge(ctx, &head, &head, &tail));
    CHECK_OK(finish_call(ctx, &c, &head));
    CHECK(verify_buffers(&c));
    sb_partial_release(&head);
    sb_partial_release(&tail);
    free_call(&c);
  }
  sb_close(ctx);
}

/* As in sb_reduce, the result is made, and a GPU reports later. */
static void a_bad_index_is_reported(const target *t) {
  sb_context *ctx = open_target(t);
  call c = {REDUCE, SB_SUM, .axis_count = -1};
  add_dense(&c, SB_F32, SCALAR);
  array *in = add_dense(&c, SB_I32, SHAPE(4));
  array *table = &add_map(in, SB_MAP_ROWS, SB_F32)->operands[0];
  *table = dense_array(SB_F32, SHAPE(3));
  give_buffer(table, 0, 0);
  for (int i = 0; i < 4; i++) set_number(in, i, i);
  for (int i = 0; i < 3; i++) set_number(table, i, 1 << i);
  upload_call(ctx, &c);
  sb_partial p = {0};
  sb_status status = reduce_entries(ctx, &p, &c, 0, 4);
  CHECK_OK(finish_call(ctx, &c, &p));
  CHECK_EQUAL(t->kind == ON_CPU ? status : sb_sync(ctx), SB_ERROR_INDEX);
  CHECK(strstr(sb_last_error(), "position 3"));
  set_number(&c.arrays[OUT], 0, 7);
  CHECK(verify_buffers(&c));
  sb_partial_release(&p);
  free_call(&c);
  sb_close(ctx);
}

/* A GPU's context sets no mode of the host, where the merge runs. */
static void the_callers_rounding_changes_nothing(const target *t) {
  sb_context *ctx = open_target(t);
  const float values[] = {1, 0x1p-30f};
  sb_partial halves[2], whole = {0};
  for (int i = 0; i < 2; i++) {
    halves[i] = write_content(&(content){false, SB_SUM, SB_F32, 0, 1, i, i + 1, SHAPE(0), (uint8_t *)&values[i], 4});
  }
  CHECK(fesetround(FE_UPWARD) == 0);
  CHECK_OK(sb_partial_merge(ctx, &whole, &halves[0], &halves[1]));
  volatile float one = values[0], tiny = values[1], sum = one + tiny;
  CHECK(fesetround(FE_TONEAREST) == 0);
  CHECK(sum > 1);
  CHECK_EQUAL(get_field(whole.data, AT_SHAPE + 8, 4), 0x3f800000);
  for (int i = 0; i < 2; i++) sb_partial_release(&halves[i]);
  sb_partial_release(&whole);
  sb_close(ctx);
}

const test value_tests[] = {
    TEST(tidying_changes_no_final_bit, ON_CPU),
    TEST(the_longest_lines_merge, ON_CPU),
    TEST(none_merges_with_anything, ON_CPU),
    TEST(long_and_many_lines_are_cut, ON_ALL),
    TEST(a_bad_index_is_reported, ON_ALL),
    TEST(the_callers_rounding_changes_nothing, ON_ALL),
    {0},
};
