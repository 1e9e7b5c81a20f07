/* Sorts across ranks: keys that are hard to cut or to merge, the bounds on scratch and messages, and lack of memory. */
#include <stdlib.h>

#include "core/integers.h"
#include "group/threads.h"
#include "harness/keys.h"
#include "support/allocator.h"
#include "support/verify.h"

static const group_row *row_of(operation o) {
  const group_row *row = group_rows;
  while (row->operation != o) row++;
  return row;
}

/* Dense tensors, with the sorted keys if they are `wanted`. */
static call sort_of(operation o, sb_dtype type, sb_dtype riders, extents shape, bool wanted) {
  call c = {o};
  put_dense(&c, OUT, o == SORT ? type : riders, shape);
  put_dense(&c, IN, type, shape);
  if (o != SORT && wanted) put_dense(&c, SORTED, type, shape);
  if (o == SORT_PAIRS) put_dense(&c, VALUES, riders, shape);
  return c;
}

/* Long enough for many blocks of the CPU's merge, and mostly of the types that it takes. */
static call draw_long_sort(dice *d) {
  static const operation operations[] = {SORT, SORT, SORT, ARGSORT, SORT_PAIRS};
  static const sb_dtype types[] = {SB_F32, SB_F64, SB_I32, SB_U32, SB_I64, SB_U64, SB_F32, SB_BF16};
  static const sb_dtype values[] = {SB_U8, SB_I16, SB_BYTES(4), SB_F64, SB_BYTES(3)};
  const operation o = PICK(d, operations);
  const sb_dtype type = PICK(d, types), riders = o == SORT_PAIRS ? PICK(d, values) : one_in(d, 2) ? SB_I32 : SB_I64;
  const int64_t length = between(d, 1000, 5000), columns = one_in(d, 5) ? 2 : 1;
  call c = sort_of(o, type, riders, SHAPE(length, columns), one_in(d, 2));
  c.flags = one_in(d, 2) ? SB_DESCENDING : 0;
  if (one_in(d, 5)) c.flags |= SB_KEY_BITS(3, 14);
  draw_keys(d, &c.arrays[IN]);
  return c;
}

typedef struct long_cases {
  const target *target;
  int count;
} long_cases;

static void sort_long_keys(const party *m, const void *argument) {
  const long_cases *cases = argument;
  party eager = *m;
  eager.ctx = open_eager_target(cases->target);
  for (int number = 0; number < cases->count; number++) {
    dice d = dice_of((uint64_t)m->size, (uint64_t)number);
    call c = draw_long_sort(&d);
    share s = take_share(&eager, row_of(c.operation), c, &d);
    CHECK_OK(issue_share(&eager, &s));
    CHECK(verify_share(&eager, &s));
    free_share(&s);
  }
  sb_close(eager.ctx);
}

static void long_runs(const target *t) {
  run_world(&(world_plan){2, t}, sort_long_keys, &(long_cases){t, 12});
  run_world(&(world_plan){5, t}, sort_long_keys, &(long_cases){t, 20});
}

/* The second has more ranks than the CPU merges runs, and narrower digits in the search. */
static void many_long_runs(const target *t) {
  run_world(&(world_plan){9, t}, sort_long_keys, &(long_cases){t, 200});
  run_world(&(world_plan){130, t}, sort_long_keys, &(long_cases){t, 3});
}

typedef enum pattern { EQUAL, RISING, FALLING, ONE_APART, PATTERNS } pattern;

static uint32_t key_of(pattern p, int64_t place, int64_t whole) {
  return (uint32_t)(p == EQUAL ? 7 : p == RISING ? place : p == FALLING ? whole - 1 - place : place == 0 ? ~0u : 5);
}

/* Where the key at a place of the result came from. */
static int64_t origin_of(pattern p, int64_t place, int64_t whole) {
  return p == FALLING ? whole - 1 - place : p == ONE_APART ? (place + 1) % whole : place;
}

typedef struct bounded_sort {
  const target *target;
  int64_t columns, most_copies;
} bounded_sort;

