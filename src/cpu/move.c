#include "cpu/move.h"

#include "cpu/packs.h"
#include "cpu/transpose.h"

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

INLINE pack even_elements(int size, pack a, pack b) {
  switch (size) {
    case 1: return PICK(u8, a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    case 2: return PICK(u16, a, b, 0, 2, 4, 6, 8, 10, 12, 14);
    default: return PICK(u32, a, b, 0, 2, 4, 6);
  }
}

/* Takes every other element. It reads those between too, but none after the last. */
INLINE void thin_run(int size, char *out, const char *in, i64 bytes) {
  i64 last = bytes - size - PACK_BYTES;
  for (i64 next = 0; next < bytes - size; next += PACK_BYTES) {
    i64 at = lesser(next, last);
    store_pack(out + at, even_elements(size, load_pack(in + 2 * at), load_pack(in + 2 * at + PACK_BYTES)));
  }
  memcpy(out + bytes - size, in + 2 * (bytes - size), (size_t)size);
}

/* Each element is moved as its first and its last `end` bytes. */
INLINE void move_one_by_one(i64 size, int end, plane p) {
  if (p.columns < TINY_LINE && p.rows > p.columns) p = turned(p); /* the inner loop should be the long one */
  for (i64 row = 0; row < p.rows; row++) {
    char *out = p.out + row * p.out_row;
    const char *in = p.in + row * p.in_row;
    _Pragma("GCC unroll 4") for (i64 left = p.columns; left > 0; left--, out += p.out_column, in += p.in_column) {
      memcpy(out, in, (size_t)end);
      if (!__builtin_constant_p(size) || size != end) memcpy(out + size - end, in + size - end, (size_t)end);
    }
  }
}

INLINE void move_plane(const kernels *k, int size, plane p) {
  i64 bytes = p.columns * size;
  bool in_packs = p.out_column == size && bytes >= PACK_BYTES;
  if (in_packs && p.in_column == 0) {
    for (i64 row = 0; row < p.rows; row++) fill_run(size, p.out + row * p.out_row, p.in + row * p.in_row, bytes);
  } else if (in_packs && p.in_column == -size) {
    for (i64 row = 0; row < p.rows; row++) reverse_run(size, p.out + row * p.out_row, p.in + row * p.in_row, bytes);
  } else if (size <= 4 && in_packs && bytes > PACK_BYTES && p.in_column == 2 * size) {
    for (i64 row = 0; row < p.rows; row++) thin_run(size, p.out + row * p.out_row, p.in + row * p.in_row, bytes);
  } else {
    if (p.out_column == size && magnitude(p.in_row) == size) transpose_most(k, size, &p);
    move_one_by_one(size, size, p);
  }
}

MAY_READ_GAPS static void move_elements(const kernels *k, i64 size, const plane *p) {
  switch (size) {
    case 1: move_plane(k, 1, *p); break;
    case 2: move_plane(k, 2, *p); break;
    case 3: move_one_by_one(3, 2, *p); break;
    case 4: move_plane(k, 4, *p); break;
    case 8: move_plane(k, 8, *p); break;
    case 16: move_plane(k, 16, *p); break;
    default:
      if (size < 8) {
        move_one_by_one(size, 4, *p);
      } else if (size < 16) {
        move_one_by_one(size, 8, *p);
      } else {
        move_one_by_one(size, 16, *p);
      }
  }
}

INLINE plane plane_of(const block *to, const block *from, int rows, int columns) {
  return (plane){to->data,          from->data,           to->shape[rows],     to->shape[columns],
                 to->strides[rows], to->strides[columns], from->strides[rows], from->strides[columns]};
}

static void move_planes(const kernels *k, const block *to, const block *from) {
  const i64 size = dtype_size(to->type), run = to->shape[COLUMN] * size;
  const bool both_have_runs = has_runs(to) && has_runs(from);
  if (both_have_runs && run <= 2 * PACK_BYTES && to->shape[BATCH] * to->shape[ROW] > 1) { /* each run is one element */
    plane runs = plane_of(to, from, BATCH, ROW);
    if (runs.out_row == run) runs = turned(runs);
    move_elements(k, run, &runs);
    return;
  }
  plane p = plane_of(to, from, ROW, COLUMN);
  for (i64 batch = 0; batch < to->shape[BATCH]; batch++, p.out += to->strides[BATCH], p.in += from->strides[BATCH]) {
    if (both_have_runs) {
      for (i64 row = 0; row < p.rows; row++) move_bytes(p.out + row * p.out_row, p.in + row * p.in_row, run);
    } else {
      move_elements(k, size, &p);
    }
  }
}

void move_block(const block *to, const block *from) { move_planes(NULL, to, from); }

/* Does nothing, and returns false, unless the blocks are long runs that go opposite ways. A short row that goes the
   same way in both counts as one element. */
static bool reverse_runs(const kernels *k, const block *to, const block *from) {
  const int run = has_runs(from) ? ROW : COLUMN;
  const i64 size = dtype_size(to->type) * (run == ROW ? to->shape[COLUMN] : 1), bytes = to->shape[run] * size;
  if (from->strides[run] != -size || to->strides[run] != size || !has_runs(to)) return false;
  if (size > 8 || !is_power_of_two(size) || bytes < k->vector_bytes) return false;
  for (i64 batch = 0; batch < to->shape[BATCH]; batch++) {
    for (i64 row = 0; row < (run == ROW ? 1 : to->shape[ROW]); row++)
      k->reverse(run_at(to, batch, row), run_at(from, batch, row), bytes, size);
  }
  return true;
}

void move_by_vectors(const kernels *k, const block *to, const block *from) {
  if (!reverse_runs(k, to, from) && !(k->shuffle && k->shuffle(to, from))) move_planes(k, to, from);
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
  bool swap = magnitude(axes[BATCH].from) == dtype_size(from->type) && axes[COLUMN].from != dtype_size(from->type);
  for (a = 0; a < BLOCK_RANK; a++) {
    shared_axis axis = axes[swap && a != COLUMN ? BATCH + ROW - a : a];
    to->shape[a] = from->shape[a] = axis.length;
    to->strides[a] = axis.to;
    from->strides[a] = axis.from;
  }
}

void prefetch_block(const block *b, i64 ahead) {
  if (is_dense(b)) {
    prefetch_run(b->data + ahead, elements_in(b) * dtype_size(b->type));
    return;
  }
  block sorted = *b, same = *b;
  simplify_blocks(&sorted, &same);
  i64 run = dtype_size(b->type);
  if (sorted.strides[COLUMN] > SPARSE_STEP * run) return;
  for (int a = COLUMN; a >= BATCH && (a == COLUMN || sorted.strides[a] < run + CACHE_LINE); a--) {
    run += (sorted.shape[a] - 1) * sorted.strides[a];
    sorted.shape[a] = 1;
  }
  for (i64 batch = 0; batch < sorted.shape[BATCH]; batch++) {
    for (i64 row = 0; row < sorted.shape[ROW]; row++)
      prefetch_run(sorted.data + ahead + batch * sorted.strides[BATCH] + row * sorted.strides[ROW], run);
  }
}
