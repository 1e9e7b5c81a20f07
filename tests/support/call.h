/* One call of one operation as data, so that it can go to the library, to the reference and to the screen. */
#ifndef SB_TESTS_CALL_H
#define SB_TESTS_CALL_H

#include "support/array.h"

typedef enum operation { SCAN, REDUCE, ARGMIN, ARGMAX, ADD_N, FILL, COPY, GATHER, OPERATIONS } operation;
extern const char *const function_names[OPERATIONS]; /* "sb_scan" */

/* Places in `arrays`. add_n's inputs are all from IN on. Without IN a fill is with zero; FIRST_BAD is optional too. */
enum { OUT, IN, INDICES, FIRST_BAD };

enum { GUARD_BYTES = 256 };

typedef struct call {
  operation operation;
  sb_op op;
  uint32_t flags;
  int axis, batch_dims;
  int axis_count, axes[MOST_AXES];
  sb_index_mode mode;
  int count;
  array *arrays; /* owned */
} call;

/* These return a pointer that is valid until the next array is added. The second one's array is dense and aligned, and
   full of junk; an output has guard bytes on both sides. */
array *add_array(call *c, array a);
array *add_dense(call *c, sb_dtype type, extents shape);
void free_call(call *c);

/* A dense call that sums or scans f32 1 / (i + 1) in one line, so that the order shows. */
call harmonic_call(operation o, int64_t length);

bool reduces_axis(const call *c, int rank, int axis);

/* Calls the library, with the buffers as they were last uploaded. */
void upload_call(sb_context *ctx, const call *c);
sb_status issue_call(sb_context *ctx, const call *c);

/* The same with other tensors, one for each array. */
sb_status issue_with(sb_context *ctx, const call *c, const sb_tensor *tensors);

void print_call(const call *c);

#endif
