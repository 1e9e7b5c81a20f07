/* Each allocation and each call of the driver fails in turn. The failure is reported, nothing leaks, and the context
   goes on. */
#include "emulator/emulator.h"
#include "suite/groups.h"
#include "support/allocator.h"
#include "support/mapped.h"
#include "support/temporary_cache.h"

/* Its axes fold on neither side, so the input is read through a mapping and the output is packed. */
static call tangled_scan(void) {
  call c = {SCAN, SB_SUM, .axis = 4};
  for (int i = OUT; i <= IN; i++) add_dense(&c, SB_F32, SHAPE(3, 4, 3, 4, 1500))->shape = SHAPE(2, 2, 2, 2, 1400);
  return c;
}

/* Both inputs go through temporaries, and so does the table that one of them reads. */
static call gather_of_mapped(void) {
  call c = example_call(GATHER, 300);
  add_weights(&c.arrays[IN]);
  map *rows = add_map(&c.arrays[INDICES], SB_MAP_ROWS, SB_I32);
  rows->given.mode = SB_INDEX_WRAP;
  rows->operands[0] = dense_array(SB_I32, SHAPE(6));
  add_map(&rows->operands[0], SB_MAP_POSITION, SB_I32);
  return c;
}

/* Returns how many allocations the call makes. It may do without one, and must then still be right. */
static int refuse_each_allocation(sb_context *ctx, watched_allocator *w, call c) {
  upload_call(ctx, &c);
  for (int refused = 1;; refused++) {
    watch_scratch(ctx, w);
    w->refused_request = refused;
    sb_status status = issue_call(ctx, &c);
    CHECK_EQUAL(w->live_blocks, 0);
    bool did_without = status != SB_ERROR_MEMORY;
    if (w->requests < refused || did_without) {
      CHECK(verify_outcome(ctx, &c, status));
      free_call(&c);
      return w->requests;
    }
    CHECK_FAILS(status, SB_ERROR_MEMORY, function_names[c.operation], "memory|allocator");
    CHECK_OK(sb_sync(ctx));
    CHECK(verify_buffers(&c));
  }
}

static void each_scratch_allocation_fails(const target *t) {
  sb_context *ctx = open_eager_target(t);
  watched_allocator *w = open_allocator(t);
  CHECK(refuse_each_allocation(ctx, w, tangled_scan()) >= 1);
  CHECK(refuse_each_allocation(ctx, w, gather_of_mapped()) >= 3);
  for (uint64_t k = 0; k < (t->kind == ON_CPU ? 60 : 4); k++) {
    uint64_t maps = t->kind == ON_CPU && k % 4 == 1 ? k : 0;
    for (operation o = 0; o < OPERATIONS; o++) {
      refuse_each_allocation(ctx, w, usual_mapped_call(o, maps, k, k % 2 ? 500 : 10000));
    }
  }
  close_allocator(w);
  sb_close(ctx);
}

static void *allocate_misaligned(void *user, size_t bytes, void *stream) {
  (void)bytes, (void)stream;
  ++*(int *)user;
  return (void *)0x1010;
}

static void release_misaligned(void *user, void *data, size_t bytes, void *stream) {
  (void)data, (void)bytes, (void)stream;
  --*(int *)user;
}

static void misaligned_scratch_is_refused(const target *t) {
  sb_context *ctx = open_target(t);
  int live_blocks = 0;
  call c = tangled_scan();
  upload_call(ctx, &c);
  CHECK_OK(sb_set_allocator(ctx, &(sb_allocator){allocate_misaligned, release_misaligned, &live_blocks}));
  CHECK_FAILS(issue_call(ctx, &c), SB_ERROR_ARGUMENT, "sb_scan", "allocator|aligned");
  CHECK_EQUAL(live_blocks, 0);
  CHECK_OK(sb_set_allocator(ctx, NULL));
  CHECK_CALL(ctx, &c);
  sb_close(ctx);
}

/* Each round has a new context and stream, so that what they set up on first use fails too. Returns the failures met.
 */
