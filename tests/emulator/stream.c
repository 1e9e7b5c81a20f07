#include "emulator/stream.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/memory.h"

struct emulated_stream {
  uint64_t id;
  bool capturing;
  work *recording;
  size_t recorded;
};

static pthread_mutex_t device_lock = PTHREAD_MUTEX_INITIALIZER;

void lock_device(void) { pthread_mutex_lock(&device_lock); }
void unlock_device(void) { pthread_mutex_unlock(&device_lock); }

static sb_status perform(const work *w) {
  const char *fault = NULL;
  lock_device();
  switch (w->kind) {
    case WORK_LAUNCH: fault = run_grid(w->kernel, w->blocks, w->data); break;
    case WORK_ALLOCATE: spoil(w->data, w->bytes); break;
    case WORK_CLEAR:
      if (is_global(w->data, w->bytes)) {
        memset(w->data, 0, w->bytes);
      } else {
        fault = "a clear reaches outside every allocation";
      }
  }
  sb_status status = fault ? FAIL(SB_ERROR_DEVICE, "emulator: %s", fault) : SB_OK;
  unlock_device();
  return status;
}

static void *present(void *memory) {
  if (!memory) abort();
  return memory;
}

sb_status submit(emulated_stream *stream, work w) {
  if (!stream || !stream->capturing) return perform(&w);
  if (w.kind == WORK_LAUNCH) w.data = memcpy(present(malloc(w.bytes)), w.data, w.bytes);
  stream->recording = present(realloc(stream->recording, (stream->recorded + 1) * sizeof w));
  stream->recording[stream->recorded++] = w;
  return SB_OK;
}

gpu_stream_info describe_stream(const emulated_stream *stream) {
  return (gpu_stream_info){.capturing = stream && stream->capturing, .has_id = true, .id = stream ? stream->id : 0};
}

emulated_stream *emulator_create_stream(void) {
  static atomic_uint_fast64_t created;
  emulated_stream *stream = present(calloc(1, sizeof *stream));
  stream->id = ++created;
  return stream;
}

static void forget_recording(emulated_stream *stream) {
  lock_device();
  for (size_t i = 0; i < stream->recorded; i++) {
    if (stream->recording[i].kind == WORK_LAUNCH) free(stream->recording[i].data);
    if (stream->recording[i].kind == WORK_ALLOCATE) free_global(stream->recording[i].data);
  }
  stream->recorded = 0;
  unlock_device();
}

void emulator_destroy_stream(emulated_stream *stream) {
  forget_recording(stream);
  free(stream->recording);
  free(stream);
}

void emulator_begin_capture(emulated_stream *stream) {
  forget_recording(stream);
  stream->capturing = true;
}

void emulator_end_capture(emulated_stream *stream) { stream->capturing = false; }

sb_status emulator_replay(emulated_stream *stream) {
  for (size_t i = 0; i < stream->recorded; i++) TRY(perform(&stream->recording[i]));
  return SB_OK;
}
