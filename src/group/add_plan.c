#include "group/add_plan.h"

/* What a rank tells the others. Only its first and its last input can be subtrees alone. */
typedef struct stretch {
  int64_t count;
  sb_dtype first_type, last_type;
} stretch;

static summand largest_from(int64_t first, int64_t end, int64_t whole) {
  int level = 0;
  while (first + ((int64_t)1 << level) < whole && !(first >> level & 1) &&
         lesser(first + ((int64_t)2 << level), whole) <= end) {
    level++;
  }
  return (summand){first, lesser((int64_t)1 << level, whole - first), level};
}

/* `list` may be NULL. */
static int64_t list_given(const group_call *g, const stretch *stretches, sb_dtype accumulator, summand *list) {
  int64_t given = 0, first = 0;
  for (int32_t rank = 0; rank < g->size; rank++) {
    const stretch *own = &stretches[rank];
    for (int64_t begin = first, end = first + own->count; first < end; given++) {
      summand s = largest_from(first, end, g->whole);
      s.rank = rank;
      s.type = s.count > 1 ? accumulator : first == begin ? own->first_type : own->last_type;
      if (list) list[given] = s;
      first += s.count;
    }
  }
  return given;
}

typedef struct planner {
  add_plan *plan;
  sb_dtype accumulator;
  int64_t *pending; /* one for each given summand; a joint gathers its operands in the front of its own range */
  int64_t *unused;  /* room for the operands of further joints */
} planner;

/* The given summands from `begin` to `end` make one subtree. Its nodes at the level of the largest are the operands. */
static int64_t plan_joint(planner *p, int64_t begin, int64_t end) {
  summand *s = p->plan->summands;
  int level = 0;
  for (int64_t i = begin; i < end; i++) level = (int)greater(level, s[i].level);
  int64_t count = 0;
  for (int64_t i = begin, next = begin; i < end; i = next) {
    while (next < end && s[next].first >> level == s[i].first >> level) next++;
    int64_t operand = next - i > 1 ? plan_joint(p, i, next) : i;
    p->pending[begin + count++] = operand;
  }
  int64_t made = p->plan->given + p->plan->joint_count;
  p->plan->joints[p->plan->joint_count++] = (joint){p->unused, count};
  for (int64_t k = 0; k < count; k++) *p->unused++ = p->pending[begin + k];
  s[made] = (summand){.type = p->accumulator};
  return made;
}

sb_status plan_addition(group_call *g, add_plan *plan, sb_dtype out_type, const sb_tensor *inputs, int64_t count) {
  stretch own = {count, count ? inputs[0].dtype : 0, count ? inputs[count - 1].dtype : 0};
  parcel all;
  TRY(gather_from_ranks(g, &own, sizeof own, &all));
  planner p = {plan, ACCUMULATOR_OF(out_type)};
  *plan = (add_plan){.given = list_given(g, all.data, p.accumulator, NULL)};
  size_t given = (size_t)plan->given; /* and there are no more joints than that */
  TRY(hold_host(g, 2 * given * sizeof(summand), (void **)&plan->summands));
  TRY(hold_host(g, given * sizeof(joint), (void **)&plan->joints));
  TRY(hold_host(g, 3 * given * sizeof(int64_t), (void **)&p.pending));
  p.unused = p.pending + given;
  list_given(g, all.data, p.accumulator, plan->summands);
  plan_joint(&p, 0, plan->given);
  return SB_OK;
}
