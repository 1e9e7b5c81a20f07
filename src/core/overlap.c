/* Two tensors share a byte when steps up from the first one's lowest element and steps down from the second one's
   highest meet: a linear equation in bounded integers. It is hard in general, but slices of one array give strides
   that nest, and then a search from the largest stride down has few branches. */
#include "core/overlap.h"

#include <stdio.h>

#include "core/expression.h"

enum { SEARCH_STEPS = 1 << 14 }; /* about a millisecond at the worst */

typedef struct term {
  int64_t stride, most; /* stride * (0 to most) */
} term;

typedef struct equation {
  term terms[2 * MAX_RANK];        /* by falling stride */
  int64_t reach[2 * MAX_RANK + 1]; /* the largest sum of terms i and later, plus the bytes within the elements */
  int count, steps_left;
} equation;

/* Keeps the terms sorted; says whether the stride was new. */
static bool add_term(equation *e, int64_t stride, int64_t most) {
  int at = 0;
  while (at < e->count && e->terms[at].stride > stride) at++;
  if (at < e->count && e->terms[at].stride == stride) {
    e->terms[at].most += most;
    return false;
  }
  for (int i = e->count++; i > at; i--) e->terms[i] = e->terms[i - 1];
  e->terms[at] = (term){stride, most};
  return true;
}

static void sum_reaches(equation *e, int64_t within_elements) {
  e->reach[e->count] = within_elements;
  for (int i = e->count - 1; i >= 0; i--) e->reach[i] = e->reach[i + 1] + e->terms[i].stride * e->terms[i].most;
}

bool may_overlap_itself(const view *v) {
  equation e;
  e.count = 0;
  for (int a = 0; a < v->rank && v->count; a++) {
    if (v->shape[a] > 1 && !add_term(&e, magnitude(v->strides[a]), v->shape[a] - 1)) return true;
  }
  sum_reaches(&e, dtype_size(v->type) - 1);
  for (int i = 0; i < e.count; i++) {
    if (e.terms[i].stride <= e.reach[i + 1]) return true;
  }
  return false;
}

/* The least count of `stride` that leaves at most `rest` of `target`. */
static int64_t least_count(int64_t target, int64_t rest, int64_t stride) {
  return target > rest ? (target - rest + stride - 1) / stride : 0;
}

/* Whether terms `first` and later can add up to `target`. */
static bool can_reach(equation *e, int first, int64_t target) {
  if (first == e->count) return target <= e->reach[first];
  if (--e->steps_left < 0) return true;
  int64_t divisor = 0;
  for (int i = first; i < e->count; i++) { /* the terms up to i give a multiple of this; the rest must fill the gap */
    divisor = common_divisor(e->terms[i].stride, divisor);
    if (target % divisor > e->reach[i + 1]) return false;
  }
  term t = e->terms[first];
  int64_t highest = target / t.stride < t.most ? target / t.stride : t.most;
  int64_t lowest = least_count(target, e->reach[first + 1], t.stride), period = 0;
  if (first + 1 < e->count) {
    /* `trade` of this stride equal some of the next. Trading as long as possible turns any solution into one where
       this count is near its top, or the next term is less than one period. */
    int64_t next = e->terms[first + 1].stride, trade = next / common_divisor(t.stride, next);
    if (!__builtin_mul_overflow(trade, t.stride, &period) && period < LARGEST_TENSOR) {
      int64_t traded = least_count(target, period + e->reach[first + 2], t.stride);
      if (traded > t.most - trade) traded = t.most - trade;
      if (traded > lowest) lowest = traded;
    }
  }
  for (int64_t count = highest; count >= lowest; count--) {
    if (can_reach(e, first + 1, target - count * t.stride)) return true;
  }
  return false;
}

static void add_axes(equation *e, const view *v) {
  for (int a = 0; a < v->rank; a++) {
    if (v->strides[a]) add_term(e, magnitude(v->strides[a]), v->shape[a] - 1);
  }
}

static sb_status refuse_shared_bytes(const view *out, const view *other, const char *allowed) {
  equation e;
  e.count = 0;
  e.steps_left = SEARCH_STEPS;
  add_axes(&e, out);
  add_axes(&e, other);
  sum_reaches(&e, dtype_size(out->type) - 1 + dtype_size(other->type) - 1);
  if (!can_reach(&e, 0, (int64_t)(end_of(other) - 1 - begin_of(out)))) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "%s %s %s, but they must be disjoint%s", out->name,
              e.steps_left < 0 ? "has strides too tangled to tell whether it overlaps" : "overlaps", other->name,
              allowed);
}

bool is_same_view(const view *a, const view *b) {
  bool same = a->data == b->data && a->type == b->type && has_shape(a, b->shape, b->rank);
  for (int axis = 0; same && axis < a->rank; axis++) same = a->strides[axis] == b->strides[axis];
  return same;
}

__attribute__((noinline)) static sb_status check_clear_of_length(const view *out, const view *other) {
  char name[64];
  snprintf(name, sizeof name, "the length of %s", other->name);
  view length = {.name = name, .data = (char *)other->length, .type = SB_I64, .count = 1, .high = sizeof(int64_t)};
  return ranges_meet(out, &length) ? refuse_shared_bytes(out, &length, "") : SB_OK;
}

static bool may_meet_length(const view *out, const view *other) {
  uintptr_t at = (uintptr_t)other->length;
  return at && at < end_of(out) && begin_of(out) < at + sizeof(int64_t);
}

static sb_status check_sources(const view *out, const expression *e, bool in_place) {
  for (const expression_source *s = e->sources; s < e->sources + e->mapping.source_count; s++) {
    TRY((in_place && !s->finds_rows ? check_same_or_disjoint : check_disjoint)(out, &s->stored));
  }
  return SB_OK;
}

sb_status check_disjoint_in_full(const view *out, const view *other) {
  if (may_meet_length(out, other)) TRY(check_clear_of_length(out, other));
  if (other->expression) return check_sources(out, other->expression, false);
  return ranges_meet(out, other) ? refuse_shared_bytes(out, other, "") : SB_OK;
}

sb_status check_same_or_disjoint(const view *out, const view *in) {
  if (may_meet_length(out, in)) TRY(check_clear_of_length(out, in));
  if (in->expression) return check_sources(out, in->expression, true);
  if (!ranges_meet(out, in) || is_same_view(out, in)) return SB_OK;
  return refuse_shared_bytes(out, in, ", or the same in address, type, shape and strides");
}

sb_status check_all_disjoint(const view *const *views, int outputs, int count) {
  for (int i = 0; i < outputs; i++) {
    for (int j = i + 1; j < count; j++) TRY(check_disjoint(views[i], views[j]));
  }
  return SB_OK;
}
