/* The tasks of sort and top-k. The rules at the top of task.h hold, and every array is dense and aligned. */
#ifndef SB_CORE_SORT_TASK_H
#define SB_CORE_SORT_TASK_H

#include "core/segment_task.h"
#include "element/merge_task.h"

/* Makes a task's row the entries from `first` on of a longer one, which is what the offsets refer to. Its segments are
   then the parts of those that lie in it. */
typedef struct segment_window {
  int64_t first, rows;
  size_limit rows_limit;
  index_span *crossing; /* NULL, or on the device: gets the segment that has both `first` and the entry before it */
} segment_window;

/* Sorts `rows` rows of `length` keys each, or the segments of one row, stably by bits [low_bit, high_bit) of
   sort_key(). What a limit or the segments leave out is not written. With segments, `length` may be 0 and the arrays
   NULL. */
typedef struct sort_task {
  int64_t rows, length;
  size_limit rows_limit, length_limit; /* at most one; the second cuts each row, and leaves them `length` apart */
  const segments *segments;            /* or NULL; see segment_task.h for their check */
  const segment_window *window;        /* NULL, or for those segments, and then there is no limit */
  sb_dtype type;
  const char *keys;
  char *sorted; /* may be `keys`, or NULL if there is a `moved` */
  bool descending;
  int low_bit, high_bit; /* 0 <= low_bit < high_bit <= the type's bits */

  /* `moved` is NULL, or gets elements of `value_size` bytes: 1, 2, 4 or 8. They come from `values`, which it may be. If
     that is NULL they are positions in the row, of 4 or 8 bytes, which are enough. */
  const char *values;
  char *moved;
  int value_size;

  /* NULL, or memory of the size of `sorted` and of `moved` that a task which `borrows` uses for its copies. */
  char *spare_keys, *spare_values;
} sort_task;

/* The first `kept` of each line's sort, where the lines lie. They are numbered as in `lines`, and `sort` has no arrays,
   limit or segments. A side that is not given has no data. */
typedef struct strided_sort_task {
  sort_task sort;
  int64_t inner, kept;
  side keys, sorted, moved, values;
} strided_sort_task;

/* A task that has only the order that a caller's flags ask for. Its bits are not checked. */
static inline sort_task order_of(sb_dtype type, uint32_t flags) {
  const int low = (int)(flags >> 16 & 255), high = low || flags >> 24 ? (int)(flags >> 24) : 8 * SIZE_OF(type);
  return (sort_task){.type = type, .descending = flags & SB_DESCENDING, .low_bit = low, .high_bit = high};
}

/* The sort of one row that is made of sorted runs, some of which may be empty. Its keys have 4 or 8 bytes. It has no
   limit and no segments, `sorted` is given, `moved` comes with `values`, and no output overlaps an input. Values may
   have any alignment. */
enum { MOST_MERGED_RUNS = 128 };
typedef struct multiway_task {
  sort_task sort;
  int run_count;
  const int64_t *bounds; /* in the host's memory: run r is from bounds[r] up to the next. A dry run reads none */
} multiway_task;

/* The first k of each row's stable sort, 1 <= k <= length. One of the outputs may be NULL. */
typedef struct top_k_task {
  int64_t rows, length, k;
  sb_dtype type;
  const char *keys;
  char *values, *positions; /* rows of k */
  int position_size;        /* 4 or 8 */
  bool descending;
  int64_t spent; /* bytes that the caller has already taken of the scratch that top-k is promised */
} top_k_task;

/* What decides the scratch of these two tasks. They take their copies, 15% of those and 2 MiB, but: */
typedef struct sort_traits {
  int64_t longest_short;   /* rows of up to this many keys take no copy; */
  int64_t longest_crowded; /* rows, or segments on average, of up to this many take 35%; */
  int64_t slack;           /* and these bytes of the 2 MiB stay unused. */
  bool borrows;            /* A sort takes no copy of an array for which it is given a spare. */

  /* 0 on a GPU. The CPU's threads, and the bytes of keys and values that each can pack and sort within its cache. */
  int64_t threads, bundle;
} sort_traits;

/* Independent items, each of which runs other tasks on one thread, in a context with `scratch_each` bytes. */
typedef struct shared_task {
  int64_t count;
  size_t scratch_each; /* a multiple of SCRATCH_ALIGNMENT */
  sb_status (*run)(sb_context *own, int64_t item, const void *argument);
  const void *argument;
} shared_task;

#endif
