/* A caller offers its job to idle workers, one mailbox each, and works on it too. So a job never depends on a worker
   turning up, and callers on different threads never wait for each other. */
#include "cpu/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "core/float_state.h"

enum { WORKER_STACK_BYTES = 1 << 20 /* some C libraries give only 128 KiB */, TURNS_BEFORE_YIELDING = 64 };

typedef struct offer {
  job_function *function;
  void *job;
  i64 count, share;
  _Atomic i64 next;
  atomic_int holders; /* workers that have it in their mailbox or are working on it */
} offer;

typedef struct worker {
  alignas(CACHE_LINE) _Atomic(offer *) mailbox; /* NULL when idle, and &taken while working */
  atomic_bool asleep;
  pthread_mutex_t lock;
  pthread_cond_t wake;
} worker;

static offer taken;
static worker workers[MAX_THREADS - 1];
static atomic_int started;
static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;

void wait_a_moment(int *turns) {
  if (*turns >= TURNS_BEFORE_YIELDING) {
    sched_yield();
    return;
  }
  ++*turns;
#if defined(__x86_64__)
  _mm_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

static void take_shares(offer *o) {
  for (i64 begin; (begin = atomic_fetch_add_explicit(&o->next, o->share, memory_order_relaxed)) < o->count;) {
    o->function(o->job, begin, lesser(begin + o->share, o->count));
  }
}

static i64 microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (i64)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* The worker sets `asleep` and then reads the mailbox, and a caller does the opposite, so one sees the other. */
static void sleep_until_offered(worker *self) {
  pthread_mutex_lock(&self->lock);
  atomic_store(&self->asleep, true);
  if (!atomic_load(&self->mailbox)) pthread_cond_wait(&self->wake, &self->lock);
  atomic_store(&self->asleep, false);
  pthread_mutex_unlock(&self->lock);
}

static offer *next_offer(worker *self) {
  i64 idle_since = microseconds();
  for (int turns = 0;;) {
    offer *o = atomic_load(&self->mailbox);
    if (o && atomic_compare_exchange_strong(&self->mailbox, &o, &taken)) return o;
    wait_a_moment(&turns);
    if (microseconds() - idle_since < IDLE_MICROSECONDS) continue;
    sleep_until_offered(self);
    idle_since = microseconds();
  }
}

static void *serve(void *argument) {
  worker *self = argument;
  float_state inherited;
  enter_default_float_state(&inherited);
  for (;;) {
    offer *o = next_offer(self);
    take_shares(o);
    atomic_store(&self->mailbox, NULL);
    atomic_fetch_sub(&o->holders, 1); /* the caller may now return, and `o` with it */
  }
  return NULL;
}

/* Signals are for the program's own threads. A fault stays open, so that its handler can still report it. */
static bool start_worker(worker *w) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
  cpu_set_t cores; /* the process's, since the thread that happens to start a worker may be pinned to one */
  if (sched_getaffinity(getpid(), sizeof cores, &cores) == 0)
    pthread_attr_setaffinity_np(&attributes, sizeof cores, &cores);
  *w = (worker){.lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};

  sigset_t blocked, before;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  pthread_t thread;
  bool running = pthread_create(&thread, &attributes, serve, w) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
  return running;
}

static void lock_starts(void) { pthread_mutex_lock(&start_lock); }
static void unlock_starts(void) { pthread_mutex_unlock(&start_lock); }

/* A child of fork has none of the threads, and starts its own. */
static void forget_workers(void) {
  atomic_store(&started, 0);
  unlock_starts();
}

static bool survives_fork;
static void prepare_for_fork(void) { survives_fork = pthread_atfork(lock_starts, unlock_starts, forget_workers) == 0; }

/* Returns how many workers there are, which may be more or fewer than wanted. */
static int start_workers(int wanted) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int count = atomic_load(&started);
  if (count >= wanted) return count;
  pthread_once(&once, prepare_for_fork);
  if (!survives_fork) return 0;
  lock_starts();
  for (count = atomic_load(&started); count < wanted && start_worker(&workers[count]);) count++;
  atomic_store(&started, count);
  unlock_starts();
  return count;
}

static bool offer_to(worker *w, offer *o) {
  offer *idle = NULL;
  if (!atomic_compare_exchange_strong(&w->mailbox, &idle, o)) return false;
  atomic_fetch_add(&o->holders, 1); /* late is fine: only this thread reads the count, after all its offers */
  if (atomic_load(&w->asleep)) {
    pthread_mutex_lock(&w->lock); /* once this is free, the worker is really waiting */
    pthread_mutex_unlock(&w->lock);
    pthread_cond_signal(&w->wake);
  }
  return true;
}

static void withdraw_from(worker *w, offer *o) {
  offer *unread = o;
  if (atomic_load(&w->mailbox) == o && atomic_compare_exchange_strong(&w->mailbox, &unread, NULL)) {
    atomic_fetch_sub(&o->holders, 1);
  }
}

void run_in_shares(int threads, i64 count, i64 share, job_function *function, void *job) {
  offer o = {function, job, count, share};
  int wanted = (int)lesser(threads, divide_up(count, share)) - 1;
  int available = start_workers(wanted), asked = 0;
  for (; asked < available && wanted > 0; asked++) wanted -= offer_to(&workers[asked], &o);
  take_shares(&o);
  for (int i = 0; i < asked; i++) withdraw_from(&workers[i], &o);
  for (int turns = 0; atomic_load(&o.holders) != 0;) wait_a_moment(&turns);
}
