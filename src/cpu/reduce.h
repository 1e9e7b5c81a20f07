/* The steps of a reduction, for operations that run many reductions in one job. */
#ifndef SB_CPU_REDUCE_H
#define SB_CPU_REDUCE_H

#include "cpu/sweep.h"

typedef struct reduce_job {
  bool locates;
  i64 origin; /* the position of each line's first element; 0 unless it is set after planning */

  i64 tile_batches; /* 0 unless a bundle has more batches than a tile */

  /* With shared lines, for each piece: a row of totals and, to locate, a row of their positions. */
  char *totals;
  i64 *positions;

  sweep sweep;
} reduce_job;

/* Plans with whole lines, which need no scratch. The task must outlast the job. */
void plan_reduce(const sb_context *ctx, const reduce_task *task, reduce_job *job);

/* Cuts the lines into pieces of `rows`, a power of two and at least chunk_rows. Returns the bytes of scratch that
   give_reduce_scratch needs. */
size_t share_reduce(reduce_job *job, i64 rows);
void give_reduce_scratch(reduce_job *job, void *scratch);

void reduce_pieces(const reduce_job *job, stage *st, i64 begin, i64 end);

/* Writes the results of shared lines, once all their pieces are done. */
void finish_reduce(const reduce_job *job);

#endif
