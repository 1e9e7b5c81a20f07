/* The numbers that set the CPU back end's speed. None of them can change a result. */
#ifndef SB_CPU_TUNING_H
#define SB_CPU_TUNING_H

#include <stdint.h>

/* For the loops over vectors that must stay in registers. */
#define UNROLLED _Pragma("GCC unroll 16")

enum {
  CACHE_LINE = 64,

  /* The vectors that a kernel holds at once: half of the 16 registers of SSE2 and AVX2. */
  GROUP = 8,

  /* A tile of a scan or reduction. It, its converted copy and its results fit in a 32 KiB L1 cache together. */
  TILE_BYTES = 8 << 10,

  /* The widest row of a tile, and the piece that add_n takes from each input. Wider reads suit memory better, but a
     tile has at least GROUP rows. */
  STRIP_BYTES = 2 << 10,

  /* The most that is converted or rearranged at once. */
  BLOCK_BYTES = GROUP * STRIP_BYTES,

  /* Room for the subtrees to the left of a tile: 16 levels of the widest rows. Longer lines get narrower rows. */
  CARRY_BYTES = 16 * STRIP_BYTES,

  /* Room for the values on a map's stack, and the most for one: the two that a step reads and writes stay in L1. */
  MAP_BYTES = 12 << 10,
  MAP_SLOT_BYTES = 4 << 10,

  /* The side of a block that is transposed, in elements: whole cache lines both ways, even for bytes. */
  TRANSPOSE_SIDE = 64,

  /* The least that a transposing copy writes of each row at once, in bytes, and the tiles that it takes down the
     input's columns before it goes across: 320 KiB, which stay in L2. */
  CROSSED_RUN = 4 * CACHE_LINE,
  CROSSED_BAND = 16,

  /* The columns of a reduction whose results are transposed: a block of those still has most of a line in each. */
  CROSSED_TOTALS = 320,

  /* The columns of a scan's tile if only its input is transposed. Threads share the cache lines at the ends of the
     output's rows, so those are long, and the tile is doubled to keep the input's runs from getting too short. */
  TRANSPOSED_STRIP = 256,

  /* The columns of a window of segments that lies wholly transposed, and the rows from which it may have just one. */
  TRANSPOSED_WINDOW = 16,
  LONE_COLUMN_ROWS = 256,

  /* How many runs ahead a transposition prefetches: each is too short for the processor to see it coming. */
  TRANSPOSE_LEAD = 16,

  /* Beyond this many times their size apart, single elements cost too much to prefetch, and runs begin to need it. */
  SPARSE_STEP = 4,

  /* Below this many elements, the work on a line or a run costs less than starting on it. Such lines are laid side by
     side, and such runs end to end, first. */
  TINY_LINE = 8,
  TINY_RUN = 32,

  /* The same for lines of 1-byte and 2-byte elements, which are cheap to transpose. */
  TINY_NARROW_LINE = 16,

  /* The same for interleaved lines of such integers, and for reductions of up to 4 bytes an element, which
     have no results to lay back. */
  TINY_REDUCED_LINE = 32,

  /* The same for thin rows of such numbers, end to end, which take several passes. Where whole vectors transpose them,
     half of it holds for single lines too. */
  TINY_THIN_BATCH = 256,

  /* The same for lines with carries of their own, which otherwise take a tile each. */
  TINY_CARRIED_LINE = 128,

  /* How much of its next rows a gather prefetches: several times the 1 KiB that one core has in flight. */
  PREFETCH_BYTES = 4 << 10,

  /* A mapped row of up to this many tiles prefetches the next row, which stays in L2 until its turn. */
  SHORT_ROW_TILES = 8,

  /* With more inputs than this, the pieces that add_n prefetches would leave L2 before their turn came. */
  MOST_PREFETCHED_INPUTS = 128,

  /* The indices that a gather resolves before it moves their rows: 8 KiB of offsets, which stay in L1. */
  GATHER_ROWS = 1024,

  /* The offsets that are read at once: 8 KiB of them. */
  BATCH_OFFSETS = 1024,

  /* The vectors of a short segment that a kernel takes at once. Its last group is mostly waste, so they are few. */
  SEGMENT_GROUP = 4,

  /* The segments that are folded to a vector each before those merge: a multiple of any vector's lanes. */
  FOLDED_SEGMENTS = 64,

  /* A rack lies on the stack above a stage and the carries, so a looped operator gets half a strip and half a window.
   */
  RACK_BYTES = BLOCK_BYTES / 2,

