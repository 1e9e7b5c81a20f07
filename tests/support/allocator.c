#include "support/allocator.h"

#include <stdlib.h>
#include <string.h>

#include "operations/definition.h"
#include "support/check.h"

static void *allocate(void *user, size_t bytes, void *stream) {
  watched_allocator *w = user;
  if (++w->requests == w->refused_request) return NULL;
  CHECK(bytes > 0 && w->live_blocks < MOST_LIVE_BLOCKS);
  array *block = &w->blocks[w->live_blocks++];
  *block = dense_array(SB_U8, SHAPE((int64_t)bytes));
  give_buffer(block, GUARD_BYTES, GUARD_BYTES);
  CHECK_OK(sb_set_stream(w->source, stream));
  upload_array(w->source, block);
  w->live_bytes += bytes;
  if (w->live_bytes > w->peak_bytes) w->peak_bytes = w->live_bytes;
  return tensor_of(block).data;
}

static void release(void *user, void *data, size_t bytes, void *stream) {
  watched_allocator *w = user;
  array *block = w->blocks;
  while (block < w->blocks + w->live_blocks && tensor_of(block).data != data) block++;
  if (block == w->blocks + w->live_blocks) STOP("scratch at %p is released, but is not in use", data);
  CHECK_EQUAL(bytes, count_of(&block->shape));
  CHECK_OK(sb_set_stream(w->source, stream));
  uint8_t *now = download_buffer(block->buffer), *before = block->buffer->host;
  size_t end = GUARD_BYTES + bytes;
  if (memcmp(now, before, GUARD_BYTES) != 0 || memcmp(now + end, before + end, GUARD_BYTES) != 0) {
    STOP("bytes outside a scratch block of %zu were written", bytes);
  }
  free(now);
  free_array(block);
  *block = w->blocks[--w->live_blocks];
  w->live_bytes -= bytes;
}

watched_allocator *open_allocator(const target *t) {
  watched_allocator *w = zeroed(1, sizeof *w);
  w->source = open_target(t);
  return w;
}

void close_allocator(watched_allocator *w) {
  CHECK_EQUAL(w->live_blocks, 0);
  sb_close(w->source);
  free(w);
}

void watch_scratch(sb_context *ctx, watched_allocator *w) {
  w->requests = w->refused_request = 0;
  w->peak_bytes = 0;
  CHECK_OK(sb_set_allocator(ctx, &(sb_allocator){allocate, release, w}));
}

size_t scratch_limit(operation o, size_t input_bytes) {
  return input_bytes * (size_t)definitions[o]->scratch_percent / 100 + (2 << 20);
}
