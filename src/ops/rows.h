/* Sees tensors as the dense rows that sort and top-k take: `axis` is contiguous, and the rows follow each other in an
   order that all tensors share. One that lies otherwise goes through a packed copy. */
#ifndef SB_OPS_ROWS_H
#define SB_OPS_ROWS_H

#include "core/context.h"
#include "core/fold.h"

typedef struct row_order {
  int axis;
  folding rows;
  bool partial; /* the task may leave some of its output alone */
  bool trimmed; /* but only its ends, and the caller unpacks just what lies between them */
} row_order;

/* Whether a packed output starts as a copy of the real one. */
static inline bool is_preloaded(const row_order *order) { return order->partial && !order->trimmed; }

/* Takes the order of the first view that is dense in one. Views may be NULL, but not the first, whose settled length
   is minded. None is empty. */
void choose_row_order(row_order *order, const view *const *views, int count, int axis);

/* Whether a task cannot use `v` as it lies. It may be NULL. */
bool needs_packing(const row_order *order, const view *v);

/* The lowest address of `v`, if its elements fill all from there to the highest; else NULL. */
char *solid_memory(const view *v);

/* Gives the back end the chance to sort lines where they lie, and to keep as many of each as the outputs have. The
   views are the keys, and NULL or the sorted keys, what is moved, and the values. None has a length. */
sb_status sort_strided(sb_context *ctx, const sort_task *order, const view *const views[4], int axis, bool *is_done);

/* Dense scratch in that order, with the shape and length of `like`. */
sb_status make_rows(sb_context *ctx, const row_order *order, const view *like, sb_dtype type, view *made);

/* The way of one array through a task. Either of `in` and `out` may be NULL, and then so is `from` or `to`. */
typedef struct passage {
  const view *in, *out;
  char *from, *to;             /* what the task reads and writes */
  const view *source, *target; /* the same as views */
  view packed_in, packed_out;
} passage;

/* Takes the scratch, and writes nothing. */
sb_status plan_passage(sb_context *ctx, const row_order *order, const view *in, const view *out, passage *p);

static inline bool is_direct(const passage *p) { return p->source == p->in && p->target == p->out; }

/* Before and after the task. The first writes only to scratch, since the task may still fail for lack of memory. */
sb_status enter_passage(sb_context *ctx, const row_order *order, const passage *p);
sb_status leave_passage(sb_context *ctx, const passage *p);

#endif
