/* Template: the lowest levels of a sum of products, so that the products themselves are never stored. */

INLINE vec NAME(total_of_products)(bool along, const char *x, const char *y, i64 pitch, i64 ahead) {
  vec left[GROUP], right[GROUP], subtrees[TILE_LEVELS];
  NAME(load_group)(along, GROUP, left, x, pitch, VECTOR_BYTES, ahead);
  if (y != x) NAME(load_group)(along, GROUP, right, y, pitch, VECTOR_BYTES, ahead);
  UNROLLED for (int j = 0; j < GROUP; j++) {
    left[j] = (vec)((NAME(parts))left[j] * (NAME(parts))(y != x ? right[j] : left[j]));
  }
  NAME(reduce_group)(along, GROUP, left, subtrees, 0);
  return subtrees[lowest_bit(GROUP)];
}

static void NAME(fold_products)(char *out, const block *factors, const char *others, i64 ahead) {
  const block t = *factors;
  if (t.shape[COLUMN] == 1) {
    for (i64 at = 0; at < elements_in(&t) * SIZE; at += GROUP * VECTOR_BYTES, out += VECTOR_BYTES)
      store(out, NAME(total_of_products)(true, t.data + at, others + at, VECTOR_BYTES, ahead));
    return;
  }
  for (i64 row = 0; row < t.shape[ROW]; row += GROUP) {
    const i64 first = row * t.strides[ROW];
    for (i64 at = first; at < first + t.shape[COLUMN] * SIZE; at += VECTOR_BYTES, out += VECTOR_BYTES)
      store(out, NAME(total_of_products)(false, t.data + at, others + at, t.strides[ROW], ahead));
  }
}
