/* Whatever fails on one rank, all ranks fail alike, none hangs, and nothing leaks. */
#include <stdlib.h>

#include "emulator/emulator.h"
#include "group/add_n.h"
#include "group/threads.h"
#include "support/allocator.h"
#include "support/stream.h"

/* The linker sends the library's calls of malloc here. NOLINTBEGIN(bugprone-reserved-identifier) */
static _Thread_local int64_t mallocs_to_failure = -1;
void *__real_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes) {
  return mallocs_to_failure >= 0 && !mallocs_to_failure-- ? NULL : __real_malloc(bytes);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void disputes(const party *m, const void *unused) {
  (void)unused;
  for (int odd_rank = 0; odd_rank < m->size; odd_rank++) {
    run_disagreements(m, odd_rank);
    run_refusals(m, odd_rank);
  }
  run_random_cases(m, &(case_budget){1, 1, 1, 6});
}

static void disagreements_and_refusals(const target *t) {
  run_world(&(world_plan){2, t}, disputes, NULL);
  if (t->kind == ON_CPU) run_world(&(world_plan){7, t}, disputes, NULL);
}

/* Its partials and counts are longer than an envelope, and its add_n takes several rounds. */
static share take_example(const party *m, const group_row *row) {
  call c = example_call(row->operation, 150);
  if (row->operation == REDUCE) {
    free_call(&c);
    c = (call){REDUCE, SB_SUM, .axis_count = 1};
    add_dense(&c, SB_F32, SHAPE(60));
    add_dense(&c, SB_F32, SHAPE(23, 60));
    renew_inputs(&(dice){1}, &c);
  }
  if (row->cutting == CUT_OUTPUTS) c.axis = 0;
  if (row->cutting == WHOLE_OUTPUTS_OVER_AXIS) {
    c.axis = 0;
    for (int place = 0; place < c.count; place++) {
      if (!has_array(&c, place) || !is_output(&c, place)) continue;
      sb_dtype type = c.arrays[place].type;
      free_array(&c.arrays[place]);
      put_dense(&c, place, type, SHAPE(5, 6));
    }
  }
  return take_share(m, row, c, &(dice){3});
}

typedef struct injection {
  enum { IN_MALLOC, IN_ALLOCATOR, IN_DRIVER } place;
  driver_call call;
  const target *target;
} injection;

/* Lets `successes` requests of one rank pass, and fails the next. In the driver, that is whichever rank comes then. */
static sb_status issue_failing(const party *m, const share *s, const injection *in, int culprit, int successes) {
  watched_allocator *w = in->place == IN_ALLOCATOR ? open_allocator(in->target) : NULL;
  if (w) watch_scratch(m->ctx, w);
  if (w && m->rank == culprit) w->refused_request = successes + 1;
  check_alike(m, SB_OK);
  if (in->place == IN_DRIVER && m->rank == culprit) emulator_fail(in->call, successes);
  if (in->place == IN_MALLOC && m->rank == culprit) mallocs_to_failure = successes;
  check_alike(m, SB_OK);
  sb_status status = issue_share(m, s);
  mallocs_to_failure = -1;
  check_alike(m, status);
  if (in->place == IN_DRIVER && m->rank == culprit) emulator_fail(in->call, -1);
  check_alike(m, status);
  if (w) close_allocator(w);
  CHECK_OK(sb_set_allocator(m->ctx, NULL));
  return status;
}

static void fail_each_request(const party *m, const void *argument) {
  const injection *in = argument;
  int failures = 0;
  for (int r = 0; r < group_row_count; r++) {
    for (int culprit = 0; culprit < (in->place == IN_DRIVER ? 1 : m->size); culprit++) {
      share s = take_example(m, &group_rows[r]);
      sb_status status;
      for (int n = 0; (status = issue_failing(m, &s, in, culprit, n)) != SB_OK; n += 1 + n / 16, failures++) {
        char name[] = {':', ' ', 'r', 'a', 'n', 'k', ' ', (char)('0' + culprit), ':', 0};
        if (in->place == IN_DRIVER) CHECK(strstr(sb_last_error(), EMULATOR_FAILURE));
        if (in->place != IN_DRIVER) CHECK(status == SB_ERROR_MEMORY && strstr(sb_last_error(), name));
      }
      CHECK(verify_share(m, &s));
      free_share(&s);
    }
  }
  CHECK(failures >= group_row_count);
}

static void no_memory_on_one_rank(const target *t) {
  group_use_small_rounds();
  run_world(&(world_plan){4, t}, fail_each_request, &(injection){IN_MALLOC});
  run_world(&(world_plan){3, t}, fail_each_request, &(injection){IN_ALLOCATOR, .target = t});
}

static void a_driver_fails_on_one_rank(const target *t) {
  static const driver_call calls[] = {DRIVER_LAUNCH, DRIVER_ALLOC, DRIVER_TRANSFER, DRIVER_WAIT};
  for (int i = 0; i < COUNT_OF(calls); i++) {
    run_world(&(world_plan){2, t}, fail_each_request, &(injection){IN_DRIVER, calls[i]});
  }
}

/* An entry that fails as scratch is released does not fail the call. */
static void fail_each_entry(const party *m, const void *unused) {
  (void)unused;
  for (int r = 0; r < group_row_count; r++) {
    share s = take_example(m, &group_rows[r]);
    const int64_t before = emulator_count(DRIVER_ENTER);
    CHECK_OK(issue_share(m, &s));
    const int64_t entries = emulator_count(DRIVER_ENTER) - before, live = emulator_live_allocations();
    CHECK(entries > 0);
    for (int64_t n = 0; n < entries; n++) {
      emulator_fail(DRIVER_ENTER, n);
      if (issue_share(m, &s) != SB_OK) CHECK(strstr(sb_last_error(), EMULATOR_FAILURE));
      CHECK_EQUAL(emulator_live_allocations(), live);
    }
    emulator_fail(DRIVER_ENTER, -1);
    free_share(&s);
  }
}

static void a_failed_entry_leaks_nothing(const target *t) { run_world(&(world_plan){1, t}, fail_each_entry, NULL); }

static void capture_on_last_rank(const party *m, const void *t) {
  side_stream stream = open_stream(t, m->ctx);
  share s = take_example(m, &group_rows[0]);
  if (m->rank == 1) begin_capture(&stream);
  sb_status status = issue_share(m, &s);
  CHECK_FAILS(status, SB_ERROR_ARGUMENT, "sb_group_reduce", "rank 1: |captured");
  check_alike(m, status);
  if (m->rank == 1) end_capture(&stream);
  free_share(&s);
  close_stream(&stream);
}

static void a_capture_is_refused(const target *t) { run_world(&(world_plan){2, t}, capture_on_last_rank, t); }

static void refuse_on_two_ranks(const party *m, const void *unused) {
  (void)unused;
  share s = take_example(m, &group_rows[0]);
  char reason[1500] = {0}; /* longer than an envelope */
  memset(reason, 'a' + m->rank, sizeof reason - 1);
  sb_status status = m->rank < 2 ? issue_share(m, &s)
                                 : sb_group_refuse(m->engine, m->rank == 2 ? SB_ERROR_TYPE : SB_ERROR_INDEX, reason);
  memset(reason, 'c', sizeof reason - 1);
  CHECK_FAILS(status, SB_ERROR_TYPE, "rank 2", reason);
  check_alike(m, status);
  CHECK_FAILS(sb_group_refuse(m->engine, SB_OK, ""), SB_ERROR_ARGUMENT, "rank 0", "status is 0");
  free_share(&s);
}

static void a_binding_refuses(const target *t) { run_world(&(world_plan){4, t}, refuse_on_two_ranks, NULL); }

static const char *join_as_told(void *user, int32_t *rank, int32_t *size) {
  *rank = user ? *(const int32_t *)user : 0;
  *size = 2;
  return user ? NULL : "no engine";
}

static const char *fail_to_exchange(void *user, const sb_message *sends, int64_t send_count, const sb_message *receives,
                                    int64_t receive_count) {
  (void)sends, (void)send_count, (void)receives, (void)receive_count;
  CHECK(++*(int32_t *)user == 2); /* only once */
  return "the line is down";
}

static void bad_engines(const target *t) {
  sb_context *ctx = open_target(t);
  sb_tensor x = {&(float){1}, SB_F32};
  int32_t rank = 1;
#define ADD_ON(...) sb_group_add_n(ctx, __VA_ARGS__, &x, &x, 1)
  CHECK_FAILS(ADD_ON(NULL), SB_ERROR_ARGUMENT, "sb_group_add_n", "group is NULL");
  CHECK_FAILS(ADD_ON(&(sb_group){join_as_told}), SB_ERROR_ARGUMENT, "sb_group_add_n", "NULL exchange");
  CHECK_FAILS(ADD_ON(&(sb_group){join_as_told, fail_to_exchange}), SB_ERROR_EXCHANGE, "sb_group_add_n", "no engine");
  sb_group named = {join_as_told, fail_to_exchange, &rank, .name = "own"};
  CHECK_FAILS(ADD_ON(&named), SB_ERROR_EXCHANGE, "own_add_n", "rank 1|the line is down");
  CHECK_FAILS(ADD_ON(&named), SB_ERROR_ARGUMENT, "own_add_n", "rank 2 and size 2");
  sb_close(ctx);
}

const test failure_tests[] = {
    TEST(disagreements_and_refusals, ON_CPU | ON_EMULATOR),
    TEST(no_memory_on_one_rank, ON_CPU),
    TEST(a_binding_refuses, ON_CPU),
    TEST(bad_engines, ON_CPU),
    TEST(a_driver_fails_on_one_rank, ON_EMULATOR),
    TEST(a_failed_entry_leaks_nothing, ON_EMULATOR),
    TEST(a_capture_is_refused, ON_EMULATOR),
    {0},
};
