/* The emulator itself: it runs right kernels rightly, and notices wrong ones. */
#include "emulator/emulator.h"

#include <stdio.h>
#include <stdlib.h>

#include "suite/groups.h"

enum { WARPS = 3, BLOCKS = 20 };

#define AS_CODE_AND_TEXT(name, ...) __VA_ARGS__ static const char name[] = #__VA_ARGS__;
#define AS_TEXT(name, ...) static const char name[] = #__VA_ARGS__;

/* clang-format off */
AS_CODE_AND_TEXT(declarations,
  enum { SUM, SUM_WITHOUT_BARRIER, CHAIN_BY_TICKET, CHAIN_BY_INDEX, LOAD, HALF_SHUFFLE, TWO_SHUFFLES, READ_SHARED };
  typedef struct probe_memory {
    uint64_t results[32];
    uint32_t ticket, padding[3];
  } probe_memory;
  typedef struct probe {
    probe_memory *memory;
    int64_t what, offset;
  } probe;
)

AS_TEXT(kernel_text,
  typedef struct totals { uint32_t of[2]; } totals;

  KERNEL(probe, 1) {
    SHARED(totals, warps);
    uint64_t *results = args.memory->results;
    uint32_t me = thread_index(), words[4];
    if (me >= 2 * LANES) return;
    if (args.what == SUM || args.what == SUM_WITHOUT_BARRIER) {
      uint32_t x = me + block_index();
      for (int mask = 1; mask < LANES; mask *= 2) x += shuffle_xor(x, mask);
      if (me % LANES == 0) warps->of[me / LANES] = x;
      if (args.what == SUM) sync_block();
      if (me == 0) results[block_index()] = warps->of[0] + warps->of[1];
    }
    if ((args.what == CHAIN_BY_TICKET || args.what == CHAIN_BY_INDEX) && me == 0) {
      uint32_t link = args.what == CHAIN_BY_TICKET ? atomic_add(&args.memory->ticket, 1) : block_index();
      while (link && !load_published(&results[link - 1])) pause_spin();
      publish(&results[link], link ? results[link - 1] + 1 : 1);
    }
    if (args.what == LOAD) load_global(words, (const char *)args.memory + args.offset, 16, 0);
    if (args.what == HALF_SHUFFLE) me % 2 ? sync_warp() : sync_block();
    if (args.what == TWO_SHUFFLES) me % 2 ? shuffle(me, 0) : shuffle_xor(me, 1);
    if (args.what == READ_SHARED) results[block_index()] = warps->of[0];
  }
)
/* clang-format on */

typedef struct rig {
  const gpu_driver *driver;
  void *device, *token, *kernel;
  uint32_t lanes;
  probe_memory *memory;
} rig;

static rig set_up(const target *t) {
  rig r = {emulator_driver(t->name)};
  gpu_properties properties;
  CHECK_OK(r.driver->open(0, &r.device, &properties));
  r.lanes = (uint32_t)properties.lanes;
  char source[4096];
  snprintf(source, sizeof source, "#define LANES %u\n#define THREADS %u\n%s\n%s\n", r.lanes, WARPS * r.lanes,
           declarations, kernel_text);
  blob binary;
  CHECK_OK(r.driver->compile(r.device, source, &binary));
  CHECK_OK(r.driver->enter(r.device, &r.token));
  CHECK_OK(r.driver->load(r.device, &binary, "kernel", &r.kernel));
  free(binary.data);
  CHECK_OK(r.driver->alloc(r.device, (void **)&r.memory, sizeof *r.memory));
  return r;
}

static sb_status run_probe(const rig *r, int what, int64_t offset) {
  probe arguments = {r->memory, what, offset};
  CHECK_OK(r->driver->clear(r->device, r->memory, sizeof *r->memory, NULL));
  return r->driver->launch(r->device, r->kernel, BLOCKS, WARPS * r->lanes, &arguments, sizeof arguments, NULL);
}

static int count_wrong_sums(const rig *r, int what) {
  CHECK_OK(run_probe(r, what, 0));
  int wrong = 0;
  for (uint32_t block = 0; block < BLOCKS; block++) {
    wrong += r->memory->results[block] != r->lanes * (2 * r->lanes - 1 + 2 * block);
  }
  return wrong;
}

static void runs_right_kernels(const target *t) {
  rig r = set_up(t);
  for (uint64_t seed = 0; seed < 20; seed++) {
    emulator_seed(seed);
    CHECK_EQUAL(count_wrong_sums(&r, SUM), 0);
    CHECK_OK(run_probe(&r, CHAIN_BY_TICKET, 0));
    CHECK_EQUAL(r.memory->results[BLOCKS - 1], BLOCKS);
  }
  CHECK_OK(run_probe(&r, LOAD, sizeof *r.memory - 16));
}

static void exposes_wrong_kernels(const target *t) {
  rig r = set_up(t);
  CHECK(count_wrong_sums(&r, SUM_WITHOUT_BARRIER) > 0);
  CHECK_OK(run_probe(&r, READ_SHARED, 0));
  int changes = 0;
  for (int block = 1; block < BLOCKS; block++) changes += r.memory->results[block] != r.memory->results[block - 1];
  CHECK(changes > BLOCKS / 2);
  CHECK_FAILS(run_probe(&r, LOAD, 8), SB_ERROR_DEVICE, "emulator", "load_global|misaligned");
  CHECK_FAILS(run_probe(&r, LOAD, sizeof *r.memory), SB_ERROR_DEVICE, "emulator", "outside");
  CHECK_FAILS(run_probe(&r, LOAD, -16), SB_ERROR_DEVICE, "emulator", "outside");
  CHECK_FAILS(run_probe(&r, HALF_SHUFFLE, 0), SB_ERROR_DEVICE, "emulator", "deadlock|barrier");
#ifdef __x86_64__
  if (r.lanes == 64) CHECK_FAILS(run_probe(&r, TWO_SHUFFLES, 0), SB_ERROR_DEVICE, "emulator", "lockstep");
#endif
  CHECK_FAILS(run_probe(&r, CHAIN_BY_INDEX, 0), SB_ERROR_DEVICE, "emulator", "deadlock|spins");
  CHECK_EQUAL(count_wrong_sums(&r, SUM), 0);
}

const test emulator_tests[] = {TEST(runs_right_kernels, ON_EMULATOR), TEST(exposes_wrong_kernels, ON_EMULATOR), {0}};
