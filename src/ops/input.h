/* Inputs, which may have maps. A bad index that a map meets is found here, and reported when the call ends. */
#ifndef SB_OPS_INPUT_H
#define SB_OPS_INPUT_H

#include "ops/length.h"

sb_status map_input(sb_context *ctx, const char *name, const sb_tensor *tensor, view *mapped);

/* Writes the map's results to dense scratch. `maps` is NULL, or counts those of a tensor that this one is part of. */
sb_status evaluate_input(sb_context *ctx, const char *name, const sb_tensor *tensor, int *maps, view *results);

/* The same to `target`, which has room for them. */
sb_status evaluate_into(sb_context *ctx, const char *name, const sb_tensor *tensor, char *target, view *results);

/* For an input that a task can read through its map; see core/mapping.h. It may have a length. */
static inline sb_status check_fused_input(sb_context *ctx, const char *name, const sb_tensor *tensor, view *checked) {
  return tensor && tensor->map ? map_input(ctx, name, tensor, checked) : check_read(name, tensor, true, checked);
}

/* For one that has to be in memory. The first may have a length. */
static inline sb_status check_limited_input(sb_context *ctx, const char *name, const sb_tensor *tensor, view *checked) {
  if (tensor && tensor->map) return evaluate_input(ctx, name, tensor, NULL, checked);
  return check_read(name, tensor, true, checked);
}
static inline sb_status check_whole_input(sb_context *ctx, const char *name, const sb_tensor *tensor, view *checked) {
  if (tensor && tensor->map && !tensor->length) return evaluate_input(ctx, name, tensor, NULL, checked);
  return check_input(name, tensor, checked);
}

/* Makes `v` a mapped view that has the further axes of `wider`, and stands still along them. Neither is empty. */
sb_status spread_input(sb_context *ctx, view *v, const view *wider);

#endif
