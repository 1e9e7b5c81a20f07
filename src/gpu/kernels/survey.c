/* Checks the offsets of segments, so that the kernels after it can trust them. Settings: INDEX, PAIRED and ITEMS. */
#include "gpu/kernels/offsets.h"
#include "gpu/kernels/report.h"

KERNEL(segment_arguments, 1) {
  const segment_arguments *a = &args;
  admit_next_kernel();
  i64 count = limited(a->count, &a->count_limit), rows = limited(a->rows, &a->report.rows_limit), bad = -1;
  i64 piece = (i64)1 << piece_log_of(a, rows);
  bool has_pieces = false;
  NO_UNROLL
  for (i64 first = (i64)block_index() * ITEMS * THREADS + thread_index(); first < count && bad < 0;
       first += (i64)block_count() * ITEMS * THREADS) {
    i64 before[ITEMS], begin[ITEMS], end[ITEMS];
    EACH (i, ITEMS) {
      i64 s = first + i * THREADS;
      before[i] = offset_at(PAIRED && s > 0 && s < count, a, a->ends, s - 1);
      begin[i] = offset_at(s < count, a, a->begins, s);
      end[i] = offset_at(s < count, a, a->ends, s);
    }
    EACH (k, ITEMS) {
      int i = ITEMS - 1 - k; /* so that the lowest bad position is the last to be noted */
      i64 position = (first + i * THREADS) << PAIRED;
      if (end[i] < begin[i] || end[i] > rows) bad = position + 1;
      if (begin[i] < before[i] || (u64)begin[i] > (u64)rows) bad = position;
      has_pieces |= (u64)end[i] - (u64)begin[i] > (u64)piece;
    }
  }
  if (vote(has_pieces) && lane_index() == 0) note_finding(a, FOUND_PIECES);
  if (bad < 0) return;
  note_bad(&a->report, bad);
  note_finding(a, FOUND_BAD);
}
