/* Segmented sorts of f32 with i32 offsets, beside our flat sort of the same keys. */
#include "../mixes.h"
#include "../order.h"
#include "../peers.h"

enum { FLAT, SEGMENTED };

#define MIX(name, mix, length, ...) \
  { name, SEGMENTED, SB_F32, 1, length, 1, mix, .baseline = "segsort flat", __VA_ARGS__ }

static const bench_case gpu_cases[] = {
    {"segsort flat", FLAT, SB_F32, 1, P2(26), 1},
    MIXES(MIX, "segsort mix", P2(26), .peer = CUB, .least_ratio = 0.9, .least_of_baseline = 1 / 3.0),
    {NULL},
};

static const bench_case cpu_cases[] = {
    {"segsort flat", FLAT, SB_F32, 1, P2(24), 1},
    MIXES(MIX, "segsort mix", P2(24), .peer = NO_PEER),
    {NULL},
};

static void plan(workload *w) {
  w->out_bytes = w->input_bytes;
  if (w->c->operation == FLAT) return;
  w->parts = cut_segments(w->c, NULL);
  w->side_bytes = (w->parts + 1) * (int64_t)sizeof(int32_t);
}

static void draw(workload *w, const buffers *host) {
  if (w->c->operation == SEGMENTED) cut_segments(w->c, (int32_t *)host->side);
}

static sb_status call(sb_context *ctx, const workload *w, const buffers *b) {
  sb_tensor in = {b->in, SB_F32, 1, &w->c->length}, out = {b->out, SB_F32, 1, &w->c->length};
  if (w->c->operation == FLAT) return sb_sort(ctx, &out, &in, 0, 0);
  return sb_segment_sort(ctx, &out, &in, &(sb_tensor){b->side, SB_I32, 1, (int64_t[]){w->parts + 1}}, 0);
}

static bool agrees(const workload *w, const buffers *host) {
  return keys_are_sorted(w, host, w->c->operation == FLAT ? NULL : (const int32_t *)host->side);
}

const family segment_sorts_family = {
    gpu_cases,     cpu_cases,         MOST_SORT_SCRATCH, plan, draw, call, agrees, WITH_CUDA(segment_sorts_peer),
    .sorts = true, .checks_all = true};
