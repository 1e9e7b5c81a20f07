/* Cuts a shape into boxes that are each one run of its row-major order, whatever a tensor's strides. */
#ifndef SB_GROUP_BOXES_H
#define SB_GROUP_BOXES_H

#include "core/view.h"

typedef struct boxing {
  const int64_t *shape;
  int rank, axis;      /* a box has one entry of each axis before `axis`, and all of those after */
  int64_t step, inner; /* the most entries of `axis` in a box, and the elements of each */
  int64_t count;       /* of boxes */
} boxing;

typedef struct box {
  int64_t first, elements; /* in row-major order; there are none in a box that is not there */
  int rank;
  int64_t shape[MAX_RANK];
} box;

/* For a shape that has an axis and an element. */
boxing cut_into_boxes(const int64_t *shape, int rank, int64_t most_elements);
void find_box(const boxing *b, int64_t number, box *found);

/* Borrows the box's shape. `whole` has no map. */
sb_tensor part_in_box(const boxing *b, const box *part, const sb_tensor *whole);

bool is_row_major(const sb_tensor *t);

#endif
