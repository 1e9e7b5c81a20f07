/* With few bins, several samples raise one counter: that of the tuple of their bins. */
#ifndef SB_CPU_TUPLES_H
#define SB_CPU_TUPLES_H

#include "cpu/binner.h"

enum { TUPLE_BITS = 12, MOST_TUPLE_SAMPLES = 4, MOST_TUPLE_BINS = 1 << TUPLE_BITS / 2 };

typedef struct tuple_form {
  int samples, bits; /* of each bin */
} tuple_form;

/* `bins` includes the one for samples that have none. With too many, a tuple has one sample. */
INLINE tuple_form tuples_for(i64 bins) {
  const int bits = log_up(greater(bins, 2));
  return (tuple_form){(int)greater(lesser(TUPLE_BITS / bits, MOST_TUPLE_SAMPLES), 1), bits};
}

INLINE i64 counters_for(tuple_form f) { return (i64)1 << f.samples * f.bits; }

/* Replaces `count` bins with tuples, filled up with `none`, and says how many. */
i64 make_tuples(tuple_form f, bin_list *list, i64 count, u32 none);

/* Replaces the counters of the tuples with those of the bins. */
void count_tuples_out(tuple_form f, u32 *table);

#endif
