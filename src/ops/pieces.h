/* A single row cannot be cut into batches. Where its scratch would pass the promise, pieces of it are sorted in turn
   and then merged, which takes one copy, whatever the strides and the size of the values. */
#ifndef SB_OPS_PIECES_H
#define SB_OPS_PIECES_H

#include "ops/batches.h"

/* What a task needs for a piece, if it needs `whole` for the row. Both are in percent for each key of the row. */
int64_t need_of_piece(const batch *row, int64_t whole);

/* `count` entries of each of the row's views from `first` on, as a row that is taken whole and has no length. */
void cut_piece(slices *piece, const batch *row, int64_t first, int64_t count);

/* A row of `count` entries in scratch for each of two views, which may be NULL. */
sb_status make_pair(sb_context *ctx, const batch *row, const view *const like[2], int64_t count, view made[2]);

/* `values` may be NULL, or have no data. */
merge_vectors vectors_of(const view *keys, const view *values, int axis);

/* Runs a task that has its vectors and sizes, in the order of `sort`. */
sb_status run_merge(sb_context *ctx, const sort_task *sort, int64_t value_size, merge_task *task);

#endif
