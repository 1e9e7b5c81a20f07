/* Many threads, graphs and processes use one device at once, and check every result. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "faults/errand.h"
#include "support/stream.h"

enum { CALLERS = 16, GRAPHS = 2, ERRANDS = 4, SECONDS_FOR_A_HANG = 600 };

typedef struct member {
  pthread_t thread;
  sb_context *ctx;
  side_stream stream;
  errand errands[ERRANDS];
  bool replays; /* one graph of all its errands */
  int64_t rounds;
} member;

static atomic_bool stop;
static pthread_barrier_t ready;
static pthread_barrier_t *other_process;
static int seconds;

/* Between them the callers have every operation. Each has a scan too, whose blocks wait for each other. */
static void equip(member *m, const target *t, int seat) {
  int64_t rows = (t->kind & ON_HARDWARE ? 20000 : t->kind == ON_CPU ? 1500 : 40) + seat;
  m->ctx = open_eager_target(t);
  m->replays = seat >= CALLERS;
  if (t->kind != ON_CPU) m->stream = open_stream(t, m->ctx);
  m->errands[0] = make_errand(harmonic_call(SCAN, 50 * rows));
  for (int k = 1; k < ERRANDS; k++) {
    static const operation replayed[ERRANDS] = {SCAN, SELECT, SEGMENT_SCAN, UNIQUE};
    operation o = m->replays ? replayed[k] : (operation)((seat + (k - 1) * CALLERS) % OPERATIONS);
    m->errands[k] = make_errand(example_call(o, rows));
  }
  for (int k = 0; k < ERRANDS; k++) reset_errand(m->ctx, &m->errands[k]);
  if (!m->replays) return;
  begin_capture(&m->stream);
  for (int k = 0; k < ERRANDS; k++) CHECK_OK(issue_call(m->ctx, &m->errands[k].call));
  end_capture(&m->stream);
}

/* Repeats keep the device busy while others wait for their transfers. A scatter would add its updates again. */
static void do_round(member *m) {
  for (int k = 0; k < ERRANDS; k++) reset_errand(m->ctx, &m->errands[k]);
  for (int64_t repeat = 0; repeat <= m->rounds % 8; repeat++) {
    if (m->replays) CHECK_OK(replay(&m->stream));
    for (int k = 0; !m->replays && k < ERRANDS; k++) {
      if (!repeat || m->errands[k].call.operation != SCATTER) CHECK_OK(issue_call(m->ctx, &m->errands[k].call));
    }
  }
  CHECK_OK(sb_sync(m->ctx));
  for (int k = 0; k < ERRANDS; k++) CHECK(verify_buffers(&m->errands[k].call));
  m->rounds++;
}

/* The first round compiles, and is not on the clock. */
static void *keep_working(void *argument) {
  member *m = argument;
  do_round(m);
  pthread_barrier_wait(&ready);
  do {
    do_round(m);
  } while (!stop);
  return NULL;
}

static void dismiss(member *m, const target *t) {
  for (int k = 0; k < ERRANDS; k++) free_errand(&m->errands[k]);
  sb_close(m->ctx);
  if (t->kind != ON_CPU) close_stream(&m->stream);
}

static void gather_crowd(const target *t) {
  static member members[CALLERS + GRAPHS];
  int count = t->kind == ON_CPU ? CALLERS : CALLERS + GRAPHS;
  int64_t rounds = 0;
  alarm(SECONDS_FOR_A_HANG);
  CHECK(pthread_barrier_init(&ready, NULL, (unsigned)count + 1) == 0);
  for (int i = 0; i < count; i++) equip(&members[i], t, i);
  if (other_process) pthread_barrier_wait(other_process);
  for (int i = 0; i < count; i++) CHECK(pthread_create(&members[i].thread, NULL, keep_working, &members[i]) == 0);
  pthread_barrier_wait(&ready);
  nanosleep(&(struct timespec){seconds, 250000000}, NULL);
  stop = true;
  for (int i = 0; i < count; i++) CHECK(pthread_join(members[i].thread, NULL) == 0);
  for (int i = 0; i < count; i++) {
    rounds += members[i].rounds;
    dismiss(&members[i], t);
  }
  printf("%d threads checked %lld results\n", count, (long long)rounds * ERRANDS);
}

static void for_a_moment(const target *t) { gather_crowd(t); }

static void for_a_minute(const target *t) {
  seconds = 60;
  gather_crowd(t);
}

static void in_two_processes(const target *t) {
  pthread_barrierattr_t shared;
  other_process = mmap(NULL, sizeof *other_process, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(other_process != MAP_FAILED && pthread_barrierattr_init(&shared) == 0);
  CHECK(pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED) == 0);
  CHECK(pthread_barrier_init(other_process, &shared, 2) == 0);
  seconds = t->kind & ON_HARDWARE ? 20 : 1;
  pid_t first = start_process(gather_crowd, t), second = start_process(gather_crowd, t);
  int code = wait_for_process(first);
  join_process(second);
  CHECK_EQUAL(code, 0);
}

int main(int count, char **words) {
  static const test tests[] = {
      TEST(for_a_moment, ON_ALL), TEST(for_a_minute, ON_ALL), TEST(in_two_processes, ON_ALL), {0}};
  return run_tests(count, words, &(test_group){"crowd", tests}, 1);
}
