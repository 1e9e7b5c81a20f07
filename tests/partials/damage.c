/* Bytes that are no partial. Each lies in a block of its own size, so that a sanitizer sees any read past it. */
#include <stdlib.h>

#include "partials/groups.h"

/* Two lines of six entries, from position 5, with three elements an entry. */
static sb_partial small_partial(sb_op op, sb_dtype type) {
  call c = {REDUCE, op, .axis_count = 2, .axes = {0, 2}};
  const array *in = add_dense(&c, type, SHAPE(6, 2, 3));
  sb_partial p = expected_partial(&c, in, type, 5, false);
  free_call(&c);
  return p;
}

static sb_partial resized(const sb_partial *p, size_t size) {
  void *bytes = memcpy(zeroed(size, 1), p->data, size < p->size ? size : p->size);
  return (sb_partial){bytes, size, bytes};
}

/* By every function that reads one. Releases it. */
static void check_refused(sb_context *ctx, sb_partial bad, const char *words) {
  sb_partial_info info;
  sb_partial good = small_partial(SB_SUM, SB_F32), before = good;
  float out[2] = {0};
  CHECK_FAILS(sb_partial_inspect(&info, &bad), SB_ERROR_ARGUMENT, "sb_partial_inspect", words);
  CHECK_FAILS(sb_partial_merge(ctx, &good, &bad, &good), SB_ERROR_ARGUMENT, "sb_partial_merge", "first");
  CHECK_FAILS(sb_partial_merge(ctx, &good, &good, &bad), SB_ERROR_ARGUMENT, "sb_partial_merge", "second");
  CHECK_FAILS(sb_partial_finish(ctx, &(sb_tensor){out, SB_F32, 1, &(int64_t){2}}, &bad), SB_ERROR_ARGUMENT,
              "sb_partial_finish", words);
  CHECK(good.data == before.data && good.size == before.size && out[0] == 0 && out[1] == 0);
  sb_partial_release(&good);
  sb_partial_release(&bad);
}

static void every_flipped_bit_is_refused(const target *t) {
  sb_context *ctx = open_target(t);
  sb_partial p = small_partial(SB_SUM, SB_F32);
  for (size_t bit = 0; bit < 8 * p.size; bit++) {
    sb_partial bad = resized(&p, p.size);
    ((uint8_t *)bad.owned)[bit / 8] ^= 1 << bit % 8;
    check_refused(ctx, bad, "damaged");
  }
  sb_partial_release(&p);
  sb_close(ctx);
}

static void every_other_size_is_refused(const target *t) {
  sb_context *ctx = open_target(t);
  sb_partial p = small_partial(SB_SUM, SB_F32);
  for (size_t size = 0; size < p.size + 40; size++) {
    if (size == p.size) continue;
    check_refused(ctx, resized(&p, size), size < p.size ? "truncated" : "extended");
    if (size < AT_SHAPE) continue;
    sb_partial bad = resized(&p, size);
    put_field(bad.owned, AT_SIZE, 8, size);
    mend(bad.owned, size);
    check_refused(ctx, bad, "malformed");
  }
  sb_partial_release(&p);
  sb_close(ctx);
}

static void each_bad_field_is_named(const target *t) {
  static const struct {
    int at, size;
    int64_t value;
    const char *words;
  } faults[] = {
      {0, 1, 'x', "no partial|magic"},
      {AT_VERSION, 4, 2, "version 2|newer"},
      {AT_VERSION, 4, 0, "version 0"},
      {AT_DIRECTION, 2, 2, "malformed|direction"},
      {AT_RANK, 2, 65, "malformed|rank 65"},
      {AT_RANK, 2, 64, "malformed|rank 64"},
      {AT_RANK, 2, 2, "malformed|axes|rank 2"},
      {AT_OP, 4, SB_ASSIGN, "malformed|5 is no operator"},
      {AT_OP, 4, 0x10000, "malformed|no operator"},
      {AT_OP, 4, SB_XOR, "malformed|xor|f32"},
      {AT_TYPE, 4, 16, "malformed|16 is no type"},
      {AT_TYPE, 4, SB_BYTES(4), "malformed|opaque"},
      {AT_TYPE, 4, SB_F64, "malformed|size"},
      {AT_HASH, 8, 1, "malformed|hash"},
      {AT_BEGIN, 8, -1, "malformed|range"},
      {AT_END, 8, 4, "malformed|range"},
      {AT_END, 8, INT64_MAX / 2, "malformed|overflows"},
      {AT_AXES, 8, 0, "malformed|axes"},
      {AT_SHAPE, 8, 6, "malformed|axis 0"},
      {AT_SHAPE + 8, 8, -2, "malformed|axis 1"},
      {AT_SHAPE + 8, 8, INT64_MAX / 2 + 3, "malformed|overflows"}, /* whose bytes would wrap to those of 2 lines */
  };
  sb_context *ctx = open_target(t);
  for (int i = 0; i < COUNT_OF(faults); i++) {
    sb_partial bad = small_partial(SB_SUM, SB_F32);
    put_field(bad.owned, faults[i].at, faults[i].size, (uint64_t)faults[i].value);
    mend(bad.owned, bad.size);
    check_refused(ctx, bad, faults[i].words);
  }
  sb_partial bad = small_partial(own_op(PLUS), SB_F32);
  put_field(bad.owned, AT_TYPE, 4, SB_I32);
  mend(bad.owned, bad.size);
  check_refused(ctx, bad, "malformed|plus|no i32");
  sb_close(ctx);
}

