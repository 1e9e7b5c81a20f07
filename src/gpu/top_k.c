/* Top-k goes one of three ways. A small k is picked by one block for each row, through levels of cells if the row is
   long. A large k of long rows is split off and then sorted. Otherwise the whole rows are sorted, and the last step
   writes only their heads. */
#include "core/reserve.h"
#include "element/key.h"
#include "gpu/count_sort.h"
#include "gpu/kernel.h"
#include "gpu/kernels/top_arguments.h"
#include "gpu/sort_plan.h"
#include "gpu/state.h"

extern const kernel_source top_cells_source, top_pick_source, top_split_source;

enum {
  LANE_KEYS = 1 << LANE_KEYS_LOG,
  CLASS_STEP = 4,           /* from one size of top_pick's blocks to the next */
  MOST_TILES = 2,           /* of candidates, before a larger block or a sort is faster */
  PICKED_PART = 4,          /* of a row; a block's network sorts more than that too slowly */
  LARGE_TILES = 4,          /* for each processor, from which throughput matters more than latency */
  STATE_LEVELS = 256 << 10, /* bytes of levels that a stream's state has room for */
  SPLIT_PART = 16,          /* over the bytes of a key, up to 4: the part of a row that is worth splitting off */
  LARGEST_CHUNK = 1 << 30,  /* the most keys for a block of top_split, whose own counters have 32 bits */
};

typedef struct pick_plan {
  top_pick_arguments arguments;
  int64_t candidates; /* the most on any level */
  int64_t level_bytes;
  bool is_strided;
} pick_plan;

static int64_t largest_tile(const gpu_tuning *t) { return (int64_t)t->top_threads * t->top_items; }

static bool is_large(const sb_context *ctx, const top_k_task *task) {
  return task->rows * task->length >=
         largest_tile(&queue_of(ctx)->tuning) * LARGE_TILES * properties_of(ctx)->processors;
}

static u64 turn_of(const top_k_task *task) { return task->descending ? 0 : mask_of(task->type); }

/* ---- small k ---- */

/* About as many cells as there are keys in k of them, as far as those fit a tile. Cells' numbers have 32 bits. */
static int choose_cell_log(const sb_context *ctx, int64_t length, int64_t k) {
  int64_t balanced = bit_length(length / k) / 2, fitting = log_up(largest_tile(&queue_of(ctx)->tuning)) - log_up(k);
  int64_t least = greater(LANE_KEYS_LOG, bit_length(length) - 31);
  return (int)lesser(greater(lesser(balanced, fitting), least), LANE_KEYS_LOG + log_up(properties_of(ctx)->lanes));
}

static void plan_pick(const sb_context *ctx, const top_k_task *task, pick_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  *p = (pick_plan){{task->values, task->positions, task->rows, turn_of(task), (u32)task->k, (u32)task->position_size}};
  top_level *level = p->arguments.levels;
  *level = (top_level){(char *)task->keys, task->length, task->length};
  int64_t direct =
      is_large(ctx, task) ? (int64_t)MOST_TILES * properties_of(ctx)->lanes * t->top_items : largest_tile(t);
  for (; level->length > direct && level->length >= task->k * 2 * LANE_KEYS; level++, direct = largest_tile(t)) {
    level->cell_log = (u32)choose_cell_log(ctx, level->length, task->k);
    int64_t cells = ((level->length - 1) >> level->cell_log) + 1;
    level[1] = (top_level){NULL, cells, (cells + VECTOR_BYTES - 1) & -VECTOR_BYTES};
    p->candidates = greater(p->candidates, task->k << level->cell_log);
    p->level_bytes += task->rows * level[1].pitch * SIZE_OF(task->type);
    p->arguments.last_level++;
  }
  p->candidates = greater(p->candidates, level->length);
}

