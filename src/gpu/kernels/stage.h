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

typedef struct __attribute__((aligned(VECTOR_BYTES))) staging {
  char bytes[WARPS][(LANES * VECTORS_FOR(STAGED_SIZE) + 1) * VECTOR_BYTES];
} staging;

/* Offsets count from `body`, the piece's first aligned address, so those of its head are negative. */
typedef struct piece {
  char *body;
  int vectors;
  int edge; /* the offset of this lane's grain of the head or the tail */
  bool has_edge;
} piece;

INLINE piece piece_of(const line_arguments *a, const line_side *side, tile t, int type) {
  spot first = spot_of(a, t, warp_in_tile() * WARP_ROWS, 0);
  int rows = GREATER(LESSER(rows_from(side, first), WARP_ROWS), 0);
  int bytes = rows * BYTES_OF(type) * (LINES == LINES_NARROW ? (int)a->inner.value : 1);
  if (!joins(a, WARP_ROWS / 2)) bytes *= (int)LESSER(a->strips.value - first.strip, (u64)WARP_ROWS >> a->span_log);
  char *begin = line_start(side, first) + (first.position + (side->axis < 0 ? rows - 1 : 0)) * side->axis;
  int head = (int)(-(u64)begin % VECTOR_BYTES), lane = (int)lane_index();
  piece p;
  p.body = begin + head;
  p.vectors = GREATER(bytes - head, 0) / VECTOR_BYTES;
  p.edge = lane % VECTOR_BYTES * GRAIN_OF(type) + (lane < VECTOR_BYTES ? -head : p.vectors * VECTOR_BYTES);
  p.has_edge = lane < 2 * VECTOR_BYTES && p.edge < bytes - head && (lane >= VECTOR_BYTES || p.edge < 0);
  return p;
}

INLINE char *staged(staging *stage, int offset) { return stage->bytes[warp_index()] + VECTOR_BYTES + offset; }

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

INLINE int offset_in_piece(piece p, run r, int k, i64 step) { return (int)(r.at - p.body) + k * (int)step; }

/* Zero unless it `exists`. */
INLINE datum take_staged(staging *stage, int offset, bool exists) {
  u32 words[DATUM_WORDS] = {0};
  if (exists) load_shared_pack(words, staged(stage, offset), IN_SIZE, ALIGNMENT_OF(IN));
  return unpack_datum(words, 0, IN_SIZE);
}

#if SHIFTED
#define RUN_WORDS (RUN * IN_SIZE / 4)

/* Without ANEW, AMD's compiler would keep the words in memory. */
INLINE u32 shifted_word(const u32 *pair, int bytes) { return (u32)((pair[0] | (u64)ANEW(pair[1]) << 32) >> 8 * bytes); }

/* A run of narrow elements at rising addresses, from the aligned words around it. Past its `rows` comes `padding`. */
INLINE void take_staged_run(staging *stage, int offset, int rows, u32 padding, u32 *words) {
  u32 around[RUN_WORDS + 1] = {0};
  int skew = offset & 3, bytes = rows * IN_SIZE;
  if (!SHORT && rows >= RUN) {
    EACH (i, RUN_WORDS) load_plain(around + i, staged(stage, offset - skew + 4 * i), 4);
    if (skew) load_plain(around + RUN_WORDS, staged(stage, offset - skew + 4 * RUN_WORDS), 4);
    EACH (i, RUN_WORDS) words[i] = shifted_word(around + i, skew);
    return;
  }
  EACH (i, RUN_WORDS + 1) {
    bool is_needed = rows > 0 && 4 * i < skew + LESSER(bytes, 4 * RUN_WORDS);
    if (is_needed) load_plain(around + i, staged(stage, offset - skew + 4 * i), 4);
  }
  EACH (i, RUN_WORDS) {
    u32 absent = (u32)(~(u64)0 << 8 * GREATER(LESSER(bytes - 4 * i, 4), 0));
    words[i] = (shifted_word(around + i, skew) & ~absent) | (padding & absent);
  }
}
#endif

INLINE void put_staged(staging *stage, int offset, datum x, bool exists) {
  u32 words[DATUM_WORDS] = {0};
  pack_datum(words, 0, OUT_SIZE, x);
  if (exists) store_shared_pack(staged(stage, offset), words, OUT_SIZE, ALIGNMENT_OF(OUT));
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
