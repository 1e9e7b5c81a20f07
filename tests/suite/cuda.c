/* What only a real GPU can show: work that is still running, CUDA's contexts, and graphs with a caller's allocator. */
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

#include "suite/groups.h"
#include "support/cuda_driver.h"
#include "support/stream.h"

/* Holds up a stream until it is opened. A call that waited for that stream would hang, so the gate gives way at last.
 */
typedef struct gate {
  sem_t opened;
  bool gave_way;
} gate;

static void wait_at_gate(void *argument) {
  gate *g = argument;
  g->gave_way = sem_timedwait(&g->opened, &(struct timespec){time(NULL) + 30, 0}) != 0;
}

static void close_gate(gate *g, const side_stream *s) {
  CHECK_EQUAL(sem_init(&g->opened, 0, 0), 0);
  CHECK_CUDA(cuLaunchHostFunc, s->handle, wait_at_gate, g);
}

static void open_gate(gate *g, const side_stream *s) {
  CHECK_EQUAL(sem_post(&g->opened), 0);
  CHECK_CUDA(cuStreamSynchronize, s->handle);
  CHECK(!g->gave_way);
}

/* Once their kernels are loaded, on streams that are new to the library. */
static void no_call_waits(const target *t) {
  sb_context *ctx = open_target(t);
  for (operation o = 0; o < OPERATIONS; o++) {
    call c = o == SCAN || o == REDUCE ? harmonic_call(o, 1 << 20) : usual_call(o, 1, 100000);
    gate g;
    CHECK_OK(sb_set_stream(ctx, NULL));
    CHECK(verify_call(ctx, &c));
    side_stream s = open_stream(t, ctx);
    upload_call(ctx, &c);
    close_gate(&g, &s);
    CHECK_OK(issue_call(ctx, &c));
    CHECK_OK(sb_poll(ctx));
    open_gate(&g, &s);
    CHECK(verify_outcome(ctx, &c, SB_OK));
    free_call(&c);
    close_stream(&s);
  }
  sb_close(ctx);
}

/* A fill and a sum wait behind slow work on one stream. Their input is dropped and allocated again meanwhile, and the
   same context works on another stream. */
static void streams_do_not_race(const target *t) {
  sb_context *ctx = open_target(t);
  side_stream slow = open_stream(t, ctx), other = open_stream(t, ctx);
  int64_t length = 1 << 20;
  void *total = NULL;
  call busy = harmonic_call(REDUCE, length);
  CHECK_OK(sb_alloc(ctx, &total, sizeof(int32_t)));
  upload_call(ctx, &busy);
  for (int round = 0; round < 20; round++) {
    gate g;
    sb_tensor x = {NULL, SB_I32, 1, &length};
    int32_t sum = 0;
    if (round) close_gate(&g, &slow); /* the first round loads the kernels */
    CHECK_OK(sb_set_stream(ctx, slow.handle));
    for (int32_t value = 3; value <= 4; value++) {
      CHECK_CUDA(cuMemAllocAsync, &x.data, (size_t)length * sizeof value, slow.handle);
      CHECK_OK(sb_fill(ctx, &x, &value));
      if (value == 3) CHECK_OK(sb_reduce(ctx, &(sb_tensor){total, SB_I32}, &x, NULL, -1, SB_SUM));
      CHECK_CUDA(cuMemFreeAsync, x.data, slow.handle);
    }
    CHECK_OK(sb_set_stream(ctx, other.handle));
    for (int k = 0; k < 10; k++) CHECK_OK(issue_call(ctx, &busy));
    if (round) open_gate(&g, &slow);
    CHECK(verify_outcome(ctx, &busy, SB_OK));
    CHECK_OK(sb_set_stream(ctx, slow.handle));
    CHECK_OK(sb_download(ctx, &sum, total, sizeof sum));
    CHECK_EQUAL(sum, 3145728);
    CHECK_OK(sb_upload(ctx, total, &(int32_t){0}, sizeof sum));
  }
  free_call(&busy);
  sb_free(ctx, total);
  sb_close(ctx);
}

static void the_current_context_is_kept(const target *t) {
  sb_context *ctx = open_target(t);
  void *contexts[2] = {NULL}, *current = NULL;
  CHECK_CUDA(cuCtxCreate_v2, &contexts[1], 0, 0);
  for (int i = 0; i < COUNT_OF(contexts); i++) {
    call c = harmonic_call(SCAN, 100000);
    CHECK_CUDA(cuCtxSetCurrent, contexts[i]);
    CHECK_CUDA(cuCtxGetCurrent, &contexts[i]); /* after NULL, the one below it on the thread's stack */
    CHECK_CALL(ctx, &c);
    CHECK_CUDA(cuCtxGetCurrent, &current);
    CHECK(current == contexts[i]);
  }
  sb_close(ctx);
}

