#include "reference/number.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "element/exponential.h"
#include "reference/fields.h"
#include "support/operators.h"

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every 64-bit integer");

/* f16 and bf16 differ only in how they share 15 bits between exponent and fraction. */
typedef struct half_format {
  int fraction_bits, bias, infinity;
} half_format;

static half_format format_of(sb_dtype type) {
  return type == SB_F16 ? (half_format){10, 15, 0x7c00} : (half_format){7, 127, 0x7f80};
}

static double value_of_half(half_format f, uint16_t bits) {
  int magnitude = bits & 0x7fff, exponent = magnitude >> f.fraction_bits;
  if (magnitude > f.infinity) return NAN;
  if (exponent == 0) exponent = 1;
  int steps = magnitude - ((exponent - 1) << f.fraction_bits);
  double x = magnitude == f.infinity ? INFINITY : ldexp(steps, exponent - f.bias - f.fraction_bits);
  return bits & 0x8000 ? -x : x;
}

static uint16_t nearest_half(half_format f, double x) {
  if (isnan(x)) return (uint16_t)(f.infinity | 1 << (f.fraction_bits - 1));
  int magnitude = f.infinity;
  if (isfinite(x)) {
    int exponent = x == 0 || ilogb(x) + f.bias < 1 ? 1 : ilogb(x) + f.bias;
    int steps = (int)rint(ldexp(fabs(x), f.bias + f.fraction_bits - exponent));
    magnitude = ((exponent - 1) << f.fraction_bits) + steps;
  }
  return (uint16_t)((signbit(x) ? 0x8000 : 0) | (magnitude < f.infinity ? magnitude : f.infinity));
}

/* One element that is not complex. */
typedef union real_bits {
  int8_t i8;
  int16_t i16;
  int32_t i32;
  int64_t i64;
  uint8_t u8;
  uint16_t u16;
  uint32_t u32;
  uint64_t u64;
  float f32;
  double f64;
} real_bits;

/* memcpy, with sizes that the compiler can see. */
static inline void move_real(void *to, const void *from, sb_dtype type) {
  switch (bytes_of(type)) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    default: memcpy(to, from, 8);
  }
}

static inline long double real_at(sb_dtype type, const void *at) {
  real_bits x = {.u64 = 0};
  move_real(&x, at, type);
  switch (type) {
    case SB_BOOL: return x.u8 != 0;
    case SB_I8: return x.i8;
    case SB_I16: return x.i16;
    case SB_I32: return x.i32;
    case SB_I64: return x.i64;
    case SB_U8: return x.u8;
    case SB_U16: return x.u16;
    case SB_U32: return x.u32;
    case SB_U64: return x.u64;
    case SB_F32: return x.f32;
    case SB_F64: return x.f64;
    default: return value_of_half(format_of(type), x.u16);
  }
}

exact value_at(sb_dtype type, const void *at) {
  sb_dtype part = part_type(type);
  long double imaginary = is_complex_type(type) ? real_at(part, (const char *)at + bytes_of(part)) : 0;
  return (exact){real_at(part, at), imaginary, type <= SB_U64};
}

/* Toward zero, and into the type's range. */
static uint64_t saturated(sb_dtype type, long double x) {
  uint64_t highest = UINT64_MAX >> (64 - 8 * bytes_of(type) + is_signed_type(type));
  if (isnan(x)) return 0;
  if (x >= 0) return x >= highest ? highest : (uint64_t)x;
  if (!is_signed_type(type)) return 0;
  return -x >= highest + 1 ? ~highest : (uint64_t)(int64_t)x;
}

static inline void store_real(sb_dtype type, void *at, long double x, bool wraps) {
  real_bits bits = {.u64 = 0};
  switch (type) {
    case SB_BOOL: bits.u8 = x != 0; break;
    case SB_F16:
    case SB_BF16: bits.u16 = nearest_half(format_of(type), (float)x); break;
    case SB_F32: bits.f32 = isnan(x) ? NAN : (float)x; break;
    case SB_F64: bits.f64 = isnan(x) ? NAN : (double)x; break;
    default: bits.u64 = !wraps ? saturated(type, x) : x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x;
  }
  move_real(at, &bits, type);
}

void store_value(sb_dtype type, void *at, exact x) {
  sb_dtype part = part_type(type);
  store_real(part, at, x.real, x.wraps);
  if (is_complex_type(type)) store_real(part, (char *)at + bytes_of(part), x.imaginary, false);
}

/* Most conversions change nothing or only a width, and long doubles would be most of the tests' time. */
static bool convert_plainly(sb_dtype to, void *out, sb_dtype from, const void *in) {
  real_bits x = {.u64 = 0};
  if (is_integer_type(to) && is_integer_type(from)) {
    move_real(&x, in, from);
    uint64_t sign = (uint64_t)is_signed_type(from) << (8 * bytes_of(from) - 1);
    x.u64 = (x.u64 ^ sign) - sign;
  } else if (to == from && (to == SB_F32 || to == SB_F64)) {
    move_real(&x, in, from);
    if (to == SB_F32 ? isnan(x.f32) : isnan(x.f64)) return false;
  } else {
    return false;
  }
  move_real(out, &x, to);
  return true;
}

