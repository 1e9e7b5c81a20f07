/* The readers of rows of the sorts and of what is built on them; see rows.c. */
#ifndef SB_DIGESTS_ORDERED_H
#define SB_DIGESTS_ORDERED_H

#include "digests/inputs.h"

extents read_sort(call *c, const row *r);
extents read_top_k(call *c, const row *r);
extents read_unique(call *c, const row *r);
extents read_scatter(call *c, const row *r);
extents read_weighted(call *c, const row *r);
extents read_coo(call *c, const row *r);
extents read_csr(call *c, const row *r);

#endif
