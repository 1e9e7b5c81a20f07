/* A dry run compiles what a call needs and counts its scratch, and does nothing else. */
#include <string.h>

#include "emulator/emulator.h"
#include "gpu/queue.h"
#include "suite/groups.h"
#include "support/allocator.h"

/* Changes with each kernel that is loaded. */
static uintptr_t kernels_mark(const sb_context *ctx) {
  uintptr_t mark = 0;
  for (int i = 0; ctx->has_streams && i < KERNEL_BUCKETS; i++) mark += (uintptr_t)queue_of(ctx)->device->kernels[i];
  return mark;
}

static int64_t launches_mark(const sb_context *ctx) {
  if (!ctx->has_streams) return 0;
  const gpu_queue *queue = queue_of(ctx);
  return queue->index_checks + queue->device->state_count + queue->device->states[0].epoch;
}

/* The CPU's figure is an upper bound for these, whose scratch depends on offsets, indices or their own counts. */
static bool depends_on_data(const call *c) {
  const operation o = c->operation;
  if (o == GATHER || o == TAKE_ALONG_AXIS || o == SELECT || o == PARTITION) return !is_dense(&c->arrays[IN]);
  static const char *const words[] = {"segment", "scatter", "weighted", "unique", "coo_to", "transpose"};
  for (int i = 0; i < COUNT_OF(words); i++) {
    if (strstr(operation_name(o), words[i])) return true;
  }
  return false;
}

static size_t run_dry(sb_context *ctx, watched_allocator *w, const call *c) {
  watch_scratch(ctx, w);
  int64_t work = emulator_work(), launches = launches_mark(ctx);
  CHECK_OK(sb_set_dry_run(ctx, 1));
  CHECK_OK(issue_call(ctx, c));
  CHECK_EQUAL(emulator_work(), work);
  CHECK_EQUAL(launches_mark(ctx), launches);
  CHECK_EQUAL(w->requests, 0);
  CHECK_OK(sb_sync(ctx));
  CHECK(verify_buffers(c));
  CHECK_OK(sb_set_dry_run(ctx, 0));
  return sb_scratch_bytes(ctx);
}

/* Frees the call, and returns its scratch. */
static size_t compare_with_real_call(sb_context *ctx, watched_allocator *w, call c) {
  upload_call(ctx, &c);
  size_t foreseen = run_dry(ctx, w, &c);
  uintptr_t kernels = kernels_mark(ctx);
  CHECK(verify_outcome(ctx, &c, issue_call(ctx, &c)));
  CHECK_EQUAL(kernels_mark(ctx), kernels);
  CHECK_EQUAL(sb_scratch_bytes(ctx), w->peak_bytes);
  if (!ctx->has_streams && depends_on_data(&c) ? foreseen < w->peak_bytes : foreseen != w->peak_bytes) {
    print_call(&c);
    STOP("the dry run reported %zu bytes of scratch, and the call took %zu", foreseen, w->peak_bytes);
  }
  free_call(&c);
  return w->peak_bytes;
}

static call random_call(operation o, uint64_t seed, int64_t elements) {
  dice d = dice_of(seed, o);
  family f = draw_family(&d, o);
  return draw_call(&d, &f, elements);
}

static void every_operation_is_foreseen(const target *t) {
  sb_context *ctx = open_eager_target(t);
  watched_allocator *w = open_allocator(t);
  size_t scratch = 0;
  for (operation o = 0; o < OPERATIONS; o++) {
    for (uint64_t k = 0; k < (t->kind == ON_CPU ? 12 : 2); k++) {
      uint64_t maps = t->kind == ON_CPU && k % 4 == 1 ? k : 0;
      scratch += compare_with_real_call(ctx, w, usual_mapped_call(o, maps, k, k % 2 ? 500 : 10000));
    }
    for (uint64_t k = 0; t->kind == ON_CPU && k < 8; k++) compare_with_real_call(ctx, w, random_call(o, k, 5000));
    if (t->kind & ON_HARDWARE) compare_with_real_call(ctx, w, usual_call(o, 0, 1 << 20));
  }
  CHECK(scratch > 0);
  close_allocator(w);
  sb_close(ctx);
}

/* Two interleaved rows are gathered through a panel, unless there is nothing to gather. */
static void a_select_is_foreseen_whatever_its_count_holds(const target *t) {
  sb_context *ctx = open_target(t);
  watched_allocator *w = open_allocator(t);
  call c = {SELECT};
  put_dense(&c, OUT, SB_F32, SHAPE(2, 2000));
  put_matrix(&c, IN, SB_F32, 2, 2000, true);
  const array *mask = put_dense(&c, MASK, SB_BOOL, SHAPE(2));
  for (int i = 0; i < 2; i++) set_number(mask, i, 1);
  set_number(put_dense(&c, COUNT, SB_I64, SCALAR), 0, 0);
  compare_with_real_call(ctx, w, c);
  close_allocator(w);
  sb_close(ctx);
}

static void a_dry_run_makes_the_checks(const target *t) {
  sb_context *ctx = open_target(t);
  call c = harmonic_call(SCAN, 100);
  CHECK_OK(sb_set_dry_run(ctx, 1));
  upload_call(ctx, &c); /* which stays real */
  c.axis = 1;
  CHECK_FAILS(issue_call(ctx, &c), SB_ERROR_ARGUMENT, "sb_scan", "axis");
  c.axis = 0;
  CHECK_OK(sb_set_dry_run(ctx, 0));
  CHECK(verify_outcome(ctx, &c, issue_call(ctx, &c)));
  CHECK_FAILS(sb_set_dry_run(NULL, 1), SB_ERROR_ARGUMENT, "sb_set_dry_run", "ctx is NULL");
  CHECK_EQUAL(sb_scratch_bytes(NULL), 0);
  free_call(&c);
  sb_close(ctx);
}

const test dry_run_tests[] = {
    TEST(every_operation_is_foreseen, ON_ALL),
    TEST(a_select_is_foreseen_whatever_its_count_holds, ON_CPU),
    TEST(a_dry_run_makes_the_checks, ON_ALL),
    {0},
};
