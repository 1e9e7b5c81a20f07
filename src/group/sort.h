/* A sort along the axis that is cut. sort.c checks it. Where there are as many columns as ranks, sort_wide.c gives each
   rank whole columns. Otherwise sort_long.c sorts the slices, cuts them where sort_splitters.c says, and merges. */
#ifndef SB_GROUP_SORT_H
#define SB_GROUP_SORT_H

#include "group/sort_steps.h"

/* The arrays of a sort. The second holds the values or the positions, if there are any. */
enum { KEYS, RIDERS, ARRAYS };

typedef enum payload { KEYS_ALONE, POSITIONS, VALUES } payload;

/* A call of sb_sort, sb_argsort or sb_sort_pairs. */
typedef struct sort_call {
  payload payload;
  const sb_tensor *out[ARRAYS], *in[ARRAYS];
  int axis;
  uint32_t flags;
} sort_call;

sb_status sort_locally(sb_context *ctx, const sort_call *call);

/* After the roll call. The whole is not empty, and there are several ranks. */
typedef struct group_sort {
  group_call *g;
  const sort_call *call;
  sort_task order; /* the keys' type, the direction and the bits */
  view slice;      /* of the keys */
  int64_t columns, length;
  int arrays;
  sb_dtype types[ARRAYS];
  int64_t sizes[ARRAYS];
  const int64_t *begins; /* of each rank's slice, and then the whole's length */
} group_sort;

sb_status sort_wide(const group_sort *s);
sb_status sort_long(const group_sort *s);

/* Scratch for `count` elements of one of the arrays. */
sb_status hold_array(const group_sort *s, int array, int64_t count, void **data);

/* `keys` are this rank's sorted columns, in the host's memory. `cuts` gets size + 1 places for each: the keys between
   two of them belong to one rank. */
sb_status find_cuts(const group_sort *s, const char *keys, int64_t *cuts);

#endif
