/* Moves between blocks of any strides, where a vector of the output draws on few vectors of the input: narrow rows that
   are cropped, reversed, parted or interleaved, stepped elements, and tiny matrices. One box of elements sets a pattern
   of permutations, which is then repeated all over the blocks. */
#ifndef SB_CPU_KERNELS_SHUFFLE_H
#define SB_CPU_KERNELS_SHUFFLE_H

#include "cpu/kernels/intrinsics.h"
#include "cpu/transpose.h"

enum {
  MOST_WINDOWS = 8,
  MOVES_PER_PERMUTATION = 3, /* of an element or a short run, which take as long */
  LEAST_REPEATS = 8,         /* that repay working out a pattern */
};

typedef struct shuffled_axis {
  i64 length, step; /* of the block and of the box */
  i64 to, from;
} shuffled_axis;

/* A window is a vector of the input. Permutations move pairs of bytes, so single bytes take two: one for the even bytes
   of the output and one for the odd, each followed by a shift. */
typedef struct shuffle_pattern {
  short_vec sources[2], shifts[2];
  i64 starts[MOST_WINDOWS];
  u32 taken[2][MOST_WINDOWS];
  u64 read, written;
} shuffle_pattern;

INLINE bool is_far(const shuffled_axis *a) { return magnitude(a->from) >= VECTOR_BYTES; }

/* Along a far axis, each step has windows of its own. The near axes span `span` bytes, from `lowest` on. */
INLINE void find_pattern(shuffle_pattern *p, const shuffled_axis *axes, i64 size, i64 lowest, i64 span) {
  const i64 near_windows = divide_up(span, VECTOR_BYTES), last_start = greater(span - VECTOR_BYTES, 0);
  i64 near[BLOCK_RANK], far[BLOCK_RANK];
  for (i64 a = 0, windows = near_windows; a < BLOCK_RANK; a++) {
    near[a] = is_far(axes + a) ? 0 : axes[a].from;
    far[a] = is_far(axes + a) ? windows : 0;
    if (far[a]) windows *= axes[a].step;
  }
  *p = (shuffle_pattern){.read = ~0ull >> greater(VECTOR_BYTES - span, 0)};
  for (i64 k = 0; k < axes[2].step; k++) {
    for (i64 j = 0; j < axes[1].step; j++) {
      for (i64 i = 0; i < axes[0].step; i++) {
        const u64 to = (u64)(i * axes[0].to + j * axes[1].to + k * axes[2].to), odd = to % 2;
        const i64 in_span = i * near[0] + j * near[1] + k * near[2] - lowest;
        const i64 window = i * far[0] + j * far[1] + k * far[2] + (i64)((u64)in_span / VECTOR_BYTES);
        const u64 from = (u64)(in_span - lesser(in_span & -VECTOR_BYTES, last_start));
        p->starts[window] = i * axes[0].from + j * axes[1].from + k * axes[2].from - (i64)from;
        p->written |= ((1ull << size) - 1) << to;
        p->taken[odd][window] |= ((1u << (size + 1) / 2) - 1) << to / 2;
        p->shifts[odd][to / 2] = (u16)(8 * ((from ^ to) % 2));
        for (u64 byte = 0; byte < (u64)size; byte += 2) p->sources[odd][(to + byte) / 2] = (u16)((from + byte) / 2);
      }
    }
  }
}

INLINE void apply_pattern(const shuffle_pattern *p, bool has_bytes, int windows, char *out, const char *in) {
  vec even = {0}, odd = {0};
  _Pragma("GCC unroll 4") for (int w = 0; w < windows; w++) {
    const vec x = load_masked(in + p->starts[w], p->read);
    even = permute_shorts(even, p->taken[0][w], x, (vec)p->sources[0]);
    if (has_bytes) odd = permute_shorts(odd, p->taken[1][w], x, (vec)p->sources[1]);
  }
  if (has_bytes) even = (vec)(((short_vec)even >> p->shifts[0] & 0xff) | ((short_vec)odd << p->shifts[1] & 0xff00));
  store_masked(out, even, p->written);
}

