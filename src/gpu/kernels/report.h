/* Hands on the lowest bad position, once it is final. For one thread. */
#ifndef SB_KERNELS_REPORT_H
#define SB_KERNELS_REPORT_H

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/dialect.h"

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
  box->check.rows = a->check.rows;
  box->check.mode = a->check.mode;
  fence_system();
  box->published = taken + 1;
}

#endif
