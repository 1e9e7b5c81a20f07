/* The first half of a histogram: a block of samples, of any real type and layout, becomes the numbers of their bins. */
#ifndef SB_CPU_BINNER_H
#define SB_CPU_BINNER_H

#include <stdatomic.h>

#include "cpu/edge_index.h"
#include "cpu/stage.h"

enum { BLOCK_SAMPLES = TILE_BYTES / sizeof(f64) };

#define NO_NEGATIVE INT64_MAX

typedef struct bin_list {
  alignas(CACHE_LINE) u32 bins[BLOCK_SAMPLES + WIDEST_VECTOR / sizeof(u32)];
} bin_list;

/* Shared by all threads. */
typedef struct binner {
  const classifiers *kernels;
  const binning *bins;
  int sample_type;
  bin_finder *even;                    /* for BINS_EVEN */
  _Atomic i64 largest, first_negative; /* for BINS_OF_VALUES; they start at -1 and NO_NEGATIVE */
  edge_index edges;                    /* for BINS_GIVEN, unless there is only one bin */
} binner;

/* For about `samples` elements of `type`. */
void open_binner(binner *b, const kernels *k, const binning *bins, int type, i64 samples);

/* Lists the bins of a block in row-major order, with the number of bins for a sample that has none. `position` is that
   of the block's first sample, and matters only for BINS_OF_VALUES. */
void bin_block(binner *b, stage *st, bin_list *out, block samples, i64 position);

#endif
