/* Checks that several operations make of their arguments, other than of types. */
#ifndef SB_OPS_ARGUMENTS_H
#define SB_OPS_ARGUMENTS_H

#include "core/context.h"
#include "core/fold.h"

/* The axes of `in` that a caller lists; a count of -1 means all. */
sb_status check_axes(const view *in, const int *axes, int count, axis_set *along);

/* `names` lists the `allowed` flags for a message. */
static inline sb_status check_flags(uint32_t flags, uint32_t allowed, const char *names) {
  return flags & ~allowed ? FAIL(SB_ERROR_ARGUMENT, "flags is 0x%x, but may hold only %s", flags, names) : SB_OK;
}

/* Also refuses to clamp or wrap into an empty axis. */
static inline sb_status check_index_mode(sb_index_mode mode, const view *indexed, int axis) {
  if ((unsigned)mode > SB_INDEX_WRAP) {
    return FAIL(SB_ERROR_ARGUMENT, "mode is %d, but must be one of the four of sb_index_mode", (int)mode);
  }
  if (mode < SB_INDEX_CLAMP || indexed->shape[axis]) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "%s has shape %s, but the mode cannot %s into the empty axis %d", indexed->name,
              shape_text(indexed).text, mode == SB_INDEX_CLAMP ? "clamp" : "wrap", axis);
}

/* One i64 on the device that gets a result, such as `count`. NULL gives an empty view. */
sb_status check_scalar_output(const char *name, int64_t *scalar, view *checked);

/* An output that may be NULL or have a length. NULL gives an empty vector of the type `otherwise`. */
sb_status check_optional_output(const char *name, const sb_tensor *tensor, sb_dtype otherwise, view *checked);

/* The same for a vector of unknown length, whose own length may only be `count`. */
sb_status check_result_vector(const char *name, const sb_tensor *tensor, sb_dtype otherwise, const int64_t *count,
                              view *checked);

/* An input that goes with `leader` entry by entry: it has its shape, and its length or none. The view has none. */
sb_status check_companion(sb_context *ctx, const char *name, const sb_tensor *tensor, const view *leader,
                          view *checked);

/* For inputs that have axis 0 in common: the length of either becomes that of both. */
sb_status unite_lengths(view *a, view *b);

sb_status check_vector(const view *v);
sb_status check_same_shape(const view *out, const view *in);

/* Whether `out` has one axis of any length, and then in's axes from `first` on. */
bool has_rows_of(const view *out, const view *in, int first);

#endif
