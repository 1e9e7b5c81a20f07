/* MOVE_STAGED: a warp's elements are one dense piece of memory, at any address. It moves as aligned vectors, and
   threads pick their elements from a copy in shared memory. This serves odd lengths, odd widths and short lines. */
#ifndef SB_KERNELS_STAGE_H
#define SB_KERNELS_STAGE_H

#include "gpu/kernels/tile.h"

#define STAGED_SIZE GREATER(IN_MOVE == MOVE_STAGED ? SIZE_OF(IN) : 0, OUT_MOVE == MOVE_STAGED ? SIZE_OF(OUT) : 0)
#define VECTORS_OF(size) ((ITEMS * (size) + VECTOR_BYTES - 1) / VECTOR_BYTES) /* a lane's share of a piece */
#define GRAIN_OF(size) LESSER(size, 4)

typedef struct __attribute__((aligned(VECTOR_BYTES))) staging {
  char bytes[WARPS][(LANES * VECTORS_OF(STAGED_SIZE) + 1) * VECTOR_BYTES];
} staging;

/* Offsets count from `body`, the piece's first aligned address, so those of its head are negative. */
typedef struct piece {
  char *body;
  int vectors;
  int edge; /* the offset of this lane's grain of the head or the tail */
  bool has_edge;
} piece;

INLINE piece piece_of(const line_arguments *a, const line_side *side, tile t, int size) {
  spot first = spot_of(a, t, warp_index() * WARP_ROWS, 0);
  int rows = GREATER(LESSER(rows_from(side, first), WARP_ROWS), 0);
  int bytes = rows * size * (LINES == LINES_NARROW ? (int)a->inner.value : 1);
  if (!joins(a, WARP_ROWS / 2)) bytes *= (int)LESSER(a->strips.value - first.strip, (u64)WARP_ROWS >> a->span_log);
  char *begin = line_start(side, first) + (first.position + (side->axis < 0 ? rows - 1 : 0)) * side->axis;
  int head = (int)(-(u64)begin % VECTOR_BYTES), lane = (int)lane_index();
  piece p;
  p.body = begin + head;
  p.vectors = GREATER(bytes - head, 0) / VECTOR_BYTES;
  p.edge = lane % VECTOR_BYTES * GRAIN_OF(size) + (lane < VECTOR_BYTES ? -head : p.vectors * VECTOR_BYTES);
  p.has_edge = lane < 2 * VECTOR_BYTES && p.edge < bytes - head && (lane >= VECTOR_BYTES || p.edge < 0);
  return p;
}

INLINE char *staged(staging *stage, int offset) { return stage->bytes[warp_index()] + VECTOR_BYTES + offset; }

INLINE int vector_offset(int v) { return (v * LANES + (int)lane_index()) * VECTOR_BYTES; }
INLINE bool has_vector(piece p, int v) { return v * LANES + (int)lane_index() < p.vectors; }

/* `words` gets this lane's vectors, and then its grain of the edges. */
INLINE void load_piece(const line_arguments *a, u32 *words, piece p, int size) {
  EACH (v, VECTORS_OF(size))
    load_input(a, has_vector(p, v), words + 4 * v, p.body + vector_offset(v), VECTOR_BYTES, VECTOR_BYTES, LOAD_HINT);
  load_input(a, p.has_edge, words + 4 * VECTORS_OF(size), p.body + p.edge, GRAIN_OF(size), GRAIN_OF(size), LOAD_HINT);
}

INLINE void stage_piece(staging *stage, const u32 *words, piece p, int size) {
  sync_warp();
  EACH (v, VECTORS_OF(size)) {
    if (has_vector(p, v)) store_plain(staged(stage, vector_offset(v)), words + 4 * v, VECTOR_BYTES);
  }
  if (p.has_edge) store_plain(staged(stage, p.edge), words + 4 * VECTORS_OF(size), GRAIN_OF(size));
  sync_warp();
}

INLINE int offset_in_piece(piece p, run r, int k, i64 step) { return (int)(r.at - p.body) + k * (int)step; }

/* Zero unless it `exists`. */
INLINE element take_staged(staging *stage, int offset, int type, bool exists) {
  u32 words[4] = {0};
  EACH (part, 1 + IS_COMPLEX(type)) {
    int skip = part * ALIGNMENT_OF(type);
    if (exists) load_plain(words + skip / 4, staged(stage, offset + skip), ALIGNMENT_OF(type));
  }
  return unpack(words, 0, SIZE_OF(type));
}

INLINE void put_staged(staging *stage, int offset, int type, element x, bool exists) {
  u32 words[4] = {0};
  pack(words, 0, SIZE_OF(type), x);
  EACH (part, 1 + IS_COMPLEX(type)) {
    int skip = part * ALIGNMENT_OF(type);
    if (exists) store_plain(staged(stage, offset + skip), words + skip / 4, ALIGNMENT_OF(type));
  }
}

INLINE void store_piece(staging *stage, piece p, int size) {
  u32 words[4];
  sync_warp();
  EACH (v, VECTORS_OF(size)) {
    load_plain(words, staged(stage, vector_offset(v)), VECTOR_BYTES);
    if (has_vector(p, v)) store_global(p.body + vector_offset(v), words, VECTOR_BYTES, STORE_HINT);
  }
  if (!p.has_edge) return;
  load_plain(words, staged(stage, p.edge), GRAIN_OF(size));
  store_global(p.body + p.edge, words, GRAIN_OF(size), HINT_NONE);
}

#endif
