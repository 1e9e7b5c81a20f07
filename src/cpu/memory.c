#include "cpu/memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cpu/device.h"

enum {
  LEAST_KEPT = 1 << 20, /* malloc keeps smaller blocks by itself */
  HUGE_PAGE = 2 << 20,
  IDLE_SHARE = 32, /* of the machine's memory, as on a GPU */
  MOST_IDLE = 1 << 30,
};

static atomic_size_t idle_bytes;

size_t idle_scratch_bytes(void) { return atomic_load(&idle_bytes); }

size_t most_idle_scratch(void) {
  static atomic_size_t known;
  size_t most = atomic_load(&known);
  if (most) return most;
  most = (size_t)lesser(greater(sysconf(_SC_PHYS_PAGES), 1) * sysconf(_SC_PAGESIZE) / IDLE_SHARE, MOST_IDLE);
  atomic_store(&known, most);
  return most;
}

sb_status cpu_alloc(sb_context *ctx, void **data, size_t bytes) {
  (void)ctx;
  if (bytes <= PTRDIFF_MAX && posix_memalign(data, SCRATCH_ALIGNMENT, bytes) == 0) return SB_OK;
  return FAIL(SB_ERROR_MEMORY, "cannot allocate %zu bytes of host memory", bytes);
}

void cpu_free(sb_context *ctx, void *data) {
  (void)ctx;
  free(data);
}

/* Only advice, so a refusal changes nothing. */
static void ask_for_huge_pages(char *data, size_t bytes) {
#ifdef MADV_HUGEPAGE
  size_t skipped = -(uintptr_t)data % HUGE_PAGE;
  if (bytes >= skipped + HUGE_PAGE) madvise(data + skipped, (bytes - skipped) & -(size_t)HUGE_PAGE, MADV_HUGEPAGE);
#else
  (void)data, (void)bytes;
#endif
}

static kept_block *find_block(sb_context *ctx, const void *data) {
  for (kept_block *b = cpu_of(ctx)->kept; b < cpu_of(ctx)->kept + MOST_KEPT_BLOCKS; b++) {
    if (b->data == data) return b;
  }
  return NULL;
}

static kept_block *find_best_idle(sb_context *ctx, size_t bytes) {
  kept_block *best = NULL;
  for (kept_block *b = cpu_of(ctx)->kept; b < cpu_of(ctx)->kept + MOST_KEPT_BLOCKS; b++) {
    if (b->is_idle && b->bytes >= bytes && (!best || b->bytes < best->bytes)) best = b;
  }
  return best;
}

static void drop_block(kept_block *b) {
  atomic_fetch_sub(&idle_bytes, b->bytes);
  free(b->data);
  *b = (kept_block){NULL};
}

void drop_idle_scratch(sb_context *ctx) {
  for (kept_block *b = cpu_of(ctx)->kept; b < cpu_of(ctx)->kept + MOST_KEPT_BLOCKS; b++) {
    if (b->is_idle) drop_block(b);
  }
}

/* Idle blocks that are too small go before a larger one comes, so they are never why it is refused. */
sb_status cpu_alloc_scratch(sb_context *ctx, void **data, size_t bytes) {
  if (bytes < LEAST_KEPT) return cpu_alloc(ctx, data, bytes);
  kept_block *b = find_best_idle(ctx, bytes);
  if (b) {
    atomic_fetch_sub(&idle_bytes, b->bytes);
    b->is_idle = false;
    *data = b->data;
    return SB_OK;
  }
  drop_idle_scratch(ctx);
  TRY(cpu_alloc(ctx, data, bytes));
  ask_for_huge_pages(*data, bytes);
  b = find_block(ctx, NULL);
  if (b) *b = (kept_block){*data, bytes};
  return SB_OK;
}

void cpu_free_scratch(sb_context *ctx, void *data, size_t bytes) {
  kept_block *b = bytes < LEAST_KEPT ? NULL : find_block(ctx, data);
  if (!b) return free(data);
  b->is_idle = true;
  if (atomic_fetch_add(&idle_bytes, b->bytes) + b->bytes > most_idle_scratch()) drop_block(b);
}
