/* Top-k along the axis that is cut: each rank's best are merged up the tree of ranks, and the root's come down. */
#include <inttypes.h>
#include <string.h>

#include "core/key_order.h"
#include "group/sort_steps.h"
#include "ops/top_k.h"
#include "ops/types.h"

typedef struct contest {
  const sb_tensor *values, *positions, *in;
  uint32_t flags;
  view slice;
  sort_task order;
  int64_t columns, k, size;
} contest;

/* A parcel has the best `length` of each column: first all their positions in the whole, and then all their keys. */
typedef struct candidates {
  int64_t length, *positions;
  char *keys;
} candidates;

static size_t bytes_for(const contest *c, int64_t length) {
  return (size_t)(c->columns * length) * (sizeof(int64_t) + (size_t)c->size);
}

static candidates candidates_at(const contest *c, void *data, int64_t length) {
  return (candidates){length, data, (char *)data + (size_t)(c->columns * length) * sizeof(int64_t)};
}

static candidates candidates_in(const contest *c, const parcel *p) {
  return candidates_at(c, p->data, (int64_t)(p->size / bytes_for(c, 1)));
}

/* Ties go to `a`, whose ranks are the lower ones. */
static void merge_column(const contest *c, const candidates *out, const candidates *a, const candidates *b,
                         int64_t column) {
  int64_t i = column * a->length, j = column * b->length;
  const int64_t a_end = i + a->length, b_end = j + b->length;
  for (int64_t to = column * out->length, end = to + out->length; to < end; to++) {
    bool from_a = j == b_end || (i < a_end && grade_at(&c->order, a->keys, i) <= grade_at(&c->order, b->keys, j));
    const candidates *from = from_a ? a : b;
    const int64_t taken = from_a ? i++ : j++;
    out->positions[to] = from->positions[taken];
    memcpy(out->keys + to * c->size, from->keys + taken * c->size, (size_t)c->size);
  }
}

static sb_status merge(group_call *g, void *user, parcel *result, const parcel *first, const parcel *second) {
  const contest *c = user;
  const candidates a = candidates_in(c, first), b = candidates_in(c, second);
  TRY(hold_parcel(g, bytes_for(c, lesser(c->k, a.length + b.length)), result));
  const candidates out = candidates_in(c, result);
  for (int64_t column = 0; column < c->columns; column++) merge_column(c, &out, &a, &b, column);
  return SB_OK;
}

typedef struct candidate_tensors {
  column_tensor keys, positions;
} candidate_tensors;

static void lay_out_candidates(candidate_tensors *t, const contest *c, void *data, int64_t length) {
  const candidates list = candidates_at(c, data, length);
  lay_out_columns(&t->keys, list.keys, c->slice.type, &c->slice, length);
  lay_out_columns(&t->positions, list.positions, SB_I64, &c->slice, length);
}

static sb_status find_own(group_call *g, const contest *c, void *room, parcel *own) {
  const int64_t length = lesser(c->k, c->slice.shape[0]);
  candidate_tensors t;
  lay_out_candidates(&t, c, room, length);
  TRY(sb_top_k(g->ctx, &t.keys.tensor, &t.positions.tensor, c->in, 0, c->flags));
  *own = (parcel){room, bytes_for(c, length)};
  if (!runs_on_host(g->ctx)) {
    TRY(hold_host(g, own->size, &own->data));
    TRY(sb_download(g->ctx, own->data, room, own->size));
  }
  for (int64_t i = 0, *positions = own->data; i < c->columns * length; i++) positions[i] += g->position;
  return SB_OK;
}

static sb_status write_outputs(group_call *g, const contest *c, void *best) {
  candidate_tensors t;
  lay_out_candidates(&t, c, best, c->k);
  if (c->values) TRY(sb_copy(g->ctx, c->values, &t.keys.tensor));
  return c->positions ? sb_copy(g->ctx, c->positions, &t.positions.tensor) : SB_OK;
}

static sb_status find_best(group_call *g, contest *c) {
  const bool on_host = runs_on_host(g->ctx);
  void *room = NULL;
  parcel own, best;
  TRY(hold_scratch(g, bytes_for(c, on_host ? lesser(c->k, c->slice.shape[0]) : c->k), &room));
  if (!on_host) TRY(DRY(g, write_outputs(g, c, room))); /* which may compile */
  TRY(find_own(g, c, room, &own));
  TRY(sweep_ranks(g, &(sweep_task){own, merge, c, .whole = &best}));
  if (!on_host) TRY(sb_upload(g->ctx, room, best.data, best.size));
  TRY(agree(g)); /* some rank may have had no memory for the result */
  return write_outputs(g, c, on_host ? best.data : room);
}

static sb_status check_whole(const group_call *g, const view *out, const view *positions) {
  if (out->shape[0] > g->whole) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has shape %s, so k is %" PRId64 ", but all ranks together have only %" PRId64,
                out->name, shape_text(out).text, out->shape[0], g->whole);
  }
  return positions ? check_index_range(positions, g->whole - 1, "positions") : SB_OK;
}

static sb_status top_k(group_call *g, contest *c, int axis) {
  view outputs[2];
  const view *values = c->values ? &outputs[0] : NULL, *positions = c->positions ? &outputs[1] : NULL;
  const view *out = values ? values : &outputs[1];
  TRY(check_top_outputs(c->values, c->positions, outputs));
  TRY(check_slice(g, "in", c->in, &c->slice));
  TRY(check_top_call(values, positions, &c->slice, &axis, c->flags));
  add_term(g, "the axis", "%d", axis);
  add_term(g, "the flags", c->flags ? "SB_SMALLEST" : "0");
  add_term(g, "k", "%" PRId64, out->shape[axis]);
  add_type_term(g, "the type of values", values ? values->type : 0);
  add_type_term(g, "the type of positions", positions ? positions->type : 0);
  reserve r = {NULL};
  if (axis != 0) TRY(REHEARSE(g, &r, sb_top_k(g->ctx, c->values, c->positions, c->in, axis, c->flags)));
  TRY(hold_reserve(g, &r));
  TRY(roll_call(g, c->slice.shape[0]));
  if (axis != 0) return DRAWING_ON(g, &r, sb_top_k(g->ctx, c->values, c->positions, c->in, axis, c->flags));

  TRY(check_together(g, check_whole(g, out, positions)));
  if (!out->count) return SB_OK;
  c->k = out->shape[0];
  c->columns = out->count / c->k;
  c->size = SIZE_OF(c->slice.type);
  c->order = order_of(c->slice.type, c->flags & SB_SMALLEST ? 0 : SB_DESCENDING);
  return find_best(g, c);
}

sb_status sb_group_top_k(sb_context *ctx, const sb_group *group, const sb_tensor *values, const sb_tensor *positions,
                         const sb_tensor *in, int axis, uint32_t flags) {
  RETURN_GROUP_CALL(ctx, group, g, top_k(&g, &(contest){values, positions, in, flags}, axis));
}
