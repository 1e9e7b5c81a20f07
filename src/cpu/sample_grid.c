#include "cpu/sample_grid.h"

#include "core/integers.h"

/* Axes of length 1 go first, and then broadcast ones. */
static u64 reach_of(const sample_axis *a) {
  return a->length == 1 ? UINT64_MAX : a->in ? (u64)magnitude(a->in) : UINT64_MAX - 1;
}

static void order_pair(sample_axis *pair) {
  if (reach_of(&pair[0]) >= reach_of(&pair[1])) return;
  sample_axis first = pair[0];
  pair[0] = pair[1];
  pair[1] = first;
}

void open_grid(sample_grid *g, const lines *l) {
  g->lines = l;
  g->axes[BATCH] = (sample_axis){l->outer, l->in.outer, l->out.outer};
  g->axes[ROW] = (sample_axis){l->inner, l->in.inner, l->out.inner};
  g->axes[COLUMN] = (sample_axis){l->length, l->in.axis, 0};
  g->samples_each = l->length * (l->out.outer ? 1 : l->outer) * (l->out.inner ? 1 : l->inner);
  order_pair(g->axes + ROW);
  order_pair(g->axes + BATCH);
  order_pair(g->axes + ROW);
}

/* Tiny histograms that share the output's cache lines along an outer axis leave room in a block for that axis. */
static i64 most_channels(const sample_grid *g, i64 block_samples, i64 channels) {
  for (int i = BATCH; i <= ROW; i++) {
    const sample_axis *a = &g->axes[i];
    const i64 step = magnitude(a->out);
    if (a->length == 1 || !step || step >= lesser(magnitude(g->axes[COLUMN].out), CACHE_LINE)) continue;
    const i64 fitting = block_samples / lesser(a->length, CACHE_LINE / step) / g->samples_each;
    if (fitting >= TINY_LINE) return lesser(channels, fitting);
  }
  return channels;
}

void cut_grid(sample_grid *g, i64 block_samples, i64 histograms, i64 channels) {
  g->group_size = g->groups = g->blocks_each = 1;
  channels = most_channels(g, block_samples, channels);
  for (int i = COLUMN; i >= BATCH; i--) {
    sample_axis *a = &g->axes[i];
    a->cut = a->pieces = 1;
    if (a->length == 1) continue;
    i64 most = a->out ? lesser(block_samples, (i == COLUMN ? channels : histograms) / g->group_size) : block_samples;
    a->cut = lesser(a->length, greater(most, 1));
    a->pieces = divide_up(a->length, a->cut);
    block_samples /= a->cut;
    if (a->out) g->group_size *= a->cut;
    *(a->out ? &g->groups : &g->blocks_each) *= a->pieces;
  }
}

/* The last digit of `number` in base `pieces`, which is taken off it. */
static i64 next_digit(i64 *number, i64 pieces) {
  if (pieces == 1) return 0;
  i64 whole = *number;
  *number = whole < pieces ? 0 : whole / pieces;
  return whole - *number * pieces;
}

void find_samples(const sample_grid *g, i64 group, i64 number, sample_block *b) {
  b->samples.data = g->lines->in.data;
  b->samples.type = g->lines->in.type;
  b->out = g->lines->out.data;
  for (int i = COLUMN; i >= BATCH; i--) {
    const sample_axis *a = &g->axes[i];
    i64 first = next_digit(a->out ? &group : &number, a->pieces) * a->cut;
    b->samples.data += first * a->in;
    b->samples.shape[i] = lesser(a->cut, a->length - first);
    b->samples.strides[i] = a->in;
    if (a->out) b->out += first * a->out;
    b->histograms[i] = a->out ? b->samples.shape[i] : 1;
    if (i == COLUMN) b->position = first;
  }
}
