/* The sort of long lines: one read to count their digits, and a pass for each digit. */
#include "core/loop_axes.h"
#include "gpu/sort_plan.h"

extern const kernel_source sort_count_source, sort_pass_source;

enum {
  LONGEST_NEAR = 1 << 30, /* a tile's state has two bits beside its count */
  BANKS = 32,
  LEAST_COPIES = 4,  /* of the counters, so that a tile cannot overflow one */
  PASS_FIELDS = 768, /* bytes of shared memory, beside the arrays; HIP's sync_block_or takes 256 */
};

static int pass_bytes(const sb_context *ctx, const sort_task *task, const long_plan *p, tile_shape s) {
  int cell = (int)greater(SIZE_OF(task->type), p->carried_size) + (task->moved ? (int)sizeof(u16) : 0);
  return s.threads / properties_of(ctx)->lanes * DIGIT_VALUES * (int)sizeof(u32) + MOST_PIECES * VECTOR_BYTES +
         PASS_FIELDS + (MARGIN + s.rows * s.threads + OVERRUN) * cell;
}

/* As many rows as registers and shared memory hold, unless that would leave processors idle. An odd number, or runs of
   equal length would all begin in one bank. */
static tile_shape shape_tile(const sb_context *ctx, const sort_task *task, const long_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  bool is_wide = SIZE_OF(task->type) == 8 || p->carried_size == 8;
  int64_t keys_each = divide_up(task->rows * task->length, properties_of(ctx)->processors);
  tile_shape s = {t->sort_threads, is_wide       ? (task->moved ? t->wide_pair_rows : t->wide_key_rows)
                                   : task->moved ? t->pair_rows
                                                 : t->key_rows};
  if (p->far) s.rows = s.rows * 3 / 4 | 1;
  if (keys_each <= (int64_t)t->least_threads * t->least_rows) {
    s = (tile_shape){t->least_threads, t->least_rows, true};
  } else if (keys_each <= (int64_t)2 * t->sort_threads * t->few_rows) {
    s = (tile_shape){t->sort_threads, t->few_rows, true};
  }
  while (s.rows > 1 && pass_bytes(ctx, task, p, s) > properties_of(ctx)->shared_bytes) s.rows -= 2;
  return s;
}

/* Two whole spares would hold positions twice, unless they are carried in half their size. */
static bool has_tail(const sort_task *task, const long_plan *p) {
  return p->arguments.kept < task->length && p->arguments.passes > 2 && task->moved &&
         p->carried_size == task->value_size;
}

static sb_status get_pass_kernel(sb_context *ctx, const sort_task *task, long_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  tile_shape s = p->shape;
  bool has_all_bits = task->high_bit - task->low_bit == 8 * SIZE_OF(task->type);
  const setting settings[] = {
      {"IN", task->type},
      {"WITH", payload_of(task)},
      {"VALUE_SIZE", p->carried_size},
      {"WIDENS", task->moved && p->carried_size < task->value_size},
      {"SEGMENTED", task->segments != NULL},
      {"FAR", p->far},
      {"KEEPS", p->arguments.kept < task->length},
      {"TAIL", has_tail(task, p)},
      {"ROWS", s.rows},
      {"DESCENDING", task->descending},
      {"BY_SLOTS", s.is_small && s.rows * s.threads <= t->slot_tile},
      {"MOST_PEERS", t->most_peers},
      {"WINDOW", s.is_small ? t->few_window : t->sort_window},
      {"TRUSTS", t->trusts_atomics && (task->moved || has_all_bits)},
      {"SHARED_BYTES", pass_bytes(ctx, task, p, s)},
      {NULL},
  };
  return get_kernel(ctx, &sort_pass_source, s.threads, settings, &p->pass);
}

static sb_status get_count_kernel(sb_context *ctx, const sort_task *task, long_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  int digits = (int)p->arguments.digits, copy_bytes = (digits + 1) / 2 * DIGIT_VALUES * (int)sizeof(u32);
  int copies = (int)greater(lesser(power_that_fits(t->table_bytes, copy_bytes), BANKS), LEAST_COPIES);
  const setting settings[] = {
      {"IN", task->type},
      {"VALUE_SIZE", 0},
      {"SEGMENTED", task->segments != NULL},
      {"FAR", p->far},
      {"DIGITS", digits},
      {"COPIES", copies},
      {"SHARED_BYTES", (copies + 2) * copy_bytes + VECTOR_BYTES},
      {NULL},
  };
  return get_kernel(ctx, &sort_count_source, t->table_threads, settings, &p->count);
}

sb_status get_long_kernels(sb_context *ctx, const sort_task *task, long_plan *p) {
  TRY(check_blocks(p->tiles));
  TRY(get_count_kernel(ctx, task, p));
  return get_pass_kernel(ctx, task, p);
}

/* The host cannot see how long segments are. One of several tiles fills more than half of them. */
static void count_lines(const sort_task *task, long_plan *p) {
  int64_t tile = p->arguments.tile;
  if (task->segments) {
    p->lines = lesser(task->segments->count, task->length / (p->shorter + 1));
    p->tiles =
        lesser(divide_up(task->length, tile) + p->lines, divide_up(task->length, lesser(p->shorter + 1, tile / 2)));
  } else {
    p->lines = task->rows;
    p->tiles = task->rows * divide_up(task->length, tile);
  }
}

static int64_t longest_near(const gpu_tuning *t) { return lesser(LONGEST_NEAR, t->near_limit) - 1; }

