#ifndef SB_GROUP_ADD_N_H
#define SB_GROUP_ADD_N_H

/* For tests, on every rank and before any call: small tensors then take many rounds, and are shared among all ranks. */
void group_use_small_rounds(void);

#endif
