/* Sums of integers of 1 or 2 bytes, and minima and maxima of any such numbers, in their own width. Any order gives
   their bits. On keys, each minimum or maximum is an unsigned maximum, and zero is the identity of them all. */
#ifndef SB_CPU_KERNELS_NARROW_H
#define SB_CPU_KERNELS_NARROW_H

#include "cpu/kernels.h"
#include "cpu/kernels/intrinsics.h"

typedef struct narrow_rule {
  int size;
  bool adds;
  u32 flipped;  /* in each word */
  u16 infinity; /* of a float; else 0 */
} narrow_rule;

/* A float's key counts from the infinity that always loses, so that NaNs of either sign come last. */
INLINE vec to_keys(narrow_rule r, vec x) {
  if (!r.infinity) return x ^ r.flipped;
  const vec ordered = x ^ (vec)((VECTOR_OF(i16))x >> 15 & 0x7fff) ^ r.flipped;
  return (vec)((short_vec)ordered + (u16)(r.infinity + 1));
}

INLINE vec from_keys(narrow_rule r, vec keys) {
  if (!r.infinity) return keys ^ r.flipped;
  const vec ordered = (vec)((short_vec)keys - (u16)(r.infinity + 1)) ^ r.flipped;
  const u16 nan = r.infinity | r.infinity >> 1;
  return choose((vec)((short_vec)keys > (u16)(2 * r.infinity + 1)), (vec)((short_vec){0} + nan),
                ordered ^ (vec)((VECTOR_OF(i16))ordered >> 15 & 0x7fff));
}

INLINE vec combine_narrow(narrow_rule r, vec a, vec b) {
  if (!r.adds) return unsigned_maximum(r.size, a, b);
  return r.size == 1 ? (vec)((VECTOR_OF(u8))a + (VECTOR_OF(u8))b) : (vec)((VECTOR_OF(u16))a + (VECTOR_OF(u16))b);
}

/* `end` is where the memory that may be read ends. */
INLINE vec load_narrow(narrow_rule r, const char *from, const char *end, i64 ahead) {
  prefetch(from + ahead);
  return to_keys(r, __builtin_expect(end - from >= VECTOR_BYTES, 1) ? load(from) : load_bytes(from, end - from));
}

INLINE vec first_bytes(vec x, i64 count) {
  static const i64 masks[2 * WIDEST_VECTOR / 8] = {-1, -1, -1, -1, -1, -1, -1, -1};
  return x & load((const char *)masks + WIDEST_VECTOR - count);
}

/* The last element of each word, all over that word. */
INLINE vec spread_last(narrow_rule r, vec x) {
  x = r.size == 1 ? x >> 24 : x >> 16;
  if (r.size == 1) x |= x << 8;
  return x | x << 16;
}

#define EARLIER_WORD(i, words) ((i) < (words) ? VECTOR_WORDS + (i) : (i) - (words))
#define ONE_WORD(i, word) (word)

/* Scans x, and gives its total in every lane. */
INLINE vec scan_narrow_lanes(narrow_rule r, vec *x) {
  const vec zero = {0};
  if (r.size == 1) *x = combine_narrow(r, *x << 8, *x);
  *x = combine_narrow(r, *x << 16, *x);
  vec words = spread_last(r, *x);
  words = combine_narrow(r, SHUFFLE(words, zero, EARLIER_WORD, 1), words);
  words = combine_narrow(r, SHUFFLE(words, zero, EARLIER_WORD, 2), words);
  if (VECTOR_WORDS > 4) words = combine_narrow(r, SHUFFLE(words, zero, EARLIER_WORD, 4), words);
  if (VECTOR_WORDS > 8) words = combine_narrow(r, SHUFFLE(words, zero, EARLIER_WORD, 8), words);
  *x = combine_narrow(r, SHUFFLE(words, zero, EARLIER_WORD, 1), *x);
  return SHUFFLE(words, words, ONE_WORD, VECTOR_WORDS - 1);
}

INLINE vec total_of_subtrees(narrow_rule r, left_subtrees left, i64 phase) {
  vec total = {0};
  for (u64 levels = left.levels; levels; levels &= levels - 1)
    total = combine_narrow(r, total, to_keys(r, load(left.rows + lowest_bit(levels) * left.period + phase)));
  return total;
}

