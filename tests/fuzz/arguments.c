/* Calls with any arguments. An input names an operation and then edits its example. The call is made on the CPU, and
   planned for a GPU. What is refused writes nothing, and no call writes its inputs. */
#include "fuzz/calls.h"
#include "gpu/drivers/described.h"
#include "operations/definition.h"
#include "samebits/partial.h"

/* These have the arguments of the operation in `like`. */
enum { PARTIAL_REDUCE = OPERATIONS, PARTIAL_SCAN, FUNCTIONS };
static const struct {
  const char *name;
  operation like;
} others[] = {{"sb_partial_reduce", REDUCE}, {"sb_partial_scan", SCAN}};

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
  return function < OPERATIONS ? issue_with(ctx, c, t) : issue_partial(ctx, function, c, t);
}

static void run(const uint8_t *data, size_t size) {
  static edited_call e;
  reader r = {data, data + size};
  int function = take_byte(&r) % FUNCTIONS;
  const char *name = function < OPERATIONS ? function_names[function] : others[function - OPERATIONS].name;
  begin_edits(&e, function < OPERATIONS ? (operation)function : others[function - OPERATIONS].like, take_byte(&r));
  for (int edits = 0; edits < MOST_EDITS && r.next < r.end; edits++) edit_once(&e, &r);
  bool is_dry = !end_edits(&e);
  check_status(issue(gpu, function, &e.call, e.tensors), name);
  CHECK_OK(sb_set_dry_run(cpu, is_dry));
  sb_status status = issue(cpu, function, &e.call, e.tensors);
  check_status(status, name);
  check_and_free(&e, !is_dry && (status == SB_OK || status == SB_ERROR_INDEX));
}

const fuzz_target argument_target = {"arguments", start, run};
