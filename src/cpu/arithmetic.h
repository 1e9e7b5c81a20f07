/* How an operator's elements are combined: by the kernels of its own combiner, or by calls of its loop. */
#ifndef SB_CPU_ARITHMETIC_H
#define SB_CPU_ARITHMETIC_H

#include "cpu/looped.h"
#include "element/empty.h"

typedef struct arithmetic {
  const combiner *combiner; /* NULL if the operator is looped */
  looped_operator looped;
  int entry_type; /* elements become this first, where going straight to `type` would skip a wrap or a test for zero */
  int type;
} arithmetic;

INLINE arithmetic looped_arithmetic(const kernels *k, int op, int type) {
  if (op == OP_LOGSUMEXP) return (arithmetic){NULL, k->logsumexp[type == TYPE_F64], type, type};
  /* The way from bool to u8 makes each a 0 or a 1. */
  return (arithmetic){NULL, {find_operator(op), k->tidy}, type, type == TYPE_BOOL ? TYPE_U8 : type};
}

/* `type` is that of the results. Below 4 bytes, a wider type gives the same results. */
INLINE arithmetic arithmetic_for(const kernels *k, int op, int type) {
  if (op >= OP_COUNT) return looped_arithmetic(k, op, ACCUMULATOR_OF(type));
  int wide = SIZE_OF(type) >= 4 ? type : IS_HALF(type) ? TYPE_F32 : TYPE_I32;
  if (type == TYPE_BOOL) op = op == OP_SUM ? OP_MAX : op == OP_PROD ? OP_MIN : op;
  bool enters_as_is = type == TYPE_BOOL || (IS_INTEGER(type) && (op == OP_MIN || op == OP_MAX));
  return (arithmetic){k->combiners[wide][op], {NULL}, enters_as_is ? type : wide, wide};
}

/* For elements that keep their width. Its combiner is NULL if there is none. */
INLINE arithmetic narrow_arithmetic(const kernels *k, int op, int type) {
  return (arithmetic){
      op > 0 && op < OP_COUNT && is_number(type) ? k->narrow_combiners[type][op] : NULL, {NULL}, type, type};
}

/* For tiles of `type` that the kernels of `a` could take without a conversion first. Its combiner is NULL if not. */
INLINE arithmetic widening_arithmetic(const kernels *k, const arithmetic *a, int type) {
  const bool widens = IS_HALF(type) && a->combiner == k->combiners[TYPE_F32][OP_SUM];
  return (arithmetic){widens ? k->half_sums[type - TYPE_F16] : NULL, {NULL}, type, type};
}

INLINE bool is_narrow(const arithmetic *a) { return a->combiner && SIZE_OF(a->type) < 4; }

/* A strip's or a window's bytes are shifted right by this; see RACK_BYTES. */
INLINE int narrowing_of(const arithmetic *a) { return !a->combiner; }

INLINE bool is_locating(int op) { return op == OP_ARGMIN || op == OP_ARGMAX; }

/* The same for any operator of a task. Positions are found among the input's own values. */
INLINE arithmetic arithmetic_between(const kernels *k, int op, int out_type, int in_type) {
  if (!is_locating(op)) return arithmetic_for(k, op, out_type);
  return arithmetic_for(k, op == OP_ARGMIN ? OP_MIN : OP_MAX, in_type);
}

/* The empty result of `out_type`, as a combiner holds it. A looped operator has its definition's identity instead. */
INLINE element empty_in(const arithmetic *a, int op, int out_type) {
  return a->combiner ? convert(a->type, out_type, empty_result(op, out_type)) : element_of(0, 0);
}

/* ---- a combiner's kernels, for any operator ---- */

INLINE void scan_with(const arithmetic *a, const scan_target *target, const block *tile, i64 ahead) {
  a->combiner ? a->combiner->scan(target, tile, ahead) : looped_scan(&a->looped, target, tile, ahead);
}

INLINE void reduce_with(const arithmetic *a, char *out, const block *tile, i64 ahead) {
  a->combiner ? a->combiner->reduce(out, tile, ahead) : looped_reduce(&a->looped, out, tile, ahead);
}

INLINE void join_with(const arithmetic *a, char *out, const char *in, i64 bytes, const left_subtrees *left) {
  a->combiner ? a->combiner->join(out, in, bytes, left) : looped_join(&a->looped, out, in, bytes, left);
}

INLINE void reduce_segments_with(const arithmetic *a, char *out, const ragged_tile *tile) {
  a->combiner ? a->combiner->reduce_segments(out, tile) : looped_reduce_segments(&a->looped, out, tile);
}

INLINE void scan_segments_with(const arithmetic *a, char *out, const ragged_tile *tile, bool exclusive) {
  a->combiner ? a->combiner->scan_segments(out, tile, exclusive)
              : looped_scan_segments(&a->looped, out, tile, exclusive);
}

#endif
