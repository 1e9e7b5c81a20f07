/* tidy_words() for arrays, in place. */
#ifndef SB_CPU_KERNELS_TIDY_H
#define SB_CPU_KERNELS_TIDY_H

#include "cpu/kernels.h"
#include "cpu/kernels/intrinsics.h"

/* Byte masks of an element's fields, repeated so that a vector can be read from anywhere in the first element. */
typedef struct field_pattern {
  char fields[2 * LARGEST_STRUCT + VECTOR_BYTES];
  char f32s[2 * LARGEST_STRUCT + VECTOR_BYTES], f64s[2 * LARGEST_STRUCT + VECTOR_BYTES];
} field_pattern;

static void draw_pattern(field_pattern *p, field_masks m, i64 size) {
  u32 fields[STRUCT_WORDS], f32s[STRUCT_WORDS], f64s[STRUCT_WORDS];
  memset(fields, 0xff, sizeof fields);
  tidy_words(fields, STRUCT_WORDS, (field_masks){m.bytes});
  for (int i = 0; i < STRUCT_WORDS; i++) {
    f32s[i] = -(m.f32s >> i & 1);
    f64s[i] = -(m.f64s >> (i & ~1) & 1);
  }
  for (i64 at = 0; at < size + VECTOR_BYTES; at += size) {
    memcpy(p->fields + at, fields, sizeof fields);
    memcpy(p->f32s + at, f32s, sizeof f32s);
    memcpy(p->f64s + at, f64s, sizeof f64s);
  }
}

INLINE vec tidy_vector(const field_pattern *p, i64 phase, vec x) {
  x = choose(load(p->f32s + phase), canonical_floats(x), x & load(p->fields + phase));
  return choose(load(p->f64s + phase), canonical_doubles(x), x);
}

static void tidy_mixed(char *data, i64 bytes, field_masks m, i64 size) {
  field_pattern p;
  draw_pattern(&p, m, size);
  i64 at = 0, phase = 0, turn = VECTOR_BYTES % size;
  for (; at + VECTOR_BYTES <= bytes; at += VECTOR_BYTES) {
    store(data + at, tidy_vector(&p, phase, load(data + at)));
    phase += phase + turn < size ? turn : turn - size;
  }
  vec rest = {0};
  memcpy(&rest, data + at, (size_t)(bytes - at));
  rest = tidy_vector(&p, phase, rest);
  memcpy(data + at, &rest, (size_t)(bytes - at));
}

/* Adding a `zero` of -0 changes no number, and one of +0 only drops a zero's sign. */
INLINE vec tidy_float_lanes(int size, f32 zero, vec x) {
  return size == 4 ? canonical_floats((vec)((float_vec)x + zero)) : canonical_doubles((vec)((double_vec)x + (f64)zero));
}

INLINE void tidy_floats(int size, f32 zero, char *data, i64 bytes) {
  i64 at = 0;
  for (; at + VECTOR_BYTES <= bytes; at += VECTOR_BYTES)
    store(data + at, tidy_float_lanes(size, zero, load(data + at)));
  int rest = (int)(bytes - at);
  if (rest) store_part(data + at, tidy_float_lanes(size, zero, load_part(data + at, rest)), rest);
}

static void tidy(char *data, i64 bytes, const defined_operator *op) {
  field_masks m = op->fields;
  i64 size = dtype_size(op->type);
  u32 words = (1u << (size + 3) / 4) - 1;
  if (m.f32s == words) {
    tidy_floats(4, -0.0f, data, bytes);
  } else if (3 * m.f64s == words) { /* each takes two words */
    tidy_floats(8, -0.0f, data, bytes);
  } else if (m.f32s || m.f64s || m.bytes != ~0u >> (LARGEST_STRUCT - size)) {
    tidy_mixed(data, bytes, m, size);
  }
}

#endif
