#include "contexts.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static _Thread_local sb_context *contexts[1 + MOST_GPUS];
static _Thread_local int64_t dry_peak = -1;
static pthread_key_t closer;
static int has_closer;
static atomic_int thread_limit;

static void close_contexts(void *table) {
  sb_context **own = table;
  for (int i = 0; i <= MOST_GPUS; i++) {
    sb_close(own[i]);
    own[i] = NULL;
  }
}

static void make_closer(void) { has_closer = pthread_key_create(&closer, close_contexts) == 0; }

dl_device dl_device_of(int device) {
  if (device == CPU) return (dl_device){DL_CPU, 0};
  return device < FIRST_HIP ? (dl_device){DL_CUDA, device} : (dl_device){DL_ROCM, device - FIRST_HIP};
}

device_name name_of_device(int device) {
  device_name name = {"cpu"};
  dl_device place = dl_device_of(device);
  if (device != CPU) snprintf(name.text, sizeof name.text, "%s:%d", place.type == DL_ROCM ? "hip" : "cuda", place.id);
  return name;
}

sb_status open_device(int device, sb_context **ctx) { return sb_open(ctx, name_of_device(device).text); }

static sb_status open_context(int device, sb_context **ctx) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_closer);
  if (has_closer) pthread_setspecific(closer, contexts);
  return open_device(device, ctx);
}

static sb_context **slot_of(int device) { return device >= CPU && device < MOST_GPUS ? &contexts[device + 1] : NULL; }

sb_status take_context(int device, sb_context **ctx) {
  sb_context **slot = slot_of(device);
  *ctx = slot ? *slot : NULL;
  if (slot) *slot = NULL;
  sb_status status = *ctx ? SB_OK : open_context(device, ctx);
  return status == SB_OK ? sb_set_threads(*ctx, atomic_load_explicit(&thread_limit, memory_order_relaxed)) : status;
}

void return_context(int device, sb_context *ctx) {
  sb_context **slot = slot_of(device);
  if (device != CPU) {
    sb_set_allocator(ctx, NULL);
    sb_set_stream(ctx, NULL);
  }
  if (slot && *slot) sb_close(*slot);
  if (slot) {
    *slot = ctx;
  } else {
    sb_close(ctx);
  }
}

sb_status poll_contexts(void) {
  sb_status status = SB_OK;
  for (int gpu = 0; gpu < MOST_GPUS && status == SB_OK; gpu++) {
    if (has_context(gpu)) status = sb_poll(*slot_of(gpu));
  }
  return status;
}

int has_context(int gpu) { return slot_of(gpu) && *slot_of(gpu); }

void limit_threads(int threads) { atomic_store(&thread_limit, threads); }

int64_t swap_dry_peak(int64_t peak) {
  int64_t old = dry_peak;
  dry_peak = peak;
  return old;
}

int is_dry(void) { return dry_peak >= 0; }

sb_status noted(const sb_context *ctx, sb_status status) {
  if (is_dry() && (int64_t)sb_scratch_bytes(ctx) > dry_peak) dry_peak = (int64_t)sb_scratch_bytes(ctx);
  return status;
}
