#include "ops/lines.h"

#include "ops/copy.h"

enum { MOST_LOOPS_ACROSS = 2 }; /* outer and inner */

typedef struct line_folding {
  folding along, across;
} line_folding;

static bool try_folding(const line_request *r, line_folding *f) {
  order_axes(&f->along, r->in->shape, r->along, r->any_order ? r->in->strides : NULL);
  admit(&f->along, r->in->strides);
  order_axes(&f->across, r->in->shape, all_axes(r->in->rank) & ~r->along, (r->is_scan ? r->out : r->in)->strides);
  admit(&f->across, r->in->strides);
  admit(&f->across, r->out->strides);
  return count_loops(&f->along) <= 1 && count_loops(&f->across) <= MOST_LOOPS_ACROSS;
}

/* Gives the axes of `f` dense strides, the innermost `stride`; returns the stride of what would come outside them. */
static int64_t lay_densely(view *packed, const folding *f, int64_t stride) {
  for (int i = f->count - 1; i >= 0; i--) {
    const struct folded_axis *a = &f->axes[i];
    packed->strides[a->axis] = a->backward ? -stride : stride;
    if (a->backward) packed->data += stride * (a->length - 1);
    stride *= a->length;
  }
  return stride;
}

static int finest_axis(const view *v) {
  folding f;
  order_axes(&f, v->shape, all_axes(v->rank), v->strides);
  return f.count ? f.axes[f.count - 1].axis : 0;
}

/* Scratch of like's shape and type, in which the lines are numbered in the order of `across`. They are rows if they
   are in `like`, so that the copy between the two seldom has to transpose. */
static sb_status make_packed(sb_context *ctx, const view *like, axis_set along, const folding *across, view *packed) {
  void *data = NULL;
  int64_t size = dtype_size(like->type);
  TRY(take_scratch(ctx, (size_t)(like->count * size), &data));
  *packed = *like;
  packed->data = data;
  folding line;
  order_axes(&line, like->shape, along, NULL);
  bool rows = along >> finest_axis(like) & 1;
  lay_densely(packed, rows ? across : &line, lay_densely(packed, rows ? &line : across, size));
  return SB_OK;
}

/* Whether the axes that number the lines fold in `v` alone; `across` gets their order there. */
static bool folds_alone(const view *v, axis_set along, folding *across) {
  order_axes(across, v->shape, all_axes(v->rank) & ~along, v->strides);
  admit(across, v->strides);
  return count_loops(across) <= MOST_LOOPS_ACROSS;
}

static void fold_side(const line_folding *f, const view *v, bool is_inner, side *s) {
  int64_t across[MOST_LOOPS_ACROSS] = {0};
  s->type = v->type;
  s->data = v->data + folded_strides(&f->across, v->strides, across + is_inner);
  s->data += folded_strides(&f->along, v->strides, &s->axis);
  s->outer = across[0];
  s->inner = across[1];
}

static void describe_lines(const line_request *r, const line_folding *f, lines *l) {
  const view *lead = r->is_scan ? r->out : r->in;
  int64_t across[MOST_LOOPS_ACROSS] = {1, 1}, line_stride = 0, next_line = 0;
  folded_shape(&f->along, &l->length);
  folded_strides(&f->along, lead->strides, &line_stride);
  if (r->is_scan) line_stride = lead->strides[__builtin_ctzll(r->along)]; /* out may be longer than 1 where in is not */
  bool is_inner = count_loops(&f->across) == 1;
  if (is_inner) {
    folded_strides(&f->across, lead->strides, &next_line);
    is_inner = next_line && (!line_stride || next_line < magnitude(line_stride));
  }
  folded_shape(&f->across, across + is_inner);
  l->length_limit = l->lines_limit = (size_limit){NULL};
  l->outer = across[0];
  l->inner = across[1];
  fold_side(f, r->in, is_inner, &l->in);
  fold_side(f, r->out, is_inner, &l->out);
  if (r->is_scan) l->out.axis = line_stride;
}

/* A packed tensor folds with any other that folds alone, if it numbers its lines in the same order. */
static sb_status fold_packed(sb_context *ctx, line_request r, lines *folded, view *packed_out) {
  line_folding f;
  folding across;
  view packed_in;
  /* A reduction's output is the smaller one to pack. */
  bool out_folds = folds_alone(r.out, r.along, &across);
  if (!out_folds || !r.is_scan) {
    folding in_across;
    bool in_folds = folds_alone(r.in, r.along, &in_across);
    try_folding(&r, &f);
    if (!out_folds || (in_folds && count_loops(&f.along) <= 1)) {
      across = in_across;
      TRY(make_packed(ctx, r.out, r.along, &across, packed_out));
      r.out = packed_out;
    }
  }
  if (!try_folding(&r, &f)) {
    TRY(make_packed(ctx, r.in, r.along, &across, &packed_in));
    TRY(copy_view(ctx, &packed_in, r.in));
    r.in = &packed_in;
    try_folding(&r, &f);
  }
  describe_lines(&r, &f, folded);
  return SB_OK;
}

sb_status fold_lines(sb_context *ctx, const line_request *request, lines *folded, view *packed_out) {
  line_folding f;
  const view *out = request->out, *in = request->in;
  packed_out->data = NULL;
  if (in->rank == 1 && request->along) { /* nothing to fold, and small calls have no time to find that out */
    *folded = (lines){
        1, in->shape[0], 1, {out->data, out->type, 0, out->strides[0]}, {in->data, in->type, 0, in->strides[0]}};
    return SB_OK;
  }
  if (!try_folding(request, &f)) return fold_packed(ctx, *request, folded, packed_out);
  describe_lines(request, &f, folded);
  return SB_OK;
}

sb_status unpack_lines(sb_context *ctx, const view *out, const view *packed_out) {
  return packed_out->data ? copy_view(ctx, out, packed_out) : SB_OK;
}
