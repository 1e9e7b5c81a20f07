/* A few blocks are resident at once. A random warp runs for a random while, its lanes in random order, so warps and
   blocks get far ahead of each other as they may on a GPU. Sanitizers cannot follow the switches between stacks, so
   this file and all that it calls are compiled without them. */
#include "emulator/grid.h"

#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>

#include "emulator/fiber.h"
#include "emulator/memory.h"
#include "support/random.h"

enum {
  MAX_RESIDENT = 8,
  MAX_LANES = 64,
  MAX_WARPS = MAX_BLOCK_THREADS / 32,
  MAX_SHARED_BYTES = 227 << 10,
  MAX_DECLARATIONS = 16,
  MAX_IDLE_POLLS = 1 << 22, /* in a row, with nothing written: a deadlock */
};

typedef struct warp {
  uint64_t live, ready, arrived, at_barrier; /* sets of lanes; `arrived` wait at a shuffle */
  /* Shuffles take the two rows in turn, so that a quick lane cannot overwrite what a slow one has yet to read. */
  uint32_t round, offered[2][MAX_LANES];
  uintptr_t site; /* of those that have arrived */
  struct block *block;
  uint32_t first_thread;
} warp;

typedef struct block {
  uint32_t index, live, at_barrier;
  bool sluggish, is_any_set, was_any_set; /* at the barrier in progress, and at the last */
  warp warps[MAX_WARPS];
  fiber fibers[MAX_BLOCK_THREADS];
  int declaration_count;
  struct {
    const void *name;
    char *data;
  } declarations[MAX_DECLARATIONS];
  size_t shared_used;
  _Alignas(128) char shared[MAX_SHARED_BYTES];
} block;

static struct {
  const emulated_kernel *kernel;
  const void *arguments;
  emulator_services services;
  dice dice;
  block blocks[MAX_RESIDENT];
  uint32_t resident, block_warps;
  fiber launcher;
  warp *warp; /* the one that runs */
  uint32_t lane;
  uintptr_t site;
  int64_t turns_left, idle_polls;
  char fault[256];
} grid;

static const char all_wait[] = "deadlock: every thread waits at a barrier or a shuffle that others do not reach";

void seed_schedule(uint64_t seed) { grid.dice = dice_of(seed, 0); }

static fiber *running_fiber(void) { return &grid.warp->block->fibers[grid.services.thread]; }

/* Abandons the launch. */
__attribute__((format(printf, 1, 2))) static void fault(const char *format, ...) {
  int used = snprintf(grid.fault, sizeof grid.fault, "thread %u of block %u of %u: ", grid.services.thread,
                      grid.services.block, grid.services.blocks);
  va_list values;
  va_start(values, format);
  vsnprintf(grid.fault + used, sizeof grid.fault - (size_t)used, format, values);
  va_end(values);
  switch_fiber(running_fiber(), &grid.launcher);
}

/* A sluggish block seldom runs while another can. */
static bool choose_warp(void) {
  uint32_t count = grid.resident * grid.block_warps, first = (uint32_t)below(&grid.dice, count);
  bool takes_any = one_in(&grid.dice, 16);
  for (uint32_t i = 0, n = first; i < 2 * count; i++, n = n + 1 < count ? n + 1 : 0) {
    warp *w = &grid.blocks[n / grid.block_warps].warps[n % grid.block_warps];
    if (!w->ready || (w->block->sluggish && !takes_any && i < count)) continue;
    grid.warp = w;
    grid.turns_left = (int64_t)1 << below(&grid.dice, w->block->sluggish ? 9 : 14);
    return true;
  }
  return false;
}

/* Makes a thread that is ready the running one, and gives its fiber; or NULL. */
static fiber *choose_thread(void) {
  if ((--grid.turns_left < 0 || !grid.warp->ready) && !choose_warp()) return NULL;
  uint64_t ready = grid.warp->ready, later = ready & ~(uint64_t)0 << (roll(&grid.dice) & (grid.kernel->lanes - 1));
  grid.lane = (uint32_t)__builtin_ctzll(later ? later : ready);
  grid.services.thread = grid.warp->first_thread + grid.lane;
  grid.services.block = grid.warp->block->index;
  return running_fiber();
}

static void pass_turn(void) {
  fiber *from = running_fiber(), *to = choose_thread();
  if (!to) fault("%s", all_wait);
  if (to != from) switch_fiber(from, to);
}

/* Moves the running lane from its warp's ready set to another. */
static void wait_in(uint64_t *lanes) {
  grid.warp->ready &= ~((uint64_t)1 << grid.lane);
  *lanes |= (uint64_t)1 << grid.lane;
}

static void release_shuffle(warp *w) {
  if (w->arrived != w->live) return;
  w->ready = w->live;
  w->arrived = 0;
  w->round++;
}

static void release_barrier(block *b) {
  if (b->at_barrier != b->live) return;
  b->at_barrier = 0;
  b->was_any_set = b->is_any_set;
  b->is_any_set = false;
  for (uint32_t i = 0; i < grid.block_warps; i++) {
    b->warps[i].ready = b->warps[i].at_barrier;
    b->warps[i].at_barrier = 0;
  }
}

static uint32_t shuffle(uint32_t x, uint32_t lane) {
  warp *w = grid.warp;
  uint32_t *offered = w->offered[w->round & 1];
  offered[grid.lane] = x;
  if (w->arrived && w->site != grid.site) fault("lanes that run in lockstep wait at different shuffles");
  w->site = grid.site;
  wait_in(&w->arrived);
  release_shuffle(w);
  pass_turn();
  return offered[lane & (grid.kernel->lanes - 1)];
}

