/* Opening devices, setting up contexts, and device memory. */
#include <stdlib.h>

#include "cpu/memory.h"
#include "suite/groups.h"

static void unknown_devices_are_refused(const target *t) {
  (void)t;
  static const char *const names[] = {"",         "tpu",     "CPU",     "cpu ",
                                      "cud",      "cudax",   "cuda:",   "cuda:-1",
                                      "cuda:one", "cuda:0x", "emu32:1", "cuda:99999999999999999999"};
  for (int i = 0; i < COUNT_OF(names); i++) {
    sb_context *ctx = (sb_context *)names;
    CHECK_FAILS(sb_open(&ctx, names[i]), SB_ERROR_DEVICE, "sb_open", names[i]);
    CHECK(ctx == NULL);
  }
}

static void a_missing_gpu_is_named(const target *t) {
  (void)t;
  setenv("CUDA_VISIBLE_DEVICES", "", 1); /* so that a machine with a GPU has none either */
  sb_context *ctx = NULL;
  CHECK_FAILS(sb_open(&ctx, "cuda"), SB_ERROR_DEVICE, "sb_open", "");
  CHECK(ctx == NULL);
  const char *message = sb_last_error();
  if (!strstr(message, "libcuda") && !strcasestr(message, "device")) STOP("\"%s\" names nothing missing", message);
}

static void null_arguments_are_refused(const target *t) {
  sb_context *ctx = NULL;
  void *data = NULL;
  CHECK_FAILS(sb_open(NULL, "cpu"), SB_ERROR_ARGUMENT, "sb_open", "ctx is NULL");
  CHECK_FAILS(sb_open(&ctx, NULL), SB_ERROR_ARGUMENT, "sb_open", "device is NULL");
  CHECK_FAILS(sb_set_stream(NULL, NULL), SB_ERROR_ARGUMENT, "sb_set_stream", "ctx is NULL");
  CHECK_FAILS(sb_set_threads(NULL, 1), SB_ERROR_ARGUMENT, "sb_set_threads", "ctx is NULL");
  CHECK_FAILS(sb_set_allocator(NULL, NULL), SB_ERROR_ARGUMENT, "sb_set_allocator", "ctx is NULL");
  CHECK_FAILS(sb_sync(NULL), SB_ERROR_ARGUMENT, "sb_sync", "ctx is NULL");
  CHECK_FAILS(sb_poll(NULL), SB_ERROR_ARGUMENT, "sb_poll", "ctx is NULL");
  CHECK_FAILS(sb_alloc(NULL, &data, 1), SB_ERROR_ARGUMENT, "sb_alloc", "ctx is NULL");
  CHECK(sb_describe(NULL) != NULL);
  sb_free(NULL, NULL);
  sb_close(NULL);

  ctx = open_target(t);
  CHECK_FAILS(sb_alloc(ctx, NULL, 1), SB_ERROR_ARGUMENT, "sb_alloc", "data is NULL");
  CHECK_OK(sb_alloc(ctx, &data, 1));
  CHECK_FAILS(sb_upload(ctx, NULL, "", 1), SB_ERROR_ARGUMENT, "sb_upload", "device is NULL");
  CHECK_FAILS(sb_upload(ctx, data, NULL, 1), SB_ERROR_ARGUMENT, "sb_upload", "host is NULL");
  CHECK_FAILS(sb_download(ctx, NULL, data, 1), SB_ERROR_ARGUMENT, "sb_download", "host is NULL");
  CHECK_FAILS(sb_download(ctx, &(char){0}, NULL, 1), SB_ERROR_ARGUMENT, "sb_download", "device is NULL");
  CHECK_FAILS(sb_set_allocator(ctx, &(sb_allocator){0}), SB_ERROR_ARGUMENT, "sb_set_allocator", "NULL allocate");
  sb_free(ctx, data);
  sb_free(ctx, NULL);
  sb_close(ctx);
}

