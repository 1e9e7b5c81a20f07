#include "measure.h"

#include <math.h>
#include <stdio.h>

enum { BATCHES = 9, SLOW_BATCHES = 3 };
#define VERY_SLOW_SECONDS 0.05

static int targets, targets_short, faults;

failure failure_of(sb_status status) { return status == SB_OK ? NULL : sb_last_error(); }

typedef failure contender(const stand *s, const workload *w, const buffers *b);

static failure run_ours(const stand *s, const workload *w, const buffers *b) {
  return failure_of(w->family->call(s->ctx, w, b));
}

static failure run_peer(const stand *s, const workload *w, const buffers *b) { return s->peer(w, b); }

static failure run_floor(const stand *s, const workload *w, const buffers *b) {
  (void)w, (void)b;
  return s->copy(s->b.out, s->b.in, s->copy_bytes);
}

typedef struct timing {
  contender *run; /* or NULL */
  int64_t calls;  /* to a batch */
  int batch_count;
  double batches[BATCHES], seconds;
} timing;

static failure time_batch(const stand *s, const workload *w, const timing *t, double *seconds) {
  static int64_t turn;
  double start = now();
  for (int64_t i = 0; i < t->calls; i++) {
    if (++turn >= w->turns) turn = 0;
    int64_t shift = turn * w->turn_bytes;
    failure failed = t->run(s, w, &(buffers){s->b.in + shift, s->b.side + shift, s->b.out + shift, s->b.count});
    if (failed) return failed;
  }
  sb_status status = sb_sync(s->ctx);
  *seconds = (now() - start) / (double)t->calls;
  return failure_of(status);
}

/* Also warms up. */
static failure size_batches(const stand *s, const workload *w, timing *t) {
  double seconds = 0;
  t->calls = 1;
  failure failed = time_batch(s, w, t, &seconds);
  t->batch_count = SLOW_BATCHES;
  if (t->run != run_floor && w->family->sorts && seconds > VERY_SLOW_SECONDS) return failed;
  while (!failed && !(failed = time_batch(s, w, t, &seconds)) && seconds * (double)t->calls < s->batch_seconds / 4) {
    t->calls *= 4;
  }
  if (failed) return failed;
  t->calls = (int64_t)ceil(s->batch_seconds / seconds);
  t->batch_count = s->spares_slow_calls && seconds > s->batch_seconds ? SLOW_BATCHES : BATCHES;
  return NULL;
}

/* Seconds a call, by the host's clock: the median over batches of calls made back to back. The contenders take turns,
   so that a machine whose speed drifts treats them alike. */
