#include "cpu/mark_table.h"

#include <string.h>

enum { COUNTED_WORDS = 16 };

static void keep_chunk(const void *argument, marked_chunk *c) {
  const mark_table *t = argument;
  const i64 first = c->first / WORD_MARKS, words = words_for(c->length);
  memcpy(t->marks + first, c->marks, (size_t)words * sizeof(u64));
  for (i64 w = 0, count = c->before.count; w < words; w += COUNTED_WORDS) {
    if ((first + w) % COUNTED_WORDS == 0) t->counts[(first + w) / COUNTED_WORDS] = count;
    count += t->classifiers->count_marks(c->marks + w, lesser(COUNTED_WORDS, words - w));
  }
}

sb_status make_mark_table(sb_context *ctx, const strand *flags, mark_table *t) {
  const i64 words = words_for(flags->length), counts = divide_up(words, COUNTED_WORDS);
  void *scratch = NULL;
  TRY(take_scratch(ctx, (size_t)(words + 1 + counts) * sizeof(u64), &scratch));
  *t = (mark_table){cpu_of(ctx)->kernels->classifiers, scratch, (i64 *)scratch + words + 1};
  if (!ctx->dry) t->marks[words] = 0; /* for read_marks */
  mark_total total;
  TRY(mark_in_chunks(ctx, &(marking){.in = *flags, .use = keep_chunk, .job = t}, &total));
  t->total = total.count;
  return SB_OK;
}

i64 marks_before(const mark_table *t, i64 position) {
  if (!position) return 0;
  const i64 word = (position - 1) / WORD_MARKS, whole = word % COUNTED_WORDS;
  const u64 last = t->marks[word] << ((word + 1) * WORD_MARKS - position);
  return t->counts[word / COUNTED_WORDS] + t->classifiers->count_marks(t->marks + word - whole, whole) +
         __builtin_popcountll(last);
}

void read_marks(const mark_table *t, i64 first, i64 length, marked_chunk *c) {
  const u64 *restrict from = t->marks + first / WORD_MARKS;
  const i64 words = words_for(length), shift = first % WORD_MARKS;
  for (i64 w = 0; w < words; w++) c->marks[w] = from[w] >> shift | from[w + 1] << 1 << (WORD_MARKS - 1 - shift);
  c->marks[words - 1] &= ~0ull >> (words * WORD_MARKS - length);
  c->first = first;
  c->length = length;
  c->marked = t->classifiers->count_marks(c->marks, words);
}
