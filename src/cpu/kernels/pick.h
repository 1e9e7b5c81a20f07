/* Picks the same places from each of many short lines. Each vector of a line's picks is one pattern of permutations,
   and where a line has few picks, one vector takes those of several. */
#ifndef SB_CPU_KERNELS_PICK_H
#define SB_CPU_KERNELS_PICK_H

#include "cpu/kernels/shuffle.h"

enum { LEAST_PICKED_REPEATS = 16 }; /* that repay working out a pattern byte by byte */

_Static_assert(WIDEST_PICKED_LINE / VECTOR_BYTES == MOST_WINDOWS && WIDEST_PICKED_LINE <= 256,
               "a byte must hold a place in the windows");

/* The lines that are taken at once. What they read spans `span` bytes from `lowest` on. */
typedef struct line_group {
  i64 lines, lowest, span, windows;
  bool has_bytes;
} line_group;

INLINE line_group group_lines(const picked_lines *l) {
  i64 low = l->sources[0], high = low, odd = l->size | l->in_step;
  for (i64 i = 1; i < l->count; i++) {
    low = lesser(low, l->sources[i]);
    high = greater(high, l->sources[i]);
    odd |= l->sources[i] - l->sources[0];
  }
  const i64 bytes = l->count * l->size, span = high - low + l->size, room = WIDEST_PICKED_LINE - span;
  const i64 most =
      l->out_step == bytes ? lesser(VECTOR_BYTES / bytes, room / greater(magnitude(l->in_step), 1) + 1) : 1;
  const i64 taken = greater(most, 1), reach = (taken - 1) * l->in_step;
  return (line_group){taken, low + lesser(reach, 0), span + magnitude(reach),
                      divide_up(span + magnitude(reach), VECTOR_BYTES), odd & 1};
}

/* Lists where in the span each of `bytes` of a group's output comes from, starting with byte `first`. */
INLINE void trace_picks(u8 *in_span, const picked_lines *l, const line_group *g, i64 first, i64 bytes) {
  i64 pick = first / l->size, within = first % l->size, line = -g->lowest;
  for (i64 i = 0; i < bytes; i++) {
    in_span[i] = (u8)(line + l->sources[pick] + within);
    if (++within == l->size) within = 0, pick++;
    if (pick == l->count) pick = 0, line += l->in_step;
  }
}

INLINE void find_picking_pattern(shuffle_pattern *p, const picked_lines *l, const line_group *g, i64 first) {
  const i64 bytes = lesser(g->lines * l->count * l->size - first, VECTOR_BYTES);
  u8 in_span[VECTOR_BYTES] = {0};
  trace_picks(in_span, l, g, first, bytes);
  const short_vec pairs = (short_vec)load((const char *)in_span);
  aim_bytes(p, 0, pairs & 0xff, (short_vec){0}, g->span, g->windows);
  aim_bytes(p, 1, pairs >> 8, (short_vec){0}, g->span, g->windows);
  open_windows(p, g->lowest, g->span);
  p->written = ~0ull >> (VECTOR_BYTES - bytes);
  p->ahead = l->lines * l->in_step;
}

MAY_READ_GAPS static bool pick_lines(const picked_lines *l) {
  const line_group g = group_lines(l);
  const i64 bytes = g.lines * l->count * l->size, permutations = g.has_bytes ? 2 * g.windows : g.windows;
  if (g.windows > MOST_WINDOWS || l->lines < LEAST_PICKED_REPEATS * g.lines) return false;
  if (permutations * ELEMENTS_PER_PERMUTATION > lesser(bytes, VECTOR_BYTES) / l->size) return false;
  const shuffled_axis axes[BLOCK_RANK] = {{l->lines, g.lines, l->out_step, l->in_step}, {1, 1}, {1, 1}};
  for (i64 first = 0; first < bytes; first += VECTOR_BYTES) {
    shuffle_pattern p = {0};
    find_picking_pattern(&p, l, &g, first);
    if (g.has_bytes) repeat_for_windows(&p, true, (int)g.windows, axes, l->out + first, l->in);
    if (!g.has_bytes) repeat_for_windows(&p, false, (int)g.windows, axes, l->out + first, l->in);
  }
  return true;
}

#endif
