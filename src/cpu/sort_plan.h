/* The plan of a sort, for sort.c and sort_segments.c. */
#ifndef SB_CPU_SORT_PLAN_H
#define SB_CPU_SORT_PLAN_H

#include "cpu/offsets.h"
#include "cpu/sort.h"
#include "cpu/tickets.h"

typedef struct sort_plan {
  tickets tickets;
  sort_job job;
  const sort_task *task;
  offset_list offsets;
  int threads;
  i64 count, total, longest; /* of the rows or segments, and their keys */
  i64 wanted;                /* of a row */
  i64 fair_total;            /* what is_shared() compares them with */
  i64 seat_keys;             /* each seat's part of the spare arrays */
  char *spare_keys[2], *spare_values[2];
  _Atomic i64 bad_position, longest_seen;
} sort_plan;

/* Where some keys lie in the input, the outputs and the spare arrays. */
typedef struct span_place {
  i64 in, out, spare;
} span_place;

INLINE sort_array array_at(const char *in, char *out, char *const spare[2], i64 size, span_place at) {
  return (sort_array){advanced(in, at.in * size),
                      advanced(out, at.out * size),
                      {advanced(spare[0], at.spare * size), advanced(spare[1], at.spare * size)}};
}

INLINE sort_span span_at(const sort_plan *p, span_place at, i64 count, i64 wanted, i64 position) {
  const sort_task *task = p->task;
  return (sort_span){array_at(task->keys, task->sorted, p->spare_keys, p->job.code.size, at),
                     array_at(task->values, task->moved, p->spare_values, p->job.value_size, at), count, wanted,
                     position};
}

/* Checks the offsets, and sets the plan's sizes from them. */
sb_status measure_sorted_segments(const sb_context *ctx, sort_plan *p);
void sort_each_segment(sort_plan *p);

#endif
