/* Work whose items are whole calls of other tasks. Each thread has a context of its own, with a part of the scratch. */
#include "core/reserve.h"
#include "cpu/device.h"
#include "cpu/tickets.h"

typedef struct sharing {
  const sb_context *ctx;
  const shared_task *task;
  char *scratch;
  atomic_bool has_failed;
  tickets items;
} sharing;

/* The real source of scratch serves only the calling thread. */
static void *refuse(void *user, size_t bytes, void *stream) {
  (void)user, (void)bytes, (void)stream;
  return NULL;
}

static void take_seat(void *argument, i64 seat, i64 next_seat) {
  (void)next_seat;
  sharing *job = argument;
  const shared_task *task = job->task;
  sb_context own = {job->ctx->backend, job->ctx->call, job->ctx->device, .threads = 1, .allocator = {refuse}};
  reserve part = {&own, NULL, job->scratch + (size_t)seat * task->scratch_each, task->scratch_each};
  own.reserve = &part;
  for (i64 item, end; draw_share(&job->items, &item, &end);) {
    for (; item < end; item++) {
      if (task->run(&own, item, task->argument) != SB_OK) atomic_store(&job->has_failed, true);
      release_scratch(&own, 0);
    }
  }
}

sb_status cpu_share_out(sb_context *ctx, const shared_task *task) {
  const int threads = thread_limit(ctx);
  void *scratch = NULL;
  TRY(take_scratch(ctx, (size_t)threads * task->scratch_each, &scratch));
  if (ctx->dry) return SB_OK;
  sharing job = {ctx, task, scratch};
  run_seats(threads, &job.items, task->count, divide_up(task->count, (i64)threads * SHARES_PER_THREAD), take_seat,
            &job);
  if (!atomic_load(&job.has_failed)) return SB_OK;
  return FAIL(SB_ERROR_MEMORY, "a thread needed more than its %zu bytes of scratch", task->scratch_each);
}
