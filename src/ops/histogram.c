#include <inttypes.h>

#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/copy.h"
#include "ops/edges.h"
#include "ops/input.h"
#include "ops/pack.h"
#include "ops/tally.h"
#include "ops/types.h"

typedef struct counting {
  view out, in;
  axis_set along;
  binning bins;
} counting;

static sb_status check_bin_count(const view *out, int64_t least) {
  int64_t bins = out->shape[out->rank - 1];
  if (bins >= least && bins <= MOST_BINS) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "out has shape %s, but its last axis must have %" PRId64 " to 2^31 - 1 bins",
              shape_text(out).text, least);
}

static sb_status check_result(const counting *c) {
  int64_t kept_shape[MAX_RANK], each = c->in.count;
  int kept = drop_axes(c->in.shape, c->in.rank, c->along, kept_shape);
  bool fits = c->out.rank == kept + 1;
  for (int a = 0; fits && a < kept; a++) {
    fits = c->out.shape[a] == kept_shape[a];
    if (each) each /= kept_shape[a];
  }
  if (!fits) {
    return FAIL(SB_ERROR_ARGUMENT, "out has shape %s, but in %s and these axes give %s and then an axis of bins",
                shape_text(&c->out).text, shape_text(&c->in).text, tuple_text(kept_shape, kept).text);
  }
  TRY(check_bin_count(&c->out, 1));
  return check_index_range(&c->out, each, "counts");
}

static sb_status check_histogram(sb_context *ctx, counting *c, const sb_tensor *out, const sb_tensor *in,
                                 const int *axes, int count, uint32_t flags) {
  TRY(check_limited_output("out", out, &c->out));
  TRY(check_fused_input(ctx, "in", in, &c->in));
  TRY(check_ordered(&c->in, "a histogram"));
  TRY(check_flags(flags, SB_CLAMP, "SB_CLAMP"));
  TRY(check_axes(&c->in, axes, count, &c->along));
  TRY(drop_output_length(&c->out, c->along & 1 ? NULL : c->in.length, "in's length, if axis 0 is kept"));
  TRY(check_result(c));
  c->bins = (binning){.clamp = flags & SB_CLAMP, .count = (u32)c->out.shape[c->out.rank - 1]};
  return check_disjoint(&c->out, &c->in);
}

static sb_status run(sb_context *ctx, counting *c) {
  settle_length(ctx, &c->in);
  return c->in.count ? tally(ctx, &c->out, &c->in, c->along, &c->bins) : fill_view(ctx, &c->out, NULL);
}

static sb_status count_in_even_bins(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes,
                                    int count, double low, double high, uint32_t flags) {
  counting c;
  TRY(check_histogram(ctx, &c, out, in, axes, count, flags));
  TRY(make_even_bins(&c.bins, low, high));
  return run(ctx, &c);
}

static sb_status count_in_given_bins(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes,
                                     int count, const double *edges, uint32_t flags) {
  counting c;
  TRY(check_histogram(ctx, &c, out, in, axes, count, flags));
  TRY(make_given_bins(&c.bins, edges));
  return run(ctx, &c);
}

static sb_status bincount(sb_context *ctx, const sb_tensor *out_tensor, int64_t *count, const sb_tensor *in_tensor) {
  view out, counted, in;
  TRY(check_limited_output("out", out_tensor, &out));
  TRY(check_scalar_output("count", count, &counted));
  TRY(check_fused_input(ctx, "in", in_tensor, &in));
  TRY(drop_output_length(&out, count, "count"));
  TRY(check_integers(&in));
  TRY(check_vector(&out));
  TRY(check_bin_count(&out, 0));
  TRY(check_index_range(&out, in.count, "counts"));
  TRY(check_all_disjoint((const view *[]){&out, &counted, &in}, 2, 3));

  strand values;
  settle_length(ctx, &in);
  TRY(fold_to_strand(ctx, &in, &values)); /* in row-major order, for the position of a negative value */
  histogram_task task = {.lines = line_of(&values, limit_of(&in, in.count)),
                         .bins = {.kind = BINS_OF_VALUES, .count = (u32)out.count},
                         .explain = fail_negative_value,
                         .count = count,
                         .cleared = {&out, &counted},
                         .fill = fill_view};
  task.lines.out = (side){out.data, out.type, 0, out.strides[0], 0};
  return !in.count ? clear_counts(ctx, &task) : ctx->backend->histogram(ctx, &task);
}

sb_status sb_histogram(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes, int count,
                       double low, double high, uint32_t flags) {
  RETURN_CALL(ctx, count_in_even_bins(ctx, out, in, axes, count, low, high, flags));
}

sb_status sb_histogram_edges(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes, int count,
                             const double *edges, uint32_t flags) {
  RETURN_CALL(ctx, count_in_given_bins(ctx, out, in, axes, count, edges, flags));
}

sb_status sb_bincount(sb_context *ctx, const sb_tensor *out, int64_t *count, const sb_tensor *in) {
  RETURN_CALL(ctx, bincount(ctx, out, count, in));
}
