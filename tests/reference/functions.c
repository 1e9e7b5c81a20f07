#include "reference/functions.h"

#include <math.h>

#include "samebits/math.h"

int operands_of(sb_function function) {
  if (function == SB_MAP_CONVERT || function == SB_MAP_POSITION || function >= SB_MAP_NOT) return 0;
  return function == SB_MAP_WHERE ? 2 : 1;
}

bool gives_type(sb_function function, sb_dtype type) {
  switch (function) {
    case SB_MAP_CONVERT:
    case SB_MAP_ROWS:
    case SB_MAP_WHERE: return bytes_of(type) <= (int)sizeof(number);
    case SB_MAP_POSITION: return type <= SB_F64;
    case SB_MAP_ADD:
    case SB_MAP_SUBTRACT:
    case SB_MAP_MULTIPLY:
    case SB_MAP_NEGATE:
    case SB_MAP_SQUARE: return type != SB_BOOL && !is_opaque_type(type);
    case SB_MAP_DIVIDE:
    case SB_MAP_ABS: return is_integer_type(type) || is_float_type(type);
    case SB_MAP_MODULO:
    case SB_MAP_SHIFT_LEFT:
    case SB_MAP_SHIFT_RIGHT: return is_integer_type(type);
    case SB_MAP_AND:
    case SB_MAP_OR:
    case SB_MAP_XOR:
    case SB_MAP_NOT: return type <= SB_U64;
    case SB_MAP_SQRT:
    case SB_MAP_EXP:
    case SB_MAP_LOG: return is_float_type(type);
    default: return !is_opaque_type(type);
  }
}

bool compares_type(sb_function function, sb_dtype type) {
  return type <= (function <= SB_MAP_NOT_EQUAL ? SB_C128 : SB_F64);
}

bool compare(sb_function function, exact x, exact a) {
  switch (function) {
    case SB_MAP_EQUAL: return x.real == a.real && x.imaginary == a.imaginary;
    case SB_MAP_NOT_EQUAL: return !compare(SB_MAP_EQUAL, x, a);
    case SB_MAP_LESS: return x.real < a.real;
    case SB_MAP_LESS_EQUAL: return x.real <= a.real;
    case SB_MAP_GREATER: return x.real > a.real;
    default: return x.real >= a.real;
  }
}

/* Holds the value of any integer, so nothing below overflows before it is cut to its type. */
__extension__ typedef __int128 whole;

static whole whole_of(sb_dtype type, number x) {
  long double value = value_at(type, &x).real;
  return value < 0 ? (whole)(int64_t)value : (whole)(uint64_t)value;
}

static whole rounded_down(whole x, whole a) { return x / a - (x % a != 0 && (x < 0) != (a < 0)); }

static whole compute_whole(sb_function function, int bits, whole x, whole a) {
  bool shifts_all_out = a < 0 || a >= bits;
  switch (function) {
    case SB_MAP_DIVIDE: return a ? rounded_down(x, a) : 0;
    case SB_MAP_MODULO: return a ? x - a * rounded_down(x, a) : 0;
    case SB_MAP_SHIFT_LEFT: return shifts_all_out ? 0 : x * ((whole)1 << a);
    case SB_MAP_SHIFT_RIGHT: return rounded_down(x, (whole)1 << (shifts_all_out ? bits : a));
    case SB_MAP_AND: return x & a;
    case SB_MAP_OR: return x | a;
    case SB_MAP_XOR: return x ^ a;
    case SB_MAP_NOT: return -1 - x;
    default: return x < 0 ? -x : x;
  }
}

static float compute_f32(sb_function function, float x, float a) {
  if (function == SB_MAP_EXP || function == SB_MAP_LOG) return function == SB_MAP_EXP ? sb_expf(x) : sb_logf(x);
  return function == SB_MAP_DIVIDE ? x / a : function == SB_MAP_SQRT ? sqrtf(x) : fabsf(x);
}

static double compute_f64(sb_function function, double x, double a) {
  if (function == SB_MAP_EXP || function == SB_MAP_LOG) return function == SB_MAP_EXP ? sb_exp(x) : sb_log(x);
  return function == SB_MAP_DIVIDE ? x / a : function == SB_MAP_SQRT ? sqrt(x) : fabs(x);
}

static number negated(sb_dtype type, number x) {
  if (is_integer_type(type)) return (number){.integer = 0 - x.integer};
  exact value = value_at(type, &x);
  store_value(type, &x, (exact){-value.real, -value.imaginary});
  return x;
}

number compute(sb_function function, sb_dtype type, number x, number a) {
  switch (function) {
    case SB_MAP_ADD: return combine_numbers(type, SB_SUM, x, a);
    case SB_MAP_SUBTRACT: return combine_numbers(type, SB_SUM, x, negated(type, a));
    case SB_MAP_MULTIPLY: return combine_numbers(type, SB_PROD, x, a);
    case SB_MAP_SQUARE: return combine_numbers(type, SB_PROD, x, x);
    case SB_MAP_NEGATE: return negated(type, x);
    default: break;
  }
  if (type == SB_F32) return (number){.f32 = {compute_f32(function, x.f32[0], a.f32[0])}};
  if (type == SB_F64) return (number){.f64 = {compute_f64(function, x.f64[0], a.f64[0])}};
  uint64_t bits = (uint64_t)compute_whole(function, 8 * bytes_of(type), whole_of(type, x), whole_of(type, a));
  return (number){.integer = type == SB_BOOL ? bits & 1 : bits};
}
