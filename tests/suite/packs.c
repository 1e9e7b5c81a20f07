/* Records and packs. Only child processes open a device, so each starts with no kernel and no pack loaded. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "emulator/compiler.h"
#include "emulator/emulator.h"
#include "gpu/drivers/described.h"
#include "gpu/packs/packs.h"
#include "gpu/queue.h"
#include "suite/groups.h"
#include "support/bytes.h"
#include "support/mapped.h"
#include "support/operators.h"
#include "support/temporary_cache.h"

static char record[PATH_MAX], pack[PATH_MAX];
static const char *const records[] = {record};

static void begin(void) {
  const char *folder = use_temporary_cache();
  snprintf(record, sizeof record, "%s/record", folder);
  snprintf(pack, sizeof pack, "%s/pack", folder);
}

/* One kernel with a user's operator, and one with a map. */
static void run_program(const target *t) {
  sb_context *ctx = open_target(t);
  call scan = harmonic_call(SCAN, 100), sum = harmonic_call(REDUCE, 100);
  scan.op = own_op(PLUS);
  add_weights(&sum.arrays[IN]);
  CHECK_CALL(ctx, &scan);
  CHECK_CALL(ctx, &sum);
  sb_close(ctx);
}

static void run_recorded(const target *t) {
  setenv("SAMEBITS_RECORD", record, 1);
  run_program(t);
}

static void take_compiler_away(void) {
  setenv("SAMEBITS_CACHE", "/dev/null", 1);
  setenv("SAMEBITS_NVRTC", "/dev/null/absent", 1);
  setenv("SAMEBITS_HIPRTC", "/dev/null/absent", 1);
  emulator_fail(DRIVER_COMPILE, 0);
}

static void run_from_pack(const target *t) {
  take_compiler_away();
  setenv("SAMEBITS_PACK", pack, 1);
  run_program(t);
}

static sb_status compile_for_emulator(const char *architecture, const char *source, blob *binary) {
  (void)architecture;
  return compile_as_c(source, binary);
}

static void make_pack(const target *t) {
  const char *summary = NULL;
  CHECK_OK(t->kind != ON_EMULATOR ? sb_write_pack(pack, records, 1, NULL, &summary)
                                  : write_pack(pack, records, 1, NULL, compile_for_emulator, &summary));
  CHECK(strstr(summary, ": 2 kernels") && !strstr(summary, "warning"));
}

static void a_pack_replaces_the_compiler(const target *t) {
  begin();
  join_process(start_process(run_program, t)); /* so that those who record find all in the cache */
  pid_t racers[4];
  for (int i = 0; i < COUNT_OF(racers); i++) racers[i] = start_process(run_recorded, t);
  for (int i = 0; i < COUNT_OF(racers); i++) join_process(racers[i]);
  join_process(start_process(make_pack, t));
  join_process(start_process(run_from_pack, t));
  remove_temporary_cache();
}

/* A real architecture goes by the short name that a user would give. */
static void write_name(const target *t) {
  sb_context *ctx = open_target(t);
  gpu_name name = name_gpu(properties_of(ctx));
  if (t->kind != ON_EMULATOR) CHECK(strchr(name.text, ':') == strrchr(name.text, ':'));
  CHECK(write_file(pack, name.text, strlen(name.text)));
  sb_close(ctx);
}

static void record_on_cpu(const target *t) {
  (void)t;
  size_t size = 0;
  char *name = read_file(pack, &size);
  CHECK(name != NULL);
  setenv("SAMEBITS_RECORD_FOR", name, 1);
  free(name);
  run_recorded(find_target("cpu"));
}

static void a_pack_can_be_recorded_without_the_gpu(const target *t) {
  begin();
  join_process(start_process(write_name, t));
  join_process(start_process(record_on_cpu, t));
  join_process(start_process(make_pack, t));
  join_process(start_process(run_from_pack, t));
  remove_temporary_cache();
}

static const char *expected_words;

static void fail_without_compiler(const target *t) {
  take_compiler_away();
  setenv("SAMEBITS_PACK", pack, 1);
  sb_context *ctx = open_target(t);
  call c = harmonic_call(SCAN, 100);
  c.op = own_op(PLUS);
  upload_call(ctx, &c);
  CHECK_FAILS(issue_call(ctx, &c), SB_ERROR_COMPILE, "sb_scan", expected_words);
  CHECK(strstr(sb_last_error(), HOW_TO_PACK) && verify_buffers(&c));
  free_call(&c);
  sb_close(ctx);
}

