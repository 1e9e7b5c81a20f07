/* As known_faults.c, for the sorts, top-k, unique and scatter. */
#include <math.h>
#include <stdlib.h>

#include "harness/keys.h"
#include "suite/known.h"
#include "support/stream.h"

/* A list is used once, and then repeated to just below and just above each length at which a sort changes its method.
 */
static const int64_t thresholds[] = {32, 128, 512, 1024, 2048, 16384, 44032};
static int rounds_on(const target *t) { return 1 + 2 * (COUNT_OF(thresholds) - !!(t->kind & ON_EMULATED)); }
static int64_t copies_in_round(int k, int count) { return k ? thresholds[(k - 1) / 2] / count + (k - 1) % 2 : 1; }

/* Keys, their stable order, and the sizes of the groups of equal keys in that order. */
typedef struct known_order {
  numbers keys, order, ties;
} known_order;

/* Each group of equals comes once for each copy, before the next group. */
static void check_order(const array *positions, const known_order *known, int64_t copies) {
  int64_t at = 0, end = count_of(&positions->shape);
  for (int group = 0, first = 0; group < known->ties.count; first += (int)known->ties.values[group++]) {
    int size = (int)known->ties.values[group];
    for (int64_t i = 0; i < size * copies && at < end; i++) {
      int64_t copy = i / size;
      check_number(positions, at++, known->order.values[first + i % size] + copy * known->keys.count);
    }
  }
  CHECK_EQUAL(at, end);
}

