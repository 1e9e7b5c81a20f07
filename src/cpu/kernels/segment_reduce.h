/* Template: the reduction of many segments. Padding with an exact identity changes no tree, so a segment's last rows
   are read as a whole vector or group, whatever their number, and no branch depends on it. */

#if OP == OP_PROD && IS_COMPLEX(TYPE) /* which has no exact identity */

static void NAME(reduce_segments)(char *out, const ragged_tile *tile) {
  const ragged_tile t = *tile;
  i64 row_bytes = t.columns * SIZE;
  vec empty = NAME(repeat)(&t.empty), subtrees[TILE_LEVELS];
  for (i64 s = 0; s < t.count; s++, out += row_bytes) {
    i64 begin = t.bounds[s * t.step], length = t.bounds[s * t.step + 1] - begin;
    const char *in = t.data + (begin - t.origin) * t.pitch;
    for (i64 at = 0; at < row_bytes; at += VECTOR_BYTES) {
      vec total = !length          ? empty
                  : t.columns == 1 ? NAME(reduce_along)(in, length, t.ahead, subtrees)
                                   : NAME(reduce_down)(in + at, t.pitch, length, VECTOR_BYTES, t.ahead, subtrees);
      store(out + at, NAME(canonical)(total));
    }
  }
}

#else

INLINE vec NAME(identity)(void) {
  NAME(parts) zero = {0};
  if (OP == OP_SUM) return (vec)-zero; /* -0, because -0 + +0 would lose the sign */
  if (OP == OP_PROD) return (vec)(zero + 1);
  element empty = empty_result(OP, TYPE);
  return NAME(repeat)(&empty);
}

/* Merges a segment's last `count` vectors, and then the subtrees of the `before` that precede them. */
INLINE vec NAME(merge_last)(bool along, int count, vec *x, const vec *subtrees, i64 before) {
  vec last[TILE_LEVELS];
  NAME(reduce_group)(along, count, x, last, 0);
  vec total = last[lowest_bit(count)];
  for (; before; before &= before - 1) total = NAME(merge)(along, subtrees[lowest_bit(before)], total);
  return total;
}

/* `count` vectors of a line that has only `length` elements left, more than `whole` vectors' worth. */
INLINE void NAME(load_padded)(int count, int whole, vec *x, const char *in, i64 length, i64 ahead) {
  NAME(load_group)(true, count, x, in, VECTOR_BYTES, VECTOR_BYTES, ahead);
  UNROLLED for (int j = whole; j < count; j++) {
    x[j] = choose(words_before((int)length * WORDS, j * VECTOR_WORDS), x[j], NAME(identity)());
  }
}

/* For a segment of more than two vectors: a vector whose lanes have the same tree. */
__attribute__((noinline)) static vec NAME(fold_segment)(const char *in, i64 length, i64 ahead) {
  vec x[GROUP], subtrees[TILE_LEVELS];
  if (length <= SEGMENT_GROUP * LANES) {
    NAME(load_padded)(SEGMENT_GROUP, 2, x, in, length, ahead);
    return NAME(merge_last)(!IS_EXACT, SEGMENT_GROUP, x, NULL, 0);
  }
  i64 before = (length - 1) / LANES & -GROUP;
  if (before && IS_EXACT) NAME(reduce_down)(in, VECTOR_BYTES, before, VECTOR_BYTES, ahead, subtrees);
  if (before && !IS_EXACT) NAME(reduce_run)(subtrees, in, before, ahead);
  NAME(load_padded)(GROUP, 0, x, in + before * VECTOR_BYTES, length - before * LANES, ahead);
  return NAME(merge_last)(!IS_EXACT, GROUP, x, subtrees, before);
}

/* Merges each LANES vectors into one of their totals. Level by level, since each merge waits long for the one before.
 */
INLINE void NAME(total_lanes)(char *out, vec *x, i64 count) {
  for (i64 vectors = count / 2; vectors * LANES >= count; vectors /= 2) {
    for (i64 j = 0; j < vectors; j++) x[j] = NAME(merge)(true, x[2 * j], x[2 * j + 1]);
  }
  for (i64 j = 0; j < count / LANES; j++) store(out + j * VECTOR_BYTES, NAME(canonical)(x[j]));
}

