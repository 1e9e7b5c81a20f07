#include "emulator/memory.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/random.h"

enum { MAX_ALLOCATIONS = 1 << 14, ALIGNMENT = 256 };

typedef struct allocation {
  const char *data;
  size_t bytes;
} allocation;

static allocation allocations[MAX_ALLOCATIONS]; /* by rising address */
static size_t allocation_count;

/* How many allocations begin at or before `at`. */
static size_t count_up_to(const void *at) {
  size_t low = 0, high = allocation_count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if ((uintptr_t)allocations[middle].data <= (uintptr_t)at) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

void spoil(void *data, size_t bytes) {
  static dice d;
  fill_with_junk(&d, data, bytes);
  if (!one_in(&d, 4)) return;
  for (size_t i = 0; i < bytes; i++) ((uint8_t *)data)[i] &= i % 4 ? 0 : 3;
}

void *allocate_global(size_t bytes) {
  void *data = NULL;
  if (allocation_count == MAX_ALLOCATIONS || bytes > (size_t)1 << 36 || posix_memalign(&data, ALIGNMENT, bytes)) {
    return NULL;
  }
  spoil(data, bytes);
  size_t place = count_up_to(data);
  memmove(&allocations[place + 1], &allocations[place], (allocation_count++ - place) * sizeof(allocation));
  allocations[place] = (allocation){data, bytes};
  return data;
}

void free_global(void *data) {
  size_t after = count_up_to(data);
  if (after == 0 || allocations[after - 1].data != data) {
    fprintf(stderr, "emulator: %p is freed, but is no allocation\n", data);
    abort();
  }
  memmove(&allocations[after - 1], &allocations[after], (allocation_count-- - after) * sizeof(allocation));
  free(data);
}

bool is_global(const void *at, size_t bytes) {
  size_t after = count_up_to(at);
  return after > 0 && (uintptr_t)at - (uintptr_t)allocations[after - 1].data + bytes <= allocations[after - 1].bytes;
}

int64_t count_global_allocations(void) { return (int64_t)allocation_count; }