/* Hands out one block's memory, never twice. */
static void *take_from_arena(void *user, size_t bytes, void *stream) {
  (void)stream;
  char **next = user, *block = *next;
  *next += (bytes + 255) / 256 * 256;
  return block;
}

static void leave_in_arena(void *user, void *data, size_t bytes, void *stream) {
  (void)user, (void)data, (void)bytes, (void)stream;
}

static void graphs_with_own_scratch_clone_and_run_together(const target *t) {
  sb_context *ctx = open_target(t);
  side_stream streams[2];
  call calls[2];
  void *arena = NULL, *clone = NULL;
  CHECK_OK(sb_alloc(ctx, &arena, 1 << 20));
  char *next = arena;
  CHECK_OK(sb_set_allocator(ctx, &(sb_allocator){take_from_arena, leave_in_arena, &next}));
  for (int i = 0; i < 2; i++) {
    streams[i] = open_stream(t, ctx);
    calls[i] = harmonic_call(SCAN, 5000000 + 1000000 * i);
    upload_call(ctx, &calls[i]);
    begin_capture(&streams[i]);
    CHECK_OK(issue_call(ctx, &calls[i]));
    end_capture(&streams[i]);
    CHECK_CUDA(cuGraphClone, &clone, streams[i].graph);
  }
  CHECK(next != arena);
  for (int k = 0; k < 200; k++) CHECK_OK(replay(&streams[k % 2]));
  for (int i = 0; i < 2; i++) {
    CHECK_OK(sb_set_stream(ctx, streams[i].handle));
    CHECK(verify_outcome(ctx, &calls[i], SB_OK));
    free_call(&calls[i]);
  }
  sb_close(ctx);
}

static void a_missing_compiler_is_named(const target *t) {
  const char *variable = t->kind == ON_CUDA ? "SAMEBITS_NVRTC" : "SAMEBITS_HIPRTC";
  sb_context *ctx = open_target(t);
  call c = harmonic_call(SCAN, 100);
  upload_call(ctx, &c);
  setenv(variable, "/no such folder/compiler.so", 1);
  CHECK_FAILS(issue_call(ctx, &c), SB_ERROR_COMPILE, "sb_scan", "no such folder");
  CHECK(strstr(sb_last_error(), variable));
  CHECK(verify_buffers(&c));
  unsetenv(variable);
  CHECK_CALL(ctx, &c);
  sb_close(ctx);
}

/* A kernel that touched it would end all of the process's work on the GPU. */
static void host_memory_is_refused(const target *t) {
  enum { PAGEABLE_MEMORY_ACCESS = 88 };
  sb_context *ctx = open_target(t);
  int reaches_host = 0;
  CHECK_CUDA(cuDeviceGetAttribute, &reaches_host, PAGEABLE_MEMORY_ACCESS, 0);
  if (reaches_host) skip_test("this GPU can reach all of the host's memory");
  float host = 1;
  CHECK_FAILS(sb_fill(ctx, &(sb_tensor){&host, SB_F32}, NULL), SB_ERROR_ARGUMENT, "sb_fill",
              "out|not memory of this GPU");

  enum { INPUTS = 100 }; /* so many are checked by their allocations */
  sb_tensor many[INPUTS];
  float *data = NULL;
  CHECK_OK(sb_alloc(ctx, (void **)&data, (INPUTS + 1) * sizeof(float)));
  for (int i = 0; i < INPUTS; i++) many[i] = (sb_tensor){i == INPUTS - 2 ? &host : data + 1 + i, SB_F32};
  CHECK_FAILS(sb_add_n(ctx, &(sb_tensor){data, SB_F32}, many, INPUTS), SB_ERROR_ARGUMENT, "sb_add_n",
              "inputs|not memory of this GPU");
  sb_free(ctx, data);
  call c = harmonic_call(SCAN, 100);
  CHECK_CALL(ctx, &c);
  sb_close(ctx);
}

const test cuda_tests[] = {
    TEST(no_call_waits, ON_HARDWARE | ON_STAND_IN),
    TEST(streams_do_not_race, ON_HARDWARE),
    TEST(the_current_context_is_kept, ON_CUDA),
    TEST(graphs_with_own_scratch_clone_and_run_together, ON_HARDWARE),
    TEST(a_missing_compiler_is_named, ON_HARDWARE | ON_STAND_IN),
    TEST(host_memory_is_refused, ON_CUDA),
    {0},
};
