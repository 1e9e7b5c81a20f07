/* The way between the caller's memory and the kernels. Every input comes through load_block, and every output that
   needs more than a kernel's own stores goes through store_block. Both convert and rearrange in two buffers, by turns:
   each step reads the result of the one before, and writes the other buffer. */
#ifndef SB_CPU_STAGE_H
#define SB_CPU_STAGE_H

#include <stdalign.h>

#include "cpu/arithmetic.h"
#include "cpu/device.h"
#include "cpu/mapped.h"

/* An exclusive scan has one more row than its tile, and kernels may write a vector beyond that. */
typedef struct stage_memory {
  alignas(CACHE_LINE) char buffers[2][BLOCK_BYTES + STRIP_BYTES + WIDEST_VECTOR];
} stage_memory;

typedef struct stage {
  const kernels *kernels;
  i64 stream_run; /* from stream_run_for */
  char *next, *other;
  i64 out_ahead; /* from one output block to the next, if that should be prefetched */
} stage;

INLINE stage open_stage(const kernels *k, i64 stream_run, stage_memory *memory) {
  return (stage){k, stream_run, memory->buffers[0], memory->buffers[1]};
}

/* Makes what was streamed visible to other threads. */
INLINE void close_stage(const stage *s) {
  if (s->stream_run != NEVER_STREAM) s->kernels->fence();
}

INLINE char *next_buffer(stage *s) {
  char *buffer = s->next;
  s->next = s->other;
  s->other = buffer;
  return buffer;
}

/* A block fits in a buffer, at every step between two types, if it does with elements of 2^this bytes. */
INLINE int staged_size_bits(int a, int b) {
  return same_bits(a, b) ? log_up(dtype_size(a)) : lowest_bit(greater(greater(SIZE_OF(a), SIZE_OF(b)), 4));
}

/* The next type on the way. Few pairs have a converter of their own; the others go through a type that changes
   nothing in the result. */
int next_type(const kernels *k, int to, int from);
converter *find_converter(const kernels *k, int to, int from);

/* Gives `b` another type. If any bit may change, it becomes a dense block in a buffer. */
void convert_block(stage *s, block *b, int type);

/* If `b` is mapped, replaces it with its elements in a buffer, while fetching for the block that follows it. */
INLINE void stage_mapped(stage *s, const map_reader *r, block *b) {
  if (is_mapped(r, b->data)) read_mapped(r, b, next_buffer(s), elements_in(b) * dtype_size(b->type));
}

/* Replaces `b` with a dense copy in a buffer. */
void pack_block(stage *s, block *b);

/* If the batches and rows of `turned` together form runs, but not in a dense block's order, replaces `b` with a copy
   in a buffer that is one transposition away from it, and whose columns are adjacent. Says whether it did. */
bool lay_for_transposing(stage *s, block *b, const block *turned);

/* Converts and moves. Both descriptions are used up. */
void store_block(stage *s, block *out, block *in);

/* staged_size_bits() for an input on its way to the kernels of `a`, and for their results. */
INLINE int tile_size_bits(int in_type, const arithmetic *a) {
  return (int)greater(staged_size_bits(in_type, a->type), is_narrow(a) ? 0 : 2);
}

/* Unless it is dense. Only the widest vectors can load the end of a run quickly, byte by byte. */
INLINE bool is_narrow_tile_slow(const kernels *k, const block *b, int run) {
  const i64 bytes = b->shape[run] * dtype_size(b->type), vector = k->vector_bytes;
  return is_thin(b->shape[COLUMN], vector) ||
         (vector < WIDEST_VECTOR && bytes < GROUP * vector && bytes & (vector - 1));
}

/* Makes `b` a tile for the kernels of `a`, or wholly dense if asked. */
INLINE void load_block(stage *s, block *b, const arithmetic *a, bool dense) {
  if (!same_bits(b->type, a->type) || a->entry_type != a->type) {
    convert_block(s, b, a->entry_type);
    convert_block(s, b, a->type);
    return;
  }
  int run = b->shape[COLUMN] > 1 ? COLUMN : ROW;
  dense |= is_narrow(a) && is_narrow_tile_slow(s->kernels, b, run);
  bool ready = dense ? is_dense(b) : b->shape[run] == 1 || b->strides[run] == dtype_size(b->type);
  if (!ready && (dense || !lay_for_transposing(s, b, b))) pack_block(s, b);
}

/* Whether a kernel may write its dense results straight to `to`. */
INLINE bool takes_results(const stage *s, const block *to, int type) {
  return s->stream_run == NEVER_STREAM && same_bits(to->type, type) && is_dense(to);
}

#endif
