/* Captures, dry runs, and failures of memory and of the driver. */
#include "emulator/emulator.h"
#include "partials/groups.h"
#include "support/allocator.h"
#include "support/stream.h"

enum { ENTRIES = 7001 };

/* Its second piece has many subtrees, and its result is converted. */
static call narrowed_sum(sb_context *ctx) {
  call c = harmonic_call(REDUCE, ENTRIES);
  c.arrays[OUT].type = SB_F16;
  upload_call(ctx, &c);
  return c;
}

static sb_status run_steps(sb_context *ctx, const call *c, const sb_partial *head, sb_partial *result) {
  sb_status status = reduce_entries(ctx, result, c, 1, ENTRIES);
  if (status == SB_OK) status = sb_partial_merge(ctx, result, head, result);
  return status == SB_OK ? finish_call(ctx, c, result) : status;
}

static void a_capture_is_refused_and_unharmed(const target *t) {
  sb_context *ctx = open_target(t);
  call c = narrowed_sum(ctx);
  sb_partial head = partial_of(ctx, &c, 0, 1), tail = partial_of(ctx, &c, 1, ENTRIES), none = {0};
  side_stream s = open_stream(t, ctx);
  begin_capture(&s);
  CHECK_FAILS(reduce_entries(ctx, &none, &c, 0, 9), SB_ERROR_ARGUMENT, "sb_partial_reduce", "waits|captured");
  CHECK_OK(sb_partial_merge(ctx, &head, &head, &tail)); /* on the host, and at once */
  CHECK_FAILS(finish_call(ctx, &c, &head), SB_ERROR_ARGUMENT, "sb_partial_finish", "waits|captured");
  end_capture(&s);
  CHECK(!none.data && verify_buffers(&c));
  CHECK(verify_outcome(ctx, &c, finish_call(ctx, &c, &head)));
  sb_partial_release(&head);
  sb_partial_release(&tail);
  free_call(&c);
  sb_close(ctx);
  close_stream(&s);
}

static void a_dry_run_only_prepares(const target *t) {
  sb_context *ctx = open_eager_target(t);
  call c = narrowed_sum(ctx);
  sb_partial head = expected_partial(&c, &(array){SB_F32, SHAPE(1), .buffer = c.arrays[IN].buffer}, SB_F16, 0, false);
  sb_partial whole = expected_partial(&c, &c.arrays[IN], SB_F16, 0, false), result = {0};
  int64_t work = emulator_work();
  CHECK_OK(sb_set_dry_run(ctx, 1));
  CHECK_OK(reduce_entries(ctx, &result, &c, 1, ENTRIES));
  size_t foreseen = sb_scratch_bytes(ctx);
  CHECK_OK(sb_partial_merge(ctx, &result, &head, NULL));
  CHECK_OK(finish_call(ctx, &c, &whole));
  CHECK_FAILS(sb_partial_merge(ctx, &result, &head, &whole), SB_ERROR_ARGUMENT, "sb_partial_merge", "overlap");
  CHECK_OK(sb_set_dry_run(ctx, 0));
  CHECK_EQUAL(emulator_work(), work);
  CHECK(!result.data && verify_buffers(&c));

  int64_t loads = emulator_count(DRIVER_LOAD), transfers = emulator_count(DRIVER_TRANSFER);
  CHECK_OK(reduce_entries(ctx, &result, &c, 1, ENTRIES));
  CHECK(t->kind == ON_CPU ? foreseen >= sb_scratch_bytes(ctx) : foreseen == sb_scratch_bytes(ctx));
  CHECK_OK(sb_partial_merge(ctx, &result, &head, &result));
  CHECK_EQUAL(emulator_count(DRIVER_TRANSFER) - transfers, t->kind == ON_EMULATOR);
  CHECK(verify_outcome(ctx, &c, finish_call(ctx, &c, &result)));
  CHECK_EQUAL(emulator_count(DRIVER_LOAD), loads);
  sb_partial_release(&head);
  sb_partial_release(&whole);
  sb_partial_release(&result);
  free_call(&c);
  sb_close(ctx);
}

static void each_scratch_allocation_fails(const target *t) {
  sb_context *ctx = open_eager_target(t);
  watched_allocator *w = open_allocator(t);
  call c = narrowed_sum(ctx);
  sb_partial head = partial_of(ctx, &c, 0, 1), result = {0};
  int refused = 0;
  sb_status status = SB_ERROR_MEMORY;
  while (status == SB_ERROR_MEMORY) {
    CHECK(verify_buffers(&c));
    watch_scratch(ctx, w);
    w->refused_request = ++refused;
    status = run_steps(ctx, &c, &head, &result);
    CHECK(!w->live_blocks && (refused > 1 || !result.data));
  }
  CHECK(refused > 1 && verify_outcome(ctx, &c, status));
  sb_partial_release(&head);
  sb_partial_release(&result);
  free_call(&c);
  close_allocator(w);
  sb_close(ctx);
}

static void each_driver_call_fails(const target *t) {
  sb_context *ctx = open_target(t);
  call c = narrowed_sum(ctx);
  sb_partial head = partial_of(ctx, &c, 0, 1), result = {0};
  static const driver_call kinds[] = {DRIVER_ENTER, DRIVER_LAUNCH, DRIVER_QUERY_STREAM, DRIVER_TRANSFER};
  for (int i = 0; i < COUNT_OF(kinds); i++) {
    int successes = 0;
    sb_status status = SB_ERROR_DEVICE;
    for (; status == SB_ERROR_DEVICE; successes++) {
      emulator_fail(kinds[i], successes);
      status = run_steps(ctx, &c, &head, &result);
      emulator_fail(kinds[i], -1);
      CHECK(status == SB_OK || strstr(sb_last_error(), EMULATOR_FAILURE));
    }
    CHECK(successes > 2 && verify_outcome(ctx, &c, status));
  }
  sb_partial_release(&head);
  sb_partial_release(&result);
  free_call(&c);
  sb_close(ctx);
}

const test stream_tests[] = {
    TEST(a_capture_is_refused_and_unharmed, ON_GPU),
    TEST(a_dry_run_only_prepares, ON_ALL),
    TEST(each_scratch_allocation_fails, ON_ALL),
    TEST(each_driver_call_fails, ON_EMULATOR),
    {0},
};
