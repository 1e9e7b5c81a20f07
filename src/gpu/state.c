#include "gpu/state.h"

/* A scan or a select of 1 GiB has 256 KiB of slots, and its segments 132 KiB of counters. Where more is needed,
   clearing takes a percent or two of the call. */
static const state_sizes stream_sizes = {.counters = 160 << 10, .slots = 544 << 10, .plain = 320 << 10};

static stream_state *find_state(gpu_device *device, uint64_t id) {
  int count = atomic_load_explicit(&device->state_count, memory_order_acquire);
  for (int i = 0; i < count; i++) {
    if (device->states[i].stream_id == id) return &device->states[i];
  }
  return NULL;
}

/* NULL if there is no room; the call can do without. */
static stream_state *add_state(sb_context *ctx, gpu_device *device, uint64_t id) {
  pthread_mutex_lock(&device->lock);
  stream_state *state = find_state(device, id);
  int count = atomic_load(&device->state_count);
  void *memory = NULL;
  if (!state && count < MOST_STREAM_STATES &&
      DRIVER(ctx, alloc, &memory, stream_sizes.counters + stream_sizes.slots + stream_sizes.plain) == SB_OK) {
    state = &device->states[count];
    state->stream_id = id;
    state->memory = memory;
    pthread_mutex_init(&state->lock, NULL);
    atomic_store(&device->state_count, count + 1);
  }
  pthread_mutex_unlock(&device->lock);
  return state;
}

static sb_status hold_stream_state(sb_context *ctx) {
  gpu_queue *queue = queue_of(ctx);
  gpu_stream_info stream;
  TRY(DRIVER(ctx, query_stream, ctx->stream, &stream));
  if (stream.capturing || !stream.has_id) return SB_OK;
  queue->held = find_state(queue->device, stream.id);
  if (!queue->held) queue->held = add_state(ctx, queue->device, stream.id);
  if (queue->held) pthread_mutex_lock(&queue->held->lock);
  return SB_OK;
}

static launch_state lay_out(char *memory, state_sizes sizes, uint32_t epoch) {
  return (launch_state){memory, (u64 *)(memory + sizes.counters), memory + sizes.counters + sizes.slots, epoch};
}

static sb_status take_from_stream(sb_context *ctx, stream_state *held, launch_state *state) {
  if (held->epoch == 0 || held->epoch == UINT32_MAX) {
    TRY(clear_bytes(ctx, held->memory, stream_sizes.counters + stream_sizes.slots));
    held->epoch = 0;
  }
  *state = lay_out(held->memory, stream_sizes, ++held->epoch);
  return SB_OK;
}

static sb_status take_from_scratch(sb_context *ctx, state_sizes sizes, launch_state *state) {
  void *memory = NULL;
  sizes.counters = padded_bytes(sizes.counters);
  sizes.slots = padded_bytes(sizes.slots);
  TRY(take_scratch(ctx, sizes.counters + sizes.slots + sizes.plain, &memory));
  *state = lay_out(memory, sizes, 1);
  return sizes.counters + sizes.slots ? clear_bytes(ctx, memory, sizes.counters + sizes.slots) : SB_OK;
}

/* Decides as take_state would, but leaves the streams' states alone. */
static sb_status imagine_state(sb_context *ctx, state_sizes sizes, launch_state *state) {
  gpu_device *device = queue_of(ctx)->device;
  gpu_stream_info stream;
  TRY(DRIVER(ctx, query_stream, ctx->stream, &stream));
  bool has_room = atomic_load(&device->state_count) < MOST_STREAM_STATES || find_state(device, stream.id);
  if (stream.capturing || !stream.has_id || !has_room) return take_from_scratch(ctx, sizes, state);
  *state = lay_out((char *)((uintptr_t)1 << IMAGINED_BITS), stream_sizes, 1);
  return SB_OK;
}

sb_status take_state(sb_context *ctx, state_sizes sizes, launch_state *state) {
  bool fits =
      sizes.counters <= stream_sizes.counters && sizes.slots <= stream_sizes.slots && sizes.plain <= stream_sizes.plain;
  if (fits && ctx->dry) return imagine_state(ctx, sizes, state);
  if (fits) TRY(hold_stream_state(ctx));
  if (!queue_of(ctx)->held) return take_from_scratch(ctx, sizes, state);
  sb_status status = take_from_stream(ctx, queue_of(ctx)->held, state);
  return status == SB_OK ? SB_OK : release_state(ctx, status);
}

sb_status release_state(sb_context *ctx, sb_status launched) {
  stream_state *held = queue_of(ctx)->held;
  if (!held) return launched;
  if (launched != SB_OK) held->epoch = 0; /* the launch that failed might have put a counter back to zero */
  pthread_mutex_unlock(&held->lock);
  queue_of(ctx)->held = NULL;
  return launched;
}
