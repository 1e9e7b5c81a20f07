/* Template: the scan of many segments. No result depends on what follows it, so a segment's last rows are scanned as a
   whole vector or group, whatever their number. The next segment overwrites the excess. */

INLINE void NAME(scan_vectors)(int count, char *out, const char *in, i64 ahead, vec *left, u64 index) {
  vec x[GROUP];
  NAME(load_group)(true, count, x, in, VECTOR_BYTES, VECTOR_BYTES, ahead);
  NAME(scan_group)(true, NULL, count, x, left, index);
  UNROLLED for (i64 j = 0; j < count; j++) store(out + j * VECTOR_BYTES, NAME(canonical)(x[j]));
}

INLINE void NAME(scan_segments_along)(char *out, const ragged_tile t, bool exclusive, vec *left) {
  for (i64 s = 0; s < t.count; s++) {
    i64 begin = t.bounds[s * t.step], length = t.bounds[s * t.step + 1] - begin;
    const char *in = t.data + (begin - t.origin) * SIZE;
    char *to = out + (begin - t.origin) * SIZE;
    if (exclusive) {
      memcpy(to, &t.empty, SIZE);
      to += SIZE;
    }
    if (length <= LANES) {
      NAME(scan_vectors)(1, to, in, t.ahead, left, 0);
    } else if (length <= 2 * LANES) {
      NAME(scan_vectors)(2, to, in, t.ahead, left, 0);
    } else {
      for (i64 at = 0; at < length * SIZE; at += SEGMENT_GROUP * VECTOR_BYTES) {
        NAME(scan_vectors)(SEGMENT_GROUP, to + at, in + at, t.ahead, left, (u64)at / VECTOR_BYTES);
      }
    }
  }
}

/* Beyond the `rest` rows that are left, the last is read again, and the results go to `spare`. */
INLINE void NAME(scan_rows)(char *out, i64 out_pitch, const char *in, const ragged_tile *t, i64 rest, vec *left,
                            u64 index, vec *spare) {
  const i32 *present = first_rows(rest);
  vec x[SEGMENT_GROUP];
  UNROLLED for (i64 j = 0; j < SEGMENT_GROUP; j++) {
    if (j) in += t->pitch & present[j];
    prefetch(in + t->ahead);
    x[j] = load(in);
  }
  NAME(scan_group)(false, NULL, SEGMENT_GROUP, x, left, index);
  UNROLLED for (i64 j = 0; j < SEGMENT_GROUP; j++) {
    store(choose_address(present[j], out + j * out_pitch, spare), NAME(canonical)(x[j]));
  }
}

/* A row's last vector may spill into the next row. So it goes first, and the others overwrite what it spilt. */
INLINE void NAME(scan_segments_down)(char *out, const ragged_tile t, bool exclusive, vec *left) {
  i64 row_bytes = t.columns * SIZE, last = (row_bytes - 1) & -VECTOR_BYTES;
  vec empty = NAME(repeat)(&t.empty), spare;
  for (i64 s = 0; s < t.count; s++) {
    i64 first = t.bounds[s * t.step] - t.origin, length = t.bounds[s * t.step + 1] - t.bounds[s * t.step];
    for (i64 done = -VECTOR_BYTES; length && done < last; done += VECTOR_BYTES) {
      i64 at = done < 0 ? last : done;
      const char *in = t.data + first * t.pitch + at;
      char *to = out + first * row_bytes + at;
      if (exclusive) {
        store(to, empty);
        to += row_bytes;
      }
      for (i64 row = 0; row < length; row += SEGMENT_GROUP) {
        NAME(scan_rows)(to + row * row_bytes, row_bytes, in + row * t.pitch, &t, length - row, left, (u64)row, &spare);
      }
    }
  }
}

static void NAME(scan_segments)(char *out, const ragged_tile *tile, bool exclusive) {
  vec left[TILE_LEVELS];
  left[0] = (vec){0}; /* never read, which compilers cannot tell */
  if (tile->columns == 1) {
    NAME(scan_segments_along)(out, *tile, exclusive, left);
  } else {
    NAME(scan_segments_down)(out, *tile, exclusive, left);
  }
}
