/* Sorting what fits in a thread's cache. Each rank is packed with its index into a word, so any sort of the words is
   stable, and the keys and values are then picked by index with all their bits. */
#include "cpu/sort.h"

enum { TIE_STRETCH = 64 }; /* words that are searched for a tie at once */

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

/* A row's last vector reaches into the next row, whose loads would wait for its store. So no neighbours follow each
   other, and the processor can overlap the rows. */
bool sort_rows_as_words(const sort_job *job, const sort_span *span, i64 rows) {
  enum { ROUNDS = 3 };
  if (!job->sorter->encode(span->keys.out, span->keys.from, span->count, &job->code)) return false;
  for (i64 first = 0; first < ROUNDS; first++) {
    for (i64 row = first; row < rows; row += ROUNDS)
      job->sorter->sort(span->keys.out + row * span->wanted * job->code.size, span->wanted, span->wanted, &job->code);
  }
  return true;
}

/* Words that hold the top bits of ranks, above their indices. */
typedef struct packed_ranks {
  char *words;
  const char *ranks;
  i64 low;
  int word_size, index_bits, dropped;
} packed_ranks;

INLINE i64 index_at(int word_size, const packed_ranks *p, i64 place) {
  return word_at(word_size, p->words, place) & ((1 << p->index_bits) - 1);
}

/* Words that are equal but for their indices are a tie. */
INLINE bool is_tied(int word_size, const packed_ranks *p, i64 a, i64 b) {
  return !((u64)(word_at(word_size, p->words, a) ^ word_at(word_size, p->words, b)) >> p->index_bits);
}

/* With the word before, from `first` up to `end`. Without a comparison, so that any instruction set has its vectors. */
INLINE bool has_tie(int word_size, const packed_ranks *p, i64 first, i64 end) {
  const u32 *narrow = (const u32 *)p->words;
  const u64 *wide = (const u64 *)p->words;
  u32 narrow_signs = 0;
  u64 wide_signs = 0;
  for (i64 i = first; word_size == 4 && i < end; i++)
    narrow_signs |= ((narrow[i - 1] ^ narrow[i]) >> p->index_bits) - 1;
  for (i64 i = first; word_size == 8 && i < end; i++) wide_signs |= ((wide[i - 1] ^ wide[i]) >> p->index_bits) - 1;
  return narrow_signs >> 31 | wide_signs >> 63;
}

/* Orders the tie around `place` by the bits that were dropped, and says where it ends. Only its indices stay valid. */
static i64 break_tie(const sort_job *job, const packed_ranks *p, i64 settled, i64 place, i64 count) {
  i64 first = place - 1, end = place + 1;
  while (first > settled && is_tied(p->word_size, p, first - 1, place)) first--;
  while (end < count && is_tied(p->word_size, p, end, place)) end++;
  i64 widened[ROUGH_SORT], *words = p->word_size == 8 ? (i64 *)p->words + first : widened;
  for (i64 i = 0; i < end - first; i++) {
    i64 index = index_at(p->word_size, p, first + i);
    u64 rest = ((u64)word_at(job->rank_size, p->ranks, index) - (u64)p->low) & ((1ull << p->dropped) - 1);
    words[i] = (i64)(rest << p->index_bits) | index;
  }
  job->cpu->kernels->sorters->words[1].sort((char *)words, end - first, end - first, &PLAIN_WORDS);
  for (i64 i = 0; words == widened && i < end - first; i++) set_word(4, p->words, first + i, words[i]);
  return end;
}

/* The first place from `first` up to `end` whose whole rank is less than the one before, or `end`. */
INLINE i64 find_fall(int rank_size, int word_size, const packed_ranks *p, i64 first, i64 end) {
  for (i64 before = word_at(rank_size, p->ranks, index_at(word_size, p, first - 1)); first < end; first++) {
    const i64 rank = word_at(rank_size, p->ranks, index_at(word_size, p, first));
    if (rank < before) break;
    before = rank;
  }
  return first;
}

/* Most ties are of equal keys, which are in order already. So no branch depends on where a tie ends. */
INLINE void break_ties(int word_size, const sort_job *job, const packed_ranks *p, i64 count, i64 wanted) {
  for (i64 place = 1, settled = 0; place < count;) {
    if (place >= wanted && (settled >= wanted || !is_tied(word_size, p, wanted - 1, place))) return;
    const i64 end = lesser(place + TIE_STRETCH, count);
    place = !has_tie(word_size, p, place, end) ? end
            : job->rank_size == 4              ? find_fall(4, word_size, p, place, end)
                                               : find_fall(8, word_size, p, place, end);
    if (place == end) continue;
    settled = break_tie(job, p, settled, place, count);
    place = settled + 1;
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
