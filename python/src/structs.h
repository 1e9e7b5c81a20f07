/* Arrays of structs, in the carriers that samebits/_structs.py describes. Needs no Python. */
#ifndef SB_PYTHON_STRUCTS_H
#define SB_PYTHON_STRUCTS_H

#include "operations.h"

typedef struct structs {
  sb_tensor tensor;
  int64_t strides[MOST_AXES];
} structs;

static inline bool is_struct(sb_dtype type) { return type > SB_BYTES(0); }

/* False unless the carrier's last axis holds exactly one struct of this type, and the other axes step by whole ones. */
bool find_structs(structs *found, const sb_tensor *carrier, sb_dtype type);

#endif
