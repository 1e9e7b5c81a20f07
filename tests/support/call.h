/* One call of one operation as data, so that it can go to the library, to the reference and to the screen. */
#ifndef SB_TESTS_CALL_H
#define SB_TESTS_CALL_H

#include "operations/list.h"
#include "support/array.h"

extern const char *const function_names[OPERATIONS];                                              /* "sb_scan" */
static inline const char *operation_name(operation o) { return function_names[o] + sizeof "sb"; } /* "scan" */

/* Places in `arrays`. One that is past the end, or has no buffer and no map, is passed as NULL. add_n's inputs are all
   from IN on, and a fill's value is at IN. */
enum { OUT, IN, SECOND, COUNT, THIRD, FOURTH, FIFTH, MOST_PLACES };
enum { INDICES = SECOND, OFFSETS = SECOND, MASK = SECOND, QUERIES = SECOND, FIRST_BAD = COUNT, LENGTHS = THIRD };
enum { SORTED = THIRD, POSITIONS = THIRD, VALUES = FOURTH, WEIGHTS = SECOND }; /* a sort's OUT is what it must write */
enum { FIRST = SECOND, INVERSE = THIRD, COUNTS = FOURTH };
enum { COLUMNS = SECOND, COLUMNS_OUT = THIRD, VALUES_OUT = FIFTH }; /* a matrix's rows or offsets are at IN and OUT */

typedef struct call {
  operation operation;
  sb_op op;
  uint32_t flags;
  int axis, batch_dims;
  int axis_count, axes[MOST_AXES];
  sb_index_mode mode;
  sb_side side;
  int64_t column_count;
  double low, high;
  double *edges; /* owned */
  int count;
  array *arrays; /* owned */
} call;

/* These return a pointer that is valid until the next array is added. The second one's array is dense and aligned, and
   full of junk; an output has guard bytes on both sides. */
array *add_array(call *c, array a);
array *add_dense(call *c, sb_dtype type, extents shape);

/* The same at a place that is still free. */
array *put_array(call *c, int place, array a);
array *put_dense(call *c, int place, sb_dtype type, extents shape);
array *put_matrix(call *c, int place, sb_dtype type, int64_t rows, int64_t width, bool by_columns);
array *put_strided(call *c, int place, sb_dtype type, extents shape, const int64_t *strides);
void free_call(call *c);

bool has_array(const call *c, int place);
bool reaches(const call *c, int place, int64_t entry); /* there is an array, and its axis 0 has that entry */
bool has_maps(const call *c);
bool is_output(const call *c, int place);
bool takes_length(const call *c, int place); /* of its own, as an input */

/* A dense call that sums or scans f32 1 / (i + 1) in one line, so that the order shows. */
call harmonic_call(operation o, int64_t length);

/* The call's one axis, counted from the front of its input. */
static inline int axis_of(const call *c) { return c->axis < 0 ? c->axis + c->arrays[IN].shape.rank : c->axis; }
bool reduces_axis(const call *c, int rank, int axis);

/* Calls the library, with the buffers as they were last uploaded. */
void upload_call(sb_context *ctx, const call *c);
sb_status issue_call(sb_context *ctx, const call *c);

/* The same with other tensors, one for each array. */
sb_status issue_with(sb_context *ctx, const call *c, const sb_tensor *tensors);

/* Carries out a valid call on the host's buffers. Returns the position that SB_ERROR_INDEX must name, or
   SOME_POSITION, or -1. */
int64_t run_reference(const call *c);

void print_call(const call *c);

#endif
