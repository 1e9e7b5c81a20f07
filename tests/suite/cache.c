/* The disk cache of compiled kernels. Only child processes open the device, so each starts with no kernel loaded. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "emulator/emulator.h"
#include "gpu/cache.h"
#include "suite/groups.h"
#include "support/temporary_cache.h"

static void scan_without_compiling(const target *t) {
  scan_once(t);
  CHECK_EQUAL(emulator_count(DRIVER_COMPILE), 0);
}

static struct stat about_file(const char *path) {
  struct stat about;
  CHECK(stat(path, &about) == 0);
  return about;
}

/* An entry is published by rename, so a rebuilt one is another file. */
static void check_rebuilt(const target *t, const cache_contents *whole) {
  ino_t damaged = about_file(whole->largest).st_ino;
  join_process(start_process(scan_once, t));
  struct stat rebuilt = about_file(whole->largest);
  CHECK(rebuilt.st_ino != damaged && rebuilt.st_size == whole->largest_bytes);
  join_process(start_process(scan_without_compiling, t));
  CHECK(about_file(whole->largest).st_ino == rebuilt.st_ino);
}

static void flip_byte(const char *path, int64_t at) {
  FILE *file = fopen(path, "r+b");
  CHECK(file != NULL && fseek(file, at, SEEK_SET) == 0);
  int byte = fgetc(file);
  CHECK(fseek(file, at, SEEK_SET) == 0 && fputc(byte ^ 1, file) != EOF && fclose(file) == 0);
}

static void processes_race_and_damage_is_mended(const target *t) {
  use_temporary_cache();
  pid_t racers[8];
  for (int i = 0; i < COUNT_OF(racers); i++) racers[i] = start_process(scan_once, t);
  for (int i = 0; i < COUNT_OF(racers); i++) join_process(racers[i]);
  cache_contents whole = inspect_cache();
  CHECK_EQUAL(whole.files, 1);
  join_process(start_process(scan_without_compiling, t));

  CHECK(truncate(whole.largest, whole.largest_bytes / 2) == 0);
  check_rebuilt(t, &whole);
  CHECK(truncate(whole.largest, 0) == 0);
  check_rebuilt(t, &whole);
  flip_byte(whole.largest, whole.largest_bytes / 2);
  check_rebuilt(t, &whole);
  remove_temporary_cache();
}

/* Below a file, because permissions do not stop root. */
static void work_goes_on_without_a_cache(const target *t) {
  setenv("SAMEBITS_CACHE", TESTS_SOURCE_FOLDER "/CMakeLists.txt/cache", 1);
  scan_once(t);
}

static void a_missing_folder_is_made(const target *t) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/not/yet/there", use_temporary_cache());
  setenv("SAMEBITS_CACHE", path, 1);
  join_process(start_process(scan_once, t));
  CHECK_EQUAL(inspect_cache().files, 1);
  remove_temporary_cache();
}

typedef struct file_name {
  char text[PATH_MAX];
} file_name;

/* A sparse file, last used `used` seconds after 1970. */
static file_name plant(const char *folder, const char *name, int64_t bytes, time_t used) {
  file_name path;
  CHECK(snprintf(path.text, sizeof path.text, "%s/%s", folder, name) < (int)sizeof path.text);
  int file = open(path.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  CHECK(file >= 0 && ftruncate(file, bytes) == 0);
  CHECK(futimens(file, (struct timespec[]){{used, 0}, {used, 0}}) == 0 && close(file) == 0);
  return path;
}

static void longest_unused_entries_go_at_the_cap(const target *t) {
  const char *folder = use_temporary_cache();
  file_name foreign = plant(folder, "notes.txt", 1, 1000);
  file_name older = plant(folder, "ffffffffffffffffffffffffffffffff" CACHE_SUFFIX, CACHE_LIMIT / 2, 2000);
  file_name newer = plant(folder, "00000000000000000000000000000000" CACHE_SUFFIX, CACHE_LIMIT / 2, 3000);
  join_process(start_process(scan_once, t));
  CHECK(inspect_cache().bytes <= CACHE_LIMIT);
  CHECK(access(older.text, F_OK) != 0 && access(newer.text, F_OK) == 0 && access(foreign.text, F_OK) == 0);
  join_process(start_process(scan_without_compiling, t));
  remove_temporary_cache();
}

/* Entries are code that gets run. */
static void a_folder_that_others_can_write_is_not_used(const target *t) {
  const char *folder = use_temporary_cache();
  for (int others = 0; others < 2; others++) {
    CHECK(chmod(folder, others ? 0707 : 0770) == 0);
    join_process(start_process(scan_once, t));
    CHECK_EQUAL(inspect_cache().files, 0);
  }
  CHECK(strstr(sb_describe_kernels(), folder) && strstr(sb_describe_kernels(), "not used"));
  remove_temporary_cache();
}

const test cache_tests[] = {
    TEST(processes_race_and_damage_is_mended, ON_GPU),
    TEST(work_goes_on_without_a_cache, ON_GPU),
    TEST(a_missing_folder_is_made, ON_GPU),
    TEST(longest_unused_entries_go_at_the_cap, ON_GPU),
    TEST(a_folder_that_others_can_write_is_not_used, ON_GPU),
    {0},
};
