#include "order.h"

#include <stdatomic.h>

#include "data.h"
#include "team.h"

typedef struct check {
  const workload *w;
  const buffers *host;
  const int32_t *offsets;
  ranking r;
  _Atomic uint64_t sum;
  _Atomic bool failed;
} check;

/* Rises with the element. */
static inline uint64_t key_at(sb_dtype type, const char *data, int64_t i) {
  uint64_t bits = element_at(type, data, i).low, sign = (uint64_t)1 << (8 * SIZE_OF(type) - 1);
  if (IS_FLOAT(type)) return bits & sign ? sign - (bits ^ sign) : sign + bits;
  return IS_SIGNED(type) ? bits ^ sign : bits;
}

static void check_keys(void *shared, int64_t begin, int64_t end) {
  check *job = shared;
  sb_dtype type = job->w->c->type;
  const char *in = job->host->in, *out = job->host->out;
  int64_t segment = 0;
  uint64_t difference = 0;
  bool falls = false;
  for (int64_t i = begin; i < end; i++) {
    while (job->offsets && job->offsets[segment + 1] <= i) segment++;
    if (i > (job->offsets ? job->offsets[segment] : 0)) falls |= key_at(type, out, i) < key_at(type, out, i - 1);
    uint64_t salt = (uint64_t)segment << 32;
    difference += random_bits((int64_t)(element_at(type, in, i).low ^ salt));
    difference -= random_bits((int64_t)(element_at(type, out, i).low ^ salt));
  }
  atomic_fetch_add(&job->sum, difference);
  if (falls) job->failed = true;
}

bool keys_are_sorted(const workload *w, const buffers *host, const int32_t *offsets) {
  check job = {w, host, offsets};
  share_out(w->c->length, check_keys, &job);
  return !job.failed && job.sum == 0;
}

static inline uint64_t position_at(const check *job, int64_t i) {
  return element_at(job->r.position_type, job->r.positions, i).low;
}

/* Whether position `a` of a row belongs before position `b`. */
static inline bool precedes(const check *job, int64_t row, uint64_t a, uint64_t b) {
  const bench_case *c = job->w->c;
  uint64_t x = key_at(c->type, job->host->in, row * c->length + (int64_t)a);
  uint64_t y = key_at(c->type, job->host->in, row * c->length + (int64_t)b);
  return x == y ? a < b : (x < y) != job->r.descending;
}

static bool entry_is_right(const check *job, int64_t i) {
  const bench_case *c = job->w->c;
  int64_t row = i / job->r.k;
  bool is_first = i % job->r.k == 0;
  uint64_t position = position_at(job, i), previous = is_first ? 0 : position_at(job, i - 1);
  if (position >= (uint64_t)c->length || previous >= (uint64_t)c->length) return false;
  element key = element_at(c->type, job->host->in, row * c->length + (int64_t)position);
  if (job->r.keys && element_at(c->type, job->r.keys, i).low != key.low) return false;
  return is_first || precedes(job, row, previous, position);
}

static void check_entries(void *shared, int64_t begin, int64_t end) {
  check *job = shared;
  bool right = true;
  for (int64_t i = begin; i < end; i++) right &= entry_is_right(job, i);
  if (!right) job->failed = true;
}

static void count_ahead_of_last(void *shared, int64_t begin, int64_t end) {
  check *job = shared;
  int64_t length = job->w->c->length;
  uint64_t count = 0;
  for (int64_t i = begin; i < end; i++) {
    count += precedes(job, i / length, (uint64_t)(i % length), position_at(job, (i / length + 1) * job->r.k - 1));
  }
  atomic_fetch_add(&job->sum, count);
}

/* Entries in strict order are distinct, so each row has at least k - 1 elements ahead of its last. */
bool ranking_is_right(const workload *w, const buffers *host, ranking r) {
  check job = {w, host, .r = r};
  share_out(w->c->outer * r.k, check_entries, &job);
  if (job.failed || r.k == w->c->length) return !job.failed;
  share_out(w->c->outer * w->c->length, count_ahead_of_last, &job);
  return job.sum == (uint64_t)(w->c->outer * (r.k - 1));
}
