/* Template: the scan of a tile. */

/* Scans x, which are vectors number `index` onward of their lines; `count` is a power of two that divides `index`. For
   each bit of `index`, `left` holds the subtree of that size to their left, and it is brought up to date. */
INLINE void NAME(scan_group)(bool along, int count, vec *x, vec *left, u64 index) {
  UNROLLED for (int j = 0; j < count; j++) x[j] = along ? NAME(scan_lanes)(x[j]) : x[j];
  const int levels = lowest_bit(count);
  UNROLLED for (int level = 0; level < levels; level++) {
    UNROLLED for (int j = 0; j < count; j++) {
      if (j >> level & 1) x[j] = NAME(combine)(NAME(carry_of)(along, x[(j >> level << level) - 1]), x[j]);
    }
  }
#if IS_EXACT /* one running total will do */
  if (index) {
    UNROLLED for (int j = 0; j < count; j++) x[j] = NAME(combine)(left[0], x[j]);
  }
  left[0] = NAME(carry_of)(along, x[count - 1]);
#else
  vec total = NAME(carry_of)(along, x[count - 1]);
  for (u64 rest = index; rest; rest &= rest - 1) {
    vec carry = left[lowest_bit(rest)];
    UNROLLED for (int j = 0; j < count; j++) x[j] = NAME(combine)(carry, x[j]);
  }
  int level = levels;
  for (; index >> level & 1; level++) total = NAME(combine)(left[level], total);
  left[level] = total;
#endif
}

INLINE void NAME(scan_along)(char *out, const char *in, i64 bytes, i64 ahead, vec *left) {
  vec x[GROUP];
  i64 done = 0;
  for (; done + (i64)sizeof x <= bytes; done += (i64)sizeof x) {
    NAME(load_group)(true, GROUP, x, in + done, VECTOR_BYTES, VECTOR_BYTES, ahead);
    NAME(scan_group)(true, GROUP, x, left, (u64)done / VECTOR_BYTES);
    UNROLLED for (i64 j = 0; j < GROUP; j++) store(out + done + j * VECTOR_BYTES, x[j]);
  }
  for (; done < bytes; done += VECTOR_BYTES) {
    NAME(load_group)(true, 1, x, in + done, 0, part_at(done, bytes), ahead);
    NAME(scan_group)(true, 1, x, left, (u64)done / VECTOR_BYTES);
    store(out + done, x[0]);
  }
}

INLINE void NAME(scan_down)(char *out, i64 out_pitch, const char *in, i64 pitch, i64 rows, int bytes, i64 ahead,
                            vec *left) {
  vec x[GROUP];
  i64 row = 0;
  for (; row + GROUP <= rows; row += GROUP) {
    NAME(load_group)(false, GROUP, x, in + row * pitch, pitch, bytes, ahead);
    NAME(scan_group)(false, GROUP, x, left, (u64)row);
    UNROLLED for (i64 j = 0; j < GROUP; j++) store(out + (row + j) * out_pitch, x[j]);
  }
  for (; row < rows; row++) {
    NAME(load_group)(false, 1, x, in + row * pitch, 0, bytes, ahead);
    NAME(scan_group)(false, 1, x, left, (u64)row);
    store(out + row * out_pitch, x[0]);
  }
}

static void NAME(scan)(char *out, i64 out_batch_stride, const block *tile, i64 ahead) {
  const block t = *tile;
  i64 row_bytes = t.shape[COLUMN] * SIZE;
  vec left[TILE_LEVELS];
  left[0] = (vec){0}; /* never read, which compilers cannot tell */
  for (i64 batch = 0; batch < t.shape[BATCH]; batch++, out += out_batch_stride) {
    const char *in = t.data + batch * t.strides[BATCH];
    if (t.shape[COLUMN] == 1) {
      NAME(scan_along)(out, in, t.shape[ROW] * SIZE, ahead, left);
      continue;
    }
    /* A row's last vector may spill into the next row. So it goes first, and the others overwrite what it spilt. */
    i64 last = (row_bytes - 1) & -VECTOR_BYTES;
    for (i64 done = -VECTOR_BYTES; done < last; done += VECTOR_BYTES) {
      i64 at = done < 0 ? last : done;
      NAME(scan_down)(out + at, row_bytes, in + at, t.strides[ROW], t.shape[ROW], part_at(at, row_bytes), ahead, left);
    }
  }
}
