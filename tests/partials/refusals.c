/* Bad arguments, and partials that do not belong together. A refusal leaves the result as it was. */
#include "partials/groups.h"

static float numbers[64];

static sb_partial make(sb_context *ctx, extents shape, int axis, int64_t position, sb_op op, sb_dtype type,
                       uint32_t flags) {
  sb_partial p = {0};
  sb_tensor in = {numbers, SB_F32, shape.rank, shape.lengths};
  CHECK_OK(sb_partial_reduce(ctx, &p, type, &in, &axis, 1, position, op, flags));
  return p;
}

static sb_partial usual(sb_context *ctx, int64_t position) {
  return make(ctx, SHAPE(4, 3), 0, position, SB_SUM, SB_F32, 0);
}

static void check_still_usual(sb_context *ctx, sb_partial *p, int64_t position) {
  sb_partial expected = usual(ctx, position);
  CHECK(are_equal(p, &expected));
  sb_partial_release(&expected);
  sb_partial_release(p);
}

#define REFUSED(status, words, ...) CHECK_FAILS(sb_partial_reduce(__VA_ARGS__), status, "sb_partial_reduce", words)

static void reduce_refuses(const target *t) {
  sb_context *ctx = open_target(t);
  sb_partial p = usual(ctx, 0);
  const sb_tensor in = {numbers, SB_F32, 2, (int64_t[]){4, 3}};
  sb_tensor limited = in, vast = {NULL, SB_F32, 3, (int64_t[]){0, (int64_t)1 << 40, (int64_t)1 << 40}};
  limited.length = &(int64_t){2};
  const int first = 0;
  REFUSED(SB_ERROR_ARGUMENT, "ctx is NULL", NULL, &p, SB_F32, &in, NULL, -1, 0, SB_SUM, 0);
  REFUSED(SB_ERROR_ARGUMENT, "result is NULL", ctx, NULL, SB_F32, &in, NULL, -1, 0, SB_SUM, 0);
  REFUSED(SB_ERROR_ARGUMENT, "in is NULL", ctx, &p, SB_F32, NULL, NULL, -1, 0, SB_SUM, 0);
  REFUSED(SB_ERROR_ARGUMENT, "in has a length", ctx, &p, SB_F32, &limited, NULL, -1, 0, SB_SUM, 0);
  limited.map = &(sb_map){SB_MAP_SQUARE, SB_F32};
  REFUSED(SB_ERROR_ARGUMENT, "in has a length", ctx, &p, SB_F32, &limited, NULL, -1, 0, SB_SUM, 0);
  REFUSED(SB_ERROR_ARGUMENT, "axis is 2", ctx, &p, SB_F32, &in, &(int){2}, 1, 0, SB_SUM, 0);
  REFUSED(SB_ERROR_ARGUMENT, "count is 0|axis", ctx, &p, SB_F32, &in, NULL, 0, 0, SB_SUM, 0);
  REFUSED(SB_ERROR_ARGUMENT, "rank 0|axis", ctx, &p, SB_F32, &(sb_tensor){numbers, SB_F32}, NULL, -1, 0, SB_SUM, 0);
  REFUSED(SB_ERROR_TYPE, "dtype 99", ctx, &p, 99, &in, NULL, -1, 0, SB_SUM, 0);
  REFUSED(SB_ERROR_TYPE, "f32|i32", ctx, &p, SB_I32, &in, NULL, -1, 0, SB_SUM, 0);
  REFUSED(SB_ERROR_TYPE, "blend|f64", ctx, &p, SB_F32, &in, NULL, -1, 0, own_op(BLEND), 0);
  REFUSED(SB_ERROR_ARGUMENT, "op is 5", ctx, &p, SB_F32, &in, NULL, -1, 0, SB_ASSIGN, 0);
  REFUSED(SB_ERROR_ARGUMENT, "flags|SB_REVERSE", ctx, &p, SB_F32, &in, NULL, -1, 0, SB_SUM, SB_EXCLUSIVE);
  REFUSED(SB_ERROR_ARGUMENT, "position is -1", ctx, &p, SB_F32, &in, NULL, -1, -1, SB_SUM, 0);
  REFUSED(SB_ERROR_ARGUMENT, "position|overflows", ctx, &p, SB_F32, &in, &first, 1, INT64_MAX - 3, SB_SUM, 0);
  REFUSED(SB_ERROR_ARGUMENT, "position|overflows", ctx, &p, SB_F32, &in, NULL, -1, INT64_MAX / 3 - 3, SB_SUM, 0);
  REFUSED(SB_ERROR_ARGUMENT, "(n, 1099511627776, |overflows", ctx, &p, SB_F32, &vast, &first, 1, 0, SB_SUM, 0);
  REFUSED(SB_ERROR_ARGUMENT, "overflows", ctx, &p, SB_F32, &vast, NULL, -1, 0, SB_SUM, 0);
  vast = (sb_tensor){numbers, SB_U8, 2, (int64_t[]){2, (int64_t)1 << 57}, (int64_t[]){0, 0}};
  REFUSED(SB_ERROR_MEMORY, "memory|2^60", ctx, &p, SB_F64, &vast, &first, 1, 1, SB_SUM, 0);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__) /* whose malloc may abort \
                                                                                            */
  REFUSED(SB_ERROR_MEMORY, "memory for a partial", ctx, &p, SB_F32, &vast, &first, 1, 0, SB_SUM, 0);
