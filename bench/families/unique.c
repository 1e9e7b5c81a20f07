/* The distinct values of i64, rising, with i64 inverse and counts. */
#include <math.h>
#include <stdlib.h>

#include "../checks.h"
#include "../data.h"

static const bench_case cases[] = {{"unique 2^24 below 2^20", 0, SB_I64, 1, P2(24), 1, .values = BELOW_2_20}, {NULL}};

/* Each has room for the whole input. */
enum { VALUES, INVERSE, COUNTS, OUTPUTS };
static int64_t *output(const workload *w, const buffers *b, int which) {
  return (int64_t *)b->out + which * w->c->length;
}

static void plan(workload *w) { w->out_bytes = OUTPUTS * w->input_bytes; }

static sb_status call(sb_context *ctx, const workload *w, const buffers *b) {
  sb_tensor in = {b->in, SB_I64, 1, &w->c->length}, out[OUTPUTS];
  for (int i = 0; i < OUTPUTS; i++) out[i] = (sb_tensor){output(w, b, i), SB_I64, 1, &w->c->length};
  return sb_unique(ctx, &out[VALUES], NULL, &out[INVERSE], &out[COUNTS], b->count, &in, 0);
}

static int64_t count_misplaced(const workload *w, const buffers *host, int64_t begin, int64_t end) {
  const int64_t *in = (const int64_t *)host->in, *values = output(w, host, VALUES), *inverse = output(w, host, INVERSE);
  int64_t wrong = 0;
  for (int64_t i = begin; i < end; i++)
    wrong += inverse[i] < 0 || inverse[i] >= *host->count || values[inverse[i]] != in[i];
  return wrong;
}

static bool agrees(const workload *w, const buffers *host) {
  int32_t *met = calloc(P2(20), sizeof *met);
  if (!met) return false;
  for (int64_t i = 0; i < w->c->length; i++) met[((const int64_t *)host->in)[i]]++;
  int64_t count = 0, wrong = 0;
  for (int64_t value = 0; value < P2(20); value++) {
    if (!met[value]) continue;
    wrong += output(w, host, VALUES)[count] != value || output(w, host, COUNTS)[count] != met[value];
    count++;
  }
  free(met);
  return !wrong && count == *host->count && total_of(w, host, w->c->length, count_misplaced) == 0;
}

const family unique_family = {cases, cases, INFINITY, plan, NULL, call, agrees, .sorts = true};
