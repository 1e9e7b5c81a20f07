/* One rank's part in an operation on a group. An operation is made of public calls on its context and of rounds, in
   which all ranks take part:

     static sb_status work(group_call *g, ...) {
       TRY(check_slice(g, "in", in, &slice));
       TRY(DRY(g, sb_sort(g->ctx, ...)));
       add_term(g, "axis", "%d", axis);
       TRY(roll_call(g, slice.shape[0]));
       ... sweep_ranks(), exchange() and local calls, each under TRY ...
     }
     sb_status sb_group_sort(sb_context *ctx, const sb_group *group, ...) {
       RETURN_GROUP_CALL(ctx, group, g, work(&g, ...));
     }

   All rounds look alike to a rank that has failed. So `work` may return a failure at any point, on one rank alone: that
   rank then reports it in whatever round the others come to next, and all return it. The first round is the roll call,
   and ranks that do not fail must go through the same rounds. */
#ifndef SB_GROUP_CALL_H
#define SB_GROUP_CALL_H

#include "core/context.h"
#include "core/view.h"
#include "samebits/group.h"

typedef struct group_failure {
  sb_status status;
  int32_t culprit; /* the lowest wins */
  bool is_final;   /* all ranks know it, or the engine has failed */
  char text[2048];
} group_failure;

static inline bool is_error(int64_t status) { return status > SB_OK && status <= SB_ERROR_EXCHANGE; }

enum { NO_CULPRIT = INT32_MAX, MOST_TERM_BYTES = 4096 };

typedef struct group_call {
  sb_context *ctx; /* not NULL in `work`, where it is neither dry nor being captured */
  int32_t rank, size;
  int64_t position, whole; /* after the roll call: the sum of the lower ranks' lengths, and of all */
  bool has_gpus;           /* after the roll call: whether any rank's context is on one */

  const sb_group *group;
  const char *operation; /* "reduce"; NULL for sb_group_refuse */
  struct holding *holdings;
  size_t peak_bytes;
  char *stage; /* of exchange() */
  size_t stage_bytes, term_bytes;
  char terms[MOST_TERM_BYTES];
  group_failure failure;
} group_call;

sb_status begin_group_call(group_call *g, sb_context *ctx, const sb_group *group, const char *function);

/* Waits for the device, agrees on the outcome with the other ranks, and releases all that is held. */
sb_status end_group_call(group_call *g, sb_status status);

/* The body of sb_group_X. Declares `g`. */
#define RETURN_GROUP_CALL(ctx, group, g, work)                     \
  group_call g;                                                    \
  sb_status begun_ = begin_group_call(&(g), ctx, group, __func__); \
  return end_group_call(&(g), begun_ == SB_OK ? (work) : begun_)

/* Makes this thread's latest failure the call's, unless a lower culprit's is known. */
void note_failure(group_call *g, sb_status status, int32_t culprit);

/* The same for what cannot be told to the other ranks. It ends the call at once. */
sb_status fail_alone(group_call *g, sb_status status);

/* The failure for bytes that no rank of this call would send. */
sb_status foreign_message(void);

/* A public call for its checks alone: it writes nothing. */
#define DRY(g, call) ((g)->ctx->dry = true, end_dry_run(g, call))
static inline sb_status end_dry_run(group_call *g, sb_status status) {
  g->ctx->dry = false;
  return status;
}

/* Memory (holdings.c) */

/* Both last until let_go() or the end of the call, across public calls, and `bytes` may be 0. Scratch is the context's
   kind of memory and 256-byte aligned; the host's is aligned to 16. */
sb_status hold_scratch(group_call *g, size_t bytes, void **data);
sb_status hold_host(group_call *g, size_t bytes, void **data);
void let_go(group_call *g, const void *data); /* ignores what is not held, and NULL */
void let_all_go(group_call *g);

/* The roll call (roll_call.c) */

/* A term is something that all ranks must give alike. `what` completes "ranks disagree on ...". */
__attribute__((format(printf, 3, 4))) void add_term(group_call *g, const char *what, const char *format, ...);
void add_keyed_term(group_call *g, const char *what, const void *key, size_t key_bytes, const char *words);
void add_type_term(group_call *g, const char *what, sb_dtype type); /* 0 stands for no tensor */
void add_shape_term(group_call *g, const char *what, const int64_t *shape, int rank);

/* Checks an input that is cut along axis 0, and adds its type and trailing shape as terms. Refuses a length and rank 0.
   With a map, the view has the type of its results, and only that, the shape and the count mean anything. */
sb_status check_slice(group_call *g, const char *name, const sb_tensor *tensor, view *slice);

/* A round that compares the operation and the terms, and sets `position`, `whole` and `has_gpus`. */
sb_status roll_call(group_call *g, int64_t length);

/* Rounds up and down the tree of ranks (sweep.c) */

/* Bytes of the host, aligned to 16 unless they are the caller's own. A size of 0 stands for none. */
typedef struct parcel {
  void *data;
  size_t size;
} parcel;

/* Both give a held parcel, and leave `made` as it was if they fail. */
sb_status hold_parcel(group_call *g, size_t size, parcel *made);
sb_status copy_parcel(group_call *g, const parcel *p, parcel *made);

/* Is associative, never sees none, and gives a held `result`. */
typedef sb_status joiner(group_call *g, void *user, parcel *result, const parcel *first, const parcel *second);

typedef struct sweep_task {
  parcel own;
  joiner *join;
  void *user;
  bool reversed;     /* the ranks count from the last */
  size_t down_bytes; /* if not 0, parcels are cut to this many bytes on their way down */
  parcel *before;    /* NULL on all ranks, or gets the join of the earlier ranks' parcels */
  parcel *whole;     /* NULL on all ranks, or gets the join of all */
} sweep_task;

/* One round, in which a rank writes to at most three others. The results are held, and are never `own` itself. */
sb_status sweep_ranks(group_call *g, const sweep_task *task);

/* A round that only spreads failures. */
sb_status agree(group_call *g);

/* Sums `count` numbers over the ranks, each by itself. `before` and `whole` are as in a sweep, and one may be `own`. */
sb_status sum_over_ranks(group_call *g, const int64_t *own, int64_t count, int64_t *before, int64_t *whole);

/* `*all` is held, and has every rank's bytes in their order. Their sizes may differ. */
sb_status gather_from_ranks(group_call *g, const void *own, size_t bytes, parcel *all);

/* Bulk data (exchange.c) */

/* A round, and then these messages. Here `on_device` means the context's kind of memory, on the CPU too; it is staged
   where the group does not reach it. A message may be empty, or to this rank itself. Both lists are overwritten. */
sb_status exchange(group_call *g, sb_message *sends, int64_t send_count, sb_message *receives, int64_t receive_count);

/* The engine's own exchange, whose failure ends the call at once. */
sb_status call_engine(group_call *g, const sb_message *sends, int64_t send_count, const sb_message *receives,
                      int64_t receive_count);

#endif
