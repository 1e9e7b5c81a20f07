/* Where a segment's total goes: to the row of its own number, or, if the kernel SCATTERS, into the row that `targets`
   names. The old row is fetched before the total is computed, so that the two waits overlap. */
#ifndef SB_KERNELS_SEGMENT_TARGET_H
#define SB_KERNELS_SEGMENT_TARGET_H

#include "gpu/kernels/segment_step.h"

#define OLD_WORDS WORDS_OF(OUT_SIZE) /* of one element that is loaded alone */

typedef struct target {
  i64 row;
  u32 old[WIDE * OLD_WORDS];
} target;

INLINE bool is_kept(const worker *me, const target *t) { return !SCATTERS || (u64)t->row < (u64)me->a->target_rows; }

/* One that is not `wanted` must not be stored. */
INLINE target find_target(const worker *me, whole number, bool wanted) {
  target t = {SCATTERS ? offset_at(wanted, me->a, me->a->targets, number) : number, {0}};
  return t;
}

INLINE void fetch_old(const worker *me, target *t, bool wanted) {
  if (!SCATTERS) return;
  column_side out = column_of(me, &me->a->out, false, OUT_SIZE);
  const char *at = out.data + t->row * out.step;
  wanted = wanted && me->has_column && is_kept(me, t);
  if (OUT_VECTORS) load_pack(wanted, t->old, at, WIDE * OUT_SIZE, VECTOR_BYTES, HINT_NONE);
  EACH (w, OUT_VECTORS ? 0 : WIDE) {
    load_pack(wanted && is_within_row(me, w), t->old + w * OLD_WORDS, at + column_offset(&me->a->out, w, OUT_SIZE),
              OUT_SIZE, ALIGNMENT_OF(OUT), HINT_NONE);
  }
}

INLINE void store_total(const worker *me, const target *t, bundle total, bool is_empty) {
  datum results[WIDE];
  EACH (w, SCATTERS ? WIDE : 0) {
    datum old = OUT_VECTORS ? unpack_datum(t->old, w, OUT_SIZE) : unpack_datum(t->old + w * OLD_WORDS, 0, OUT_SIZE);
    total.of[w] = combine(accumulate(OUT, old, 0), total.of[w]);
  }
  EACH (w, WIDE) results[w] = is_empty && !SCATTERS ? result_of_none() : result_of(total.of[w]);
  if (is_kept(me, t)) store_row(me, t->row, results);
}

#endif