  /* The rows of a line that stand in a rack. Its calls grow with this, and those of the levels above it shrink. */
  RACK_HEIGHT = 32,

  /* The lines that one rack takes: enough for calls of several vectors, while their list is on the stack. */
  RACKED_LINES = 128,

  /* From this length a line is reduced by one call a level, and its first level gives this much between prefetches. */
  PAIRED_ROWS = 128,
  PAIRED_BYTES = 512,

  /* A narrow row is repeated up to this length before an operator's loop combines it with many. */
  REPEATED_ROW_BYTES = 1 << 10,

  /* Starting on a segment takes about as long as moving this many bytes. */
  SEGMENT_COST = 32,

  /* The most shares that segments are cut into; their bounds are on the stack. */
  MOST_SEGMENT_SHARES = 1024,

  /* Work is cut this much finer than the threads need, so that a slow thread holds up little. */
  SHARES_PER_THREAD = 16,

  /* Threads scan whole lines if that keeps this share of them busy; sharing a line costs one more pass over L2. */
  WHOLE_LINES_PERCENT = 85,

  /* How long an idle worker looks for work before it sleeps: a few times what waking it costs. */
  IDLE_MICROSECONDS = 100,

  /* Rows and segments up to this long are sorted many at a time, by counting the keys that go before each. */
  TINY_SORT = 16,

  /* The keys that a sort ranks at once on its way through a long row: 8 KiB of ranks and buckets at most. */
  SORT_BLOCK = 512,

  /* The buckets of one pass. The cache line that each is filling must stay in L1. */
  FEWEST_BUCKETS = 64,
  MOST_BUCKETS = 512,

  /* What a bucket collects before it is written: a mispredicted branch each time. */
  DEALT_BYTES = 2 * CACHE_LINE,

  /* With this many samples for each, one bucket in a thousand gets twice its share. */
  SAMPLES_PER_BUCKET = 16,

  /* Up to this many keys are sorted by as many of their top bits as fit in 4 bytes beside an index. That leaves 2% of
     normal floats tied. */
  ROUGH_SORT = 1536,

  /* From this many vectors, a better pivot than the median of nine repays its samples. */
  WELL_SAMPLED_VECTORS = 256,

  /* With this many keys in a vector, a quicksort is no slower than a pass of dealing, even out of cache. */
  QUICK_LANES = 8,

  /* How far ahead a partition prefetches, from either end. */
  PARTITION_LEAD = 2 << 10,

  /* Sorting a key takes about as long as moving this many bytes. */
  SORTED_KEY_COST = 64,

  /* Top-k filters rows that are at least this many times k long, and sorts the start of others. */
  FILTERED_RATIO = 8,

  MAX_THREADS = 256,
};

_Static_assert(TILE_BYTES <= RACK_BYTES, "a tile must fit in a rack, and two in a block");

/* The numbers that tests lower. All are powers of two, in bytes. */
typedef struct thresholds {
  int64_t tile;       /* at most TILE_BYTES */
  int64_t strip;      /* at most STRIP_BYTES, and at least a cache line */
  int64_t chunk;      /* what a thread totals and then scans, so it must stay in L2; also what it gathers at once */
  int64_t window;     /* the rows that short segments are taken from at once: GROUP strips to BLOCK_BYTES */
  int64_t offsets;    /* read at once, as i64: two to BATCH_OFFSETS of them */
  int64_t per_thread; /* the least traffic that repays a thread */
  int64_t stream;     /* the traffic from which the output would not stay in cache, and so is written past it */
  int64_t stream_run; /* the shortest run that is streamed: the partial cache lines at its ends are slow */
  int64_t leaf;       /* a thread's memory for sorting in L2, at 16 bytes a key: 1 KiB to 1 MiB */
} thresholds;

static const thresholds DEFAULT_THRESHOLDS = {.tile = TILE_BYTES,
                                              .strip = STRIP_BYTES,
                                              .chunk = 128 << 10,
                                              .window = BLOCK_BYTES,
                                              .offsets = BATCH_OFFSETS * sizeof(int64_t),
                                              .per_thread = 256 << 10,
                                              .stream = 32 << 20,
                                              .stream_run = 1 << 10,
                                              .leaf = 1 << 20};

static const thresholds SMALL_THRESHOLDS = {.tile = 512,
                                            .strip = 128,
                                            .chunk = 1024,
                                            .window = 1024,
                                            .offsets = 512,
                                            .per_thread = 256,
                                            .stream = 1024,
                                            .stream_run = 32,
                                            .leaf = 8 << 10};

#endif
