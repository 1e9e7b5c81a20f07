/* A CPU context: opening it, its memory, and the table of operations. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpu/cores.h"
#include "cpu/cpu.h"
#include "cpu/device.h"

static void cpu_close(sb_context *ctx) {
  drop_idle_scratch(ctx);
  free(ctx->device);
}

static void cpu_describe(sb_context *ctx, char *text, size_t size) {
  int threads = thread_limit(ctx);
  snprintf(text, size, "cpu: %s, %d thread%s", cpu_of(ctx)->kernels->name, threads, threads == 1 ? "" : "s");
}

static sb_status cpu_enter(sb_context *ctx) {
  enter_default_float_state(&cpu_of(ctx)->callers_state);
  return SB_OK;
}

static void cpu_leave(sb_context *ctx) { restore_float_state(&cpu_of(ctx)->callers_state); }

/* Every call has finished, and has reported its bad indices, when it returns. */
static sb_status nothing_pending(sb_context *ctx) {
  (void)ctx;
  return SB_OK;
}

static sb_status cpu_transfer(sb_context *ctx, void *to, const void *from, size_t bytes) {
  (void)ctx;
  if (bytes) memmove(to, from, bytes);
  return SB_OK;
}

static const backend cpu_backend = {
    .close = cpu_close,
    .describe = cpu_describe,
    .enter = cpu_enter,
    .leave = cpu_leave,
    .wait = nothing_pending,
    .poll = nothing_pending,
    .alloc = cpu_alloc,
    .free = cpu_free,
    .upload = cpu_transfer,
    .download = cpu_transfer,
    .alloc_scratch = cpu_alloc_scratch,
    .free_scratch = cpu_free_scratch,
    .scan = cpu_scan,
    .reduce = cpu_reduce,
    .add_n = cpu_add_n,
    .copy = cpu_copy,
    .gather = cpu_gather,
    .segment_reduce = cpu_segment_reduce,
    .segment_scan = cpu_segment_scan,
    .select = cpu_select,
    .runs = cpu_runs,
    .histogram = cpu_histogram,
    .search = cpu_search,
    .sort = cpu_sort,
    .multiway_merge = cpu_multiway_merge,
    .top_k = cpu_top_k,
    .sort_strided = cpu_top_k_of_columns,
    .merge = cpu_merge,
    .describe_sort = cpu_describe_sort,
    .share_out = cpu_share_out,
    .scatter = cpu_scatter,
    .formula = cpu_formula,
};

sb_status cpu_open(sb_context *ctx) {
  cpu_device cpu = {.thresholds = DEFAULT_THRESHOLDS};
  TRY(choose_kernels(&cpu.kernels));
  TRY(choose_default_threads(&cpu.default_threads));
  ctx->device = malloc(sizeof cpu);
  if (!ctx->device) return FAIL(SB_ERROR_MEMORY, "out of memory for a context");
  *cpu_of(ctx) = cpu;
  ctx->backend = &cpu_backend;
  return SB_OK;
}

void cpu_use_small_thresholds(sb_context *ctx) { cpu_of(ctx)->thresholds = SMALL_THRESHOLDS; }