/* One rank has most of the keys, one has three, and one none. */
static void sort_within_bounds(const party *m, const void *argument) {
  enum { ENTRY = 4 + 4, SEAT_BYTES = 1200 << 10, SMALL_BYTES = 16 << 10, SEARCH_BYTES = 96 << 10 };
  enum { MOST_ROUNDS = 12, LETTERS = 3, COUNTS_AND_ARRAYS = 3 };
  static const int64_t begins[] = {0, 3, 50003, 50003, 60000};
  const bounded_sort *b = argument;
  const int64_t whole = begins[m->size], begin = begins[m->rank], shape[] = {begins[m->rank + 1] - begin, b->columns};
  const int64_t count = shape[0] * shape[1];
  uint32_t *keys = zeroed((size_t)count + 1, sizeof *keys);
  int32_t *positions = zeroed((size_t)count + 1, sizeof *positions);
  const sb_tensor in = {keys, SB_U32, 2, shape}, out = {positions, SB_I32, 2, shape};
  watched_allocator *w = open_allocator(b->target);
  CHECK_OK(sb_set_threads(m->ctx, 1));
  for (pattern p = 0; p < PATTERNS; p++) {
    for (int64_t i = 0; i < count; i++) keys[i] = key_of(p, begin + i / b->columns, whole);
    watch_scratch(m->ctx, w);
    CHECK_OK(ON_RANKS(m, argsort, &out, &in, &in, 0, 0));
    for (int64_t i = 0; i < count; i++) {
      const int64_t origin = origin_of(p, begin + i / b->columns, whole);
      CHECK(positions[i] == origin && keys[i] == key_of(p, origin, whole));
    }
    CHECK((int64_t)w->peak_bytes <=
          b->most_copies * count * ENTRY + lesser(2 * count * ENTRY, SEAT_BYTES) + SMALL_BYTES);
    const traffic sent = take_traffic(m);
    CHECK(sent.bytes <= 2 * count * ENTRY + SEARCH_BYTES);
    CHECK(sent.messages <= 2 * MOST_ROUNDS * LETTERS + COUNTS_AND_ARRAYS * (m->size - 1));
  }
  CHECK_OK(sb_set_allocator(m->ctx, NULL));
  close_allocator(w);
  free(keys);
  free(positions);
}

static void a_rank_holds_a_multiple_of_its_slice(const target *t) {
  run_world(&(world_plan){4, t}, sort_within_bounds, &(bounded_sort){t, 1, 2});
  run_world(&(world_plan){4, t}, sort_within_bounds, &(bounded_sort){t, 4, 7});
}

/* By the merge, by a second sort, and by whole columns. */
static void refuse_each_request(const party *m, const void *t) {
  for (int i = 0; i < 3; i++) {
    dice d = dice_of(1, (uint64_t)i);
    call c = sort_of(SORT_PAIRS, SB_F32, i == 1 ? SB_BYTES(5) : SB_I32, SHAPE(3000, i == 2 ? 3 : 1), true);
    draw_keys(&d, &c.arrays[IN]);
    share s = take_share(m, row_of(SORT_PAIRS), c, &d);
    watched_allocator *w = open_allocator(t);
    for (int culprit = 0; culprit < m->size; culprit++) {
      upload_call(m->ctx, &s.own);
      for (int request = 1;; request++) {
        watch_scratch(m->ctx, w);
        w->refused_request = m->rank == culprit ? request : 0;
        sb_status status = issue_share(m, &s);
        CHECK(status != SB_OK || request > 2);
        if (status == SB_OK) break;
        CHECK(status == SB_ERROR_MEMORY && verify_buffers(&s.own));
      }
    }
    CHECK(verify_share(m, &s));
    CHECK_OK(sb_set_allocator(m->ctx, NULL));
    close_allocator(w);
    free_share(&s);
  }
}

static void without_scratch_no_rank_writes(const target *t) { run_world(&(world_plan){3, t}, refuse_each_request, t); }

const test sort_tests[] = {
    TEST(a_rank_holds_a_multiple_of_its_slice, ON_CPU),
    TEST(without_scratch_no_rank_writes, ON_CPU),
    {0},
};
const test merge_tests[] = {TEST(long_runs, ON_CPU), {0}};
const test big_sort_tests[] = {TEST(many_long_runs, ON_CPU), {0}};
