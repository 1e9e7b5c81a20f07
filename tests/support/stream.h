/* A side stream of a GPU or of the emulator, with one recording that can be replayed. */
#ifndef SB_TESTS_STREAM_H
#define SB_TESTS_STREAM_H

#include <stdbool.h>

#include "support/target.h"

typedef struct side_stream {
  bool is_real;
  void *handle;
  void *graph, *executable; /* CUDA's, after end_capture */
} side_stream;

/* Becomes the stream of `ctx`. */
side_stream open_stream(const target *t, sb_context *ctx);
void close_stream(side_stream *s);

/* In CUDA's strictest mode, where any call that is not fit for capture spoils the graph. */
void begin_capture(side_stream *s);
void end_capture(side_stream *s);

/* Only queues the work. */
sb_status replay(const side_stream *s);

#endif