/* These two take one batch, and return its total, as it is stored. */
INLINE vec narrow_along(narrow_rule r, bool scans, char *out, const char *in, i64 bytes, const char *end, i64 ahead,
                        vec carry) {
  vec total = {0};
  for (i64 at = 0; at < bytes; at += VECTOR_BYTES) {
    vec x = load_narrow(r, in + at, end, ahead);
    if (bytes - at < VECTOR_BYTES) x = first_bytes(x, bytes - at);
    if (scans) {
      const vec before = combine_narrow(r, carry, total);
      total = combine_narrow(r, total, scan_narrow_lanes(r, &x));
      store(out + at, from_keys(r, combine_narrow(r, before, x)));
    } else {
      total = combine_narrow(r, total, x);
    }
  }
  return from_keys(r, scans ? total : scan_narrow_lanes(r, &total));
}

/* `end` is for the first row, and moves by `end_pitch` with each. */
INLINE vec narrow_down(narrow_rule r, bool scans, char *out, i64 out_pitch, const char *in, const block *t,
                       const char *end, i64 end_pitch, i64 ahead, vec carry) {
  vec total = {0};
  for (i64 row = 0; row < t->shape[ROW]; row++) {
    total = combine_narrow(r, total, load_narrow(r, in + row * t->strides[ROW], end + row * end_pitch, ahead));
    if (scans) store(out + row * out_pitch, from_keys(r, combine_narrow(r, carry, total)));
  }
  return from_keys(r, total);
}

/* Thin rows of `run` bytes go `step` bytes at a time: a power of two of them, which fills over half a vector. */
INLINE vec total_thin(narrow_rule r, const char *in, i64 bytes, i64 run, i64 step, i64 ahead) {
  vec total = {0};
  i64 at = 0;
  for (; at + step < bytes; at += step) total = combine_narrow(r, total, load_narrow(r, in + at, in + bytes, ahead));
  total = combine_narrow(r, total, first_bytes(load_narrow(r, in + at, in + bytes, ahead), bytes - at));
  for (i64 half = step / 2; half >= run; half /= 2) {
    const vec padded[2] = {total};
    total = combine_narrow(r, total, load((const char *)padded + half));
  }
  return from_keys(r, total);
}

/* Each pass doubles the rows that each row has taken in. Once those are a step, the last pass adds the steps up. */
INLINE void scan_thin(narrow_rule r, char *out, const char *in, i64 bytes, i64 run, i64 step, i64 ahead, vec carry) {
  store(out, combine_narrow(r, first_bytes(carry, run), load_narrow(r, in, in + bytes, ahead)));
  for (i64 at = VECTOR_BYTES; at < bytes; at += VECTOR_BYTES)
    store(out + at, load_narrow(r, in + at, in + bytes, ahead));
  for (i64 taken = run; taken < lesser(step, bytes); taken *= 2) {
    for (i64 at = (bytes - taken - 1) & -VECTOR_BYTES; at >= 0; at -= VECTOR_BYTES)
      store(out + at + taken, combine_narrow(r, load(out + at), load(out + at + taken)));
  }
  vec total = load(out);
  for (i64 at = 0; at < bytes; at += step) {
    const vec next = load(out + lesser(at + step, bytes)); /* before the store spills into it */
    store(out + at, from_keys(r, total));
    total = combine_narrow(r, total, next);
  }
}

/* A reduction has only the target's `total`. In a dense tile, loads run on into the next row. */
INLINE void sweep_narrow(narrow_rule r, bool scans, scan_target to, const block *tile, i64 ahead) {
  const block t = *tile;
  const bool along = t.shape[COLUMN] == 1, dense = is_dense(&t);
  const i64 run = t.shape[along ? ROW : COLUMN] * r.size, last = (run - 1) & -VECTOR_BYTES;
  const char *tile_end = t.data + elements_in(&t) * r.size;
  for (i64 batch = 0; batch < t.shape[BATCH]; batch++) {
    const char *in = t.data + batch * t.strides[BATCH], *end = dense ? tile_end : in + run;
    char *out = to.data + batch * to.batch_stride;
    if (along) {
      vec carry = total_of_subtrees(r, to.left, 0) << (32 - 8 * r.size);
      carry = spread_last(r, SHUFFLE(carry, carry, ONE_WORD, 0));
      const u32 total = narrow_along(r, scans, out, in, run, end, ahead, carry)[0];
      if (to.total) memcpy(to.total + batch * r.size, &total, (size_t)r.size);
      continue;
    }
    if (dense && is_thin(t.shape[COLUMN], VECTOR_BYTES)) {
      const i64 bytes = t.shape[ROW] * run, step = run * power_that_fits(VECTOR_BYTES, run);
      if (scans) scan_thin(r, out, in, bytes, run, step, ahead, total_of_subtrees(r, to.left, 0));
      if (to.total) store_bytes(to.total + batch * run, total_thin(r, in, bytes, run, step, ahead), run);
      continue;
    }
    /* A row's last vector may spill into the next row. So it goes first, and the others overwrite what it spilt. */
    for (i64 done = -VECTOR_BYTES; done < last; done += VECTOR_BYTES) {
      const i64 at = done < 0 ? last : done;
      const vec total = narrow_down(r, scans, out + at, to.pitch, in + at, &t, end, dense ? 0 : t.strides[ROW], ahead,
                                    total_of_subtrees(r, to.left, at));
      if (!scans) store(to.total + batch * run + at, total);
      if (scans && to.total) store_bytes(to.total + at, total, part_at(at, run));
    }
  }
}

