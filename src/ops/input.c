#include "ops/input.h"

#include <stdio.h>
#include <stdlib.h>

#include "ops/copy.h"
#include "ops/map_layout.h"
#include "ops/maps.h"
#include "ops/pack.h"

static sb_status new_expression(expression **made) {
  *made = malloc(sizeof **made);
  return *made ? SB_OK : FAIL(SB_ERROR_MEMORY, "out of memory for a map");
}

/* Hands a finished expression to the context, and gives it a view in the shape of `like`, still to be laid out. */
static sb_status adopt(sb_context *ctx, expression *e, const view *like, view *mapped) {
  e->mapping.origin = mapped_origin(ctx->mapping_count);
  ctx->mappings[ctx->mapping_count++] = &e->mapping;
  const int64_t *length = like->length;
  TRY(check_input(like->name, &(sb_tensor){e->mapping.origin, e->mapping.type, like->rank, like->shape}, mapped));
  mapped->length = length;
  mapped->expression = e;
  for (int k = 0; mapped->count && !runs_on_host(ctx) && k < e->mapping.source_count; k++) {
    const view *stored = &e->sources[k].stored;
    if (stored->count) TRY(ctx->backend->reach(ctx, stored->name, stored->data));
  }
  return SB_OK;
}

/* The steps that give -1 for a bad index and 0 for a good one, and the shape of the distinct indices. */
static void make_index_test(const view *mapped, const checked_indices *indices, step_list *l, view *like) {
  const expression *whole = mapped->expression;
  expression *e = l->e;
  begin_steps(l);
  e->mapping.source_count = whole->mapping.source_count;
  for (int k = 0; k < e->mapping.source_count; k++) e->sources[k] = (expression_source){.stored.type = SB_I64};
  *like = *mapped;
  like->shape = like->cut_shape;
  for (int a = 0; a < like->rank; a++) like->cut_shape[a] = !a && mapped->length ? mapped->shape[0] : 1;
  for (const map_step *s = whole->mapping.steps + indices->first; s < whole->mapping.steps + indices->end; s++) {
    *push_step(l, s->function, s->type, s->arguments) = *s;
    if (!reads_source(s)) continue;
    e->sources[s->source] = whole->sources[s->source];
    for (int a = 0; a < like->rank; a++) {
      if (e->sources[s->source].strides[a]) like->cut_shape[a] = mapped->shape[a];
    }
  }
  sb_dtype type = top_type(l) == SB_I32 && indices->rows <= INT32_MAX ? SB_U32 : SB_U64;
  convert_top(l, type);
  push_step(l, MAP_CONSTANT, type, 0)->constant.low = (u64)indices->rows;
  push_step(l, MAP_GREATER_EQUAL, SB_BOOL, 2);
  convert_top(l, SB_I32);
  push_step(l, MAP_NEGATE, SB_I32, 1);
}

/* A pass of its own, since kernels read some elements twice, and some that do not count. A bincount with no bins finds
   the first negative value. */
static sb_status check_indices(sb_context *ctx, const view *mapped, const checked_indices *indices) {
  step_list l = {ctx, NULL, mapped->name, mapped->rank};
  view like, tested;
  strand values;
  TRY(new_expression(&l.e));
  make_index_test(mapped, indices, &l, &like);
  TRY(adopt(ctx, l.e, &like, &tested));
  TRY(lay_out_as_stored(ctx, &tested));
  settle_length(ctx, &tested);
  if (!tested.count) return SB_OK;
  TRY(fold_to_strand(ctx, &tested, &values));
  histogram_task task = {.lines = line_of(&values, limit_of(&tested, tested.count)),
                         .bins.kind = BINS_OF_VALUES,
                         .explain = fail_bad_map_index,
                         .rows = indices->rows};
  task.lines.out.type = SB_I64;
  sb_status status = ctx->backend->histogram(ctx, &task);
  if (status != SB_ERROR_INDEX) return status;
  if (!ctx->bad_index.text[0]) snprintf(ctx->bad_index.text, sizeof ctx->bad_index.text, "%s", sb_last_error());
  return SB_OK;
}

static sb_status list_steps(step_list *l, const sb_tensor *tensor, view *stored) {
  TRY(check_stored(l->name, tensor, true, stored));
  l->rank = stored->rank;
  begin_steps(l);
  TRY(push_tensor(l, tensor, stored));
  l->e->mapping.ends_with_tidying = tidy_top(l);
  return SB_OK;
}

static sb_status map_counted(sb_context *ctx, const char *name, const sb_tensor *tensor, int *maps, view *mapped) {
  int own_maps = 0;
  step_list l = {ctx, NULL, name, 0, maps ? maps : &own_maps};
  view stored;
  TRY(new_expression(&l.e));
  sb_status status = list_steps(&l, tensor, &stored);
  if (status != SB_OK) {
    free(l.e);
    return status;
  }
  TRY(adopt(ctx, l.e, &stored, mapped));
  for (int i = 0, kept = ctx->mapping_count; mapped->count && i < l.e->checked_count; i++) {
    TRY(check_indices(ctx, mapped, &l.e->checked[i]));
    release_mappings(ctx, kept);
  }
  return lay_out_as_stored(ctx, mapped); /* last, since a source that it packs no longer shows where it was broadcast */
}

sb_status map_input(sb_context *ctx, const char *name, const sb_tensor *tensor, view *mapped) {
  return map_counted(ctx, name, tensor, NULL, mapped);
}

static sb_status evaluate(sb_context *ctx, const char *name, const sb_tensor *tensor, int *maps, void *target,
                          view *results) {
  int kept = ctx->mapping_count;
  view mapped;
  TRY(map_counted(ctx, name, tensor, maps, &mapped));
  if (!target && mapped.count) TRY(take_scratch(ctx, (size_t)(mapped.count * dtype_size(mapped.type)), &target));
  TRY(check_input(name, &(sb_tensor){target, mapped.type, mapped.rank, mapped.shape}, results));
  results->length = mapped.length;
  view written = *results;
  settle_length(ctx, &written);
  settle_length(ctx, &mapped);
  TRY(copy_view(ctx, &written, &mapped));
  release_mappings(ctx, kept);
  return SB_OK;
}

sb_status evaluate_input(sb_context *ctx, const char *name, const sb_tensor *tensor, int *maps, view *results) {
  return evaluate(ctx, name, tensor, maps, NULL, results);
}

sb_status evaluate_into(sb_context *ctx, const char *name, const sb_tensor *tensor, char *target, view *results) {
  return evaluate(ctx, name, tensor, NULL, target, results);
}

sb_status spread_input(sb_context *ctx, view *v, const view *wider) {
  step_list l = {ctx, NULL, v->name, v->rank};
  TRY(new_expression(&l.e));
  if (v->expression) {
    *l.e = *v->expression;
  } else {
    begin_steps(&l);
    push_source(&l, v, SOURCE_ELEMENTS); /* cannot fail for the first */
  }
  for (int k = 0; k < l.e->mapping.source_count; k++) {
    for (int a = v->rank; a < wider->rank; a++) l.e->sources[k].strides[a] = 0;
  }
  TRY(adopt(ctx, l.e, wider, v));
  return lay_out_as_stored(ctx, v);
}
