#include "cpu/edge_index.h"

#include <string.h>

enum {
  MOST_CELLS = SMALL_TREE_BYTES / sizeof(u32) - 1, /* NaN has one more */
  CELLS_PER_EDGE = 8,
  SAMPLES_PER_EDGE = 2 * CELLS_PER_EDGE, /* repay the cells */
};

/* Returns the most edges in one cell. */
static u32 count_edges_in_cells(edge_index *x) {
  const i64 edges = x->finder.length;
  memset(x->edges_before, 0, (x->cells.count + 1) * sizeof(u32));
  for (i64 first = 0; first < edges; first += FINDER_BATCH) {
    u32 cells[FINDER_BATCH];
    i64 batch = lesser(FINDER_BATCH, edges - first);
    x->kernels->bin_f64(cells, (const char *)(x->inner + first), batch, &x->cells);
    for (i64 i = 0; i < batch; i++) x->edges_before[cells[i] + 1]++;
  }
  u32 most = 0;
  for (u32 cell = 1; cell <= x->cells.count; cell++) {
    most = (u32)greater(most, x->edges_before[cell]);
    x->edges_before[cell] += x->edges_before[cell - 1];
  }
  return most;
}

/* A level within a cell costs about two of a tree. */
static int plan_cells(edge_index *x, i64 samples) {
  const i64 edges = x->finder.length;
  if (samples < edges * SAMPLES_PER_EDGE) return 0;
  binning *c = &x->cells;
  *c = (binning){BINS_EVEN, true, (u32)lesser(edges * CELLS_PER_EDGE, MOST_CELLS), x->inner[0], x->inner[edges - 1]};
  c->width = (c->high - c->low) / c->count;
  if (!is_estimable(c->low, c->high, c->width)) return 0;
  c->scale = 1 / c->width;
  int levels = bit_length(count_edges_in_cells(x));
  return 2 * levels <= bit_length(edges) ? levels : 0;
}

void index_edges(edge_index *x, const classifiers *k, const binning *b, i64 samples) {
  x->kernels = k;
  x->inner = b->edges + 1;
  x->finder = (finder){TYPE_F64, .right = true, .length = b->count - 1, .step = sizeof(f64), .tree = x->tree};
  x->cell_levels = plan_cells(x, samples);
  if (x->cell_levels) return;
  x->finder.tree_levels = tree_levels_for(&x->finder, samples, sizeof x->tree);
  build_tree(&x->finder, (const char *)x->inner);
}

/* Edges in earlier cells are below the sample, and those in later ones above it. */
static void find_in_cells(const edge_index *x, u32 *restrict bins, const f64 *samples, i64 count) {
  const f64 *edges = x->inner - 1;
  const u32 last = (u32)x->finder.length;
  x->kernels->bin_f64(bins, (const char *)samples, count, &x->cells);
  for (i64 i = 0; i < count; i++) bins[i] = x->edges_before[bins[i]];
  for (u32 stride = 1u << (x->cell_levels - 1); stride; stride /= 2) {
    for (i64 i = 0; i < count; i++) {
      u32 bin = bins[i], probe = bin + stride < last ? bin + stride : last;
      bins[i] = bin + ((probe - bin) & -(u32)(edges[probe] <= samples[i]));
    }
  }
}

void find_among_edges(const edge_index *x, u32 *bins, const f64 *samples, i64 count) {
  if (x->cell_levels) {
    find_in_cells(x, bins, samples, count);
    return;
  }
  for (i64 first = 0; first < count; first += FINDER_BATCH) {
    i64 places[FINDER_BATCH], batch = lesser(FINDER_BATCH, count - first);
    find_places(&x->finder, places, (const char *)(samples + first), batch, (const char *)x->inner, NULL);
    for (i64 i = 0; i < batch; i++) bins[first + i] = (u32)places[i];
  }
}