static bool suits_pick(const sb_context *ctx, const top_k_task *task, const pick_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  int64_t lanes = properties_of(ctx)->lanes;
  if (task->k > (int64_t)t->top_threads * THREAD_WINNERS) return false;
  if (task->rows <= properties_of(ctx)->processors && task->length <= t->top_threads) return true;
  if (task->k > task->length / PICKED_PART) return false;
  if (task->length < lanes && task->rows > largest_tile(t)) return false; /* a warp for each is too much */
  return p->candidates <= MOST_TILES * largest_tile(t) || is_large(ctx, task);
}

/* The smallest block that holds the winners and the candidates. Many rows are better off with fewer barriers, unless
   the candidates are scattered, since those of several tiles are read again for each digit. */
static int pick_threads(const sb_context *ctx, const top_k_task *task, const pick_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  bool is_scattered = p->is_strided && magnitude(p->arguments.keys.axis) >= SECTOR_BYTES;
  int64_t items =
      (int64_t)t->top_items * (task->rows > properties_of(ctx)->processors && !is_scattered ? MOST_TILES : 1);
  int64_t threads = properties_of(ctx)->lanes;
  while (threads * items < p->candidates || threads * THREAD_WINNERS < task->k)
    threads *= is_scattered ? 2 : CLASS_STEP;
  return (int)lesser(threads, t->top_threads);
}

static sb_status get_cells_kernel(sb_context *ctx, const top_k_task *task, const pick_plan *p, u32 level,
                                  kernel *found) {
  int size = SIZE_OF(task->type);
  const top_level *in = &p->arguments.levels[level];
  bool is_strided = p->is_strided && !level;
  const setting settings[] = {
      {"IN", level ? TYPE_U8 + log_up(size) : (int)task->type},
      {"WIDE", size == 8},
      {"VECTORS", !is_strided && ((intptr_t)in->data | in->length * size) % VECTOR_BYTES == 0},
      {"STRIDED", is_strided},
      {NULL},
  };
  return get_kernel(ctx, &top_cells_source, queue_of(ctx)->tuning.walk_threads, settings, found);
}

/* The levels lie one after the other in `memory`. */
static sb_status launch_cells(sb_context *ctx, const top_k_task *task, pick_plan *p, const kernel *kernels,
                              char *memory) {
  top_pick_arguments *a = &p->arguments;
  for (u32 level = 0; level < a->last_level; level++) {
    top_level *in = &a->levels[level], *out = in + 1;
    out->data = memory;
    memory += task->rows * out->pitch * SIZE_OF(task->type);
    top_cells_arguments cells = {*in, *out, divisor_of(out->length), task->rows * out->length, level ? 0 : a->turn};
    cells.lanes_log = in->cell_log - LANE_KEYS_LOG;
    if (p->is_strided && !level) {
      int64_t columns = lesser((int64_t)a->inner.value, SECTOR_BYTES / SIZE_OF(task->type)); /* for a warp */
      cells.keys = a->keys;
      cells.inner = a->inner;
      cells.lanes_log = (u32)lesser(cells.lanes_log, log_up(properties_of(ctx)->lanes) - log_up(columns));
    }
    int64_t blocks = divide_up(cells.cells << cells.lanes_log, kernels[level].threads);
    TRY((level ? launch_early : launch)(ctx, kernels[level], blocks, &cells, sizeof cells));
  }
  return SB_OK;
}

