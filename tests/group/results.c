/* What calls on a group give, and what they cost in messages and scratch. */
#include <stdlib.h>

#include "group/add_n.h"
#include "group/threads.h"
#include "support/allocator.h"

static void random_cases(const party *m, const void *budget) { run_random_cases(m, budget); }

static void random_cuts(const target *t) {
  static const int sizes[] = {1, 2, 3, 4, 7, 12};
  group_use_small_rounds();
  for (int i = 0; i < COUNT_OF(sizes); i++) {
    run_world(&(world_plan){sizes[i], t}, random_cases,
              &(case_budget){(uint64_t)i, sizes[i] == 1 ? 4 : 72 / sizes[i], 2, 9, true});
  }
}

static void many_random_cuts(const target *t) {
  run_world(&(world_plan){3, t}, random_cases, &(case_budget){100, 6, 2, 20, true});
  group_use_small_rounds();
  for (int size = 2; size < 20; size += 1 + size / 2) {
    run_world(&(world_plan){size, t}, random_cases, &(case_budget){100 + (uint64_t)size, 400 / size, 2, 11, true});
  }
}

static void staged_among_cpus(const target *t) {
  group_use_small_rounds();
  run_world(&(world_plan){3, t, .has_cpus = true}, random_cases, &(case_budget){1, 3, 3, 9});
}

static void cases_on_device(const party *m, const void *budget) {
  run_random_cases(m, budget);
  if (m->rank == 0) CHECK(take_traffic(m).device_messages > 0);
}

/* These are the cases above, whose kernels are compiled by now. */
static void reaching_the_device(const target *t) {
  group_use_small_rounds();
  run_world(&(world_plan){3, t, .reaches_device = true}, cases_on_device, &(case_budget){1, 3, 3, 9});
}

static void many_on_gpus(const target *t) {
  group_use_small_rounds();
  run_world(&(world_plan){4, t, .has_cpus = true}, random_cases, &(case_budget){2, 16, 4, 11, true});
  run_world(&(world_plan){3, t, .reaches_device = true}, random_cases, &(case_budget){2, 16, 4, 11, true});
}

/* Slices that begin and end at odd places, so that they have many subtrees. */
static void send_little(const party *m, const void *unused) {
  enum { LENGTH = 10923, ROUNDS = 3, NEIGHBOURS = 3, ENVELOPE = 512, SUBTREES = 2 * 19, HEADER = 256 };
  float *values = zeroed(LENGTH, sizeof *values), total = 0;
  sb_tensor x = {values, SB_F32, 1, &(int64_t){LENGTH}};
  (void)unused;
  for (int i = 0; i < LENGTH; i++) values[i] = 1;
  for (int is_scan = 0; is_scan < 2; is_scan++) {
    CHECK_OK(is_scan ? ON_RANKS(m, scan, &x, &x, 0, SB_SUM, 0)
                     : ON_RANKS(m, reduce, &(sb_tensor){&total, SB_F32}, &x, NULL, -1, SB_SUM));
    traffic sent = take_traffic(m);
    CHECK(sent.messages > 0 && sent.messages <= (ROUNDS + 1) * NEIGHBOURS);
    CHECK(sent.bytes <= NEIGHBOURS * (ROUNDS * ENVELOPE + HEADER + SUBTREES * 4));
  }
  CHECK(total == (float)(LENGTH * m->size) && values[LENGTH - 1] == (float)(LENGTH * (m->rank + 1)));
  free(values);
}

/* With many lines, the values outweigh the envelopes. */
static void send_few_rows(const party *m, const void *unused) {
  enum { LINES = 1000, SUBTREES = 2 * 11 };
  float one = 1, *totals = zeroed(LINES, sizeof *totals);
  (void)unused;
  CHECK_OK(ON_RANKS(m, reduce, &(sb_tensor){totals, SB_F32, 1, &(int64_t){LINES}},
                    &(sb_tensor){&one, SB_F32, 2, (int64_t[]){43, LINES}, (int64_t[]){0, 0}}, &(int){0}, 1, SB_SUM));
  CHECK(take_traffic(m).bytes <= 2 * SUBTREES * LINES * 4 && totals[LINES - 1] == (float)(43 * m->size));
  free(totals);
}

static void messages_grow_with_log_n(const target *t) {
  run_world(&(world_plan){33, t}, send_little, NULL);
  run_world(&(world_plan){33, t}, send_few_rows, NULL);
}

static void add_large_tensors(const party *m, const void *t) {
  enum { LENGTH = (1 << 21) + 77, BYTES = 4 * LENGTH };
  uint32_t *values = zeroed(LENGTH, sizeof *values);
  sb_tensor x = {values, SB_U32, 1, &(int64_t){LENGTH}};
  for (uint32_t i = 0; i < LENGTH; i++) values[i] = i << m->rank;
  watched_allocator *w = open_allocator(t);
  watch_scratch(m->ctx, w);
  CHECK_OK(ON_RANKS(m, add_n, &x, &x, 1));
  for (uint32_t i = 0; i < LENGTH; i++) CHECK(values[i] == i * 7);
  CHECK(w->peak_bytes > 0 && w->peak_bytes <= 2 << 20);
  CHECK_EQUAL(sb_scratch_bytes(m->ctx), w->peak_bytes);
  CHECK(take_traffic(m).bytes < BYTES * 4 / 3 + 16384);
  close_allocator(w);
  free(values);
}

static void add_n_has_bounded_scratch(const target *t) { run_world(&(world_plan){3, t}, add_large_tensors, t); }

const test result_tests[] = {
    TEST(random_cuts, ON_CPU),
    TEST(messages_grow_with_log_n, ON_CPU),
    TEST(add_n_has_bounded_scratch, ON_CPU),
    TEST(staged_among_cpus, ON_EMULATOR),
    TEST(reaching_the_device, ON_EMULATOR),
    {0},
};

const test big_tests[] = {TEST(many_random_cuts, ON_CPU), TEST(many_on_gpus, ON_EMULATOR), {0}};
