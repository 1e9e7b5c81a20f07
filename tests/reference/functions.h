/* The built-in maps on single elements. */
#ifndef SB_REFERENCE_FUNCTIONS_H
#define SB_REFERENCE_FUNCTIONS_H

#include "reference/number.h"

static inline bool is_comparison(sb_function f) { return f >= SB_MAP_EQUAL && f <= SB_MAP_GREATER_EQUAL; }

/* How many operands it takes. */
int operands_of(sb_function function);

/* Whether it gives results of this type; and for a comparison, whether it compares them. */
bool gives_type(sb_function function, sb_dtype type);
bool compares_type(sb_function function, sb_dtype type);

bool compare(sb_function function, exact x, exact a);

/* Arithmetic and bit operations, in an accumulator type. */
number compute(sb_function function, sb_dtype type, number x, number a);

#endif
