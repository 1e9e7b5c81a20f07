#include "fuzz/calls.h"

#include <math.h>
#include <stdlib.h>

#include "support/operators.h"
#include "support/random.h"

enum { MOST_EDGES = 4097 };

void begin_edits(edited_call *e, operation o, int64_t rows) {
  e->call = (call){o, SB_SUM, .axis = 1, .batch_dims = 1, .axis_count = 1, .mode = SB_INDEX_WRAP, .low = -1, .high = 1};
  e->call.axes[0] = o != HISTOGRAM && o != HISTOGRAM_EDGES;
  e->call.column_count = o == COO_TO_CSR ? 6 : 0;
  begin_operands(&e->operands, o, rows);
}

static double take_real(reader *r) {
  static const double special[] = {NAN, INFINITY, -INFINITY, 1.7e308, -1.7e308, 5e-324, -0.0, 0.1};
  int code = take_byte(r);
  return code < 128 ? (double)take_number(r) : special[code % COUNT_OF(special)];
}

static void edit_call(call *c, reader *r) {
  int how = take_byte(r) % 12, which = take_byte(r);
  switch (how) {
    case 0:
      c->op = which < 128 ? which % 12 : which < 250 ? own_op(which % OWN_OPERATORS) : (sb_op)take_number(r);
      break;
    case 1: c->flags ^= 1u << which % 32; break;
    case 2: c->flags ^= which < 128 ? 1u << which % 8 : SB_KEY_BITS(which % 66, take_byte(r) % 66); break;
    case 3: c->axis = (int)take_number(r); break;
    case 4: c->batch_dims = (int)take_number(r); break;
    case 5: c->axis_count = (int)(take_number(r) % (MOST_AXES + 1)); break;
    case 6: c->axes[which % 4] = (int)take_number(r); break;
    case 7: c->mode = (sb_index_mode)(which % 5); break;
    case 8: c->side = (sb_side)(which % 3); break;
    case 9: c->column_count = take_number(r); break; /* also a partial's position */
    case 10: c->low = take_real(r); break;
    default: c->high = take_real(r);
  }
}

void edit_once(edited_call *e, reader *r) {
  take_byte(r) % 4 ? edit_operands(&e->operands, r) : edit_call(&e->call, r);
}

/* As many as `out` asks for, or NULL. */
static double *make_edges(const call *c, const operand *out) {
  int rank = out->tensor.rank;
  int64_t bins = rank >= 1 && rank <= 64 ? out->shape[rank - 1] : 0;
  if (c->operation != HISTOGRAM_EDGES || bins < 0 || bins >= MOST_EDGES) return NULL;
  double *edges = zeroed((size_t)bins + 1, sizeof *edges);
  for (int64_t k = 0; k <= bins; k++) edges[k] = k == bins ? c->high : c->low + (double)k / 8192;
  return edges;
}

bool end_edits(edited_call *e) {
  static buffer some;
  operand *at = e->operands.at, *count = &at[COUNT];
  if (e->call.operation != ADD_N)
    *count = (operand){{.dtype = count->tensor.dtype ? SB_I64 : 0}, .misalignment = count->misalignment};
  bool all_fit = give_memory(&e->operands);
  for (int i = 0; i < MOST_PLACES; i++) {
    e->tensors[i] = at[i].tensor;
    e->arrays[i].buffer = at[i].tensor.dtype ? &some : NULL;
    if (at[i].tensor.dtype) e->call.count = i + 1;
  }
  e->call.arrays = e->arrays;
  e->call.edges = make_edges(&e->call, &at[OUT]);
  return all_fit;
}

void check_and_free(edited_call *e, bool may_write) {
  for (int i = 0; i < OPERANDS; i++) {
    const operand *p = &e->operands.at[i];
    if (!may_write || !(is_output(&e->call, i) || p->is_lent)) CHECK(is_unchanged(p));
  }
  free(e->call.edges);
  free_operands(&e->operands);
}
