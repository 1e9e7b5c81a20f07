/* A caller's allocator that hands out junk, keeps accounts, checks each release, and can run dry. It waits for the
   stream, so it does not serve under capture. */
#ifndef SB_TESTS_ALLOCATOR_H
#define SB_TESTS_ALLOCATOR_H

#include "support/call.h"
#include "support/target.h"

enum { MOST_LIVE_BLOCKS = 16 };

typedef struct watched_allocator {
  sb_context *source; /* a context of its own, since the one that it serves is in the middle of a call */
  int requests;
  int refused_request; /* counted from 1; 0 for none */
  int live_blocks;
  size_t live_bytes, peak_bytes;
  array blocks[MOST_LIVE_BLOCKS];
} watched_allocator;

watched_allocator *open_allocator(const target *t);
void close_allocator(watched_allocator *w);

/* Makes it the context's allocator, and starts its counts afresh. */
void watch_scratch(sb_context *ctx, watched_allocator *w);

/* The promise for layouts that fold. */
size_t scratch_limit(operation o, size_t input_bytes);

#endif
