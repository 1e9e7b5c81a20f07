/* Counts each pattern of 16 bits. Settings: IN, VECTORS, COUNTERS and SHARED_BYTES.

   Shared memory has counters for a window of the patterns. Adjacent blocks read the same keys at about the same time,
   each for one window, so all but the first find them in the cache. */
#include "gpu/kernels/count_rank.h"

#define WINDOWS (PATTERNS / COUNTERS)

typedef struct table {
  u32 counts[COUNTERS + 1]; /* the last is for keys outside the window, since a branch would cost more */
} table;

/* The keys come less the window's first pattern. */
INLINE void count_key(table *t, u32 key) { atomic_add(t->counts + LESSER(key, COUNTERS), 1); }

INLINE void count_vectors(table *t, const char *body, u64 vectors, u32 window) {
  u64 step = (u64)(block_count() / WINDOWS) * VECTORS * THREADS;
  NO_UNROLL
  for (u64 first = (u64)(block_index() / WINDOWS) * VECTORS * THREADS + thread_index(); first < vectors;
       first += step) {
    u32 words[VECTORS][4] = {{0}}, rest = (u32)LESSER(vectors - first, VECTORS * THREADS);
    EACH (v, VECTORS)
      load_global_if((u32)v * THREADS < rest, words[v], body + (first + v * THREADS) * VECTOR_BYTES, VECTOR_BYTES,
                     HINT_NONE);
    EACH (v, VECTORS) {
      if ((u32)v * THREADS >= rest) break;
      EACH (i, 4) {
        u32 pair = words[v][i] ^ window * 0x10001u;
        count_key(t, pair & 0xffff);
        count_key(t, pair >> 16);
      }
    }
  }
}

KERNEL(count_arguments, 1) {
  SHARED(table, shared);
  const char *keys = args.sift.source.data;
  u64 length = (u64)limited(args.sift.source.length, &args.sift.source_limit);
  u64 head = LESSER(-(u64)keys % VECTOR_BYTES / KEY_BYTES, length), vectors = (length - head) / VECTOR_KEYS;
  u32 window = block_index() % WINDOWS * COUNTERS;
  NO_UNROLL
  for (u32 i = thread_index(); i < COUNTERS; i += THREADS) shared->counts[i] = 0;
  sync_block();
  count_vectors(shared, keys + head * KEY_BYTES, vectors, window);
  u64 loose = thread_index() + (thread_index() < head ? 0 : vectors * VECTOR_KEYS);
  if (block_index() < WINDOWS && loose < length)
    count_key(shared, (u32)load_element(true, keys + loose * KEY_BYTES, IN).low ^ window);
  sync_block();
  NO_UNROLL
  for (u32 i = thread_index(); i < COUNTERS; i += THREADS) {
    if (shared->counts[i]) atomic_add_wide(args.starts + 1 + rank_of_pattern(window + i, args.turn), shared->counts[i]);
  }
}
