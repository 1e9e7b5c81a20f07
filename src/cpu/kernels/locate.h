/* Template: the positions of minima or maxima. The two zeros are equal here, and the first NaN beats everything. */

INLINE vec NAME(is_nan)(vec x) {
  NAME(parts) same = (NAME(parts))x;
  return (vec)((NAME(parts))x != same);
}

INLINE vec NAME(beats)(vec x, vec best) {
  NAME(parts) a = (NAME(parts))x, b = (NAME(parts))best;
  return (vec)(OP == OP_MIN ? a < b : a > b) | (NAME(is_nan)(x) & ~NAME(is_nan)(best));
}

/* A line that has a NaN has it as its total too. */
INLINE vec NAME(holds)(vec x, vec total) { return (vec)((NAME(parts))x == (NAME(parts))total) | NAME(is_nan)(x); }

/* `total` is in the first lane, and it does occur, so the search ends before any zeros that were loaded as filling. */
INLINE i64 NAME(find_along)(const char *in, i64 length, vec total) {
  vec wanted = (vec)((NAME(parts)){0} + ((NAME(parts))total)[0]);
  for (i64 done = 0; done < length; done += LANES) {
    u32 found = mask_bits(NAME(holds)(load_part(in + done * SIZE, part_at(done * SIZE, length * SIZE)), wanted));
    if (found) return done + lowest_bit(found) / WORDS;
  }
  return 0;
}

/* Each word of a lane gets the first row that holds that lane's total. */
INLINE vec NAME(find_down)(const char *in, i64 pitch, i64 rows, int bytes, vec totals) {
  vec found = {0};
  for (i64 row = rows - 1; row >= 0; row--) {
    found = choose(NAME(holds)(load_part(in + row * pitch, bytes), totals), (vec){0} + (u32)row, found);
  }
  return found;
}

static void NAME(locate)(char *best, i64 *where, const char *totals, const block *tile, i64 first) {
  const block t = *tile;
  for (i64 batch = 0; batch < t.shape[BATCH]; batch++) {
    for (i64 column = 0; column < t.shape[COLUMN]; column += LANES) {
      i64 line = batch * t.shape[COLUMN] + column;
      int bytes = part_at(column * SIZE, t.shape[COLUMN] * SIZE);
      vec total = load_part(totals + line * SIZE, bytes);
      u32 better = first ? mask_bits(NAME(beats)(total, load_part(best + line * SIZE, bytes))) : ~0u;
      if (!better) continue;
      const char *in = t.data + batch * t.strides[BATCH] + column * SIZE;
      vec rows = t.shape[COLUMN] == 1 ? (vec){(u32)NAME(find_along)(in, t.shape[ROW], total)}
                                      : NAME(find_down)(in, t.strides[ROW], t.shape[ROW], bytes, total);
      if (!first && bytes == VECTOR_BYTES) {
        store(best + line * SIZE, total);
        UNROLLED for (i64 lane = 0; lane < LANES; lane++) where[line + lane] = rows[lane * WORDS];
        continue;
      }
      for (i64 lane = 0; lane < bytes / SIZE; lane++) {
        if (!(better >> lane * WORDS & 1)) continue;
        memcpy(best + (line + lane) * SIZE, totals + (line + lane) * SIZE, SIZE);
        where[line + lane] = first + rows[lane * WORDS];
      }
    }
  }
}

/* The total does occur in a segment that is not empty, so it is found before anything that follows the segment. */
INLINE i64 NAME(find_in_segment)(const char *in, i64 length, vec total) {
  if (length <= LANES) return lowest_bit(mask_bits(NAME(holds)(load(in), total)) | (length == 0)) / WORDS;
  for (i64 done = 0;; done += SEGMENT_GROUP * LANES) {
    u64 found = 0;
    UNROLLED for (i64 j = 0; j < SEGMENT_GROUP; j++) {
      found |= (u64)mask_bits(NAME(holds)(load(in + done * SIZE + j * VECTOR_BYTES), total)) << j * VECTOR_WORDS;
    }
    if (found) return done + lowest_bit(found) / WORDS;
  }
}

static void NAME(locate_segments)(i64 *where, const char *totals, const ragged_tile *tile) {
  const ragged_tile t = *tile;
  for (i64 s = 0; s < t.count; s++, where += t.columns, totals += t.columns * SIZE) {
    i64 begin = t.bounds[s * t.step], length = t.bounds[s * t.step + 1] - begin, first = begin | -(i64)(length == 0);
    const char *in = t.data + (begin - t.origin) * t.pitch;
    if (t.columns == 1) {
      *where = first + NAME(find_in_segment)(in, length, NAME(repeat)(totals));
      continue;
    }
    for (i64 column = 0; column < t.columns; column += LANES) {
      vec rows = NAME(find_down)(in + column * SIZE, t.pitch, length, VECTOR_BYTES, load(totals + column * SIZE));
      for (i64 lane = 0; lane < lesser(LANES, t.columns - column); lane++)
        where[column + lane] = first + rows[lane * WORDS];
    }
  }
}
