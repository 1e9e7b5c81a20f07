/* Moves between blocks of any strides, where a vector of the output draws on few vectors of the input: narrow rows that
   are cropped, reversed, parted or interleaved, stepped elements, and tiny matrices. One box of elements sets a pattern
   of permutations, which is then repeated all over the blocks. */
#ifndef SB_CPU_KERNELS_SHUFFLE_H
#define SB_CPU_KERNELS_SHUFFLE_H

#include "cpu/kernels/intrinsics.h"
#include "cpu/transpose.h"

enum {
  MOST_WINDOWS = 4,
  MOVES_PER_PERMUTATION = 3,    /* of elements or short runs one by one, which take as long */
  ELEMENTS_PER_PERMUTATION = 5, /* the same in a plane that is large enough for squares */
  SHUFFLE_LEAD = 32,            /* how many repeats ahead it prefetches */
  LEAST_REPEATS = 8,            /* that repay working out a pattern */
};

typedef struct shuffled_axis {
  i64 length, step; /* of the block and of the box */
  i64 to, from;
} shuffled_axis;

/* Its axes are in the output's order, innermost first. A window is a vector of the input. The near axes span `span`
   bytes from `lowest` on, and each step along a far one has windows of its own. */
typedef struct shuffled_box {
  shuffled_axis axes[BLOCK_RANK];
  i64 size, elements, lowest, span, windows;
} shuffled_box;

/* Permutations move pairs of bytes, so single bytes take two: one for the even bytes of the output and one for the odd,
   each followed by a shift. */
typedef struct shuffle_pattern {
  short_vec sources[2], shifts[2];
  i64 starts[MOST_WINDOWS];
  u32 taken[2][MOST_WINDOWS];
  u64 read, written;
  i64 ahead; /* to prefetch */
} shuffle_pattern;

INLINE bool is_far(const shuffled_axis *a) { return magnitude(a->from) >= VECTOR_BYTES; }

/* The first axis that the box does not cover. */
INLINE int first_cut(const shuffled_axis *axes) {
  return axes[0].step < axes[0].length ? 0 : axes[1].step < axes[1].length ? 1 : 2;
}

/* The last window of a span overlaps the one before. Returns their number. */
INLINE i64 open_windows(shuffle_pattern *p, i64 lowest, i64 span) {
  i64 count = 0;
  for (i64 at = 0; at < span; at += VECTOR_BYTES)
    p->starts[count++] = lowest + lesser(at, greater(span - VECTOR_BYTES, 0));
  p->read = ~0ull >> greater(VECTOR_BYTES - span, 0);
  return count;
}

/* Has the even or the odd bytes of the output come from these places, in the spans that begin at these windows. */
INLINE void aim_bytes(shuffle_pattern *p, int odd, short_vec in_span, short_vec window, i64 span, i64 windows) {
  window += in_span / VECTOR_BYTES;
  const short_vec is_in_last = (short_vec)(in_span >= (u16)((span - 1) & -VECTOR_BYTES));
  const short_vec from = in_span - (is_in_last & (u16)greater(span - VECTOR_BYTES, 0));
  p->sources[odd] = from / 2 % (VECTOR_BYTES / 2);
  p->shifts[odd] = (from + (u16)odd) % 2 * 8;
  for (int w = 0; w < windows; w++) p->taken[odd][w] = short_bits((vec)(window == (u16)w));
}

/* Where the even or the odd bytes of the output come from. Returns a mask of those that belong to the box. */
INLINE short_vec trace_bytes(shuffle_pattern *p, int odd, const shuffled_box *b) {
  short_vec rest = (short_vec)((vec){EACH_WORD(WORD_NUMBER, 0)} * 0x40004 + 0x20000) + (u16)odd;
  short_vec in_span = (short_vec){0} - (u16)b->lowest, window = {0}, is_outside = {0};
  i64 windows = b->windows;
  for (const shuffled_axis *a = b->axes + BLOCK_RANK - 1; a >= b->axes; a--) {
    if (a->step == 1) continue;
    short_vec index = {0};
    for (int bit = log_up(a->step) - 1; bit >= 0; bit--) { /* long division */
      const short_vec fits = (short_vec)(rest >= (u16)(a->to << bit));
      rest -= fits & (u16)(a->to << bit);
      index += index - fits;
    }
    is_outside |= (short_vec)(index >= (u16)a->step);
    if (is_far(a)) window += index * (u16)(windows /= a->step);
    if (!is_far(a)) in_span += index * (u16)a->from;
  }
  const short_vec is_inside = ~is_outside & (short_vec)(rest < (u16)b->size);
  aim_bytes(p, odd, in_span + rest, window, b->span, b->windows);
  return is_inside;
}

INLINE void find_pattern(shuffle_pattern *p, const shuffled_box *b) {
  i64 count = open_windows(p, b->lowest, b->span);
  for (const shuffled_axis *a = b->axes; a < b->axes + BLOCK_RANK; a++) {
    if (!is_far(a)) continue;
    for (i64 w = count; w < count * a->step; w++) p->starts[w] = p->starts[w - count] + a->from;
    count *= a->step;
  }
  short_vec written = trace_bytes(p, 0, b);
  if (b->size == 1) written = (written & 0xff) | (trace_bytes(p, 1, b) & 0xff00);
  const shuffled_axis *cut = b->axes + first_cut(b->axes);
  p->ahead = SHUFFLE_LEAD * cut->step * cut->from;
  p->written = byte_bits((vec)written);
}

