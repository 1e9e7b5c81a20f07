/* What an index of a scatter means. It has been extended to 64 bits from `type`, an integer type or bool. */
#ifndef SB_ELEMENT_SCATTER_H
#define SB_ELEMENT_SCATTER_H

#include "element/index.h"

#define INDEX_BINS (-2) /* the mode of a weighted bincount: values past the end are dropped, and negative ones bad */

/* The row that it updates, or `rows` for none. */
INLINE i64 row_to_update(int mode, i64 index, i64 rows) {
  if (!is_bad_index(index, rows)) return index;
  return mode >= INDEX_CLAMP ? row_of_bad_index(mode, index, rows) : rows;
}

INLINE bool reports_indices(int mode) { return mode == INDEX_ERROR || mode == INDEX_BINS; }

INLINE bool is_reported(int mode, int type, i64 index, i64 rows) {
  return mode == INDEX_BINS ? IS_SIGNED(type) && index < 0 : mode == INDEX_ERROR && is_bad_index(index, rows);
}

/* A bincount's `count` is the largest of these. */
INLINE i64 bins_needed(int type, i64 index) {
  const u64 most = ~0ull >> 1;
  return IS_SIGNED(type) && index < 0 ? 0 : (u64)index < most ? index + 1 : (i64)most;
}

#endif
