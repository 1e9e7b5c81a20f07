/* A CPU context's own state, and the decisions that every operation makes from it. */
#ifndef SB_CPU_DEVICE_H
#define SB_CPU_DEVICE_H

#include "core/context.h"
#include "core/float_state.h"
#include "core/integers.h"
#include "cpu/kernels.h"
#include "cpu/memory.h"
#include "cpu/pool.h"
#include "cpu/tuning.h"

enum { INPUT_PER_PANELS = 12 }; /* the manual allows a tenth */

typedef struct cpu_device {
  const kernels *kernels;
  thresholds thresholds;
  int default_threads;
  float_state callers_state; /* during a call */
  kept_block kept[MOST_KEPT_BLOCKS];
} cpu_device;

INLINE cpu_device *cpu_of(const sb_context *ctx) { return ctx->device; }

INLINE int thread_limit(const sb_context *ctx) {
  return (int)lesser(ctx->threads ? ctx->threads : cpu_of(ctx)->default_threads, MAX_THREADS);
}

/* `traffic` is the bytes that a call reads and writes; a double, since with broadcasts it can pass any integer. */
INLINE int threads_for(const sb_context *ctx, double traffic) {
  double per_thread = (double)cpu_of(ctx)->thresholds.per_thread;
  if (traffic < 2 * per_thread) return 1;
  return traffic >= per_thread * thread_limit(ctx) ? thread_limit(ctx) : (int)(traffic / per_thread);
}

/* The scratch for all panels that stage an input of so many bytes: a share of that, and one thread's L2 more. */
INLINE i64 room_for_panels(const thresholds *limits, i64 bytes) { return bytes / INPUT_PER_PANELS + limits->leaf; }

/* One thread's part of it, which stays in L2. */
INLINE i64 room_for_own_panel(const thresholds *limits, i64 bytes, i64 threads) {
  return lesser(room_for_panels(limits, bytes) / threads, limits->leaf / 2);
}

#define NEVER_STREAM INT64_MAX

/* The shortest run of output that a call writes past the cache. In place, reading has fetched those lines anyway. */
INLINE i64 stream_run_for(const sb_context *ctx, double traffic, bool in_place) {
  const cpu_device *cpu = cpu_of(ctx);
  bool pays = traffic >= (double)cpu->thresholds.stream && !in_place && cpu->kernels->stream;
  return pays ? cpu->thresholds.stream_run : NEVER_STREAM;
}

sb_status cpu_scan(sb_context *ctx, const scan_task *task);
sb_status cpu_reduce(sb_context *ctx, const reduce_task *task);
sb_status cpu_add_n(sb_context *ctx, const add_n_task *task);
sb_status cpu_copy(sb_context *ctx, const copy_task *task);
sb_status cpu_gather(sb_context *ctx, const gather_task *task);
sb_status cpu_segment_reduce(sb_context *ctx, const segment_task *task);
sb_status cpu_segment_scan(sb_context *ctx, const segment_task *task);
sb_status cpu_select(sb_context *ctx, const select_task *task);
sb_status cpu_runs(sb_context *ctx, const runs_task *task);
sb_status cpu_histogram(sb_context *ctx, const histogram_task *task);
sb_status cpu_search(sb_context *ctx, const search_task *task);
sb_status cpu_sort(sb_context *ctx, const sort_task *task);
sb_status cpu_multiway_merge(sb_context *ctx, const multiway_task *task);
sb_status cpu_top_k(sb_context *ctx, const top_k_task *task);
sb_status cpu_top_k_of_columns(sb_context *ctx, const strided_sort_task *task, bool *is_done);
sb_status cpu_scatter(sb_context *ctx, const scatter_task *task);
sb_status cpu_merge(sb_context *ctx, const merge_task *task);
sort_traits cpu_describe_sort(const sb_context *ctx, int key_size, int value_size);
sb_status cpu_share_out(sb_context *ctx, const shared_task *task);
sb_status cpu_formula(sb_context *ctx, const formula_task *task);

#endif
