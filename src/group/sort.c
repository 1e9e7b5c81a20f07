#include "group/sort.h"

#include "ops/types.h"

sb_status sort_locally(sb_context *ctx, const sort_call *call) {
  const sb_tensor *const *out = call->out, *const *in = call->in;
  switch (call->payload) {
    case KEYS_ALONE: return sb_sort(ctx, out[KEYS], in[KEYS], call->axis, call->flags);
    case POSITIONS: return sb_argsort(ctx, out[RIDERS], out[KEYS], in[KEYS], call->axis, call->flags);
    default: return sb_sort_pairs(ctx, out[KEYS], out[RIDERS], in[KEYS], in[RIDERS], call->axis, call->flags);
  }
}

sb_status hold_array(const group_sort *s, int array, int64_t count, void **data) {
  const int64_t size = s->sizes[array], bytes = count > LARGEST_TENSOR / size ? INT64_MAX : count * size;
  return hold_scratch(s->g, (size_t)bytes, data);
}

static void add_terms(const group_sort *s, int axis) {
  const sort_call *call = s->call;
  add_term(s->g, "the axis", "%d", axis);
  add_term(s->g, "the flags", "%sSB_KEY_BITS(%d, %d)", s->order.descending ? "SB_DESCENDING | " : "", s->order.low_bit,
           s->order.high_bit);
  if (call->payload == KEYS_ALONE) return;
  add_type_term(s->g, call->payload == VALUES ? "the type of values" : "the type of positions", s->types[RIDERS]);
  add_term(s->g, call->payload == VALUES ? "keys_out" : "sorted", call->out[KEYS] ? "a tensor" : "NULL");
}

/* The dry run has checked all that one rank can. */
static void describe(group_sort *s) {
  s->order = order_of(s->slice.type, s->call->flags);
  s->length = s->slice.shape[0];
  s->arrays = s->call->payload == KEYS_ALONE ? 1 : ARRAYS;
  for (int i = 0; i < s->arrays; i++) {
    s->types[i] = i == KEYS ? s->slice.type : s->call->out[RIDERS]->dtype;
    s->sizes[i] = dtype_size(s->types[i]);
  }
}

static sb_status gather_begins(group_sort *s) {
  group_call *g = s->g;
  const int64_t own[] = {0, g->position + s->length};
  parcel all;
  TRY(g->rank ? gather_from_ranks(g, own + 1, sizeof *own, &all) : gather_from_ranks(g, own, sizeof own, &all));
  s->begins = all.data;
  return SB_OK;
}

static sb_status sort(group_call *g, const sort_call *call) {
  group_sort s = {g, call};
  reserve r = {NULL};
  TRY(check_slice(g, call->payload == VALUES ? "keys" : "in", call->in[KEYS], &s.slice));
  TRY(REHEARSE(g, &r, sort_locally(g->ctx, call)));
  describe(&s);
  const int axis = call->axis < 0 ? call->axis + s.slice.rank : call->axis;
  const bool is_local = axis != 0 || g->size == 1;
  add_terms(&s, axis);
  if (is_local) TRY(hold_reserve(g, &r));
  TRY(roll_call(g, s.length));
  if (is_local) return DRAWING_ON(g, &r, sort_locally(g->ctx, call));

  if (call->payload == POSITIONS) {
    const view positions = {.name = "positions", .type = s.types[RIDERS]};
    TRY(check_together(g, check_index_range(&positions, g->whole - 1, "positions")));
  }
  s.columns = count_columns(&s.slice);
  if (!g->whole || !s.columns) return SB_OK;
  TRY(gather_begins(&s));
  return s.columns >= g->size ? sort_wide(&s) : sort_long(&s);
}

sb_status sb_group_sort(sb_context *ctx, const sb_group *group, const sb_tensor *out, const sb_tensor *in, int axis,
                        uint32_t flags) {
  RETURN_GROUP_CALL(ctx, group, g, sort(&g, &(sort_call){KEYS_ALONE, {out}, {in}, axis, flags}));
}

sb_status sb_group_argsort(sb_context *ctx, const sb_group *group, const sb_tensor *positions, const sb_tensor *sorted,
                           const sb_tensor *in, int axis, uint32_t flags) {
  RETURN_GROUP_CALL(ctx, group, g, sort(&g, &(sort_call){POSITIONS, {sorted, positions}, {in}, axis, flags}));
}

sb_status sb_group_sort_pairs(sb_context *ctx, const sb_group *group, const sb_tensor *keys_out,
                              const sb_tensor *values_out, const sb_tensor *keys, const sb_tensor *values, int axis,
                              uint32_t flags) {
  RETURN_GROUP_CALL(ctx, group, g, sort(&g, &(sort_call){VALUES, {keys_out, values_out}, {keys, values}, axis, flags}));
}
