/* What gpu/maps.c and map_steps.h agree on. */
#ifndef SB_KERNELS_MAP_ARGUMENTS_H
#define SB_KERNELS_MAP_ARGUMENTS_H

/* How a source moves with the elements of its mapping. */
#define WALK_FLAT 0  /* it is dense in their order */
#define WALK_ALONG 1 /* it is dense along the last loop */
#define WALK_STILL 2 /* it stands still there */
#define WALK_EACH 3

#define DIVISOR_WORDS 3

#endif
