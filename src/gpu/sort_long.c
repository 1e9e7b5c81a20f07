/* The sort of long lines: one read to count their digits, and a pass for each digit. */
#include "gpu/sort_plan.h"

extern const kernel_source sort_count_source, sort_pass_source;

enum {
  LONGEST_NEAR = 1 << 30, /* a tile's state has two bits beside its count */
  BANKS = 32,
  LEAST_COPIES = 4,  /* of the counters, so that a tile cannot overflow one */
  PASS_FIELDS = 768, /* bytes of shared memory, beside the arrays; HIP's sync_block_or takes 256 */
};

typedef struct tile_shape {
  int threads, rows;
  bool is_small;
} tile_shape;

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

static sb_status get_pass_kernel(sb_context *ctx, const sort_task *task, tile_shape s, long_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  bool has_all_bits = task->high_bit - task->low_bit == 8 * SIZE_OF(task->type);
  const setting settings[] = {
      {"IN", task->type},
      {"WITH", payload_of(task)},
      {"VALUE_SIZE", p->carried_size},
      {"WIDENS", task->moved && p->carried_size < task->value_size},
      {"SEGMENTED", task->segments != NULL},
      {"FAR", p->far},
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

static sb_status get_count_kernel(sb_context *ctx, const sort_task *task, int digits, long_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  int copy_bytes = (digits + 1) / 2 * DIGIT_VALUES * (int)sizeof(u32);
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

sb_status plan_long_lines(sb_context *ctx, const sort_task *task, int64_t shorter, sort_arguments *a, long_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  p->far = task->length >= lesser(LONGEST_NEAR, t->near_limit);
  p->carried_size = !task->moved ? 0 : task->values || p->far ? task->value_size : (int)sizeof(u32);
  tile_shape s = shape_tile(ctx, task, p);
  a->tile = (u32)(s.rows * s.threads);
  a->digits = (u32)divide_up(task->high_bit - task->low_bit, DIGIT_BITS);
  a->in_place = task->sorted == task->keys || (task->values && task->moved == task->values);
  a->passes = a->digits + (a->in_place ? a->digits % 2 : 0);
  if (!s.is_small)
    a->ahead = (u32)((task->moved                ? t->pairs_ahead
                      : SIZE_OF(task->type) == 8 ? t->keys_ahead / 2
                                                 : t->keys_ahead) /
                     SIZE_OF(task->type));
  p->lines = task->segments ? lesser(task->segments->count, task->length / (shorter + 1)) : task->rows;
  p->tiles = task->segments ? task->length / a->tile + p->lines : task->rows * divide_up(task->length, a->tile);
  TRY(check_blocks(p->tiles));
  TRY(get_count_kernel(ctx, task, (int)a->digits, p));
  return get_pass_kernel(ctx, task, s, p);
}

static size_t amount_bytes(const long_plan *p) { return p->far ? sizeof(u64) : sizeof(u32); }

void take_bases(const long_plan *p, arena *from, sort_arguments *a) {
  a->bases = take_part(from, p->lines * a->digits * DIGIT_VALUES, amount_bytes(p));
}

void take_long_parts(const sort_task *task, const long_plan *p, arena *from, sort_arguments *a) {
  int64_t count = task->rows * task->length;
  a->states = take_part(from, p->tiles * DIGIT_VALUES, amount_bytes(p));
  if (task->segments) {
    a->long_lines = take_part(from, p->lines, sizeof(long_line));
    a->line_of_tile = take_part(from, p->tiles, sizeof(u32));
  }
  a->spare[1] = a->out;
  for (u32 i = 0; i < 2 && i + 1 < a->passes; i++) {
    if (!i || !task->sorted) a->spare[i].keys = take_part(from, count, SIZE_OF(task->type));
    if (task->moved && (!i || p->carried_size < task->value_size)) {
      a->spare[i].values = take_part(from, count, (size_t)p->carried_size);
    }
  }
}

sb_status sort_long_lines(sb_context *ctx, const sort_task *task, const long_plan *p, sort_arguments *a) {
  int64_t blocks = lesser(p->tiles, properties_of(ctx)->processors);
  TRY((task->segments ? launch_early : launch)(
      ctx, p->count, lesser(blocks, divide_up(task->rows * task->length, queue_of(ctx)->tuning.least_counted)), a,
      sizeof *a));
  for (a->stage = 0; a->stage < a->passes; a->stage++) TRY(launch_early(ctx, p->pass, blocks, a, sizeof *a));
  return SB_OK;
}
