#include "ops/lines.h"

#include <string.h>

#include "core/definitions.h"
#include "element/empty.h"
#include "ops/copy.h"
#include "ops/gather.h"
#include "ops/input.h"
#include "ops/length.h"
#include "ops/pack.h"

enum { MOST_LOOPS_ACROSS = 2 /* outer and inner */, LEAST_ROW_BYTES = 64 };

typedef struct line_folding {
  folding along, across;
} line_folding;

static inline void order_for_lines(const line_request *r, folding *f, axis_set chosen, const int64_t *lead) {
  order_axes(f, r->in->shape, chosen, lead);
  if (r->in->length) put_axis_0_first(f);
}

static axis_set axes_across(const line_request *r) { return all_axes(r->in->rank) & ~r->along; }

static bool try_folding(const line_request *r, line_folding *f) {
  order_for_lines(r, &f->along, r->along, r->any_order ? r->in->strides : NULL);
  admit(&f->along, r->in->strides);
  order_for_lines(r, &f->across, axes_across(r), (r->is_scan ? r->out : r->in)->strides);
  admit(&f->across, r->in->strides);
  admit(&f->across, r->out->strides);
  return count_loops(&f->along) <= 1 && count_loops(&f->across) <= MOST_LOOPS_ACROSS;
}

/* Whether the lines are rows in `v`: its finest axis is along them, and is not just a few adjacent elements. */
static bool has_rows(const line_request *r, const view *v) {
  folding f;
  order_axes(&f, v->shape, all_axes(v->rank), v->strides);
  int64_t run = dtype_size(v->type);
  int i = f.count - 1;
  for (; i >= 0 && r->along >> f.axes[i].axis & 1; i--) run *= f.axes[i].length;
  return i < 0 || (i < f.count - 1 && run >= LEAST_ROW_BYTES);
}

/* A dense form of `v`, in which the lines are numbered in the order of `across`. They are rows if they are in `v`, so
   that the way between the two seldom has to transpose. The output's is scratch, and the input's a mapping. */
static sb_status make_packed(sb_context *ctx, const line_request *r, const view *v, const folding *across,
                             view *packed) {
  folding line;
  order_axes(&line, v->shape, r->along, NULL);
  bool rows = has_rows(r, v);
  const folding *outer = rows ? across : &line, *inner = rows ? &line : across;
  if (v != r->in) return make_scratch_like(ctx, v, outer, inner, packed);
  view mapped = *v;
  if (!v->expression && ctx->mapping_count < MOST_MAPPINGS) TRY(spread_input(ctx, &mapped, v));
  return pack_input(ctx, &mapped, outer, inner, packed);
}

/* Whether the axes that number the lines fold in `v` alone; `across` gets their order there. */
static bool folds_alone(const line_request *r, const view *v, folding *across) {
  order_for_lines(r, across, axes_across(r), v->strides);
  admit(across, v->strides);
  return count_loops(across) <= MOST_LOOPS_ACROSS;
}

static void limit_lines(const line_request *r, lines *l) {
  l->length_limit = l->lines_limit = (size_limit){NULL};
  if (!r->in->length) return;
  if (r->along & 1) {
    l->length_limit = limit_of(r->in, l->length);
  } else {
    l->lines_limit = limit_of(r->in, l->outer * l->inner);
  }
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
    is_inner = goes_inside(next_line, line_stride);
  }
  folded_shape(&f->across, across + is_inner);
  l->outer = across[0];
  l->inner = across[1];
  limit_lines(r, l);
  fold_side(f, r->in, is_inner, &l->in);
  fold_side(f, r->out, is_inner, &l->out);
  if (r->is_scan) l->out.axis = line_stride;
  if (r->order) *r->order = f->across;
}

/* A packed tensor folds with any other that folds alone, if it numbers its lines in the same order. */
static sb_status fold_packed(sb_context *ctx, line_request r, lines *folded, view *packed_out) {
  line_folding f;
  folding across;
  view packed_in;
  /* A reduction's output is the smaller one to pack. */
  bool out_folds = folds_alone(&r, r.out, &across);
  if (!out_folds || !r.is_scan) {
    folding in_across;
    bool in_folds = folds_alone(&r, r.in, &in_across);
    try_folding(&r, &f);
    if (!out_folds || (in_folds && count_loops(&f.along) <= 1)) {
      across = in_across;
      TRY(make_packed(ctx, &r, r.out, &across, packed_out));
      bool is_written_in_part = r.in->length && (r.is_scan || !(r.along & 1));
      if (is_written_in_part) TRY(copy_view(ctx, packed_out, r.out));
      r.out = packed_out;
    }
  }
  if (!try_folding(&r, &f)) {
    TRY(make_packed(ctx, &r, r.in, &across, &packed_in));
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
    folded->length_limit = limit_of(in, in->shape[0]);
    if (request->order) request->order->count = 0;
    return SB_OK;
  }
  if (!try_folding(request, &f)) return fold_packed(ctx, *request, folded, packed_out);
  describe_lines(request, &f, folded);
  return SB_OK;
}

sb_status unpack_lines(sb_context *ctx, const view *out, const view *packed_out) {
  return packed_out->data ? copy_view(ctx, out, packed_out) : SB_OK;
}

/* The low bytes of an element come first on every processor that we run on. */
static void find_empty_result(int op, sb_dtype type, element *value) {
  const defined_operator *defined = find_operator(op);
  if (!defined) {
    *value = empty_result(op, type);
    return;
  }
  memcpy(value, defined->identity, LARGEST_STRUCT);
  if (IS_HALF(type)) *value = convert(type, SB_F32, *value);
}

sb_status fill_empty_lines(sb_context *ctx, const view *out, const view *in, axis_set along, int op) {
  element value[LARGEST_STRUCT / sizeof(element)] = {0};
  find_empty_result(op, out->type, value);
  if (!in->length || along & 1 || !out->count) return fill_view(ctx, out, value);

  /* A fill takes no length, but a gather does. From a single row, any index clamps to the value. */
  view row;
  TRY(make_scratch(ctx, is_opaque(out->type) ? SB_BYTES(LARGEST_STRUCT) : SB_C128, &(int64_t){1}, 1, &row));
  TRY(fill_view(ctx, &row, value));
  row.type = out->type;
  view indices = {.data = row.data,
                  .type = SB_I32,
                  .rank = out->rank,
                  .shape = out->shape,
                  .length = in->length,
                  .count = out->count};
  return gather_rows(ctx, out, &row, &indices, SB_INDEX_CLAMP);
}