static sb_status pick(sb_context *ctx, const top_k_task *task, pick_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  top_pick_arguments *a = &p->arguments;
  int threads = pick_threads(ctx, task, p), blocks_each = t->top_blocks * t->top_threads / threads;
  const setting settings[] = {
      {"IN", task->type},
      {"WIDE", SIZE_OF(task->type) == 8},
      {"ITEMS", t->top_items},
      {"FAR", task->length >= t->near_limit},
      {"BLOCKS", blocks_each},
      {"STRIDED", p->is_strided},
      {NULL},
  };
  kernel k, cells[MOST_TOP_LEVELS];
  TRY(get_kernel(ctx, &top_pick_source, threads, settings, &k));
  int64_t blocks = lesser(task->rows, (int64_t)properties_of(ctx)->processors * blocks_each);
  if (!a->last_level) return launch(ctx, k, blocks, a, sizeof *a);

  for (u32 level = 0; level < a->last_level; level++) TRY(get_cells_kernel(ctx, task, p, level, &cells[level]));
  launch_state state;
  if (p->level_bytes <= STATE_LEVELS) {
    TRY(take_state(ctx, (state_sizes){.plain = (size_t)p->level_bytes}, &state));
  } else {
    TRY(take_scratch(ctx, (size_t)p->level_bytes, (void **)&state.plain));
  }
  sb_status status = launch_cells(ctx, task, p, cells, state.plain);
  return release_state(ctx, status == SB_OK ? launch_early(ctx, k, blocks, a, sizeof *a) : status);
}

/* The cells of the keys are read across the columns, but the candidates along them, a sector for each. */
sb_status pick_strided(sb_context *ctx, const strided_sort_task *t, bool *is_done) {
  const sort_task *sort = &t->sort;
  const top_k_task task = {sort->rows,     sort->length,  t->kept,          sort->type,      t->keys.data,
                           t->sorted.data, t->moved.data, sort->value_size, sort->descending};
  pick_plan p;
  plan_pick(ctx, &task, &p);
  top_pick_arguments *a = &p.arguments;
  const int64_t gathered = a->last_level ? task.k << a->levels[0].cell_log : task.length;
  const double share = (double)gathered * (double)lesser(magnitude(t->keys.axis), SECTOR_BYTES) /
                       (double)(task.length * SIZE_OF(task.type));
  if (100 * share > queue_of(ctx)->tuning.top_gathered || !suits_pick(ctx, &task, &p)) return SB_OK;
  if (t->inner > 1 && magnitude(t->keys.inner) > magnitude(t->keys.axis)) return SB_OK;
  p.is_strided = *is_done = true;
  a->keys = side_of(&t->keys, false, task.length);
  a->best = side_of(&t->sorted, false, task.k);
  a->places = side_of(&t->moved, false, task.k);
  a->inner = divisor_of(t->inner);
  return pick(ctx, &task, &p);
}

/* ---- large k ---- */

/* Sorts rows of `length`, and their positions if the task wants any. */
static sort_task sort_of(const top_k_task *task, int64_t length, const char *keys, char *sorted, char *positions) {
  return (sort_task){.rows = task->rows,
                     .length = length,
                     .type = task->type,
                     .keys = keys,
                     .sorted = sorted,
                     .descending = task->descending,
                     .high_bit = 8 * SIZE_OF(task->type),
                     .moved = positions,
                     .value_size = task->position_size};
}

/* Two copies of the keys and one of the positions, plus 15% and 2 MiB. */
static size_t promised_scratch(const top_k_task *task) {
  int64_t bytes = task->rows * task->length * (2 * SIZE_OF(task->type) + (task->positions ? task->position_size : 0));
  return (size_t)(bytes + bytes / 20 * 3 + (2 << 20));
}

/* On an H100 a split of f32 costs about half their sort, and with the sort of a quarter of them 0.7 to 0.8. Narrower
   keys are sorted sooner, and bytes in one pass. */
static bool suits_split(const sb_context *ctx, const top_k_task *task) {
  int size = SIZE_OF(task->type);
  return size > 1 && task->k <= task->length * lesser(size, 4) / SPLIT_PART &&
         task->length > MOST_TILES * largest_tile(&queue_of(ctx)->tuning) && is_large(ctx, task);
}

static sb_status launch_split_and_sort(sb_context *ctx, kernel k, top_split_arguments *a, const sort_task *sort) {
  TRY(clear_bytes(ctx, a->counts, (size_t)(a->tallies - a->counts)));
  for (; a->pass < (u32)SIZE_OF(sort->type) + 2; a->pass++)
    TRY((a->pass ? launch_early : launch)(ctx, k, sort->rows * a->chunks, a, sizeof *a));
  return sort_heads(ctx, sort, sort->length);
}

