/* searchsorted. Settings: IN, OUT, ONE_ROW (of queries), ITEMS, FAR, SAMPLES and SHARED_BYTES.

   A thread follows several queries at once, to keep that many probes in flight. Where all queries search the same row,
   the first probes can only hit every 2^k-th value, so each block keeps up to SAMPLES of those in shared memory. */
#include "element/key.h"
#include "gpu/kernels/pack.h"
#include "gpu/kernels/table_arguments.h"

#define IN_SIZE SIZE_OF(IN)
#if IN_SIZE == 8
typedef u64 key;
#else
typedef u32 key;
#endif
#if FAR
typedef u64 place;
#else
typedef u32 place;
#endif

/* With gaps, because probes a power of two apart would all be in one bank. */
#define CELL_OF(sample) ((sample) + (sample) / 32 + (sample) / 1024)

typedef struct table {
  key cells[CELL_OF(SAMPLES) + 1];
} table;

INLINE key key_of(const u32 *words) { return (key)order_key(IN, unpack(words, 0, IN_SIZE)); }

INLINE void fetch(bool wanted, u32 *words, const char *at, int hint) {
  EACH (i, WORDS_OF(IN_SIZE)) words[i] = 0;
  load_pack(wanted, words, at, IN_SIZE, IN_SIZE, hint);
}

/* Sample m, from 1, is what a probe for the place m << shift reads. */
INLINE void fill_table(const search_arguments *a, table *t, u32 samples, u32 shift) {
  NO_UNROLL
  for (u32 first = thread_index() + 1; first <= samples; first += ITEMS * THREADS) {
    u32 words[ITEMS][WORDS_OF(IN_SIZE)];
    EACH (i, ITEMS) {
      u32 m = first + i * THREADS;
      fetch(m <= samples, words[i], a->sorted.data + (((i64)m << shift) - 1) * a->sorted.axis, HINT_AGAIN);
    }
    EACH (i, ITEMS) {
      if (first + i * THREADS <= samples) t->cells[CELL_OF(first + i * THREADS)] = key_of(words[i]);
    }
  }
  sync_block();
}

typedef struct query {
  key bound; /* values below it go before the query; it is 0 where all do */
  place found;
  const char *row;
} query;

INLINE void probe_table(const table *t, u32 samples, u32 shift, query *q) {
  u32 found[ITEMS] = {0};
  NO_UNROLL
  for (u32 step = 1u << highest_bit(samples | 1); step; step /= 2) {
    EACH (i, ITEMS) {
      u32 m = found[i] + step;
      if (m <= samples && t->cells[CELL_OF(m)] < q[i].bound) found[i] = m;
    }
  }
  EACH (i, ITEMS) q[i].found = (place)found[i] << shift;
}

INLINE void probe_rows(const search_arguments *a, place length, place step, query *q) {
  NO_UNROLL
  for (; step; step /= 2) {
    u32 words[ITEMS][WORDS_OF(IN_SIZE)];
    EACH (i, ITEMS) {
      place next = q[i].found + step;
      fetch(next <= length, words[i], q[i].row + (i64)(next - 1) * a->sorted.axis, HINT_NONE);
    }
    EACH (i, ITEMS) q[i].found += q[i].found + step <= length && key_of(words[i]) < q[i].bound ? step : 0;
  }
}

INLINE char *address_of(const search_arguments *a, const line_side *side, i64 number) {
  i64 row = ONE_ROW ? 0 : (i64)divide((u64)number, &a->queries_each);
  return side->data + row * side->outer + (number - row * (i64)a->queries_each.value) * side->axis;
}

KERNEL(search_arguments, 1) {
  SHARED(table, shared);
  const search_arguments *a = &args;
  i64 count = limited(a->count, &a->queries_limit), first = (i64)block_index() * ITEMS * THREADS;
  place length = (place)limited(a->sorted.length, &a->length_limit);
  if (first >= count) return;

  /* A sample costs about what a probe does, so there are no more than the block has queries. */
  u32 shift = highest_bit(length | 1) + 1;
  if (SAMPLES) {
    u32 most_log = highest_bit(LESSER((u64)count / block_count() | 1, SAMPLES));
    shift = GREATER(log_above(length), most_log) - most_log;
    fill_table(a, shared, (u32)(length >> shift), shift);
  }
  NO_UNROLL
  for (first += thread_index(); first < count; first += (i64)block_count() * ITEMS * THREADS) {
    u32 words[ITEMS][WORDS_OF(IN_SIZE)];
    query q[ITEMS];
    EACH (i, ITEMS) {
      i64 number = LESSER(first + i * THREADS, count - 1);
      fetch(true, words[i], address_of(a, &a->queries, number), HINT_ONCE);
      q[i].row =
          a->sorted.data + (ONE_ROW || SAMPLES > 0 ? 0 : (i64)divide((u64)number, &a->queries_each) * a->sorted.outer);
      q[i].found = 0;
    }
    EACH (i, ITEMS) q[i].bound = key_of(words[i]) + a->right;
    if (SAMPLES) probe_table(shared, (u32)(length >> shift), shift, q);
    probe_rows(a, length, (place)((u64)1 << shift >> 1), q);
    EACH (i, ITEMS) {
      place found = a->right && !q[i].bound ? length : q[i].found;
      if (first + i * THREADS < count)
        store_element(address_of(a, &a->out, first + i * THREADS), OUT, element_of(found, 0));
    }
  }
}
