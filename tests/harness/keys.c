#include "harness/keys.h"

#include <math.h>
#include <stdlib.h>

#include "harness/shapes.h"
#include "harness/values.h"
#include "reference/number.h"
#include "reference/order.h"

typedef enum key_style {
  RANDOM,
  NORMAL,
  SMALL_NUMBERS,
  ALL_EQUAL,
  FEW_KEYS,
  SKEWED,        /* a few keys are most of the input */
  SHARED_DIGITS, /* only some bits vary */
  SAWTOOTH,      /* the best keys come at a fixed step, so to few of a GPU's threads */
  SPECIAL_KEYS,
  ZEROS_AND_NANS,
  KEY_STYLES,
} key_style;

typedef struct key_recipe {
  sb_dtype type;
  key_style style;
  uint64_t seed, varying;
  int64_t range, offset, odds_of_ties; /* one in so many floats is a zero or a NaN; 0 for none */
} key_recipe;

static uint64_t bits_of_number(sb_dtype type, long double x) {
  uint64_t bits = 0;
  store_value(type, &bits, (exact){x});
  return bits;
}

static uint64_t special_bits(dice *d, sb_dtype type) {
  uint64_t bits = 0;
  draw_special(d, type, (uint8_t *)&bits);
  return bits;
}

static uint64_t key_of_pool(const key_recipe *r, int64_t which) {
  dice d = dice_of(r->seed, (uint64_t)which);
  return one_in(&d, 4) ? special_bits(&d, r->type) : roll(&d);
}

/* Equal keys that differ in their bits, so that a sort of the keys alone shows whether it is stable. */
static uint64_t zero_or_nan(dice *d, const key_recipe *r) {
  uint64_t sign = (uint64_t)1 << (8 * bytes_of(r->type) - 1), bits = one_in(d, 2) ? sign : 0;
  if (r->seed % 3 == 0 || (r->seed % 3 == 1 && one_in(d, 2))) return bits;
  return bits | bits_of_number(r->type, INFINITY) | (roll(d) & (sign - 1)) | (uint64_t)1 << below(d, 7);
}

static uint64_t draw_key(dice *d, const key_recipe *r, int64_t position) {
  if (is_float_type(r->type) && r->odds_of_ties && one_in(d, r->odds_of_ties)) return zero_or_nan(d, r);
  switch (r->style) {
    case NORMAL: {
      double x = 0;
      for (int k = 0; k < 3; k++) x += signed_fraction(d);
      return bits_of_number(r->type, is_float_type(r->type) ? x : x * (double)r->range);
    }
    case SMALL_NUMBERS: return bits_of_number(r->type, below(d, r->range) - r->offset);
    case ALL_EQUAL: return key_of_pool(r, 0);
    case FEW_KEYS: return key_of_pool(r, below(d, 2 + r->range % 19));
    case SKEWED: return key_of_pool(r, r->range / between(d, 1, r->range));
    case SHARED_DIGITS: return r->seed ^ (roll(d) & r->varying);
    case SAWTOOTH: return bits_of_number(r->type, position % r->range - r->offset);
    case SPECIAL_KEYS: return special_bits(d, r->type);
    default: return roll(d);
  }
}

/* A range of bits, or any set of bytes. */
static uint64_t draw_varying_bits(dice *d, int width) {
  uint64_t mask = 0;
  if (one_in(d, 3)) {
    for (int bit = 0; bit < width; bit += 8) mask |= one_in(d, 2) ? (uint64_t)255 << bit : 0;
    return mask;
  }
  int64_t low = one_in(d, 3) ? 0 : below(d, width), high = one_in(d, 3) ? width : between(d, low + 1, width);
  mask = UINT64_MAX >> (64 - high) >> low << low;
  return one_in(d, 4) ? ~mask : mask;
}

static key_recipe draw_recipe(dice *d, sb_dtype type, int64_t count) {
  key_recipe r = {type, (key_style)below(d, KEY_STYLES + 2)};
  if (r.style >= KEY_STYLES) r.style = one_in(d, 2) ? RANDOM : SHARED_DIGITS;
  r.seed = roll(d);
  r.varying = draw_varying_bits(d, 8 * bytes_of(type));
  r.range = length_up_to(d, r.style == SAWTOOTH ? count : 1 << 21);
  r.offset = one_in(d, 3) ? r.range / 2 : 0;
  if (r.style == ZEROS_AND_NANS) r.odds_of_ties = between(d, 1, 3);
  if (r.style != ZEROS_AND_NANS && one_in(d, 6)) r.odds_of_ties = 1 + length_up_to(d, count);
  return r;
}

static void write_key(dice *d, const array *keys, int64_t position, uint64_t bits) {
  if (keys->type == SB_BOOL) bits = bits & 1 ? (uint64_t)between(d, 1, 255) : 0;
  memcpy(element_at(keys, position), &bits, (size_t)bytes_of(keys->type));
}

void draw_keys(dice *d, const array *keys) {
  int64_t count = count_of(&keys->shape);
  if (!count) return;
  key_recipe r = draw_recipe(d, keys->type, count);
  for (int64_t i = 0; i < count; i++) write_key(d, keys, i, draw_key(d, &r, i));
  if (one_in(d, 5)) {
    ranked *order = sorted_order(keys, 0, count, one_in(d, 2) ? SB_DESCENDING : 0);
    permute(keys, keys, 0, order, count);
    free(order);
  }
  /* A single key spoils what a sample of the others suggests: that they are sorted, or share a digit. */
  for (int64_t left = one_in(d, 3) ? between(d, 1, 3) : 0; left > 0; left--) {
    int64_t position = one_in(d, 3) ? (count - 1) * below(d, 2) : below(d, count);
    write_key(d, keys, position, roll(d));
  }
}

/* The longest row that one block of an H100 sorts is no power of two. */
static int64_t draw_row_length(dice *d, int64_t most) {
  enum { LONGEST_IN_A_BLOCK = 44032 };
  if (most >= LONGEST_IN_A_BLOCK / 2 && one_in(d, 12)) return LONGEST_IN_A_BLOCK + between(d, -1, 1);
  return one_in(d, 3) ? length_near(d, most >> between(d, 1, 3)) : length_up_to(d, most);
}

extents draw_sorted_shape(dice *d, int64_t elements, int *axis) {
  int64_t form = below(d, 10);
  if (form < 3) return draw_shape(d, elements, axis);
  int64_t length = form < 6 ? length_near(d, elements) : draw_row_length(d, elements);
  *axis = form >= 6;
  if (form < 6) return SHAPE(length);
  int64_t rows = between(d, 1 + elements / length / 2, 1 + elements / length);
  return SHAPE(rows, length);
}