INLINE void apply_pattern(const shuffle_pattern *p, bool has_bytes, int windows, char *out, const char *in) {
  vec even = {0}, odd = {0};
  _Pragma("GCC unroll 4") for (int w = 0; w < windows; w++) {
    prefetch(in + p->starts[w] + p->ahead);
    const vec x = load_masked(in + p->starts[w], p->read);
    even = permute_shorts(even, p->taken[0][w], x, (vec)p->sources[0]);
    if (has_bytes) odd = permute_shorts(odd, p->taken[1][w], x, (vec)p->sources[1]);
  }
  if (has_bytes) even = (vec)(((short_vec)even >> p->shifts[0] & 0xff) | ((short_vec)odd << p->shifts[1] & 0xff00));
  store_masked(out, even, p->written);
}

/* On the first axis that the box cuts, its last place overlaps the one before. */
INLINE void repeat_pattern(const shuffle_pattern *restrict p, bool has_bytes, int windows, const shuffled_axis *axes,
                           char *out, const char *in) {
  const int first = first_cut(axes);
  const shuffled_axis cut = axes[first], middle = axes[first ? 0 : 1], outer = axes[first == 2 ? 1 : 2];
  const i64 last = cut.length - cut.step;
  for (i64 k = 0; k < outer.length; k += outer.step) {
    for (i64 j = 0; j < middle.length; j += middle.step) {
      char *to = out + k * outer.to + j * middle.to;
      const char *from = in + k * outer.from + j * middle.from;
      for (i64 i = 0; i < last; i += cut.step)
        apply_pattern(p, has_bytes, windows, to + i * cut.to, from + i * cut.from);
      apply_pattern(p, has_bytes, windows, to + last * cut.to, from + last * cut.from);
    }
  }
}

INLINE void repeat_for_windows(const shuffle_pattern *p, bool has_bytes, int windows, const shuffled_axis *axes,
                               char *out, const char *in) {
  switch (windows) {
    case 1: repeat_pattern(p, has_bytes, 1, axes, out, in); break;
    case 2: repeat_pattern(p, has_bytes, 2, axes, out, in); break;
    case 3: repeat_pattern(p, has_bytes, 3, axes, out, in); break;
    default: repeat_pattern(p, has_bytes, MOST_WINDOWS, axes, out, in); break;
  }
}

/* As much of the output's innermost axes as lies within a vector. */
INLINE void choose_box(shuffled_box *b, const block *to, const block *from, i64 size) {
  const int middle = to->shape[BATCH] > 1 && to->strides[BATCH] < to->strides[ROW] ? BATCH : ROW;
  const int order[] = {COLUMN, middle, BATCH + ROW - middle};
  i64 room = VECTOR_BYTES - size;
  b->size = b->span = size;
  b->elements = b->windows = 1;
  b->lowest = 0;
  for (int i = 0; i < BLOCK_RANK; i++) {
    shuffled_axis a = {to->shape[order[i]], 1, to->strides[order[i]], from->strides[order[i]]};
    if (a.length > 1 && a.to <= room) a.step = lesser(a.length, (u32)room / (u32)a.to + 1);
    room = a.step == a.length ? room - (a.step - 1) * a.to : 0;
    const i64 reach = is_far(&a) ? 0 : (a.step - 1) * a.from;
    b->lowest += lesser(reach, 0);
    b->span += magnitude(reach);
    b->windows *= is_far(&a) ? a.step : 1;
    b->elements *= a.step;
    b->axes[i] = a;
  }
  b->windows *= divide_up(b->span, VECTOR_BYTES);
}

/* As where an element is a short run of bytes. */
INLINE bool has_odd_stride(const block *b) {
  i64 strides = 0;
  for (int a = BATCH; a <= COLUMN; a++) strides |= b->shape[a] > 1 ? b->strides[a] : 0;
  return strides & 1;
}

MAY_READ_GAPS static bool shuffle(const block *to, const block *from) {
  const i64 size = dtype_size(to->type);
  if (size > 8 || !is_power_of_two(size) || elements_in(to) * size < (i64)LEAST_REPEATS * VECTOR_BYTES) return false;
  const i64 run = to->strides[COLUMN] == size && from->strides[COLUMN] == size ? to->shape[COLUMN] : 1;
  if (2 * run * size > VECTOR_BYTES || (size > 1 && (has_odd_stride(to) || has_odd_stride(from)))) return false;
  shuffled_box b;
  choose_box(&b, to, from, size);
  const i64 permutations = size == 1 ? 2 * b.windows : b.windows;
  const bool has_squares = run == 1 && to->shape[ROW] * to->shape[COLUMN] >= TRANSPOSE_SIDE;
  const i64 worth = has_squares ? ELEMENTS_PER_PERMUTATION : MOVES_PER_PERMUTATION * run;
  if (b.windows > MOST_WINDOWS || permutations * worth > b.elements) return false;
  shuffle_pattern p = {0};
  find_pattern(&p, &b);
  if (size == 1) repeat_for_windows(&p, true, (int)b.windows, b.axes, to->data, from->data);
  if (size > 1) repeat_for_windows(&p, false, (int)b.windows, b.axes, to->data, from->data);
  return true;
}

#endif
