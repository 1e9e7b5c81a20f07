/* What reaches a back end, where no result would show a fault. */
#include <string.h>

#include "gpu/kernel.h"
#include "ops/scan.h"
#include "support/check.h"
#include "support/runner.h"

/* Its own size must decide whether it writes past the cache, whatever the task's memory held before. */
static void a_scan_is_the_whole_of_its_call(const target *t) {
  sb_context *ctx = open_target(t);
  const sb_tensor x = {(float[4]){0}, SB_F32, 1, (int64_t[]){4}};
  scan_call c = {.op = SB_SUM};
  scan_task task;
  memset(&task, 1, sizeof task);
  CHECK_OK(check_scan(ctx, &c, &x, &x));
  CHECK_OK(fold_scan(ctx, &c, &task, NULL));
  CHECK_EQUAL(task.lines.length, 4);
  CHECK(task.call_bytes == 0 && !task.carries && !task.carry_count);
  sb_close(ctx);
}

static void a_kernel_may_not_have_one_setting_too_many(const target *t) {
  sb_context *ctx = open_target(t);
  setting settings[MOST_SETTINGS + 2] = {{NULL}};
  for (int k = 0; k <= MOST_SETTINGS; k++) settings[k].name = "SPARE";
  CHECK_EQUAL(get_kernel(ctx, kernel_sources[0], 64, settings, &(kernel){NULL}), SB_ERROR_COMPILE);
  CHECK(strstr(sb_last_error(), "kernel has more than"));
  sb_close(ctx);
}

const test task_tests[] = {
    TEST(a_kernel_may_not_have_one_setting_too_many, ON_EMULATOR),
    TEST(a_scan_is_the_whole_of_its_call, ON_CPU),
    {0},
};