#endif
  check_still_usual(ctx, &p, 0);
  sb_close(ctx);
}

static void check_unfit(sb_context *ctx, sb_partial second, sb_status status, const char *words) {
  sb_partial first = usual(ctx, 10);
  CHECK_FAILS(sb_partial_merge(ctx, &first, &first, &second), status, "sb_partial_merge", words);
  check_still_usual(ctx, &first, 10);
  sb_partial_release(&second);
}

static void merge_refuses(const target *t) {
  sb_context *ctx = open_target(t);
  const extents shape = SHAPE(4, 3);
  check_unfit(ctx, usual(ctx, 15), SB_ERROR_ARGUMENT, "[10, 14)|[15, 19)|not neighbours|gap");
  check_unfit(ctx, usual(ctx, 13), SB_ERROR_ARGUMENT, "not neighbours|overlap");
  check_unfit(ctx, usual(ctx, 10), SB_ERROR_ARGUMENT, "not neighbours|overlap");
  check_unfit(ctx, usual(ctx, 6), SB_ERROR_ARGUMENT, "not neighbours|wrong order");
  check_unfit(ctx, make(ctx, SHAPE(0, 3), 0, 20, SB_SUM, SB_F32, 0), SB_ERROR_ARGUMENT, "gap");
  check_unfit(ctx, make(ctx, shape, 0, 14, SB_MAX, SB_F32, 0), SB_ERROR_ARGUMENT, "operator max|operator sum");
  check_unfit(ctx, make(ctx, shape, 0, 14, own_op(PLUS), SB_F32, 0), SB_ERROR_ARGUMENT, "operator plus|operator sum");
  check_unfit(ctx, make(ctx, shape, 0, 14, SB_SUM, SB_F16, 0), SB_ERROR_TYPE, "type f16|type f32");
  check_unfit(ctx, make(ctx, shape, 0, 14, SB_SUM, SB_F32, SB_REVERSE), SB_ERROR_ARGUMENT, "second has SB_REVERSE");
  check_unfit(ctx, make(ctx, SHAPE(4, 2), 0, 14, SB_SUM, SB_F32, 0), SB_ERROR_ARGUMENT, "shape (n, 2)|shape (n, 3)");
  check_unfit(ctx, make(ctx, SHAPE(3, 4), 1, 14, SB_SUM, SB_F32, 0), SB_ERROR_ARGUMENT, "(1) of shape (3, n)");
  check_unfit(ctx, make(ctx, SHAPE(4, 3, 1), 0, 14, SB_SUM, SB_F32, 0), SB_ERROR_ARGUMENT, "(n, 3, 1)");
  check_unfit(ctx, (sb_partial){NULL, 5}, SB_ERROR_ARGUMENT, "second|data is NULL");

  sb_op other = 0;
  CHECK_OK(sb_define_operator(&other, own_operator_of(own_op(PLUS))->definition, &(float){-0.0f}));
  sb_partial a = make(ctx, shape, 0, 0, own_op(PLUS), SB_F32, 0), b = make(ctx, shape, 0, 4, other, SB_F32, 0);
  CHECK_FAILS(sb_partial_merge(ctx, &a, &a, &b), SB_ERROR_ARGUMENT, "sb_partial_merge", "plus|hash");
  CHECK_FAILS(sb_partial_merge(ctx, NULL, &a, NULL), SB_ERROR_ARGUMENT, "sb_partial_merge", "result is NULL");
  CHECK_FAILS(sb_partial_merge(NULL, &a, &a, NULL), SB_ERROR_ARGUMENT, "sb_partial_merge", "ctx is NULL");
  sb_partial_release(&a);
  sb_partial_release(&b);
  sb_close(ctx);
}

