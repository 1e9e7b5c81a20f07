/* An operation's example, which a fuzzer edits into any call. */
#ifndef SB_FUZZ_CALLS_H
#define SB_FUZZ_CALLS_H

#include "fuzz/operands.h"

enum { MOST_EDITS = 24 };

typedef struct edited_call {
  call call;
  sb_tensor tensors[MOST_PLACES];
  operands operands;
  array arrays[MOST_PLACES]; /* they only tell `call` which places are taken */
} edited_call;

void begin_edits(edited_call *e, operation o, int64_t rows);
void edit_once(edited_call *e, reader *r);

/* Makes `call` and `tensors` ready to issue. False if only a dry run will do. */
bool end_edits(edited_call *e);

/* No input may have changed, and no output unless the call `may_write`. */
void check_and_free(edited_call *e, bool may_write);

#endif
