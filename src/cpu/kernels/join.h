/* Template: combining results with the subtrees to their left. */

/* Does `count` vectors of `bytes`, a period apart, which therefore share their carries. */
INLINE void NAME(join_group)(int count, char *out, const char *in, int bytes, const char *carries, i64 period,
                             u64 levels, bool streams) {
  vec x[GROUP];
  UNROLLED for (i64 j = 0; j < count; j++) x[j] = count > 1 ? load(in + j * period) : load_part(in, bytes);
  for (; levels; levels &= levels - 1) {
    vec carry = load(carries + lowest_bit(levels) * period);
    for (; IS_EXACT && levels & (levels - 1); levels &= levels - 1) { /* fewer steps, where order is free */
      carry = NAME(combine)(load(carries + lowest_bit(levels & (levels - 1)) * period), carry);
    }
    UNROLLED for (int j = 0; j < count; j++) x[j] = NAME(combine)(carry, x[j]);
  }
  UNROLLED for (int j = 0; j < count; j++) x[j] = NAME(canonical)(x[j]);
  if (count == 1) {
    store_part(out, x[0], bytes);
  } else if (streams) {
    UNROLLED for (i64 j = 0; j < count; j++) stream_vector(out + j * period, x[j]);
  } else {
    UNROLLED for (i64 j = 0; j < count; j++) store(out + j * period, x[j]);
  }
}

static void NAME(join)(char *out, const char *in, i64 bytes, const char *carries, i64 period, u64 levels,
                       bool streams) {
  if (!levels) period = VECTOR_BYTES;
  for (i64 phase = 0; phase < smaller(period, bytes); phase += VECTOR_BYTES) {
    int width = part_at(phase, period);
    i64 at = phase;
    for (; width == VECTOR_BYTES && at + (GROUP - 1) * period + width <= bytes; at += GROUP * period) {
      NAME(join_group)(GROUP, out + at, in + at, VECTOR_BYTES, carries + phase, period, levels, streams);
    }
    for (; at < bytes; at += period) {
      NAME(join_group)(1, out + at, in + at, (int)smaller(width, bytes - at), carries + phase, period, levels, false);
    }
  }
}
