/* The tiles of long lines. Settings: SEGMENTED, and FAR if a line may have 2^30 keys. */
#ifndef SB_KERNELS_SORT_TILES_H
#define SB_KERNELS_SORT_TILES_H

#include "gpu/kernels/sort_keys.h"

INLINE u32 tiles_of_row(const sort_arguments *a) {
  return (u32)(((amount)limited(a->length, &a->length_limit) + a->tile - 1) / a->tile);
}

INLINE u32 tile_count(const sort_arguments *a) {
  return SEGMENTED ? (u32)a->ledger->long_lines : (u32)limited(a->rows, &a->rows_limit) * tiles_of_row(a);
}

INLINE u32 line_number(const sort_arguments *a, u32 tile) {
  return SEGMENTED ? a->line_of_tile[tile] : tile / tiles_of_row(a);
}

INLINE long_line line_numbered(const sort_arguments *a, u32 number) {
  if (SEGMENTED) return a->long_lines[number];
  long_line row = {number * a->length, limited(a->length, &a->length_limit), number * tiles_of_row(a)};
  return row;
}

INLINE amount *bases_of(const sort_arguments *a, u32 line, u32 digit) {
  return (amount *)a->bases + ((u64)line * a->digits + digit) * DIGIT_VALUES;
}

#endif