void convert_at(sb_dtype to, void *out, sb_dtype from, const void *in) {
  if (is_opaque_type(to)) {
    memmove(out, in, (size_t)bytes_of(to));
  } else if (!convert_plainly(to, out, from, in)) {
    store_value(to, out, value_at(from, in));
  }
}

sb_dtype accumulator_type(sb_dtype out) { return out == SB_F16 || out == SB_BF16 ? SB_F32 : out; }

number identity_of(sb_dtype type, sb_op op) {
  long double lowest = type == SB_BOOL ? 0 : -INFINITY;
  number x = {{0}};
  switch (op) {
    case SB_SUM:
    case SB_OR:
    case SB_XOR: break;
    case SB_PROD: store_value(type, &x, (exact){1}); break;
    case SB_AND: store_value(type, &x, (exact){-1, .wraps = true}); break;
    case SB_MIN: store_value(type, &x, (exact){INFINITY}); break;
    case SB_MAX:
    case SB_LOGSUMEXP: store_value(type, &x, (exact){lowest}); break;
    default: memcpy(&x, own_operator_of(op)->identity, (size_t)bytes_of(type));
  }
  return x;
}

static number choose(sb_dtype type, sb_op op, number a, number b) {
  long double x = real_at(type, &a), y = real_at(type, &b);
  if (isnan(x) || isnan(y)) return isnan(x) ? a : b;
  bool a_is_lower = x == y ? signbit(x) != 0 : x < y;
  return a_is_lower == (op == SB_MIN) ? a : b;
}

static number add(sb_dtype type, number a, number b) {
  switch (part_type(type)) {
    case SB_BOOL: return (number){.integer = a.integer | b.integer};
    case SB_F32: return (number){.f32 = {a.f32[0] + b.f32[0], a.f32[1] + b.f32[1]}};
    case SB_F64: return (number){.f64 = {a.f64[0] + b.f64[0], a.f64[1] + b.f64[1]}};
    default: return (number){.integer = a.integer + b.integer};
  }
}

/* Each product is rounded through a volatile, because some vectorisers fuse this pattern whatever the flags say. */
#define COMPLEX_PRODUCT(type, parts)                                                                      \
  volatile type rr = a.parts[0] * b.parts[0], ii = a.parts[1] * b.parts[1], ri = a.parts[0] * b.parts[1], \
                ir = a.parts[1] * b.parts[0];                                                             \
  return (number) {                                                                                       \
    .parts = { rr - ii, ri + ir }                                                                         \
  }

static number multiply_c64(number a, number b) { COMPLEX_PRODUCT(float, f32); }
static number multiply_c128(number a, number b) { COMPLEX_PRODUCT(double, f64); }

static number multiply(sb_dtype type, number a, number b) {
  switch (type) {
    case SB_F32: return (number){.f32 = {a.f32[0] * b.f32[0]}};
    case SB_F64: return (number){.f64 = {a.f64[0] * b.f64[0]}};
    case SB_C64: return multiply_c64(a, b);
    case SB_C128: return multiply_c128(a, b);
    default: return (number){.integer = a.integer * b.integer};
  }
}

static number add_exponentials(sb_dtype type, number a, number b) {
  if (type == SB_F32) return (number){.f32 = {logaddexp_f32(a.f32[0], b.f32[0])}};
  return (number){.f64 = {logaddexp_f64(a.f64[0], b.f64[0])}};
}

static number combine_as_defined(sb_op op, number a, number b) {
  number both = {{0}};
  own_operator_of(op)->definition->loop(&both, &a, 1, &b, 1, 1);
  return both;
}

/* Bits above those of a narrow integer are never read, which is how integers wrap. */
number combine_numbers(sb_dtype type, sb_op op, number a, number b) {
  switch (op) {
    case SB_SUM: return add(type, a, b);
    case SB_PROD: return multiply(type, a, b);
    case SB_MIN:
    case SB_MAX: return choose(type, op, a, b);
    case SB_AND: return (number){.integer = a.integer & b.integer};
    case SB_OR: return (number){.integer = a.integer | b.integer};
    case SB_XOR: return (number){.integer = a.integer ^ b.integer};
    case SB_LOGSUMEXP: return add_exponentials(type, a, b);
    default: return combine_as_defined(op, a, b);
  }
}

number finished(sb_dtype type, sb_op op, number x) {
  return op == SB_LOGSUMEXP ? add(type, x, (number){{0}}) : is_opaque_type(type) ? tidied(type, x) : x;
}