static int fail_each(const target *t, sb_context *owner, driver_call kind, const call *c) {
  for (int successes = 0;; successes++) {
    sb_context *ctx = open_target(t);
    emulated_stream *stream = emulator_create_stream();
    CHECK_OK(sb_set_stream(ctx, stream));
    upload_call(owner, c);
    int64_t before = emulator_count(kind);
    emulator_fail(kind, successes);
    sb_status status = issue_call(ctx, c);
    bool failed = emulator_count(kind) - before > successes;
    emulator_fail(kind, -1);
    bool did_without = kind == DRIVER_ALLOC && status == SB_OK;
    if (failed && !did_without) {
      sb_status expected = kind == DRIVER_ALLOC     ? SB_ERROR_MEMORY
                           : kind == DRIVER_COMPILE ? SB_ERROR_COMPILE
                                                    : SB_ERROR_DEVICE;
      CHECK_FAILS(status, expected, function_names[c->operation], EMULATOR_FAILURE);
      if (expected != SB_ERROR_DEVICE) CHECK(verify_buffers(c));
      status = issue_call(ctx, c);
    }
    CHECK(verify_outcome(ctx, c, status));
    sb_close(ctx);
    emulator_destroy_stream(stream);
    if (!failed) return successes;
  }
}

static void each_driver_call_fails(const target *t) {
  sb_context *owner = open_target(t);
  call calls[] = {harmonic_call(SCAN, 5000),  harmonic_call(REDUCE, 5000), tangled_scan(),
                  usual_call(GATHER, 0, 500), gather_of_mapped(),          bag_call(3000, SB_INDEX_ERROR)};
  /* The device keeps memory for its first few streams. After those, a pass must leave nothing behind. */
  int64_t live_before = -1;
  for (int pass = 0; emulator_live_allocations() != live_before; pass++) {
    CHECK(pass < 10);
    live_before = emulator_live_allocations();
    for (driver_call kind = DRIVER_ENTER; kind <= DRIVER_ALLOC; kind++) {
      int failures = 0;
      for (int i = 0; i < COUNT_OF(calls); i++) failures += fail_each(t, owner, kind, &calls[i]);
      CHECK(failures > 0);
    }
  }
  for (int i = 0; i < COUNT_OF(calls); i++) free_call(&calls[i]);
  sb_close(owner);
}

static void each_driver_call_of_each_operation_fails(const target *t) {
  sb_context *owner = open_target(t);
  for (operation o = 0; o < OPERATIONS; o++) {
    int failures = 0;
    for (driver_call kind = DRIVER_ENTER; kind <= DRIVER_ALLOC; kind++) {
      call c = example_call(o, 1500);
      failures += fail_each(t, owner, kind, &c);
      free_call(&c);
    }
    CHECK(failures >= 2);
  }
  sb_close(owner);
}

/* A process compiles and loads a kernel once, so each kind of failure needs a kernel of its own. */
static void compiling_and_loading_fail(const target *t) {
  use_temporary_cache();
  sb_context *owner = open_target(t);
  call scan = harmonic_call(SCAN, 100), sum = harmonic_call(REDUCE, 100);
  CHECK(fail_each(t, owner, DRIVER_COMPILE, &scan) > 0);
  CHECK(fail_each(t, owner, DRIVER_LOAD, &sum) > 0);
  free_call(&scan);
  free_call(&sum);
  sb_close(owner);
  remove_temporary_cache();
}

static void waits_and_transfers_fail(const target *t) {
  sb_context *ctx = open_target(t);
  call c = harmonic_call(REDUCE, 100);
  upload_call(ctx, &c);
  void *data = tensor_of(&c.arrays[IN]).data;
  emulator_fail(DRIVER_WAIT, 0);
  CHECK_FAILS(sb_sync(ctx), SB_ERROR_DEVICE, "sb_sync", EMULATOR_FAILURE);
  emulator_fail(DRIVER_TRANSFER, 0);
  CHECK_FAILS(sb_upload(ctx, data, "", 1), SB_ERROR_DEVICE, "sb_upload", EMULATOR_FAILURE);
  emulator_fail(DRIVER_TRANSFER, 0);
  CHECK_FAILS(sb_download(ctx, &(char){0}, data, 1), SB_ERROR_DEVICE, "sb_download", EMULATOR_FAILURE);
  CHECK_CALL(ctx, &c);
  sb_close(ctx);
}

const test failure_tests[] = {
    TEST(each_scratch_allocation_fails, ON_ALL),
    TEST(misaligned_scratch_is_refused, ON_ALL),
    TEST(each_driver_call_fails, ON_EMULATOR),
    TEST(compiling_and_loading_fail, ON_EMULATOR),
    TEST(each_driver_call_of_each_operation_fails, ON_EMULATOR),
    TEST(waits_and_transfers_fail, ON_EMULATOR),
    {0},
};
