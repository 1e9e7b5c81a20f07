/* The kernels of one instruction set for sort and top-k.

   They work on words: signed integers of 8 bytes for keys of that size, and of 4 for the others. A key's rank is a word
   that compares as the sort wants it to: sort_key() in the top bits, turned round if descending, cut to the bit range,
   and with its top bit flipped. Arrays of ranks have SORT_SLACK words of room beyond their end. */
#ifndef SB_CPU_SORTERS_H
#define SB_CPU_SORTERS_H

#include "cpu/kernels.h"
#include "cpu/tuning.h"

enum { SORT_SLACK = 64, MERGED_BYTES = 2 * WIDEST_VECTOR };

/* How the bits of a key, moved to the top of a word, become its rank. All zeros leave a word as it is. */
typedef struct key_code {
  int size; /* of a key */
  bool is_bool;
  u64 magnitude, infinity, quiet_nan; /* of a float */
  u64 flip, mask;
  int shift; /* the zeros below `mask` */
} key_code;

static const key_code PLAIN_WORDS = {0};

typedef struct rank_range {
  i64 low, high;
} rank_range;

/* Buckets that rise with the rank. Without `cells`, a bucket is (rank - low) >> shift. Otherwise (rank - low) << shift
   has the number of a cell in its top CELL_BITS, and the next CELL_BITS say how far through that cell it is. */
enum { CELL_BITS = 12, BUCKET_FRACTION_BITS = 6 };
typedef struct bucket_map {
  i64 low;
  int shift;
  const u32 *cells; /* where each starts among the buckets, in fixed point, and above bit 16 how far it reaches */
} bucket_map;

/* Collects each bucket's elements until they fill whole cache lines of its target, which is aligned to their size. */
typedef struct dealer {
  _Alignas(CACHE_LINE) char lines[MOST_BUCKETS][DEALT_BYTES];
  uintptr_t first[MOST_BUCKETS], next[MOST_BUCKETS]; /* addresses; nothing is written below `first` */
  bool streams;
} dealer;

/* Of some rows of adjacent columns, as words: the two least ranks in each, and the first row that has the least. */
typedef struct leaders {
  _Alignas(WIDEST_VECTOR) char best[WIDEST_VECTOR], second[WIDEST_VECTOR], row[WIDEST_VECTOR];
} leaders;

/* For words of one size. Counts are positive. */
typedef struct word_sorter {
  /* Puts at least the `wanted` least words in order at the start, and turns them back into keys by `code`. */
  void (*sort)(char *words, i64 count, i64 wanted, const key_code *code);

  /* Merges two adjacent sorted runs into `out`, and turns them back likewise. Their sizes are multiples of
     MERGED_BYTES, and the second may be empty. */
  void (*merge)(char *out, const char *words, i64 first_bytes, i64 bytes, const key_code *code);

  /* Turns keys of a word's size into words that `sort` can turn back, unless there are equal keys with different bits
     among them: then it says false, and `keys` are intact even if they are `words`. */
  bool (*encode)(char *words, const char *keys, i64 count, const key_code *code);

  rank_range (*rank)(char *ranks, const char *keys, i64 count, const key_code *code);

  /* Words of 4 or 8 bytes that hold (rank - low) >> dropped above each one's index. */
  void (*pack[2])(char *words, const char *ranks, i64 count, i64 low, int dropped, int index_bits);

  /* The stable order of each of `count` adjacent segments of at most TINY_SORT ranks, as indices into `ranks`. */
  void (*order_tiny)(u32 *order, const char *ranks, const u32 *bounds, i64 count);

  /* Says whether all are in one bucket. */
  bool (*find_buckets)(u32 *buckets, const char *ranks, i64 count, const bucket_map *map);

  /* The least of each column of a matrix, which is a multiple of WIDEST_VECTOR bytes wide. */
  void (*find_least)(char *least, const char *ranks, i64 rows, i64 columns);

  /* Takes a dense matrix of ranks, as the rows from `first` on, into every `step`-th of `out`. Row 0 starts anew. */
  void (*find_leaders)(leaders *out, i64 step, const char *ranks, i64 first, i64 rows, i64 columns);

  /* The rising indices of the ranks up to `limit`, and their number. Once it has `enough`, it may leave out those that
     equal `limit`. */
  i64 (*list_up_to)(u32 *indices, const char *ranks, i64 count, i64 limit, i64 enough);
} word_sorter;

typedef struct sorters {
  word_sorter words[2]; /* of 4 and 8 bytes */

  /* For elements of 2^i bytes. What does not fill its lines stays in the dealer. */
  void (*deal[4])(dealer *d, const char *in, const u32 *buckets, i64 count);
} sorters;

INLINE i64 word_at(int size, const char *words, i64 index) {
  return size == 4 ? ((const i32 *)words)[index] : ((const i64 *)words)[index];
}

INLINE void set_word(int size, char *words, i64 index, i64 word) {
  if (size == 4) {
    ((i32 *)words)[index] = (i32)word;
  } else {
    ((i64 *)words)[index] = word;
  }
}

INLINE i64 greatest_word(int size) { return size == 4 ? INT32_MAX : INT64_MAX; }

/* A place in the i-th stretch of `step` elements. The golden ratio keeps it out of step with any pattern. */
INLINE i64 sample_place(i64 i, i64 step) {
  return i * step + (i64)((u64)((u32)(i + 1) * 0x9e3779b9u) * (u64)lesser(step, UINT32_MAX) >> 32);
}

#endif
