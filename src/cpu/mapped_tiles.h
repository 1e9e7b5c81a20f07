/* Mapped blocks as the tiles of scans and reductions. Each function prefetches for the block that lies `ahead`. */
#ifndef SB_CPU_MAPPED_TILES_H
#define SB_CPU_MAPPED_TILES_H

#include "cpu/stage.h"

/* load_block() for a mapped block. Returns the `ahead` for the tile's kernel. */
i64 load_mapped(stage *st, const map_reader *r, const arithmetic *a, block *tile, i64 ahead);

/* For a sum of the squares or products of dense arrays: replaces the block with a tile of the subtrees of GROUP rows,
   which has the same totals. Does nothing, and returns false, for other maps and for blocks of the wrong shape. */
bool load_products(stage *st, const map_reader *r, const arithmetic *a, block *tile, i64 ahead);

#endif
