/* Segmented sum, argmax and scan of `length` rows of `inner` elements, with i32 offsets. */
#include "../checks.h"
#include "../data.h"
#include "../mixes.h"
#include "../peers.h"

enum { SUM, ARGMAX, SCAN };

#define MIX(name, mix, operation, ...) \
  { name, operation, SB_F32, 1, P2(26), 1, mix, __VA_ARGS__ }

static const bench_case gpu_cases[] = {
    MIXES(MIX, "segsum mix", SUM, 65, CUB, 0.9),
    MIXES(MIX, "segscan mix", SCAN, 50),
    {"segsum rows 128", SUM, SB_F32, 1, P2(20), 128, POWER_LAW, 70},
    {"odd: segsum each 1", SUM, SB_F32, 1, P2(26), 1, 1},
    {"odd: segsum each 33", SUM, SB_F32, 1, P2(26), 1, 33, 0, CUB},
    {"odd: segsum each 4099", SUM, SB_F32, 1, P2(26), 1, 4099, 0, CUB},
    {"odd: segsum empty", SUM, SB_F32, 1, P2(26), 1, MOSTLY_EMPTY, 0, CUB},
    {"odd: segscan each 1", SCAN, SB_F32, 1, P2(26), 1, 1},
    {"odd: segscan each 33", SCAN, SB_F32, 1, P2(26), 1, 33},
    {"odd: segscan each 4099", SCAN, SB_F32, 1, P2(26), 1, 4099},
    {"odd: segscan empty", SCAN, SB_F32, 1, P2(26), 1, MOSTLY_EMPTY},
    {"odd: segargmax power", ARGMAX, SB_F32, 1, P2(26), 1, POWER_LAW},
    {"odd: segsum rows 3", SUM, SB_F32, 1, 22369621, 3, POWER_LAW},
    {"odd: segsum rows 16", SUM, SB_F32, 1, P2(22), 16, POWER_LAW},
    {"odd: segscan rows 3", SCAN, SB_F32, 1, 22369621, 3, POWER_LAW},
    {"odd: segscan rows 128", SCAN, SB_F32, 1, P2(19), 128, POWER_LAW},
    {"odd: segsum bf16 power", SUM, SB_BF16, 1, P2(27), 1, POWER_LAW},
    {"odd: segsum bf16 rows 2048", SUM, SB_BF16, 1, P2(16), 2048, POWER_LAW},
    {"odd: segscan bf16 power", SCAN, SB_BF16, 1, P2(27), 1, POWER_LAW},
    {"odd: segsum f64 power", SUM, SB_F64, 1, P2(25), 1, POWER_LAW},
    {"odd: segscan f64 power", SCAN, SB_F64, 1, P2(25), 1, POWER_LAW},
    {NULL},
};

static const bench_case cpu_cases[] = {
    MIXES(MIX, "segsum mix", SUM, 50),
    MIXES(MIX, "segscan mix", SCAN, 0),
    {"segsum rows 128", SUM, SB_F32, 1, P2(19), 128, POWER_LAW},
    {NULL},
};

static sb_dtype output_type(const bench_case *c) { return c->operation == ARGMAX ? SB_I32 : c->type; }
static int64_t output_rows(const workload *w) { return w->c->operation == SCAN ? w->c->length : w->parts; }

static void plan(workload *w) {
  w->parts = cut_segments(w->c, NULL);
  w->side_bytes = (w->parts + 1) * (int64_t)sizeof(int32_t);
  w->input_bytes += w->side_bytes;
  w->out_bytes = output_rows(w) * w->c->inner * SIZE_OF(output_type(w->c));
  w->floor_bytes = w->input_bytes + w->out_bytes;
}

static void draw(workload *w, const buffers *host) { cut_segments(w->c, (int32_t *)host->side); }

static sb_status call(sb_context *ctx, const workload *w, const buffers *b) {
  const bench_case *c = w->c;
  int rank = c->inner > 1 ? 2 : 1;
  sb_tensor in = {b->in, c->type, rank, (int64_t[]){c->length, c->inner}};
  sb_tensor out = {b->out, output_type(c), rank, (int64_t[]){output_rows(w), c->inner}};
  sb_tensor offsets = {b->side, SB_I32, 1, (int64_t[]){w->parts + 1}};
  switch (c->operation) {
    case SUM: return sb_segment_reduce(ctx, &out, &in, &offsets, SB_SUM);
    case ARGMAX: return sb_segment_argmax(ctx, &out, &in, &offsets);
    default: return sb_segment_scan(ctx, &out, &in, &offsets, SB_SUM, 0);
  }
}

static int64_t first_largest(const float *values, int64_t begin, int64_t end) {
  int64_t best = begin;
  for (int64_t i = begin; i < end; i++) best = values[i] > values[best] ? i : best;
  return best;
}

/* Looks at one column, and for a scan at the segment's last row. */
static bool segment_is_right(const workload *w, const buffers *host, int64_t segment) {
  const bench_case *c = w->c;
  const int32_t *offsets = (const int32_t *)host->side;
  int64_t begin = offsets[segment], end = offsets[segment + 1], column = segment % c->inner;
  if (begin == end) return c->operation == SCAN || element_at(c->type, host->out, segment * c->inner + column).low == 0;
  if (c->operation == ARGMAX) {
    return ((const int32_t *)host->out)[segment] == first_largest((const float *)host->in, begin, end);
  }
  int64_t row = c->operation == SCAN ? end - 1 : segment;
  element sum = tree_sum(c->type, host->in, begin * c->inner + column, c->inner, end - begin);
  return element_at(c->type, host->out, row * c->inner + column).low == sum.low;
}

static bool agrees(const workload *w, const buffers *host) { return samples_hold(w, host, w->parts, segment_is_right); }

const family segments_family = {gpu_cases, cpu_cases, 0.1, plan, draw, call, agrees, WITH_CUDA(segments_peer)};