static void check_argsort(const target *t, uint32_t flags, known_order known) {
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < rounds_on(t); k++) {
    int64_t copies = copies_in_round(k, known.keys.count);
    call c = {ARGSORT, .flags = flags};
    put_dense(&c, OUT, SB_I32, SHAPE(known.keys.count * copies));
    put_repeated(&c, IN, SB_F32, known.keys, copies);
    CHECK(verify_call(ctx, &c));
    check_order(&c.arrays[OUT], &known, copies);
    free_call(&c);

    /* Without positions, only the bits of equal keys show their order. */
    c = (call){SORT, .flags = flags};
    put_dense(&c, OUT, SB_F32, SHAPE(known.keys.count * copies));
    put_repeated(&c, IN, SB_F32, known.keys, copies);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void nan_is_greatest_with_either_sign(const target *t) {
  numbers keys = LIST(3, -NAN, -INFINITY, NAN, INFINITY, 1);
  check_argsort(t, 0, (known_order){keys, LIST(2, 5, 0, 4, 1, 3), LIST(1, 1, 1, 1, 2)});
  check_argsort(t, SB_DESCENDING, (known_order){keys, LIST(1, 3, 4, 0, 5, 2), LIST(2, 1, 1, 1, 1)});
}

static void zeros_keep_their_order(const target *t) {
  numbers keys = LIST(0.0, -0.0, -1, 0.0, -0.0);
  check_argsort(t, 0, (known_order){keys, LIST(2, 0, 1, 3, 4), LIST(1, 4)});
  check_argsort(t, SB_DESCENDING, (known_order){keys, LIST(0, 1, 3, 4, 2), LIST(4, 1)});
}

/* Long stretches have none, so a sort may take its way for keys that are all different, and must still keep these. */
static void a_few_zeros_and_nans_keep_their_order(const target *t) {
  static const long double twins[] = {0.0, -NAN, -0.0, NAN, -0.0, -NAN, 0.0};
  enum { LENGTH = 6000 };
  sb_context *ctx = open_target(t);
  for (int kind = 0; kind < 8; kind++) {
    call c = {SORT, .flags = kind & 1 ? SB_DESCENDING : 0};
    put_dense(&c, IN, kind & 2 ? SB_F64 : SB_F32, SHAPE(LENGTH));
    for (int i = 0; i < LENGTH; i++) set_number(&c.arrays[IN], i, i * 7919 % LENGTH - LENGTH / 3.0 + 0.5);
    for (int i = 0; i < COUNT_OF(twins); i++) set_number(&c.arrays[IN], 11 + i * 997, twins[i]);
    if (kind & 4) {
      put_array(&c, OUT, share_array(&c.arrays[IN]));
    } else {
      put_dense(&c, OUT, c.arrays[IN].type, SHAPE(LENGTH));
    }
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void descending_is_no_flip(const target *t) {
  check_argsort(t, SB_DESCENDING, (known_order){LIST(4, 7, 4, 7, 1), LIST(1, 3, 0, 2, 4), LIST(2, 2, 1)});
}

/* With that k, and with as many times k as there are copies. */
static void check_top_k(const target *t, uint32_t flags, int64_t k, known_order known) {
  sb_context *ctx = open_eager_target(t);
  for (int round = 0; round < 2 * rounds_on(t); round++) {
    int64_t copies = copies_in_round(round / 2, known.keys.count), taken = round % 2 ? k * copies : k;
    call c = {TOP_K, .flags = flags};
    put_dense(&c, OUT, SB_F32, SHAPE(taken));
    put_dense(&c, POSITIONS, SB_I64, SHAPE(taken));
    put_repeated(&c, IN, SB_F32, known.keys, copies);
    CHECK(verify_call(ctx, &c));
    check_order(&c.arrays[POSITIONS], &known, copies);
    free_call(&c);
  }
  sb_close(ctx);
}

static void top_k_takes_the_first_of_ties(const target *t) {
  numbers keys = LIST(6, 9, 6, 9, 6, 2);
  check_top_k(t, 0, 3, (known_order){keys, LIST(1, 3, 0, 2, 4), LIST(2, 3)});
  check_top_k(t, SB_SMALLEST, 2, (known_order){keys, LIST(5, 0, 2, 4), LIST(1, 3)});
}

static void top_k_takes_nan_first(const target *t) {
  check_top_k(t, 0, 3, (known_order){LIST(2, NAN, INFINITY, -5, NAN), LIST(1, 4, 2), LIST(2, 1)});
}

/* Five bytes in the middle are the same in all keys, and each key comes many times. */
static void top_k_passes_over_shared_digits(const target *t) {
  enum { LENGTH = 3000 };
  sb_context *ctx = open_eager_target(t);
  for (int64_t kinds = 1; kinds <= 1000; kinds *= 10) {
    call c = {TOP_K};
    put_dense(&c, OUT, SB_I64, SHAPE(40));
    put_dense(&c, POSITIONS, SB_I32, SHAPE(40));
    const array *in = put_dense(&c, IN, SB_I64, SHAPE(LENGTH));
    for (int64_t i = 0; i < LENGTH; i++) set_number(in, i, (i % 3 << 56) + 0x12345678900000 + i * 7 % kinds);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void more_rows_to_sort_than_a_grid_dimension(const target *t) {
  enum { ROWS = 70000 };
  sb_context *ctx = open_eager_target(t);
  call c = {ARGSORT, .axis = 1};
  put_dense(&c, OUT, SB_I32, SHAPE(ROWS, 3));
  const array *in = put_dense(&c, IN, SB_F32, SHAPE(ROWS, 3));
  for (int64_t i = 0; i < 3 * ROWS; i++) set_number(in, i, (i / 3 + i % 3) % 3);
  CHECK(verify_call(ctx, &c));
  for (int i = 0; i < 3; i++) check_number(&c.arrays[OUT], 3 * 65536 + i, (i + 2) % 3);
  free_call(&c);
  sb_close(ctx);
}

/* Packed whole, these would take 12 bytes a key. Three threads' bundles take less, but for their 2 MiB each. */
static void threads_sort_columns_in_bundles(const target *t) {
  enum { OUTER = 7, LENGTH = 8, INNER = 10001, KEYS = OUTER * LENGTH * INNER };
  sb_context *ctx = open_eager_target(t);
  call c = {ARGSORT, .axis = 1};
  put_dense(&c, OUT, SB_I64, SHAPE(OUTER, LENGTH, INNER));
  const array *in = put_dense(&c, IN, SB_F32, SHAPE(OUTER, LENGTH, INNER));
  for (int64_t i = 0; i < KEYS; i++) set_number(in, i, i * i % 13);
  CHECK_CALL(ctx, &c);
  CHECK(sb_scratch_bytes(ctx) > 6 << 20 && sb_scratch_bytes(ctx) < (size_t)12 * KEYS);
  sb_close(ctx);
}

/* Packed, these would take a copy of the keys. On one thread, whose seat is small, they must take less. */
static void top_k_reads_columns_as_they_lie(const target *t) {
  static const sb_dtype types[] = {SB_F32, SB_I64, SB_F16, SB_U8, SB_F64, SB_I32, SB_BOOL};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 3 * COUNT_OF(types); k++) {
    dice d = dice_of(4, (uint64_t)k);
    const sb_dtype type = types[k % COUNT_OF(types)];
    const int64_t taken = 1 + k % 3, height = between(&d, 1500, 1700), width = k % 4 ? between(&d, 16, 40) : 67;
    call c = {TOP_K, .axis = 1, .flags = k % 2 ? SB_SMALLEST : 0};
    array *in = put_dense(&c, IN, type, SHAPE(2, height, 2 * width));
    in->shape = SHAPE(k % 5 == 3 ? 2 : 1, height, width);
    in->omits_strides = false;
    if (k % 5 == 1) in->strides[1] = width;
    if (k % 5 == 2) in->strides[2] = 2;
    if (k % 5 == 3) in->strides[0] = width;
    draw_keys(&d, in);
    put_dense(&c, OUT, type, SHAPE(in->shape.lengths[0], taken, width));
    put_dense(&c, POSITIONS, k % 2 ? SB_I32 : SB_I64, SHAPE(in->shape.lengths[0], taken, width));
    const size_t key_bytes = (size_t)(count_of(&in->shape) * bytes_of(type));
    CHECK_OK(sb_set_threads(ctx, k % 3 ? 3 : 1));
    CHECK_CALL(ctx, &c);
    CHECK(k % 3 || sb_scratch_bytes(ctx) < key_bytes);
  }
  sb_close(ctx);
}

static void a_row_outgrows_one_block(const target *t) {
  static const int from_end[] = {2, 1, 4, 3};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(lengths); k++) {
    int64_t n = lengths[k];
    call c = {ARGSORT};
    put_dense(&c, OUT, SB_I32, SHAPE(n));
    const array *in = put_dense(&c, IN, SB_F32, SHAPE(n));
    for (int64_t i = 0; i < n; i++) set_number(in, i, (n - 1 - i) >> 1);
    CHECK(verify_call(ctx, &c));
    for (int i = 0; i < COUNT_OF(from_end); i++) check_number(&c.arrays[OUT], i, n - from_end[i]);
    free_call(&c);
  }
  sb_close(ctx);
}

/* 7 times 28087 is 1 modulo 2^16, and 28087 is 1463 modulo 2048. */
static void sorting_in_place(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (int64_t n = 32; n <= 1 << 16; n *= 2) {
    call c = {ARGSORT};
    put_dense(&c, OUT, SB_I32, SHAPE(n));
    array keys = share_array(put_dense(&c, SORTED, SB_F32, SHAPE(n)));
    put_array(&c, IN, keys);
    for (int64_t i = 0; i < n; i++) set_number(&keys, i, 7 * i % n);
    CHECK(verify_call(ctx, &c));
    for (int64_t j = 0; j < n; j++) check_number(&c.arrays[OUT], j, 28087 * j % n);
    for (int64_t j = 0; j < n; j++) check_number(&keys, j, j);
    free_call(&c);
  }
  sb_close(ctx);
}

static void unique_joins_zeros_and_nans(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < rounds_on(t); k++) {
    int64_t copies = copies_in_round(k, 6);
    call c = {UNIQUE};
    put_repeated(&c, IN, SB_F32, LIST(NAN, 5, -0.0, -NAN, 0.0, 5), copies);
    put_dense(&c, OUT, SB_F32, SHAPE(4));
    put_dense(&c, FIRST, SB_I32, SHAPE(4));
    put_dense(&c, INVERSE, SB_I32, SHAPE(6 * copies));
    put_dense(&c, COUNTS, SB_I32, SHAPE(4));
    put_dense(&c, COUNT, SB_I64, SCALAR);
    CHECK(verify_call(ctx, &c));
    check_number(&c.arrays[COUNT], 0, 3);
    CHECK(memcmp(element_at(&c.arrays[OUT], 0), (uint32_t[]){0x80000000, 0x40a00000, 0x7fc00000}, 12) == 0);
    check_repeated(&c.arrays[FIRST], LIST(2, 1, 0), 1, 1);
    check_repeated(&c.arrays[INVERSE], LIST(2, 1, 0, 2, 0, 1), copies, 1);
    check_repeated(&c.arrays[COUNTS], LIST(2, 2, 2), 1, copies);
    free_call(&c);
  }
  sb_close(ctx);
}

static void repeated_scatter_indices(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 2 * rounds_on(t); k++) {
    int64_t copies = copies_in_round(k / 2, 4);
    call c = {SCATTER, k % 2 ? SB_ASSIGN : SB_SUM};
    put_repeated(&c, OUT, SB_F32, LIST(0), 3);
    put_repeated(&c, INDICES, SB_I32, LIST(1, 1, 2, 1), copies);
    put_repeated(&c, IN, SB_F32, LIST(5, 6, 7, 8), copies);
    CHECK(verify_call(ctx, &c));
    check_repeated(&c.arrays[OUT], k % 2 ? LIST(0, 8, 7) : LIST(0, 19, 7), 1, k % 2 ? 1 : copies);
    free_call(&c);
  }
  sb_close(ctx);
}

/* A loop from the old value on would lose every 1. */
static void updates_meet_each_other_first(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < rounds_on(t); k++) {
    int64_t copies = copies_in_round(k, 2);
    call c = {SCATTER, SB_SUM};
    put_repeated(&c, OUT, SB_F32, LIST(0x1p24), 2);
    put_repeated(&c, INDICES, SB_I32, LIST(1, 1), copies);
    put_repeated(&c, IN, SB_F32, LIST(1, 1), copies);
    CHECK(verify_call(ctx, &c));
    check_repeated(&c.arrays[OUT], LIST(0x1p24, 0x1p24L + 2 * copies), 1, 1);
    free_call(&c);
  }
  sb_close(ctx);
}

