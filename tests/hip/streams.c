/* The stand-in's streams and graphs. It has no blocking streams, so the default one is a queue like any other. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/memory.h"
#include "hip/stand_in.h"

typedef struct step_list {
  step *steps;
  size_t count;
} step_list;

/* Its clones and executable forms are the graph itself. */
struct ihipGraph {
  step_list list;
  int users;
};

struct ihipStream_t {
  hipStream_t next;
  int device;
  step_list queue;
  hipGraph_t graph; /* while it is captured */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ihipStream_t default_streams[CHIPS] = {{&default_streams[1], 0}, {NULL, 1}};
static hipStream_t streams = default_streams;
static atomic_int captures;
static _Thread_local hipStreamCaptureMode own_mode = hipStreamCaptureModeGlobal;

void lock_runtime(void) { pthread_mutex_lock(&lock); }

hipError_t unlock_runtime(hipError_t result) {
  pthread_mutex_unlock(&lock);
  return answer(result);
}

static hipStream_t find(hipStream_t handle) {
  hipStream_t s = streams;
  while (s && s != handle) s = s->next;
  REQUIRE(s || !handle, "the handle is not that of a live stream");
  return s ? s : &default_streams[current_device()];
}

int device_of(hipStream_t stream) { return find(stream)->device; }
bool is_captured(hipStream_t stream) { return find(stream)->graph; }
bool is_outside_capture(void) { return !captures || own_mode == hipStreamCaptureModeRelaxed; }

static void append(step_list *list, step s) {
  list->steps = present(realloc(list->steps, (list->count + 1) * sizeof s));
  list->steps[list->count++] = s;
}

void add_step(hipStream_t stream, step s) {
  stream = find(stream);
  append(stream->graph ? &stream->graph->list : &stream->queue, s);
}

static hipError_t perform(const step *s) {
  const char *fault = NULL;
  switch (s->kind) {
    case LAUNCH:
      fault = run_grid(s->from, s->number, s->data);
      free(s->data);
      break;
    case SET:
      REQUIRE(is_global(s->data, s->bytes), "a memset reaches outside every allocation");
      memset(s->data, (int)s->number, s->bytes);
      break;
    case COPY: memcpy(s->data, s->from, s->bytes); break;
    case ALLOCATE: spoil(s->data, s->bytes); break;
    case FREE: free_global(s->data); break;
    case CALL: s->function(s->data); break;
  }
  if (fault) fprintf(stderr, "HIP's stand-in: %s\n", fault);
  return fault ? hipErrorLaunchFailure : hipSuccess;
}

static hipError_t finish(hipStream_t stream) {
  hipError_t result = hipSuccess;
  for (size_t i = 0; i < stream->queue.count; i++) {
    if (perform(&stream->queue.steps[i]) != hipSuccess) result = hipErrorLaunchFailure;
  }
  stream->queue.count = 0;
  return result;
}

hipError_t finish_all_streams(void) {
  hipError_t result = hipSuccess;
  for (hipStream_t s = streams; s; s = s->next) {
    if (finish(s) != hipSuccess) result = hipErrorLaunchFailure;
  }
  return result;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  lock_runtime();
  REQUIRE(!is_captured(stream) && is_outside_capture(), "a wait spoils the capture");
  return unlock_runtime(finish(find(stream)));
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  REQUIRE(flags == hipStreamNonBlocking, "the stand-in has only non-blocking streams");
  lock_runtime();
  *stream = present(malloc(sizeof **stream));
  **stream = (struct ihipStream_t){streams, current_device()};
  streams = *stream;
  return unlock_runtime(hipSuccess);
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  lock_runtime();
  REQUIRE(stream && !is_captured(stream), "neither the default stream nor a captured one can be destroyed");
  hipError_t result = finish(stream);
  hipStream_t *link = &streams;
  while (*link != stream) link = &(*link)->next;
  *link = stream->next;
  free(stream->queue.steps);
  free(stream);
  return unlock_runtime(result);
}

hipError_t hipLaunchHostFunc(hipStream_t stream, void (*function)(void *), void *argument) {
  lock_runtime();
  add_step(stream, (step){CALL, argument, .function = function});
  return unlock_runtime(hipSuccess);
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
  hipStreamCaptureMode old = own_mode;
  REQUIRE(*mode <= hipStreamCaptureModeRelaxed, "there is no such mode");
  own_mode = *mode;
  *mode = old;
  return hipSuccess;
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
  lock_runtime();
  *status = is_captured(stream) ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
  return unlock_runtime(hipSuccess);
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  lock_runtime();
  REQUIRE(stream && !is_captured(stream), "neither the default stream nor a captured one can be captured");
  REQUIRE(mode == hipStreamCaptureModeGlobal, "the stand-in captures only in the strictest mode");
  stream->graph = present(calloc(1, sizeof *stream->graph));
  stream->graph->users = 1;
  captures++;
  return unlock_runtime(hipSuccess);
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph) {
  lock_runtime();
  REQUIRE(is_captured(stream), "the stream is not being captured");
  int live_blocks = 0;
  *graph = stream->graph;
  for (size_t i = 0; i < (*graph)->list.count; i++)
    live_blocks += ((*graph)->list.steps[i].kind == ALLOCATE) - ((*graph)->list.steps[i].kind == FREE);
  REQUIRE(!live_blocks, "a graph that is launched twice must free what it allocates, and nothing else");
  stream->graph = NULL;
  captures--;
  return unlock_runtime(hipSuccess);
}

hipError_t hipGraphClone(hipGraph_t *clone, hipGraph_t graph) {
  lock_runtime();
  graph->users++;
  *clone = graph;
  return unlock_runtime(hipSuccess);
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph, unsigned long long flags) {
  REQUIRE(!flags, "the stand-in has no flags for graphs");
  return hipGraphClone((hipGraph_t *)executable, graph);
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  lock_runtime();
  if (--graph->users) return unlock_runtime(hipSuccess);
  hipError_t result = finish_all_streams();
  for (size_t i = 0; i < graph->list.count; i++) {
    if (graph->list.steps[i].kind == LAUNCH) free(graph->list.steps[i].data);
    if (graph->list.steps[i].kind == ALLOCATE) free_global(graph->list.steps[i].data);
  }
  free(graph->list.steps);
  free(graph);
  return unlock_runtime(result);
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) { return hipGraphDestroy((hipGraph_t)executable); }

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  const step_list *list = &((hipGraph_t)executable)->list;
  lock_runtime();
  for (size_t i = 0; i < list->count; i++) {
    step s = list->steps[i];
    if (s.kind == LAUNCH) s.data = memcpy(present(malloc(s.bytes)), s.data, s.bytes);
    if (s.kind != FREE) add_step(stream, s);
  }
  return unlock_runtime(hipSuccess);
}
