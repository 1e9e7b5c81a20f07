/* Formulas: the small maps over an index that join sorts, runs and gathers into larger operations. */
#ifndef SB_ELEMENT_FORMULA_H
#define SB_ELEMENT_FORMULA_H

#include "element/index.h"
#include "element/limit.h"

/* What each does for an index i. Offsets that are searched never fall. */
#define FORMULA_CHECK_OFFSETS 0 /* i is bad if offsets[i] is outside [0, row_count] or below the one before it */
#define FORMULA_PACK 1          /* out[i] = rows[i] << shift | in[i]; outside the matrix, bad and row_count << shift */
#define FORMULA_UNPACK 2        /* out[i] = the low `shift` bits of in[i] */
#define FORMULA_COLUMN_KEYS 3   /* out[i] = in[i], but column_count if i is in no segment, or is bad by that bound */
#define FORMULA_BOUNDS 4        /* out[i] = how many offsets, which may be keys, are below (first_row + i) << shift */
#define FORMULA_SPREAD 5        /* if i is in segment s < row_count, out[positions[i]] = order[s] */
#define FORMULA_DESCRIBE 6      /* of segment s = order[i]: its first position in out[i], length, rank and value */
#define FORMULA_MOVE 7          /* values[i] = in[positions[i]], unless that position is negative */
#define FORMULA_REPORT 8        /* has one index, and gives `first_bad` as the bad one */
#define FORMULA_COUNT 9         /* out[i] = first_row + i, plus in[0] if that is given and positive */
#define FORMULA_PLACE 10        /* out[i] = first_row + the row and column of the position out[i], times `steps` */

/* A vector. One that is not given has length 0: as `positions` or `order`, it maps each index to itself. */
typedef struct formula_vector {
  char *data;
  i64 length, step;
  int type; /* i32, u32, i64 or u64, unless its elements are only moved */
} formula_vector;

typedef struct formula {
  formula_vector out, lengths, ranks, values; /* written as far as they reach */
  formula_vector in, rows, offsets, positions, order;
  size_limit offsets_limit; /* of those that are searched; a segment's end is read even if it lies beyond */
  const i64 *first_bad;     /* NULL, or what an earlier formula found: unless that is -1, nothing is in a segment */
  i64 row_count, column_count, first_row;
  i64 steps[2];
  int shift;
  int width, word; /* bytes in an element of `values`, and in one access to it: 1, 2, 4 or 8 */
  int team_log;    /* in FORMULA_MOVE, 2^team_log indices share an element */
} formula;

INLINE i64 load_entry(const formula_vector *v, i64 i) {
  const char *at = v->data + i * v->step;
  return v->type == TYPE_I32 ? *(const i32 *)at : v->type == TYPE_U32 ? (i64)(*(const u32 *)at) : *(const i64 *)at;
}

INLINE i64 mapped_by(const formula_vector *v, i64 i) { return v->length ? load_entry(v, i) : i; }

INLINE void store_entry(const formula_vector *v, i64 i, i64 x) {
  if (i >= v->length) return;
  if (v->type == TYPE_I32 || v->type == TYPE_U32) {
    *(u32 *)(v->data + i * v->step) = (u32)x;
  } else {
    *(i64 *)(v->data + i * v->step) = x;
  }
}

/* values[to] = in[from], or every `team`-th word of it. */
INLINE void move_value(const formula *f, i64 to, i64 from, int member, int team) {
  char *out = f->values.data + to * f->values.step;
  const char *in = f->in.data + from * f->in.step;
  for (int at = member * f->word; at < f->width; at += team * f->word) {
    if (f->word == 8) {
      *(u64 *)(out + at) = *(const u64 *)(in + at);
    } else if (f->word == 4) {
      *(u32 *)(out + at) = *(const u32 *)(in + at);
    } else if (f->word == 2) {
      *(u16 *)(out + at) = *(const u16 *)(in + at);
    } else {
      out[at] = in[at];
    }
  }
}

/* Follows rising keys through the offsets. It gallops, so that a long row or many empty ones cost a logarithm. */
typedef struct offset_cursor {
  i64 below, length;
  i64 leap; /* a power of two: the first search starts with a long one */
} offset_cursor;

INLINE bool can_leap(const formula *f, const offset_cursor *c, u64 key) {
  return c->below + c->leap <= c->length && (u64)load_entry(&f->offsets, c->below + c->leap - 1) < key;
}

INLINE i64 count_offsets_below(const formula *f, offset_cursor *c, u64 key) {
  for (; can_leap(f, c, key); c->leap *= 2) c->below += c->leap;
  while (c->leap > 1) {
    c->leap /= 2;
    c->below += can_leap(f, c, key) ? c->leap : 0;
  }
  return c->below;
}

