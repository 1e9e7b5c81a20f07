/* A caller's tensor after its checks. */
#ifndef SB_CORE_VIEW_H
#define SB_CORE_VIEW_H

#include "core/integers.h"
#include "core/task.h"

/* The most bytes that a tensor may hold or span. Far beyond any memory, and a sum of a few cannot overflow. */
#define LARGEST_TENSOR ((int64_t)1 << 60)

typedef struct view {
  const char *name; /* of the argument, for messages */
  char *data;
  sb_dtype type;
  int rank;
  const int64_t *shape;          /* borrowed */
  const int64_t *length;         /* NULL, or on the device; see ops/length.h */
  struct expression *expression; /* NULL, or `data` and `strides` are those of its mapping */
  int64_t count;
  int64_t low, high;           /* every byte lies in [data + low, data + high) */
  int64_t strides[MAX_RANK];   /* in bytes; 0 along an axis of length 1, and along all if count is 0 */
  int64_t cut_shape[MAX_RANK]; /* what `shape` points to after cut_axis() */
} view;

/* Both refuse a tensor that has a map, which ops/input.h takes, and the second one that may overlap itself. */
sb_status check_read(const char *name, const sb_tensor *tensor, bool takes_length, view *checked);
sb_status check_written(const char *name, const sb_tensor *tensor, bool takes_length, view *checked);

/* The same for tensors that may have no length. */
static inline sb_status check_input(const char *name, const sb_tensor *tensor, view *checked) {
  return check_read(name, tensor, false, checked);
}
static inline sb_status check_output(const char *name, const sb_tensor *tensor, view *checked) {
  return check_written(name, tensor, false, checked);
}

/* Checks a length, which may be NULL, and makes it the view's. */
sb_status give_length(view *v, const int64_t *length);

/* Makes a negative axis count from the end of `of`. */
static inline sb_status check_axis(const view *of, int *axis) {
  if (*axis < -of->rank || *axis >= of->rank) {
    if (!of->rank) return FAIL(SB_ERROR_ARGUMENT, "axis is %d, but %s has rank 0 and so no axis", *axis, of->name);
    return FAIL(SB_ERROR_ARGUMENT, "axis is %d, but %s has rank %d, so an axis is %d to %d", *axis, of->name, of->rank,
                -of->rank, of->rank - 1);
  }
  if (*axis < 0) *axis += of->rank;
  return SB_OK;
}

/* Keeps the first `entries` of an axis. */
void cut_axis(view *v, int axis, int64_t entries);

static inline bool has_shape(const view *v, const int64_t *shape, int rank) {
  bool same = v->rank == rank;
  for (int a = 0; same && a < rank; a++) same = v->shape[a] == shape[a];
  return same;
}

static inline phrase shape_text(const view *v) { return tuple_text(v->shape, v->rank); }

#endif
