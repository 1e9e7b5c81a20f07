#include "cpu/transpose.h"

#include "cpu/packs.h"

INLINE pack load_start(const char *from, int bytes) {
  if (bytes == PACK_BYTES) return load_pack(from);
  u64 low = 0;
  memcpy(&low, from, (size_t)bytes);
  return (pack)(PACK_OF(u64)){low};
}

/* The square at (row, column), of which only `rows` by `columns` are read and written. Those are constants, which lets
   compilers drop the shuffles that lead nowhere. */
INLINE void transpose_square(int size, const plane *p, i64 row, i64 column, int rows, int columns) {
  const int side = PACK_BYTES / size;
  const char *in = p->in + row * size + column * p->in_column;
  char *out = p->out + row * p->out_row + column * size;
  pack x[PACK_BYTES];
  UNROLLED for (int i = 0; i < side; i++) {
    x[i] = i < columns ? load_start(in + lesser(i, p->columns - 1) * p->in_column, rows * size) : x[i % columns];
  }
  transpose_packs(size, x);
  UNROLLED for (int i = 0; i < rows; i++) {
    if (i < p->rows) memcpy(out + i * p->out_row, &x[i], (size_t)columns * (size_t)size);
  }
}

/* Columns that lie closer are one stream, which the processor prefetches. */
INLINE bool needs_lead(const plane *p) { return magnitude(p->in_column) > CACHE_LINE; }

/* Follows the input, so that each of its cache lines is used up at once. The last squares overlap the ones before. */
INLINE void transpose_wide(int size, plane p) {
  const int side = PACK_BYTES / size;
  const bool prefetches = needs_lead(&p);
  for (i64 next_column = 0; next_column < p.columns; next_column += side) {
    i64 column = lesser(next_column, p.columns - side);
    const char *lead = p.in + (column + TRANSPOSE_LEAD) * p.in_column;
    for (int i = 0; prefetches && p.rows * size > PACK_BYTES && i < side; i++)
      prefetch(lead + p.rows * size - 1 + i * p.in_column); /* the line that an unaligned run ends in */
    for (i64 next_row = 0; next_row < p.rows; next_row += side) {
      i64 row = lesser(next_row, p.rows - side);
      if (prefetches && next_row * size % CACHE_LINE == 0) {
        for (int i = 0; i < side; i++) prefetch(lead + row * size + i * p.in_column);
      }
      transpose_square(size, &p, row, column, side, side);
    }
  }
}

/* These two take lines that are too short for a pack as if they had `length`, the next power of two. A shorter one then
   reaches into its successor, so the last is left. */
INLINE void spread_short_lines(int size, int length, plane *p) {
  const int side = PACK_BYTES / size;
  const plane q = *p;
  const i64 lines = q.columns - (q.rows < length);
  if (length > side || q.rows > length || 2 * q.rows <= length || lines < side) return;
  if (q.rows < length && (q.in_column < q.rows * size || q.in_column > CACHE_LINE)) return;
  for (i64 next = 0; next < lines; next += side)
    transpose_square(size, &q, 0, lesser(next, lines - side), length, side);
  p->in += lines * q.in_column, p->out += lines * size, p->columns -= lines;
}

INLINE void collect_short_lines(int size, int length, plane *p) {
  const int side = PACK_BYTES / size;
  const plane q = *p;
  const i64 lines = q.rows - (q.columns < length);
  if (length > side || q.columns > length || 2 * q.columns <= length || lines < side) return;
  if (q.columns < length && q.out_row != q.columns * size) return; /* the next line must overwrite what spills */
  for (i64 next = 0; next < lines; next += side)
    transpose_square(size, &q, lesser(next, lines - side), 0, side, length);
  p->in += lines * size, p->out += lines * q.out_row, p->rows -= lines;
}

INLINE void transpose_sized(int size, plane *p) {
  const int side = PACK_BYTES / size;
  if (p->rows < side) {
    UNROLLED for (int bits = 1; bits <= 4; bits++) spread_short_lines(size, 1 << bits, p);
  } else if (p->columns < side) {
    UNROLLED for (int bits = 1; bits <= 4; bits++) collect_short_lines(size, 1 << bits, p);
  } else {
    transpose_wide(size, *p);
    p->rows = 0;
  }
}

/* The last strip overlaps the one before. */
static void transpose_strips(const kernels *k, int size, const plane *p, i64 width) {
  i64 offsets[WIDEST_VECTOR];
  for (i64 i = 0; i < width; i++) offsets[i] = i * p->in_column;
  const i64 bytes = p->rows * size, lead = greater(TRANSPOSE_LEAD, width) * p->in_column;
  const bool prefetches = needs_lead(p) && p->columns > TRANSPOSE_LEAD;
  for (i64 done = 0; done < p->columns; done += width) {
    const i64 column = lesser(done, p->columns - width);
    const column_strip s = {p->out + column * size, p->in + column * p->in_column, offsets, p->out_row, p->rows, width};
    for (i64 i = 0; prefetches && i < width; i++) prefetch_run(s.in + lead + offsets[i], bytes);
    k->turn_strip(size, &s);
  }
}

MAY_READ_GAPS void transpose_most(const kernels *k, int size, plane *p) {
  if (p->in_row < 0) {
    p->in += (p->rows - 1) * p->in_row, p->out += (p->rows - 1) * p->out_row;
    p->in_row = -p->in_row, p->out_row = -p->out_row;
  }
  const i64 width = strip_width(k, size, p->rows, p->columns);
  if (width && 2 * lesser(p->rows, p->columns) > TINY_LINE) {
    transpose_strips(k, size, p, width);
    p->rows = 0;
    return;
  }
  switch (size) {
    case 1: transpose_sized(1, p); break;
    case 2: transpose_sized(2, p); break;
    case 4: transpose_sized(4, p); break;
    case 8: transpose_sized(8, p); break;
    default: transpose_sized(16, p); break;
  }
}
