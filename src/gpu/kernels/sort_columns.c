/* Sorts lines where they lie, a thread to each, so that a warp reads and writes across adjacent columns. Settings:
   SLOTS (the most keys that are kept), OVERFLOWS (a line has more), SORTED_TURNS, MOVED_TURNS and those of
   sort_keys.h.

   Each key is inserted among the best so far. The elements themselves move once, at the end. An output turns if
   its lines are adjacent in `outer`, while those of the keys are in `inner`. Threads then pass each other the positions
   that they found, so that both move across adjacent columns. */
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

INLINE void move_outputs(const column_arguments *a, u64 line, const ranking *r, bool turned) {
  if (SORTED_TURNS == turned && a->sorted.data) move_line(a, line, r, &a->sorted, &a->keys, KEY_SIZE);
  if (WITH && MOVED_TURNS == turned) move_line(a, line, r, &a->moved, WITH == WITH_VALUES ? &a->values : 0, VALUE_SIZE);
}

INLINE void sort_line(const column_arguments *a, u64 line, ranking *r) {
  rank_line(a, line_start(&a->keys, line, &a->inner), r);
  move_outputs(a, line, r, false);
}

#if SORTED_TURNS || MOVED_TURNS
typedef struct patch {
  u8 positions[SLOTS][THREADS];
} patch;

/* Says whether the block's patch has a line at this place. */
INLINE bool find_line(const column_arguments *a, u32 along_outer, u32 along_inner, u64 *line) {
  u32 slow = divide_narrow(block_index(), &a->patches), fast = block_index() - slow * (u32)a->patches.value;
  u64 outer = ((u64)(a->inner_first ? slow : fast) << a->broad_log) + along_outer;
  u64 inner = ((u64)(a->inner_first ? fast : slow) << a->tall_log) + along_inner;
  *line = outer * a->inner.value + inner;
  return outer < (u64)a->outer && inner < a->inner.value;
}

KERNEL(column_arguments, 1) {
  SHARED(patch, shared);
  u32 tall = 1u << args.tall_log, broad = 1u << args.broad_log;
  u64 line = 0;
  ranking r = {{0}, {0}};
  if (find_line(&args, thread_index() >> args.tall_log, thread_index() & (tall - 1), &line)) sort_line(&args, line, &r);
  EACH (i, SLOTS) shared->positions[i][thread_index()] = (u8)r.positions[i];
  sync_block();
  u32 along_inner = thread_index() >> args.broad_log, along_outer = thread_index() & (broad - 1);
  EACH (i, SLOTS) r.positions[i] = shared->positions[i][along_outer * tall + along_inner];
  if (find_line(&args, along_outer, along_inner, &line)) move_outputs(&args, line, &r, true);
}
#else
KERNEL(column_arguments, 1) {
  u64 line = (u64)block_index() * THREADS + thread_index();
  ranking r = {{0}, {0}};
  if (line < (u64)args.sort.rows) sort_line(&args, line, &r);
}
#endif
