/* The maps and the operator that a row's variant names; see maps.py. */
#ifndef SB_DIGESTS_MAPPED_H
#define SB_DIGESTS_MAPPED_H

#include "digests/inputs.h"

sb_op parse_op(const row *r);

/* Gives the call's first input the maps, and leaves the row the last word of its variant. */
void read_maps(call *c, row *r);

#endif
