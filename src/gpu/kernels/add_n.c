/* add_n in one pass. Settings: OUT, OP, TYPES (a bit for each type among the inputs), LARGEST (their size), ALIKE,
   TABLE_INLINE, PACK, ALIGNED, LOOSE, GROUP, LEVELS, PARTS and those of walk.h.

   An item is PACK elements along the last axis: an aligned vector in every tensor, or if LOOSE in the output alone.
   Only if RANK is 1 may the last item be cut. A thread loads its item of GROUP inputs at once, and joins the groups on
   a stack of LEVELS registers. Where items are few, the PARTS warps of a block share theirs, and each takes a subtree
   of the inputs. */
#include "gpu/kernels/accumulator.h"
#include "gpu/kernels/walk.h"

#define ENTRY_WORDS (ALIKE ? 1 : 2 + RANK)
#define ONE_TYPE ((TYPES & (TYPES - 1)) == 0)
#define ALIGNMENT(type, count) (ALIGNED && (count) == PACK ? VECTOR_BYTES : ALIGNMENT_OF(type))

#define EACH_TYPE(type)      \
  EACH (type, TYPE_C128 + 1) \
    if (TYPES >> type & 1)

INLINE i64 table_word(const add_n_arguments *a, u32 input, int word_index) {
  u64 at = (u64)input * ENTRY_WORDS + word_index;
  return TABLE_INLINE ? a->inline_table[at] : a->table[at];
}

INLINE bool has_type(const add_n_arguments *a, u32 input, int type) {
  return ONE_TYPE || table_word(a, input, 1) == type;
}

INLINE const char *input_at(const add_n_arguments *a, u32 input, const point *p) {
  const char *data = (const char *)table_word(a, input, 0);
  if (ALIKE) return data + offset_of(a->axes, p, 1);
  EACH (k, RANK) data += (distance)p->at[k] * (distance)table_word(a, input, 2 + k);
  return data;
}

/* The tree of the group of inputs from `first`, for `count` elements from the item's element `skip`. */
INLINE void add_group(const add_n_arguments *a, const point *p, u32 first, int skip, int count, accumulator *sums) {
  u32 words[GROUP][WORDS_OF(PACK * LARGEST)] = {{0}};
  EACH (g, GROUP) {
    const char *at = input_at(a, LESSER(first + g, a->count - 1), p);
    EACH_TYPE (type) {
      bool wanted = first + g < a->count && has_type(a, first + g, type);
      load_pack(wanted, words[g], at + skip * SIZE_OF(type), count * SIZE_OF(type),
                LOOSE ? ALIGNMENT_OF(type) : ALIGNMENT(type, count), LOAD_HINT);
    }
  }
  accumulator x[GROUP * PACK];
  EACH (g, GROUP) {
    EACH (k, count) x[g * PACK + k] = identity();
    EACH_TYPE (type) {
      if (first + g >= a->count || !has_type(a, first + g, type)) continue;
      EACH (k, count) x[g * PACK + k] = accumulate(type, unpack(words[g], k, SIZE_OF(type)), 0);
    }
  }
  EACH (k, count) sums[k] = tree_of(x + k, GROUP, PACK);
}

/* The sums of this thread's part of the inputs. A binary counter: before group n, level l holds a subtree of 2^l groups
   if bit l of n is set. */
INLINE void add_part(const add_n_arguments *a, const point *p, int skip, int count, accumulator *sums) {
  accumulator stack[LEVELS + 1][PACK];
  u32 first = PARTS > 1 ? warp_index() * a->groups * GROUP : 0;
  if (PARTS > 1 && first >= a->count) return;
  u32 last = LEVELS ? LESSER(a->groups - 1, (a->count - first - 1) / GROUP) : 0;
  NO_UNROLL
  for (u32 group = 0;; group++) {
    add_group(a, p, first + group * GROUP, skip, count, sums);
    u32 joined = group == last ? group : group & ~(group + 1), kept = ~group & (group + 1);
    EACH (level, LEVELS) {
      if (joined >> level & 1) {
        EACH (k, count) sums[k] = combine(stack[level][k], sums[k]);
      } else if (kept >> level & 1) {
        EACH (k, count) stack[level][k] = sums[k];
      }
    }
    if (group == last) break;
  }
}

typedef struct part_sums {
  accumulator of[PARTS][PACK][LANES];
} part_sums;

/* Says whether this thread now has the sums of all inputs. */
INLINE bool join_parts(part_sums *shared, int count, accumulator *sums) {
  EACH (k, count) shared->of[warp_index()][k][lane_index()] = sums[k];
  sync_block();
  if (warp_index()) return false;
  EACH (k, count) {
    accumulator x[PARTS];
    EACH (part, PARTS) x[part] = shared->of[part][k][lane_index()];
    sums[k] = tree_of(x, PARTS, 1);
  }
  return true;
}

INLINE void add_all(const add_n_arguments *a, const point *p, int skip, int count, part_sums *shared) {
  accumulator sums[PACK];
  EACH (k, count) sums[k] = identity();
  add_part(a, p, skip, count, sums);
  if (PARTS > 1 && !join_parts(shared, count, sums)) return;
  u32 words[WORDS_OF(PACK * SIZE_OF(OUT))] = {0};
  EACH (k, count) pack(words, k, SIZE_OF(OUT), result_of(sums[k]));
  store_pack(a->out + offset_of(a->axes, p, 0) + skip * SIZE_OF(OUT), words, count * SIZE_OF(OUT),
             ALIGNMENT(OUT, count), STORE_HINT);
}

/* Further threads share the cut item. With PARTS, a block goes one way, and its spare lanes repeat the last work. */
KERNEL(add_n_arguments, 1) {
  item_number item = item_of_thread(0), first = item, whole = (item_number)args.items, cut = whole;
#if PARTS > 1
  SHARED(part_sums, shared);
  first = (item_number)block_index() * LANES;
  item = first + lane_index();
  cut = (whole + LANES - 1) / LANES * LANES;
#else
  part_sums *shared = 0;
#endif
  u32 rest = (u32)args.length % PACK;
  if (first < whole) {
    point p = point_of(args.axes, LESSER(item, whole - 1));
    add_all(&args, &p, 0, PACK, shared);
  } else if (PACK > 1 && RANK == 1 && first - cut < rest) {
    point p = {{whole}};
    add_all(&args, &p, (int)LESSER(item - cut, rest - 1), 1, shared);
  }
}
