#include "cpu/move.h"

#include "cpu/packs.h"

/* The rows and columns of one batch. */
typedef struct plane {
  char *out;
  const char *in;
  i64 rows, columns;
  i64 out_row, out_column, in_row, in_column;
} plane;

INLINE pack reversed(int size, pack x) {
  if (size == 8) return PICK(u32, x, x, 2, 3, 0, 1);
  if (size <= 4) x = PICK(u32, x, x, 3, 2, 1, 0);
  if (size <= 2) x = x << 16 | x >> 16;
  if (size == 1) x = (pack)((PACK_OF(u16))x << 8 | (PACK_OF(u16))x >> 8);
  return x;
}

/* The runs here have at least PACK_BYTES, and their last pack may overlap the one before. */
INLINE void reverse_run(int size, char *out, const char *in, i64 bytes) {
  const char *first = in + size - PACK_BYTES;
  i64 last = bytes - PACK_BYTES;
  for (i64 at = 0; at < last; at += PACK_BYTES) store_pack(out + at, reversed(size, load_pack(first - at)));
  store_pack(out + last, reversed(size, load_pack(first - last)));
}

INLINE void fill_run(int size, char *out, const char *value, i64 bytes) {
  pack x = {0};
  memcpy(&x, value, (size_t)size);
  UNROLLED for (int filled = size; filled < PACK_BYTES; filled *= 2) x = interleaved(filled, false, x, x);
  i64 last = bytes - PACK_BYTES;
  _Pragma("GCC unroll 4") for (i64 at = 0; at < last; at += PACK_BYTES) store_pack(out + at, x);
  store_pack(out + last, x);
}

INLINE void transpose_square(int size, char *out, i64 out_pitch, const char *in, i64 in_pitch) {
  const int side = PACK_BYTES / size;
  pack x[PACK_BYTES];
  UNROLLED for (int i = 0; i < side; i++) x[i] = load_pack(in + i * in_pitch);
  transpose_packs(size, x);
  UNROLLED for (int i = 0; i < side; i++) store_pack(out + i * out_pitch, x[i]);
}

/* Follows the input, so that each of its cache lines is used up at once. The last squares overlap the ones before. */
INLINE void transpose_plane(int size, plane p) {
  const int side = PACK_BYTES / size;
  for (i64 next_column = 0; next_column < p.columns; next_column += side) {
    i64 column = lesser(next_column, p.columns - side);
    for (i64 next_row = 0; next_row < p.rows; next_row += side) {
      i64 row = lesser(next_row, p.rows - side);
      const char *in = p.in + row * size + column * p.in_column;
      if (next_row * size % CACHE_LINE == 0) {
        for (int i = 0; i < side; i++) prefetch(in + (TRANSPOSE_LEAD + i) * p.in_column);
      }
      transpose_square(size, p.out + row * p.out_row + column * size, p.out_row, in, p.in_column);
    }
  }
}

INLINE void move_one_by_one(int size, plane p) {
  if (p.columns < TINY_LINE && p.rows > p.columns) { /* the inner loop should be the long one */
    p = (plane){p.out, p.in, p.columns, p.rows, p.out_column, p.out_row, p.in_column, p.in_row};
  }
  for (i64 row = 0; row < p.rows; row++) {
    char *out = p.out + row * p.out_row;
    const char *in = p.in + row * p.in_row;
    _Pragma("GCC unroll 4") for (i64 column = 0; column < p.columns; column++) {
      move_bytes(out + column * p.out_column, in + column * p.in_column, size);
    }
  }
}

INLINE void move_plane(int size, plane p) {
  i64 bytes = p.columns * size;
  bool in_packs = p.out_column == size && bytes >= PACK_BYTES;
  if (in_packs && p.in_column == 0) {
    for (i64 row = 0; row < p.rows; row++) fill_run(size, p.out + row * p.out_row, p.in + row * p.in_row, bytes);
  } else if (in_packs && p.in_column == -size) {
    for (i64 row = 0; row < p.rows; row++) reverse_run(size, p.out + row * p.out_row, p.in + row * p.in_row, bytes);
  } else if (in_packs && p.in_row == size && p.rows * size >= PACK_BYTES) {
    transpose_plane(size, p);
  } else {
    move_one_by_one(size, p);
  }
}

void move_block(const block *to, const block *from) {
  int size = (int)dtype_size(to->type);
  for (i64 batch = 0; batch < to->shape[BATCH]; batch++) {
    plane p = {.out = to->data + batch * to->strides[BATCH],
               .in = from->data + batch * from->strides[BATCH],
               .rows = to->shape[ROW],
               .columns = to->shape[COLUMN],
               .out_row = to->strides[ROW],
               .out_column = to->strides[COLUMN],
               .in_row = from->strides[ROW],
               .in_column = from->strides[COLUMN]};
    if (p.out_column == size && p.in_column == size) {
      for (i64 row = 0; row < p.rows; row++)
        move_bytes(p.out + row * p.out_row, p.in + row * p.in_row, p.columns * size);
      continue;
    }
    switch (size) {
      case 1: move_plane(1, p); break;
      case 2: move_plane(2, p); break;
      case 4: move_plane(4, p); break;
      case 8: move_plane(8, p); break;
      case 16: move_plane(16, p); break;
      default: move_one_by_one(size, p); break;
    }
  }
}

typedef struct shared_axis {
  i64 length, to, from; /* and the two strides */
} shared_axis;

/* Lists the axes longer than 1, by rising stride of `to`, which is made positive. Returns their number. */
static int sort_axes(block *to, block *from, shared_axis *axes) {
  int count = 0;
  for (int a = COLUMN; a >= BATCH; a--) {
    shared_axis axis = {to->shape[a], to->strides[a], from->strides[a]};
    if (axis.length == 1) continue;
    if (axis.to < 0) {
      to->data += (axis.length - 1) * axis.to;
      from->data += (axis.length - 1) * axis.from;
      axis = (shared_axis){axis.length, -axis.to, -axis.from};
    }
    int place = count++;
    for (; place > 0 && axes[place - 1].to > axis.to; place--) axes[place] = axes[place - 1];
    axes[place] = axis;
  }
  return count;
}

void simplify_blocks(block *to, block *from) {
  shared_axis sorted[BLOCK_RANK];
  int count = sort_axes(to, from, sorted), a = BLOCK_RANK;
  shared_axis axes[BLOCK_RANK] = {{1, 0, 0}, {1, 0, 0}, {1, dtype_size(to->type), dtype_size(from->type)}};
  for (int i = 0; i < count; i++) {
    if (i > 0 && sorted[i].to == axes[a].length * axes[a].to && sorted[i].from == axes[a].length * axes[a].from) {
      axes[a].length *= sorted[i].length;
    } else {
      axes[--a] = sorted[i];
    }
  }
  /* A transposition must lie within a plane. */
  bool swap = axes[BATCH].from == dtype_size(from->type) && axes[COLUMN].from != dtype_size(from->type);
  for (a = 0; a < BLOCK_RANK; a++) {
    shared_axis axis = axes[swap && a != COLUMN ? BATCH + ROW - a : a];
    to->shape[a] = from->shape[a] = axis.length;
    to->strides[a] = axis.to;
    from->strides[a] = axis.from;
  }
}
