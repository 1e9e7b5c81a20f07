#include "harness/values.h"

#include <math.h>

#include "reference/fields.h"

typedef enum style {
  SUITED,     /* to the operator: results stay finite and keep changing along the line */
  CANCELLING, /* large terms come and go, and round away those between them, so even f16 results show the order */
  FEW_VALUES, /* ties */
  ZEROS,      /* of either sign */
  NEGATIVE_ZEROS,
  TINY, /* subnormal, or close enough that sums are */
  SPECIAL,
  ONE_SPECIAL, /* repeated, so that a finite stand-in for the identity shows */
  RAW_BITS,
} style;

static int fraction_bits(sb_dtype type) { return type == SB_F16 ? 10 : type == SB_BF16 ? 7 : type == SB_F32 ? 23 : 52; }

static uint64_t sign_bit(sb_dtype type) { return (uint64_t)1 << (8 * bytes_of(type) - 1); }

/* At, just below or just above halfway between two values of a narrower type. */
static uint64_t make_tie(dice *d, uint64_t bits, int dropped) {
  if (dropped < 1) return bits;
  return (bits >> dropped << dropped | (uint64_t)1 << (dropped - 1)) + (uint64_t)between(d, -1, 1);
}

static uint64_t special_float(dice *d, sb_dtype type) {
  static const int kept_bits[] = {7, 10, 23};
  static const int exponents[] = {-150, -149, -127, -126, -25, -24, -15, -14, -1,  0,
                                  7,    8,    15,   16,   31,  32,  63,  64,  127, 128};
  uint64_t unit = (uint64_t)1 << fraction_bits(type), infinity = sign_bit(type) - unit, fraction = roll(d) % unit;
  uint64_t power = 0; /* one at which a conversion to some type overflows, underflows or saturates */
  store_value(type, &power, (exact){ldexp(1, PICK(d, exponents))});
  uint64_t tie = make_tie(d, power | fraction, fraction_bits(type) - PICK(d, kept_bits));
  uint64_t tie_below = make_tie(d, power - 1, fraction_bits(type) - PICK(d, kept_bits));
  const uint64_t specials[] = {
      0,     1,         fraction,         unit, infinity - 1, infinity, infinity + 1, infinity | fraction,
      power, power - 1, power | fraction, tie,  tie,          tie_below};
  uint64_t bits = PICK(d, specials);
  return one_in(d, 2) ? bits ^ sign_bit(type) : bits;
}

static uint64_t special_integer(dice *d, sb_dtype type) {
  static const int kept_bits[] = {8, 11, 24, 53};
  int width = (int)between(d, 1, 8 * bytes_of(type));
  uint64_t top = (uint64_t)1 << (width - 1), random = top | roll(d) % top;
  uint64_t tie = make_tie(d, random, width - PICK(d, kept_bits));
  const uint64_t specials[] = {0, 1, sign_bit(type), sign_bit(type) - 1, top, top - 1, random, tie, tie};
  uint64_t bits = PICK(d, specials);
  return one_in(d, 3) ? 0 - bits : bits;
}

/* Sets each part of an element to bits that no value would give. */
static void store_bits(dice *d, sb_dtype type, uint8_t *at, style s) {
  sb_dtype part = part_type(type);
  for (int offset = 0; offset < bytes_of(type); offset += bytes_of(part)) {
    uint64_t bits = roll(d);
    if (s == TINY) bits &= is_float_type(part) ? sign_bit(part) | (((uint64_t)2 << fraction_bits(part)) - 1) : 1;
    if (s == SPECIAL) bits = is_float_type(part) ? special_float(d, part) : special_integer(d, part);
    memcpy(at + offset, &bits, (size_t)bytes_of(part));
  }
}

void draw_special(dice *d, sb_dtype type, uint8_t *at) { store_bits(d, type, at, SPECIAL); }

void nudge(dice *d, sb_dtype type, uint8_t *at) {
  size_t size = (size_t)bytes_of(part_type(type));
  uint64_t bits = 0;
  memcpy(&bits, at, size);
  bits += one_in(d, 2) ? 1 : UINT64_MAX;
  memcpy(at, &bits, size);
}

/* A noisy slope across much of the type's range, so that the best so far keeps changing. */
static exact draw_for_order(dice *d, sb_dtype type, double progress) {
  double x = progress + signed_fraction(d) / 16;
  if (is_float_type(part_type(type))) return (exact){100 * x};
  return (exact){(x + !is_signed_type(type)) * (double)sign_bit(type)};
}

/* Near the unit circle, or odd, so that a long product is neither zero nor infinite. */
static exact draw_factor(dice *d, sb_dtype type, int64_t length) {
  double sign = one_in(d, 2) ? 1 : -1;
  if (is_integer_type(type)) {
    double odd = one_in(d, 1 + length / 12) ? (double)(2 * below(d, 8) + 3) : 1;
    return (exact){is_signed_type(type) ? sign * odd : odd};
  }
  double size = sign * (1 + signed_fraction(d) * fmin(0.5, 2 / sqrt((double)length)));
  double angle = is_complex_type(type) ? 3 * signed_fraction(d) : 0;
  return (exact){size * cos(angle), size * sin(angle)};
}

static exact draw_term(dice *d, sb_dtype type) {
  double scale = is_integer_type(type) ? (double)sign_bit(type) : 0x1p-6;
  scale *= is_integer_type(type) ? 1.0 / (1 << below(d, 6)) : 1 << below(d, 8);
  double real = scale * signed_fraction(d), imaginary = scale * signed_fraction(d);
  return (exact){is_integer_type(type) ? trunc(real) : real, imaginary, true};
}

