/* Streams: every call can be captured and replayed on new data, the first of a process too, and none waits. */
#include <stdlib.h>

#include "emulator/emulator.h"
#include "gpu/queue.h"
#include "gpu/state.h"
#include "suite/groups.h"
#include "support/mapped.h"
#include "support/stream.h"

/* A histogram's edges are only borrowed for the call. */
static sb_status issue_with_brief_edges(sb_context *ctx, call c) {
  if (!c.edges) return issue_call(ctx, &c);
  const extents *out = &c.arrays[OUT].shape;
  size_t bytes = (size_t)(out->lengths[out->rank - 1] + 1) * sizeof(double);
  c.edges = memcpy(zeroed(bytes, 1), c.edges, bytes);
  sb_status status = issue_call(ctx, &c);
  explicit_bzero(c.edges, bytes);
  free(c.edges);
  return status;
}

static void check_replays(sb_context *ctx, side_stream *stream, call c) {
  upload_call(ctx, &c);
  begin_capture(stream);
  CHECK_OK(issue_with_brief_edges(ctx, c));
  end_capture(stream);
  CHECK(verify_buffers(&c));
  dice d = {1};
  for (int round = 0; round < 4; round++) {
    /* A plain call comes between the replays, to change any state that the recording wrongly relies on. */
    CHECK(verify_outcome(ctx, &c, round == 2 ? issue_call(ctx, &c) : replay(stream)));
    if (c.operation != FILL) renew_inputs(&d, &c); /* a fill's value is part of the recording */
    upload_call(ctx, &c);
  }
  free_call(&c);
}

static void each_operation_replays(const target *t) {
  for (operation o = 0; o < OPERATIONS; o++) {
    sb_context *ctx = open_target(t);
    side_stream stream = open_stream(t, ctx);
    if (o == SCAN || o == REDUCE) check_replays(ctx, &stream, harmonic_call(o, 40000));
    for (uint64_t k = 0; k < (t->kind & ON_HARDWARE ? 8 : 4); k++) {
      check_replays(ctx, &stream, usual_call(o, k, k % 2 ? 500 : 10000));
    }
    sb_close(ctx);
    close_stream(&stream);
  }
}

/* All that the maps read is read anew, through a temporary too, and a bad row is reported each time. */
static void maps_replay(const target *t) {
  sb_context *ctx = open_target(t);
  side_stream stream = open_stream(t, ctx);
  call gather = example_call(GATHER, 300);
  add_weights(&gather.arrays[IN]);
  check_replays(ctx, &stream, gather);
  check_replays(ctx, &stream, bag_call(3000, SB_INDEX_ERROR));
  for (operation o = 0; t->kind & ON_HARDWARE && o < OPERATIONS; o++) {
    check_replays(ctx, &stream, usual_mapped_call(o, 1 + o, 0, 10000));
  }
  sb_close(ctx);
  close_stream(&stream);
}

/* Values and tables that are too large for a kernel's arguments must not be uploaded, nor read from the host later. */
static void large_host_arguments_replay(const target *t) {
  sb_context *ctx = open_target(t);
  side_stream stream = open_stream(t, ctx);
  call fill = {FILL}, sum = {ADD_N};
  add_dense(&fill, SB_BYTES(65535), SHAPE(3));
  add_dense(&fill, SB_BYTES(65535), SCALAR);
  check_replays(ctx, &stream, fill);
  for (int i = 0; i <= 1000; i++) add_dense(&sum, SB_F32, SHAPE(50));
  check_replays(ctx, &stream, sum);
  enum { BINS = 20000 };
  call histogram = {HISTOGRAM_EDGES, .axis_count = -1, .edges = zeroed(BINS + 1, sizeof(double))};
  for (int k = 0; k <= BINS; k++) histogram.edges[k] = (double)k * k;
  add_dense(&histogram, SB_I32, SHAPE(BINS));
  add_dense(&histogram, SB_F32, SHAPE(3000));
  check_replays(ctx, &stream, histogram);
  sb_close(ctx);
  close_stream(&stream);
}

static void a_chain_replays_after_its_context_is_closed(const target *t) {
  sb_context *owner = open_target(t), *ctx = open_target(t);
  call scan = harmonic_call(SCAN, 40000), sum = harmonic_call(REDUCE, 40000);
  free_array(&sum.arrays[IN]);
  sum.arrays[IN] = share_array(&scan.arrays[OUT]);
  upload_call(owner, &scan);
  upload_call(owner, &sum);
  side_stream stream = open_stream(t, ctx);
  begin_capture(&stream);
  CHECK_OK(issue_call(ctx, &scan));
  CHECK_OK(issue_call(ctx, &sum));
  end_capture(&stream);
  sb_close(ctx);
  run_reference(&scan);
  CHECK_OK(sb_set_stream(owner, stream.handle));
  CHECK(verify_outcome(owner, &sum, replay(&stream)));
  free_call(&scan);
  free_call(&sum);
  sb_close(owner);
  close_stream(&stream);
}

