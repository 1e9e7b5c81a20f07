/* The example of samebits/device.h, beside the same kernel on CUB's blocks. Its output must be that of sb_scan on the
   CPU. */
#include "../checks.h"
#include "../data.h"
#include "../peers.h"
#include "core/context.h"

static const bench_case gpu_cases[] = {
    {"device.h row scan (8192, 16384)", 0, SB_F32, 8192, 16384, 1, 0, 0, CUB, 0.95},
    {NULL},
};

static const bench_case cpu_cases[] = {{NULL}};

static void plan(workload *w) {
  w->out_bytes = w->input_bytes;
  w->floor_bytes = 2 * w->input_bytes;
}

static sb_status call(sb_context *ctx, const workload *w, const buffers *b) {
#ifdef HAS_CUDA_PEERS
  if (ctx->has_streams) {
    const char *failed = launch_row_scan(w, b);
    return failed ? FAIL(SB_ERROR_DEVICE, "%s", failed) : SB_OK;
  }
#endif
  const int64_t shape[] = {w->c->outer, w->c->length};
  return sb_scan(ctx, &(sb_tensor){b->out, SB_F32, 2, shape}, &(sb_tensor){b->in, SB_F32, 2, shape}, 1, SB_SUM, 0);
}

static bool is_expected(const workload *w, const buffers *host, int64_t i) {
  int64_t place = i % w->c->length;
  return ((const uint32_t *)host->out)[i] == tree_sum(SB_F32, host->in, i - place, 1, place + 1).low;
}

static bool agrees(const workload *w, const buffers *host) { return samples_hold(w, host, w->in_count, is_expected); }

const family blocks_family = {gpu_cases, cpu_cases, 0.05, plan, NULL, call, agrees, WITH_CUDA(blocks_peer)};
