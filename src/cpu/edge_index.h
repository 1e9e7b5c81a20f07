/* Finding samples among given edges. Where the edges are spread evenly enough, an even grid of cells leads to the few
   that matter; otherwise a finder searches them all. */
#ifndef SB_CPU_EDGE_INDEX_H
#define SB_CPU_EDGE_INDEX_H

#include <stdalign.h>

#include "cpu/classifiers.h"
#include "cpu/finder.h"
#include "cpu/tuning.h"

typedef struct edge_index {
  const classifiers *kernels;
  const f64 *inner; /* all edges but the first and the last */
  finder finder;
  binning cells;
  int cell_levels; /* of the search within a cell; 0 if there are no cells */
  union {
    alignas(CACHE_LINE) char tree[SMALL_TREE_BYTES];
    u32 edges_before[SMALL_TREE_BYTES / sizeof(u32)]; /* each cell */
  };
} edge_index;

/* For BINS_GIVEN with at least two bins, and about `samples` samples. */
void index_edges(edge_index *x, const classifiers *k, const binning *b, i64 samples);

/* bin_of() for each sample, and some bin for NaN. May write a vector beyond them. */
void find_among_edges(const edge_index *x, u32 *bins, const f64 *samples, i64 count);

#endif
