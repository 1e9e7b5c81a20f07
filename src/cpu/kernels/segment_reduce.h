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
  element extreme = empty_result(OP, TYPE);
  return NAME(repeat)(&extreme);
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
  if (length <= 4 * LANES) {
    NAME(load_padded)(4, 2, x, in, length, ahead);
    return NAME(merge_last)(!IS_EXACT, 4, x, NULL, 0);
  }
  i64 before = (length - 1) / LANES & -GROUP;
  if (before && IS_EXACT) NAME(reduce_down)(in, VECTOR_BYTES, before, VECTOR_BYTES, ahead, subtrees);
  if (before && !IS_EXACT) NAME(reduce_run)(subtrees, in, before, ahead);
  NAME(load_padded)(GROUP, 0, x, in + before * VECTOR_BYTES, length - before * LANES, ahead);
  return NAME(merge_last)(!IS_EXACT, GROUP, x, subtrees, before);
}

/* Each segment becomes one vector, and LANES of those merge into a vector of their totals. */
INLINE void NAME(reduce_segments_along)(char *out, const ragged_tile t) {
  vec kept[LANES + 1], padding[LANES + 1], folded[LANES], x[LANES + 1];
  for (int length = 0; length <= LANES; length++) {
    kept[length] = words_before(length * WORDS, 0);
    padding[length] = length ? ~kept[length] & NAME(identity)() : NAME(repeat)(&t.empty);
  }
  const i64 *bounds = t.bounds;
  for (i64 done = 0; done < t.count; done += LANES) {
    i64 count = lesser(LANES, t.count - done);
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
    for (i64 j = count; j < LANES; j++) folded[j] = padding[0];
    UNROLLED for (int j = 0; j < LANES; j++) x[j] = folded[j];
    store(out + done * SIZE, NAME(canonical)(NAME(merge_last)(true, LANES, x, NULL, 0)));
  }
}

INLINE void NAME(reduce_segments_down)(char *out, const ragged_tile t) {
  i64 row_bytes = t.columns * SIZE;
  vec padding[2] = {NAME(identity)(), NAME(repeat)(&t.empty)}, x[GROUP], subtrees[TILE_LEVELS];
  for (i64 s = 0; s < t.count; s++, out += row_bytes) {
    i64 begin = t.bounds[s * t.step], length = t.bounds[s * t.step + 1] - begin;
    i64 before = greater(length - 1, 0) & -GROUP;
    const char *in = t.data + (begin - t.origin) * t.pitch, *filler = (const char *)&padding[length == 0];
    for (i64 at = 0; at < row_bytes; at += VECTOR_BYTES) {
      if (before) NAME(reduce_down)(in + at, t.pitch, before, VECTOR_BYTES, t.ahead, subtrees);
      UNROLLED for (i64 j = 0; j < GROUP; j++) {
        const char *row = either(j < length - before, in + at + (before + j) * t.pitch, filler);
        prefetch(row + t.ahead);
        x[j] = load(row);
      }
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
