/* The program's own malloc, so that what the C library allocates on our behalf can fail too. It passes requests on to a
   sanitizer's heap, or else to glibc's. */
#include <errno.h>
#include <stdlib.h>

#include "faults/points.h"

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
#define DECLARE_BOTH(type, name, ...)                           \
  __attribute__((weak)) type __interceptor_##name(__VA_ARGS__); \
  type __libc_##name(__VA_ARGS__)
DECLARE_BOTH(void *, malloc, size_t);
DECLARE_BOTH(void *, calloc, size_t, size_t);
DECLARE_BOTH(void *, realloc, void *, size_t);
DECLARE_BOTH(void *, memalign, size_t, size_t);
DECLARE_BOTH(void, free, void *);
#define REAL(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)

enum { MOST_BLOCKS = 1024 };
static void *blocks[MOST_BLOCKS];
static _Thread_local bool has_blocks; /* so that no other thread reads the list */

void forget_heap_blocks(void) { plan.held[HEAP_BLOCKS] = 0; }

static void *noted(void *block) {
  if (!block || !is_watching) return block;
  if (plan.held[HEAP_BLOCKS] == MOST_BLOCKS) abort();
  has_blocks = true;
  return blocks[plan.held[HEAP_BLOCKS]++] = block;
}

static void strike_off(const void *block) {
  for (int64_t i = 0; has_blocks && i < plan.held[HEAP_BLOCKS]; i++) {
    if (blocks[i] == block) blocks[i] = blocks[--plan.held[HEAP_BLOCKS]];
  }
}

static bool denies(const char *function) {
  if (!fails_now(HEAP_POINT, function)) return false;
  errno = ENOMEM;
  return true;
}

void *malloc(size_t size) { return denies(__func__) ? NULL : noted(REAL(malloc)(size)); }

void *calloc(size_t count, size_t size) { return denies(__func__) ? NULL : noted(REAL(calloc)(count, size)); }

void *aligned_alloc(size_t alignment, size_t size) {
  return denies(__func__) ? NULL : noted(REAL(memalign)(alignment, size));
}

int posix_memalign(void **block, size_t alignment, size_t size) {
  void *made = aligned_alloc(alignment, size);
  if (made) *block = made;
  return made ? 0 : ENOMEM;
}

void *realloc(void *block, size_t size) {
  if (denies(__func__)) return NULL;
  strike_off(block);
  return noted(REAL(realloc)(block, size));
}

void free(void *block) {
  strike_off(block);
  REAL(free)(block);
}
/* NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
