/* The plan of add_n, and the work that follows it. */
#ifndef SB_CPU_ADD_N_H
#define SB_CPU_ADD_N_H

#include "cpu/arithmetic.h"
#include "cpu/tiling.h"

typedef struct add_job {
  const add_n_task *task;
  const kernels *kernels;
  arithmetic arithmetic;
  arithmetic of_inputs; /* the same, unless its kernel widens them */
  i64 stream_run;
  i64 spacing;    /* from each input to the next if they are interleaved, and else 0 */
  u64 flipped;    /* the axes that are taken backward, as most inputs lie */
  bool is_turned; /* the blocks' rows and columns are swapped, for the same reason */
  bool has_parts; /* several to a block */
  bool adds_runs; /* each row of a part is added where it lies */
  bool are_lines; /* each point's addends are adjacent, and are summed as a line */
  i64 part_elements;
  tiling blocks;
} add_job;

block flipped_block_at(const add_job *job, const place *at, const char *data, int type, const i64 *strides);

INLINE block operand_at(const add_job *job, const place *at, const char *data, int type, const i64 *strides) {
  return job->flipped ? flipped_block_at(job, at, data, type, strides)
                      : block_at(&job->blocks, at, data, type, strides);
}

INLINE block addend_at(const add_job *job, const place *at, i64 number) {
  const addend *input = &job->task->inputs[number];
  return operand_at(job, at, input->data, input->type, input->strides);
}

/* A job_function of an add_job, whose items are its blocks. */
void add_blocks(void *argument, i64 begin, i64 end);

#endif
