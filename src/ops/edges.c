#include "ops/edges.h"

#include <math.h>

#include "core/float_state.h"

/* Floats are sparsest at the end that is further from 0, so from there a hopeless case fails at once. */
static sb_status check_crowded(const binning *b) {
  bool from_top = b->high > -b->low;
  for (u32 i = 0; i < b->count; i++) {
    u32 k = from_top ? b->count - 1 - i : i;
    double edge = edge_of(BINS_CROWDED, b, k), next = k + 1 < b->count ? edge_of(BINS_CROWDED, b, k + 1) : b->high;
    if (edge < next) continue;
    return FAIL(SB_ERROR_ARGUMENT,
                "%u bins from %.17g to %.17g are too narrow for f64: edges %u and %u do not rise; use fewer bins or a "
                "wider range",
                b->count, b->low, b->high, k, k + 1);
  }
  return SB_OK;
}

/* These two are not inlined, so that their arithmetic stays between the changes of mode. */
__attribute__((noinline)) static sb_status divide_range(binning *b, double low, double high) {
  double range = high - low;
  if (!(range > 0 && isfinite(range))) {
    return FAIL(SB_ERROR_ARGUMENT, "low is %.17g and high is %.17g, but the range's width must be positive and finite",
                low, high);
  }
  b->low = low;
  b->high = high;
  b->width = range / b->count;
  b->scale = 1 / b->width;
  b->kind = is_estimable(low, high, b->width) ? BINS_EVEN : BINS_CROWDED;
  return b->kind == BINS_EVEN ? SB_OK : check_crowded(b);
}

__attribute__((noinline)) static sb_status check_rising(const double *edges, u32 bins) {
  for (u32 k = 0; k <= bins; k++) {
    if (isnan(edges[k])) return FAIL(SB_ERROR_ARGUMENT, "edges[%u] is NaN, but edges must rise strictly", k);
    if (k && edges[k] <= edges[k - 1]) {
      return FAIL(SB_ERROR_ARGUMENT, "edges[%u] is %.17g and edges[%u] is %.17g, but edges must rise strictly", k - 1,
                  edges[k - 1], k, edges[k]);
    }
  }
  return SB_OK;
}

sb_status make_even_bins(binning *bins, double low, double high) {
  float_state saved;
  enter_default_float_state(&saved);
  sb_status status = divide_range(bins, low, high);
  restore_float_state(&saved);
  return status;
}

sb_status make_given_bins(binning *bins, const double *edges) {
  if (!edges) return FAIL(SB_ERROR_ARGUMENT, "edges is NULL, but %u bins need %u edges", bins->count, bins->count + 1);
  bins->kind = BINS_GIVEN;
  bins->edges = edges;
  bins->low = edges[0];
  bins->high = edges[bins->count];
  float_state saved;
  enter_default_float_state(&saved);
  sb_status status = check_rising(edges, bins->count);
  restore_float_state(&saved);
  return status;
}
