/* A tensor's `length`. An operation makes all its checks at full capacity, so that every device refuses alike, and then
   settles the length: the CPU cuts the view, and a GPU keeps it for the size_limit of a task. */
#ifndef SB_OPS_LENGTH_H
#define SB_OPS_LENGTH_H

#include "core/context.h"
#include "core/view.h"

/* For an output that may have a length, which then needs drop_output_length. */
static inline sb_status check_limited_output(const char *name, const sb_tensor *tensor, view *checked) {
  return check_written(name, tensor, true, checked);
}

/* An output's length may only repeat the one that governs its axis 0, if there is one; `words` name that. */
static inline sb_status drop_output_length(view *out, const int64_t *governing, const char *words) {
  if (out->length && out->length != governing) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has a length, but an output's must be NULL or the same pointer as %s", out->name,
                words);
  }
  out->length = NULL;
  return SB_OK;
}

/* Afterwards `v` has a length only on a GPU, and only if there is something to cut. */
static inline void settle_length(const sb_context *ctx, view *v) {
  if (!v->length) return;
  if (runs_on_host(ctx) && !is_imagined(ctx, v->length)) cut_axis(v, 0, capped_length(*v->length, v->shape[0]));
  if (runs_on_host(ctx) || !v->shape[0]) v->length = NULL;
}

/* The limit on a size of a task, of which each entry of v's axis 0 makes an equal part. */
static inline size_limit limit_of(const view *v, int64_t size) {
  return v->length ? (size_limit){v->length, v->shape[0], size / v->shape[0]} : (size_limit){NULL};
}

#endif
