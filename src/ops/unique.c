/* Unique: a stable sort, whose runs are the groups of equal elements. The first of a run is the first to appear. */
#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/copy.h"
#include "ops/input.h"
#include "ops/pack.h"
#include "ops/sort.h"
#include "ops/steps.h"
#include "ops/types.h"

typedef struct grouping {
  view values, first, inverse, counts, counted, in; /* an output that is not given is empty */
  size_limit limit;                                 /* of in.count */
  view sorted, positions, offsets;                  /* in scratch, and empty unless they are needed */
  formula_vector ranks;                             /* of the groups by appearance, if the inverse needs them */
  int64_t *groups;                                  /* their number, on the device */
} grouping;

static sb_status check_unique(sb_context *ctx, grouping *g, const sb_tensor *values, const sb_tensor *first,
                              const sb_tensor *inverse, const sb_tensor *counts, int64_t *count, const sb_tensor *in) {
  TRY(check_limited_input(ctx, "in", in, &g->in));
  TRY(check_ordered(&g->in, "unique"));
  TRY(check_result_vector("values", values, g->in.type, count, &g->values));
  TRY(check_result_vector("first", first, SB_I64, count, &g->first));
  TRY(check_result_vector("counts", counts, SB_I64, count, &g->counts));
  TRY(check_optional_output("inverse", inverse, SB_I64, &g->inverse));
  TRY(drop_output_length(&g->inverse, g->in.length, "in's length"));
  TRY(check_scalar_output("count", count, &g->counted));
  TRY(check_same_type(&g->values, &g->in));
  TRY(check_index_range(&g->first, g->in.count - 1, "positions"));
  TRY(check_index_range(&g->inverse, g->in.count - 1, "positions"));
  TRY(check_index_range(&g->counts, g->in.count, "counts"));
  if (inverse) TRY(check_same_shape(&g->inverse, &g->in));
  const view *all[] = {&g->values, &g->first, &g->inverse, &g->counts, &g->counted, &g->in};
  TRY(check_all_disjoint(all, 5, 6));
  return check_all_in_reach(ctx, all, 6);
}

static sb_status sort_elements(sb_context *ctx, grouping *g, bool with_positions) {
  int64_t length = g->in.count, step = 0;
  TRY(make_vector(ctx, g->in.type, length, &g->sorted));
  TRY(make_vector(ctx, index_type_for(length), with_positions ? length : 0, &g->positions));
  sort_task task = {.rows = 1,
                    .length = length,
                    .length_limit = g->limit,
                    .type = g->in.type,
                    .keys = g->in.data,
                    .sorted = g->sorted.data,
                    .high_bit = 8 * SIZE_OF(g->in.type),
                    .moved = g->positions.data,
                    .value_size = with_positions ? SIZE_OF(g->positions.type) : 0};
  if (!folds_in_order(&g->in, all_axes(g->in.rank), &step) || step != g->sorted.strides[0]) {
    view packed;
    TRY(check_input("scratch", &(sb_tensor){g->sorted.data, g->in.type, g->in.rank, g->in.shape}, &packed));
    TRY(copy_view(ctx, &packed, &g->in));
    task.keys = task.sorted;
  }
  int kept = ctx->scratch_count;
  TRY(ctx->backend->sort(ctx, &task));
  release_scratch(ctx, kept);
  return SB_OK;
}

static runs_task runs_of(const grouping *g) {
  return (runs_task){.in = strand_of(&g->sorted),
                     .in_limit = g->limit,
                     .values.type = g->in.type,
                     .offsets = strand_of(&g->offsets),
                     .lengths.type = SB_I64,
                     .count = g->groups};
}

/* Over the first `most` groups, this writes where each is first met. */
static formula_task describe_groups(const grouping *g, const view *first, int64_t most) {
  return (formula_task){
      FORMULA_DESCRIBE,
      most,
      up_to(g->groups, most),
      {.out = vector_of(first), .offsets = vector_of(&g->offsets), .positions = vector_of(&g->positions)}};
}