static failure time_calls(const stand *s, const workload *w, timing *timings, int count) {
  failure failed = NULL;
  for (timing *t = timings; t < timings + count && !failed; t++) failed = t->run ? size_batches(s, w, t) : NULL;
  for (int i = 0; i < BATCHES; i++) {
    for (timing *t = timings; t < timings + count && !failed; t++) {
      if (i < t->batch_count) failed = time_batch(s, w, t, &t->batches[i]);
    }
  }
  for (timing *t = timings; t < timings + count; t++) t->seconds = median_of(t->batches, t->batch_count);
  return failed;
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

static failure measure_scratch(const stand *s, const workload *w, double *bytes) {
  meter m = {NULL};
  must(sb_open(&m.source, s->name));
  must(sb_set_allocator(s->ctx, &(sb_allocator){metered_allocate, metered_release, &m}));
  failure failed = run_ours(s, w, &s->b);
  must(sb_set_allocator(s->ctx, NULL));
  sb_close(m.source);
  *bytes = (double)m.most;
  return failed;
}

double begin_table(const stand *s) {
  timing copy = {run_floor};
  failure failed = time_calls(s, &(workload){.turns = 1}, &copy, 1);
  printf("\n%s\n", sb_describe(s->ctx));
  if (failed) {
    printf("Floor: FAILED: %s\n", failed);
  } else {
    printf("Floor: a copy of %d MiB takes %.1f us, which is %.1f GB/s read and written.\n", (int)(s->copy_bytes >> 20),
           copy.seconds * 1e6, 2e-9 * (double)s->copy_bytes / copy.seconds);
  }
  printf("%-38s %10s %6s %5s %10s %10s %7s %5s %8s\n", "case", "us", "floor", "least", "peer", "us", "ratio", "least",
         "scratch");
  return 2 * (double)s->copy_bytes / copy.seconds;
}

const char *verdict(bool reached) {
  targets++;
  targets_short += !reached;
  return reached ? "ok" : "SHORT";
}

static void print_name(const trial *t) {
  printf("%s%-*s", t->changes ? "  " : "", t->changes ? 36 : 38, t->changes ? t->changes : t->w.c->name);
}

static void print_cell(int width, const char *format, double value) {
  char text[32] = "";
  if (value > 0) snprintf(text, sizeof text, format, value);
  printf(" %*s", width, text);
}

void report_failure(const trial *t, failure message) {
  print_name(t);
  printf(" FAILED: %s\n", message);
  fflush(stdout);
  faults++;
}

/* `copy` and `peer` are in seconds, or 0. */
static void print_row(const stand *s, const trial *t, double copy, double peer, double scratch) {
  static const char *const peer_names[] = {"", "CUB", "memset", "plain loop", "vqsort"};
  const bench_case *c = t->w.c;
  double ours = t->seconds, input_bytes = (double)t->w.input_bytes;
  double share = 100 * (double)t->w.floor_bytes / (2 * (double)s->copy_bytes) * copy / ours;
  bool lean = scratch <= t->w.family->most_scratch * input_bytes + (2 << 20);
  double of_baseline = t->baseline ? t->baseline->seconds / ours : 0;
  bool fast = share >= c->least_share && peer / ours >= c->least_ratio && of_baseline >= c->least_of_baseline &&
              (c->most_nanoseconds == 0 || ours * 1e9 <= c->most_nanoseconds);
  bool has_target = c->least_share > 0 || c->least_ratio > 0 || c->most_nanoseconds > 0;
  print_name(t);
  print_cell(10, ours < 1e-6 ? "%.3f" : "%.1f", ours * 1e6);
  print_cell(6, "%.1f%%", share);
  print_cell(5, "%.0f%%", c->least_share);
  printf(" %10s", c->baseline && !c->peer ? "ourselves" : peer_names[c->peer]);
  print_cell(10, "%.1f", peer * 1e6);
  print_cell(7, "%.2fx", peer / ours);
  print_cell(5, "%.2f", c->least_ratio);
  print_cell(8, "%.2f%%", 100 * scratch / input_bytes);
  if (!t->changes && (has_target || !lean)) printf(" %s", verdict(fast && lean));
  if (!lean) printf(" (scratch is over %.0f%% and 2 MiB)", 100 * t->w.family->most_scratch);
  if (c->peer && c->baseline) printf(" (%.2fx \"%s\", least %.2f)", of_baseline, c->baseline, c->least_of_baseline);
}

void measure_row(const stand *s, trial *t, failure complaint) {
  enum { OURS, PEER, FLOOR, CONTENDERS };
  static timing timings[CONTENDERS];
  static const bench_case *timed_case;
  const bench_case *c = t->w.c;
  const trial *rival = c->peer ? NULL : t->baseline;
  timings[OURS] = (timing){run_ours};
  if (c != timed_case) {
    timings[PEER] = (timing){c->peer ? run_peer : NULL};
    timings[FLOOR] = (timing){t->w.floor_bytes && !c->one_thread ? run_floor : NULL};
  }
  double scratch = 0;
  failure failed = time_calls(s, &t->w, timings, c == timed_case ? 1 : CONTENDERS);
  if (!failed) failed = measure_scratch(s, &t->w, &scratch);
  if (failed) {
    report_failure(t, failed);
    return;
  }
  timed_case = c;
  t->seconds = timings[OURS].seconds;
  t->peer_seconds = timings[PEER].seconds;
  print_row(s, t, timings[FLOOR].seconds, rival ? rival->seconds : timings[PEER].seconds, scratch);
  printf("%s%s\n", complaint ? " " : "", complaint ? complaint : "");
  fflush(stdout);
  faults += complaint != NULL;
}

bool summarise(void) {
  printf("\n%d of %d targets reached; %d failed calls or wrong results\n", targets - targets_short, targets, faults);
  return faults == 0;
}
