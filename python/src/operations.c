#include "operations.h"

#include <limits.h>

int is_well_formed(const request *r) {
  enum { ANY = -1 };
  static const struct {
    int inputs, least_parameters, most_parameters;
  } forms[OPERATIONS] = {
      [SCAN] = {1, 3, 3},           [REDUCE] = {1, 1, MOST_PARAMETERS},
      [ARGMIN] = {1, 0, MOST_AXES}, [ARGMAX] = {1, 0, MOST_AXES},
      [ADD_N] = {ANY, 0, 0},        [FILL] = {0, 2, 2},
      [COPY] = {1, 0, 0},           [FLATTEN] = {1, 0, 0},
      [GATHER] = {2, 3, 3},         [TAKE_ALONG_AXIS] = {2, 1, 1},
  };
  if (r->operation < 0 || r->operation >= OPERATIONS) return 0;
  for (int64_t i = 0; i < r->parameter_count && r->operation != FILL; i++) {
    if (r->parameters[i] < INT_MIN || r->parameters[i] > INT_MAX) return 0;
  }
  return (forms[r->operation].inputs == ANY || forms[r->operation].inputs == r->input_count) &&
         r->parameter_count >= forms[r->operation].least_parameters &&
         r->parameter_count <= forms[r->operation].most_parameters;
}

sb_status perform(sb_context *ctx, const request *r) {
  const sb_tensor *out = r->out, *in = r->inputs;
  int p[MOST_PARAMETERS], count = (int)r->parameter_count;
  p[0] = p[1] = p[2] = 0;
  for (int i = 0; i < count; i++) p[i] = (int)r->parameters[i];
  switch (r->operation) {
    case SCAN: return sb_scan(ctx, out, in, p[0], p[1], (uint32_t)p[2]);
    case REDUCE: return sb_reduce(ctx, out, in, p + 1, count - 1, p[0]);
    case ARGMIN: return sb_argmin(ctx, out, in, p, count);
    case ARGMAX: return sb_argmax(ctx, out, in, p, count);
    case ADD_N: return sb_add_n(ctx, out, in, r->input_count);
    case FILL: return sb_fill(ctx, out, r->parameters);
    case COPY: return sb_copy(ctx, out, in);
    case FLATTEN: return sb_copy(ctx, &(sb_tensor){out->data, out->dtype, in->rank, in->shape}, in);
    case GATHER: return sb_gather(ctx, out, in, in + 1, p[0], p[1], (sb_index_mode)p[2], NULL);
    default: return sb_take_along_axis(ctx, out, in, in + 1, p[0]);
  }
}
