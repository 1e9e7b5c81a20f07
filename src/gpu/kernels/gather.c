/* Gather. Settings: WORD, INDEX (its type), MODE and those of walk.h. An item is one word of WORD bytes; with WORD = 0
   the indices are only checked. */
#include "element/convert.h"
#include "element/index.h"
#include "gpu/kernels/report.h"
#include "gpu/kernels/walk.h"

enum { OF_OUT, OF_PARAMS, OF_INDICES, OF_POSITION };

INLINE void note_bad(const gather_arguments *a, item_number item) {
  if (!a->report.lowest_bad) return;
  point p = point_of(a->axes, item);
  u64 complement = ~(u64)(a->first_position + offset_of(a->axes, &p, OF_POSITION));
  if (complement > load_published(a->report.lowest_bad))
    atomic_max(a->report.lowest_bad, complement); /* most need no atomic */
}

KERNEL(gather_arguments, 1) {
  u32 indices[ITEMS][2] = {{0}}, words[ITEMS][4] = {{0}};
  distance from[ITEMS], to[ITEMS];
  bool exists[ITEMS];
  EACH (i, ITEMS) {
    point p = point_of(args.axes, item_of_thread(i));
    from[i] = offset_of(args.axes, &p, OF_PARAMS);
    to[i] = offset_of(args.axes, &p, OF_OUT);
    exists[i] = item_of_thread(i) < (item_number)args.items;
    const char *index = args.indices + offset_of(args.axes, &p, OF_INDICES);
    load_global_if(exists[i], indices[i], index, SIZE_OF(INDEX), INDEX_HINT);
  }

  u32 bad = 0;
  EACH (i, ITEMS) {
    i64 row = (i64)integer_of(INDEX, unpack(indices[i], 0, SIZE_OF(INDEX)));
    if (counts_from_end(MODE, row, args.rows)) row += args.rows;
    bool is_bad = is_bad_index(row, args.rows);
    if (is_bad) row = row_of_bad_index(MODE, row, args.rows);
    bad |= (u32)(is_bad && exists[i]) << i;
    const char *word = args.params + (distance)((item_number)from[i] + (item_number)row * (item_number)args.row_stride);
    if (WORD) load_global_if(exists[i] && (MODE >= INDEX_CLAMP || !is_bad), words[i], word, WORD, LOAD_HINT);
  }

  EACH (i, ITEMS) {
    if (WORD && exists[i]) store_global(args.out + to[i], words[i], WORD, STORE_HINT);
  }
  NO_UNROLL
  for (; bad; bad &= bad - 1) note_bad(&args, item_of_thread((int)lowest_bit(bad)));
  if (args.report.lowest_bad && block_count() == 1) { /* which saves a small call its second launch */
    sync_block();
    if (thread_index() == 0) report(&args.report);
  }
}
