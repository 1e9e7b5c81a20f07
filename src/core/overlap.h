/* Whether tensors share memory. Both tests take bounded time, and say yes where they cannot decide. */
#ifndef SB_CORE_OVERLAP_H
#define SB_CORE_OVERLAP_H

#include "core/view.h"

bool may_overlap_itself(const view *v);

/* The same elements in the same places. */
bool is_same_view(const view *a, const view *b);

static inline uintptr_t begin_of(const view *v) { return (uintptr_t)v->data + (uintptr_t)v->low; }
static inline uintptr_t end_of(const view *v) { return (uintptr_t)v->data + (uintptr_t)v->high; }

static inline bool ranges_meet(const view *a, const view *b) {
  return a->count && b->count && begin_of(a) < end_of(b) && begin_of(b) < end_of(a);
}

/* Refuses an output that shares a byte with `other`, with its length, or with what its maps read. */
sb_status check_disjoint_in_full(const view *out, const view *other);

/* The same, with no call for tensors that lie apart. */
static inline sb_status check_disjoint(const view *out, const view *other) {
  return other->length || other->expression || ranges_meet(out, other) ? check_disjoint_in_full(out, other) : SB_OK;
}

/* The same, but `out` may be `in`. */
sb_status check_same_or_disjoint(const view *out, const view *in);

/* Refuses any overlap of one of the first `outputs` views with another of the `count`. */
sb_status check_all_disjoint(const view *const *views, int outputs, int count);

#endif
