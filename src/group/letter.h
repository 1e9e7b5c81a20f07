/* What one rank tells a neighbour in the tree during a round: two parcels, or else the call's failure. */
#ifndef SB_GROUP_LETTER_H
#define SB_GROUP_LETTER_H

#include "group/call.h"

/* Both fail only if the engine does. A failure that arrives, or no memory for the parcels, becomes the call's. */
sb_status send_letter(group_call *g, int32_t peer, parcel first, parcel second);
sb_status receive_letter(group_call *g, int32_t peer, parcel *first, parcel *second);

#endif
