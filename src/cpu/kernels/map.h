/* The built-in maps: element/functions.h in loops that the compiler vectorises. Each has a fixed length, so it needs no
   second copy for its end. */
#ifndef SB_CPU_KERNELS_MAP_H
#define SB_CPU_KERNELS_MAP_H

#include "cpu/kernels/convert.h"
#include "cpu/mappers.h"

/* Prefetches for the group at element `at`, and gives its address. */
INLINE const char *group_of(const mapper_argument *a, i64 at, i64 size) {
  i64 offset = (at & a->mask) * size;
  for (i64 line = 0; line < MAP_GROUP * size; line += CACHE_LINE) prefetch(a->lead + offset + line);
  return a->data + offset;
}

INLINE i64 result_size(int function, int type) { return IS_COMPARISON(function) ? 1 : SIZE_OF(type); }

/* Keeps the two parts apart. Where GCC 12 sees a difference and a sum side by side, it fuses them with their products
   in spite of -ffp-contract=off. */
INLINE void multiply_complex(int function, int type, char *restrict out, const char *x, const char *y) {
  const int part = type == TYPE_C64 ? TYPE_F32 : TYPE_F64;
  const i64 size = SIZE_OF(part);
  u64 parts[2][MAP_GROUP];
  for (i64 i = 0; i < MAP_GROUP; i++) {
    element z =
        apply_function(function, type, read_element(type, x + 2 * i * size), read_element(type, y + 2 * i * size));
    write_element(part, (char *)parts[0] + i * size, z);
    write_element(part, (char *)parts[1] + i * size, element_of(type == TYPE_C64 ? z.low >> 32 : z.high, 0));
  }
  for (i64 i = 0; i < MAP_GROUP; i++) {
    write_element(part, out + 2 * i * size, read_element(part, (char *)parts[0] + i * size));
    write_element(part, out + (2 * i + 1) * size, read_element(part, (char *)parts[1] + i * size));
  }
}

INLINE void apply_to_group(int function, int type, char *restrict out, const char *restrict x, const char *restrict y) {
  if (IS_COMPLEX(type) && (function == MAP_MULTIPLY || function == MAP_SQUARE)) {
    multiply_complex(function, type, out, x, y);
    return;
  }
  for (i64 i = 0; i < MAP_GROUP; i++) {
    element a = read_element(type, x + i * SIZE_OF(type)), b = read_element(type, y + i * SIZE_OF(type));
    element result = function == MAP_CONVERT ? convert(type, type, a) : apply_function(function, type, a, b);
    write_element(IS_COMPARISON(function) ? TYPE_BOOL : type, out + i * result_size(function, type), result);
  }
}

INLINE void apply_to_groups(int function, int type, char *restrict out, const mapper_argument *in, i64 count) {
  const bool takes_two = function >= MAP_ADD && function < MAP_NOT;
  const mapper_argument first = in[0], second = in[takes_two];
  for (i64 next = 0; next < count; next += MAP_GROUP) {
    i64 at = lesser(next, count - MAP_GROUP);
    const char *x = group_of(&first, at, SIZE_OF(type)), *y = takes_two ? group_of(&second, at, SIZE_OF(type)) : x;
    apply_to_group(function, type, out + at * result_size(function, type), x, y);
  }
}

/* X(function, type) for each kernel. Those under EITHER_SIGN serve the signed type too. */
// clang-format off
#define EACH_ARITHMETIC(X, t) \
  X(ADD, t) X(SUBTRACT, t) X(MULTIPLY, t) X(NEGATE, t) X(SQUARE, t) X(EQUAL, t) X(NOT_EQUAL, t)
#define EACH_ORDERED(X, t) X(LESS, t) X(LESS_EQUAL, t) X(GREATER, t) X(GREATER_EQUAL, t) X(DIVIDE, t) X(ABS, t)
#define EACH_LOGICAL(X, t) X(AND, t) X(OR, t) X(XOR, t)
#define EACH_ON_FLOATS(X, t) EACH_ARITHMETIC(X, t) EACH_ORDERED(X, t) X(SQRT, t) X(EXP, t) X(LOG, t) X(CONVERT, t)
#define EACH_OF_ONE_SIGN(X, t) EACH_ORDERED(X, t) X(MODULO, t) X(SHIFT_RIGHT, t)
#define EACH_OF_EITHER_SIGN(X, t) EACH_ARITHMETIC(X, t) EACH_LOGICAL(X, t) X(SHIFT_LEFT, t) X(NOT, t)
#define EACH_MAPPER(X)                                                                                    \
  EACH_ON_FLOATS(X, F32) EACH_ON_FLOATS(X, F64) EACH_OF_EITHER_SIGN(X, U32) EACH_OF_EITHER_SIGN(X, U64)   \
  EACH_OF_ONE_SIGN(X, I32) EACH_OF_ONE_SIGN(X, U32) EACH_OF_ONE_SIGN(X, I64) EACH_OF_ONE_SIGN(X, U64)     \
  EACH_ARITHMETIC(X, C64) EACH_ARITHMETIC(X, C128) EACH_LOGICAL(X, BOOL)                                  \
  X(CONVERT, BOOL) X(CONVERT, F16) X(CONVERT, BF16) X(CONVERT, C64) X(CONVERT, C128)
