/* Gather. Settings: WORD, PACK, INDEX (its type), MODE, LIMITED, STRIP_AXIS and those of walk.h. An item is PACK words
   of WORD bytes; with WORD = 0 the indices are only checked. A pack is aligned to the output's memory, so a row's first
   and last may be cut. A STRIP_AXIS counts pieces of the last axis, and the last piece may be cut. */
#include "element/convert.h"
#include "element/index.h"
#include "gpu/kernels/report.h"
#include "gpu/kernels/walk.h"

enum { OF_OUT, OF_PARAMS, OF_INDICES, OF_POSITION };

/* Moves an item back to its aligned pack. Returns a bit for each of its words that is in the row. */
INLINE u32 align_pack(const gather_arguments *a, const point *p, distance *from, distance *to) {
  if (PACK == 1) return 1;
  int skew = (int)((u32)(u64)(a->out + *to) / GREATER(WORD, 1) % PACK);
  *from -= skew * WORD;
  *to -= skew * WORD;
  distance first = (distance)(p->at[RANK - 1] * PACK) - skew, left = (distance)a->columns - first;
  return ((1u << LESSER(GREATER(left, 0), PACK)) - 1) & ~0u << GREATER(-first, 0);
}

INLINE void store_words(char *at, u32 (*words)[4], u32 present) {
  if (PACK > 1 && present == (1u << PACK) - 1) {
    u32 whole[4] = {0};
    EACH (k, PACK) whole[k * WORD / 4] |= words[k][0] << k * WORD % 4 * 8;
    store_global(at, whole, PACK * WORD, STORE_HINT);
  } else {
    EACH (k, PACK) {
      if (present >> k & 1) store_global(at + k * WORD, words[k], WORD, STORE_HINT);
    }
  }
}

INLINE void gather_items(const gather_arguments *a, u32 block) {
  u32 indices[ITEMS][2] = {{0}}, words[ITEMS][PACK][4] = {{{0}}}, present[ITEMS];
  distance from[ITEMS], to[ITEMS];
  bool exists[ITEMS];
  EACH (i, ITEMS) {
    point p = point_of(a->axes, item_of_block(block, i));
    from[i] = offset_of(a->axes, &p, OF_PARAMS);
    to[i] = offset_of(a->axes, &p, OF_OUT);
    present[i] = align_pack(a, &p, &from[i], &to[i]);
    exists[i] = item_of_block(block, i) < (item_number)a->items;
#if STRIP_AXIS >= 0
    exists[i] &=
        p.at[STRIP_AXIS] * (item_number)a->axes[RANK - 1].length.value + p.at[RANK - 1] < (item_number)a->columns;
#endif
    const char *index = a->indices + offset_of(a->axes, &p, OF_INDICES);
    load_global_if(exists[i], indices[i], index, SIZE_OF(INDEX), INDEX_HINT);
  }

  u32 bad = 0;
  EACH (i, ITEMS) {
    i64 row = (i64)integer_of(INDEX, unpack(indices[i], 0, SIZE_OF(INDEX)));
    if (counts_from_end(MODE, row, a->rows)) row += a->rows;
    bool is_bad = is_bad_index(row, a->rows);
    bool has_row = !is_bad || (MODE >= INDEX_CLAMP && (!LIMITED || a->rows));
    if (is_bad && has_row) row = row_of_bad_index(MODE, row, a->rows);
    bad |= ANEW((u32)(is_bad && exists[i])) << i;
    const char *word = a->params + (distance)((item_number)from[i] + (item_number)row * (item_number)a->row_stride);
    EACH (k, WORD ? PACK : 0)
      load_global_if(exists[i] && has_row && present[i] >> k & 1, words[i][k], word + k * WORD, WORD, LOAD_HINT);
  }

  EACH (i, ITEMS) {
    if (WORD && exists[i]) store_words(a->out + to[i], words[i], present[i]);
  }
  NO_UNROLL
  for (; bad && a->report.lowest_bad; bad &= bad - 1) {
    point p = point_of(a->axes, item_of_block(block, (int)lowest_bit(bad)));
    note_bad(&a->report, a->first_position + offset_of(a->axes, &p, OF_POSITION));
  }
}

KERNEL(gather_arguments, 1) {
#if LIMITED
  gather_arguments cut = args;
  cut.rows = limited(args.rows, &args.report.rows_limit);
  cut.items = limited(args.items, &args.axis_limit);
#if CUT_AXIS > 0
  cut.axes[CUT_AXIS].length.value = (u64)(capped_length(*args.axis_limit.at, args.axis_limit.most) * args.axis_scale);
#endif
  NO_UNROLL
  for (u32 block = block_index(); (i64)block * ITEMS * THREADS < cut.items; block += block_count()) {
    gather_items(&cut, block);
  }
#else
  gather_items(&args, block_index());
#endif
  if (args.report.lowest_bad && block_count() == 1) { /* which saves a small call its second launch */
    sync_block();
    if (thread_index() == 0) report(&args.report);
  }
}
