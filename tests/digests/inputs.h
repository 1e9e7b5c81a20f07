/* The columns of a row, and the inputs that they stand for. */
#ifndef SB_DIGESTS_INPUTS_H
#define SB_DIGESTS_INPUTS_H

#include "support/call.h"

enum { WIDE, UNIT, FEW, BITS };

typedef struct row {
  const char *variant;
  sb_dtype in_type, out_type;
  int data;
  extents shape, axes, extra;
} row;

/* The place of `word` among `words`, which end with NULL. */
int choice(const char *word, const char *const *words);
#define CHOICE(word, ...) choice(word, (const char *const[]){__VA_ARGS__, NULL})

/* Each of these puts a dense array at `place`: input k; i64 indices from `least` on, that take `choices` values; and
   the i64 offsets of the row's segments. */
void generate(call *c, int place, int k, sb_dtype type, int data, extents shape);
void generate_indices(call *c, int place, int k, extents shape, int64_t least, int64_t choices);
void generate_offsets(call *c, int place, const row *r);

#endif
