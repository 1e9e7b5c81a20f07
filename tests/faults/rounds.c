#include "faults/rounds.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cpu/cpu.h"
#include "faults/cuda_stand_in.h"
#include "support/bytes.h"

typedef struct outcome {
  fault_plan plan;
  uint64_t results;
} outcome;

static uint64_t results;
static bool had_failed;

void note_result(const void *data, size_t size) { results = hash_bytes(results, data, size); }

/* ---- steps ---- */

void begin_step(void) {
  had_failed = plan.failed;
  is_watching = true;
}

static void end_step(void) { is_watching = plan.is_failing = false; }

static void check_explained(const char *function, sb_status status) {
  if (!plan.failed || had_failed) STOP("%s failed with no fault of its own: %s", function, sb_last_error());
  bool is_compiler = strstr(sb_last_error(), "NVRTC") || strstr(sb_last_error(), "hiprtc");
  sb_status vendors = is_compiler ? SB_ERROR_COMPILE : SB_ERROR_DEVICE;
  switch (plan.failed_kind) {
    case HEAP_POINT: CHECK_FAILS(status, SB_ERROR_MEMORY, function, "memory"); break;
    case LOADER_POINT: CHECK_FAILS(status, vendors, function, "denied"); break;
    case DISK_POINT: CHECK_FAILS(status, SB_ERROR_ARGUMENT, function, strerror(ENOSPC)); break;
    case VENDOR_POINT:
      CHECK_FAILS(status, status == SB_ERROR_MEMORY ? status : vendors, function,
                  status == SB_ERROR_MEMORY ? "out of memory" : "error 999");
      break;
    default: STOP("%s cannot do without a thread: %s", function, sb_last_error());
  }
}

bool went_through(const char *function, sb_status status) {
  end_step();
  if (status != SB_OK) check_explained(function, status);
  return status == SB_OK;
}

static const char *device_name(const target *t) {
  if (t->kind == ON_EMULATOR) use_cuda_stand_in();
  return t->kind == ON_CPU ? "cpu" : t->kind & (ON_HIP | ON_STAND_IN) ? "hip" : "cuda";
}

sb_context *open_watched(const target *t) {
  sb_context *ctx = NULL;
  const char *name = device_name(t);
  TRIED(sb_open, &ctx, name) CHECK(!ctx);
  if (t->kind == ON_EMULATOR) tune_for_stand_in(ctx);
  if (t->kind == ON_CPU) cpu_use_small_thresholds(ctx);
  CHECK_OK(sb_set_threads(ctx, 3));
  return ctx;
}

void close_watched(sb_context *ctx) {
  begin_step();
  sb_close(ctx);
  end_step();
}

void run_watched(const target *t, sb_context *ctx, errand *e) {
  static sb_context *owner;
  if (!owner) CHECK_OK(sb_open(&owner, device_name(t)));
  sb_tensor *tensors = zeroed((size_t)e->call.count, sizeof *tensors);
  for (;;) {
    reset_errand(owner, e);
    for (int i = 0; i < e->call.count; i++) tensors[i] = tensor_of(&e->call.arrays[i]);
    begin_step();
    sb_status status = issue_with(ctx, &e->call, tensors);
    if (went_through(function_names[e->call.operation], status)) break;
    CHECK_OK(sb_sync(ctx));
    bool is_device_lost = status == SB_ERROR_DEVICE || (plan.failed_kind == VENDOR_POINT && plan.manner == LASTING);
    CHECK(is_device_lost || is_untouched(e));
  }
  free(tensors);
  CHECK_OK(sb_sync(ctx));
  CHECK(verify_buffers(&e->call));
}

/* ---- rounds ---- */

static int64_t count_open_files(void) {
  int64_t count = 0;
  for (int file = 0; file < 64; file++) count += fcntl(file, F_GETFD) >= 0;
  return count;
}

static void name_fault(void) {
  if (!plan.failed) return;
  is_watching = false;
  printf("  after %s failed%s, at point %d\n", plan.failed, plan.manner == LASTING ? " for good" : "",
         (int)plan.failing_point);
}

static outcome play_round(scene *play, const target *t, int64_t point, fault_manner manner) {
  int64_t files = count_open_files();
  when_test_stops(name_fault);
  plan_fault(point, manner);
  results = EMPTY_HASH;
  play(t);
  if (!(t->kind & ON_HARDWARE)) plan.held[OPEN_FILES] = count_open_files() - files; /* a real driver has its own */
  return (outcome){plan, results};
}

/* The first that is exceeded, or HOLDINGS. */
static holding find_leak(const outcome *o, const outcome *faultless) {
  holding h = 0;
  while (h < HOLDINGS && o->plan.held[h] <= faultless->plan.held[h]) h++;
  return h;
}

typedef outcome player(scene *play, const target *t, int64_t point, fault_manner manner);

static fault_plan fail_each(player *run, scene *play, const target *t) {
  static const char *const names[HOLDINGS] = {"heap blocks", "device blocks",   "modules",
                                              "programs",    "thread settings", "files"};
  outcome faultless = run(play, t, 0, ONCE);
  int64_t points = 0;
  for (int kind = 0; kind < POINT_KINDS; kind++) points += faultless.plan.met[kind];
  for (int64_t round = 0; round < 2 * points; round += spares_the_host ? 2 : 1) {
    fault_manner manner = round % 2 ? LASTING : ONCE;
    outcome o = run(play, t, 1 + round / 2, manner);
    /* A way round the fault may need a kernel of its own, but only the first time. */
    if (find_leak(&o, &faultless) < HOLDINGS) o = run(play, t, 1 + round / 2, manner);
    plan = o.plan;
    holding leak = find_leak(&o, &faultless);
    if (leak < HOLDINGS)
      STOP("it holds %d %s, not %d", (int)o.plan.held[leak], names[leak], (int)faultless.plan.held[leak]);
    CHECK(o.plan.failed && o.results == faultless.results);
    plan_fault(0, ONCE);
  }
  return faultless.plan;
}

fault_plan fail_each_in_this_process(scene *play, const target *t) {
  play_round(play, t, 0, ONCE);
  fault_plan faultless = fail_each(play_round, play, t);
  for (holding h = 0; h < HOLDINGS; h++) CHECK_EQUAL(faultless.held[h], 0);
  return faultless;
}

static outcome play_in_child(scene *play, const target *t, int64_t point, fault_manner manner) {
  outcome *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(shared != MAP_FAILED);
  pid_t child = fork();
  CHECK(child >= 0);
  if (!child) {
    *shared = play_round(play, t, point, manner);
    _exit(EXIT_SUCCESS);
  }
  int code = wait_for_process(child);
  if (code != EXIT_SUCCESS) STOP("the round for point %d ended with code %d", (int)point, code);
  outcome o = *shared;
  munmap(shared, sizeof *shared);
  when_test_stops(name_fault);
  return o;
}

fault_plan fail_each_in_new_process(scene *play, const target *t) { return fail_each(play_in_child, play, t); }
