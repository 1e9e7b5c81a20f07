/* Lays the tile of kernels/tile.h over the lines of a scan or a reduction. */
#ifndef SB_GPU_TILE_PLAN_H
#define SB_GPU_TILE_PLAN_H

#include "gpu/kernel.h"

typedef struct tile_plan {
  line_arguments arguments; /* the sides, `lines`, `inner`, `strips`, `span_log` and `down` */
  int op, in_type, out_type, accumulator_bytes;
  int threads, side, wide, run, runs, numbering, in_move, out_move;
  int blocks_each; /* that should fit on a processor */
  bool is_scan, is_short;
  int64_t strips, tiles;
} tile_plan;

/* An `out_length` of 0 stands for a reduction. */
sb_status plan_tiles(sb_context *ctx, const lines *l, int op, int64_t out_length, tile_plan *plan);

/* What a scan of long lines needs for kernels/slots.h. */
size_t slot_bytes(const tile_plan *plan);

sb_status get_tile_kernel(sb_context *ctx, const tile_plan *plan, bool exclusive, kernel *found);

#endif