// clang-format on

#define DEFINE_MAPPER(function, type)                                                             \
  static void map_##function##_##type(char *restrict out, const mapper_argument *in, i64 count) { \
    apply_to_groups(MAP_##function, TYPE_##type, out, in, count);                                 \
  }
EACH_MAPPER(DEFINE_MAPPER)

/* Structs come here too, at any address. */
#define DEFINE_WHERE(word)                                                                                         \
  INLINE void choose_##word(char *restrict out, const char *restrict flags, const char *restrict x,                \
                            const char *restrict y) {                                                              \
    for (size_t i = 0; i < MAP_GROUP; i++) {                                                                       \
      word a, b;                                                                                                   \
      memcpy(&a, x + i * sizeof a, sizeof a);                                                                      \
      memcpy(&b, y + i * sizeof a, sizeof a);                                                                      \
      word chosen = (word)(b ^ ((a ^ b) & (0 - (word)(u8)flags[i])));                                              \
      memcpy(out + i * sizeof a, &chosen, sizeof a);                                                               \
    }                                                                                                              \
  }                                                                                                                \
  static void where_##word(char *restrict out, const mapper_argument *in, i64 count) {                             \
    const i64 size = sizeof(word);                                                                                 \
    for (i64 next = 0; next < count; next += MAP_GROUP) {                                                          \
      i64 at = lesser(next, count - MAP_GROUP);                                                                    \
      choose_##word(out + at * size, group_of(in, at, 1), group_of(in + 1, at, size), group_of(in + 2, at, size)); \
    }                                                                                                              \
  }
DEFINE_WHERE(u8)
DEFINE_WHERE(u16)
DEFINE_WHERE(u32)
DEFINE_WHERE(u64)

static void where_any(char *restrict out, const mapper_argument *in, i64 count) {
  for (i64 i = 0, size = in[1].size; i < count; i++) {
    const mapper_argument *chosen = in + 2 - in->data[i & in->mask];
    memcpy(out + i * size, chosen->data + (i & chosen->mask) * size, (size_t)size);
  }
}

/* The array is dense, and has at least a cache line. */
static void move_with_lead(char *restrict out, const mapper_argument *in, i64 count) {
  const mapper_argument from = *in;
  for (i64 next = 0, bytes = count * from.size; next < bytes; next += CACHE_LINE) {
    i64 at = lesser(next, bytes - CACHE_LINE);
    prefetch(from.lead + at);
    for (int i = 0; i < CACHE_LINE; i += VECTOR_BYTES) store(out + at + i, load(from.data + at + i));
  }
}

INLINE void repeat_sized(char *restrict group, const char *one, i64 size) {
  u64 bits = 0;
  memcpy(&bits, one, (size_t)size);
  for (i64 filled = size; filled < 8; filled *= 2) bits |= bits << 8 * filled;
  vec x = size == 4 ? (vec){0} + (u32)bits : (vec)((VECTOR_OF(u64)){0} + bits);
  for (i64 at = 0; at < MAP_GROUP * size; at += VECTOR_BYTES) store(group + at, x);
}

/* May write a vector beyond the group. */
static void repeat_in_group(char *restrict group, const char *one, i64 size) {
  switch (size) {
    case 1: repeat_sized(group, one, 1); break;
    case 2: repeat_sized(group, one, 2); break;
    case 4: repeat_sized(group, one, 4); break;
    case 8: repeat_sized(group, one, 8); break;
    default:
      for (i64 i = 0; i < MAP_GROUP; i++) memcpy(group + i * size, one, (size_t)size);
  }
}

#define LIST_MAPPER(function, type) [MAP_##function][TYPE_##type] = map_##function##_##type,
#define LIST_SIGNED(function, bits) [MAP_##function][TYPE_I##bits] = map_##function##_U##bits,

static const mappers mapper_table = {
    .functions = {EACH_MAPPER(LIST_MAPPER) EACH_OF_EITHER_SIGN(LIST_SIGNED, 32) EACH_OF_EITHER_SIGN(LIST_SIGNED, 64)},
    .where = {where_u8, where_u16, where_u32, where_u64},
    .where_any = where_any,
    .move = move_with_lead,
    .repeat = repeat_in_group,
};

#endif