/* The split writes the outputs, so the sort's scratch is taken before it. */
static sb_status split_and_sort(sb_context *ctx, const top_k_task *task) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  int size = SIZE_OF(task->type), items = size == 8 ? t->top_items : 2 * t->top_items;
  int threads = (int)greater(t->top_threads / CLASS_STEP, properties_of(ctx)->lanes);
  int blocks_each = t->top_blocks * t->top_threads / threads;
  bool far = task->length >= t->near_limit;
  const setting settings[] = {
      {"IN", task->type}, {"WIDE", size == 8}, {"ITEMS", items}, {"FAR", far}, {"BLOCKS", blocks_each}, {NULL},
  };
  kernel k;
  TRY(get_kernel(ctx, &top_split_source, threads, settings, &k));

  int64_t tile = (int64_t)threads * items, fitting = (int64_t)properties_of(ctx)->processors * blocks_each;
  int64_t wanted = task->rows <= fitting / 8 ? fitting / task->rows : divide_up(4 * fitting, task->rows);
  int64_t chunk = lesser(divide_up(divide_up(task->length, tile), wanted), LARGEST_CHUNK / tile) * tile;
  int64_t chunks = divide_up(task->length, chunk);
  top_split_arguments a = {task->keys,        task->values, task->positions,          turn_of(task),
                           (u64)task->length, (u64)task->k, (u32)task->position_size, (u32)chunks,
                           (u32)chunk};
  size_t amount = far ? sizeof(u64) : sizeof(u32);
  size_t counts = (size_t)task->rows * size * TOP_DIGITS * amount, tallies = (size_t)(task->rows * chunks) * 2 * amount;
  if (!a.values) TRY(take_scratch(ctx, (size_t)(task->rows * task->k * size), (void **)&a.values));
  TRY(take_scratch(ctx, counts + tallies, (void **)&a.counts));
  a.tallies = a.counts + counts;

  sort_task sort = sort_of(task, task->k, a.values, a.values, a.positions);
  sort.values = a.positions;
  size_t bytes = scratch_for_heads(ctx, &sort, task->k);
  if (!bytes) return launch_split_and_sort(ctx, k, &a, &sort);
  reserve r;
  TRY(open_reserve(ctx, bytes, &r));
  sb_status status = launch_split_and_sort(ctx, k, &a, &sort);
  close_reserve(&r);
  return status;
}

/* Counting one row whole costs less than a split. */
static sb_status count_and_copy(sb_context *ctx, const top_k_task *task, sort_task *whole) {
  int size = SIZE_OF(task->type);
  TRY(take_scratch(ctx, (size_t)(task->length * size), (void **)&whole->sorted));
  TRY(count_sort(ctx, whole));
  return copy_words(ctx, task->values, whole->sorted, task->k, size);
}

sb_status gpu_top_k(sb_context *ctx, const top_k_task *task) {
  TRY(check_reach(ctx, "in", task->keys));
  TRY(check_reach(ctx, "values", task->values));
  TRY(check_reach(ctx, "positions", task->positions));
  pick_plan plan;
  plan_pick(ctx, task, &plan);
  if (suits_pick(ctx, task, &plan)) return pick(ctx, task, &plan);
  sort_task whole = sort_of(task, task->length, task->keys, task->values, task->positions);
  if (task->k == task->length) return gpu_sort(ctx, &whole);
  if (suits_count_sort(ctx, &whole)) return count_and_copy(ctx, task, &whole);
  bool splits =
      suits_split(ctx, task) || scratch_for_heads(ctx, &whole, task->k) + (size_t)task->spent > promised_scratch(task);
  return splits ? split_and_sort(ctx, task) : sort_heads(ctx, &whole, task->k);
}
