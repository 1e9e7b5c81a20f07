/* The contract's arithmetic on single elements. It shares no code with src/element/, but for the polynomials of exp,
   log and logsumexp, and works another way: a conversion passes through a long double, which holds any real element
   exactly. */
#ifndef SB_REFERENCE_NUMBER_H
#define SB_REFERENCE_NUMBER_H

#include <stdbool.h>

#include "samebits.h"

static inline bool is_signed_type(sb_dtype type) { return type >= SB_I8 && type <= SB_I64; }
static inline bool is_integer_type(sb_dtype type) { return type >= SB_I8 && type <= SB_U64; }
static inline bool is_float_type(sb_dtype type) { return type >= SB_F16 && type <= SB_F64; }
static inline bool is_opaque_type(sb_dtype type) { return type > SB_C128; }
static inline bool is_complex_type(sb_dtype type) { return type == SB_C64 || type == SB_C128; }

/* The type of each part of a complex type; any other type itself. */
static inline sb_dtype part_type(sb_dtype type) { return type == SB_C64 ? SB_F32 : type == SB_C128 ? SB_F64 : type; }

static inline int bytes_of(sb_dtype type) {
  static const int sizes[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16};
  return type <= SB_C128 ? sizes[type] : type - SB_BYTES(0);
}

typedef struct exact {
  long double real, imaginary;
  bool wraps; /* into an integer type that is too small, where a float saturates */
} exact;

exact value_at(sb_dtype type, const void *at);
void store_value(sb_dtype type, void *at, exact x);
void convert_at(sb_dtype to, void *out, sb_dtype from, const void *in); /* opaque elements are moved */

/* An element of an accumulator type. */
typedef union number {
  uint8_t bytes[32];
  uint64_t integer;
  float f32[2];
  double f64[2];
} number;

sb_dtype accumulator_type(sb_dtype out);
number identity_of(sb_dtype type, sb_op op);
number combine_numbers(sb_dtype type, sb_op op, number a, number b);
number finished(sb_dtype type, sb_op op, number x); /* what is stored for a tree's value */

#endif