/* These three say whether i is bad. */
INLINE bool check_offset_at(const formula *f, i64 i) {
  i64 offset = load_entry(&f->offsets, i);
  return (u64)offset > (u64)f->row_count || (i && offset < load_entry(&f->offsets, i - 1));
}

INLINE bool pack_coordinates(const formula *f, i64 i) {
  i64 row = load_entry(&f->rows, i), column = load_entry(&f->in, i);
  bool bad = is_bad_index(row, f->row_count) || is_bad_index(column, f->column_count);
  store_entry(&f->out, i, (i64)(bad ? (u64)f->row_count << f->shift : (u64)row << f->shift | (u64)column));
  return bad;
}

INLINE bool make_column_key(const formula *f, i64 i, bool trusted) {
  bool inside = trusted && i >= load_entry(&f->offsets, 0) && i < load_entry(&f->offsets, f->offsets.length - 1);
  i64 column = load_entry(&f->in, i);
  bool bad = is_bad_index(column, f->column_count);
  store_entry(&f->out, i, inside && !bad ? column : f->column_count);
  return inside && bad;
}

/* Goes on to the end of i's segment, or to `end`, and returns the last index that it did. */
INLINE i64 spread_segment(const formula *f, offset_cursor *c, i64 i, i64 end, i64 stride) {
  i64 segment = count_offsets_below(f, c, (u64)i + 1) - 1;
  if (is_bad_index(segment, f->row_count)) return i;
  i64 label = mapped_by(&f->order, segment), next = load_entry(&f->offsets, segment + 1);
  for (end = next < end ? next : end; i < end; i += stride) store_entry(&f->out, mapped_by(&f->positions, i), label);
  return i - stride;
}

INLINE void describe_segment(const formula *f, i64 i) {
  i64 segment = mapped_by(&f->order, i), begin = load_entry(&f->offsets, segment);
  if (i < f->out.length) store_entry(&f->out, i, load_entry(&f->positions, begin));
  if (i < f->lengths.length) store_entry(&f->lengths, i, load_entry(&f->offsets, segment + 1) - begin);
  if (i < f->values.length) move_value(f, i, begin, 0, 1);
  store_entry(&f->ranks, segment, i);
}

INLINE void move_from_position(const formula *f, i64 i) {
  i64 to = i >> f->team_log, from = load_entry(&f->positions, to);
  if (from >= 0) move_value(f, to, from, (int)(i - (to << f->team_log)), 1 << f->team_log);
}

INLINE i64 first_number(const formula *f) {
  i64 added = f->in.length ? load_entry(&f->in, 0) : 0;
  return f->first_row + (added > 0 ? added : 0);
}

INLINE i64 place_of(const formula *f, i64 position) {
  i64 row = position / f->column_count;
  return f->first_row + row * f->steps[0] + (position - row * f->column_count) * f->steps[1];
}

/* Does every `stride`-th index from `begin` up to `end`, and returns the lowest bad one, or -1. `kind` is a constant.
 */
INLINE i64 evaluate_formula(int kind, const formula *f, i64 begin, i64 end, i64 stride) {
  if (kind == FORMULA_REPORT) return *f->first_bad;
  bool trusted = !f->first_bad || *f->first_bad < 0;
  offset_cursor c = {0, limited(f->offsets.length, &f->offsets_limit), 1};
  if (kind == FORMULA_BOUNDS || kind == FORMULA_SPREAD) {
    if (!trusted) return -1;
    while (c.leap <= c.length) c.leap *= 2;
  }
  i64 lowest_bad = -1;
  for (i64 i = begin; i < end; i += stride) {
    bool bad = false;
    if (kind == FORMULA_CHECK_OFFSETS) bad = check_offset_at(f, i);
    if (kind == FORMULA_PACK) bad = pack_coordinates(f, i);
    if (kind == FORMULA_UNPACK) store_entry(&f->out, i, load_entry(&f->in, i) & (i64)((1ull << f->shift) - 1));
    if (kind == FORMULA_COLUMN_KEYS) bad = make_column_key(f, i, trusted);
    if (kind == FORMULA_BOUNDS)
      store_entry(&f->out, i, count_offsets_below(f, &c, (u64)(f->first_row + i) << f->shift));
    if (kind == FORMULA_SPREAD) i = spread_segment(f, &c, i, end, stride);
    if (kind == FORMULA_DESCRIBE) describe_segment(f, i);
    if (kind == FORMULA_MOVE) move_from_position(f, i);
    if (kind == FORMULA_COUNT) store_entry(&f->out, i, first_number(f) + i);
    if (kind == FORMULA_PLACE) store_entry(&f->out, i, place_of(f, load_entry(&f->out, i)));
    if (bad && lowest_bad < 0) lowest_bad = i;
  }
  return lowest_bad;
}

#endif
