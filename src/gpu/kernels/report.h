/* The lowest bad position among a call's indices, offsets or values. */
#ifndef SB_KERNELS_REPORT_H
#define SB_KERNELS_REPORT_H

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/dialect.h"

INLINE void note_bad(const report_arguments *a, i64 position) {
  if (~(u64)position > load_published(a->lowest_bad))
    atomic_max(a->lowest_bad, ~(u64)position); /* most need no atomic */
}

/* Hands it on, once it is final. For one thread. */
INLINE void report(const report_arguments *a) {
  i64 position = (i64)~load_published(a->lowest_bad);
  if (a->first_bad) *a->first_bad = position;
  if (position < 0) return;
  *a->lowest_bad = 0; /* for the next launch */
  if (!a->box) return;

  /* Reports from several streams may race for the box. */
  volatile mailbox *box = a->box;
  u32 taken = box->taken;
  if (atomic_compare_swap(&a->box->claimed, taken, taken + 1) != taken) return;
  box->position = position;
  box->check.number = a->check.number;
  box->check.rows = limited(a->check.rows, &a->rows_limit);
  box->check.call = a->check.call;
  box->check.explain = a->check.explain;
  fence_system();
  box->published = taken + 1;
}

#endif
