#include "harness/layouts.h"

#include "reference/number.h"
#include "support/call.h"

enum { MISALIGNED = 1, TRANSPOSED = 2, SLICED = 4, STEPPED = 8, REVERSED = 16, BROADCAST = 32, TWISTS = 6 };

layout_plan draw_layout_plan(dice *d) {
  int64_t kind = below(d, 10);
  return (layout_plan){kind < 5   ? ALL_DENSE
                       : kind < 6 ? ALL_MISALIGNED
                       : kind < 7 ? ALL_ALIKE
                                  : EACH_ITS_OWN,
                       {roll(d)}};
}

static int draw_twists(dice *d, const layout_plan *plan) {
  if (plan->kind == ALL_DENSE || (plan->kind == EACH_ITS_OWN && one_in(d, 4))) return 0;
  if (plan->kind == ALL_MISALIGNED) return MISALIGNED;
  return one_in(d, 2) ? 1 << below(d, TWISTS) : (int)below(d, 1 << TWISTS);
}

/* Lays the axes out from the innermost in memory. Only one is sliced and one stepped, to bound the buffer's size. */
static void draw_strides(dice *d, int twists, bool is_output, array *a) {
  int rank = a->shape.rank, order[MOST_AXES] = {0};
  for (int i = 0; i < rank; i++) {
    int other = twists & TRANSPOSED ? (int)between(d, 0, i) : i;
    order[i] = order[other];
    order[other] = rank - 1 - i;
  }
  int64_t sliced = twists & SLICED ? below(d, rank - 1) : -1, stepped = twists & STEPPED ? below(d, rank) : -1;
  int64_t stride = 1;
  for (int i = 0; i < rank; i++) {
    int64_t length = a->shape.lengths[order[i]];
    if (i == stepped) stride *= between(d, 2, 3);
    bool reversed = twists & REVERSED && !one_in(d, 3), repeated = twists & BROADCAST && one_in(d, 2) && !is_output;
    a->strides[order[i]] = repeated ? 0 : reversed ? -stride : stride;
    if (length == 1 && twists && one_in(d, 4)) a->strides[order[i]] = between(d, -1000, 1000);
    if (i == sliced) length += length > 8 && one_in(d, 2) ? 16 - length % 16 : between(d, 1, 2);
    if (!repeated && length) stride *= length;
  }
}

array draw_array(dice *d, const layout_plan *plan, sb_dtype type, extents shape, bool is_output) {
  dice alike = plan->alike, *source = plan->kind == ALL_ALIKE ? &alike : d;
  int twists = draw_twists(source, plan);
  int64_t alignment = type > SB_C128 ? 1 : bytes_of(part_type(type));
  size_t shift = twists & MISALIGNED ? (size_t)(below(source, 64 / alignment) * alignment) : 0;
  array a = dense_array(type, shape);
  draw_strides(source, twists, is_output, &a);
  a.omits_strides = is_dense(&a) && one_in(d, 2);
  size_t guard = is_output ? GUARD_BYTES : 0;
  give_buffer(&a, guard + shift, guard);
  return a;
}