static sb_status list_rising(sb_context *ctx, grouping *g) {
  g->groups = (int64_t *)g->counted.data;
  if (!g->groups && g->offsets.count) TRY(make_count(ctx, &g->groups));
  runs_task runs = runs_of(g);
  runs.values = strand_of(&g->values);
  runs.lengths = strand_of(&g->counts);
  TRY(ctx->backend->runs(ctx, &runs));
  formula_task first = describe_groups(g, &g->first, lesser(g->first.count, g->in.count));
  return run_formula(ctx, &first);
}

static sb_status list_by_appearance(sb_context *ctx, grouping *g) {
  int64_t most = g->in.count;
  view firsts, order;
  TRY(make_count(ctx, &g->groups));
  TRY(make_vector(ctx, most > INT32_MAX ? SB_U64 : SB_U32, most, &firsts));
  TRY(make_vector(ctx, g->positions.type, most, &order));
  runs_task runs = runs_of(g);
  TRY(ctx->backend->runs(ctx, &runs));
  formula_task task = describe_groups(g, &firsts, most);
  TRY(run_formula(ctx, &task));
  firsts.length = g->groups;
  TRY(sort_vector(ctx, &firsts, bit_length((most - 1) | 1), &order, NULL));

  task = describe_groups(g, &g->first, most);
  task.formula.order = vector_of(&order);
  task.formula.lengths = vector_of(&g->counts);
  task.formula.ranks = g->inverse.count ? vector_of(&firsts) : (formula_vector){NULL}; /* whose room is free again */
  set_moved_values(&task.formula, &g->values, &g->sorted);
  g->ranks = task.formula.ranks;
  TRY(run_formula(ctx, &task));
  return give_count(ctx, &g->counted, g->groups);
}

static sb_status write_inverse(sb_context *ctx, const grouping *g, const strand *inverse) {
  formula_task task = {FORMULA_SPREAD,
                       inverse->length,
                       g->limit,
                       {.out = {inverse->data, inverse->length, inverse->step, inverse->type},
                        .offsets = vector_of(&g->offsets),
                        .offsets_limit = up_to(g->groups, g->in.count),
                        .positions = vector_of(&g->positions),
                        .order = g->ranks,
                        .row_count = g->in.count}};
  return run_formula(ctx, &task);
}

static sb_status unique(sb_context *ctx, const sb_tensor *values, const sb_tensor *first, const sb_tensor *inverse,
                        const sb_tensor *counts, int64_t *count, const sb_tensor *in, uint32_t flags) {
  grouping g;
  TRY(check_unique(ctx, &g, values, first, inverse, counts, count, in));
  TRY(check_flags(flags, SB_BY_APPEARANCE, "SB_BY_APPEARANCE"));
  settle_length(ctx, &g.in);
  if (!g.in.count) return fill_view(ctx, &g.counted, NULL);
  if (inverse && g.in.rank) cut_axis(&g.inverse, 0, g.in.shape[0]);
  bool lists = g.values.count || g.first.count || g.inverse.count || g.counts.count;
  if (!lists && !count) return SB_OK;

  bool reorders = lists && flags, with_positions = reorders || g.first.count || g.inverse.count;
  g.limit = limit_of(&g.in, g.in.count);
  g.ranks = (formula_vector){NULL};
  TRY(sort_elements(ctx, &g, with_positions));
  TRY(make_vector(ctx, g.positions.type, with_positions ? g.in.count + 1 : 0, &g.offsets));
  view written = g.inverse;
  strand places;
  TRY(fold_to_strand(ctx, &written, &places));
  TRY((reorders ? list_by_appearance : list_rising)(ctx, &g));
  TRY(write_inverse(ctx, &g, &places));
  return unpack(ctx, &g.inverse, &written);
}

sb_status sb_unique(sb_context *ctx, const sb_tensor *values, const sb_tensor *first, const sb_tensor *inverse,
                    const sb_tensor *counts, int64_t *count, const sb_tensor *in, uint32_t flags) {
  RETURN_CALL(ctx, unique(ctx, values, first, inverse, counts, count, in, flags));
}
