/* The load step of scan and reduce: fetch_tile starts the loads, and read_tile turns them into accumulators. */
#ifndef SB_KERNELS_LOAD_H
#define SB_KERNELS_LOAD_H

#include "gpu/kernels/accumulator.h"
#include "gpu/kernels/stage.h"

#define IS_ALONG(move) ((move) == MOVE_FORWARD || (move) == MOVE_BACK)

/* A run's place in its vector, and the vector's address. */
#define PLACE_ALONG(move, k) ((move) == MOVE_BACK ? RUN - 1 - (k) : (k))
#define VECTOR_ALONG(move, at, size) ((move) == MOVE_BACK ? (at) - (RUN - 1) * (size) : (at))

#define IN_PACK (IS_ALONG(IN_MOVE) ? RUN : IN_MOVE == MOVE_ACROSS ? WIDE : 1)
#define IN_PACK_WORDS WORDS_OF(IN_PACK *IN_SIZE)

/* For narrow elements, a choice for each would cost as much as the operator. Where a value of their own type is as good
   as the identity, they are padded a word at a time instead. */
#define ADDS (OP == OP_SUM || OP == OP_OR || OP == OP_XOR)
#define CHOOSES (FINDS_POSITION || ((OP == OP_MIN || OP == OP_MAX) && VALUE == ACCUMULATOR_OF(IN)))
#define PADS_WORDS (IN_SIZE < 4 && (ADDS || CHOOSES) && (IN_MOVE != MOVE_STAGED || SHIFTED))

INLINE u32 padding_word(void) {
  if (!PADS_WORDS) return 0;
  u64 lowest = empty_result(OP == OP_MIN || OP == OP_ARGMIN ? OP_MIN : OP_MAX, IN).low;
  return (u32)(CHOOSES ? lowest : IS_FLOAT(IN) ? sign_bit_of(IN) : 0) * (IN_SIZE == 1 ? 0x01010101u : 0x00010001u);
}

typedef struct fetched {
  run first;
  piece piece;
  u32 words[IN_MOVE == MOVE_STAGED ? 4 * VECTORS_OF(IN) + 1 : ITEMS / IN_PACK * IN_PACK_WORDS];
} fetched;

INLINE u32 *pack_holding(fetched *f, int j, int k, int w) {
  return f->words + (IS_ALONG(IN_MOVE) ? j * WIDE + w : ITEM(j, k, w) / IN_PACK) * IN_PACK_WORDS;
}

INLINE int place_in_pack(int k, int w) {
  return IS_ALONG(IN_MOVE) ? PLACE_ALONG(IN_MOVE, k) : IN_MOVE == MOVE_ACROSS ? w : 0;
}

#define IN_STEP(a) step_of(&(a)->in, IN_WAY, IN_SIZE)

INLINE run input_run(const line_arguments *a, tile t, const fetched *f, int j) {
  return run_after(a, &a->in, IN_STEP(a), t, f->first, j);
}

#define CUT_ROWS (SKEWED ? RUN : RUN - 1) /* those that a cut run may have */

/* Only the runs at a line's ends can be cut, so this stays out of the way of the vector loads. */
INLINE void fetch_cut_runs(const line_arguments *a, tile t, fetched *f) {
  if (!SKEWED && a->in.length % RUN == 0) return;
  EACH (j, RUNS) {
    run r = input_run(a, t, f, j);
    if (r.rows <= 0 || is_whole(r)) continue;
    EACH (k, CUT_ROWS) {
      const char *at = r.at + k * IN_STEP(a);
      EACH (w, WIDE) {
        u32 words[WORDS_OF(IN_SIZE)] = {padding_word()}, *run_words = pack_holding(f, j, k, w);
        int place = place_in_pack(k, w);
        load_input(a, has_row(r, k), words, at + w * a->in.inner, IN_SIZE, ALIGNMENT_OF(IN), HINT_NONE);
        if (PADS_WORDS) run_words[place * IN_SIZE / 4] &= ~((u32)mask_of(IN) << place * IN_SIZE % 4 * 8);
        pack_datum(run_words, place, IN_SIZE, unpack_datum(words, 0, IN_SIZE));
      }
    }
  }
}

