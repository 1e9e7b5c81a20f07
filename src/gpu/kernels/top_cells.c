/* The best score of each cell of adjacent keys. Settings: IN, WIDE, VECTORS (every row is aligned vectors) and STRIDED.

   Adjacent lanes share a cell, and the next ones have the next cell, or the same of the next column. A load past a
   row's end takes the row's last keys instead, which are in the same cell.
 */
#include "gpu/kernels/top_score.h"

#define LOAD_BYTES (VECTORS ? VECTOR_BYTES : IN_SIZE)
#define LOAD_KEYS (LOAD_BYTES / IN_SIZE)
#define LOADS ((1 << LANE_KEYS_LOG) / LOAD_KEYS)

#define SPARE_BITS (8 * (int)sizeof(score) - 8 * IN_SIZE)
#define TOP_BIT ((score)1 << (8 * sizeof(score) - 1))
#define FRACTION_BITS (IN == TYPE_F16 ? 10 : IN == TYPE_BF16 ? 7 : IN == TYPE_F32 ? 23 : 52)
#define SIGNED_NANS ((score)((1ull << FRACTION_BITS) - 1) << SPARE_BITS)

/* Ranks are in the order of scores but tell a float's zeros and NaNs apart, which takes half the instructions. They
   are at the top of their word, and the bits below do not matter. */
INLINE score rank_of(const u32 *words, int i, score turn) {
  if (!IS_FLOAT(IN)) return score_of(unpack(words, i, IN_SIZE).low, turn);
  score bits = IN_SIZE == 2 ? words[i / 2] << (i % 2 ? 0 : 16) : (score)unpack(words, i, IN_SIZE).low;
  return ((bits ^ ((0 - bits / TOP_BIT) | TOP_BIT)) - SIGNED_NANS) ^ turn << SPARE_BITS;
}

INLINE score score_of_rank(score rank, score turn) {
  if (!IS_FLOAT(IN)) return rank;
  rank = (rank ^ turn << SPARE_BITS) + SIGNED_NANS;
  return score_of((rank ^ (rank & TOP_BIT ? TOP_BIT : ~(score)0)) >> SPARE_BITS, turn);
}

KERNEL(top_cells_arguments, 1) {
  admit_next_kernel();
  u32 lanes_log = STRIDED ? args.lanes_log : args.in.cell_log - LANE_KEYS_LOG,
      lane = thread_index() & ((1u << lanes_log) - 1);
  u64 number = ((u64)block_index() * THREADS + thread_index()) >> lanes_log, cell = LESSER(number, (u64)args.cells - 1);
  u64 column = 0;
  if (STRIDED) {
    u64 across = divide(cell, &args.inner);
    column = cell - across * args.inner.value;
    cell = across;
  }
  u64 row = divide(cell, &args.row_cells);
  cell -= row * args.row_cells.value;
  i64 first = (i64)cell << args.in.cell_log;
  const char *at = args.in.data + (row * args.in.pitch + first) * IN_SIZE;
  if (STRIDED) {
    at = args.keys.data + (i64)row * args.keys.outer + (i64)column * args.keys.inner + first * args.keys.axis;
    row = row * args.inner.value + column;
  }
  u32 last = (u32)LESSER(args.in.length - first, 1 << args.in.cell_log) / LOAD_KEYS - 1;
  await_last_kernel();

  score best = 0;
  u32 next = lane;
  NO_UNROLL
  do {
    u32 words[LOADS][WORDS_OF(LOAD_BYTES)] = {{0}};
    EACH (i, LOADS) {
      u32 load = LESSER(next + ((u32)i << lanes_log), last);
      load_global_if(true, words[i], at + (STRIDED ? load * args.keys.axis : load * LOAD_BYTES), LOAD_BYTES, HINT_NONE);
    }
    EACH (i, LOADS) {
      EACH (j, LOAD_KEYS) {
        score x = rank_of(words[i], j, (score)args.turn);
        best = GREATER(best, x);
      }
    }
    next += LOADS << lanes_log;
  } while (STRIDED && next <= last);
  EACH_LEVEL (distance, 1, LANES) {
    if (distance >> lanes_log) break;
    score other = shuffle_xor((u32)best, distance);
    if (WIDE) other |= (score)((u64)shuffle_xor((u32)((u64)best >> 32), distance) << 32);
    best = GREATER(best, other);
  }
  if (lane == 0 && number < (u64)args.cells)
    store_element(args.out.data + (row * args.out.pitch + cell) * IN_SIZE, IN,
                  element_of(score_of_rank(best, (score)args.turn), 0));
}
