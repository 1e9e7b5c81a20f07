/* The store step of scan and reduce. */
#ifndef SB_KERNELS_STORE_H
#define SB_KERNELS_STORE_H

#include "gpu/kernels/load.h"

#define OUT_STEP(a) step_of(&(a)->out, OUT_WAY, OUT_SIZE)

INLINE run output_run(const line_arguments *a, tile t, run first, int j) {
  return run_after(a, &a->out, OUT_STEP(a), t, first, j);
}

/* One position of this thread's WIDE lines. */
INLINE void store_across(const line_arguments *a, bool wanted, char *at, const datum *results) {
  if (OUT_MOVE == MOVE_ACROSS) {
    u32 words[WORDS_OF(WIDE * OUT_SIZE)] = {0};
    EACH (w, WIDE) pack_datum(words, w, OUT_SIZE, results[w]);
    store_pack_if(wanted, at, words, WIDE * OUT_SIZE, VECTOR_BYTES, STORE_HINT);
  } else {
    EACH (w, WIDE) store_datum_if(wanted, at + w * a->out.inner, results[w]);
  }
}

/* With `has_first`, position 0 of each line gets `first` in place of its accumulator. */
typedef struct outcome {
  const accumulator *x;
  bool has_first;
  datum first;
} outcome;

INLINE datum result_at(const outcome *o, run r, int j, int k, int w) {
  bool may_be_first = k == 0 || (SKEWED && j == 0);
  return o->has_first && may_be_first && r.position + k == 0 ? o->first : result_of(o->x[ITEM(j, k, w)]);
}

INLINE void store_along(const line_arguments *a, const outcome *o, run r, int j) {
  EACH (w, WIDE) {
    u32 words[WORDS_OF(RUN * OUT_SIZE)] = {0};
    EACH (k, RUN) pack_datum(words, PLACE_ALONG(OUT_MOVE, k), OUT_SIZE, result_at(o, r, j, k, w));
    char *at = VECTOR_ALONG(OUT_MOVE, r.at, OUT_SIZE) + w * a->out.inner;
    if (is_whole(r)) store_pack(at, words, RUN * OUT_SIZE, VECTOR_BYTES, STORE_HINT);
  }
}

/* Whether the tile is to write the element at `at`, of the thread's line w. The outer strips own all that lies beyond.
 */
INLINE bool owns(const line_arguments *a, tile t, int w, const char *at) {
  u32 before = t.strip ? 0 : SECTOR_BYTES, after = t.strip + 1 < a->strips.value ? 0 : SECTOR_BYTES;
  u32 sector = before + place_in_strip(first_column() + w) * OUT_SIZE - (u32)(u64)at % SECTOR_BYTES;
  return !OVERLAP || sector < before + (COLUMNS - OVERLAP) * OUT_SIZE + after;
}

/* The first `most` positions of a run, as far as they exist. */
INLINE void store_rows(const line_arguments *a, tile t, const outcome *o, run r, int j, int most) {
  EACH (k, most) {
    datum results[WIDE];
    EACH (w, WIDE) results[w] = result_at(o, r, j, k, w);
    char *at = r.at + k * OUT_STEP(a);
    store_across(a, has_row(r, k) & owns(a, t, 0, at), at, results);
  }
}

INLINE void store_tile(const line_arguments *a, tile t, const outcome *o, staging *stage) {
  run first = run_from(a, &a->out, OUT_STEP(a), t, 0, 0);
#if OUT_MOVE == MOVE_STAGED
  piece p = piece_of(a, &a->out, OUT_STEP(a), t, OUT);
  sync_warp();
  EACH (j, RUNS) {
    run r = output_run(a, t, first, j);
    if (SHORT && RUN >= 8 && r.rows <= 0) continue;
    EACH (k, RUN) put_staged(stage, p, r, k, OUT_STEP(a), result_at(o, r, j, k, 0));
  }
  store_piece(stage, p, OUT);
#elif SPREAD
  EACH (w, WIDE) {
    run r = w ? run_from(a, &a->out, a->out.axis, t, 0, w) : first;
    EACH (k, RUN) {
      char *at = r.at + k * a->out.axis;
      store_datum_if((k < r.rows) & owns(a, t, w, at), at, result_at(o, r, 0, k, w));
    }
  }
#elif IS_ALONG(OUT_MOVE)
  EACH (j, RUNS) store_along(a, o, output_run(a, t, first, j), j);
  if (!SKEWED && a->out.length % RUN == 0) return;
  EACH (j, RUNS) {
    run r = output_run(a, t, first, j);
    if (r.rows > 0 && !is_whole(r)) store_rows(a, t, o, r, j, CUT_ROWS);
  }
#else
  run whole = {first.at, first.position, RUN};
  if (HAS_ONE_RUN && first.rows >= RUN) {
    store_rows(a, t, o, whole, 0, RUN);
  } else if (!HAS_ONE_RUN || first.rows > 0) {
    EACH (j, RUNS) store_rows(a, t, o, output_run(a, t, first, j), j, RUN);
  }
#endif
}

#endif
