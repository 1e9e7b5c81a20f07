#include "support/stream.h"

#include "emulator/emulator.h"
#include "support/cuda_driver.h"

enum { NON_BLOCKING = 1, CAPTURE_GLOBAL = 0 };

side_stream open_stream(const target *t, sb_context *ctx) {
  side_stream s = {t->kind != ON_EMULATOR};
  if (s.is_real) {
    CHECK_CUDA(cuStreamCreate, &s.handle, NON_BLOCKING);
  } else {
    s.handle = emulator_create_stream();
  }
  CHECK_OK(sb_set_stream(ctx, s.handle));
  return s;
}

static void drop_graph(side_stream *s) {
  if (!s->graph) return;
  CHECK_CUDA(cuGraphExecDestroy, s->executable);
  CHECK_CUDA(cuGraphDestroy, s->graph);
  s->graph = s->executable = NULL;
}

void close_stream(side_stream *s) {
  drop_graph(s);
  if (s->is_real) {
    CHECK_CUDA(cuStreamDestroy_v2, s->handle);
  } else {
    emulator_destroy_stream(s->handle);
  }
}

void begin_capture(side_stream *s) {
  drop_graph(s);
  if (s->is_real) {
    CHECK_CUDA(cuStreamBeginCapture_v2, s->handle, CAPTURE_GLOBAL);
  } else {
    emulator_begin_capture(s->handle);
  }
}

void end_capture(side_stream *s) {
  if (s->is_real) {
    CHECK_CUDA(cuStreamEndCapture, s->handle, &s->graph);
    CHECK_CUDA(cuGraphInstantiateWithFlags, &s->executable, s->graph, 0);
  } else {
    emulator_end_capture(s->handle);
  }
}

sb_status replay(const side_stream *s) {
  if (!s->is_real) return emulator_replay(s->handle);
  CHECK_CUDA(cuGraphLaunch, s->executable, s->handle);
  return SB_OK;
}
