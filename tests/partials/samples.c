/* Partials as version 1 stored them. Every release must open them, and finish them to the same bits. */
#include <stdio.h>
#include <stdlib.h>

#include "partials/groups.h"
#include "support/bytes.h"

enum { OWN = 100, MOST_BYTES = 400 };

typedef struct sample {
  const char *name;
  sb_op op; /* or OWN plus one of the tests' operators */
  sb_dtype type;
  int64_t position;
  uint32_t flags;
  int axis_count, axes[2];
  extents shape;
} sample;

static const sample samples[] = {
    {"sum_f32", SB_SUM, SB_F32, 0, 0, 1, {0}, {1, {11}}},
    {"sum_bf16_late", SB_SUM, SB_BF16, 5, 0, 1, {0}, {2, {9, 2}}},
    {"sum_f64_reversed", SB_SUM, SB_F64, 0, SB_REVERSE, 1, {1}, {2, {2, 7}}},
    {"sum_i16", SB_SUM, SB_I16, 0, 0, 1, {0}, {2, {7, 3}}},
    {"sum_empty", SB_SUM, SB_F16, 0, 0, 1, {0}, {2, {0, 3}}},
    {"prod_c64_two_axes", SB_PROD, SB_C64, 0, 0, 2, {0, 2}, {3, {2, 2, 3}}},
    {"min_f32_far", SB_MIN, SB_F32, INT64_MAX - 6, 0, 1, {0}, {1, {6}}},
    {"max_bool", SB_MAX, SB_BOOL, 0, 0, 1, {0}, {1, {3}}},
    {"and_u8", SB_AND, SB_U8, 0, 0, 1, {0}, {1, {3}}},
    {"or_u32", SB_OR, SB_U32, 0, 0, 1, {0}, {1, {3}}},
    {"xor_i64", SB_XOR, SB_I64, 0, 0, 1, {0}, {1, {3}}},
    {"logsumexp_f32", SB_LOGSUMEXP, SB_F32, 0, 0, 1, {0}, {1, {7}}},
    {"own_u8", OWN + STIR8, SB_U8, 0, 0, 1, {0}, {1, {7}}},
    {"own_padded_struct", OWN + PADS, SB_BYTES(16), 0, 0, 1, {0}, {1, {6}}},
};

/* Numbers are converted from 3 + 100 / (i + 1), by way of an integer where the type is one. */
static call call_of(const sample *s) {
  call c = {REDUCE, s->op < OWN ? s->op : own_op(s->op - OWN), .axis_count = s->axis_count, {s->axes[0], s->axes[1]}};
  extents kept = SCALAR;
  for (int a = 0; a < s->shape.rank; a++) {
    if (!reduces_axis(&c, s->shape.rank, a)) append_axis(&kept, s->shape.lengths[a]);
  }
  add_dense(&c, s->type, kept);
  const array *in = add_dense(&c, s->type, s->shape);
  for (int64_t i = 0; i < count_of(&s->shape); i++) {
    double x = 3 + 100.0 / (double)(i + 1);
    if (!is_opaque_type(s->type)) {
      set_number(in, i, x);
    } else {
      memset(element_at(in, i), (int)i + 1, 8);
      memcpy(element_at(in, i) + 8, &x, 8);
    }
  }
  return c;
}

/* A line of the file is a name, the partial and the finished result or "-", in hexadecimal. */
static size_t read_hex(const char *word, uint8_t *bytes) {
  size_t size = strlen(word) / 2;
  CHECK(size <= MOST_BYTES);
  for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)strtol((char[]){word[2 * i], word[2 * i + 1], 0}, NULL, 16);
  return size;
}

static void check_info(const sample *s, const call *c, const sb_partial *stored) {
  sb_partial_info info;
  const extents *kept = &c->arrays[OUT].shape;
  CHECK_OK(sb_partial_inspect(&info, stored));
  CHECK(info.begin == s->position && info.end == s->position + s->shape.lengths[s->axes[0]]);
  CHECK(info.op == c->op && info.flags == s->flags && info.dtype == s->type && info.rank == kept->rank);
  CHECK(memcmp(info.shape, kept->lengths, sizeof info.shape) == 0);
}

static void check_sample(sb_context *ctx, const sample *s, const char *partial_hex, const char *result_hex) {
  uint8_t bytes[MOST_BYTES];
  sb_partial stored = {bytes, read_hex(partial_hex, bytes)}, today = {0};
  call c = call_of(s);
  upload_call(ctx, &c);
  content documented;
  CHECK(read_content(&stored, &documented));
  check_info(s, &c, &stored);
  sb_tensor in = tensor_of(&c.arrays[IN]);
  CHECK_OK(sb_partial_reduce(ctx, &today, s->type, &in, s->axes, s->axis_count, s->position, c.op, s->flags));
  if (!are_equal(&today, &stored)) STOP("%s is no longer what the library writes", s->name);
  if (!s->position) {
    CHECK_OK(finish_call(ctx, &c, &stored));
    size_t size = read_hex(result_hex, element_at(&c.arrays[OUT], 0));
    CHECK_EQUAL(size, count_of(&c.arrays[OUT].shape) * bytes_of(s->type));
    CHECK(verify_buffers(&c));
  }
  sb_partial_release(&today);
  free_call(&c);
}

static void stored_partials_still_open(const target *t) {
  sb_context *ctx = open_target(t);
  size_t size = 0;
  char *text = read_file(TESTS_SOURCE_FOLDER "/partials/version1.txt", &size), *rest = text;
  CHECK(text);
  for (int i = 0; i < COUNT_OF(samples); i++) {
    const char *name = strsep(&rest, " "), *partial = strsep(&rest, " "), *result = strsep(&rest, "\n");
    CHECK(result && strcmp(name, samples[i].name) == 0);
    check_sample(ctx, &samples[i], partial, result);
  }
  CHECK(rest && !*rest);
  free(text);
  sb_close(ctx);
}

const test sample_tests[] = {TEST(stored_partials_still_open, ON_ALL), {0}};
