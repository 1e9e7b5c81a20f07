/* Numbers the points of RANK nested loops, for kernels that treat each point alone. A thread takes ITEMS of them. */
#ifndef SB_KERNELS_WALK_H
#define SB_KERNELS_WALK_H

#include "gpu/kernels/pack.h"

/* Unless FAR, every count and every offset in bytes is below 2^31, and the arithmetic costs a third. */
#if FAR
typedef u64 item_number;
typedef i64 distance;
#define divide_item divide
#else
typedef u32 item_number;
typedef i32 distance;
#define divide_item divide_narrow
#endif

typedef struct point {
  item_number at[RANK];
} point;

/* The axis whose length is read on the device, and so has no magic number. */
#ifndef CUT_AXIS
#define CUT_AXIS (-1)
#endif

INLINE item_number item_of_block(u32 block, int i) {
  return ((item_number)block * ITEMS + i) * THREADS + thread_index();
}
INLINE item_number item_of_thread(int i) { return item_of_block(block_index(), i); }

INLINE point point_of(const walk_axis *axes, item_number item) {
  point p;
  EACH (k, RANK - 1) {
    const divisor *length = &axes[RANK - 1 - k].length;
    item_number rest = RANK - 1 - k == CUT_AXIS ? item / (item_number)length->value : divide_item(item, length);
    p.at[RANK - 1 - k] = item - rest * (item_number)length->value;
    item = rest;
  }
  p.at[0] = item;
  return p;
}

INLINE distance offset_of(const walk_axis *axes, const point *p, int operand) {
  item_number offset = 0; /* unsigned, because points past the last item may wrap */
  EACH (k, RANK) offset += p->at[k] * (item_number)axes[k].strides[operand];
  return (distance)offset;
}

#endif
