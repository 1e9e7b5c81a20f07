/* Disks and folders that let us down. Only child processes open the device, so each starts with no kernel loaded. */
#include <errno.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "emulator/compiler.h"
#include "faults/rounds.h"
#include "gpu/packs/packs.h"
#include "support/temporary_cache.h"

/* One kernel. */
static void scan_once(const target *t) {
  errand e = make_errand(harmonic_call(SCAN, 100));
  sb_context *ctx = open_watched(t);
  run_watched(t, ctx, &e);
  close_watched(ctx);
  free_errand(&e);
}

static void scan_and_compile(const target *t) {
  scan_once(t);
  CHECK_EQUAL(plan.compilations, 1);
}

static void scan_from_cache(const target *t) {
  scan_once(t);
  CHECK_EQUAL(plan.compilations, 0);
}

static void a_kill_in_a_cache_write_does_no_harm(const target *t) {
  use_temporary_cache();
  for (int kills = 0;; kills++) {
    plan_fault(kills + 1, DEADLY);
    int code = wait_for_process(start_process(scan_once, t));
    if (code == EXIT_SUCCESS) {
      CHECK(kills >= 3); /* in the header, in the code, and before the rename */
      break;
    }
    CHECK_EQUAL(code, 128 + SIGKILL);
  }
  plan_fault(0, DEADLY);
  join_process(start_process(scan_from_cache, t));
  remove_temporary_cache();
}

/* Root obeys permissions too, once it has given up its capabilities. */
static void scan_in_read_only_home(const target *t) {
  struct __user_cap_header_struct version = {_LINUX_CAPABILITY_VERSION_3};
  struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
  char probe[PATH_MAX];
  syscall(SYS_capset, &version, none);
  snprintf(probe, sizeof probe, "%s/probe", getenv("HOME"));
  if (mkdir(probe, 0700) == 0) skip_test("permissions do not bind this process");
  int files = inspect_cache().files;
  (files ? scan_from_cache : scan_and_compile)(t);
  CHECK_EQUAL(inspect_cache().files, files);
}

static void a_read_only_home_does_no_harm(const target *t) {
  const char *home = use_temporary_cache();
  char cache[PATH_MAX];
  snprintf(cache, sizeof cache, "%s/.cache/samebits", home);
  setenv("HOME", home, 1);
  unsetenv("SAMEBITS_CACHE");
  unsetenv("XDG_CACHE_HOME");
  CHECK(chmod(home, 0500) == 0);
  join_process(start_process(scan_in_read_only_home, t));
  CHECK(chmod(home, 0700) == 0);
  join_process(start_process(scan_and_compile, t));
  CHECK(chmod(inspect_cache().largest, 0400) == 0 && chmod(cache, 0500) == 0 && chmod(home, 0500) == 0);
  join_process(start_process(scan_in_read_only_home, t));
  CHECK(chmod(home, 0700) == 0 && chmod(cache, 0700) == 0);
  remove_temporary_cache();
}

/* The entry is a good one, so only distrust can make a process compile. */
static void what_others_can_write_is_not_run(const target *t) {
  enum { ANOTHER_USER = 65534 };
  const char *folder = use_temporary_cache();
  join_process(start_process(scan_and_compile, t));
  cache_contents good = inspect_cache();
  for (int i = 0; i < 2; i++) {
    const char *path = i ? good.largest : folder;
    for (mode_t others = S_IWOTH; others <= S_IWGRP; others <<= 3) {
      CHECK(chmod(path, S_IRWXU | others) == 0);
      join_process(start_process(scan_and_compile, t));
    }
    CHECK(chmod(path, S_IRWXU) == 0);
    if (chown(path, ANOTHER_USER, (gid_t)-1) == 0 && geteuid() != ANOTHER_USER) {
      join_process(start_process(scan_and_compile, t));
      CHECK(chown(path, geteuid(), (gid_t)-1) == 0);
    } else {
      printf("skipped: another user's %s, which only root can make\n", i ? "entry" : "folder");
    }
    join_process(start_process(scan_from_cache, t));
  }
  remove_temporary_cache();
}

static void limit_files(rlim_t bytes) {
  struct rlimit limit;
  CHECK(getrlimit(RLIMIT_FSIZE, &limit) == 0);
  limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
  CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

/* The limit is lifted at once, because the test's own output may be a file. */
#define LIMITED(bytes, statement) (limit_files(bytes), (statement), limit_files(RLIM_INFINITY))

/* A write at the limit would end the process with SIGXFSZ. */
static void a_limit_on_file_sizes_does_no_harm(const target *t) {
  char record[PATH_MAX], pack[PATH_MAX], code[200] = "code";
  const char *folder = use_temporary_cache();
  snprintf(record, sizeof record, "%s/record", folder);
  snprintf(pack, sizeof pack, "%s/pack", folder);
  setenv("SAMEBITS_RECORD", record, 1);
  setenv("SAMEBITS_RECORD_FOR", "sm_90:132", 1);
  sb_context *ctx = open_target(t);
  call c = harmonic_call(SCAN, 100);
  sb_status status = SB_OK;
  upload_call(ctx, &c);
  for (rlim_t bytes = 0; bytes < sizeof code; bytes += 16) {
    LIMITED(bytes, cache_write((cache_key){{1}}, &(blob){code, sizeof code}));
    LIMITED(bytes, status = issue_call(ctx, &c));
    CHECK_FAILS(status, SB_ERROR_ARGUMENT, "sb_scan", strerror(EFBIG));
    CHECK_EQUAL(inspect_cache().bytes, 0);
  }
  CHECK(verify_call(ctx, &c));
  free_call(&c);
  LIMITED(16, status = write_pack(pack, (const char *[]){record}, 1, NULL, compile_junk, NULL));
  CHECK(status == SB_ERROR_ARGUMENT && strstr(sb_last_error(), strerror(EFBIG)));
  CHECK_EQUAL(inspect_cache().files, 1);
  CHECK_OK(write_pack(pack, (const char *[]){record}, 1, NULL, compile_junk, NULL));
  sb_close(ctx);
  remove_temporary_cache();
}

const test disk_tests[] = {
    TEST(a_kill_in_a_cache_write_does_no_harm, ON_EMULATOR),
    TEST(a_read_only_home_does_no_harm, ON_EMULATOR),
    TEST(what_others_can_write_is_not_run, ON_EMULATOR),
    TEST(a_limit_on_file_sizes_does_no_harm, ON_CPU),
    {0},
};
