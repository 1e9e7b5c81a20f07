/* Reads the offsets of segments, of type INDEX. */
#ifndef SB_KERNELS_OFFSETS_H
#define SB_KERNELS_OFFSETS_H

#include "element/convert.h"
#include "gpu/kernels/input.h"
#include "gpu/kernels/segment_arguments.h"

/* 0 unless it is `wanted`. */
INLINE i64 offset_at(bool wanted, const segment_arguments *a, const char *offsets, i64 segment) {
  u32 words[2] = {0};
  load_guide(a, wanted, words, offsets + segment * a->step, SIZE_OF(INDEX), SIZE_OF(INDEX), HINT_NONE);
  return (i64)integer_of(INDEX, unpack(words, 0, SIZE_OF(INDEX)));
}

/* As small as the scratch allows, so that a short input is still spread over many warps. */
INLINE u32 piece_log_of(const segment_arguments *a, i64 rows) {
  u32 piece_log = log_above((u64)rows) - LESSER(log_above((u64)rows), log_above((u64)a->most_pieces));
  piece_log += rows > a->most_pieces << piece_log;
  return GREATER(piece_log, a->step_log);
}

INLINE void note_finding(const segment_arguments *a, int finding) {
  publish(a->findings + finding, (u64)a->epoch << 32);
}

INLINE bool was_found(const segment_arguments *a, int finding) {
  return load_published(a->findings + finding) >> 32 == a->epoch;
}

#endif
