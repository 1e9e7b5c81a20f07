/* With the setting LIMITED, a length on the device cuts the lines of a scan or a reduction, or their number. The tile
   stays as planned for the capacity, and each block works out again how many there are. */
#ifndef SB_KERNELS_CUT_H
#define SB_KERNELS_CUT_H

#include "gpu/kernels/tile.h"

INLINE void cut_side(line_side *side, i64 dropped, bool reversed) {
  side->length -= dropped;
  if (reversed) side->data += dropped * side->axis;
}

INLINE void cut_lines(line_arguments *a, bool is_scan) {
  i64 dropped = a->in.length - limited(a->in.length, &a->length_limit);
  cut_side(&a->in, dropped, a->reversed);
  if (is_scan) cut_side(&a->out, dropped, a->reversed);
  a->lines = limited(a->lines, &a->lines_limit);

  u64 strips = LINES == LINES_NARROW ? divide((u64)a->lines, &a->inner) : ((u64)a->lines + COLUMNS - 1) / COLUMNS;
  a->strips.value = GREATER(strips, 1);
  if (SHORT) {
    a->tiles = (u32)(((strips << a->span_log) + ROWS - 1) / ROWS);
    return;
  }
  a->strips.shift = log_above(a->strips.value);
  a->strips.narrow_magic = (u32)(((((u64)1 << a->strips.shift) - a->strips.value) << 32) / a->strips.value) + 1;
  a->down = (u32)((GREATER(a->in.length, GREATER(a->out.length, 1)) + ROWS - 1) / ROWS);
  a->tiles = (u32)strips * a->down;
  if (!is_scan) cut_into_chunks(a);
}

/* Declares `name`, a pointer to the arguments as they hold for this run. EACH_OF_MINE is a loop over the block's share
   of `count` jobs, which without a limit is the one of its own number. */
#if LIMITED
#define CUT_LINES(name, given, is_scan) \
  line_arguments name##_cut = given;    \
  cut_lines(&name##_cut, is_scan);      \
  const line_arguments *name = &name##_cut
#define EACH_OF_MINE(job, count) \
  NO_UNROLL for (u32 job = block_index(); job < (count); job += block_count(), sync_block())
#else
#define CUT_LINES(name, given, is_scan) const line_arguments *name = &given
#define EACH_OF_MINE(job, count) for (u32 job = block_index(), once = 1; once; once = 0)
#endif

#endif
