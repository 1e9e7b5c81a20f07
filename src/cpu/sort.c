/* A stable sort of rows or segments, by merging. */
#include <string.h>

#include "cpu/device.h"
#include "cpu/offsets.h"
#include "element/key.h"

typedef struct entry {
  u64 key, bits, value;
} entry;

static void merge_sort(entry *e, entry *spare, i64 count) {
  if (count < 2) return;
  i64 half = count / 2;
  merge_sort(e, spare, half);
  merge_sort(e + half, spare, count - half);
  memcpy(spare, e, (size_t)half * sizeof *e);
  for (i64 left = 0, right = half, to = 0; left < half; to++) {
    e[to] = right < count && e[right].key < spare[left].key ? e[right++] : spare[left++];
  }
}

static void sort_range(const sort_task *t, entry *e, i64 first, i64 count, i64 position) {
  size_t size = SIZE_OF(t->type), value_size = (size_t)t->value_size;
  u64 mask = ~0ull >> (64 - t->high_bit) >> t->low_bit << t->low_bit;
  for (i64 i = 0; i < count; i++) {
    e[i] = (entry){.value = (u64)(position + i)};
    memcpy(&e[i].bits, t->keys + (first + i) * size, size);
    if (t->values) memcpy(&e[i].value, t->values + (first + i) * value_size, value_size);
    e[i].key = (sort_key(t->type, e[i].bits) ^ -(u64)t->descending) & mask;
  }
  merge_sort(e, e + count, count);
  for (i64 i = 0; i < count; i++) {
    if (t->sorted) memcpy(t->sorted + (first + i) * size, &e[i].bits, size);
    if (t->moved) memcpy(t->moved + (first + i) * value_size, &e[i].value, value_size);
  }
}

sb_status cpu_sort(sb_context *ctx, const sort_task *task) {
  void *scratch;
  TRY(take_scratch(ctx, (size_t)(2 * task->length + 1) * sizeof(entry), &scratch));
  if (!task->segments) {
    for (i64 row = 0; row < task->rows; row++) sort_range(task, scratch, row * task->length, task->length, 0);
    return SB_OK;
  }
  offset_list offsets = list_offsets(task->segments, task->length, false);
  i64 bad = find_bad_offset(&offsets, 0, offsets.count);
  if (bad < offsets.count) return fail_bad_offset(bad, task->length);
  for (i64 s = 0; s < task->segments->count; s++) {
    i64 begin = begin_of(&offsets, s);
    sort_range(task, scratch, begin, end_of(&offsets, s) - begin, begin);
  }
  return SB_OK;
}
