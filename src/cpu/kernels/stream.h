/* A copy that writes past the cache, which saves reading each line of the output before it is overwritten. */
#ifndef SB_CPU_KERNELS_STREAM_H
#define SB_CPU_KERNELS_STREAM_H

#include "cpu/kernels/intrinsics.h"

/* The ends are streamed too: the processor then merges them with the neighbouring run's, where
   an ordinary store would fetch the line. */
INLINE void stream_edge(char *out, const char *in, i64 done, i64 end) {
  while (done < end) {
    uintptr_t address = (uintptr_t)(out + done);
    if (address % 16 == 0 && end - done >= 16) {
      stream_16_bytes(out + done, in + done);
      done += 16;
    } else {
      stream_4_bytes(out + done, in + done);
      done += 4;
    }
  }
}

INLINE void stream_words(char *out, const char *in, i64 bytes) {
  i64 done = lesser(bytes, (i64)(-(uintptr_t)out % VECTOR_BYTES));
  stream_edge(out, in, 0, done);
  for (; done + VECTOR_BYTES <= bytes; done += VECTOR_BYTES) stream_vector(out + done, load(in + done));
  stream_edge(out, in, done, bytes);
}

/* An end within a word cannot be streamed, and a line that gets both kinds of store is slow. So its whole line is
   fetched meanwhile. */
static void stream(char *out, const char *in, i64 bytes) {
  const uintptr_t begin = (uintptr_t)out, end = begin + (uintptr_t)bytes;
  const i64 head = begin % 4 ? lesser(bytes, (i64)(-begin % CACHE_LINE)) : 0;
  const i64 tail = end % 4 ? lesser(bytes - head, (i64)(end % CACHE_LINE)) : 0;
  if (head) prefetch(out);
  if (tail) prefetch(out + bytes - 1);
  stream_words(out + head, in + head, bytes - head - tail);
  if (head) memcpy(out, in, (size_t)head);
  if (tail) memcpy(out + bytes - tail, in + bytes - tail, (size_t)tail);
}

/* Streams whole vectors to a run that is aligned only to a word. Each is rotated, so that it ends one aligned vector
   and begins the next. That keeps the stores among the arithmetic, where a copy from a buffer would wait for memory. */
typedef struct shifter {
  vec sources, is_held, held;
  int skew; /* of the run, from an aligned address */
} shifter;

/* These two are not inlined, so that a shifter stays in memory and leaves the registers to its kernel. */
static __attribute__((noinline, unused)) void open_shifter(shifter *s, const char *out) {
  s->skew = (int)((uintptr_t)out % VECTOR_BYTES);
  s->sources = (vec){EACH_WORD(WORD_NUMBER, (u32)(VECTOR_WORDS - s->skew / 4))} % VECTOR_WORDS;
  s->is_held = words_before(s->skew / 4, 0);
  s->held = (vec){0};
}

static __attribute__((noinline, unused)) void close_shifter(const shifter *s, char *end) {
  stream_edge(end - s->skew, (const char *)&s->held, 0, s->skew);
}

/* A group of vectors that belong at `out`. Those with `is_first` begin the run. */
INLINE void shift_out(shifter *s, char *out, const vec *x, bool is_first) {
  const vec sources = s->sources, is_held = s->is_held;
  vec held = s->held;
  out -= s->skew;
  UNROLLED for (i64 j = 0; j < GROUP; j++) {
    const vec rotated = permute(x[j], sources);
    if (j || !is_first) {
      stream_vector(out + j * VECTOR_BYTES, choose(is_held, held, rotated));
    } else {
      s->held = rotated;
      for (int at = s->skew; at < VECTOR_BYTES; at += 4) stream_4_bytes(out + at, (const char *)&s->held + at);
    }
    held = rotated;
  }
  s->held = held;
}

#endif
