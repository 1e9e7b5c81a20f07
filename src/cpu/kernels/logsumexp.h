/* Logsumexp as a looped operator. Its arithmetic takes far longer than the loads and stores that a combiner would save.
 */
#ifndef SB_CPU_KERNELS_LOGSUMEXP_H
#define SB_CPU_KERNELS_LOGSUMEXP_H

#include "cpu/kernels/tidy.h"
#include "element/exponential.h"

/* Loops that compilers turn into one vector's code, unless they have unrolled them first. */
#define ROLLED _Pragma("GCC unroll 1")

INLINE vec logaddexp_lanes(int size, vec left, vec right) {
  union {
    vec whole;
    f32 floats[VECTOR_BYTES / 4];
    f64 doubles[VECTOR_BYTES / 8];
  } x = {left}, y = {right};
  if (size == 4) {
    ROLLED for (int i = 0; i < VECTOR_BYTES / 4; i++) x.floats[i] = logaddexp_f32(x.floats[i], y.floats[i]);
  } else {
    ROLLED for (int i = 0; i < VECTOR_BYTES / 8; i++) x.doubles[i] = logaddexp_f64(x.doubles[i], y.doubles[i]);
  }
  return x.whole;
}

INLINE vec load_some(const char *from, int bytes) {
  return bytes == VECTOR_BYTES ? load(from) : load_part(from, bytes);
}

#define PICK_LANES(size, a, b, source) ((size) == 4 ? SHUFFLE(a, b, source, 1) : SHUFFLE(a, b, source, 2))

/* The results from byte `at` on. looped.c and rack.c use three kinds of steps: 0 and 1, 1 and 1, or 2 and 2 for
   neighbours. */
INLINE vec logaddexp_at(int size, const char *left, i64 left_step, const char *right, i64 at, int bytes) {
  vec x, y;
  if (left_step == 2) {
    vec low = load_some(left + 2 * at, part_at(0, 2 * (i64)bytes));
    vec high = 2 * bytes > VECTOR_BYTES ? load_some(left + 2 * at + VECTOR_BYTES, 2 * bytes - VECTOR_BYTES) : low;
    x = PICK_LANES(size, low, high, EVEN_LANES);
    y = PICK_LANES(size, low, high, ODD_LANES);
  } else if (left_step == 1) {
    x = load_some(left + at, bytes);
    y = load_some(right + at, bytes);
  } else {
    x = size == 4 ? (vec){0} + *(const u32 *)left : (vec)((VECTOR_OF(u64)){0} + *(const u64 *)left);
    y = load_some(right + at, bytes);
  }
  return logaddexp_lanes(size, x, y);
}

INLINE void logaddexp_arrays(int size, char *out, const char *left, i64 left_step, const char *right, i64 bytes) {
  i64 at = 0;
  for (; at + VECTOR_BYTES <= bytes; at += VECTOR_BYTES) {
    store(out + at, logaddexp_at(size, left, left_step, right, at, VECTOR_BYTES));
  }
  int rest = (int)(bytes - at);
  if (rest) store_part(out + at, logaddexp_at(size, left, left_step, right, at, rest), rest);
}

static void logaddexp_floats(void *out, const void *left, i64 left_step, const void *right, i64 right_step, i64 count) {
  (void)right_step;
  logaddexp_arrays(4, out, left, left_step, right, 4 * count);
}

static void logaddexp_doubles(void *out, const void *left, i64 left_step, const void *right, i64 right_step,
                              i64 count) {
  (void)right_step;
  logaddexp_arrays(8, out, left, left_step, right, 8 * count);
}

static void tidy_logsumexp(char *data, i64 bytes, const defined_operator *op) {
  op->type == TYPE_F32 ? tidy_floats(4, 0.0f, data, bytes) : tidy_floats(8, 0.0f, data, bytes);
}

/* The identities are -inf. */
static const defined_operator logsumexp_f32 = {.type = TYPE_F32, .identity = {0xff800000u}, .loop = logaddexp_floats};
static const defined_operator logsumexp_f64 = {
    .type = TYPE_F64, .identity = {0, 0xfff00000u}, .loop = logaddexp_doubles};

#endif
