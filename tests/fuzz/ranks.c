/* Calls on a group with any arguments. Each edit goes to all ranks or to one. All must return, with one status and one
   message, and after a refusal none has written anything. */
#include <stdio.h>

#include "fuzz/calls.h"
#include "group/add_n.h"
#include "group/threads.h"
#include "operations/definition.h"

enum { MOST_RANKS = 4 };

static const group_row *row;
static edited_call calls[MOST_RANKS];

/* Three ranks. With 6 rows an example is square, and suits either axis. The edit changes its width to 1 or 6, which
   gives sorts fewer columns than ranks, and suits top-k along axis 0. */
static void start(void) {
  enum { ALL_RANKS = 7, AN_OPERAND = 1, IN_STEP = 15, AXIS_1 = 4, ZERO = 4 };
  group_use_small_rounds();
  for (int i = 0; i < group_row_count; i++) {
    for (int k = 0; k < 2; k++) {
      add_seed((uint8_t[]){i, 6, k, 2}, 4);
      add_seed((uint8_t[]){i, 9, 0, 2, ALL_RANKS, AN_OPERAND, IN_STEP, 0, OUT, AXIS_1, ZERO + (k ? 6 : 1), 0}, 12);
    }
  }
}

static void make_call(const party *m, const void *unused) {
  (void)unused;
  edited_call *e = &calls[m->rank];
  char name[64];
  snprintf(name, sizeof name, "sb_group%s", function_names[row->operation] + strlen("sb"));
  CHECK_OK(sb_set_dry_run(m->ctx, !end_edits(e)));
  sb_status status = row->issue(m, &e->call, e->tensors);
  check_status(status, name);
  check_alike(m, status);
  check_and_free(e, status != SB_ERROR_ARGUMENT && status != SB_ERROR_TYPE);
}

static void run(const uint8_t *data, size_t size) {
  reader r = {data, data + size};
  row = &group_rows[take_byte(&r) % group_row_count];
  int rows = take_byte(&r), axis = take_byte(&r) % 2, ranks = 1 + take_byte(&r) % MOST_RANKS;
  for (edited_call *e = calls; e < calls + ranks; e++) {
    begin_edits(e, row->operation, rows);
    e->call.axis = e->call.axes[0] = axis;
  }
  for (int edits = 0; edits < MOST_EDITS && r.next < r.end; edits++) {
    int chosen = take_byte(&r) % (4 * ranks);
    const reader edit = r;
    for (int rank = 0; rank < ranks; rank++) {
      if (chosen < ranks && chosen != rank) continue;
      r = edit;
      edit_once(&calls[rank], &r);
    }
  }
  run_world(&(world_plan){ranks, find_target("cpu")}, make_call, NULL);
}

const fuzz_target rank_target = {"ranks", start, run};
