/* What reaches a back end, where it decides speed and no result would show a fault. */
#include "core/context.h"
#include "suite/groups.h"

static scan_task noted;

static sb_status note_scan(sb_context *ctx, const scan_task *task) {
  (void)ctx;
  noted = *task;
  return SB_OK;
}

__attribute__((noinline)) static void soil_stack(void) {
  volatile char bytes[32 << 10];
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = 1;
}

/* Its own size must decide whether it writes past the cache. */
static void a_scan_is_the_whole_of_its_call(const target *t) {
  sb_context *ctx = open_target(t);
  const backend *real = ctx->backend;
  backend spy = *real;
  spy.scan = note_scan;
  ctx->backend = &spy;
  const sb_tensor x = {(float[4]){0}, SB_F32, 1, (int64_t[]){4}};
  soil_stack();
  CHECK_OK(sb_scan(ctx, &x, &x, 0, SB_SUM, 0));
  CHECK_EQUAL(noted.lines.length, 4);
  CHECK(noted.call_bytes == 0 && !noted.carries && !noted.carry_count);
  ctx->backend = real;
  sb_close(ctx);
}

const test task_tests[] = {
    TEST(a_scan_is_the_whole_of_its_call, ON_CPU),
    {0},
};
