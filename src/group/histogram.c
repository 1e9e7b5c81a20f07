/* Histograms across ranks: the counts are summed up the tree. */
#include <inttypes.h>
#include <stdio.h>

#include "core/xxh64.h"
#include "group/terms.h"
#include "ops/types.h"

typedef struct counting {
  const sb_tensor *in;
  const int *axes;
  int count;
  uint32_t flags;
  bool has_edges;
  double low, high;
  const double *edges;
} counting;

static sb_status count_slice(sb_context *ctx, const counting *c, const sb_tensor *out) {
  if (c->has_edges) return sb_histogram_edges(ctx, out, c->in, c->axes, c->count, c->edges, c->flags);
  return sb_histogram(ctx, out, c->in, c->axes, c->count, c->low, c->high, c->flags);
}

/* By their bits, since the words for a number depend on the locale and the rounding mode. */
static sb_status add_edges_term(group_call *g, const char *what, const double *edges, int64_t count) {
  uint64_t *bits;
  TRY(hold_host(g, (size_t)count * sizeof *bits, (void **)&bits));
  for (int64_t k = 0; k < count; k++) {
    __builtin_memcpy(&bits[k], &edges[k], sizeof *bits);
    if (!(bits[k] << 1)) bits[k] = 0; /* the zeros are one edge */
  }
  const uint64_t key = xxh64(bits, (size_t)count * sizeof *bits);
  phrase words;
  int used = snprintf(words.text, sizeof words.text, "%.17g to %.17g", edges[0], edges[count - 1]);
  if (count > 2) snprintf(words.text + used, sizeof words.text - (size_t)used, " with the hash %016" PRIx64, key);
  add_keyed_term(g, what, &key, sizeof key, words.text);
  let_go(g, bits);
  return SB_OK;
}

static int64_t most_in_a_bin(const group_call *g, const view *slice, axis_set along) {
  int64_t most = g->whole;
  for (int a = 1; a < slice->rank; a++) {
    int64_t factor = along >> a & 1 ? slice->shape[a] : slice->shape[a] > 0;
    if (__builtin_mul_overflow(most, factor, &most)) most = INT64_MAX;
  }
  return most;
}

static sb_status sum_counts(group_call *g, const counting *c, const sb_tensor *out, int64_t counters) {
  size_t bytes = (size_t)counters * sizeof(int64_t);
  sb_tensor counts = {NULL, SB_I64, out->rank, out->shape};
  TRY(hold_scratch(g, bytes, &counts.data));
  int64_t *on_host = counts.data;
  if (!runs_on_host(g->ctx)) TRY(hold_host(g, bytes, (void **)&on_host));
  TRY(count_slice(g->ctx, c, &counts));
  if (!runs_on_host(g->ctx)) TRY(sb_download(g->ctx, on_host, counts.data, bytes));
  TRY(sum_over_ranks(g, on_host, counters, NULL, on_host));
  if (!runs_on_host(g->ctx)) TRY(sb_upload(g->ctx, counts.data, on_host, bytes));
  return sb_copy(g->ctx, out, &counts);
}

static sb_status histogram(group_call *g, const sb_tensor *out, const counting *c) {
  view slice, counts;
  axis_set along;
  TRY(check_slice(g, "in", c->in, &slice));
  TRY(check_output("out", out, &counts));
  TRY(DRY(g, count_slice(g->ctx, c, out)));
  int64_t bins = out->shape[out->rank - 1];
  add_type_term(g, "the type of out", out->dtype);
  TRY(add_axes_term(g, &slice, c->axes, c->count, &along));
  add_term(g, "the flags", "0x%x", c->flags);
  add_term(g, "the number of bins", "%" PRId64, bins);
  TRY(c->has_edges ? add_edges_term(g, "the edges", c->edges, bins + 1)
                   : add_edges_term(g, "the range", (double[]){c->low, c->high}, 2));
  TRY(roll_call(g, slice.shape[0]));
  if (!(along & 1) || g->size == 1) return count_slice(g->ctx, c, out);
  TRY(check_index_range(&counts, most_in_a_bin(g, &slice, along), "counts"));
  return sum_counts(g, c, out, counts.count);
}

sb_status sb_group_histogram(sb_context *ctx, const sb_group *group, const sb_tensor *out, const sb_tensor *in,
                             const int *axes, int count, double low, double high, uint32_t flags) {
  counting c = {in, axes, count, flags, .low = low, .high = high};
  RETURN_GROUP_CALL(ctx, group, g, histogram(&g, out, &c));
}

sb_status sb_group_histogram_edges(sb_context *ctx, const sb_group *group, const sb_tensor *out, const sb_tensor *in,
                                   const int *axes, int count, const double *edges, uint32_t flags) {
  counting c = {in, axes, count, flags, .has_edges = true, .edges = edges};
  RETURN_GROUP_CALL(ctx, group, g, histogram(&g, out, &c));
}
