/* From a tensor's maps to the steps of an expression. */
#ifndef SB_OPS_MAP_STEPS_H
#define SB_OPS_MAP_STEPS_H

#include "core/context.h"
#include "core/expression.h"

typedef struct step_list {
  sb_context *ctx;
  expression *e;
  const char *name; /* of the argument */
  int rank;         /* and its rank */
  int *maps;        /* met so far, which also ends a cycle */
  int height;       /* of the stack */
} step_list;

void begin_steps(step_list *l);

/* Appends a step that takes this many values from the stack. */
map_step *push_step(step_list *l, sb_function function, sb_dtype type, int arguments);

static inline sb_dtype top_type(const step_list *l) { return l->e->mapping.steps[l->e->mapping.step_count - 1].type; }

/* Converts the value on top as sb_copy would, unless it has the type. Bools come out as 0 or 1. */
void convert_top(step_list *l, sb_dtype type);

/* Makes its NaNs canonical, and says whether that took a step. */
bool tidy_top(step_list *l);

/* Appends the step that reads a source, whose last axes are the input's last ones. */
sb_status push_source(step_list *l, const view *stored, int role);

#endif
