/* Template: the reduction of a tile. */

/* Merges x, which are vectors number `index` onward; `count` is a power of two that divides `index`. */
INLINE void NAME(reduce_group)(bool along, int count, vec *x, vec *subtrees, i64 index) {
  int level = lowest_bit(count);
  UNROLLED for (int round = 1; round <= level; round++) {
    int pairs = count >> round;
    UNROLLED for (i64 j = 0; j < pairs; j++) x[j] = NAME(merge)(along, x[2 * j], x[2 * j + 1]);
  }
  vec total = x[0];
  for (; index >> level & 1; level++) total = NAME(merge)(along, subtrees[level], total);
  subtrees[level] = total;
}

/* Leaves one vector in `subtrees` for each bit of `count`. */
INLINE void NAME(reduce_vectors)(bool along, const packing *packed, vec *subtrees, const char *in, i64 pitch, i64 count,
                                 int bytes, i64 ahead) {
  vec x[GROUP];
  i64 done = 0;
  for (; done + GROUP <= count; done += GROUP) {
    NAME(load_group)(along, GROUP, x, in + done * pitch, pitch, bytes, ahead);
    if (packed) NAME(scan_packed)(packed, GROUP, x);
    NAME(reduce_group)(along, GROUP, x, subtrees, done);
  }
  for (; done < count; done++) {
    NAME(load_group)(along, 1, x, in + done * pitch, 0, bytes, ahead);
    if (packed) NAME(scan_packed)(packed, 1, x);
    NAME(reduce_group)(along, 1, x, subtrees, done);
  }
}

static void NAME(reduce_run)(vec *subtrees, const char *in, i64 vectors, i64 ahead) {
  NAME(reduce_vectors)(true, NULL, subtrees, in, IN_TILE(VECTOR_BYTES), vectors, VECTOR_BYTES, ahead);
}

static vec NAME(reduce_down)(const char *in, i64 pitch, i64 rows, int bytes, i64 ahead, vec *subtrees) {
  NAME(reduce_vectors)(false, NULL, subtrees, in, pitch, rows, bytes, ahead);
  vec total = subtrees[lowest_bit(rows)];
  for (i64 rest = rows & (rows - 1); rest; rest &= rest - 1) total = NAME(combine)(subtrees[lowest_bit(rest)], total);
  return total;
}

/* These give the tree of as many of the `rows` as their names allow, with no stack. */
INLINE vec NAME(reduce_2)(const char *in, i64 pitch, i64 rows, int bytes, i64 ahead) {
  vec x[2];
  NAME(load_group)(false, 1, x, in, 0, bytes, ahead);
  if (rows < 2) return x[0];
  NAME(load_group)(false, 1, x + 1, in + pitch, 0, bytes, ahead);
  return NAME(combine)(x[0], x[1]);
}

INLINE vec NAME(reduce_4)(const char *in, i64 pitch, i64 rows, int bytes, i64 ahead) {
  const vec left = NAME(reduce_2)(in, pitch, rows, bytes, ahead);
  return rows > 2 ? NAME(combine)(left, NAME(reduce_2)(in + 2 * pitch, pitch, rows - 2, bytes, ahead)) : left;
}

INLINE vec NAME(reduce_8)(const char *in, i64 pitch, i64 rows, int bytes, i64 ahead) {
  const vec left = NAME(reduce_4)(in, pitch, rows, bytes, ahead);
  return rows > 4 ? NAME(combine)(left, NAME(reduce_4)(in + 4 * pitch, pitch, rows - 4, bytes, ahead)) : left;
}

/* A scanned vector has its total in its last row, and from there on the lanes need not meet. */
INLINE vec NAME(reduce_narrow)(const packing *p, const char *in, i64 rows, i64 ahead, vec *subtrees) {
  i64 vectors = rows >> p->levels;
  u32 rest = (u32)(rows - (vectors << p->levels));
  vec total = {0};
  NAME(reduce_vectors)(false, p, subtrees, in, IN_TILE(p->bytes), vectors, p->bytes, ahead);
  if (rest) {
    total = NAME(load_stored)(in + vectors * IN_TILE(p->bytes), (int)(rest * p->row_words * 4));
    NAME(scan_packed)(p, 1, &total);
    total = repeat_packed_row(p, total, rest - 1);
  }
  for (i64 levels = vectors; levels; levels &= levels - 1) {
    vec subtree = last_packed_row(p, subtrees[lowest_bit(levels)]);
    total = rest || levels != vectors ? NAME(combine)(subtree, total) : subtree;
  }
  return total;
}

/* The tree of the first `lanes` lanes, in the first lane. */
INLINE vec NAME(reduce_lanes)(vec x, i64 lanes) {
  vec scanned = NAME(scan_lanes)(x), total = {0};
  UNROLLED for (int i = 0; i < WORDS; i++) total[i] = scanned[(lanes - 1) * WORDS + i];
  return total;
}

INLINE vec NAME(reduce_along)(const char *in, i64 length, i64 ahead, vec *subtrees) {
  i64 vectors = length / LANES, lanes = length % LANES;
  vec total = {0};
  if (vectors && IS_EXACT) { /* any order will do, so the lanes need not meet until the end */
    subtrees[0] = NAME(reduce_down)(in, IN_TILE(VECTOR_BYTES), vectors, VECTOR_BYTES, ahead, subtrees);
  } else if (vectors) {
    NAME(reduce_run)(subtrees, in, vectors, ahead);
  }
  if (lanes) {
    NAME(load_group)(true, 1, &total, in + vectors * IN_TILE(VECTOR_BYTES), 0, (int)(lanes * SIZE), ahead);
    total = NAME(reduce_lanes)(total, lanes);
  }
  i64 levels = IS_EXACT ? vectors != 0 : vectors;
  for (i64 rest = levels; rest; rest &= rest - 1) {
    vec subtree = NAME(reduce_lanes)(subtrees[lowest_bit(rest)], LANES);
    total = lanes || rest != levels ? NAME(combine)(subtree, total) : subtree;
  }
  return total;
}

