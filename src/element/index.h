/* The index modes. */
#ifndef SB_ELEMENT_INDEX_H
#define SB_ELEMENT_INDEX_H

#include "element/types.h"

INLINE bool is_bad_index(i64 index, i64 rows) { return (u64)index >= (u64)rows; }

INLINE bool counts_from_end(int mode, i64 index, i64 rows) {
  return mode == INDEX_FROM_END && index < 0 && index >= -rows;
}
INLINE bool is_error_mode(int mode) { return mode == INDEX_ERROR || mode == INDEX_FROM_END; }

/* The row that a bad index names, or -1 for none. Clamping and wrapping need rows > 0. */
INLINE i64 row_of_bad_index(int mode, i64 index, i64 rows) {
  if (mode == INDEX_CLAMP) return index < 0 ? 0 : rows - 1;
  if (mode != INDEX_WRAP) return -1;
  if (index < 0 && index >= -rows) return index + rows; /* counting from the end is common, and division is slow */
  i64 rest = index % rows;
  return rest < 0 ? rest + rows : rest;
}

/* The same for the bits of an index of `type`. A u64 from 2^63 on only looks negative. */
INLINE i64 row_of_bad_bits(int mode, int type, i64 bits, i64 rows) {
  if (type != TYPE_U64) return row_of_bad_index(mode, bits, rows);
  return mode == INDEX_CLAMP ? rows - 1 : mode == INDEX_WRAP ? (i64)((u64)bits % (u64)rows) : -1;
}

#endif