#define UNFINISHED(status, words, ...) CHECK_FAILS(sb_partial_finish(__VA_ARGS__), status, "sb_partial_finish", words)

static void finish_and_inspect_refuse(const target *t) {
  sb_context *ctx = open_target(t);
  sb_partial whole = usual(ctx, 0), late = usual(ctx, 1);
  float results[3] = {7, 7, 7};
  const int64_t three = 3;
  const sb_tensor out = {results, SB_F32, 1, &three};
  UNFINISHED(SB_ERROR_ARGUMENT, "ctx is NULL", NULL, &out, &whole);
  UNFINISHED(SB_ERROR_ARGUMENT, "out is NULL", ctx, NULL, &whole);
  UNFINISHED(SB_ERROR_ARGUMENT, "whole is NULL", ctx, &out, NULL);
  UNFINISHED(SB_ERROR_ARGUMENT, "whole holds no partial|empty slice", ctx, &out, &(sb_partial){0});
  UNFINISHED(SB_ERROR_ARGUMENT, "[1, 5)|position 0", ctx, &out, &late);
  UNFINISHED(SB_ERROR_TYPE, "f16|f32", ctx, &(sb_tensor){results, SB_F16, 1, &three}, &whole);
  UNFINISHED(SB_ERROR_ARGUMENT, "shape ()|(3) or (1, 3)", ctx, &(sb_tensor){results, SB_F32}, &whole);
  UNFINISHED(SB_ERROR_ARGUMENT, "overlap", ctx, &(sb_tensor){results, SB_F32, 1, &three, &(int64_t){0}}, &whole);
  UNFINISHED(SB_ERROR_ARGUMENT, "length", ctx, &(sb_tensor){results, SB_F32, 1, &three, .length = &three}, &whole);
  CHECK(results[0] == 7 && results[1] == 7 && results[2] == 7);
  sb_partial_info info;
  CHECK_FAILS(sb_partial_inspect(NULL, &whole), SB_ERROR_ARGUMENT, "sb_partial_inspect", "info is NULL");
  CHECK_FAILS(sb_partial_inspect(&info, NULL), SB_ERROR_ARGUMENT, "sb_partial_inspect", "partial is NULL");
  sb_partial_release(&whole);
  sb_partial_release(&late);
  sb_close(ctx);
}

const test refusal_tests[] = {
    TEST(reduce_refuses, ON_CPU),
    TEST(merge_refuses, ON_CPU),
    TEST(finish_and_inspect_refuse, ON_CPU),
    {0},
};
