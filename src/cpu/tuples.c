#include "cpu/tuples.h"

#include "cpu/packs.h"

enum { PACK_BINS = PACK_BYTES / sizeof(u32) };

_Static_assert(MOST_TUPLE_SAMPLES *PACK_BYTES <= WIDEST_VECTOR, "a list must have room for the filling");

INLINE i64 make_tuples_of(int samples, int bits, u32 *bins, i64 count, u32 none) {
  const i64 tuples = divide_up(count, (i64)samples * PACK_BINS) * PACK_BINS;
  for (i64 i = count; i < tuples * samples; i++) bins[i] = none;
  for (i64 i = 0; i < tuples; i += PACK_BINS) {
    pack x = load_pack((char *)(bins + i));
    UNROLLED for (int k = 1; k < samples; k++) x = x << bits | load_pack((char *)(bins + k * tuples + i));
    store_pack((char *)(bins + i), x);
  }
  return tuples;
}

i64 make_tuples(tuple_form f, bin_list *list, i64 count, u32 none) {
  switch (f.samples) {
    case 2: return make_tuples_of(2, f.bits, list->bins, count, none);
    case 3: return make_tuples_of(3, f.bits, list->bins, count, none);
    default: return make_tuples_of(MOST_TUPLE_SAMPLES, f.bits, list->bins, count, none);
  }
}

/* Each round counts the tuples' last samples, and leaves the table of the shorter tuples before those. */
void count_tuples_out(tuple_form f, u32 *table) {
  const i64 bins = (i64)1 << f.bits;
  u32 totals[MOST_TUPLE_BINS] = {0};
  for (i64 shorter = counters_for(f) >> f.bits; shorter; shorter >>= f.bits) {
    for (i64 i = 0; i < shorter; i++) {
      u32 sum = 0;
      for (i64 bin = 0; bin < bins; bin++) {
        totals[bin] += table[i * bins + bin];
        sum += table[i * bins + bin];
      }
      table[i] = sum;
    }
  }
  memcpy(table, totals, (size_t)bins * sizeof(u32));
}
