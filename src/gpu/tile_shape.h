/* The plain tile for some lines, and how each side moves. tile_plan.c then tries changes that suit special cases. */
#ifndef SB_GPU_TILE_SHAPE_H
#define SB_GPU_TILE_SHAPE_H

#include "gpu/tile_plan.h"

enum { STRIP_ACCUMULATORS = 256 }; /* bytes: a block keeps some 48 rows of them in shared memory */

/* For a plan that has its lines, types and threads. A thread gets `items` elements. */
sb_status fit_tile(tile_plan *p, const gpu_queue *queue, int items, int most_run);

/* After a change to the shape. */
void count_tiles(tile_plan *p);

/* Whether a scan of long lines stays within its scratch. */
bool has_few_slots(const tile_plan *p);

/* The rows that the tiles of a line must cover. */
int64_t rows_to_cover(const tile_plan *p);

/* The larger element of the sides that move in vectors, rounded up to a power of two. */
int moved_size(const tile_plan *p);

static inline bool is_along(int move) { return move == MOVE_FORWARD || move == MOVE_BACK; }

#endif
