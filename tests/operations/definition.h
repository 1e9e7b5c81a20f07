/* All that the tests know about one operation: how to call it, what it must give, and how to draw random calls. */
#ifndef SB_OPERATIONS_DEFINITION_H
#define SB_OPERATIONS_DEFINITION_H

#include "harness/draft.h"
#include "reference/maps.h"

#define NO_PROMISE (SIZE_MAX / 2)
#define AT(place) (1 << (place))

/* A dense array of a simple call. Its lengths end with 0, and ANY_ROWS + k is k more than the rows asked for. */
enum { ANY_ROWS = 1000 };
typedef struct example_array {
  sb_dtype type;
  int64_t lengths[3];
} example_array;

typedef struct definition {
  const char *names[MOST_PLACES]; /* of the arguments */
  int more_outputs, with_length;  /* sets of places: the outputs besides OUT, and the inputs that may have a length */
  int scratch_percent;            /* of the inputs' bytes; promised, with 2 MiB more, for layouts that fold */
  size_t (*scratch_bytes)(const call *c); /* NULL, or what is promised besides */

  /* `tensors` has one for each of the call's arrays. */
  sb_status (*issue)(sb_context *ctx, const call *c, const sb_tensor *tensors);

  /* The reference: carries out a valid call on the host's buffers, one element at a time, with no code of the
     library's. Returns the position that SB_ERROR_INDEX must name, or NO_ERROR. tests/digests/ shows that it agrees
     with reference.py. */
  int64_t (*reference)(const call *c);

  example_array example[MOST_PLACES]; /* see example_call() */
  family usual;
  void (*draw_family)(dice *d, family *f); /* changes the usual one */
  void (*draw_call)(draft *t);
  void (*draw_data)(dice *d, const call *c); /* NULL, or new contents for inputs of which any values will not do */
} definition;

extern const definition *const definitions[OPERATIONS];

/* For `scratch_bytes`. */
static inline size_t promises_nothing(const call *c) {
  (void)c;
  return NO_PROMISE;
}

/* For `draw_family`: keys that come out as they went in, and positions. */
static inline void draw_key_types(dice *d, family *f) {
  f->out_type = f->in_type = draw_real_type(d);
  f->second_type = draw_index_type(d);
}

/* The same for elements of any kind, and indices. */
static inline void draw_moved_types(dice *d, family *f) {
  f->out_type = f->in_type = draw_moved_type(d);
  f->second_type = draw_index_type(d);
}

static inline int64_t counted_rows(const call *c) { return counted_part(&c->arrays[IN]).shape.lengths[0]; }

/* For `issue`: the tensor or the count at a place, or NULL if the call has none. */
static inline const sb_tensor *tensor_at(const call *c, const sb_tensor *tensors, int place) {
  return has_array(c, place) ? &tensors[place] : NULL;
}
static inline int64_t *count_at(const call *c, const sb_tensor *tensors, int place) {
  return has_array(c, place) ? tensors[place].data : NULL;
}

#endif
