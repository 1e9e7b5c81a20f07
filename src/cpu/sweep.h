/* What scan and reduce share. Their lines are gathered into bundles: many short lines, a strip of neighbouring ones, or
   one alone. A thread sweeps a bundle tile by tile, and a tile has a power of two of rows, so it is a subtree of each
   of its lines. When there are too few bundles for the threads, they are cut into pieces, which are subtrees too. */
#ifndef SB_CPU_SWEEP_H
#define SB_CPU_SWEEP_H

#include "cpu/carries.h"
#include "cpu/mapped_tiles.h"
#include "cpu/tiling.h"

enum { ALONG, OUTER, INNER, SWEEP_RANK };

typedef struct sweep {
  const lines *lines;
  const kernels *kernels;
  map_reader reader;
  arithmetic arithmetic;
  arithmetic widening; /* if it has a combiner, tiles of the input keep their type */
  i64 in_strides[SWEEP_RANK], out_strides[SWEEP_RANK];
  i64 columns;       /* of the widest bundle */
  i64 tile_rows;     /* a bundle with more rows than this has one batch */
  i64 widest_period; /* for the carries */
  i64 bundles;
  int threads;
  i64 stream_run;
  tiling pieces; /* piece k of bundle b has the number k * bundles + b */
} sweep;

typedef struct piece {
  block in, out;
  i64 first; /* the position of its first row */
} piece;

/* Plans with whole bundles as the pieces. `out_length` is 1 for a reduction, and `op` may then be an argmin or argmax.
   With a `carry_count`, each bundle has one batch, and its rows leave room for that many more subtrees. */
void plan_sweep(const sb_context *ctx, const lines *l, int op, i64 out_length, int carry_count, sweep *s);

/* The kernels for one line that is a tile as it lies, with results of its own type; else NULL. Planning a sweep would
   take longer than such a call. */
INLINE const combiner *kernels_for_small_line(const sb_context *ctx, const lines *l, int op) {
  const cpu_device *cpu = cpu_of(ctx);
  if (op <= 0 || op >= OP_COUNT || mapping_at(ctx, l->in.data)) return NULL;
  bool is_tile = l->outer * l->inner == 1 && l->in.axis == dtype_size(l->in.type) &&
                 l->length * l->in.axis <= cpu->thresholds.tile;
  return is_tile && l->in.type == l->out.type ? cpu->kernels->combiners[l->in.type][op] : NULL;
}

INLINE block line_as_tile(const lines *l) { return dense_block(l->in.data, l->in.type, 1, l->length, 1); }

/* The fewest rows that a piece should have: a power of two, and enough that one total a piece is little memory. */
i64 chunk_rows(const sb_context *ctx, const sweep *s);
i64 least_chunk_rows(const sb_context *ctx, i64 columns, i64 in_size,
                     i64 total_size); /* with up to that many columns */

/* `rows` is a power of two, and at least tile_rows. */
INLINE void cut_bundles(sweep *s, i64 rows) {
  s->pieces.cuts[ALONG].step = rows;
  count_blocks(&s->pieces);
}

INLINE void find_piece(const sweep *s, i64 number, piece *p) {
  place at;
  find_place(&s->pieces, number, &at);
  p->in = block_at(&s->pieces, &at, s->lines->in.data, s->lines->in.type, s->in_strides);
  p->out = block_at(&s->pieces, &at, s->lines->out.data, s->lines->out.type, s->out_strides);
  p->first = number < s->bundles ? 0 : number / s->bundles * s->pieces.cuts[ALONG].step;
}

INLINE i64 row_bytes_of(const sweep *s, i64 columns) { return columns * dtype_size(s->arithmetic.type); }

/* The width, up to `most`, that cuts `across` columns of `size` bytes into strips of equal width, in whole cache lines.
 */
i64 even_strip(i64 across, i64 most, i64 size);

/* Whether a reduction's lines are short, and lie side by side along one axis in the input and along the other in the
   output. */
INLINE bool has_crossed_totals(const sweep *s) {
  const int column = s->pieces.axes[COLUMN], batch = s->pieces.axes[BATCH];
  if (column == NO_AXIS || s->out_strides[ALONG] || s->lines->length > TRANSPOSE_SIDE) return false;
  return s->pieces.cuts[batch].length >= TINY_LINE && magnitude(s->out_strides[column]) >= CACHE_LINE &&
         magnitude(s->out_strides[batch]) < CACHE_LINE;
}

/* The axis along which the next tile lies. */
INLINE int next_axis(const sweep *s) {
  int column = s->pieces.axes[COLUMN];
  if (s->lines->length > s->tile_rows) return ROW;
  return column == (s->pieces.cuts[INNER].steps > 1 ? INNER : OUTER) ? COLUMN : BATCH;
}

/* Prefetches, or has a kernel prefetch, what lies `distance` steps along `axis` from `source`. Returns the `ahead` for
   the kernel of `tile`, which is what `source` was loaded as. */
i64 plan_prefetch(int axis, i64 distance, const block *source, const block *tile);

INLINE i64 to_next_tile(const sweep *s, const block *source) {
  int axis = next_axis(s);
  return (axis == ROW ? s->tile_rows : source->shape[axis]) * source->strides[axis];
}

/* Loads the tile of `in` that starts at row `first`, for the kernels of `a`, and returns how far ahead they should
   prefetch. */
INLINE i64 load_tile(const sweep *s, const arithmetic *a, stage *st, const block *in, i64 first, block *tile) {
  i64 rows = lesser(s->tile_rows, in->shape[ROW] - first);
  *tile = rows_of(in, first, rows);
  if (is_mapped(&s->reader, in->data)) return load_mapped(st, &s->reader, a, tile, to_next_tile(s, tile));
  load_block(st, tile, a, false);
  if (s->bundles == 1 && rows == in->shape[ROW]) return 0;
  block source = rows_of(in, first, rows);
  int axis = next_axis(s);
  return plan_prefetch(axis, axis == ROW ? s->tile_rows : source.shape[axis], &source, tile);
}

/* The tree of each line, densely, in a buffer of the stage. Uses `c` as it likes. */
char *total_lines(const sweep *s, stage *st, carries *c, const block *lines_in);

#endif
