/* What the planner and the kernels of the counting sort agree on. */
#ifndef SB_KERNELS_COUNT_ARGUMENTS_H
#define SB_KERNELS_COUNT_ARGUMENTS_H

#include "gpu/kernels/sift_arguments.h"

#define PATTERNS 65536
#define TIE_KINDS 2 /* zeros, and NaNs */

typedef struct count_arguments {
  sift_arguments sift; /* its source is the keys */
  u64 *starts;         /* PATTERNS + 1: a 0, and then the count of each rank, or after the scan where its run ends */
  char *sorted;
  char *tied; /* `sorted`, unless that is the keys: gets the ties whose bits differ, at their places in the output */
  u32 turn;   /* PATTERNS - 1 if descending, else 0 */
  u32 ties;   /* which kind count_ties moves */
} count_arguments;

#endif
