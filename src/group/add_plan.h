/* The tree over a list of inputs that is cut among ranks: which subtrees each rank sums, and how those are joined. */
#ifndef SB_GROUP_ADD_PLAN_H
#define SB_GROUP_ADD_PLAN_H

#include "group/call.h"

/* A subtree. Its inputs are 2^level from a multiple of that, or fewer at the end of the list. */
typedef struct summand {
  int64_t first, count;
  int level;
  int32_t rank;  /* that has its inputs */
  sb_dtype type; /* a lone input's own, or the accumulator's */
} summand;

/* One sb_add_n of summands of one level. */
typedef struct joint {
  const int64_t *operands; /* numbers of summands */
  int64_t count;
} joint;

/* All ranks have the same. The first `given` summands are the ranks', in their order. Each joint makes the next, and
   the last one the result. */
typedef struct add_plan {
  summand *summands;
  joint *joints;
  int64_t given, joint_count;
} add_plan;

/* A round, after a roll call that found inputs. The plan's memory is held. */
sb_status plan_addition(group_call *g, add_plan *plan, sb_dtype out_type, const sb_tensor *inputs, int64_t count);

#endif