static void run_despite_pack(const target *t) {
  setenv("SAMEBITS_PACK", pack, 1);
  run_program(t);
}

static void check_not_run(const target *t, const char *words) {
  expected_words = words;
  join_process(start_process(fail_without_compiler, t));
  join_process(start_process(run_despite_pack, t));
}

static void reseal(char *data, size_t size) {
  cache_key sum = checksum_of(data + offsetof(seal, version), size - offsetof(seal, version));
  memcpy(data + offsetof(seal, checksum), &sum, sizeof sum);
}

static void a_bad_pack_is_never_run(const target *t) {
  begin();
  join_process(start_process(run_recorded, t));
  CHECK_OK(write_pack(pack, records, 1, NULL, compile_junk, NULL));
  check_not_run(t, "does not load");
  size_t size = 0;
  char *data = read_file(pack, &size);
  CHECK(data != NULL);
  CHECK(write_file(pack, data, size - 1));
  check_not_run(t, "cut short");
  data[offsetof(seal, build)] ^= 1;
  CHECK(write_file(pack, data, size));
  check_not_run(t, "checksum");
  reseal(data, size);
  CHECK(write_file(pack, data, size));
  check_not_run(t, "another build");
  memcpy(data + offsetof(seal, version), "0.0.9", sizeof "0.0.9");
  reseal(data, size);
  CHECK(write_file(pack, data, size));
  check_not_run(t, "from samebits 0.0.9");
  free(data);
  remove_temporary_cache();
}

static const char *recorded_for;

static void record_scan(const target *t) {
  setenv("SAMEBITS_RECORD", record, 1);
  setenv("SAMEBITS_RECORD_FOR", recorded_for, 1);
  scan_once(t);
}

static void record_for(const target *t, const char *gpus) {
  recorded_for = gpus;
  join_process(start_process(record_scan, t));
}

static sb_status pack_junk(const char *path) { return write_pack(path, records, 1, NULL, compile_junk, NULL); }

/* With the checksum mended, a change may pass, but nothing may be read past the file's end. */
static void spoil_each_byte(const char *path, sb_status (*take)(const char *)) {
  size_t size = 0;
  char *data = read_file(path, &size);
  CHECK(data != NULL);
  for (size_t i = 0; i < size; i++) {
    CHECK(write_file(path, data, i));
    CHECK_EQUAL(take(pack), SB_ERROR_ARGUMENT);
    data[i] = (char)~data[i];
    CHECK(write_file(path, data, size));
    CHECK_EQUAL(take(pack), SB_ERROR_ARGUMENT);
    if (i >= offsetof(seal, version) && (path == pack || i < 2 * sizeof(seal))) {
      reseal(data, size);
      CHECK(write_file(path, data, size));
      CHECK(take(pack) <= SB_ERROR_ARGUMENT);
    }
    data[i] = (char)~data[i];
    reseal(data, size);
  }
  CHECK(write_file(path, data, size));
  CHECK_OK(take(pack));
  free(data);
}

static void any_damage_is_found(const target *t) {
  begin();
  record_for(t, "sm_90:132");
  spoil_each_byte(record, pack_junk);
  spoil_each_byte(pack, sb_load_pack);
  CHECK_FAILS(sb_load_pack(record), SB_ERROR_ARGUMENT, "sb_load_pack", "no pack|samebits-pack");
  CHECK_FAILS(sb_load_pack(TESTS_BUILD_FOLDER), SB_ERROR_ARGUMENT, "sb_load_pack", "not a plain file");
  CHECK_FAILS(sb_load_pack(NULL), SB_ERROR_ARGUMENT, "sb_load_pack", "NULL");
  CHECK_FAILS(sb_write_pack(record, records, 1, NULL, NULL), SB_ERROR_ARGUMENT, "sb_write_pack", "replace the record");
  remove_temporary_cache();
}

static void a_pack_replaces_no_record(const target *t) {
  begin();
  record_for(t, "sm_90:132");
  CHECK(rename(record, pack) == 0);
  record_for(t, "sm_90:132");
  CHECK_EQUAL(pack_junk(pack), SB_ERROR_ARGUMENT);
  CHECK(strstr(sb_last_error(), "replace the record"));
  CHECK_EQUAL(pack_junk(TESTS_BUILD_FOLDER), SB_ERROR_ARGUMENT);
  CHECK(strstr(sb_last_error(), "not a plain file"));
  remove_temporary_cache();
}

