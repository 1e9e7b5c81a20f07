/* Template: the scan of a tile. */

/* Scans x, which are vectors number `index` onward of their lines; `count` is a power of two that divides `index`. For
   each bit of `index`, `left` holds the subtree of that size to their left, and it is brought up to date. */
INLINE void NAME(scan_group)(bool along, const packing *packed, int count, vec *x, vec *left, u64 index) {
  if (along) NAME(scan_lanes_of)(count, x);
  if (packed) NAME(scan_packed)(packed, count, x);
  const int levels = lowest_bit(count);
  UNROLLED for (int level = 0; level < levels; level++) {
    UNROLLED for (int j = 0; j < count; j++) {
      if (j >> level & 1) x[j] = NAME(combine)(NAME(carry_of)(along, packed, x[(j >> level << level) - 1]), x[j]);
    }
  }
#if IS_EXACT /* one running total will do */
  if (index) {
    UNROLLED for (int j = 0; j < count; j++) x[j] = NAME(combine)(left[0], x[j]);
  }
  left[0] = NAME(carry_of)(along, packed, x[count - 1]);
#else
  vec total = NAME(carry_of)(along, packed, x[count - 1]);
  NAME(prepend)(count, x, (const char *)left, VECTOR_BYTES, index);
  int level = levels;
  for (; index >> level & 1; level++) total = NAME(combine)(left[level], total);
  left[level] = total;
#endif
}

/* Joining here, while the vectors are in registers, lets reads, arithmetic and writes overlap. */
INLINE void NAME(finish_group)(int count, vec *x, const scan_target *to, char *out, i64 pitch, int bytes, i64 phase) {
  if (STORED != TYPE || to->finish != UNJOINED) NAME(join_vectors)(count, x, to->left, phase);
  if (STORED != TYPE) {
    UNROLLED for (i64 j = 0; j < count; j++) NAME(store_stored)(out + j * pitch, x[j]);
  } else if (to->finish == STREAMED && bytes == VECTOR_BYTES) {
    UNROLLED for (i64 j = 0; j < count; j++) stream_vector(out + j * pitch, x[j]);
  } else if (to->finish == UNJOINED || bytes == VECTOR_BYTES) {
    UNROLLED for (i64 j = 0; j < count; j++) store(out + j * pitch, x[j]);
  } else {
    UNROLLED for (i64 j = 0; j < count; j++) store_part(out + j * pitch, x[j], bytes);
  }
}

#if defined HAS_STREAMING && defined HAS_PERMUTE && STORED == TYPE
/* Inlined, it would have too few registers on AVX2, and take twice as long. */
static __attribute__((noinline)) void NAME(scan_shifted)(const scan_target *to, const char *in, i64 bytes, i64 ahead,
                                                         vec *left) {
  shifter out;
  open_shifter(&out, to->data);
  vec x[GROUP];
  for (i64 done = 0; done < bytes; done += (i64)sizeof x) {
    NAME(load_group)(true, GROUP, x, in + done, VECTOR_BYTES, VECTOR_BYTES, ahead);
    NAME(scan_group)(true, NULL, GROUP, x, left, (u64)done / VECTOR_BYTES);
    const vec last = x[GROUP - 1];
    if (done + (i64)sizeof x == bytes && to->total) memcpy(to->total, (const char *)&last + VECTOR_BYTES - SIZE, SIZE);
    NAME(join_vectors)(GROUP, x, to->left, 0);
    shift_out(&out, to->data + done, x, !done);
  }
  close_shifter(&out, to->data + bytes);
}
#endif

/* These two return the last vector, before any join. */
INLINE vec NAME(scan_along)(const scan_target *to, char *out, const char *in, i64 bytes, i64 ahead, vec *left) {
  vec x[GROUP], last = {0};
  i64 done = 0;
  for (; done + (i64)sizeof x <= bytes; done += (i64)sizeof x) {
    NAME(load_group)(true, GROUP, x, in + IN_TILE(done), IN_TILE(VECTOR_BYTES), VECTOR_BYTES, ahead);
    NAME(scan_group)(true, NULL, GROUP, x, left, (u64)done / VECTOR_BYTES);
    last = x[GROUP - 1];
    NAME(finish_group)(GROUP, x, to, out + IN_TILE(done), IN_TILE(VECTOR_BYTES), VECTOR_BYTES, 0);
  }
  for (; done < bytes; done += VECTOR_BYTES) {
    NAME(load_group)(true, 1, x, in + IN_TILE(done), 0, part_at(done, bytes), ahead);
    NAME(scan_group)(true, NULL, 1, x, left, (u64)done / VECTOR_BYTES);
    last = x[0];
    NAME(finish_group)(1, x, to, out + IN_TILE(done), 0, part_at(done, bytes), 0);
  }
  return last;
}

