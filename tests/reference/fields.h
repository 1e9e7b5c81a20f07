/* The fields of a user's struct. Each size has one struct in the tests, so a type is enough to find them. */
#ifndef SB_REFERENCE_FIELDS_H
#define SB_REFERENCE_FIELDS_H

#include "reference/number.h"

typedef struct field {
  sb_dtype type;
  int offset;
  sb_op suits; /* the built-in operator whose random data suit it */
} field;

/* They end with {0}. None for a type that is not one of support/structs.h. */
const field *fields_of(sb_dtype type);

/* With zeros for padding, and the one NaN for any. */
number tidied(sb_dtype type, number x);

#endif