/* The box is cut from the first axis, and its last place there overlaps the one before. */
INLINE void repeat_pattern(shuffle_pattern p, bool has_bytes, int windows, const shuffled_axis *axes, char *out,
                           const char *in) {
  const shuffled_axis cut = axes[0], middle = axes[1], outer = axes[2];
  const i64 last = cut.length - cut.step;
  for (i64 k = 0; k < outer.length; k += outer.step) {
    for (i64 j = 0; j < middle.length; j += middle.step) {
      char *to = out + k * outer.to + j * middle.to;
      const char *from = in + k * outer.from + j * middle.from;
      for (i64 i = 0; i < last; i += cut.step)
        apply_pattern(&p, has_bytes, windows, to + i * cut.to, from + i * cut.from);
      apply_pattern(&p, has_bytes, windows, to + last * cut.to, from + last * cut.from);
    }
  }
}

INLINE void repeat_for_windows(const shuffle_pattern *p, bool has_bytes, int windows, const shuffled_axis *axes,
                               char *out, const char *in) {
  switch (windows) {
    case 1: repeat_pattern(*p, has_bytes, 1, axes, out, in); break;
    case 2: repeat_pattern(*p, has_bytes, 2, axes, out, in); break;
    case 3: repeat_pattern(*p, has_bytes, 3, axes, out, in); break;
    default: repeat_pattern(*p, has_bytes, windows, axes, out, in); break;
  }
}

/* The box is as much of the output's innermost axes as lies within a vector. Puts the axis that it cuts first. */
INLINE void choose_box(shuffled_axis *axes, const block *to, const block *from, i64 size) {
  const int middle = to->shape[BATCH] > 1 && to->strides[BATCH] < to->strides[ROW] ? BATCH : ROW;
  const int order[] = {COLUMN, middle, BATCH + ROW - middle};
  i64 room = VECTOR_BYTES - size;
  int cut = 0;
  for (int i = 0; i < BLOCK_RANK; i++) {
    shuffled_axis a = {to->shape[order[i]], 1, to->strides[order[i]], from->strides[order[i]]};
    if (a.length > 1 && a.to <= room) a.step = lesser(a.length, (u32)room / (u32)a.to + 1);
    if (!i || axes[cut].step == axes[cut].length) cut = i;
    room = a.step == a.length ? room - (a.step - 1) * a.to : 0;
    axes[i] = a;
  }
  const shuffled_axis first = axes[cut];
  axes[cut] = axes[0];
  axes[0] = first;
}

MAY_READ_GAPS static bool shuffle(const block *to, const block *from) {
  const i64 size = dtype_size(to->type);
  if (size > 8 || !is_power_of_two(size) || elements_in(to) * size < (i64)LEAST_REPEATS * VECTOR_BYTES) return false;
  const bool has_runs = to->strides[COLUMN] == size && from->strides[COLUMN] == size;
  if (has_runs && 2 * to->shape[COLUMN] * size > VECTOR_BYTES) return false;
  shuffled_axis axes[BLOCK_RANK];
  choose_box(axes, to, from, size);
  i64 lowest = 0, span = size, windows = 1, elements = 1;
  for (const shuffled_axis *a = axes; a < axes + BLOCK_RANK; a++) {
    const i64 reach = is_far(a) ? 0 : (a->step - 1) * a->from;
    lowest += lesser(reach, 0);
    span += magnitude(reach);
    windows *= is_far(a) ? a->step : 1;
    elements *= a->step;
  }
  windows *= divide_up(span, VECTOR_BYTES);
  const i64 cost = windows * (size == 1 ? 2 : 1) * MOVES_PER_PERMUTATION * (has_runs ? to->shape[COLUMN] : 1);
  if (windows > MOST_WINDOWS || cost > elements) return false;
  shuffle_pattern p;
  find_pattern(&p, axes, size, lowest, span);
  if (size == 1) repeat_for_windows(&p, true, (int)windows, axes, to->data, from->data);
  if (size > 1) repeat_for_windows(&p, false, (int)windows, axes, to->data, from->data);
  return true;
}

#endif