/* One segment, at a place that moves, has what the short ones leave. */
static void renew_segments(dice *d, const call *c, int64_t segments, int64_t longest_short) {
  int64_t *ends = zeroed((size_t)segments + 1, sizeof *ends), rest = c->arrays[IN].shape.lengths[0];
  for (int64_t s = 1; s <= segments; s++) ends[s] = ends[s - 1] + between(d, 0, longest_short);
  rest -= ends[segments];
  for (int64_t s = 0, longest = between(d, 1, segments); s <= segments; s++) {
    set_number(&c->arrays[OFFSETS], s, ends[s] + (s < longest ? 0 : rest));
  }
  free(ends);
  draw_keys(d, &c->arrays[IN]);
}

/* Above 500 segments, another library reads their lengths on the host. */
static void segmented_sorts_replay(const target *t) {
  static const int64_t longest_short[] = {100, 0, 20};
  sb_context *ctx = open_target(t);
  dice d = {1};
  for (int64_t segments = 500; segments <= 501; segments++) {
    side_stream stream = open_stream(t, ctx);
    call c = {SEGMENT_SORT};
    put_dense(&c, OUT, SB_F32, SHAPE(50100));
    put_dense(&c, IN, SB_F32, SHAPE(50100));
    put_dense(&c, OFFSETS, SB_I32, SHAPE(segments + 1));
    upload_call(ctx, &c);
    begin_capture(&stream);
    CHECK_OK(issue_call(ctx, &c));
    end_capture(&stream);
    for (int k = 0; k < COUNT_OF(longest_short); k++) {
      renew_segments(&d, &c, segments, longest_short[k]);
      upload_call(ctx, &c);
      CHECK(verify_outcome(ctx, &c, replay(&stream)));
    }
    free_call(&c);
    CHECK_OK(sb_set_stream(ctx, NULL));
    close_stream(&stream);
  }
  sb_close(ctx);
}

const test sort_fault_tests[] = {
    TEST(nan_is_greatest_with_either_sign, ON_ALL),
    TEST(zeros_keep_their_order, ON_ALL),
    TEST(a_few_zeros_and_nans_keep_their_order, ON_ALL),
    TEST(descending_is_no_flip, ON_ALL),
    TEST(top_k_takes_the_first_of_ties, ON_ALL),
    TEST(top_k_takes_nan_first, ON_ALL),
    TEST(top_k_passes_over_shared_digits, ON_GPU),
    TEST(more_rows_to_sort_than_a_grid_dimension, ON_ALL),
    TEST(threads_sort_columns_in_bundles, ON_CPU),
    TEST(top_k_reads_columns_as_they_lie, ON_CPU),
    TEST(a_row_outgrows_one_block, ON_ALL),
    TEST(sorting_in_place, ON_ALL),
    TEST(unique_joins_zeros_and_nans, ON_ALL),
    TEST(repeated_scatter_indices, ON_ALL),
    TEST(updates_meet_each_other_first, ON_ALL),
    TEST(segmented_sorts_replay, ON_GPU),
    {0},
};