static void change_field(dice *d, const sb_partial *p) {
  static const int places[][2] = {{AT_DIRECTION, 2}, {AT_RANK, 2}, {AT_OP, 4},        {AT_TYPE, 4},
                                  {AT_BEGIN, 8},     {AT_END, 8},  {AT_AXES, 8},      {AT_SHAPE, 8},
                                  {AT_BEGIN, 8},     {AT_TYPE, 1}, {AT_SHAPE + 8, 8}, {AT_SHAPE + 16, 8}};
  const int *place = PICK(d, places);
  uint64_t value = one_in(d, 3) ? (uint64_t)1 << below(d, 64) : 0;
  value += (uint64_t)between(d, -2, one_in(d, 2) ? 2 : 17);
  put_field(p->owned, place[0], place[1], value);
}

/* Merges it with the empty range at its end, and finishes it if that is possible. */
static void use(sb_context *ctx, const sb_partial *p, content c, const sb_partial_info *info) {
  c.begin = c.end;
  c.value_bytes = 0;
  sb_partial merged = write_content(&c);
  CHECK_OK(sb_partial_merge(ctx, &merged, p, &merged));
  CHECK(are_equal(&merged, p));
  sb_partial_release(&merged);
  double lines = 1;
  for (int a = 0; a < info->rank; a++) lines *= (double)info->shape[a];
  if (info->begin || lines > 1000) return;
  void *out = zeroed((size_t)lines, (size_t)bytes_of(info->dtype));
  CHECK_OK(sb_partial_finish(ctx, &(sb_tensor){out, info->dtype, info->rank, info->shape}, p));
  free(out);
}

/* With the size and the checksum mended, the library takes just what the documented format allows. */
static void changed_headers_are_judged_as_documented(const target *t) {
  sb_context *ctx = open_target(t);
  sb_partial originals[] = {small_partial(SB_SUM, SB_F32), small_partial(SB_MAX, SB_I8),
                            small_partial(SB_PROD, SB_C64)};
  dice d = {1};
  int taken = 0, rounds = 100000;
  for (int i = 0; i < rounds; i++) {
    const sb_partial *original = &PICK(&d, originals);
    sb_partial p = resized(original, one_in(&d, 2) ? original->size : AT_SHAPE + 24 + 8 * (size_t)below(&d, 6));
    for (int64_t changes = between(&d, 1, 3); changes; changes--) change_field(&d, &p);
    put_field(p.owned, AT_SIZE, 8, p.size);
    mend(p.owned, p.size);
    content c;
    sb_partial_info info;
    bool is_good = read_content(&p, &c);
    if (is_good != (sb_partial_inspect(&info, &p) == SB_OK)) STOP("round %d is misjudged: %s", i, sb_last_error());
    if (is_good && info.op) use(ctx, &p, c, &info);
    taken += is_good;
    sb_partial_release(&p);
  }
  CHECK(taken > rounds / 100 && taken < rounds / 2);
  for (int i = 0; i < COUNT_OF(originals); i++) sb_partial_release(&originals[i]);
  sb_close(ctx);
}

const test damage_tests[] = {
    TEST(every_flipped_bit_is_refused, ON_CPU),
    TEST(every_other_size_is_refused, ON_CPU),
    TEST(each_bad_field_is_named, ON_CPU),
    TEST(changed_headers_are_judged_as_documented, ON_CPU),
    {0},
};
