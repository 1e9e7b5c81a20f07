/* Where sorted slices must be cut, so that each rank gets as many keys as it had. A splitter is the grade of the key
   that begins a rank's part of a column's result. All are found at once, a digit a round from the top: the ranks add up
   how many keys lie below each digit. Keys that tie with a splitter are then shared out in the order of the ranks. */
#include "core/key_order.h"
#include "group/sort.h"

/* A round's counts are kept to 128 KiB, as far as narrower digits can do that. */
enum { WIDEST_DIGIT = 8, MOST_COUNTS = 16 << 10 };

typedef struct splitter {
  u64 grade;      /* the digits that are known, and then zeros */
  i64 begin, end; /* this rank's keys that have those digits, among all of its columns */
  i64 wanted;     /* how many of all ranks' such keys go before the cut */
} splitter;

typedef struct search {
  const group_sort *sort;
  const char *keys;
  splitter *splitters;
  i64 count;
  i64 *own, *all; /* for each splitter, the keys below each digit but 0 */
} search;

static void count_digits(const search *f, const splitter *s, int shift, i64 digits, i64 *below) {
  i64 place = s->begin;
  for (i64 digit = 1; digit < digits; digit++) {
    place = first_above(&f->sort->order, f->keys, place, s->end, (s->grade | (u64)digit << shift) - 1);
    below[digit - 1] = place - s->begin;
  }
}

static void choose_digit(splitter *s, int shift, i64 digits, const i64 *own, const i64 *all) {
  i64 digit = 0;
  while (digit < digits - 1 && all[digit] <= s->wanted) digit++;
  s->grade |= (u64)digit << shift;
  if (digit < digits - 1) s->end = s->begin + own[digit];
  if (digit == 0) return;
  s->begin += own[digit - 1];
  s->wanted -= all[digit - 1];
}

static sb_status find_digit(const search *f, int shift, int bits) {
  const i64 digits = 1 << bits, each = digits - 1;
  for (i64 i = 0; i < f->count; i++) count_digits(f, &f->splitters[i], shift, digits, f->own + i * each);
  TRY(sum_over_ranks(f->sort->g, f->own, f->count * each, NULL, f->all));
  for (i64 i = 0; i < f->count; i++)
    choose_digit(&f->splitters[i], shift, digits, f->own + i * each, f->all + i * each);
  return SB_OK;
}

static sb_status share_ties(const search *f, int64_t *cuts) {
  const group_sort *s = f->sort;
  for (i64 i = 0; i < f->count; i++) f->own[i] = f->splitters[i].end - f->splitters[i].begin;
  TRY(sum_over_ranks(s->g, f->own, f->count, f->all, NULL));
  for (i64 column = 0, i = 0; column < s->columns; column++) {
    *cuts++ = 0;
    for (int32_t rank = 1; rank < s->g->size; rank++, i++) {
      const splitter *found = &f->splitters[i];
      *cuts++ = found->begin - column * s->length + lesser(greater(found->wanted - f->all[i], 0), f->own[i]);
    }
    *cuts++ = s->length;
  }
  return SB_OK;
}

sb_status find_cuts(const group_sort *s, const char *keys, int64_t *cuts) {
  group_call *g = s->g;
  search f = {s, keys, .count = s->columns * (g->size - 1)};
  int digit_bits = WIDEST_DIGIT;
  while (digit_bits > 1 && f.count << digit_bits > MOST_COUNTS) digit_bits--;
  const i64 counts = f.count * ((1 << digit_bits) - 1);
  TRY(hold_host(g, (size_t)f.count * sizeof(splitter), (void **)&f.splitters));
  TRY(hold_host(g, 2 * (size_t)counts * sizeof(i64), (void **)&f.own));
  f.all = f.own + counts;
  for (i64 i = 0; i < f.count; i++) {
    const i64 column = i / (g->size - 1), rank = i % (g->size - 1) + 1;
    f.splitters[i] = (splitter){0, column * s->length, (column + 1) * s->length, s->begins[rank]};
  }
  for (int unknown = s->order.high_bit - s->order.low_bit, bits; unknown > 0; unknown -= bits) {
    bits = (int)lesser(digit_bits, unknown);
    TRY(find_digit(&f, unknown - bits, bits));
  }
  TRY(share_ties(&f, cuts));
  let_go(g, f.splitters);
  let_go(g, f.own);
  return SB_OK;
}