INLINE void join_narrow(narrow_rule r, char *out, const char *in, i64 bytes, const left_subtrees *left) {
  for (i64 at = 0; at < bytes; at += VECTOR_BYTES) {
    const vec x = combine_narrow(r, total_of_subtrees(r, *left, at), to_keys(r, load(in + at)));
    store_bytes(out + at, from_keys(r, x), part_at(at, bytes));
  }
}

INLINE void add_narrow(narrow_rule r, char *out, const char *const *in, int count, i64 bytes, i64 ahead) {
  for (i64 at = 0; at < bytes; at += VECTOR_BYTES) {
    vec sum = {0};
    for (int i = 0; i < count; i++) sum = combine_narrow(r, sum, load_narrow(r, in[i] + at, in[i] + bytes, ahead));
    store_bytes(out + at, sum, part_at(at, bytes));
  }
}

#define DEFINE_NARROW(name, ...)                                                                                 \
  static void scan_##name(const scan_target *target, const block *tile, i64 ahead) {                             \
    sweep_narrow((narrow_rule){__VA_ARGS__}, true, *target, tile, ahead);                                        \
  }                                                                                                              \
  static void reduce_##name(char *out, const block *tile, i64 ahead) {                                           \
    sweep_narrow((narrow_rule){__VA_ARGS__}, false, (scan_target){out, .left = NO_SUBTREES, .total = out}, tile, \
                 ahead);                                                                                         \
  }                                                                                                              \
  static void join_##name(char *out, const char *in, i64 bytes, const left_subtrees *left) {                     \
    join_narrow((narrow_rule){__VA_ARGS__}, out, in, bytes, left);                                               \
  }
DEFINE_NARROW(sum_8, 1, true, 0)
DEFINE_NARROW(max_u8, 1, false, 0)
DEFINE_NARROW(min_u8, 1, false, ~0u)
DEFINE_NARROW(max_i8, 1, false, 0x80808080u)
DEFINE_NARROW(min_i8, 1, false, ~0x80808080u)
DEFINE_NARROW(sum_16, 2, true, 0)
DEFINE_NARROW(max_u16, 2, false, 0)
DEFINE_NARROW(min_u16, 2, false, ~0u)
DEFINE_NARROW(max_i16, 2, false, 0x80008000u)
DEFINE_NARROW(min_i16, 2, false, ~0x80008000u)
DEFINE_NARROW(max_f16, 2, false, 0, 0x7c00)
DEFINE_NARROW(min_f16, 2, false, ~0u, 0x7c00)
DEFINE_NARROW(max_bf16, 2, false, 0, 0x7f80)
DEFINE_NARROW(min_bf16, 2, false, ~0u, 0x7f80)

static void add_8_bits(char *out, const char *const *in, int count, i64 bytes, i64 ahead) {
  add_narrow((narrow_rule){1, true, 0}, out, in, count, bytes, ahead);
}

static void add_16_bits(char *out, const char *const *in, int count, i64 bytes, i64 ahead) {
  add_narrow((narrow_rule){2, true, 0}, out, in, count, bytes, ahead);
}

#define NARROW(name, adder) \
  &(const combiner) { scan_##name, reduce_##name, join_##name, adder }
#define NARROW_ORDER(type) [OP_MIN] = NARROW(min_##type, NULL), [OP_MAX] = NARROW(max_##type, NULL)
#define NARROW_COMBINERS(type, bits) \
  { [OP_SUM] = NARROW(sum_##bits, add_##bits##_bits), NARROW_ORDER(type) }

#endif