#if OP == OP_SUM && VECTOR_BYTES == 64
/* The lines of a batch of LANES are padded to `vectors` each, with -0, which changes no sum. They are then subtrees of
   one run, and so merge into a vector of their totals. */
INLINE vec NAME(reduce_padded)(int vectors, const char *in, i64 pitch, int bytes, i64 ahead, vec *subtrees) {
  const vec zero = IS_INTEGER(TYPE) ? (vec){0} : (vec)(-(NAME(parts)){0});
  const int whole = vectors - 1, rest = bytes - whole * VECTOR_BYTES, count = (int)lesser(GROUP, LANES);
  const vec padding = ~words_before(rest / 4, 0) & zero;
  for (i64 line = 0; line < LANES; line += count) {
    vec lines[GROUP];
    UNROLLED for (int i = 0; i < count; i++, in += pitch) {
      vec x[4], last;
      NAME(load_group)(false, 1, &last, in + IN_TILE(whole * VECTOR_BYTES), 0, rest, ahead);
      x[vectors - 1] = last | padding;
      NAME(load_group)(true, vectors - 1, x, in, IN_TILE(VECTOR_BYTES), VECTOR_BYTES, ahead);
      if (vectors > 2) x[2] = NAME(merge)(true, x[2], vectors > 3 ? x[3] : zero);
      if (vectors > 1) x[0] = NAME(merge)(true, x[0], x[1]);
      lines[i] = vectors > 2 ? NAME(merge)(true, x[0], x[2]) : x[0];
    }
    NAME(reduce_group)(true, count, lines, subtrees, line);
  }
  return subtrees[lowest_bit(LANES)];
}

/* Lines of up to four vectors, of which there are at least LANES. The last batch of them overlaps the one before. */
static void NAME(reduce_short)(char *out, const block *t, i64 ahead, vec *subtrees) {
  const int bytes = (int)(t->shape[ROW] * SIZE), vectors = (int)divide_up(bytes, VECTOR_BYTES);
  const i64 lines = t->shape[BATCH], pitch = t->strides[BATCH];
  for (i64 done = 0; done < lines; done += LANES) {
    const i64 first = lesser(done, lines - LANES);
    const char *in = t->data + first * pitch;
    store(out + first * SIZE, vectors == 1   ? NAME(reduce_padded)(1, in, pitch, bytes, ahead, subtrees)
                              : vectors == 2 ? NAME(reduce_padded)(2, in, pitch, bytes, ahead, subtrees)
                              : vectors == 3 ? NAME(reduce_padded)(3, in, pitch, bytes, ahead, subtrees)
                                             : NAME(reduce_padded)(4, in, pitch, bytes, ahead, subtrees));
  }
}
#endif

static void NAME(reduce)(char *out, const block *tile, i64 ahead) {
  const block t = *tile;
  i64 batch = 0, rows = t.shape[ROW], row_bytes = t.shape[COLUMN] * SIZE;
  vec subtrees[TILE_LEVELS];
  if (t.shape[COLUMN] == 1 && is_power_of_two(rows) && t.strides[BATCH] == rows * IN_TILE(SIZE)) {
    /* These lines are subtrees of the run that they form, so LANES of them merge into a vector of their totals. */
    for (vec x[2]; rows == 2 && batch + LANES <= t.shape[BATCH]; batch += LANES) {
      NAME(load_group)(true, 2, x, t.data + batch * t.strides[BATCH], IN_TILE(VECTOR_BYTES), VECTOR_BYTES, ahead);
      store(out + batch * SIZE, NAME(merge)(true, x[0], x[1]));
    }
    for (; batch + LANES <= t.shape[BATCH]; batch += LANES) {
      NAME(reduce_run)(subtrees, t.data + batch * t.strides[BATCH], rows, ahead);
      store(out + batch * SIZE, subtrees[lowest_bit(rows)]);
    }
  }
#if OP == OP_SUM && VECTOR_BYTES == 64
  if (!batch && t.shape[COLUMN] == 1 && row_bytes * rows <= 4 * VECTOR_BYTES && t.shape[BATCH] >= LANES) {
    NAME(reduce_short)(out, &t, ahead, subtrees);
    return;
  }
#endif
  if (t.shape[COLUMN] > 1 && rows >= GROUP && can_pack(&t, SIZE, IN_TILE(SIZE))) {
    packing packed = packing_for(row_bytes);
    for (; batch < t.shape[BATCH]; batch++) {
      store(out + batch * row_bytes,
            NAME(reduce_narrow)(&packed, t.data + batch * t.strides[BATCH], rows, ahead, subtrees));
    }
  }
  for (; batch < t.shape[BATCH]; batch++) {
    const char *in = t.data + batch * t.strides[BATCH];
    if (t.shape[COLUMN] == 1) {
      store(out + batch * SIZE, NAME(reduce_along)(in, rows, ahead, subtrees));
      continue;
    }
    for (i64 at = 0; at < row_bytes; at += VECTOR_BYTES) {
      const char *top = in + IN_TILE(at);
      const int bytes = part_at(at, row_bytes);
      const vec total = rows < GROUP ? NAME(reduce_8)(top, t.strides[ROW], rows, bytes, ahead)
                                     : NAME(reduce_down)(top, t.strides[ROW], rows, bytes, ahead, subtrees);
      store(out + batch * row_bytes + at, total);
    }
  }
}
