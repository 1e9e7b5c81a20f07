/* A histogram's input, cut into blocks that follow its order in memory. A group is the histograms that one block adds
   to, and groups have none in common. Blocks are numbered group by group. */
#ifndef SB_CPU_SAMPLE_GRID_H
#define SB_CPU_SAMPLE_GRID_H

#include "core/task.h"
#include "cpu/block.h"

typedef struct sample_axis {
  i64 length, in, out; /* and the strides; samples along an axis whose `out` is 0 share their histogram */
  i64 cut, pieces;
} sample_axis;

typedef struct sample_grid {
  const lines *lines;
  sample_axis axes[BLOCK_RANK]; /* by falling stride in the input */
  i64 samples_each;             /* of one histogram */
  i64 group_size;               /* the most histograms in a group */
  i64 groups, blocks_each;
} sample_grid;

typedef struct sample_block {
  block samples;
  char *out;                  /* the group's first histogram */
  i64 histograms[BLOCK_RANK]; /* the group's shape, which has 1 where samples share their histogram */
  i64 position;               /* along the innermost axis */
} sample_block;

/* Sets the axes and samples_each. */
void open_grid(sample_grid *g, const lines *l);

/* Sets the rest. A group has at most `histograms`, or `channels` if they are interleaved in memory. */
void cut_grid(sample_grid *g, i64 block_samples, i64 histograms, i64 channels);

void find_samples(const sample_grid *g, i64 group, i64 number, sample_block *b);

#endif
