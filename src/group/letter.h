/* What one rank tells a neighbour in the tree during a round: two parcels, or else the call's failure. */
#ifndef SB_GROUP_LETTER_H
#define SB_GROUP_LETTER_H

#include "group/call.h"

enum { ENVELOPE_BYTES = 512 };

/* Both ends must know a message's size, so a letter starts with one of a fixed size, and most fit in that. */
typedef struct envelope {
  int32_t status, culprit, is_final, unused;
  uint64_t sizes[2];
  char contents[ENVELOPE_BYTES - 32];
} envelope;

/* Both fail only if the engine does, or brings no letter. A failure that arrives, or no memory for the parcels, becomes
 * the call's. */
sb_status send_letter(group_call *g, int32_t peer, parcel first, parcel second);
sb_status receive_letter(group_call *g, int32_t peer, parcel *first, parcel *second);

#endif
