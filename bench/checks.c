#include "checks.h"

#include <stdatomic.h>

#include "element/convert.h"
#include "team.h"

enum { SAMPLES = 16 };

/* A double holds every accumulator exactly. */
static double tree(sb_dtype type, const char *data, int64_t first, int64_t step, int64_t count) {
  if (count == 1) return f64_of(type, element_at(type, data, first));
  int64_t half = (int64_t)1 << (63 - __builtin_clzll((uint64_t)count - 1));
  double sum = tree(type, data, first, step, half) + tree(type, data, first + half * step, step, count - half);
  if (IS_INTEGER(type)) return f64_of(type, element_of((uint64_t)(int64_t)sum & mask_of(type), 0));
  return type == SB_F64 ? sum : (float)sum;
}

element tree_sum(sb_dtype type, const char *data, int64_t first, int64_t step, int64_t count) {
  return convert(type, SB_F64, element_of(bits_of_f64(tree(type, data, first, step, count)), 0));
}

typedef struct job {
  const workload *w;
  const buffers *host;
  int64_t count;
  sample_check *holds;
  partial_count *part;
  _Atomic int64_t total;
} job;

static void count_failures(void *shared, int64_t begin, int64_t end) {
  job *j = shared;
  int64_t last = j->count - 1;
  for (int64_t sample = begin; sample < end; sample++) {
    int64_t i = last * sample / (SAMPLES - 1);
    if (sample && i == last * (sample - 1) / (SAMPLES - 1)) continue;
    atomic_fetch_add(&j->total, !j->holds(j->w, j->host, i));
  }
}

bool samples_hold(const workload *w, const buffers *host, int64_t count, sample_check *holds) {
  job j = {w, host, count, holds};
  share_out(SAMPLES, count_failures, &j);
  return j.total == 0;
}

static void add_part(void *shared, int64_t begin, int64_t end) {
  job *j = shared;
  atomic_fetch_add(&j->total, j->part(j->w, j->host, begin, end));
}

int64_t total_of(const workload *w, const buffers *host, int64_t count, partial_count *part) {
  job j = {w, host, .part = part};
  share_out(count, add_part, &j);
  return j.total;
}
