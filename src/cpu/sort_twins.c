/* Twins are equal keys that may differ in their bits: zeros, and NaNs. One -0 in a long row should not cost it the
   plain sort of words, so while twins are few they wait in the seat, in their order, and then take their places back.
 */
#include "cpu/sort.h"

INLINE u64 key_bits(int size, const char *keys, i64 i) {
  return (u64)word_at(size, keys, i) & ~0ull >> (64 - 8 * size);
}

/* Without a branch, so that loops over it become vectors. Zero wraps round to the top. */
INLINE bool is_twin(int size, const key_code *code, u64 bits) {
  if (size == 4) return (u32)((bits & code->magnitude) - 1) >= (u32)code->infinity;
  return (bits & code->magnitude) - 1 >= code->infinity;
}

INLINE bool has_twin(int size, const key_code *code, const char *keys, i64 count) {
  const key_code own = *code;
  u32 found = 0;
  for (i64 i = 0; i < count; i++) found |= is_twin(size, &own, key_bits(size, keys, i));
  return found;
}

/* Says how many there are, or -1 if they are more than `room`. */
INLINE i64 collect_twins(int size, const key_code *code, const sort_span *span, char *twins, i64 room) {
  i64 found = 0;
  for (i64 first = 0; first < span->count; first += SORT_BLOCK) {
    const char *keys = span->keys.from + first * size;
    i64 count = lesser(span->count - first, SORT_BLOCK);
    if (count == SORT_BLOCK && !has_twin(size, code, keys, SORT_BLOCK)) continue;
    for (i64 i = 0; i < count; i++) {
      if (!is_twin(size, code, key_bits(size, keys, i))) continue;
      if (found == room) return -1;
      memcpy(twins + found++ * size, keys + i * size, (size_t)size);
    }
  }
  return found;
}

/* Each twin becomes the +0 or the quiet NaN that stands for its kind. */
static void encode_as_plain(const sort_job *job, const sort_span *span) {
  const key_code *code = &job->code;
  for (i64 first = 0; first < span->count; first += SORT_BLOCK) {
    const char *keys = span->keys.from + first * code->size;
    char *words = span->keys.out + first * code->size;
    i64 count = lesser(span->count - first, SORT_BLOCK);
    if (job->sorter->encode(words, keys, count, code)) continue;
    for (i64 i = 0; i < count; i++) {
      u64 bits = key_bits(code->size, keys, i), stand_in = bits & code->magnitude ? code->quiet_nan : 0;
      set_word(code->size, words, i, (i64)(is_twin(code->size, code, bits) ? stand_in : bits));
    }
    job->sorter->encode(words, words, count, code);
  }
}

/* Where the zeros begin in sorted keys. */
static i64 first_zero(const key_code *code, const char *keys, i64 count) {
  i64 low = 0;
  for (i64 high = count; low < high;) {
    i64 middle = low + (high - low) / 2, word = word_at(code->size, keys, middle);
    if (code->flip ? word > 0 : word < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

bool sort_around_twins(const sort_job *job, const sort_span *span, char *seat) {
  const key_code *code = &job->code;
  const int size = code->size;
  i64 room = job->seat_bytes / size, nans = 0;
  i64 twins = size == 4 ? collect_twins(4, code, span, seat, room) : collect_twins(8, code, span, seat, room);
  if (twins < 0) return false;
  encode_as_plain(job, span);
  job->sorter->sort(span->keys.out, span->count, span->count, code);

  for (i64 i = 0; i < twins; i++) nans += (key_bits(size, seat, i) & code->magnitude) != 0;
  i64 next_zero = first_zero(code, span->keys.out, span->count), next_nan = code->flip ? 0 : span->count - nans;
  for (i64 i = 0; i < twins; i++) {
    i64 *next = key_bits(size, seat, i) & code->magnitude ? &next_nan : &next_zero;
    memcpy(span->keys.out + (*next)++ * size, seat + i * size, (size_t)size);
  }
  return true;
}
