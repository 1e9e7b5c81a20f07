#include "measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "element/types.h"

enum { BATCHES = 9 };
static const double batch_seconds = 0.008; /* long beside the wait at a batch's end */

static int targets, targets_short, wrong_results;

void must(sb_status status) {
  if (status == SB_OK) return;
  fprintf(stderr, "bench: %s\n", sb_last_error());
  exit(EXIT_FAILURE);
}

double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

typedef void contender(const stand *s, const bench_case *c);

static void run_ours(const stand *s, const bench_case *c) { must(run_case(s->ctx, c, &s->b)); }
static void run_peer(const stand *s, const bench_case *c) { s->peer(c, &s->b); }
static void run_floor(const stand *s, const bench_case *c) {
  (void)c;
  s->copy(s->b.out, s->b.in, s->copy_bytes);
}

static double time_batch(const stand *s, const bench_case *c, contender *run, int64_t calls) {
  double start = now();
  for (int64_t i = 0; i < calls; i++) run(s, c);
  must(sb_sync(s->ctx));
  return (now() - start) / (double)calls;
}

static int ascending(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

typedef struct timing {
  contender *run; /* or NULL */
  int64_t calls;  /* to a batch */
  double batches[BATCHES], seconds;
} timing;

/* Seconds a call, by the host's clock: the median over batches of calls made back to back. The contenders take turns,
   so that a machine whose speed drifts treats them alike. */
static void time_calls(const stand *s, const bench_case *c, timing *timings, int count) {
  for (timing *t = timings; t < timings + count && t->run; t++) {
    time_batch(s, c, t->run, t->calls = 1);
    while (time_batch(s, c, t->run, t->calls) * (double)t->calls < batch_seconds) t->calls *= 2;
  }
  for (int i = 0; i < BATCHES; i++) {
    for (timing *t = timings; t < timings + count && t->run; t++) t->batches[i] = time_batch(s, c, t->run, t->calls);
  }
  for (timing *t = timings; t < timings + count; t++) {
    qsort(t->batches, BATCHES, sizeof(double), ascending);
    t->seconds = t->batches[BATCHES / 2];
  }
}

typedef struct meter {
  sb_context *source;
  size_t held, most;
} meter;

static void *metered_allocate(void *user, size_t bytes, void *stream) {
  (void)stream;
  meter *m = user;
  void *data = NULL;
  must(sb_alloc(m->source, &data, bytes));
  m->held += bytes;
  if (m->held > m->most) m->most = m->held;
  return data;
}

static void metered_release(void *user, void *data, size_t bytes, void *stream) {
  (void)stream;
  meter *m = user;
  m->held -= bytes;
  sb_free(m->source, data);
}

static size_t scratch_of(const stand *s, const bench_case *c) {
  meter m = {NULL};
  must(sb_open(&m.source, s->name));
  must(sb_set_allocator(s->ctx, &(sb_allocator){metered_allocate, metered_release, &m}));
  run_ours(s, c);
  must(sb_set_allocator(s->ctx, NULL));
  sb_close(m.source);
  return m.most;
}

void begin_table(const stand *s) {
  timing copy = {run_floor};
  time_calls(s, NULL, &copy, 1);
  printf("\n%s\nFloor: a copy of %d MiB takes %.1f us, which is %.1f GB/s read and written.\n", sb_describe(s->ctx),
         (int)(s->copy_bytes >> 20), copy.seconds * 1e6, 2e-9 * (double)s->copy_bytes / copy.seconds);
  printf("%-38s %10s %6s %5s %10s %10s %6s %5s %8s\n", "case", "us", "floor", "least", "peer", "us", "ratio", "least",
         "scratch");
}

const char *verdict(bool reached) {
  targets++;
  targets_short += !reached;
  return reached ? "ok" : "SHORT";
}

static double share_of_floor(const stand *s, const bench_case *c, double ours, double copy) {
  return 100 * (double)floor_bytes(c) / (2 * (double)s->copy_bytes) * copy / ours;
}

static void print_cell(int width, const char *format, double value) {
  char text[32] = "";
  if (value > 0) snprintf(text, sizeof text, format, value);
  printf(" %*s", width, text);
}

void measure_row(const stand *s, const bench_case *c, bool correct) {
  static const char *const peer_names[] = {"", "CUB", "memset", "plain loop"};
  double input_bytes = (double)input_count(c) * SIZE_OF(c->type), scratch = (double)scratch_of(s, c);
  timing timings[] = {{run_ours}, {c->peer ? run_peer : run_floor}, {c->peer && !c->one_thread ? run_floor : NULL}};
  time_calls(s, c, timings, c->one_thread && !c->peer ? 1 : 3);
  double ours = timings[0].seconds, peer = c->peer ? timings[1].seconds : 0;
  double share = share_of_floor(s, c, ours, timings[c->peer ? 2 : 1].seconds);
  bool lean = scratch <= 0.05 * input_bytes + (2 << 20);
  bool fast = share >= c->least_share && peer / ours >= c->least_ratio &&
              (c->most_nanoseconds == 0 || ours * 1e9 <= c->most_nanoseconds);
  bool has_target = c->least_share > 0 || c->least_ratio > 0 || c->most_nanoseconds > 0;
  printf("%-38s", c->name);
  print_cell(10, ours < 1e-6 ? "%.3f" : "%.1f", ours * 1e6);
  print_cell(6, "%.1f%%", share);
  print_cell(5, "%.0f%%", c->least_share);
  printf(" %10s", peer_names[c->peer]);
  print_cell(10, "%.1f", peer * 1e6);
  print_cell(6, "%.2fx", peer / ours);
  print_cell(5, "%.2f", c->least_ratio);
  print_cell(8, "%.2f%%", 100 * scratch / input_bytes);
  printf(" %s%s\n", has_target || !lean ? verdict(fast && lean) : "", correct ? "" : " WRONG RESULT");
  wrong_results += !correct;
  fflush(stdout);
}

void measure_variant(const stand *s, const bench_case *c, const char *label) {
  timing timings[] = {{run_ours}, {run_floor}};
  time_calls(s, c, timings, 2);
  double ours = timings[0].seconds;
  printf("  %-36s %10.1f %5.1f%%\n", label, ours * 1e6, share_of_floor(s, c, ours, timings[1].seconds));
}

bool summarise(void) {
  printf("\n%d of %d targets reached; %d wrong results\n", targets - targets_short, targets, wrong_results);
  return wrong_results == 0;
}
