/* The built-in maps (docs/contract.md). Their arguments have one type: a float, a complex or an integer of 4 or 8
   bytes, or for the three of bits, a bool that is 0 or 1. ops/ widens the others. NaNs come out with any bits. */
#ifndef SB_ELEMENT_FUNCTIONS_H
#define SB_ELEMENT_FUNCTIONS_H

#include "element/convert.h"
#include "element/exponential.h"

/* The values of sb_function as macros; ops/maps.c checks them. */
#define MAP_READ 0 /* internal */
#define MAP_CONVERT 1
#define MAP_CONSTANT 2
#define MAP_POSITION 3
#define MAP_ROWS 4
#define MAP_WHERE 5
#define MAP_ADD 6
#define MAP_SUBTRACT 7
#define MAP_MULTIPLY 8
#define MAP_DIVIDE 9
#define MAP_MODULO 10
#define MAP_SHIFT_LEFT 11
#define MAP_SHIFT_RIGHT 12
#define MAP_AND 13
#define MAP_OR 14
#define MAP_XOR 15
#define MAP_EQUAL 16
#define MAP_NOT_EQUAL 17
#define MAP_LESS 18
#define MAP_LESS_EQUAL 19
#define MAP_GREATER 20
#define MAP_GREATER_EQUAL 21
#define MAP_NOT 22
#define MAP_NEGATE 23
#define MAP_ABS 24
#define MAP_SQUARE 25
#define MAP_SQRT 26
#define MAP_EXP 27
#define MAP_LOG 28

#define IS_COMPARISON(function) ((function) >= MAP_EQUAL && (function) <= MAP_GREATER_EQUAL)

#ifdef __CUDACC__
#define root_f32 __fsqrt_rn
#define root_f64 __dsqrt_rn
#else
#define root_f32 __builtin_sqrtf
#define root_f64 __builtin_sqrt
#endif

#define COMPARED(function, x, y)               \
  ((function) == MAP_EQUAL        ? (x) == (y) \
   : (function) == MAP_NOT_EQUAL  ? (x) != (y) \
   : (function) == MAP_LESS       ? (x) < (y)  \
   : (function) == MAP_LESS_EQUAL ? (x) <= (y) \
   : (function) == MAP_GREATER    ? (x) > (y)  \
                                  : (x) >= (y))

/* Defines apply_f32 and apply_f64, which give bits. */
#define DEFINE_ON_FLOATS(real, word)                          \
  INLINE word apply_##real(int function, real x, real y) {    \
    switch (function) {                                       \
      case MAP_ADD: return bits_of_##real(x + y);             \
      case MAP_SUBTRACT: return bits_of_##real(x - y);        \
      case MAP_MULTIPLY: return bits_of_##real(x * y);        \
      case MAP_DIVIDE: return bits_of_##real(x / y);          \
      case MAP_NEGATE: return bits_of_##real(-x);             \
      case MAP_ABS: return bits_of_##real(x) & (word)-1 >> 1; \
      case MAP_SQUARE: return bits_of_##real(x * x);          \
      case MAP_SQRT: return bits_of_##real(root_##real(x));   \
      case MAP_EXP: return bits_of_##real(exp_##real(x));     \
      case MAP_LOG: return bits_of_##real(log_##real(x));     \
      default: return COMPARED(function, x, y);               \
    }                                                         \
  }
DEFINE_ON_FLOATS(f32, u32)
DEFINE_ON_FLOATS(f64, u64)

/* Defines quotient_ and apply_ for u32 and u64. Signed numbers arrive as their bits, so that nothing overflows. */
#define DEFINE_ON_INTEGERS(word, number)                                                                           \
  INLINE word quotient_##word(bool is_signed, word x, word y) {                                                    \
    word x_sign = is_signed ? (word)((number)x >> (8 * sizeof x - 1)) : 0;                                         \
    word y_sign = is_signed ? (word)((number)y >> (8 * sizeof y - 1)) : 0;                                         \
    word above = (x ^ x_sign) - x_sign, below = (y ^ y_sign) - y_sign, opposed = x ? x_sign ^ y_sign : 0;          \
    return y ? (above + opposed) / below ^ opposed : 0;                                                            \
  }                                                                                                                \
  INLINE word apply_##word(int function, bool is_signed, word x, word y) {                                         \
    word last = 8 * sizeof x - 1;                                                                                  \
    switch (function) {                                                                                            \
      case MAP_ADD: return x + y;                                                                                  \
      case MAP_SUBTRACT: return x - y;                                                                             \
      case MAP_MULTIPLY: return x * y;                                                                             \
      case MAP_DIVIDE: return quotient_##word(is_signed, x, y);                                                    \
      case MAP_MODULO: return y ? x - quotient_##word(is_signed, x, y) * y : 0;                                    \
      case MAP_SHIFT_LEFT: return y > last ? 0 : x << y;                                                           \
      case MAP_SHIFT_RIGHT: return is_signed ? (word)((number)x >> (y > last ? last : y)) : y > last ? 0 : x >> y; \
      case MAP_AND: return x & y;                                                                                  \
      case MAP_OR: return x | y;                                                                                   \
      case MAP_XOR: return x ^ y;                                                                                  \
      case MAP_NOT: return ~x;                                                                                     \
      case MAP_NEGATE: return 0 - x;                                                                               \
      case MAP_ABS: return is_signed && (number)x < 0 ? 0 - x : x;                                                 \
      case MAP_SQUARE: return x * x;                                                                               \
      default: return is_signed ? COMPARED(function, (number)x, (number)y) : COMPARED(function, x, y);             \
    }                                                                                                              \
  }
DEFINE_ON_INTEGERS(u32, i32)
DEFINE_ON_INTEGERS(u64, i64)

INLINE u64 apply_to_real(int function, int type, u64 x, u64 y) {
  if (type == TYPE_F64) return apply_f64(function, f64_of_bits(x), f64_of_bits(y));
  if (type == TYPE_F32) return apply_f32(function, f32_of_bits((u32)x), f32_of_bits((u32)y));
  if (SIZE_OF(type) == 8) return apply_u64(function, IS_SIGNED(type), x, y);
  return apply_u32(function, IS_SIGNED(type), (u32)x, (u32)y);
}

/* Add, subtract, multiply, negate, square, and the two tests of equality. */
INLINE element apply_to_complex(int function, int type, element x, element y) {
  int part = type == TYPE_C64 ? TYPE_F32 : TYPE_F64;
  if (function == MAP_SQUARE) y = x;
  if (type == TYPE_C64) x = element_of((u32)x.low, x.low >> 32), y = element_of((u32)y.low, y.low >> 32);
  int first = function == MAP_SQUARE ? MAP_MULTIPLY : function;
  u64 re = apply_to_real(first, part, x.low, y.low), im = apply_to_real(first, part, x.high, y.high);
  if (IS_COMPARISON(function)) return element_of(function == MAP_EQUAL ? re & im : re | im, 0);
  if (first == MAP_MULTIPLY) {
    re = apply_to_real(MAP_SUBTRACT, part, re, im);
    im = apply_to_real(MAP_ADD, part, apply_to_real(first, part, x.low, y.high),
                       apply_to_real(first, part, x.high, y.low));
  }
  return type == TYPE_C64 ? element_of(re | im << 32, 0) : element_of(re, im);
}

/* For MAP_ADD and all after it. A function of one argument ignores y, and a comparison gives a bool. */
INLINE element apply_function(int function, int type, element x, element y) {
  if (IS_COMPLEX(type)) return apply_to_complex(function, type, x, y);
  return element_of(apply_to_real(function, type, x.low, y.low), 0);
}

#endif
