#include "harness/cuts.h"

#include <stdlib.h>

#include "harness/pieces.h"
#include "harness/shapes.h"
#include "reference/offsets.h"
#include "support/check.h"

cuts draw_cuts(dice *d, int64_t rows, bool paired) {
  int64_t most = one_in(d, 40) ? 0 : rows + 3, at = one_in(d, 4) ? length_up_to(d, rows / 4) % (rows + 1) : 0;
  int64_t end = one_in(d, 4) ? between(d, at + (rows - at) / 2, rows) : rows;
  int64_t widest_gap = paired && !one_in(d, 3) ? length_up_to(d, rows / 8) : 0, gap_odds = length_up_to(d, 64);
  int64_t empty_tail = one_in(d, 4) || !rows ? length_up_to(d, rows / 4) : 0;
  piece_mix mix = draw_piece_mix(d, end - at);
  cuts c = {zeroed(2 * (size_t)most + 1, sizeof(int64_t))};
  if (!paired) c.at[c.count++] = at;
  for (; c.segments < most && (at < end || empty_tail-- > 0); c.segments++) {
    if (one_in(d, gap_odds)) at += between(d, 0, widest_gap < end - at ? widest_gap : end - at);
    if (paired) c.at[c.count++] = at;
    int64_t length = draw_piece(d, &mix);
    if (length > end - at) length = end - at;
    if (length > c.longest) c.longest = length;
    at += length;
    c.at[c.count++] = at;
  }
  return c;
}

/* Among them are offsets whose low 32 bits are good. */
static void spoil_offset(dice *d, const array *offsets, int64_t position, int64_t rows) {
  long double good = number_at(offsets, position), before = position ? number_at(offsets, position - 1) : 0;
  const long double choices[] = {-1, rows + 1, before - 1, before - 1, rows, 0, 0x1p63, -0x1p63, good + 0x1p32};
  set_number(offsets, position, PICK(d, choices));
}

void write_offsets(dice *d, const array *offsets, int64_t rows, cuts from) {
  int64_t count = count_of(&offsets->shape), used = counted_offsets(offsets);
  for (int64_t i = 0; i < count; i++)
    set_number(offsets, i, from.count ? from.at[i < from.count ? i : from.count - 1] : 0);
  free(from.at);
  if (used < count && one_in(d, 2)) spoil_offset(d, offsets, used, rows);
  for (int64_t left = used && one_in(d, 10) ? between(d, 1, 3) : 0; left > 0; left--) {
    int64_t position = one_in(d, 4) ? (used - 1) * below(d, 2) : below(d, used);
    if (one_in(d, 2)) position &= -((int64_t)1 << below(d, 13)); /* where one share of the check may begin */
    spoil_offset(d, offsets, position, rows);
  }
}

void draw_offsets(dice *d, const array *offsets, int64_t rows) {
  write_offsets(d, offsets, rows, draw_cuts(d, rows, offsets->shape.rank == 2));
}

void view_as_pairs(array *offsets) {
  offsets->shape = SHAPE(offsets->shape.lengths[0] - 1, 2);
  offsets->strides[1] = offsets->strides[0];
  offsets->omits_strides = false;
}
