/* Tensors and maps that a fuzzer edits at will, and then memory that is just large enough for each. */
#ifndef SB_FUZZ_OPERANDS_H
#define SB_FUZZ_OPERANDS_H

#include "fuzz/fuzz.h"
#include "support/call.h"

typedef struct reader {
  const uint8_t *next, *end;
} reader;

/* Zeros follow the input's end. Numbers are mostly small, and else near a power of two. */
static inline int take_byte(reader *r) { return r->next < r->end ? *r->next++ : 0; }
int64_t take_number(reader *r);

/* The places of a call come first, and then some that only maps use. */
enum { OPERANDS = MOST_PLACES + 3, MAPS = 3, ROOM_FOR_AXES = 66 };

typedef struct operand {
  sb_tensor tensor; /* a dtype of 0 means none */
  int64_t shape[ROOM_FOR_AXES], strides[ROOM_FOR_AXES], length;
  int content, misalignment;
  int host; /* 0, or 1 + an earlier operand whose memory this one shares */
  int64_t offset_in_host;
  bool lacks_data, is_lent;
  uint8_t *block, *before;
  size_t bytes;
} operand;

typedef struct operands {
  operand at[OPERANDS];
  sb_map maps[MAPS];
} operands;

void begin_operands(operands *all, operation o, int64_t rows);
void edit_operands(operands *all, reader *r);

/* False if some tensor is too large to have its memory or to be worked on, so that only a dry run will do. */
bool give_memory(operands *all);
bool is_unchanged(const operand *o);
void free_operands(operands *all);

#endif
