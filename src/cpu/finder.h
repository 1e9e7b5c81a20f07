/* Binary search for many queries at once, without branches and in the probe order of core/search_task.h.

   That order's first probes lie powers of two apart, and would push each other out of every cache. So a row that has
   enough queries gets a tree: the keys of those probes, level after level. */
#ifndef SB_CPU_FINDER_H
#define SB_CPU_FINDER_H

#include "core/integers.h"

enum {
  FINDER_BATCH = 256,          /* queries; their probes of one level are independent, so their cache misses overlap */
  SMALL_TREE_BYTES = 16 << 10, /* what a caller keeps on its stack */
};

typedef struct finder {
  int type; /* a real one */
  bool right;
  i64 length, step; /* of a row */
  int tree_levels;  /* 0 if there is no tree */
  char *tree;       /* of tree_bytes() */
} finder;

INLINE i64 key_bytes(int type) { return greater(SIZE_OF(type), sizeof(u32)); }
INLINE i64 tree_bytes(const finder *f) { return key_bytes(f->type) << f->tree_levels; }

/* The levels that repay building them for this many queries, and fit in `room` bytes. */
int tree_levels_for(const finder *f, i64 queries, i64 room);

void build_tree(const finder *f, const char *row);

/* The places of up to FINDER_BATCH dense queries, each in the row that is row_offsets[i] bytes from `row`. Without
   offsets, all are in `row`; with them, there must be no tree. The rows are not empty. */
void find_places(const finder *f, i64 *places, const char *queries, i64 count, const char *row, const i64 *row_offsets);

#endif
