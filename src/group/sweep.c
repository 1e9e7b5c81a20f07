/* Rounds up and down a binary tree of ranks. A subtree is a run of ranks: its root, and then those of its two children.
   So parcels are only ever joined with their neighbours. */
#include <string.h>

#include "group/letter.h"

enum { NOBODY = -1, PARTS = 3 };

typedef struct node {
  int32_t parent;
  int32_t ranks[PARTS]; /* this one, and its children or NOBODY */
  parcel parts[PARTS];  /* its own, and the joins of their subtrees */
  parcel before, whole;
} node;

static node find_node(const group_call *g) {
  node n = {NOBODY};
  for (int32_t root = 0, end = g->size;;) {
    int32_t middle = root + 1 + (end - root) / 2;
    if (root == g->rank) {
      n.ranks[0] = root;
      n.ranks[1] = root + 1 < middle ? root + 1 : NOBODY;
      n.ranks[2] = middle < end ? middle : NOBODY;
      return n;
    }
    n.parent = root;
    if (g->rank < middle) end = middle;
    root = g->rank < middle ? root + 1 : middle;
  }
}

static bool has_failed(const group_call *g) { return g->failure.status != SB_OK; }

sb_status hold_parcel(group_call *g, size_t size, parcel *made) {
  TRY(hold_host(g, size, &made->data));
  made->size = size;
  return SB_OK;
}

sb_status copy_parcel(group_call *g, const parcel *p, parcel *made) {
  TRY(hold_parcel(g, p->size, made));
  memcpy(made->data, p->data, p->size);
  return SB_OK;
}

/* `sum` is none or held, before and after. */
static void append(group_call *g, const sweep_task *task, parcel *sum, const parcel *next) {
  if (has_failed(g) || !next->size) return;
  parcel joined = {0};
  sb_status status = !task->join ? foreign_message()
                     : sum->size ? task->join(g, task->user, &joined, sum, next)
                                 : copy_parcel(g, next, &joined);
  if (!has_failed(g)) note_failure(g, status, g->rank); /* the joiner may have named another culprit */
  let_go(g, sum->data);
  *sum = joined;
}

static int part_at(const sweep_task *task, int turn) { return task->reversed ? PARTS - 1 - turn : turn; }

static sb_status go_up(group_call *g, const sweep_task *task, node *n) {
  parcel total = {0}, none = {0};
  n->parts[0] = task->own;
  for (int k = 1; k < PARTS; k++) {
    if (n->ranks[k] != NOBODY) TRY(receive_letter(g, n->ranks[k], &n->parts[k], &none));
  }
  if (n->parent != NOBODY || task->whole) {
    for (int turn = 0; turn < PARTS; turn++) append(g, task, &total, &n->parts[part_at(task, turn)]);
  }
  if (n->parent == NOBODY) {
    g->failure.is_final = has_failed(g);
    n->whole = total;
    return SB_OK;
  }
  TRY(send_letter(g, n->parent, total, none));
  let_go(g, total.data);
  return receive_letter(g, n->parent, &n->before, &n->whole);
}

static void cut_parcel(parcel *p, size_t bytes) {
  if (bytes && p->size > bytes) p->size = bytes;
}

/* A failure from here on reaches only the ranks below, and the others hear of it in the next round. */
static sb_status go_down(group_call *g, const sweep_task *task, node *n) {
  cut_parcel(&n->whole, task->down_bytes);
  for (int k = 0; k < PARTS; k++) cut_parcel(&n->parts[k], task->down_bytes);
  const parcel *passed = NULL; /* joined only once a rank needs it */
  for (int turn = 0; turn < PARTS; turn++) {
    int k = part_at(task, turn);
    if (n->ranks[k] == NOBODY) continue;
    if (passed && task->before) append(g, task, &n->before, passed);
    passed = &n->parts[k];
    if (k) TRY(send_letter(g, n->ranks[k], n->before, n->whole));
    if (!k && task->before) append(g, task, task->before, &n->before);
  }
  return SB_OK;
}

sb_status sweep_ranks(group_call *g, const sweep_task *task) {
  node n = find_node(g);
  if (task->before) *task->before = (parcel){0};
  TRY(go_up(g, task, &n));
  TRY(go_down(g, task, &n));
  for (int k = 1; k < PARTS; k++) let_go(g, n.parts[k].data);
  let_go(g, n.before.data);
  if (task->whole) *task->whole = n.whole;
  return g->failure.status;
}

sb_status agree(group_call *g) { return sweep_ranks(g, &(sweep_task){0}); }

static sb_status add_numbers(group_call *g, void *user, parcel *result, const parcel *first, const parcel *second) {
  (void)user;
  TRY(hold_parcel(g, first->size, result));
  uint64_t *sums = result->data;
  const uint64_t *a = first->data, *b = second->data;
  for (size_t i = 0; i < first->size / sizeof *sums; i++) sums[i] = a[i] + b[i];
  return SB_OK;
}

static void hand_over(group_call *g, int64_t *numbers, size_t bytes, const parcel *p) {
  if (numbers && p->size) memcpy(numbers, p->data, bytes);
  if (numbers && !p->size) memset(numbers, 0, bytes);
  let_go(g, p->data);
}

sb_status sum_over_ranks(group_call *g, const int64_t *own, int64_t count, int64_t *before, int64_t *whole) {
  size_t bytes = (size_t)count * sizeof *own;
  parcel lower = {0}, all = {0};
  TRY(sweep_ranks(
      g, &(sweep_task){
             {(void *)own, bytes}, add_numbers, .before = before ? &lower : NULL, .whole = whole ? &all : NULL}));
  hand_over(g, before, bytes, &lower);
  hand_over(g, whole, bytes, &all);
  return SB_OK;
}

static sb_status concatenate(group_call *g, void *user, parcel *result, const parcel *first, const parcel *second) {
  (void)user;
  TRY(hold_parcel(g, first->size + second->size, result));
  memcpy(result->data, first->data, first->size);
  memcpy((char *)result->data + first->size, second->data, second->size);
  return SB_OK;
}

sb_status gather_from_ranks(group_call *g, const void *own, size_t bytes, parcel *all) {
  return sweep_ranks(g, &(sweep_task){{(void *)own, bytes}, concatenate, .whole = all});
}