/* The `bytes` that start `phase` bytes into each row. */
INLINE vec NAME(scan_down)(const scan_target *to, char *out, const char *in, i64 pitch, i64 rows, int bytes, i64 phase,
                           i64 ahead, vec *left) {
  vec x[GROUP], last = {0};
  i64 row = 0;
  in += IN_TILE(phase), out += IN_TILE(phase);
  for (; row + GROUP <= rows; row += GROUP) {
    NAME(load_group)(false, GROUP, x, in + row * pitch, pitch, bytes, ahead);
    NAME(scan_group)(false, NULL, GROUP, x, left, (u64)row);
    last = x[GROUP - 1];
    NAME(finish_group)(GROUP, x, to, out + row * to->pitch, to->pitch, bytes, phase);
  }
  if (WORDS == 1 && row + GROUP / 2 <= rows) { /* worth its code only where narrow types make the rows cheap to read */
    NAME(load_group)(false, GROUP / 2, x, in + row * pitch, pitch, bytes, ahead);
    NAME(scan_group)(false, NULL, GROUP / 2, x, left, (u64)row);
    NAME(finish_group)(GROUP / 2, x, to, out + row * to->pitch, to->pitch, bytes, phase);
    row += GROUP / 2;
  }
  for (; row < rows; row++) {
    NAME(load_group)(false, 1, x, in + row * pitch, 0, bytes, ahead);
    NAME(scan_group)(false, NULL, 1, x, left, (u64)row);
    last = x[0];
    NAME(finish_group)(1, x, to, out + row * to->pitch, 0, bytes, phase);
  }
  return last;
}

/* The target is dense, and each vector may spill into the place of the next. Returns the last row of the last vector.
 */
INLINE vec NAME(scan_narrow)(const packing *p, const scan_target *to, char *out, const char *in, i64 bytes, i64 ahead,
                             vec *left) {
  vec x[GROUP], last = {0};
  const i64 step = p->bytes, pitch = IN_TILE(step);
  const bool joins = STORED != TYPE;
  i64 index = 0;
  for (; (index + GROUP) * step <= bytes; index += GROUP) {
    NAME(load_group)(false, GROUP, x, in + index * pitch, pitch, p->bytes, ahead);
    NAME(scan_group)(false, p, GROUP, x, left, (u64)index);
    last = x[GROUP - 1];
    if (joins) NAME(join_vectors)(GROUP, x, to->left, 0);
    UNROLLED for (i64 j = 0; j < GROUP; j++) NAME(store_stored)(out + (index + j) * pitch, x[j]);
  }
  for (; index * step < bytes; index++) {
    NAME(load_group)(false, 1, x, in + index * pitch, 0, (int)lesser(step, bytes - index * step), ahead);
    NAME(scan_group)(false, p, 1, x, left, (u64)index);
    last = x[0];
    if (joins) NAME(join_vectors)(1, x, to->left, 0);
    NAME(store_stored)(out + index * pitch, x[0]);
  }
  return last_packed_row(p, last);
}

static void NAME(scan)(const scan_target *target, const block *tile, i64 ahead) {
  const scan_target to = *target;
  const block t = *tile;
  i64 row_bytes = t.shape[COLUMN] * SIZE;
  vec left[TILE_LEVELS];
  left[0] = (vec){0}; /* never read, which compilers cannot tell */
#if defined HAS_STREAMING && defined HAS_PERMUTE && STORED == TYPE
  if (to.finish == SHIFTED) {
    NAME(scan_shifted)(target, t.data, t.shape[ROW] * SIZE, ahead, left);
    return;
  }
#endif
  if (t.shape[COLUMN] > 1 && can_pack(&t, SIZE, IN_TILE(SIZE))) {
    packing packed = packing_for(row_bytes);
    for (i64 batch = 0; batch < t.shape[BATCH]; batch++) {
      vec end = NAME(scan_narrow)(&packed, &to, to.data + batch * to.batch_stride, t.data + batch * t.strides[BATCH],
                                  t.shape[ROW] * row_bytes, ahead, left);
      if (to.total) store_part(to.total, end, (int)row_bytes);
    }
    return;
  }
  for (i64 batch = 0; batch < t.shape[BATCH]; batch++) {
    const char *in = t.data + batch * t.strides[BATCH];
    char *out = to.data + batch * to.batch_stride;
    if (t.shape[COLUMN] == 1) {
      vec end = NAME(scan_along)(&to, out, in, t.shape[ROW] * SIZE, ahead, left);
      if (to.total) memcpy(to.total, (const char *)&end + (t.shape[ROW] - 1) % LANES * SIZE, SIZE);
      continue;
    }
    /* A row's last vector may spill into the next row. So it goes first, and the others overwrite what it spilt. */
    i64 last = (row_bytes - 1) & -VECTOR_BYTES;
    for (i64 done = -VECTOR_BYTES; done < last; done += VECTOR_BYTES) {
      i64 at = done < 0 ? last : done;
      int bytes = part_at(at, row_bytes);
      vec end = NAME(scan_down)(&to, out, in, t.strides[ROW], t.shape[ROW], bytes, at, ahead, left);
      if (to.total) store_part(to.total + at, end, bytes);
    }
  }
}