static void plan_class(const sb_context *ctx, const sort_task *task, long_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  sort_arguments *a = &p->arguments;
  p->far = p->longest > longest_near(t);
  p->carried_size = !task->moved                                     ? 0
                    : task->values || task->length > longest_near(t) ? task->value_size
                                                                     : (int)sizeof(u32);
  p->shape = shape_tile(ctx, task, p);
  a->tile = (u32)(p->shape.rows * p->shape.threads);
  a->digits = (u32)divide_up(task->high_bit - task->low_bit, DIGIT_BITS);
  a->in_place = task->sorted == task->keys || (task->values && task->moved == task->values);
  a->passes = a->digits + (a->in_place ? a->digits % 2 : 0);
  int ahead = task->moved ? t->pairs_ahead : SIZE_OF(task->type) == 8 ? t->keys_ahead / 2 : t->keys_ahead;
  if (!p->shape.is_small) a->ahead = (u32)(ahead / SIZE_OF(task->type));
  count_lines(task, p);
}

/* Counters of 64 bits for each of many segments would take too much scratch, but few segments can be far. */
int plan_long_lines(const sb_context *ctx, const sort_task *task, int64_t shorter, const sort_arguments *common,
                    long_plan *plans) {
  int64_t longest = task->segments ? lesser(task->length, longest_near(&queue_of(ctx)->tuning)) : task->length;
  int classes = 0;
  for (; shorter < task->length; shorter = greater(shorter, longest), longest = task->length) {
    plans[classes] = (long_plan){shorter, longest, *common};
    plan_class(ctx, task, &plans[classes++]);
  }
  return classes;
}

static size_t amount_bytes(const long_plan *p) { return p->far ? sizeof(u64) : sizeof(u32); }

void take_counters(long_plan *p, arena *from) {
  sort_arguments *a = &p->arguments;
  a->ledger = take_part(from, 1, sizeof *a->ledger);
  a->bases = take_part(from, p->lines * a->digits * DIGIT_VALUES, amount_bytes(p));
}

long_queue take_long_queue(long_plan *p, arena *from) {
  sort_arguments *a = &p->arguments;
  a->long_lines = take_part(from, p->lines, sizeof(long_line));
  a->line_of_tile = take_part(from, p->tiles, sizeof(u32));
  return (long_queue){a->ledger, a->long_lines, a->line_of_tile, p->shorter, p->longest, a->tile};
}

/* The outputs serve as far as they reach. */
static void take_tail(const sort_task *task, long_plan *p, arena *from) {
  sort_arguments *a = &p->arguments;
  int64_t count = task->rows * task->length, room = task->rows * a->kept;
  a->tail_begin = room - room % task->length % a->tile;
  if (!task->sorted) a->spare[1].keys = take_part(from, a->tail_begin, SIZE_OF(task->type));
  a->tail.keys = take_part(from, count - a->tail_begin, SIZE_OF(task->type));
  a->tail.values = take_part(from, count - a->tail_begin, (size_t)p->carried_size);
}

void take_spares(const sort_task *task, long_plan *p, arena *from) {
  sort_arguments *a = &p->arguments;
  int64_t count = task->rows * task->length;
  a->states = take_part(from, p->tiles * DIGIT_VALUES, amount_bytes(p));
  a->spare[1] = a->out;
  for (u32 i = 0; i < (has_tail(task, p) ? 1 : 2) && i + 1 < a->passes; i++) {
    bool may_be_out = i && a->kept == task->length;
    if (!may_be_out || !task->sorted) {
      a->spare[i].keys = task->spare_keys ? task->spare_keys : take_part(from, count, SIZE_OF(task->type));
    }
    if (task->moved && (!may_be_out || p->carried_size < task->value_size)) {
      a->spare[i].values = task->spare_values ? task->spare_values + i * count * p->carried_size
                                              : take_part(from, count, (size_t)p->carried_size);
    }
  }
  if (has_tail(task, p)) take_tail(task, p, from);
}

sb_status copy_words(sb_context *ctx, char *to, const char *from, int64_t count, int size) {
  const sb_dtype type = (sb_dtype)(TYPE_U8 + log_up(size));
  copy_task copy = {.out = to, .in = from, .out_type = type, .in_type = type};
  const int64_t stride = count > 1 ? size : 0;
  append_loop(&copy.loop, count, stride, stride);
  return gpu_copy(ctx, &copy);
}

/* One digit in place would take a second pass only to come back. A plain copy is faster, if all of it counts. */
static sb_status step_aside(sb_context *ctx, const sort_task *task, sort_arguments *a) {
  if (a->digits > 1 || !a->in_place || task->segments || task->rows_limit.at || task->length_limit.at) return SB_OK;
  const int64_t count = task->rows * task->length;
  a->in_place = false;
  a->passes = 1;
  if (task->sorted == task->keys) {
    a->in.keys = a->spare[0].keys;
    TRY(copy_words(ctx, a->in.keys, task->keys, count, SIZE_OF(task->type)));
  }
  if (!task->values || task->moved != task->values) return SB_OK;
  a->in.values = a->spare[0].values;
  return copy_words(ctx, a->in.values, task->values, count, task->value_size);
}

sb_status sort_long_lines(sb_context *ctx, const sort_task *task, long_plan *p) {
  sort_arguments *a = &p->arguments;
  TRY(step_aside(ctx, task, a));
  int64_t blocks = lesser(p->tiles, properties_of(ctx)->processors);
  TRY((task->segments ? launch_early : launch)(
      ctx, p->count, lesser(blocks, divide_up(task->rows * task->length, queue_of(ctx)->tuning.least_counted)), a,
      sizeof *a));
  for (a->stage = 0; a->stage < a->passes; a->stage++) TRY(launch_early(ctx, p->pass, blocks, a, sizeof *a));
  return SB_OK;
}
