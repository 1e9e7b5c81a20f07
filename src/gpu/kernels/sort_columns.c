/* Sorts lines where they lie, a thread to each, so that a warp reads and writes across adjacent columns. Settings:
   SLOTS (the most keys that are kept), OVERFLOWS (a line has more) and those of sort_keys.h.

   Each key is inserted among the best so far. The elements themselves move once, at the end. */
#include "gpu/kernels/line_start.h"
#include "gpu/kernels/sort_keys.h"

#define BATCH (KEY_SIZE == 8 || SLOTS > 4 ? 8 : 16) /* loads in flight, once the slots are full */

typedef struct ranking {
  key keys[SLOTS];
  u32 positions[SLOTS];
} ranking;

/* The first `count` slots are taken, which is a constant. */
INLINE void insert(ranking *r, int count, key x, u32 position) {
  EACH (i, SLOTS) {
    int slot = SLOTS - 1 - i;
    if (slot > count) continue;
    if (slot == count || x < r->keys[slot]) r->keys[slot] = x, r->positions[slot] = position;
    if (slot && x < r->keys[slot - 1]) r->keys[slot] = r->keys[slot - 1], r->positions[slot] = r->positions[slot - 1];
  }
}

INLINE item load_at(const char *line, const line_side *s, u32 position, int size) {
  return load_item(line + position * s->axis, 0, size, HINT_NONE);
}

/* A load past the end takes the last key instead. */
INLINE void rank_line(const column_arguments *a, const char *line, ranking *r) {
  u32 last = (u32)a->sort.length - 1;
  key loaded[GREATER(SLOTS, BATCH)];
  EACH (i, SLOTS) loaded[i] = (key)load_at(line, &a->keys, LESSER((u32)i, ANEW(last)), KEY_SIZE);
  EACH (i, SLOTS) {
    if (OVERFLOWS || (u32)i <= ANEW(last)) insert(r, i, key_of(&a->sort, loaded[i]), i);
  }
  NO_UNROLL
  for (u32 first = SLOTS; OVERFLOWS && first <= last; first += BATCH) {
    EACH (i, BATCH) loaded[i] = (key)load_at(line, &a->keys, LESSER(first + i, ANEW(last)), KEY_SIZE);
    EACH (i, BATCH) {
      key x = key_of(&a->sort, loaded[i]);
      insert(r, SLOTS, first + i <= ANEW(last) ? x : ~(key)0, first + i);
    }
  }
}

/* `from` may be `to`, or NULL for the positions. */
INLINE void move_line(const column_arguments *a, u64 line, const ranking *r, const line_side *to, const line_side *from,
                      int size) {
  item moved[SLOTS];
  const char *source = from ? line_start(from, line, &a->inner) : 0;
  EACH (i, SLOTS) moved[i] = from ? load_at(source, from, r->positions[i], size) : r->positions[i];
  char *target = line_start(to, line, &a->inner);
  EACH (i, SLOTS) {
    if ((u32)i < ANEW((u32)a->sort.kept)) store_item(target + i * to->axis, 0, size, moved[i]);
  }
}

KERNEL(column_arguments, 1) {
  u64 line = (u64)block_index() * THREADS + thread_index();
  if (line >= (u64)args.sort.rows) return;
  ranking r = {{0}, {0}};
  rank_line(&args, line_start(&args.keys, line, &args.inner), &r);
  if (args.sorted.data) move_line(&args, line, &r, &args.sorted, &args.keys, KEY_SIZE);
  if (WITH) move_line(&args, line, &r, &args.moved, WITH == WITH_VALUES ? &args.values : 0, VALUE_SIZE);
}
