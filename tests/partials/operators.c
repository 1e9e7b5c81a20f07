/* How a partial names a user's operator. */
#include "partials/groups.h"
#include "support/structs.h"

static sb_op define(sb_type type, const char *body, const void *identity) {
  static int line;
  sb_op op = 0;
  sb_operator_definition d = {{"any", body, "any.c", ++line}, type, own_operator_of(own_op(COMPOSE))->definition->loop};
  CHECK_OK(sb_define_operator(&op, &d, identity));
  return op;
}

static uint64_t hash_for(sb_type type, const char *body, const void *identity) {
  return hash_of(define(type, body, identity), type.dtype);
}

static uint64_t hash_text(const char *text) { return plain_xxh64(text, strlen(text)); }

/* The values are those of the xxHash library, 0.8.1. */
static void the_hash_is_xxh64(const target *t) {
  (void)t;
  uint8_t bytes[111];
  for (int i = 0; i < COUNT_OF(bytes); i++) bytes[i] = (uint8_t)(7 * i);
  CHECK(plain_xxh64(bytes, 0) == 0xef46db3751d8e999 && plain_xxh64(bytes, 3) == 0x9ff70a635a6209ab);
  CHECK(plain_xxh64(bytes, 15) == 0x02c53ab1e360882f && plain_xxh64(bytes, 32) == 0x91b0cb0931a8c629);
  CHECK(plain_xxh64(bytes, 111) == 0xf53ed9f22184bc0c);
}

static void the_text_is_as_documented(const target *t) {
  (void)t;
  CHECK(hash_of(own_op(PLUS), SB_F16) == hash_text("float \nreturn left + right ; \n00000000"));
  CHECK(hash_of(own_op(COMPOSE), SB_BYTES(8)) ==
        hash_text("float a ; float b ; \n$ both = { left . a * right . a , right . a * left . b + right . b } ; "
                  "return both ; \n0000803f00000000"));
  sb_type odd = {SB_BYTES(16), "n", "bool on; unsigned n[2], m;"};
  const uint8_t identity[16] = {1, 0xff, 0xff, 0xff, 2};
  CHECK(hash_for(odd, "n x=left; x.n[0]+++(&x)->n[1]--&&' '!='\\''; return x;", identity) ==
        hash_text("bool on ; uint32_t n [ 2 ] ; uint32_t m ; \n$ x = left ; x . n [ 0 ] ++ + ( & x ) - > n [ 1 ] -- && "
                  "' ' ! = '\\'' ; return x ; \n01000000020000000000000000000000"));
}

static const char *const python_body =
    "\n  Result both = {left.a*right.a, /* slope */\n  right.a*left.b + right.b}; // offset\n  return both;\n";
static const sb_type python_type = {SB_BYTES(8), "Result", "float a; float b;"};

static void only_what_matters_changes_it(const target *t) {
  (void)t;
  uint64_t hash = hash_of(own_op(COMPOSE), SB_BYTES(8));
  CHECK(hash_for(python_type, python_body, &(affine){1, 0}) == hash);
  CHECK(hash_for(python_type, python_body, &(affine){1, -0.0f}) != hash);
  CHECK(hash_for((sb_type){SB_BYTES(8), "Result", "float b, a;"}, python_body, &(affine){1, 0}) != hash);
  const sb_type i32 = {SB_I32};
  CHECK(hash_for(i32, "return left++ + right;", &(int){0}) != hash_for(i32, "return left + ++right;", &(int){0}));
  CHECK(hash_for(i32, "return left;", &(int){0}) != hash_for((sb_type){SB_U32}, "return left;", &(int){0}));
  CHECK(hash_for(i32, "{ if (left) { left = '}'; } return left; }", &(int){0}) ==
        hash_for(i32, "if (left) { left = '}'; } return left;", &(int){0}));
  CHECK(hash_for(i32, "{ left++; } { return left; }", &(int){0}) ==
        hash_text("int32_t \n{ left ++ ; } { return left ; } \n00000000"));
  hash_for(i32, "return \"never closed\\", &(int){0});
}

static void it_is_found_among_the_definitions(const target *t) {
  sb_context *ctx = open_target(t);
  const affine steps[] = {{2, 3}, {5, 7}};
  uint64_t hash = hash_text("float a ; float b ; \nreturn left ; \n0000803f00000000");
  sb_partial p = write_content(&(content){false, 0, SB_BYTES(8), hash, 1, 0, 3, SHAPE(0), (uint8_t *)steps, 16});
  sb_partial_info info;
  affine got = {0};
  sb_tensor out = {&got, SB_BYTES(8)};
  CHECK_OK(sb_partial_inspect(&info, &p));
  CHECK_EQUAL(info.op, 0);
  CHECK_FAILS(sb_partial_finish(ctx, &out, &p), SB_ERROR_ARGUMENT, "sb_partial_finish", "whole|hash|not defined");
  CHECK_FAILS(sb_partial_merge(ctx, &p, &p, NULL), SB_ERROR_ARGUMENT, "sb_partial_merge", "first|hash|not defined");

  sb_op op = 0;
  CHECK_OK(sb_define_operator(&op, &(sb_operator_definition){{"keep", "return left;"}, python_type}, &(affine){1, 0}));
  CHECK_FAILS(sb_partial_finish(ctx, &out, &p), SB_ERROR_ARGUMENT, "sb_partial_finish", "keep|no loop");
  op = define(python_type, "return left;", &(affine){1, 0}); /* with the loop of compose */
  CHECK_OK(sb_partial_inspect(&info, &p));
  CHECK_EQUAL(info.op, op);
  CHECK_OK(sb_partial_finish(ctx, &out, &p));
  CHECK(got.a == 10 && got.b == 22);
  sb_partial_release(&p);
  sb_close(ctx);
}

/* The tests' own operator is defined only afterwards, since one with a loop would be preferred. */
static void one_without_a_loop_merges_on_the_gpu(const target *t) {
  sb_context *ctx = open_target(t);
  call c = {REDUCE, .axis_count = 1};
  sb_operator_definition d = {{"blend", "return left * 0.9 - right * 1.1;"}, {SB_F64}};
  CHECK_OK(sb_define_operator(&c.op, &d, &(double){0.25}));
  add_dense(&c, SB_F64, SHAPE(2));
  const array *in = add_dense(&c, SB_F64, SHAPE(6, 2));
  for (int i = 0; i < 12; i++) set_number(in, i, 1.0 / (i + 1));
  upload_call(ctx, &c);
  sb_partial head = partial_of(ctx, &c, 0, 2), tail = partial_of(ctx, &c, 2, 6);
  CHECK_OK(sb_partial_merge(ctx, &head, &head, &tail));
  sb_status status = finish_call(ctx, &c, &head);
  c.op = own_op(BLEND);
  CHECK(verify_outcome(ctx, &c, status));
  sb_partial_release(&head);
  sb_partial_release(&tail);
  free_call(&c);
  sb_close(ctx);
}

const test operator_tests[] = {
    TEST(the_hash_is_xxh64, ON_CPU),
    TEST(the_text_is_as_documented, ON_CPU),
    TEST(only_what_matters_changes_it, ON_CPU),
    TEST(it_is_found_among_the_definitions, ON_CPU),
    TEST(one_without_a_loop_merges_on_the_gpu, ON_GPU),
    {0},
};
