/* Runs of i32 keys with their lengths, or with the sums of f32 values. */
#include "runs.h"

#include "../checks.h"
#include "../data.h"
#include "../peers.h"

static const bench_case gpu_cases[] = {
    {"runs encode", ENCODE, SB_I32, 1, P2(26), 1, 0, 0, CUB, 1.0, RUNS_OF_16},
    {"runs reduce-by-key", REDUCE_BY_KEY, SB_I32, 1, P2(26), 1, 0, 0, CUB, 0.85, RUNS_OF_16},
    {NULL},
};

static const bench_case cpu_cases[] = {
    {"runs encode", ENCODE, SB_I32, 1, P2(26), 1, .values = RUNS_OF_16},
    {"runs reduce-by-key", REDUCE_BY_KEY, SB_I32, 1, P2(26), 1, .values = RUNS_OF_16},
    {NULL},
};

/* For the offsets between the two calls. No other case reads or writes there, so cases can be tried side by side. */
#define OFFSETS_AT P2(29)

static void plan(workload *w) {
  w->side_bytes = w->c->operation == REDUCE_BY_KEY ? w->c->length * (int64_t)sizeof(float) : 0;
  w->input_bytes += w->side_bytes;
  w->peer_is_exact = w->c->operation == ENCODE;
}

static int64_t draw_values_and_count_runs(const workload *w, const buffers *host, int64_t begin, int64_t end) {
  const int32_t *keys = (const int32_t *)host->in;
  int64_t runs = 0;
  for (int64_t i = begin; i < end; i++) runs += i == 0 || keys[i] != keys[i - 1];
  for (int64_t i = begin; i < end && w->side_bytes; i++)
    ((float *)host->side)[i] = (float)(2 * random_fraction(~i) - 1);
  return runs;
}

static void draw(workload *w, const buffers *host) {
  w->parts = total_of(w, host, w->c->length, draw_values_and_count_runs);
  w->out_bytes = second_output(w, host) - host->out + w->parts * 4;
  w->floor_bytes = w->input_bytes + 2 * w->parts * 4;
}

static sb_status call(sb_context *ctx, const workload *w, const buffers *b) {
  const int64_t *shape = &w->c->length;
  sb_tensor keys = {b->in, SB_I32, 1, shape}, firsts = {b->out, SB_I32, 1, shape};
  if (w->c->operation == ENCODE) {
    return sb_runs(ctx, &firsts, NULL, &(sb_tensor){second_output(w, b), SB_I32, 1, shape}, b->count, &keys);
  }
  sb_tensor offsets = {b->side + OFFSETS_AT, SB_I32, 1, (int64_t[]){*shape + 1}};
  sb_tensor values = {b->side, SB_F32, 1, shape}, sums = {second_output(w, b), SB_F32, 1, shape};
  sb_status status = sb_runs(ctx, &firsts, &offsets, NULL, b->count, &keys);
  offsets.length = b->count;
  return status == SB_OK ? sb_segment_reduce(ctx, &sums, &values, &offsets, SB_SUM) : status;
}

static bool run_is_right(const workload *w, const buffers *host, int64_t position) {
  const int32_t *keys = (const int32_t *)host->in;
  int64_t run = 0, begin = position, end = position;
  for (int64_t i = 0; i < position; i++) run += keys[i] != keys[i + 1];
  while (begin > 0 && keys[begin - 1] == keys[position]) begin--;
  while (end < w->c->length && keys[end] == keys[position]) end++;
  uint64_t expected = (uint64_t)(end - begin);
  if (w->c->operation == REDUCE_BY_KEY) expected = tree_sum(SB_F32, host->side, begin, 1, end - begin).low;
  return ((const int32_t *)host->out)[run] == keys[position] &&
         ((const uint32_t *)second_output(w, host))[run] == expected;
}

static bool agrees(const workload *w, const buffers *host) {
  return *host->count == w->parts && samples_hold(w, host, w->c->length, run_is_right);
}

const family runs_family = {gpu_cases, cpu_cases, 0.1, plan, draw, call, agrees, WITH_CUDA(runs_peer)};
