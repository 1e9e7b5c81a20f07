/* Counts each pattern, scans the counts in the output's order, and writes the runs. Zeros and NaNs are equal keys with
   several patterns, so where the counts show more than one of those, they are moved instead. */
#include "gpu/count_sort.h"

#include "gpu/kernel.h"
#include "gpu/kernels/count_arguments.h"
#include "gpu/state.h"

extern const kernel_source count_fill_source, count_keys_source, count_ties_source;

enum {
  KEY_BYTES = 2,
  BLOCK_KEYS = 1 << 30, /* about the most that a block counts, since its counters have 32 bits */
  FILL_BLOCKS = 8,      /* for each processor */
  TIE_ITEMS = 8,
};

typedef struct count_kernels {
  kernel keys, ties, fill;
} count_kernels;

/* For the ties, which must be aligned as `sorted` is. */
static bool needs_room(const sort_task *task) { return IS_FLOAT(task->type) && task->sorted == task->keys; }

bool suits_count_sort(const sb_context *ctx, const sort_task *task) {
  if (task->spare_keys && needs_room(task) && ((uintptr_t)task->spare_keys - (uintptr_t)task->sorted) % VECTOR_BYTES)
    return false;
  return SIZE_OF(task->type) == KEY_BYTES && task->rows == 1 && !task->rows_limit.at && !task->segments &&
         !task->moved && task->high_bit - task->low_bit == 8 * KEY_BYTES &&
         task->length >= queue_of(ctx)->tuning.count_sort_least;
}

static int counters_of(const gpu_tuning *t) { return (int)lesser(t->table_bytes / (int)sizeof(u32), PATTERNS); }
static bool is_far(const gpu_tuning *t, const sort_task *task) { return task->length >= t->near_limit; }

static sb_status get_kernels(sb_context *ctx, const sort_task *task, count_kernels *k) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const setting keys[] = {
      {"IN", task->type},
      {"VECTORS", t->count_vectors},
      {"COUNTERS", counters_of(t)},
      {"SHARED_BYTES", (counters_of(t) + 1) * (int)sizeof(u32)},
      {NULL},
  };
  const setting ties[] = {
      {"IN", task->type},   {"FAR", is_far(t, task)},   {"VECTORS", (uintptr_t)task->keys % VECTOR_BYTES == 0},
      {"ITEMS", TIE_ITEMS}, {"BLOCKS", t->runs_blocks}, {NULL},
  };
  const setting fill[] = {{"IN", task->type}, {"STORE_HINT", t->store_hint}, {NULL}};
  TRY(get_kernel(ctx, &count_keys_source, t->table_threads, keys, &k->keys));
  if (IS_FLOAT(task->type)) TRY(get_kernel(ctx, &count_ties_source, t->sift_threads, ties, &k->ties));
  return get_kernel(ctx, &count_fill_source, t->walk_threads, fill, &k->fill);
}

static sb_status find_starts(sb_context *ctx, kernel k, const count_arguments *a) {
  int64_t windows = PATTERNS / counters_of(&queue_of(ctx)->tuning);
  int64_t shares = greater(properties_of(ctx)->processors / windows, divide_up(a->sift.source.length, BLOCK_KEYS));
  TRY(clear_bytes(ctx, a->starts, (PATTERNS + 1) * sizeof(u64)));
  TRY(launch(ctx, k, shares * windows, a, sizeof *a));
  side starts = {.data = (char *)a->starts, .type = SB_I64, .axis = sizeof(u64)};
  return gpu_scan(ctx, &(scan_task){{1, PATTERNS + 1, 1, starts, starts}, OP_SUM, .out_length = PATTERNS + 1});
}

static sb_status move_ties(sb_context *ctx, const sort_task *task, kernel k, count_arguments *a) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  int64_t tiles = divide_up(task->length, (int64_t)k.threads * THREAD_FLAGS);
  int64_t blocks = lesser(tiles, (int64_t)properties_of(ctx)->processors * t->runs_blocks);
  size_t words = (size_t)tiles * (is_far(t, task) ? 2 : 1);
  launch_state state;
  TRY(take_state(ctx, (state_sizes){sizeof(u32), TIE_KINDS * words * sizeof(u64)}, &state));
  a->sift.tickets = state.counters;
  a->sift.epoch = state.epoch;
  sb_status status = SB_OK;
  for (a->ties = 0; a->ties < TIE_KINDS && status == SB_OK; a->ties++) {
    a->sift.slots = state.slots + a->ties * words;
    status = (a->ties ? launch_early : launch)(ctx, k, blocks, a, sizeof *a);
  }
  return release_state(ctx, status);
}

sb_status count_sort(sb_context *ctx, const sort_task *task) {
  TRY(check_reach(ctx, "keys", task->keys));
  TRY(check_reach(ctx, "sorted", task->sorted));
  TRY(check_reach(ctx, "the length of keys", task->length_limit.at));
  count_kernels k;
  TRY(get_kernels(ctx, task, &k));
  count_arguments a = {.sift = {{(char *)task->keys, task->length, KEY_BYTES}, task->length_limit},
                       .sorted = task->sorted,
                       .tied = task->sorted,
                       .turn = task->descending ? PATTERNS - 1 : 0};
  size_t starts_bytes = (PATTERNS + 1) * sizeof(u64) + sizeof(u64); /* whole vectors */
  size_t tied_bytes = needs_room(task) && !task->spare_keys ? (size_t)task->length * KEY_BYTES + VECTOR_BYTES : 0;
  void *memory = NULL;
  TRY(take_scratch(ctx, starts_bytes + tied_bytes, &memory));
  a.starts = memory;
  if (needs_room(task))
    a.tied =
        task->spare_keys ? task->spare_keys : (char *)memory + starts_bytes + (uintptr_t)task->sorted % VECTOR_BYTES;
  TRY(find_starts(ctx, k.keys, &a));
  if (IS_FLOAT(task->type)) TRY(move_ties(ctx, task, k.ties, &a));
  return launch_early(ctx, k.fill, (int64_t)properties_of(ctx)->processors * FILL_BLOCKS, &a, sizeof a);
}
