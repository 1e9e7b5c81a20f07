/* Reduce and scan across ranks: each rank's partial goes up the tree, and what it needs of the others' comes down. */
#include "group/terms.h"
#include "samebits/partial.h"

static sb_partial partial_of(const parcel *p) { return (sb_partial){p->data, p->size}; }

/* Turns what a call has just `made` into a held parcel. */
static sb_status hold_partial(group_call *g, sb_status status, sb_partial *made, parcel *held) {
  if (status == SB_OK) status = copy_parcel(g, &(parcel){made->owned, made->size}, held);
  sb_partial_release(made);
  return status;
}

static sb_status merge(group_call *g, void *user, parcel *result, const parcel *first, const parcel *second) {
  (void)user;
  sb_partial left = partial_of(first), right = partial_of(second), both = {0};
  return hold_partial(g, sb_partial_merge(g->ctx, &both, &left, &right), &both, result);
}

static sb_status reduce(group_call *g, const sb_tensor *out, const sb_tensor *in, const int *axes, int count,
                        sb_op op) {
  view slice;
  axis_set along;
  TRY(check_slice(g, "in", in, &slice));
  TRY(DRY(g, sb_reduce(g->ctx, out, in, axes, count, op)));
  add_type_term(g, "the type of out", out->dtype);
  add_operator_term(g, op);
  TRY(add_axes_term(g, &slice, axes, count, &along));
  TRY(roll_call(g, slice.shape[0]));
  if (!(along & 1) || g->size == 1 || !g->whole) return sb_reduce(g->ctx, out, in, axes, count, op);

  sb_partial partial = {0};
  parcel own = {0}, whole;
  if (slice.shape[0]) {
    sb_status status = sb_partial_reduce(g->ctx, &partial, out->dtype, in, axes, count, g->position, op, 0);
    TRY(hold_partial(g, status, &partial, &own));
  }
  TRY(sweep_ranks(g, &(sweep_task){own, merge, .whole = &whole}));
  partial = partial_of(&whole);
  return sb_partial_finish(g->ctx, out, &partial);
}

/* The entry that SB_INCLUDE_INITIAL adds is the first rank's. The others' values are those of an inclusive scan. */
static uint32_t flags_of_rank(const group_call *g, uint32_t flags) {
  bool is_first = g->rank == (flags & SB_REVERSE ? g->size - 1 : 0);
  return flags & SB_INCLUDE_INITIAL && !is_first ? flags & ~(uint32_t)(SB_INCLUDE_INITIAL | SB_EXCLUSIVE) : flags;
}

static sb_status scan_cut_axis(group_call *g, const sb_tensor *out, const sb_tensor *in, sb_op op, uint32_t flags) {
  bool reversed = flags & SB_REVERSE;
  int64_t length = in->shape[0], position = reversed ? g->whole - g->position - length : g->position;
  sb_partial partial = {0};
  parcel own = {0}, before;
  if (length && position + length < g->whole) { /* nobody needs the last slice's */
    sb_status status =
        sb_partial_reduce(g->ctx, &partial, out->dtype, in, &(int){0}, 1, position, op, flags & SB_REVERSE);
    TRY(hold_partial(g, status, &partial, &own));
  }
  TRY(sweep_ranks(g, &(sweep_task){own, merge, .reversed = reversed, .before = &before}));
  if (!length) return sb_scan(g->ctx, out, in, 0, op, flags);
  sb_partial earlier = partial_of(&before);
  partial = partial_of(&own);
  return sb_partial_scan(g->ctx, out, in, 0, op, flags, &earlier, &partial);
}

static sb_status scan(group_call *g, const sb_tensor *out, const sb_tensor *in, int axis, sb_op op, uint32_t flags) {
  view slice;
  TRY(check_slice(g, "in", in, &slice));
  TRY(check_axis(&slice, &axis));
  uint32_t own_flags = axis ? flags : flags_of_rank(g, flags);
  TRY(DRY(g, sb_scan(g->ctx, out, in, axis, op, own_flags)));
  add_type_term(g, "the type of out", out->dtype);
  add_operator_term(g, op);
  add_term(g, "the axis", "%d", axis);
  add_term(g, "the flags", "0x%x", flags);
  TRY(roll_call(g, slice.shape[0]));
  return axis || g->size == 1 ? sb_scan(g->ctx, out, in, axis, op, flags) : scan_cut_axis(g, out, in, op, own_flags);
}

sb_status sb_group_reduce(sb_context *ctx, const sb_group *group, const sb_tensor *out, const sb_tensor *in,
                          const int *axes, int count, sb_op op) {
  RETURN_GROUP_CALL(ctx, group, g, reduce(&g, out, in, axes, count, op));
}

sb_status sb_group_scan(sb_context *ctx, const sb_group *group, const sb_tensor *out, const sb_tensor *in, int axis,
                        sb_op op, uint32_t flags) {
  RETURN_GROUP_CALL(ctx, group, g, scan(&g, out, in, axis, op, flags));
}
