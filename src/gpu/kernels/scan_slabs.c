/* Scan of narrow elements in short, dense lines, by an operator that is exact. Settings: IN, OUT, OP, EXCLUSIVE and
   SLAB_ROOM. A slab is the lines of one outer index. A block brings some slabs to shared memory, where each thread
   walks whole lines. That takes a few instructions an element, however odd the shape, where a tile takes dozens. */
#include "gpu/kernels/accumulator.h"
#include "gpu/kernels/slab_arguments.h"

#define VECTORS (SLAB_ROOM / VECTOR_BYTES / THREADS)
#define AT_ONCE 8

/* Bytes lie as far from an aligned address as they do in memory. */
typedef struct __attribute__((aligned(VECTOR_BYTES))) shared_memory {
  char in[SLAB_ROOM + VECTOR_BYTES], out[SLAB_ROOM + VECTOR_BYTES];
} shared_memory;

/* Some bytes, as aligned vectors from `head` on, and single elements around them. This thread's is at `edge`. */
typedef struct stretch {
  u32 head, vectors, edge;
  bool has_edge;
} stretch;

INLINE stretch stretch_of(const char *at, u32 bytes) {
  stretch s = {(u32)LESSER(-(u64)at % VECTOR_BYTES, bytes), 0, thread_index() * IN_SIZE, false};
  s.vectors = (bytes - s.head) / VECTOR_BYTES;
  if (s.edge >= s.head) s.edge += s.vectors * VECTOR_BYTES;
  s.has_edge = s.edge < bytes;
  return s;
}

INLINE void bring_in(char *to, const char *from, u32 bytes) {
  stretch s = stretch_of(from, bytes);
  u32 words[VECTORS][4] = {{0}}, edge = 0, first = s.head + thread_index() * VECTOR_BYTES;
  EACH (v, VECTORS) {
    load_global_if(v * THREADS + thread_index() < s.vectors, words[v], from + first + v * THREADS * VECTOR_BYTES,
                   VECTOR_BYTES, HINT_ONCE);
  }
  load_global_if(s.has_edge, &edge, from + s.edge, IN_SIZE, HINT_NONE);
  EACH (v, VECTORS) {
    if (v * THREADS + thread_index() < s.vectors)
      store_plain(to + first + v * THREADS * VECTOR_BYTES, words[v], VECTOR_BYTES);
  }
  if (s.has_edge) store_plain(to + s.edge, &edge, IN_SIZE);
}

INLINE void send_out(char *to, const char *from, u32 bytes) {
  stretch s = stretch_of(to, bytes);
  u32 words[4];
  NO_UNROLL
  for (u32 v = thread_index(); v < s.vectors; v += THREADS) {
    load_plain(words, from + s.head + v * VECTOR_BYTES, VECTOR_BYTES);
    store_global(to + s.head + v * VECTOR_BYTES, words, VECTOR_BYTES, HINT_ONCE);
  }
  if (!s.has_edge) return;
  load_plain(words, from + s.edge, IN_SIZE);
  store_global(to + s.edge, words, IN_SIZE, HINT_NONE);
}

INLINE accumulator item_at(const char *at) {
  u32 word = 0;
  load_plain(&word, at, IN_SIZE);
  return accumulate(IN, element_of(word, 0), 0);
}

INLINE void put_result(char *at, element x) {
  u32 word = (u32)x.low;
  store_plain(at, &word, IN_SIZE);
}

/* The `count` positions after those that `total` has. */
INLINE accumulator scan_positions(char *out, const char *in, int step, int count, accumulator total) {
  accumulator x[AT_ONCE];
  EACH (k, count) x[k] = item_at(in + k * step);
  EACH (k, count) {
    accumulator through = combine(total, x[k]);
    put_result(out + k * step, result_of(EXCLUSIVE ? total : through));
    total = through;
  }
  return total;
}

INLINE void scan_line(char *out, const char *in, int step, int length) {
  accumulator total = item_at(in);
  put_result(out, EXCLUSIVE ? result_of_none() : result_of(total));
  int p = 1;
  NO_UNROLL
  for (; p + AT_ONCE <= length; p += AT_ONCE)
    total = scan_positions(out + p * step, in + p * step, step, AT_ONCE, total);
  NO_UNROLL
  for (; p < length; p++) total = scan_positions(out + p * step, in + p * step, step, 1, total);
}

KERNEL(slab_arguments, 6) {
  SHARED(shared_memory, shared);
  i64 first = (i64)block_index() * args.slabs_each;
  u32 slabs = (u32)LESSER(args.slabs - first, args.slabs_each), width = (u32)args.width.value;
  const char *in = args.in + first * args.slab_bytes;
  char *out = args.out + first * args.slab_bytes;
  char *in_copy = shared->in + (u64)in % VECTOR_BYTES, *out_copy = shared->out + (u64)out % VECTOR_BYTES;
  bring_in(in_copy, in, slabs * args.slab_bytes);
  sync_block();
  NO_UNROLL
  for (u32 line = thread_index(); line < slabs * width; line += THREADS) {
    u32 slab = divide_narrow(line, &args.width);
    u32 start = slab * args.slab_bytes + (line - slab * width) * IN_SIZE + args.first_row;
    scan_line(out_copy + start, in_copy + start, args.step, args.length);
  }
  sync_block();
  send_out(out, out_copy, slabs * args.slab_bytes);
}
