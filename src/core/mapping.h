/* An input with a map, as a back end sees it: a dense array of the map's results, at addresses where no memory is.

   So ops/ folds it and a planner cuts it like any other tensor, and only the load step differs. That turns an address
   into the number of an element, the number into a point of the mapping's own loops, reads the sources there, and
   applies the steps. A load that forgets to do so faults.

   These inputs of tasks may be mapped, and mapping_at() says whether one is:
   - `in` of scan, reduce, histogram and copy; a copy's `in` and `out` may then have one opaque type
   - `in` and the offsets of a segment_task that has no `scatter`
   - `flags` of a select_task, and its `in`, whose entries are then single elements

   An output may be a source, element for element, where its task allows it to be the input. */
#ifndef SB_CORE_MAPPING_H
#define SB_CORE_MAPPING_H

#include "core/definitions.h"
#include "element/functions.h"

enum {
  MOST_MAPS = 16,   /* of one input, with those of its operands */
  MOST_SOURCES = 8, /* distinct tensors and positions among them */
  MOST_STEPS = 14 * MOST_MAPS,
  MOST_DEPTH = 4 * MOST_MAPS + 1,
  MOST_MAP_LOOPS = 8,
  MOST_MAPPINGS = 4, /* of one call at a time */
  MAPPED_BITS = 60,  /* element 0 of a call's mapping k is at (FIRST_MAPPED + k) << MAPPED_BITS */
  FIRST_MAPPED = 2,
};

/* At a point of the loops, a source is at `start` plus each coordinate times its stride. That is the address of an
   element, aligned as a tensor's, or for MAP_POSITION the value itself. Strides have any sign, or are 0. */
typedef struct map_source {
  intptr_t start;
  sb_dtype type;
  int64_t strides[MOST_MAP_LOOPS];
} map_source;

/* Steps run on a stack: each takes its arguments, the first of them deepest, and leaves a value of `type`.

   - MAP_READ, MAP_POSITION: no arguments; from `source`, and an i64 for the second
   - MAP_CONSTANT: no arguments; `constant`, followed by zeros
   - MAP_CONVERT: convert() from the type `from`, which may be `type`
   - MAP_ROWS: an i32, i64 or u64 `from` names one of `rows`, `row_stride` bytes apart from `source`, in `mode`.
     SB_INDEX_ERROR does not come here. With no rows, the mode is SB_INDEX_ZERO.
   - MAP_WHERE: a bool that is 0 or 1, and two of `type`, which may be opaque
   - a user's function: the arguments that it takes, and then an i64 if it sees the position; tidy_words() follows
   - the others: one or two of the type `from`, as element/functions.h defines them */
typedef struct map_step {
  sb_function function;
  sb_dtype type, from;
  int arguments, source, mode;
  union {
    element constant;
    sb_parameters parameters;
    struct {
      int64_t rows, row_stride;
    };
  };
} map_step;

typedef struct mapping {
  char *origin;  /* the address of element 0 */
  sb_dtype type; /* of the last step, and of the array; an opaque one has at most LARGEST_STRUCT bytes, like all here */
  int rank;      /* at least 1; elements are numbered in row-major order of `shape` */
  int64_t shape[MOST_MAP_LOOPS];
  int source_count, step_count;
  int depth;              /* the most values that are on the stack at once */
  bool ends_with_tidying; /* the last step only makes NaNs canonical, so whoever never shows their bits may skip it */
  map_source sources[MOST_SOURCES];
  map_step steps[MOST_STEPS];
} mapping;

static inline bool reads_source(const map_step *s) {
  return s->function == MAP_READ || s->function == MAP_POSITION || s->function == MAP_ROWS;
}

static inline char *mapped_origin(int number) { return (char *)((uintptr_t)(FIRST_MAPPED + number) << MAPPED_BITS); }

#endif
