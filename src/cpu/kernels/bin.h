/* Elements become the numbers of their bins: element/bins.h on whole vectors. */
#ifndef SB_CPU_KERNELS_BIN_H
#define SB_CPU_KERNELS_BIN_H

#include "cpu/classifiers.h"
#include "cpu/kernels/convert.h"
#include "cpu/kernels/mask_intrinsics.h"

typedef VECTOR_OF(u64) long_vec;

#define LOW_WORD(i, unused) (2 * (i))

INLINE vec low_words(vec a, vec b) { return SHUFFLE(a, b, LOW_WORD, 0); }

/* estimated_bin() in either float type, but not yet capped at the last bin. `whole` has 1 as its last place. */
#define DEFINE_ESTIMATE(type, bits, whole)                                                             \
  INLINE vec estimate_##type(VECTOR_OF(type) x, const binning *b) {                                    \
    VECTOR_OF(type) shifted = (x - (type)b->low) * (type)b->scale + (whole);                           \
    VECTOR_OF(type) edge = (type)b->low + (shifted - (whole)) * (type)b->width;                        \
    return (vec)((VECTOR_OF(bits))shifted - (u32)bits_of_##type(whole) + (VECTOR_OF(bits))(x < edge)); \
  }
DEFINE_ESTIMATE(f32, u32, 0x1p23f)
DEFINE_ESTIMATE(f64, u64, 0x1p52)

/* A binning, and its ends as the samples' type sees them. */
typedef struct even_bins {
  binning b;
  f32 least, greatest; /* the outermost f32 that are not outside the edges */
} even_bins;

/* The least f32 that is not below x. */
INLINE f32 f32_from(f64 x) {
  f32 near = (f32)x;
  return near >= x ? near : f32_of_bits(bits_of_f32(near) + (near < 0 ? ~0u : 1));
}

INLINE vec even_bins_at(int type, bool narrowly, bool clamp, const char *in, const even_bins *e) {
  const binning *b = &e->b;
  vec bin, from_low, to_high; /* NaN is neither */
  if (type == TYPE_F32) {
    float_vec x = (float_vec)load(in);
    bin = narrowly ? estimate_f32(x, b)
                   : low_words(estimate_f64(widen_floats(in), b), estimate_f64(widen_floats(in + VECTOR_BYTES / 2), b));
    from_low = (vec)(x >= e->least);
    to_high = (vec)(x <= e->greatest);
  } else {
    double_vec x = (double_vec)load(in), y = (double_vec)load(in + VECTOR_BYTES);
    bin = low_words(estimate_f64(x, b), estimate_f64(y, b));
    from_low = low_words((vec)(x >= b->low), (vec)(y >= b->low));
    to_high = low_words((vec)(x <= b->high), (vec)(y <= b->high));
  }
  const vec none = (vec){0} + b->count;
  if (!clamp) return choose(from_low & to_high, bin + (vec)(bin == none), none);
  return choose(to_high, (bin + (vec)(bin == none)) & from_low, none + from_low);
}

INLINE void bin_evenly(int type, bool narrowly, u32 *bins, const char *in, i64 count, const binning *b) {
  const even_bins e = {*b, f32_from(b->low), -f32_from(-b->high)};
  const i64 size = SIZE_OF(type);
  char tail[2 * VECTOR_BYTES] = {0};
  for (i64 i = 0; i < count; i += VECTOR_WORDS) {
    const char *from = in + i * size;
    if (__builtin_expect(count - i < VECTOR_WORDS, 0)) from = memcpy(tail, from, (size_t)((count - i) * size));
    store((char *)(bins + i),
          e.b.clamp ? even_bins_at(type, narrowly, true, from, &e) : even_bins_at(type, narrowly, false, from, &e));
  }
}

static void bin_f32(u32 *bins, const char *in, i64 count, const binning *b) {
  bin_evenly(TYPE_F32, false, bins, in, count, b);
}

static void bin_f32_narrowly(u32 *bins, const char *in, i64 count, const binning *b) {
  bin_evenly(TYPE_F32, true, bins, in, count, b);
}

static void bin_f64(u32 *bins, const char *in, i64 count, const binning *b) {
  bin_evenly(TYPE_F64, false, bins, in, count, b);
}

static void drop_outside(u32 *restrict bins, const char *restrict samples, i64 count, f64 least, f64 greatest,
                         u32 none) {
  for (i64 i = 0; i < count; i++) {
    f64 sample = ((const f64 *)samples)[i];
    bins[i] = ((sample >= least) & (sample <= greatest)) ? bins[i] : none;
  }
}

/* sample_of(). Each half of an integer is exact as an f64, and so is the error of their sum. */
INLINE vec samples_of(long_vec x, u64 sign, f64 high) {
  double_vec upper = (double_vec)((x ^ sign) >> 32 | (u64)bits_of_f64(0x1p84)) - (0x1p84 + (f64)sign);
  double_vec lower = (double_vec)((x & 0xffffffffu) | (u64)bits_of_f64(0x1p52)) - 0x1p52;
  double_vec near = upper + lower, error = lower - (near - upper);
  long_vec step_down = (long_vec)(near > 0) | 1;
  double_vec sample = (double_vec)((long_vec)near + (step_down & (long_vec)(error < 0)));
  vec is_past_high = (vec)(sample == high) & (vec)(error != 0);
  return choose(is_past_high, (vec)((double_vec){0} + __builtin_inf()), (vec)sample);
}

static void sample_integers(char *samples, const char *in, i64 count, bool is_signed, f64 high) {
  const u64 sign = (u64)is_signed << 63;
  i64 done = 0, bytes = count * 8;
  for (; done + VECTOR_BYTES <= bytes; done += VECTOR_BYTES) {
    store(samples + done, samples_of((long_vec)load(in + done), sign, high));
  }
  if (done == bytes) return;
  store(samples + done, samples_of((long_vec)load_part(in + done, part_at(done, bytes)), sign, high));
}

INLINE value_range range_of(i64 largest, i64 signs, bool is_signed) {
  return (value_range){largest < 0 && !is_signed ? INT64_MAX : largest, signs < 0 && is_signed};
}

/* In loops that the compiler vectorises. A negative value is beyond every bin once it is unsigned. */
#define DEFINE_VALUE_BINNER(type, bits, is_signed)                                                              \
  static value_range bin_values_##type(u32 *restrict bins, const char *restrict in, i64 count, u32 bin_count) { \
    const type *values = (const type *)in;                                                                      \
    type largest = values[0], signs = 0;                                                                        \
    for (i64 i = 0; i < count; i++) {                                                                           \
      largest = values[i] > largest ? values[i] : largest;                                                      \
      signs |= values[i];                                                                                       \
      bins[i] = (u32)((bits)values[i] < bin_count ? (bits)values[i] : bin_count);                               \
    }                                                                                                           \
    return range_of((i64)largest, (i64)signs, is_signed);                                                       \
  }
DEFINE_VALUE_BINNER(i32, u32, true)
DEFINE_VALUE_BINNER(u32, u32, false)
DEFINE_VALUE_BINNER(i64, u64, true)
DEFINE_VALUE_BINNER(u64, u64, false)

#endif
