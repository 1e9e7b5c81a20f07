/* Each thread merges a stretch of the result, from its start and from its middle at once: a step waits for the one
   before it, and the other half's fills that time. */
#include <string.h>

#include "cpu/device.h"
#include "cpu/move.h"
#include "element/merge.h"

enum {
  MERGED_KEY_COST = 24, /* merging a key takes about as long as moving this many bytes */
  MERGE_BLOCK = 256,    /* keys, which their values then follow */
};

/* A place in the result, and its next left entry. */
typedef struct cursor {
  i64 place, left;
} cursor;

/* A value is moved as its first and its last `word` bytes, or with a `word` of 0 whole. */
INLINE void move_sized(size_t word, const merge_task *task, merge_runs r, cursor c, const i8 *is_left, i64 count) {
  const merge_task m = *task; /* a copy, which no store can alias */
  const size_t width = (size_t)m.width;
  for (i64 k = 0; k < count; c.left -= is_left[k++], c.place++) {
    const char *from = merged_value(&m, r, c.place, c.left, (u64)is_left[k]);
    char *to = m.out.values + c.place * m.out.value_step;
    if (m.origin && word >= 4) {
      store_word(to, (int)word, load_word(from, (int)word) + (u64)(m.origin & ~(i64)is_left[k]));
      continue;
    }
    memcpy(to, from, word ? word : width);
    if (word) memcpy(to + width - word, from + width - word, word);
  }
}

static void move_values(const merge_task *m, merge_runs r, cursor c, const i8 *is_left, i64 count) {
  if (!m->width) return;
  switch (bit_length(m->width)) {
    case 1: move_sized(1, m, r, c, is_left, count); break;
    case 2: move_sized(2, m, r, c, is_left, count); break;
    case 3: move_sized(4, m, r, c, is_left, count); break;
    case 4: move_sized(8, m, r, c, is_left, count); break;
    default: move_sized(0, m, r, c, is_left, count);
  }
}

INLINE i8 step(int type, const merge_task *m, merge_runs r, bool has_both, cursor *c) {
  const i64 is_left = (i64)merge_key(type, m, r, has_both, c->place++, c->left);
  c->left -= is_left;
  return (i8)is_left;
}

/* Whether the next `count` keys all come from the left run, or all from the right. */
INLINE bool is_one_sided(int type, const merge_task *m, merge_runs r, cursor c, i64 count, bool *is_left) {
  const i64 i = c.left, j = r.middle + c.place - i;
  *is_left = i + count <= r.middle &&
             (j == r.end || is_in_order(type, m, left_key(type, m, i + count - 1), right_key(type, m, j)));
  return *is_left || (j + count <= r.end && (i == r.middle || !is_in_order(type, m, left_key(type, m, i),
                                                                           right_key(type, m, j + count - 1))));
}

static void copy_side(const merge_task *m, merge_runs r, cursor c, i64 count, bool is_left) {
  const merge_vectors *run = is_left ? &m->left : &m->right;
  const i64 first = is_left ? c.left : r.middle + c.place - c.left - m->middle;
  block to = {m->out.keys + c.place * m->out.key_step, m->type, {1, 1, count}, {0, 0, m->out.key_step}};
  block from = {run->keys + first * run->key_step, m->type, {1, 1, count}, {0, 0, run->key_step}};
  simplify_blocks(&to, &from);
  move_block(&to, &from);
}

/* Narrow keys, few values and sorted inputs give long stretches of one side. Does nothing, and says so, without one. */
INLINE bool take_stretch(int type, const merge_task *m, merge_runs r, cursor *c, i8 *choices, i64 count) {
  bool is_left = false;
  if (!is_one_sided(type, m, r, *c, count, &is_left)) return false;
  copy_side(m, r, *c, count, is_left);
  if (m->width) memset(choices, -is_left, (size_t)count);
  *c = (cursor){c->place + count, c->left + count * is_left};
  return true;
}

INLINE void merge_typed(int type, const merge_task *task, i64 begin, i64 end) {
  const merge_task m = *task;
  const merge_runs r = runs_of(&m);
  const i64 first = r.begin + begin, half = (end - begin) / 2;
  cursor lower = {first, find_next_left(type, &m, r, first, r.begin, first)};
  cursor upper = {first + half, find_next_left(type, &m, r, first + half, lower.left, lower.left + half)};
  i8 choices[2][MERGE_BLOCK];
  for (i64 rest = half, count; rest; rest -= count) {
    const cursor starts[] = {lower, upper};
    count = lesser(rest, MERGE_BLOCK);
    const bool took_lower = take_stretch(type, task, r, &lower, choices[0], count);
    const bool took_upper = take_stretch(type, task, r, &upper, choices[1], count);
    if (!took_lower && !took_upper &&
        count <= lesser(r.middle - upper.left, r.end - (r.middle + upper.place - upper.left))) {
      for (i64 k = 0; k < count; k++) {
        choices[0][k] = step(type, &m, r, true, &lower);
        choices[1][k] = step(type, &m, r, true, &upper);
      }
    } else {
      for (i64 k = 0; !took_lower && k < count; k++) choices[0][k] = step(type, &m, r, false, &lower);
      for (i64 k = 0; !took_upper && k < count; k++) choices[1][k] = step(type, &m, r, false, &upper);
    }
    for (int i = 0; i < 2; i++) move_values(task, r, starts[i], choices[i], count);
  }
  if ((end - begin) % 2 == 0) return;
  const cursor last = upper;
  choices[0][0] = step(type, &m, r, false, &upper);
  move_values(task, r, last, choices[0], 1);
}

static void merge_share(void *argument, i64 begin, i64 end) {
  const merge_task *task = argument;
  switch (task->type) {
    case TYPE_BOOL: merge_typed(TYPE_BOOL, task, begin, end); break;
    case TYPE_U8: merge_typed(TYPE_U8, task, begin, end); break;
    case TYPE_U16: merge_typed(TYPE_U16, task, begin, end); break;
    case TYPE_U32: merge_typed(TYPE_U32, task, begin, end); break;
    case TYPE_U64: merge_typed(TYPE_U64, task, begin, end); break;
    case TYPE_F16: merge_typed(TYPE_F16, task, begin, end); break;
    case TYPE_BF16: merge_typed(TYPE_BF16, task, begin, end); break;
    case TYPE_F32: merge_typed(TYPE_F32, task, begin, end); break;
    default: merge_typed(TYPE_F64, task, begin, end);
  }
}

sb_status cpu_merge(sb_context *ctx, const merge_task *task) {
  if (ctx->dry) return SB_OK;
  const merge_runs r = runs_of(task);
  const i64 places = lesser(r.end, task->wanted) - r.begin;
  const int threads = threads_for(ctx, (double)places * (MERGED_KEY_COST + 2 * task->width));
  if (places > 0) run_items(threads, places, merge_share, (void *)task);
  return SB_OK;
}