static void waiting_under_capture_is_refused(const target *t) {
  sb_context *ctx = open_target(t);
  call c = harmonic_call(REDUCE, 100);
  upload_call(ctx, &c);
  side_stream stream = open_stream(t, ctx);
  begin_capture(&stream);
  CHECK_FAILS(sb_sync(ctx), SB_ERROR_ARGUMENT, "sb_sync", "captured");
  CHECK_FAILS(sb_download(ctx, &(float){0}, tensor_of(&c.arrays[IN]).data, 4), SB_ERROR_ARGUMENT, "sb_download",
              "captured");
  set_number(&c.arrays[IN], 0, 5);
  upload_call(ctx, &c);
  CHECK_OK(issue_call(ctx, &c));
  end_capture(&stream);
  CHECK(verify_outcome(ctx, &c, replay(&stream)));
  free_call(&c);
  sb_close(ctx);
  close_stream(&stream);
}

/* What early launches left in a stream's state must not pass for the work of those 2^32 launches later. */
static void epochs_wrap_round(const target *t) {
  sb_context *ctx = open_target(t);
  for (int k = 0; k < 6; k++) {
    call c = harmonic_call(SCAN, (k == 1 || k == 2 ? 1500 : 20000) << (t->size_bits - 17));
    set_number(&c.arrays[IN], 0, k);
    CHECK_CALL(ctx, &c);
    if (k == 0) queue_of(ctx)->device->states[0].epoch = UINT32_MAX - 2;
  }
  CHECK(queue_of(ctx)->device->states[0].epoch < 10);
  sb_close(ctx);
}

static u64 *slots_of_stream(sb_context *ctx) {
  launch_state state;
  void *token = NULL;
  CHECK_OK(DRIVER(ctx, enter, &token));
  CHECK_OK(release_state(ctx, take_state(ctx, (state_sizes){0}, &state)));
  DRIVER(ctx, leave, token);
  return state.slots;
}

/* In each launch of a call in turn. Whether a block would read a slot of 2^32 launches ago depends on timing, so one
   such slot is planted, and must be gone. */
static void epochs_wrap_in_any_launch(const target *t) {
  static const operation waiting[] = {SCAN, SELECT, PARTITION, RUNS, SEGMENT_SCAN, SEGMENT_SORT, UNIQUE};
  sb_context *ctx = open_target(t);
  uint32_t *epoch = &queue_of(ctx)->device->states[0].epoch;
  u64 *far_slot = slots_of_stream(ctx) + 60000, stale = (u64)1 << 32 | 0xbad, found = 0;
  dice d = {1};
  for (int i = 0; i < COUNT_OF(waiting); i++) {
    int64_t rows = t->kind & ON_HARDWARE ? 100000 : 1500;
    call c = waiting[i] == SCAN ? harmonic_call(SCAN, 6 * rows) : example_call(waiting[i], rows);
    *epoch = 0;
    CHECK(verify_call(ctx, &c));
    uint32_t used = *epoch;
    CHECK(used >= 1);
    for (uint32_t left = 0; left <= used; left++) {
      renew_inputs(&d, &c);
      CHECK_OK(sb_upload(ctx, far_slot, &stale, sizeof stale));
      *epoch = UINT32_MAX - left;
      CHECK(verify_call(ctx, &c));
      CHECK_EQUAL(*epoch, left < used ? used - left : UINT32_MAX);
      CHECK_OK(sb_download(ctx, &found, far_slot, sizeof found));
      CHECK(left == used || found != stale);
    }
    free_call(&c);
  }
  sb_close(ctx);
}

/* More streams than a device keeps state for. */
static void calls_move_between_streams_without_waiting(const target *t) {
  emulated_stream *streams[MOST_STREAM_STATES + 8];
  for (int i = 0; i < COUNT_OF(streams); i++) streams[i] = emulator_create_stream();
  sb_context *ctx = open_target(t);
  dice d = {1};
  for (int k = 0; k < 2 * COUNT_OF(streams); k++) {
    call c = harmonic_call(k % 3 ? SCAN : REDUCE, between(&d, 1, 4000));
    upload_call(ctx, &c);
    int64_t waits = emulator_count(DRIVER_WAIT) + emulator_count(DRIVER_TRANSFER);
    CHECK_OK(sb_set_stream(ctx, streams[k % COUNT_OF(streams)]));
    CHECK_OK(issue_call(ctx, &c));
    CHECK_OK(sb_poll(ctx));
    CHECK_EQUAL(emulator_count(DRIVER_WAIT) + emulator_count(DRIVER_TRANSFER), waits);
    CHECK(verify_outcome(ctx, &c, SB_OK));
    free_call(&c);
  }
  sb_close(ctx);
  for (int i = 0; i < COUNT_OF(streams); i++) emulator_destroy_stream(streams[i]);
}

const test stream_tests[] = {
    TEST(each_operation_replays, ON_GPU),
    TEST(maps_replay, ON_GPU),
    TEST(large_host_arguments_replay, ON_GPU),
    TEST(a_chain_replays_after_its_context_is_closed, ON_GPU),
    TEST(waiting_under_capture_is_refused, ON_GPU),
    TEST(epochs_wrap_round, ON_GPU),
    TEST(epochs_wrap_in_any_launch, ON_GPU),
    TEST(calls_move_between_streams_without_waiting, ON_EMULATOR),
    {0},
};
