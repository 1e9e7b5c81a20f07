/* The store step of scan and reduce. */
#ifndef SB_KERNELS_STORE_H
#define SB_KERNELS_STORE_H

#include "gpu/kernels/load.h"

#define OUT_SIZE SIZE_OF(OUT)

/* One position of this thread's WIDE lines. */
INLINE void store_across(const line_arguments *a, char *at, const element *results) {
  if (OUT_MOVE == MOVE_ACROSS) {
    u32 words[WORDS_OF(WIDE * OUT_SIZE)] = {0};
    EACH (w, WIDE) pack(words, w, OUT_SIZE, results[w]);
    store_pack(at, words, WIDE * OUT_SIZE, VECTOR_BYTES, HINT_ONCE);
  } else {
    EACH (w, WIDE) store_element(at + w * a->out.inner, OUT, results[w]);
  }
}

/* `results` are those of one run, in the order of ITEM. */
INLINE void store_run(const line_arguments *a, run r, const element *results) {
  if (IS_ALONG(OUT_MOVE) && r.rows >= RUN) {
    EACH (w, WIDE) {
      u32 words[WORDS_OF(RUN * OUT_SIZE)] = {0};
      EACH (k, RUN) pack(words, PLACE_ALONG(OUT_MOVE, k), OUT_SIZE, results[ITEM(0, k, w)]);
      store_pack(VECTOR_ALONG(OUT_MOVE, r.at, OUT_SIZE) + w * a->out.inner, words, RUN * OUT_SIZE, VECTOR_BYTES,
                 HINT_ONCE);
    }
  } else if (r.rows > 0) {
    EACH (k, RUN) {
      if (k < r.rows) store_across(a, r.at + k * step_of(&a->out, OUT_MOVE, OUT_SIZE), results + ITEM(0, k, 0));
    }
  }
}

/* With `has_first`, position 0 of each line gets `first` in place of its accumulator. */
INLINE void store_tile(const line_arguments *a, tile t, const accumulator *x, bool has_first, element first,
                       staging *stage) {
#if OUT_MOVE == MOVE_STAGED
  piece p = piece_of(a, &a->out, t, OUT_SIZE);
  sync_warp();
#endif
  EACH (j, RUNS) {
    run r = run_of(a, &a->out, step_of(&a->out, OUT_MOVE, OUT_SIZE), t, j);
    element results[RUN * WIDE];
    EACH (i, RUN * WIDE) results[i] = has_first && i < WIDE && r.position == 0 ? first : result_of(x[ITEM(j, 0, i)]);
#if OUT_MOVE == MOVE_STAGED
    EACH (k, RUN) {
      if (k < r.rows) put_staged(stage, (int)(r.at - p.body) + k * (int)a->out.axis, OUT_SIZE, results[k]);
    }
#else
    store_run(a, r, results);
#endif
  }
#if OUT_MOVE == MOVE_STAGED
  store_piece(stage, p, OUT_SIZE);
#endif
}

#endif
