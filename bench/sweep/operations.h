/* What the sweep calls. */
#ifndef SB_BENCH_SWEEP_OPERATIONS_H
#define SB_BENCH_SWEEP_OPERATIONS_H

#include "cases.h"
#include "core/error.h"

/* On one device. `bits` and `zipf` hold a u32 for each element of any input. */
typedef struct pools {
  char *in, *out, *side, *spare, *bits, *zipf;
  int64_t *count;
} pools;

typedef struct shaped {
  sb_tensor tensor;
  int64_t shape[3], strides[3];
} shaped;

/* A case as tensors. It points into itself, so it stays where it is. */
typedef struct probe {
  const sweep_case *c;
  sb_context *ctx;
  pools pools;
  shaped in, out, side, second_out, second_side;
  int64_t out_bytes;   /* that the call may write */
  int64_t floor_bytes; /* each input read once and each output written once */
  int64_t gap_bytes;   /* what else must move, because views share cache lines with their gaps */
} probe;

typedef enum type_class { NUMBERS, REALS, INTEGERS, WORDS /* reals of 4 or 8 bytes */ } type_class;

typedef struct operation {
  const char *name;
  void (*draw)(dice *d, sweep_case *c); /* sets the rest of a case, and may merge its axes */
  void (*describe)(const sweep_case *c, phrase *detail);
  sb_status (*prepare)(probe *p); /* lays out `out` and `side`, and fills the latter; `in` is laid out */
  sb_status (*call)(probe *p);
  type_class types;
  bool is_held_to_floor; /* where it is dense */
  bool minds_values;
  bool prefers_rows; /* its like has the same lines, as rows */
} operation;

extern const operation operations[]; /* up to a NULL name */

/* In a dry run, this compiles what it would use and fills nothing. */
sb_status prepare_probe(probe *p, const sweep_case *c, sb_context *ctx, pools memory);

#endif
