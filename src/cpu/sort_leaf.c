/* Sorting what fits in a thread's cache. Each rank is packed with its index into a word, so any sort of the words is
   stable, and the keys and values are then picked by index with all their bits. */
#include "cpu/sort.h"

INLINE void pick_sized(size_t size, char *restrict out, const char *restrict in, index_list indices, i64 count) {
  for (i64 i = 0; i < count; i++)
    memcpy(out + i * size, in + (indices.numbers[i * indices.step] & indices.mask) * size, size);
}

void pick_elements(int size, char *out, const char *in, index_list indices, i64 count) {
  switch (size) {
    case 1: pick_sized(1, out, in, indices, count); break;
    case 2: pick_sized(2, out, in, indices, count); break;
    case 4: pick_sized(4, out, in, indices, count); break;
    default: pick_sized(8, out, in, indices, count);
  }
}

void pick_positions(int size, char *out, i64 first, index_list indices, i64 count) {
  if (size == 4) {
    for (i64 i = 0; i < count; i++) set_word(4, out, i, first + (indices.numbers[i * indices.step] & indices.mask));
  } else {
    for (i64 i = 0; i < count; i++) set_word(8, out, i, first + (indices.numbers[i * indices.step] & indices.mask));
  }
}

void count_positions(int size, char *out, i64 first, i64 count) {
  if (size == 4) {
    for (i64 i = 0; i < count; i++) set_word(4, out, i, first + i);
  } else {
    for (i64 i = 0; i < count; i++) set_word(8, out, i, first + i);
  }
}

static void pick_array(int size, const sort_array *a, const sort_span *span, index_list order, i64 count, char *spare) {
  if (!a->out) return;
  if (!a->from) {
    pick_positions(size, a->out, span->position, order, count);
    return;
  }
  const char *from = a->from == a->out ? memcpy(spare, a->from, (size_t)(span->count * size)) : a->from;
  pick_elements(size, a->out, from, order, count);
}

bool sort_as_words(const sort_job *job, const sort_span *span, char *seat) {
  const sort_array *keys = &span->keys;
  char *words = span->wanted == span->count ? keys->out : span->count <= job->leaf ? seat : keys->spare[0];
  if (!job->sorter->encode(words, keys->from, span->count, &job->code)) {
    return words == keys->out && sort_around_twins(job, span, seat);
  }
  job->sorter->sort(words, span->count, span->wanted, &job->code);
  if (words != keys->out) memcpy(keys->out, words, (size_t)(span->wanted * job->code.size));
  return true;
}

/* Words that hold the top bits of ranks, above their indices. */
typedef struct packed_ranks {
  char *words;
  const char *ranks;
  i64 low;
  int word_size, index_bits, dropped;
} packed_ranks;

/* Orders words that are equal but for their indices by the bits that were dropped. Only the indices stay valid. */
static void break_tie(const sort_job *job, const packed_ranks *p, i64 first, i64 count) {
  i64 widened[ROUGH_SORT], *words = p->word_size == 8 ? (i64 *)p->words + first : widened;
  bool is_sorted = true;
  for (i64 i = 0; i < count; i++) {
    i64 index = word_at(p->word_size, p->words, first + i) & ((1 << p->index_bits) - 1);
    u64 rest = ((u64)word_at(job->rank_size, p->ranks, index) - (u64)p->low) & ((1ull << p->dropped) - 1);
    words[i] = (i64)(rest << p->index_bits) | index;
    is_sorted &= !i || words[i - 1] < words[i];
  }
  if (is_sorted) return;
  job->cpu->kernels->sorters->words[1].sort((char *)words, count, count, &PLAIN_WORDS);
  for (i64 i = 0; words == widened && i < count; i++) set_word(4, p->words, first + i, words[i]);
}

INLINE void break_ties(int word_size, const sort_job *job, const packed_ranks *p, i64 count, i64 wanted) {
  const char *words = p->words;
  const u64 indices = 1ull << p->index_bits;
  for (i64 first = 0, last = lesser(wanted, count - 1); first < last; first++) {
    i64 word = word_at(word_size, words, first), end = first + 1;
    if (__builtin_expect((u64)(word ^ word_at(word_size, words, end)) >= indices, 1)) continue;
    while (end < count && (u64)(word ^ word_at(word_size, words, end)) < indices) end++;
    break_tie(job, p, first, end - first);
    first = end - 1;
  }
}

static index_list find_order(const sort_job *job, const sort_span *span, char *ranks, char *words) {
  const i64 count = span->count;
  rank_range range = job->sorter->rank(ranks, span->keys.from, count, &job->code);
  u64 spread = ((u64)range.high - (u64)range.low) >> job->code.shift;
  int index_bits = log_up(count), bits = index_bits + (spread ? bit_length((i64)spread) : 0);
  int word_size = bits <= 32 || count <= ROUGH_SORT ? 4 : 8, excess = (int)greater(bits - 8 * word_size, 0);
  packed_ranks p = {words, ranks, range.low, word_size, index_bits, job->code.shift + excess};
  job->sorter->pack[word_size / 8](words, ranks, count, range.low, p.dropped, index_bits);
  const word_sorter *sorter = &job->cpu->kernels->sorters->words[word_size / 8];
  if (spread) sorter->sort(words, count, excess ? count : span->wanted, &PLAIN_WORDS);
  if (excess && word_size == 4) break_ties(4, job, &p, count, span->wanted);
  if (excess && word_size == 8) break_ties(8, job, &p, count, span->wanted);
  return (index_list){(const u32 *)words, word_size / 4, (1u << index_bits) - 1};
}

void sort_leaf(const sort_job *job, const sort_span *span, char *seat) {
  index_list order = find_order(job, span, seat, seat + leaf_array_bytes(span->count));
  pick_array(job->code.size, &span->keys, span, order, span->wanted, seat);
  pick_array(job->value_size, &span->values, span, order, span->wanted, seat);
}

void sort_tiny(const sort_job *job, const sort_span *span, const u32 *bounds, i64 count, bool are_rows) {
  _Alignas(CACHE_LINE) char ranks[(SORT_BLOCK + SORT_SLACK) * sizeof(i64)];
  u32 order[SORT_BLOCK], in_row[SORT_BLOCK];
  job->sorter->rank(ranks, span->keys.from, span->count, &job->code);
  job->sorter->order_tiny(order, ranks, bounds, count);
  bool counts_in_rows = are_rows && span->values.out && !span->values.from;
  i64 kept = span->count;
  if (counts_in_rows || (are_rows && span->wanted < bounds[1])) {
    kept = 0;
    for (i64 row = 0; row < count; row++) {
      for (i64 i = 0; i < span->wanted; i++, kept++) {
        order[kept] = order[bounds[row] + i];
        in_row[kept] = order[kept] - bounds[row];
      }
    }
  }
  pick_array(job->code.size, &span->keys, span, (index_list){order, 1, ~0u}, kept, ranks);
  pick_array(job->value_size, &span->values, span, (index_list){counts_in_rows ? in_row : order, 1, ~0u}, kept, ranks);
}
