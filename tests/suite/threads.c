/* Many of the caller's threads at once, each with a context of its own. */
#include <pthread.h>
#include <stdio.h>

#include "suite/groups.h"

enum { THREADS = 6 };

typedef struct worker {
  pthread_t thread;
  pthread_barrier_t *all;
  const target *target;
  int number;
} worker;

static void run_workers(const target *t, void *(*work)(void *)) {
  pthread_barrier_t all;
  worker workers[THREADS];
  CHECK(pthread_barrier_init(&all, NULL, THREADS) == 0);
  for (int i = 0; i < THREADS; i++) {
    workers[i] = (worker){.all = &all, .target = t, .number = i};
    CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
  }
  for (int i = 0; i < THREADS; i++) CHECK(pthread_join(workers[i].thread, NULL) == 0);
  pthread_barrier_destroy(&all);
}

/* All open the device together, and then want the same kernel, or the pool, for the first time together. */
static void *make_calls(void *argument) {
  const worker *w = argument;
  call first = harmonic_call(SCAN, 30000);
  pthread_barrier_wait(w->all);
  sb_context *ctx = open_eager_target(w->target);
  CHECK_OK(sb_set_threads(ctx, 2 + w->number));
  CHECK_CALL(ctx, &first);
  for (int k = 0; k < (w->target->kind == ON_CPU ? 12 : 1) * OPERATIONS; k++) {
    call c = usual_call((operation)((k + w->number) % OPERATIONS), (uint64_t)(k / OPERATIONS), 10000);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
  return NULL;
}

static void contexts_are_independent(const target *t) { run_workers(t, make_calls); }

static void *fail_differently(void *argument) {
  const worker *w = argument;
  char name[32];
  snprintf(name, sizeof name, "device_%c", 'a' + w->number);
  CHECK(strcmp(sb_last_error(), "") == 0);
  sb_context *ctx = NULL;
  sb_status status = sb_open(&ctx, name);
  pthread_barrier_wait(w->all);
  CHECK_FAILS(status, SB_ERROR_DEVICE, "sb_open", name);
  return NULL;
}

static void each_thread_has_its_own_message(const target *t) { run_workers(t, fail_differently); }

/* An allocator may wait for another thread, as for Python's GIL, and that thread may be using the same stream. */
static void *scan_in_own_context(void *where) {
  call c = harmonic_call(SCAN, 30000);
  sb_context *ctx = open_target(where);
  CHECK_CALL(ctx, &c);
  sb_close(ctx);
  return NULL;
}

static void *lend_block(void *user, size_t bytes, void *stream) {
  (void)bytes, (void)stream;
  return ((void **)user)[0];
}

static void wait_for_a_scan(void *user, void *data, size_t bytes, void *stream) {
  (void)data, (void)bytes, (void)stream;
  pthread_t other;
  CHECK(pthread_create(&other, NULL, scan_in_own_context, ((void **)user)[1]) == 0 && pthread_join(other, NULL) == 0);
  ((void **)user)[1] = NULL;
}

static void an_allocator_runs_under_no_lock(const target *t) {
  sb_context *ctx = open_target(t);
  call c = {REDUCE, SB_SUM, .axis_count = 2, .axes = {0, 2}}; /* it packs, and then uses the stream's state */
  add_dense(&c, SB_I32, SHAPE(2));
  add_dense(&c, SB_I32, SHAPE(100, 2, 100));
  void *block_and_target[] = {NULL, (void *)t};
  CHECK_OK(sb_alloc(ctx, &block_and_target[0], 1 << 20));
  CHECK_OK(sb_set_allocator(ctx, &(sb_allocator){lend_block, wait_for_a_scan, block_and_target}));
  CHECK_CALL(ctx, &c);
  CHECK(block_and_target[1] == NULL);
  sb_free(ctx, block_and_target[0]);
  sb_close(ctx);
}

const test thread_tests[] = {
    TEST(an_allocator_runs_under_no_lock, ON_GPU),
    TEST(contexts_are_independent, ON_ALL),
    TEST(each_thread_has_its_own_message, ON_CPU),
    {0},
};
