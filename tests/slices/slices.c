#include "slices/slices.h"

#include <inttypes.h>
#include <stdlib.h>

#include "harness/values.h"
#include "ops/partial.h"
#include "reference/lines.h"
#include "reference/maps.h"
#include "support/check.h"
#include "support/verify.h"

/* One line: `x` has its elements from `position` on. */
typedef struct slice_line {
  const slice *slice;
  sb_dtype type;
  int64_t number;
  number *x;
} slice_line;

static int bits_in(int64_t x) { return __builtin_popcountll((uint64_t)x); }

static number made_up(const slice_line *l, int which) {
  const slice *s = l->slice;
  return finished(l->type, s->call.op, load_number(l->type, &s->subtrees, l->number * bits_in(s->position) + which));
}

/* Returns the tree of the n elements from `first` on, and turns those of the slice into its prefixes. */
static number prefix_trees(const slice_line *l, int64_t first, int64_t n) {
  const int64_t position = l->slice->position;
  const sb_op op = l->slice->call.op;
  if (first + n <= position && bits_in(n) == 1) return made_up(l, bits_in(position & (n - 1)));
  if (n == 1) return l->x[first - position];
  int64_t p = 1;
  while (p < n - p) p *= 2;
  const number left = prefix_trees(l, first, p), right = prefix_trees(l, first + p, n - p);
  for (int64_t i = first + p > position ? first + p - position : 0; i < first + n - position; i++) {
    l->x[i] = combine_numbers(l->type, op, left, l->x[i]);
  }
  return combine_numbers(l->type, op, left, right);
}

static number all_before(const slice_line *l) {
  return finished(l->type, l->slice->call.op, prefix_trees(l, 0, l->slice->position));
}

static void make_before(slice *s, int64_t count) {
  const call *c = &s->call;
  const array *out = &c->arrays[OUT];
  const view shaped = {.name = "in", .rank = out->shape.rank, .shape = out->shape.lengths};
  partial_kind kind;
  sb_partial draft = {0};
  char *values = NULL;
  CHECK_OK(describe_partials(&shaped, (axis_set)1 << axis_of(c), out->type, c->op, c->flags & SB_REVERSE, &kind));
  CHECK_OK(draft_partial(&kind, 0, s->position, &draft, &values));
  const size_t size = (size_t)bytes_of(s->subtrees.type);
  for (int which = kind.any_order ? 0 : bits_in(s->position) - 1; which >= 0; which--) {
    for (slice_line l = {s, s->subtrees.type}; l.number < count; l.number++, values += size) {
      const number value = kind.any_order ? all_before(&l) : made_up(&l, which);
      memcpy(values, &value, size);
    }
  }
  seal_partial(&s->before, &draft);
}

slice slice_at(sb_context *ctx, dice *d, call c, int64_t position) {
  const int64_t count = lines_along(&c.arrays[OUT], c.axis).count;
  const extents shape = SHAPE(count, bits_in(position));
  slice s = {c, position, dense_array(accumulator_type(c.arrays[OUT].type), shape)};
  give_buffer(&s.subtrees, 0, 0);
  const dice mood = {roll(d)};
  draw_values(d, mood, &s.subtrees, c.op, (line_order){0, 1, shape.lengths[1]});
  make_before(&s, count);
  upload_call(ctx, &c);
  return s;
}

void free_slice(slice *s) {
  sb_partial_release(&s->before);
  free_array(&s->subtrees);
  free_call(&s->call);
}

call dense_scan(dice *d, sb_op op, sb_dtype type, extents shape, int axis, uint32_t flags) {
  call c = {SCAN, op, flags, axis};
  extents longer = shape;
  longer.lengths[axis] += (flags & SB_INCLUDE_INITIAL) != 0;
  add_dense(&c, type, longer);
  const dice mood = {roll(d)};
  draw_values(d, mood, add_dense(&c, type, shape), op,
              (line_order){0, dense_array(type, shape).strides[axis], shape.lengths[axis]});
  return c;
}

sb_status reduce_own(sb_context *ctx, const slice *s, sb_partial *own) {
  const call *c = &s->call;
  const sb_tensor in = tensor_of(&c->arrays[IN]);
  return sb_partial_reduce(ctx, own, c->arrays[OUT].type, &in, &c->axis, 1, s->position, c->op, c->flags & SB_REVERSE);
}

sb_status issue_slice(sb_context *ctx, const slice *s, const sb_partial *own) {
  const call *c = &s->call;
  const sb_tensor out = tensor_of(&c->arrays[OUT]), in = tensor_of(&c->arrays[IN]);
  return sb_partial_scan(ctx, &out, &in, c->axis, c->op, c->flags, &s->before, own);
}

static void scan_slice_line(const slice *s, int64_t k, line out, line in) {
  const call *c = &s->call;
  const bool reverse = c->flags & SB_REVERSE, from_before = c->flags & (SB_EXCLUSIVE | SB_INCLUDE_INITIAL);
  number *x = zeroed((size_t)in.length + 1, sizeof *x);
  const slice_line l = {s, s->subtrees.type, k, x + 1};
  x[0] = all_before(&l);
  for (int64_t i = 0; i < in.length; i++) {
    l.x[i] = load_number(l.type, in.array, in.first + (reverse ? in.length - 1 - i : i));
  }
  prefix_trees(&l, 0, s->position + in.length);
  for (int64_t i = 0; i < out.length; i++) {
    store_number(out.array, out.first + (reverse ? out.length - 1 - i : i),
                 finished(l.type, c->op, x[i + !from_before]));
  }
  free(x);
}

void verify_slice(sb_context *ctx, const slice *s, sb_status issued) {
  const call *c = &s->call;
  int64_t bad_row = NO_ERROR;
  array values = mapped_values(&c->arrays[IN], &bad_row);
  const by_lines out = lines_along(&c->arrays[OUT], c->axis), in = lines_along(&values, c->axis);
  for (int64_t k = 0; k < in.count; k++) scan_slice_line(s, k, line_at(&out, k), line_at(&in, k));
  free_array(&values);
  if (issued == SB_OK) issued = sb_sync(ctx);
  if (issued != (bad_row == NO_ERROR ? SB_OK : SB_ERROR_INDEX)) {
    print_call(c);
    STOP("at position %" PRId64 ", the status is %d: %s", s->position, issued, sb_last_error());
  }
  if (!verify_buffers(c)) STOP("the slice at position %" PRId64 " is wrong", s->position);
}
