/* searchsorted of `length` random f32 queries in `parameter` values, with i64 positions as PyTorch gives them. */
#include <math.h>

#include "../checks.h"
#include "../data.h"

static const bench_case gpu_cases[] = {{"search 2^24 in 2^20", 0, SB_F32, 1, P2(24), 1, P2(20)}, {NULL}};
static const bench_case cpu_cases[] = {{"search 2^26 in 2^20", 0, SB_F32, 1, P2(26), 1, P2(20)}, {NULL}};

static void plan(workload *w) {
  w->side_bytes = w->c->parameter * (int64_t)sizeof(float);
  w->input_bytes += w->side_bytes;
  w->out_bytes = w->c->length * (int64_t)sizeof(int64_t);
  w->floor_bytes = w->input_bytes + w->out_bytes;
}

/* Sorted uniform values have exponential gaps. */
static void draw(workload *w, const buffers *host) {
  double total = 0, sum = 0;
  for (int64_t i = 0; i <= w->c->parameter; i++) total -= log(random_fraction(~i));
  for (int64_t i = 0; i < w->c->parameter; i++) {
    sum -= log(random_fraction(~i));
    ((float *)host->side)[i] = (float)(2 * sum / total - 1);
  }
}

static sb_status call(sb_context *ctx, const workload *w, const buffers *b) {
  sb_tensor sorted = {b->side, SB_F32, 1, &w->c->parameter}, queries = {b->in, SB_F32, 1, &w->c->length};
  return sb_searchsorted(ctx, &(sb_tensor){b->out, SB_I64, 1, &w->c->length}, &sorted, &queries, SB_SIDE_LEFT);
}

static bool counts_those_below(const workload *w, const buffers *host, int64_t query) {
  int64_t below = 0;
  for (int64_t i = 0; i < w->c->parameter; i++) below += ((float *)host->side)[i] < ((float *)host->in)[query];
  return ((const int64_t *)host->out)[query] == below;
}

static bool agrees(const workload *w, const buffers *host) {
  return samples_hold(w, host, w->c->length, counts_those_below);
}

const family search_family = {gpu_cases, cpu_cases, 0.1, plan, draw, call, agrees};
