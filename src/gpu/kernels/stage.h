/* MOVE_STAGED: a warp's elements are one dense piece of memory, at any address. It moves as aligned vectors, and
   threads pick their elements from a copy in shared memory. This serves odd lengths, odd widths and short lines. */
#ifndef SB_KERNELS_STAGE_H
#define SB_KERNELS_STAGE_H

#include "gpu/kernels/datum.h"
#include "gpu/kernels/tile.h"

#define STAGED_SIZE GREATER(IN_MOVE == MOVE_STAGED ? IN_SIZE : 0, OUT_MOVE == MOVE_STAGED ? OUT_SIZE : 0)
#define VECTORS_FOR(size) ((ITEMS * (size) + VECTOR_BYTES - 1) / VECTOR_BYTES) /* a lane's share of a piece */
#define VECTORS_OF(type) VECTORS_FOR(BYTES_OF(type))
#define GRAIN_OF(type) LESSER(ALIGNMENT_OF(type), 4)

/* Runs are read whole, so a cut one may reach into a margin. That in front also holds the piece's head. */
#define BODY_BYTES (LANES * VECTORS_FOR(STAGED_SIZE) * VECTOR_BYTES)
#define FRONT_BYTES \
  ((1 + (IN_MOVE == MOVE_STAGED && IN_WAY < 0 ? WORDS_OF(WORDS_OF(RUN * IN_SIZE)) : 0)) * VECTOR_BYTES)

typedef struct __attribute__((aligned(VECTOR_BYTES))) staging {
  char bytes[WARPS][FRONT_BYTES + BODY_BYTES + SHIFTED * VECTOR_BYTES];
} staging;

/* Offsets count from `body`, the piece's first aligned address, so those of its head are negative. */
typedef struct piece {
  char *body;
  int vectors;
  int edge; /* the offset of this lane's grain of the head or the tail */
  bool has_edge;
} piece;

INLINE piece piece_of(const line_arguments *a, const line_side *side, i64 step, tile t, int type) {
  spot first = spot_of(a, t, warp_in_tile() * WARP_ROWS, 0);
  int rows = GREATER(LESSER(rows_from(side, first), WARP_ROWS), 0);
  int bytes = rows * BYTES_OF(type) * (LINES == LINES_NARROW ? (int)a->inner.value : 1);
  if (!joins(a, WARP_ROWS / 2)) bytes *= (int)LESSER(a->strips.value - first.strip, (u64)WARP_ROWS >> a->span_log);
  char *begin = line_start(side, first) + (first.position + (step < 0 ? rows - 1 : 0)) * step;
  int head = (int)(-(u64)begin % VECTOR_BYTES), lane = (int)lane_index();
  piece p;
  p.body = begin + head;
  p.vectors = GREATER(bytes - head, 0) / VECTOR_BYTES;
  p.edge = lane % VECTOR_BYTES * GRAIN_OF(type) + (lane < VECTOR_BYTES ? -head : p.vectors * VECTOR_BYTES);
  p.has_edge = lane < 2 * VECTOR_BYTES && p.edge < bytes - head && (lane >= VECTOR_BYTES || p.edge < 0);
  return p;
}

INLINE char *staged(staging *stage, int offset) { return stage->bytes[warp_index()] + FRONT_BYTES + offset; }

INLINE int vector_offset(int v) { return (v * LANES + (int)lane_index()) * VECTOR_BYTES; }
INLINE bool has_vector(piece p, int v) { return v * LANES + (int)lane_index() < p.vectors; }

/* `words` gets this lane's vectors, and then its grain of the edges. */
INLINE void load_piece(const line_arguments *a, u32 *words, piece p, int type) {
  EACH (v, VECTORS_OF(type))
    load_input(a, has_vector(p, v), words + 4 * v, p.body + vector_offset(v), VECTOR_BYTES, VECTOR_BYTES, LOAD_HINT);
  load_input(a, p.has_edge, words + 4 * VECTORS_OF(type), p.body + p.edge, GRAIN_OF(type), GRAIN_OF(type), LOAD_HINT);
}

