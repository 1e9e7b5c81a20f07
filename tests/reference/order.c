#include "reference/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "reference/number.h"
#include "support/check.h"

static void sort_with(ranked *items, int64_t count, ranked *spare) {
  if (count < 2) return;
  int64_t half = count / 2;
  sort_with(items, half, spare);
  sort_with(items + half, count - half, spare);
  if (items[half - 1].key <= items[half].key) return;
  memcpy(spare, items, (size_t)half * sizeof *items);
  int64_t left = 0, right = half, at = 0;
  for (; left < half && right < count; at++) { /* with no branch on the keys, which would be mispredicted */
    bool takes_right = items[right].key < spare[left].key;
    const ranked *heads[] = {&spare[left], &items[right]};
    items[at] = *heads[takes_right];
    right += takes_right;
    left += !takes_right;
  }
  memcpy(items + at, spare + left, (size_t)(half - left) * sizeof *items);
}

void merge_sort(ranked *items, int64_t count) {
  ranked *spare = zeroed((size_t)count / 2 + 1, sizeof *spare);
  sort_with(items, count, spare);
  free(spare);
}

int64_t end_of_equals(const ranked *items, int64_t begin, int64_t count) {
  int64_t end = begin + 1;
  while (end < count && items[end].key == items[begin].key) end++;
  return end;
}

/* Bits above the type's width mean nothing. */
static uint64_t unsigned_key(sb_dtype type, const uint8_t *at) {
  uint64_t bits = 0, top = (uint64_t)1 << (8 * bytes_of(type) - 1);
  memcpy(&bits, at, (size_t)bytes_of(type));
  if (type == SB_BOOL) return bits != 0;
  if (is_integer_type(type)) return is_signed_type(type) ? bits ^ top : bits;
  long double x = value_at(type, at).real;
  return isnan(x) ? UINT64_MAX : x < 0 ? ~bits : bits | top;
}

ranked *sorted_order(const array *keys, int64_t first, int64_t count, uint32_t flags) {
  int low = (int)(flags >> 16 & 255), high = flags >> 24 ? (int)(flags >> 24) : 8 * bytes_of(keys->type);
  uint64_t compared = UINT64_MAX >> (64 - high) >> low << low;
  ranked *items = zeroed((size_t)count, sizeof *items);
  for (int64_t i = 0; i < count; i++) {
    uint64_t key = unsigned_key(keys->type, element_at(keys, first + i)) & compared;
    items[i] = (ranked){flags & SB_DESCENDING ? ~key : key, i};
  }
  merge_sort(items, count);
  return items;
}

void permute(const array *to, const array *from, int64_t first, const ranked *order, int64_t count) {
  size_t size = (size_t)bytes_of(from->type);
  uint8_t *old = zeroed((size_t)count, size);
  for (int64_t i = 0; i < count; i++) memcpy(old + (size_t)i * size, element_at(from, first + i), size);
  for (int64_t i = 0; i < count; i++) memcpy(element_at(to, first + i), old + (size_t)order[i].position * size, size);
  free(old);
}