/* No hint where a thread or its neighbours come back to the same cache line. */
INLINE void fetch_run(const line_arguments *a, run r, int j, fetched *f) {
#if IS_ALONG(IN_MOVE)
  EACH (w, WIDE) {
    load_input(a, is_whole(r), pack_holding(f, j, 0, w), VECTOR_ALONG(IN_MOVE, r.at, IN_SIZE) + w * a->in.inner,
               RUN * IN_SIZE, VECTOR_BYTES, RUN * IN_SIZE > VECTOR_BYTES ? HINT_NONE : LOAD_HINT);
  }
#else
  EACH (k, RUN) {
    EACH (w, WIDE / IN_PACK) {
      load_input(a, k < r.rows, pack_holding(f, j, k, w), r.at + k * a->in.axis + w * a->in.inner, IN_PACK * IN_SIZE,
                 IN_MOVE == MOVE_ACROSS ? VECTOR_BYTES : ALIGNMENT_OF(IN),
                 IN_MOVE == MOVE_ACROSS ? LOAD_HINT : HINT_NONE);
    }
  }
#endif
}

INLINE void fetch_tile(const line_arguments *a, tile t, fetched *f) {
  EACH (i, sizeof f->words / 4) f->words[i] = IN_MOVE == MOVE_STAGED ? 0 : padding_word();
  f->first = run_from(a, &a->in, IN_STEP(a), t, 0, 0);
#if IN_MOVE == MOVE_STAGED
  f->piece = piece_of(a, &a->in, IN_STEP(a), t, IN);
  load_piece(a, f->words, f->piece, IN);
#elif SPREAD
  EACH (w, WIDE) {
    run r = run_from(a, &a->in, a->in.axis, t, 0, w);
    EACH (k, RUN) {
      load_input(a, k < r.rows, pack_holding(f, 0, k, w), r.at + k * a->in.axis, IN_SIZE, ALIGNMENT_OF(IN), HINT_NONE);
    }
  }
#else
  run whole = {f->first.at, f->first.position, RUN};
  if (HAS_ONE_RUN && f->first.rows >= RUN) {
    fetch_run(a, whole, 0, f);
  } else if (!HAS_ONE_RUN || f->first.rows > 0) {
    EACH (j, RUNS) fetch_run(a, input_run(a, t, f, j), j, f);
  }
  if (IS_ALONG(IN_MOVE)) fetch_cut_runs(a, t, f);
#endif
}

/* What becomes of items past the end of a line. */
enum { END_IGNORED, END_PADDED /* with the identity */, END_ELSEWHERE /* the tile has none */ };

INLINE accumulator item_of(datum e, i64 position, bool exists, int end) {
  return end == END_PADDED && !PADS_WORDS && !exists ? identity() : accumulate(IN, e, position);
}

#if IN_MOVE == MOVE_STAGED
INLINE void read_tile(const line_arguments *a, tile t, fetched *f, staging *stage, int end, accumulator *x) {
  stage_piece(stage, f->words, f->piece, IN);
  EACH (j, RUNS) {
    run r = input_run(a, t, f, j);
    int rows = BRIEF ? f->first.rows : r.rows; /* the same where the line exists, and then runs share their masks */
#if SHIFTED
    u32 words[RUN_WORDS];
    take_staged_run(stage, f->piece, r, words);
    if (PADS_WORDS && end == END_PADDED) pad_run(words, rows, padding_word());
#endif
    EACH (k, RUN) {
#if SHIFTED
      datum e = unpack_datum(words, k, IN_SIZE);
#else
      datum e = take_staged(stage, f->piece, r, k, IN_STEP(a), end == END_ELSEWHERE);
#endif
      const datum zeros = {0}; /* all that a user's operator may meet besides elements */
      if (!PADS && k >= r.rows) e = zeros;
      x[ITEM(j, k, 0)] = item_of(e, r.position + k, k < rows, end);
    }
  }
}

#else
INLINE void read_tile(const line_arguments *a, tile t, fetched *f, staging *stage, int end, accumulator *x) {
  EACH (j, RUNS) {
    run r = input_run(a, t, f, j);
    EACH (k, RUN) {
      EACH (w, WIDE) {
        datum e = unpack_datum(pack_holding(f, j, k, w), place_in_pack(k, w), IN_SIZE);
        x[ITEM(j, k, w)] = item_of(e, r.position + k, k < r.rows, end);
        if (SKEWED && !PADS_WORDS && k < r.early) x[ITEM(j, k, w)] = identity();
      }
    }
  }
}
#endif

#endif