/* All ones or all zeros but for a rare bit, so that a long line's result is not settled at its start. */
static exact draw_bit_pattern(dice *d, sb_dtype type, sb_op op, int64_t length) {
  int width = bytes_of(type) < 8 ? 8 * bytes_of(type) : 64;
  uint64_t bit = one_in(d, 1 + length / width) ? (uint64_t)1 << below(d, width) : 0;
  return (exact){op == SB_AND ? ~bit : bit, .wraps = true};
}

/* On a slope or flat, close enough that most terms count. */
static exact draw_logarithm(dice *d, double progress) {
  return (exact){one_in(d, 50) ? -INFINITY : 60 * progress + 6 * signed_fraction(d)};
}

typedef struct recipe {
  sb_dtype type;
  sb_op op;
  style style;
  int64_t length;
  double slope;
  bool mostly; /* what most bools are */
  dice one_special;
} recipe;

static exact draw_value(dice *d, const recipe *r, int64_t place) {
  if (r->style == NEGATIVE_ZEROS) return (exact){-0.0, -0.0};
  if (r->style == ZEROS || r->style == FEW_VALUES) {
    double x = r->style == ZEROS ? 0 : (double)below(d, 3);
    return (exact){one_in(d, 2) ? x : -x, x};
  }
  double progress = r->slope * (2.0 * (double)place / (double)r->length - 1);
  if (r->op == SB_MIN || r->op == SB_MAX) return draw_for_order(d, r->type, progress);
  if (r->op == SB_LOGSUMEXP && r->style == SUITED) return draw_logarithm(d, progress);
  if (r->op == SB_AND || r->op == SB_OR) return draw_bit_pattern(d, r->type, r->op, r->length);
  if (r->op == SB_PROD) return draw_factor(d, r->type, r->length);
  if (r->style == CANCELLING && (place % 7 == 1 || place % 7 == 4)) {
    return place % 7 == 1 ? (exact){32768, -32768} : (exact){-32768, 32768};
  }
  return draw_term(d, r->type);
}

static void draw_element(dice *d, const recipe *r, int64_t place, uint8_t *at) {
  dice same = r->one_special;
  if (r->style == ONE_SPECIAL) {
    store_bits(&same, r->type, at, SPECIAL);
  } else if (r->style >= TINY) {
    store_bits(d, r->type, at, r->style);
  } else if (r->type == SB_BOOL) {
    *at = r->mostly != one_in(d, r->style == SUITED ? 1 + r->length / 2 : 2) ? (uint8_t)between(d, 1, 255) : 0;
  } else {
    store_value(r->type, at, draw_value(d, r, place));
  }
}

/* Padding keeps its junk. */
static void draw_fields(dice *d, dice mood, const array *a, line_order order) {
  for (const field *f = fields_of(a->type); f->type; f++) {
    array column = dense_array(f->type, a->shape);
    give_buffer(&column, 0, 0);
    draw_values(d, mood, &column, f->suits, order);
    for (int64_t i = count_of(&a->shape) - 1, size = bytes_of(f->type); i >= 0; i--) {
      memcpy(element_at(a, i) + f->offset, column.buffer->host + i * size, (size_t)size);
    }
    free_array(&column);
  }
}

void draw_values(dice *d, dice mood, const array *a, sb_op op, line_order order) {
  static const style combined[] = {SUITED,         SUITED, SUITED,     SUITED,      SUITED,     SUITED,
                                   SUITED,         SUITED, CANCELLING, CANCELLING,  FEW_VALUES, ZEROS,
                                   NEGATIVE_ZEROS, TINY,   SPECIAL,    ONE_SPECIAL, RAW_BITS};
  static const style moved[] = {SUITED, SPECIAL, SPECIAL, RAW_BITS};
  static const double slopes[] = {-0.9, 0, 0.9};
  int64_t count = count_of(&a->shape);
  if (op && count) draw_fields(d, mood, a, order);
  if (is_opaque_type(a->type) || !count) return; /* a buffer's junk is all that a move needs */
  recipe r = {.type = a->type, .op = op, .length = order.length};
  r.style = op ? PICK(&mood, combined) : PICK(&mood, moved);
  r.slope = PICK(&mood, slopes);
  r.mostly = (op == SB_PROD || op == SB_MIN || op == SB_AND) != one_in(&mood, 4);
  r.one_special.state = roll(&mood);
  for (int64_t i = 0; i < count; i++) {
    draw_element(d, &r, order.first + i / order.inner % order.length, element_at(a, i));
  }
  for (int64_t left = one_in(&mood, 4) ? below(d, 5) : 0; left > 0; left--) {
    uint8_t *at = element_at(a, below(d, count));
    store_bits(d, a->type, at, SPECIAL);
  }
}

/* Among them are indices whose low 32 bits are good. */
static int64_t draw_bad_index(dice *d, sb_dtype type, int64_t rows) {
  int64_t highest = type == SB_I32 ? INT32_MAX : INT64_MAX, near = below(d, 3 * rows), far = below(d, highest - rows);
  int64_t aliased = type == SB_I32 ? rows : ((int64_t)1 << 32) + near / 3;
  const int64_t choices[] = {-1,      rows,         -rows - 1,  rows + near, -1 - near,
                             highest, -highest - 1, rows + far, -1 - far,    aliased};
  return PICK(d, choices);
}

void draw_indices(dice *d, const array *a, int64_t rows) {
  int64_t count = count_of(&a->shape), kind = below(d, 8);
  for (int64_t i = 0; i < count; i++) {
    bool bad = !rows || (kind == 0 && one_in(d, 3)) || (kind >= 6 && one_in(d, 1 + count / 3));
    set_number(a, i, bad ? draw_bad_index(d, a->type, rows) : kind == 1 ? i % rows : below(d, rows));
  }
}
