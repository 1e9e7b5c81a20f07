/* The kernels of one instruction set that test or place each element: for select, runs and histogram. They read dense
   arrays. A mark is one bit for an element, from bit 0 of word 0 up; the rest of the last word is zero. */
#ifndef SB_CPU_CLASSIFIERS_H
#define SB_CPU_CLASSIFIERS_H

#include "cpu/kernels.h"
#include "element/bins.h"

enum { WORD_MARKS = 64 };

INLINE i64 words_for(i64 marks) { return (marks + WORD_MARKS - 1) / WORD_MARKS; }

/* Marks some of `count` elements, and says how many. */
typedef i64 marker(u64 *marks, const char *in, i64 count);

/* Copies the marked elements of `words` whole words, and says how many. May write a vector beyond them. */
typedef i64 compactor(char *out, const char *in, const u64 *marks, i64 words);

/* Gives each element its bin, or b->count if it has none. May write a vector beyond them. */
typedef void bin_finder(u32 *bins, const char *in, i64 count, const binning *b);

/* What bincount must know of its input besides the bins. */
typedef struct value_range {
  i64 largest; /* at most INT64_MAX; negative if all are */
  bool has_negative;
} value_range;

/* The same for BINS_OF_VALUES. */
typedef value_range value_binner(u32 *bins, const char *in, i64 count, u32 bin_count);

typedef struct classifiers {
  marker *mark_nonzero[TYPE_COUNT];
  marker *mark_changes[TYPE_COUNT]; /* where the next element has another value; so it reads one more */

  i64 (*count_marks)(const u64 *marks, i64 words);

  /* The rising positions of up to 2^16 marks, and their number. May write 8 beyond them. */
  i64 (*list_marks)(u16 *places, const u64 *marks, i64 words);

  /* For elements of 2^i bytes; NULL where going by the list is as fast. */
  compactor *compact[4];

  /* For BINS_EVEN. `bin_f32_narrowly` computes in f32, so it needs bins whose edges are exact there. */
  bin_finder *bin_f32, *bin_f32_narrowly, *bin_f64;
  value_binner *bin_values[TYPE_COUNT]; /* for integers of 4 and 8 bytes */

  /* An f64 for each 64-bit integer that has the same bin, or lack of one, among edges that end at `high`. May write
     a vector beyond them. */
  void (*sample_integers)(char *samples, const char *in, i64 count, bool is_signed, f64 high);

  /* Gives the bin `none` to each f64 sample that is NaN, or outside the two bounds. */
  void (*drop_outside)(u32 *bins, const char *samples, i64 count, f64 least, f64 greatest, u32 none);

  /* Keeps, in order, the bins below `limit` with (bin & mask) == wanted, and says how many. */
  i64 (*keep_bins)(u32 *bins, i64 count, u32 limit, u32 mask, u32 wanted);
} classifiers;

#endif
