/* Runs after a kernel that looks for bad indices, when the lowest position is final, and hands that on. */
#include "gpu/kernels/arguments.h"
#include "gpu/kernels/dialect.h"

KERNEL(report_arguments, 1) {
  if (thread_index() != 0) return;
  i64 position = (i64) ~*args.lowest_bad;
  if (args.first_bad) *args.first_bad = position;
  if (position < 0) return;
  *args.lowest_bad = 0; /* for the next launch */
  if (!args.box) return;

  /* Reports from several streams may race for the box. */
  volatile mailbox *box = args.box;
  u32 taken = box->taken;
  if (atomic_compare_swap(&args.box->claimed, taken, taken + 1) != taken) return;
  box->position = position;
  box->check.number = args.check.number;
  box->check.rows = args.check.rows;
  box->check.mode = args.check.mode;
  fence_system();
  box->published = taken + 1;
}
