/* The steps of a scan, for operations that run many scans in one job. */
#ifndef SB_CPU_SCAN_H
#define SB_CPU_SCAN_H

#include <stdatomic.h>

#include "cpu/sweep.h"

typedef struct scan_job {
  const scan_task *task;
  element empty; /* the first result of an exclusive scan, in the accumulator's type */

  /* With shared lines, for each piece: the largest subtree that ends with it, and whether that is there yet. */
  char *subtrees;
  atomic_bool *published;

  sweep sweep;
} scan_job;

/* Plans with whole lines, which need no scratch. The task must outlast the job. */
void plan_scan(const sb_context *ctx, const scan_task *task, scan_job *job);

/* Cuts lines of more than chunk_rows into chunks, and returns the bytes of scratch that give_scan_scratch needs. */
size_t share_scan(const sb_context *ctx, scan_job *job);
void give_scan_scratch(scan_job *job, void *scratch);

/* A chunk waits for earlier ones, so threads must take them one at a time, in rising order. */
void scan_pieces(const scan_job *job, stage *st, i64 begin, i64 end);

/* A whole task. `before` is NULL, or a copy to make first, once nothing can fail. */
sb_status scan_by_sweep(sb_context *ctx, const scan_task *task, const copy_task *before);

/* The same, but first rearranges the layouts that suit a sweep badly. */
sb_status scan_any_layout(sb_context *ctx, const scan_task *task);

#endif