static void each_refusal_is_shown_until_it_is_mended(const target *t) {
  begin();
  record_for(t, "sm_90:132");
  CHECK_FAILS(sb_load_pack(pack), SB_ERROR_ARGUMENT, "sb_load_pack", "cannot read|python -m samebits pack");
  CHECK_FAILS(sb_load_pack(record), SB_ERROR_ARGUMENT, "sb_load_pack", "no pack");
  const char *text = strstr(sb_describe_kernels(), "\npacks: ");
  CHECK(strstr(text, "not used: cannot read") && strstr(text, "no pack"));
  CHECK_OK(pack_junk(pack));
  CHECK_OK(sb_load_pack(pack));
  text = strstr(sb_describe_kernels(), "\npacks: ");
  CHECK(!strstr(text, "cannot read") && strstr(text, "no pack") && strstr(text, "has 1 kernel"));
  remove_temporary_cache();
}

static void a_pack_says_what_it_lacks(const target *t) {
  const char *summary = NULL;
  begin();
  record_for(t, "sm_90:132,sm_90:114,gfx942:304");
  CHECK_FAILS(sb_write_pack(pack, records, 1, "sm_90,sm_80", NULL), SB_ERROR_ARGUMENT, "sb_write_pack",
              "\"sm_80\"|gfx942:304,sm_90:114,sm_90:132|SAMEBITS_RECORD_FOR");
  CHECK_FAILS(sb_write_pack(pack, records, 1, "sm_90:13", NULL), SB_ERROR_ARGUMENT, "sb_write_pack", "sm_90:13");
  CHECK(access(pack, F_OK) != 0);
  record_for(t, "sm_90:132");
  CHECK_OK(write_pack(pack, records, 1, "sm_90", compile_junk, &summary));
  CHECK(strstr(summary, "sm_90:114: 1 kernel; warning: only 1 of the 2") && !strstr(summary, "gfx"));
  CHECK(strcmp(strchr(summary, '\n'), "\nsm_90:132: 1 kernel") == 0);
  CHECK_OK(sb_load_pack(pack));
  CHECK(strstr(sb_describe_kernels(), "has 1 kernel for sm_90:114,sm_90:132"));
  remove_temporary_cache();
}

static void bad_settings_for_records_are_refused(const target *t) {
  static const char *const bad[] = {"sm_90", "sm_90:0", "sm_90a:132", "sm_999:8", "sm_90:132,", "sm_90:8:16:65536"};
  sb_context *ctx = NULL;
  setenv("SAMEBITS_RECORD", TESTS_SOURCE_FOLDER "/CMakeLists.txt/record", 1);
  for (int i = 0; i < COUNT_OF(bad); i++) {
    setenv("SAMEBITS_RECORD_FOR", bad[i], 1);
    CHECK_FAILS(sb_open(&ctx, "cpu"), SB_ERROR_ARGUMENT, "sb_open", "SAMEBITS_RECORD_FOR|describes no GPU");
  }
  setenv("SAMEBITS_RECORD_FOR", "sm_90:132", 1);
  ctx = open_target(t);
  call c = harmonic_call(SCAN, 100);
  upload_call(ctx, &c);
  CHECK_FAILS(issue_call(ctx, &c), SB_ERROR_ARGUMENT, "sb_scan", "cannot add to|SAMEBITS_RECORD");
  CHECK(verify_buffers(&c));
  free_call(&c);
  sb_close(ctx);
}

const test pack_tests[] = {
    TEST(a_pack_replaces_the_compiler, ON_GPU),
    TEST(a_pack_can_be_recorded_without_the_gpu, ON_GPU),
    TEST(a_bad_pack_is_never_run, ON_EMULATOR),
    TEST(any_damage_is_found, ON_CPU),
    TEST(a_pack_replaces_no_record, ON_CPU),
    TEST(each_refusal_is_shown_until_it_is_mended, ON_CPU),
    TEST(a_pack_says_what_it_lacks, ON_CPU),
    TEST(bad_settings_for_records_are_refused, ON_CPU),
    {0},
};
