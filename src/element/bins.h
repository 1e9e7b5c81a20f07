/* Which bin a value is in (docs/contract.md). */
#ifndef SB_ELEMENT_BINS_H
#define SB_ELEMENT_BINS_H

#include "element/convert.h"

#define BINS_EVEN 0      /* and so wide that an estimate finds the nearest edge; see is_estimable() */
#define BINS_CROWDED 1   /* even, but only a few floats wide */
#define BINS_GIVEN 2     /* by `edges` */
#define BINS_OF_VALUES 3 /* value v is in bin v */

#define MOST_BINS 0x7fffffff

/* Edges rise strictly, from `low` to `high`. */
typedef struct binning {
  int kind;
  bool clamp;
  u32 count;
  f64 low, high;
  f64 width, scale; /* (high - low) / count, and 1 / width */
  const f64 *edges;
} binning;

/* A computed edge is then less than a quarter of a bin from its exact place. */
INLINE bool is_estimable(f64 low, f64 high, f64 width) {
  f64 reach = high > -low ? high : -low;
  return width >= reach * 3.5527136788005009e-15 && width >= 1e-290 && width <= 1e290; /* 2^-48 */
}

/* For k < count. */
INLINE f64 edge_of(int kind, const binning *b, u32 k) {
  return kind == BINS_GIVEN ? b->edges[k] : b->low + k * b->width;
}

/* The greatest f64 that is not above x. It is on the same side of any edge as x is, but may equal one that x is above.
 */
INLINE f64 sample_of(int type, element x) {
  if (type != TYPE_I64 && type != TYPE_U64) return f64_of(type, x);
  f64 near = f64_of(type, x);
  bool is_above = type == TYPE_I64 ? near >= 9223372036854775808.0 || (i64)near > (i64)x.low
                                   : near >= 18446744073709551616.0 || (u64)near > x.low;
  return is_above ? f64_of_bits(bits_of_f64(near) + (near < 0 ? 1 : ~0ull)) : near;
}

/* Whether x, whose sample_of() is `sample`, is counted at all. */
INLINE bool has_bin(const binning *b, int type, element x, f64 sample) {
  if (b->clamp) return sample == sample;
  bool is_exact = type == TYPE_I64 ? (u64)(i64)sample == x.low : type != TYPE_U64 || (u64)sample == x.low;
  return sample >= b->low && (is_exact ? sample <= b->high : sample < b->high);
}

/* For a sample from `low` to `high`; any other gives some number. Adding 2^52 leaves the nearest integer in the low
   bits. */
INLINE u32 estimated_bin(const binning *b, f64 sample) {
  f64 shifted = (sample - b->low) * b->scale + 4503599627370496.0;
  u32 bin = (u32)bits_of_f64(shifted) - (sample < b->low + (shifted - 4503599627370496.0) * b->width);
  return bin < b->count ? bin : b->count - 1;
}

/* The last of `count` bins, from `bin` on, whose lower edge is not above the sample; else the first. */
INLINE u32 bin_among(int kind, const binning *b, f64 sample, u32 bin, u32 count) {
  for (; count > 1; count -= count / 2) {
    if (edge_of(kind, b, bin + count / 2) <= sample) bin += count / 2;
  }
  return bin;
}

/* For any sample but NaN: one outside the edges gets the first or the last bin. */
INLINE u32 bin_of(int kind, const binning *b, f64 sample) {
  if (kind == BINS_EVEN) return estimated_bin(b, sample < b->low ? b->low : sample > b->high ? b->high : sample);
  return bin_among(kind, b, sample, 0, b->count);
}

#endif
