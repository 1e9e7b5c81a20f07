/* Calls with any arguments. An input names an operation and then edits its example. The call is made on the CPU, and
   planned for a GPU. What is refused writes nothing, and no call writes its inputs. */
#include <math.h>
#include <stdlib.h>

#include "fuzz/operands.h"
#include "gpu/drivers/described.h"
#include "operations/definition.h"
#include "samebits/partial.h"
#include "support/operators.h"

/* These have the arguments of the operation in `like`. */
enum { TAKE_ALONG_AXIS = OPERATIONS, PARTIAL_REDUCE, PARTIAL_SCAN, FUNCTIONS };
static const struct {
  const char *name;
  operation like;
} others[] = {{"sb_take_along_axis", GATHER}, {"sb_partial_reduce", REDUCE}, {"sb_partial_scan", SCAN}};

enum { MOST_EDGES = 4097, MOST_EDITS = 24 };

static sb_context *cpu, *gpu;

static sb_status open_h100(int ordinal, void **device, gpu_properties *properties) {
  (void)ordinal;
  *device = NULL;
  return parse_gpu("sm_90:132", properties);
}

static void start(void) {
  static gpu_driver planned;
  planned = described_driver;
  planned.open = open_h100;
  gpu_add_driver(&planned);
  CHECK_OK(sb_open(&cpu, "cpu"));
  CHECK_OK(sb_open(&gpu, planned.name));
  CHECK_OK(sb_set_threads(cpu, 1));
  CHECK_OK(sb_set_dry_run(gpu, 1));
  for (int f = 0; f < FUNCTIONS; f++) add_seed((uint8_t[]){(uint8_t)f, 9}, 2);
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

/* As many as `out` asks for, or NULL. */
static double *make_edges(const call *c, const operand *out) {
  int rank = out->tensor.rank;
  int64_t bins = rank >= 1 && rank <= 64 ? out->shape[rank - 1] : 0;
  if (c->operation != HISTOGRAM_EDGES || bins < 0 || bins >= MOST_EDGES) return NULL;
  double *edges = zeroed((size_t)bins + 1, sizeof *edges);
  for (int64_t k = 0; k <= bins; k++) edges[k] = k == bins ? c->high : c->low + (double)k / 8192;
  return edges;
}

static sb_status issue_partial(sb_context *ctx, int function, const call *c, const sb_tensor *t) {
  sb_partial p = {0};
  bool scans = function == PARTIAL_SCAN;
  sb_status status =
      sb_partial_reduce(ctx, &p, t[OUT].dtype, &t[IN], scans ? &c->axis : c->axes, scans ? 1 : c->axis_count,
                        c->column_count, c->op, scans ? c->flags & SB_REVERSE : c->flags);
  if (scans) status = sb_partial_scan(ctx, &t[OUT], &t[IN], c->axis, c->op, c->flags, &p, NULL);
  sb_partial_release(&p);
  return status;
}

static sb_status issue(sb_context *ctx, int function, const call *c, const sb_tensor *t) {
  static const char value[65535] = "any value";
  if (function == FILL) return sb_fill(ctx, &t[OUT], c->flags & 1 ? NULL : value);
  if (function == TAKE_ALONG_AXIS) return sb_take_along_axis(ctx, &t[OUT], &t[IN], &t[INDICES], c->axis);
  return function < OPERATIONS ? issue_with(ctx, c, t) : issue_partial(ctx, function, c, t);
}

static void make_call(int function, call *c, operands *all) {
  static array arrays[MOST_PLACES];
  static buffer some;
  const char *name = function < OPERATIONS ? function_names[function] : others[function - OPERATIONS].name;
  sb_tensor tensors[MOST_PLACES];
  operand *count = &all->at[COUNT];
  if (function != ADD_N)
    *count = (operand){{.dtype = count->tensor.dtype ? SB_I64 : 0}, .misalignment = count->misalignment};
  bool is_dry = !give_memory(all);
  for (int i = 0; i < MOST_PLACES; i++) {
    tensors[i] = all->at[i].tensor;
    arrays[i].buffer = tensors[i].dtype ? &some : NULL;
    if (tensors[i].dtype) c->count = i + 1;
  }
  c->arrays = arrays;
  c->edges = make_edges(c, &all->at[OUT]);
  check_status(issue(gpu, function, c, tensors), name);
  CHECK_OK(sb_set_dry_run(cpu, is_dry));
  sb_status status = issue(cpu, function, c, tensors);
  check_status(status, name);
  bool may_write = !is_dry && (status == SB_OK || status == SB_ERROR_INDEX);
  for (int i = 0; i < OPERANDS; i++) {
    if (!may_write || !(is_output(c, i) || all->at[i].is_lent)) CHECK(is_unchanged(&all->at[i]));
  }
  free(c->edges);
}

static void run(const uint8_t *data, size_t size) {
  static operands all;
  reader r = {data, data + size};
  int function = take_byte(&r) % FUNCTIONS;
  operation o = function < OPERATIONS ? (operation)function : others[function - OPERATIONS].like;
  call c = {o, SB_SUM, .axis = 1, .batch_dims = 1, .axis_count = 1, .mode = SB_INDEX_WRAP, .low = -1, .high = 1};
  c.axes[0] = o != HISTOGRAM && o != HISTOGRAM_EDGES;
  c.column_count = o == COO_TO_CSR ? 6 : 0;
  begin_operands(&all, o, take_byte(&r));
  for (int edits = 0; edits < MOST_EDITS && r.next < r.end; edits++) {
    take_byte(&r) % 4 ? edit_operands(&all, &r) : edit_call(&c, &r);
  }
  make_call(function, &c, &all);
  free_operands(&all);
}

const fuzz_target argument_target = {"arguments", start, run};
