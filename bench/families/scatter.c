/* Sums of `length` rows of `inner` f32 into `parameter` rows, with Zipf i64 indices. */
#include <math.h>
#include <stdlib.h>

#include "../checks.h"
#include "../data.h"

static const bench_case cases[] = {
    {"scatter rows 128", 0, SB_F32, 1, P2(20), 128, P2(17)},
    {"scatter elements", 0, SB_F32, 1, P2(24), 1, P2(20)},
    {NULL},
};

static void plan(workload *w) {
  w->side_bytes = w->c->length * (int64_t)sizeof(int64_t);
  w->input_bytes += w->side_bytes;
  w->out_bytes = w->c->parameter * w->c->inner * (int64_t)sizeof(float);
  w->floor_bytes = w->input_bytes + w->out_bytes;
}

static int64_t draw_indices(const workload *w, const buffers *host, int64_t begin, int64_t end) {
  for (int64_t i = begin; i < end; i++) ((int64_t *)host->side)[i] = random_zipf(~i, w->c->parameter);
  return 0;
}

static void draw(workload *w, const buffers *host) { total_of(w, host, w->c->length, draw_indices); }

static sb_status call(sb_context *ctx, const workload *w, const buffers *b) {
  const bench_case *c = w->c;
  int rank = c->inner > 1 ? 2 : 1;
  sb_tensor out = {b->out, SB_F32, rank, (int64_t[]){c->parameter, c->inner}};
  sb_tensor updates = {b->in, SB_F32, rank, (int64_t[]){c->length, c->inner}};
  return sb_scatter(ctx, &out, &(sb_tensor){b->side, SB_I64, 1, &c->length}, &updates, SB_SUM, SB_INDEX_ERROR, 0);
}

/* Looks at one column, whose old value was junk. */
static bool row_is_right(const workload *w, const buffers *host, int64_t row) {
  const bench_case *c = w->c;
  int64_t column = row % c->inner, count = 0;
  float *updates = malloc((size_t)c->length * sizeof(float)), expected = f32_of_bits(JUNK * 0x01010101u);
  if (!updates) return false;
  for (int64_t i = 0; i < c->length; i++) {
    if (((const int64_t *)host->side)[i] == row) updates[count++] = ((const float *)host->in)[i * c->inner + column];
  }
  if (count) expected += f32_of_bits((uint32_t)tree_sum(SB_F32, (const char *)updates, 0, 1, count).low);
  free(updates);
  return element_at(SB_F32, host->out, row * c->inner + column).low == bits_of_f32(expected);
}

static bool agrees(const workload *w, const buffers *host) {
  return samples_hold(w, host, w->c->parameter, row_is_right);
}

const family scatter_family = {cases, cases, INFINITY, plan, draw, call, agrees, .sorts = true};