INLINE void stage_piece(staging *stage, const u32 *words, piece p, int type) {
  sync_warp();
  EACH (v, VECTORS_OF(type)) {
    if (has_vector(p, v)) store_plain(staged(stage, vector_offset(v)), words + 4 * v, VECTOR_BYTES);
  }
  if (p.has_edge) store_plain(staged(stage, p.edge), words + 4 * VECTORS_OF(type), GRAIN_OF(type));
  sync_warp();
}

/* From the start of a warp's bytes. A run that does not exist may lie anywhere. */
INLINE u32 place_of_run(piece p, run r) { return (u32)(u64)r.at - (u32)(u64)p.body + FRONT_BYTES; }

INLINE const char *staged_run(staging *stage, piece p, run r) {
  return stage->bytes[warp_index()] + (r.rows > 0 ? place_of_run(p, r) : FRONT_BYTES);
}

/* Position k of a run, or anything if that does not exist. In a whole tile, even a column too many lies in the piece.
 */
INLINE datum take_staged(staging *stage, piece p, run r, int k, i64 step, bool is_whole_tile) {
  u32 words[DATUM_WORDS] = {0}, place = place_of_run(p, r) + k * (u32)step;
  if (!is_whole_tile) {
    place = LESSER(place, FRONT_BYTES + BODY_BYTES - IN_SIZE);
    HIDE_WORD(place);
  }
  const char *at = IN_WAY ? staged_run(stage, p, r) + k * step : stage->bytes[warp_index()] + place;
  load_shared_pack(words, at, IN_SIZE, ALIGNMENT_OF(IN));
  return unpack_datum(words, 0, IN_SIZE);
}

#if SHIFTED
#define RUN_WORDS (RUN * IN_SIZE / 4)

/* Without ANEW, AMD's compiler would keep the words in memory. */
INLINE u32 shifted_word(const u32 *pair, u32 bits) { return (u32)((pair[0] | (u64)ANEW(pair[1]) << 32) >> bits); }

/* A run of narrow elements at rising addresses, from the aligned words around it. */
INLINE void take_staged_run(staging *stage, piece p, run r, u32 *words) {
  u32 around[RUN_WORDS + 1], skew = r.rows > 0 ? place_of_run(p, r) % 4 : 0;
  EACH (i, RUN_WORDS + 1) load_plain(around + i, staged_run(stage, p, r) - skew + 4 * i, 4);
  EACH (i, RUN_WORDS) words[i] = shifted_word(around + i, 8 * skew);
}

INLINE void pad_run(u32 *words, int rows, u32 padding) {
  EACH (i, RUN_WORDS) {
    u32 absent = (u32)(~(u64)0 << LESSER(GREATER(rows * 8 * IN_SIZE - 32 * i, 0), 32));
    words[i] = (words[i] & ~absent) | (padding & absent);
  }
}
#endif

INLINE void put_staged(staging *stage, piece p, run r, int k, i64 step, datum x) {
  u32 words[DATUM_WORDS] = {0};
  pack_datum(words, 0, OUT_SIZE, x);
  char *at = stage->bytes[warp_index()] + (int)place_of_run(p, r) + k * (int)step;
  bool has_place = !SHORT && OUT_WAY > 0; /* even past the end, where it is never sent */
  if (has_place || k < r.rows) store_shared_pack(at, words, OUT_SIZE, ALIGNMENT_OF(OUT));
}

INLINE void store_piece(staging *stage, piece p, int type) {
  u32 words[4];
  sync_warp();
  EACH (v, VECTORS_OF(type)) {
    load_plain(words, staged(stage, vector_offset(v)), VECTOR_BYTES);
    if (has_vector(p, v)) store_global(p.body + vector_offset(v), words, VECTOR_BYTES, STORE_HINT);
  }
  if (!p.has_edge) return;
  load_plain(words, staged(stage, p.edge), GRAIN_OF(type));
  store_global(p.body + p.edge, words, GRAIN_OF(type), HINT_NONE);
}

#endif