/* Each segment becomes one vector first. */
INLINE void NAME(reduce_segments_along)(char *out, const ragged_tile t) {
  vec kept[LANES + 1], padding[LANES + 1], folded[FOLDED_SEGMENTS], x[2];
  for (int length = 0; length <= LANES; length++) {
    kept[length] = words_before(length * WORDS, 0);
    padding[length] = length ? ~kept[length] & NAME(identity)() : NAME(repeat)(&t.empty);
  }
  const i64 *bounds = t.bounds;
  for (i64 done = 0; done < t.count; done += FOLDED_SEGMENTS) {
    i64 count = lesser(FOLDED_SEGMENTS, t.count - done);
    for (i64 j = 0; j < count; j++, bounds += t.step) {
      const char *in = t.data + (bounds[0] - t.origin) * SIZE;
      i64 length = bounds[1] - bounds[0];
      if (length <= LANES) {
        prefetch(in + t.ahead);
        folded[j] = (load(in) & kept[length]) | padding[length];
      } else if (length <= 2 * LANES) {
        NAME(load_group)(true, 2, x, in, VECTOR_BYTES, VECTOR_BYTES, t.ahead);
        folded[j] = NAME(merge)(!IS_EXACT, x[0], (x[1] & kept[length - LANES]) | padding[length - LANES]);
      } else {
        folded[j] = NAME(fold_segment)(in, length, t.ahead);
      }
    }
    for (; count % LANES; count++) folded[count] = padding[0];
    NAME(total_lanes)(out + done * SIZE, folded, count);
  }
}

/* `count` rows of which only the first `rest` exist. The first is read in any case. */
INLINE void NAME(load_padded_rows)(int count, vec *x, const char *in, const ragged_tile *t, i64 rest, vec padding) {
  const i32 *present = first_rows(rest);
  UNROLLED for (i64 j = 0; j < count; j++) {
    if (j) in += t->pitch & present[j];
    prefetch(in + t->ahead);
    x[j] = choose((vec){0} + (u32)present[j], load(in), padding);
  }
}

INLINE void NAME(reduce_segments_down)(char *out, const ragged_tile t) {
  i64 row_bytes = t.columns * SIZE;
  vec padding[2] = {NAME(identity)(), NAME(repeat)(&t.empty)}, x[GROUP], subtrees[TILE_LEVELS];
  for (i64 s = 0; s < t.count; s++, out += row_bytes) {
    i64 begin = t.bounds[s * t.step], length = t.bounds[s * t.step + 1] - begin;
    const char *in =
        t.data + ((begin - t.origin) * t.pitch & *first_rows(length)); /* an empty one may be past the end */
    if (length <= SEGMENT_GROUP) {
      for (i64 at = 0; at < row_bytes; at += VECTOR_BYTES) {
        NAME(load_padded_rows)(SEGMENT_GROUP, x, in + at, &t, length, padding[length == 0]);
        store(out + at, NAME(canonical)(NAME(merge_last)(false, SEGMENT_GROUP, x, NULL, 0)));
      }
      continue;
    }
    i64 before = (length - 1) & -GROUP;
    for (i64 at = 0; at < row_bytes; at += VECTOR_BYTES) {
      if (before) NAME(reduce_down)(in + at, t.pitch, before, VECTOR_BYTES, t.ahead, subtrees);
      NAME(load_padded_rows)(GROUP, x, in + at + before * t.pitch, &t, length - before, padding[0]);
      store(out + at, NAME(canonical)(NAME(merge_last)(false, GROUP, x, subtrees, before)));
    }
  }
}

static void NAME(reduce_segments)(char *out, const ragged_tile *tile) {
  if (tile->columns == 1) {
    NAME(reduce_segments_along)(out, *tile);
  } else {
    NAME(reduce_segments_down)(out, *tile);
  }
}

#endif
