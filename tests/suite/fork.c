/* The thread pool survives fork. A hang here is ended by ctest's time limit. */
#include <dirent.h>
#include <pthread.h>
#include <stdatomic.h>

#include "suite/groups.h"

static sb_context *inherited;

static int count_threads(void) {
  DIR *tasks = opendir("/proc/self/task");
  if (!tasks) skip_test("there is no /proc to count threads in");
  int count = 0;
  for (const struct dirent *entry = NULL; (entry = readdir(tasks));) count += entry->d_name[0] != '.';
  closedir(tasks);
  return count;
}

static void scan_and_sum(const target *t) {
  (void)t;
  for (operation o = SCAN; o <= REDUCE; o++) {
    call c = harmonic_call(o, 100000);
    CHECK_CALL(inherited, &c);
  }
  CHECK(count_threads() > 1);
}

static void work_and_fork_again(const target *t) {
  scan_and_sum(t);
  join_process(start_process(scan_and_sum, t));
}

static void child_gets_the_same_bits(const target *t) {
  inherited = open_eager_target(t);
  scan_and_sum(t);
  join_process(start_process(work_and_fork_again, t));
  scan_and_sum(t);
  sb_close(inherited);
}

typedef struct busy_work {
  sb_context *ctx;
  sb_tensor out, in;
  atomic_int rounds;
  atomic_bool stop;
} busy_work;

/* The busy thread stays out of malloc, whose sanitized versions may be left locked in a child. */
static void *take_static(void *user, size_t bytes, void *stream) {
  static _Alignas(256) char blocks[4][1 << 20];
  (void)stream;
  int *used = user;
  return bytes <= sizeof *blocks && *used < COUNT_OF(blocks) ? blocks[(*used)++] : NULL;
}

static void return_static(void *user, void *data, size_t bytes, void *stream) {
  (void)data, (void)bytes, (void)stream;
  --*(int *)user;
}

static void *keep_pool_busy(void *argument) {
  busy_work *w = argument;
  for (; !w->stop; w->rounds++) CHECK_OK(sb_scan(w->ctx, &w->out, &w->in, 0, SB_SUM, 0));
  return NULL;
}

static void fork_while_the_pool_is_busy(const target *t) {
  inherited = open_eager_target(t);
  call c = harmonic_call(SCAN, 100000);
  busy_work w = {open_eager_target(t)};
  CHECK_OK(sb_set_allocator(w.ctx, &(sb_allocator){take_static, return_static, &(int){0}}));
  upload_call(w.ctx, &c);
  w.out = tensor_of(&c.arrays[OUT]);
  w.in = tensor_of(&c.arrays[IN]);
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, keep_pool_busy, &w) == 0);
  while (w.rounds < 2) sched_yield();
  for (int i = 0; i < 8; i++) join_process(start_process(scan_and_sum, t));
  w.stop = true;
  CHECK(pthread_join(thread, NULL) == 0);
  CHECK(verify_outcome(w.ctx, &c, SB_OK));
  free_call(&c);
  sb_close(w.ctx);
  sb_close(inherited);
}

const test fork_tests[] = {TEST(child_gets_the_same_bits, ON_CPU), TEST(fork_while_the_pool_is_busy, ON_CPU), {0}};
