/* Template: combining results with the subtrees to their left. */

/* For vectors that all start `phase` bytes into a period. */
INLINE void NAME(join_vectors)(int count, vec *x, left_subtrees left, i64 phase) {
  NAME(prepend)(count, x, left.rows + phase, left.period, left.levels);
  UNROLLED for (int j = 0; j < count; j++) x[j] = NAME(canonical)(x[j]);
}

#if STORED == TYPE
static void NAME(join)(char *out, const char *in, i64 bytes, const left_subtrees *subtrees) {
  const left_subtrees left = *subtrees;
  i64 period = left.levels ? left.period : VECTOR_BYTES;
  vec x[GROUP];
  for (i64 phase = 0; phase < lesser(period, bytes); phase += VECTOR_BYTES) {
    int width = part_at(phase, period);
    i64 at = phase;
    for (; width == VECTOR_BYTES && at + (GROUP - 1) * period + width <= bytes; at += GROUP * period) {
      UNROLLED for (i64 j = 0; j < GROUP; j++) x[j] = load(in + at + j * period);
      NAME(join_vectors)(GROUP, x, left, phase);
      UNROLLED for (i64 j = 0; j < GROUP; j++) store(out + at + j * period, x[j]);
    }
    for (; at < bytes; at += period) {
      int part = (int)lesser(width, bytes - at);
      x[0] = load_part(in + at, part);
      NAME(join_vectors)(1, x, left, phase);
      store_part(out + at, x[0], part);
    }
  }
}
#endif
