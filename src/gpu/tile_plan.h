/* Lays the tile of kernels/tile.h over the lines of a scan or a reduction. */
#ifndef SB_GPU_TILE_PLAN_H
#define SB_GPU_TILE_PLAN_H

#include "gpu/kernel.h"

typedef struct tile_plan {
  line_arguments arguments; /* all but the state, the chunks and the carries */
  int op, in_type, out_type, accumulator_bytes;
  int threads, side, wide, run, runs, numbering, in_move, out_move, overlap;
  int blocks_each; /* that should fit on a processor */
  bool is_scan, is_short, is_limited, is_costly, is_carried, is_spread, is_shifted, is_skewed;
  int64_t strips, tiles;
} tile_plan;

/* An `out_length` of 0 stands for a reduction. */
sb_status plan_tiles(sb_context *ctx, const lines *l, int op, int64_t out_length, bool reversed, tile_plan *plan);

/* One for each job, unless a limit may leave few of those. */
int64_t blocks_for(const sb_context *ctx, const tile_plan *plan, int64_t jobs);

/* The side's type as the settings IN and OUT give it. */
int kernel_type(const side *s);

/* The sizes of kernels/accumulator.h. */
int accumulator_bytes(int op, int in_type, int out_type);

/* What a scan of long lines needs for kernels/slots.h. */
size_t slot_bytes(const tile_plan *plan);

sb_status get_tile_kernel(sb_context *ctx, const tile_plan *plan, bool exclusive, kernel *found);

#endif
