/* Template: the sum of several arrays. Each function gives the tree of as many of the `count` as its name allows. */

INLINE vec NAME(add_1)(const char *const *in, i64 at, int bytes, i64 ahead) {
  vec x;
  NAME(load_group)(false, 1, &x, in[0] + IN_TILE(at), 0, bytes, ahead);
  return x;
}

INLINE vec NAME(add_2)(const char *const *in, int count, i64 at, int bytes, i64 ahead) {
  vec left = NAME(add_1)(in, at, bytes, ahead);
  return count > 1 ? NAME(combine)(left, NAME(add_1)(in + 1, at, bytes, ahead)) : left;
}

INLINE vec NAME(add_4)(const char *const *in, int count, i64 at, int bytes, i64 ahead) {
  vec left = NAME(add_2)(in, count, at, bytes, ahead);
  return count > 2 ? NAME(combine)(left, NAME(add_2)(in + 2, count - 2, at, bytes, ahead)) : left;
}

INLINE vec NAME(add_8)(const char *const *in, int count, i64 at, int bytes, i64 ahead) {
  vec left = NAME(add_4)(in, count, at, bytes, ahead);
  return count > 4 ? NAME(combine)(left, NAME(add_4)(in + 4, count - 4, at, bytes, ahead)) : left;
}

static void NAME(add)(char *out, const char *const *in, int count, i64 bytes, i64 ahead) {
  _Static_assert(GROUP == 8, "add_8 must take a whole group");
  i64 at = 0;
  for (; at + VECTOR_BYTES <= bytes; at += VECTOR_BYTES) {
    store(out + at, NAME(canonical)(NAME(add_8)(in, count, at, VECTOR_BYTES, ahead)));
  }
  int rest = (int)(bytes - at);
  if (rest) store_part(out + at, NAME(canonical)(NAME(add_8)(in, count, at, rest, ahead)), rest);
}
