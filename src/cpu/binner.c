#include "cpu/binner.h"

#include <math.h>

enum { SAMPLES_FOR_F32 = 128 }; /* repay asking whether f32 will do */

/* Whether f32 arithmetic gives every edge exactly, and finds the nearest one. It does if they are all small multiples
   of one power of two, well inside the range of f32. */
static bool has_f32_edges(const binning *b) {
  f64 reach = fmax(fmax(-b->low, b->high), b->high - b->low);
  if (b->count > 1 << 20 || reach > 0x1p60 || reach < 0x1p-60) return false;
  int exponent;
  frexp(reach, &exponent);
  f64 unit = ldexp(1, exponent - 24);
  f64 low = (f64)(i32)(b->low / unit) * unit, width = (f64)(i32)(b->width / unit) * unit;
  return low == b->low && width == b->width && low + b->count * width == b->high;
}

void open_binner(binner *b, const kernels *k, const binning *bins, int type, i64 samples) {
  b->kernels = k->classifiers;
  b->bins = bins;
  atomic_init(&b->largest, -1);
  atomic_init(&b->first_negative, NO_NEGATIVE);
  b->sample_type = TYPE_F64;
  if (bins->kind == BINS_OF_VALUES) {
    b->sample_type = SIZE_OF(type) < 4 ? TYPE_I32 : type;
  } else if (bins->kind == BINS_GIVEN) {
    if (bins->count > 1) index_edges(&b->edges, b->kernels, bins, samples);
  } else if (bins->kind == BINS_EVEN && (SIZE_OF(type) < 4 || type == TYPE_F32)) {
    b->sample_type = TYPE_F32;
    b->even = samples >= SAMPLES_FOR_F32 && has_f32_edges(bins) ? b->kernels->bin_f32_narrowly : b->kernels->bin_f32;
  } else {
    b->even = b->kernels->bin_f64;
  }
}

static void bin_values(binner *b, u32 *bins, const block *values, i64 position) {
  value_range range = b->kernels->bin_values[values->type](bins, values->data, elements_in(values), b->bins->count);
  i64 known = atomic_load_explicit(&b->largest, memory_order_relaxed);
  while (range.largest > known && !atomic_compare_exchange_weak(&b->largest, &known, range.largest)) continue;
  known = atomic_load_explicit(&b->first_negative, memory_order_relaxed);
  if (!range.has_negative || known < position) return;
  i64 i = 0;
  while ((values->type == TYPE_I64 ? ((const i64 *)values->data)[i] : ((const i32 *)values->data)[i]) >= 0) i++;
  while (position + i < known && !atomic_compare_exchange_weak(&b->first_negative, &known, position + i)) continue;
}

static void bin_by_search(const binner *b, u32 *restrict bins, const f64 *samples, i64 count) {
  const binning e = *b->bins;
  if (e.kind == BINS_GIVEN && e.count > 1) {
    find_among_edges(&b->edges, bins, samples, count);
  } else {
    for (i64 i = 0; i < count; i++) bins[i] = bin_of(BINS_CROWDED, &e, samples[i]);
  }
  b->kernels->drop_outside(bins, (const char *)samples, count, e.clamp ? -INFINITY : e.low, e.clamp ? INFINITY : e.high,
                           e.count);
}

void bin_block(binner *b, stage *st, bin_list *out, block samples, i64 position) {
  const i64 count = elements_in(&samples);
  bool is_long_integer = IS_INTEGER(samples.type) && SIZE_OF(samples.type) == 8;
  if (!is_long_integer) convert_block(st, &samples, b->sample_type);
  if (!is_dense(&samples)) pack_block(st, &samples);
  if (b->bins->kind == BINS_OF_VALUES) {
    bin_values(b, out->bins, &samples, position);
    return;
  }
  if (is_long_integer) {
    char *floats = next_buffer(st);
    b->kernels->sample_integers(floats, samples.data, count, IS_SIGNED(samples.type), b->bins->high);
    samples.data = floats;
  }
  if (b->bins->kind == BINS_EVEN) {
    b->even(out->bins, samples.data, count, b->bins);
  } else {
    bin_by_search(b, out->bins, (const f64 *)samples.data, count);
  }
}
