/* What indices read and write. */
#ifndef SB_REFERENCE_INDICES_H
#define SB_REFERENCE_INDICES_H

#include "reference/order.h"

/* The row that the index at `position` names, or -1 for none. */
int64_t named_row(const array *indices, int64_t position, int64_t rows, sb_index_mode mode);

/* A scatter. Each target's key is a row of `out`, and its position a row of `updates`. Reorders the targets. */
void update_rows(const array *out, const array *updates, sb_op op, ranked *targets, int64_t count);

#endif