static uint64_t vote(int x) {
  const warp *w = grid.warp;
  const uint32_t *offered = w->offered[w->round & 1];
  uint64_t voters = w->live, votes = 0;
  shuffle(x != 0, 0);
  for (uint32_t lane = 0; lane < grid.kernel->lanes; lane++)
    votes |= (uint64_t)offered[lane] << lane & (uint64_t)1 << lane;
  return votes & voters;
}

static int sync_block(int x) {
  block *b = grid.warp->block;
  wait_in(&grid.warp->at_barrier);
  b->at_barrier++;
  b->is_any_set |= x != 0;
  release_barrier(b);
  pass_turn();
  return b->was_any_set;
}

static void yield(int wrote) {
  grid.idle_polls = wrote ? 0 : grid.idle_polls + 1;
  if (grid.idle_polls > MAX_IDLE_POLLS) fault("deadlock: it spins on something that no resident block writes");
  pass_turn();
}

static void pause_spin(void) {
  grid.turns_left /= 2;
  yield(0);
}

static void *shared(const void *declaration, size_t bytes) {
  block *b = grid.warp->block;
  for (int i = 0; i < b->declaration_count; i++) {
    if (b->declarations[i].name == declaration) return b->declarations[i].data;
  }
  size_t start = (b->shared_used + 15) / 16 * 16;
  if (b->declaration_count == MAX_DECLARATIONS || start + bytes > grid.kernel->shared_bytes) {
    fault("%zu bytes of shared memory are more than a block has", start + bytes);
  }
  spoil(b->shared + start, bytes);
  b->shared_used = start + bytes;
  b->declarations[b->declaration_count].name = declaration;
  return b->declarations[b->declaration_count++].data = b->shared + start;
}

static void check(const char *access, const void *at, int bytes, int only_global) {
  if (bytes < 1 || bytes > 16 || bytes & (bytes - 1))
    fault("%s of %d bytes, which is no size of access", access, bytes);
  if ((uintptr_t)at & (uintptr_t)(bytes - 1)) fault("%s of %d bytes at %p is misaligned", access, bytes, at);
  const block *b = grid.warp->block;
  uintptr_t offset = (uintptr_t)at - (uintptr_t)b->shared;
  bool is_shared = offset < b->shared_used && offset + (size_t)bytes <= b->shared_used;
  if (!only_global && (is_shared || is_on_stack(running_fiber(), at))) return;
  if (!is_global(at, (size_t)bytes)) fault("%s of %d bytes at %p is outside every allocation", access, bytes, at);
}

static void thread_main(void) {
  grid.kernel->run_thread(grid.arguments);
  warp *w = grid.warp;
  w->live &= ~((uint64_t)1 << grid.lane);
  w->ready &= w->live;
  grid.idle_polls = 0;
  /* The block's stacks are about to be reused, so the launcher takes over on its own. */
  if (--w->block->live == 0) switch_fiber(running_fiber(), &grid.launcher);
  release_shuffle(w);
  release_barrier(w->block);
  pass_turn();
}

static bool start_block(block *b, uint32_t index) {
  b->index = index;
  b->sluggish = one_in(&grid.dice, 8);
  b->live = grid.kernel->threads;
  b->at_barrier = 0;
  b->declaration_count = 0;
  b->shared_used = 0;
  uint64_t all = ~(uint64_t)0 >> (64 - grid.kernel->lanes);
  for (uint32_t i = 0; i < grid.block_warps; i++) {
    b->warps[i] = (warp){.live = all, .ready = all, .block = b, .first_thread = i * grid.kernel->lanes};
  }
  for (uint32_t i = 0; i < b->live; i++) {
    if (!prepare_fiber(&b->fibers[i], thread_main)) return false;
  }
  return true;
}

/* A step that visits each of `count` places once. */
static uint64_t draw_coprime(uint32_t count) {
  for (;;) {
    uint64_t step = (uint64_t)between(&grid.dice, 1, count), a = step, b = count;
    while (b) {
      uint64_t rest = a % b;
      a = b;
      b = rest;
    }
    if (a == 1) return step;
  }
}

static const char *run_blocks(uint32_t blocks) {
  uint64_t step = draw_coprime(blocks), index = (uint64_t)below(&grid.dice, blocks);
  uint32_t started = 0;
  for (uint32_t finished = 0; finished < blocks; finished++) {
    for (; started < blocks && started - finished < grid.resident; started++) {
      block *vacant = started < grid.resident ? &grid.blocks[started] : grid.warp->block;
      index = (index + step) % blocks;
      if (!start_block(vacant, (uint32_t)index)) return "no memory for the threads' stacks";
    }
    grid.turns_left = 0;
    fiber *first = choose_thread();
    if (!first) return all_wait;
    switch_fiber(&grid.launcher, first);
    if (grid.fault[0]) return grid.fault;
  }
  return NULL;
}

const char *run_grid(const emulated_kernel *kernel, uint32_t blocks, const void *arguments) {
  grid.kernel = kernel;
  grid.arguments = arguments;
  grid.services = (emulator_services){0, 0, blocks, shared, shuffle, vote, sync_block, yield, pause_spin, check};
  if (kernel->lanes == 64) grid.services.site = &grid.site;
  grid.site = 0;
  *kernel->services = &grid.services;
  grid.block_warps = kernel->threads / kernel->lanes;
  grid.resident = (uint32_t)between(&grid.dice, 1, blocks < MAX_RESIDENT ? blocks : MAX_RESIDENT);
  grid.idle_polls = 0;
  grid.fault[0] = '\0';

  /* A GPU does not share the host's rounding mode. */
  fenv_t callers;
  fegetenv(&callers);
  fesetenv(FE_DFL_ENV);
  const char *stopped_by = run_blocks(blocks);
  fesetenv(&callers);
  return stopped_by;
}
