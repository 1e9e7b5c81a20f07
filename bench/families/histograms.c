/* Histograms along the middle axis, in `parameter` bins with i32 counts. */
#include "histograms.h"

#include <math.h>

#include "../checks.h"
#include "../data.h"
#include "../peers.h"
#include "element/convert.h"

enum { EVEN, GIVEN_EDGES, BINCOUNT };

enum { GIVEN_BINS = 256 };
static double given_edges[GIVEN_BINS + 1];

static const bench_case gpu_cases[] = {
    {"hist normal 256", EVEN, SB_F32, 1, P2(28), 1, 256, 0, CUB, 0.95, NORMAL},
    {"hist normal 4096", EVEN, SB_F32, 1, P2(28), 1, 4096, 0, CUB, 8, NORMAL},
    {"hist normal 65536", EVEN, SB_F32, 1, P2(28), 1, 65536, 0, CUB, 8, NORMAL},
    {"odd: hist per row (4096, 16384)", EVEN, SB_F32, 4096, 16384, 1, 256, .values = NORMAL},
    {"odd: hist edges 256", GIVEN_EDGES, SB_F32, 1, P2(28), 1, GIVEN_BINS, .values = NORMAL},
    {"hist equal 256", EVEN, SB_F32, 1, P2(28), 1, 256, 0, NO_PEER, 0.5, EQUAL, "hist normal 256"},
    {"hist equal 4096", EVEN, SB_F32, 1, P2(28), 1, 4096, 0, NO_PEER, 0.5, EQUAL, "hist normal 4096"},
    {"hist equal 65536", EVEN, SB_F32, 1, P2(28), 1, 65536, 0, NO_PEER, 0.5, EQUAL, "hist normal 65536"},
    {"hist uniform u8", EVEN, SB_U8, 1, P2(30), 1, 256, 0, CUB, 0.95},
    {"odd: hist 4 channels u8", EVEN, SB_U8, 1, P2(28), 4, 256},
    {"hist equal u8", EVEN, SB_U8, 1, P2(30), 1, 256, 0, NO_PEER, 0.5, EQUAL, "hist uniform u8"},
    {"odd: hist bf16 256", EVEN, SB_BF16, 1, P2(27), 1, 256, .values = NORMAL},
    {"odd: bincount zipf", BINCOUNT, SB_I32, 1, P2(26), 1, ZIPF_VALUES, .values = ZIPF},
    {NULL},
};

static const bench_case cpu_cases[] = {
    {"hist normal 256", EVEN, SB_F32, 1, P2(26), 1, 256, .values = NORMAL},
    {"hist normal 4096", EVEN, SB_F32, 1, P2(26), 1, 4096, .values = NORMAL},
    {"hist normal 65536", EVEN, SB_F32, 1, P2(26), 1, 65536, .values = NORMAL},
    {"odd: hist edges 256", GIVEN_EDGES, SB_F32, 1, P2(26), 1, GIVEN_BINS, .values = NORMAL},
    {"hist equal 256", EVEN, SB_F32, 1, P2(26), 1, 256, .values = EQUAL, "hist normal 256"},
    {"hist equal 4096", EVEN, SB_F32, 1, P2(26), 1, 4096, .values = EQUAL, "hist normal 4096"},
    {"hist equal 65536", EVEN, SB_F32, 1, P2(26), 1, 65536, .values = EQUAL, "hist normal 65536"},
    {"hist uniform u8", EVEN, SB_U8, 1, P2(26), 1, 256},
    {"hist equal u8", EVEN, SB_U8, 1, P2(26), 1, 256, .values = EQUAL, "hist uniform u8"},
    {"odd: bincount zipf", BINCOUNT, SB_I32, 1, P2(26), 1, ZIPF_VALUES, .values = ZIPF},
    {NULL},
};

static double low_of(const bench_case *c) { return IS_FLOAT(c->type) ? -FLOAT_REACH : 0; }
static double high_of(const bench_case *c) { return IS_FLOAT(c->type) ? FLOAT_REACH : (double)c->parameter; }

static void plan(workload *w) {
  const bench_case *c = w->c;
  w->out_bytes = c->outer * c->inner * c->parameter * (int64_t)sizeof(int32_t);
  w->floor_bytes = w->input_bytes + w->out_bytes;
  w->peer_is_exact = c->type == SB_U8; /* CUB rounds on its way from a float to a bin */
  for (int k = 0; k <= GIVEN_BINS; k++) given_edges[k] = FLOAT_REACH * sinh(6.0 * k / GIVEN_BINS - 3) / sinh(3);
}

static sb_status call(sb_context *ctx, const workload *w, const buffers *b) {
  const bench_case *c = w->c;
  int64_t shape[] = {c->outer, c->length, c->inner}, out_shape[] = {c->outer, c->inner, c->parameter};
  int skipped = c->outer == 1 && c->inner == 1, rank = skipped ? 1 : 3, axis = 1 - skipped; /* a vector has rank 1 */
  sb_tensor in = {b->in, c->type, rank, shape + skipped}, out = {b->out, SB_I32, rank, out_shape + 3 - rank};
  switch (c->operation) {
    case EVEN: return sb_histogram(ctx, &out, &in, &axis, 1, low_of(c), high_of(c), 0);
    case GIVEN_EDGES: return sb_histogram_edges(ctx, &out, &in, &axis, 1, given_edges, 0);
    default: return sb_bincount(ctx, &out, NULL, &in);
  }
}

static double edge(const bench_case *c, int64_t k) {
  if (c->operation == GIVEN_EDGES) return given_edges[k];
  return low_of(c) + (double)k * ((high_of(c) - low_of(c)) / (double)c->parameter);
}

static int64_t bin_of_first_value(const bench_case *c, const buffers *host) {
  double x = f64_of(c->type, element_at(c->type, host->in, 0));
  int64_t bin = 0;
  for (int64_t step = c->parameter / 2; step; step /= 2) bin += edge(c, bin + step) <= x ? step : 0;
  return bin;
}

static int64_t count_in_that_bin(const workload *w, const buffers *host, int64_t begin, int64_t end) {
  const bench_case *c = w->c;
  int64_t bin = bin_of_first_value(c, host), count = 0;
  double low = edge(c, bin), high = edge(c, bin + 1);
  if (bin == c->parameter - 1) high = nextafter(high, INFINITY);
  for (int64_t i = begin; i < end; i++) {
    double x = f64_of(c->type, element_at(c->type, host->in, i * c->inner));
    count += (low <= x) & (x < high);
  }
  return count;
}

static bool agrees(const workload *w, const buffers *host) {
  int32_t count = ((const int32_t *)host->out)[bin_of_first_value(w->c, host)];
  return count == total_of(w, host, w->c->length, count_in_that_bin);
}

const family histograms_family = {gpu_cases, cpu_cases, 0.1, plan, NULL, call, agrees, WITH_CUDA(histograms_peer)};
