/* A row of the table of digests as a call. python/samebits/_digests.py gives the format. */
#ifndef SB_DIGESTS_ROWS_H
#define SB_DIGESTS_ROWS_H

#include "support/call.h"

enum { OPERATION, VARIANT, IN_TYPE, OUT_TYPE, DATA, IN_SHAPE, AXES, EXTRA, DIGEST, WORDS_IN_ROW };

call parse_call(char **columns);

#endif