static void cpu_settings_are_checked(const target *t) {
  sb_context *ctx = open_eager_target(t);
  CHECK_FAILS(sb_set_threads(ctx, -1), SB_ERROR_ARGUMENT, "sb_set_threads", "threads is -1");
  CHECK_FAILS(sb_set_stream(ctx, ctx), SB_ERROR_ARGUMENT, "sb_set_stream", "stream");
  CHECK_OK(sb_set_stream(ctx, NULL));
  static const int limits[] = {INT32_MAX, 0};
  for (int i = 0; i < COUNT_OF(limits); i++) {
    CHECK_OK(sb_set_threads(ctx, limits[i]));
    call c = harmonic_call(SCAN, 20000);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void cpu_obeys_its_variables(const target *t) {
  sb_context *ctx = NULL;
  setenv("SAMEBITS_THREADS", "5", 1);
  ctx = open_target(t);
  CHECK(strstr(sb_describe(ctx), "5 threads"));
  sb_close(ctx);
  setenv("SAMEBITS_THREADS", "many", 1);
  CHECK_FAILS(sb_open(&ctx, "cpu"), SB_ERROR_ARGUMENT, "sb_open", "SAMEBITS_THREADS|many");
  unsetenv("SAMEBITS_THREADS");
  setenv("SAMEBITS_ISA", "mmx", 1);
  CHECK_FAILS(sb_open(&ctx, "cpu"), SB_ERROR_ARGUMENT, "sb_open", "SAMEBITS_ISA|mmx");
}

/* Or a sanitizer would end the test that asks for too much. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
const char *__asan_default_options(void);
const char *__asan_default_options(void) { return "allocator_may_return_null=1"; }
/* NOLINTEND(bugprone-reserved-identifier) */

static void device_memory_is_aligned_or_refused(const target *t) {
  sb_context *ctx = open_target(t);
  void *data = NULL;
  for (size_t bytes = 1; bytes < 1 << 22; bytes *= 7) {
    CHECK_OK(sb_alloc(ctx, &data, bytes));
    CHECK(data != NULL && (uintptr_t)data % 256 == 0);
    sb_free(ctx, data);
  }
  CHECK_FAILS(sb_alloc(ctx, &data, SIZE_MAX), SB_ERROR_MEMORY, "sb_alloc", "memory");
  CHECK(data == NULL);
  CHECK_FAILS(sb_alloc(ctx, &data, (size_t)1 << 59), SB_ERROR_MEMORY, "sb_alloc", "memory");
  CHECK(data == NULL);
  call c = harmonic_call(REDUCE, 100);
  CHECK_CALL(ctx, &c);
  sb_close(ctx);
}

static void take_and_release(sb_context *ctx, size_t first, size_t second) {
  void *data[2];
  CHECK_OK(take_scratch(ctx, first, &data[0]));
  CHECK_OK(take_scratch(ctx, second, &data[1]));
  CHECK(data[0] != data[1]);
  release_scratch(ctx, 0);
}

static void the_cpu_keeps_scratch_within_a_bound(const target *t) {
  (void)t;
  const size_t mib = 1 << 20;
  sb_context *ctx = NULL, *other = NULL;
  CHECK_OK(sb_open(&ctx, "cpu"));
  CHECK_OK(sb_open(&other, "cpu"));
  take_and_release(ctx, 2 * mib, 4 * mib);
  take_and_release(ctx, mib, 3 * mib);
  CHECK_EQUAL(idle_scratch_bytes(), 6 * mib);
  take_and_release(ctx, 5 * mib, 100);
  CHECK_EQUAL(idle_scratch_bytes(), 5 * mib);
  take_and_release(other, most_idle_scratch() - 4 * mib, mib);
  CHECK_EQUAL(idle_scratch_bytes(), 6 * mib);
  sb_close(ctx);
  sb_close(other);
  CHECK_EQUAL(idle_scratch_bytes(), 0);
}

const test context_tests[] = {
    TEST(unknown_devices_are_refused, ON_CPU),
    TEST(a_missing_gpu_is_named, ON_CPU),
    TEST(null_arguments_are_refused, ON_ALL),
    TEST(cpu_settings_are_checked, ON_CPU),
    TEST(cpu_obeys_its_variables, ON_CPU),
    TEST(device_memory_is_aligned_or_refused, ON_ALL),
    TEST(the_cpu_keeps_scratch_within_a_bound, ON_CPU),
    {0},
};
