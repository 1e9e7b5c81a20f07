/* Each allocation, thread start, write, and call of a driver or compiler fails in turn. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/definitions.h"
#include "faults/rounds.h"
#include "gpu/drivers/nvrtc.h"
#include "samebits/partial.h"
#include "support/bytes.h"
#include "support/mapped.h"
#include "support/temporary_cache.h"

static errand chosen;

static void open_and_close(const target *t) { sb_close(open_target(t)); }

/* A process that has used a GPU cannot fork. The CPU's cores are counted here, so that no round has to. */
static void skip_without(const target *t) {
  t->kind == ON_CPU ? open_and_close(t) : join_process(start_process(open_and_close, t));
}

static void make_call(const target *t) {
  sb_context *ctx = open_watched(t);
  run_watched(t, ctx, &chosen);
  close_watched(ctx);
}

static fault_plan fail_each_of(const target *t, call c) {
  chosen = make_errand(c);
  fault_plan faultless = (t->kind == ON_CPU ? fail_each_in_new_process : fail_each_in_this_process)(make_call, t);
  free_errand(&chosen);
  return faultless;
}

static call weighted_example(operation o, int64_t rows) {
  call c = example_call(o, rows);
  if (has_array(&c, IN) && c.arrays[IN].type == SB_F32) add_weights(&c.arrays[IN]);
  return c;
}

static void in_each_operation(const target *t) {
  skip_without(t);
  for (operation o = 0; o < OPERATIONS; o++) {
    fault_plan faultless = fail_each_of(t, example_call(o, t->kind & ON_HARDWARE ? 20000
                                                           : t->kind == ON_CPU   ? 1000
                                                                                 : 40));
    CHECK(faultless.met[t->kind == ON_CPU ? HEAP_POINT : VENDOR_POINT] >= 2);
    CHECK(t->kind != ON_CPU || o != SCAN || faultless.met[THREAD_POINT] == 2);
  }
}

/* Lines are long here. */
static void in_each_operation_with_a_map(const target *t) {
  skip_without(t);
  for (operation o = 0; o < OPERATIONS; o++) {
    call c = weighted_example(o, 1000);
    if (o == SCAN || o == SORT || o == ARGSORT || o == SORT_PAIRS) c.axis = 0;
    fail_each_of(t, c);
  }
}

/* Their arguments are too large for the stack. */
static void in_large_fills_and_sums(const target *t) {
  skip_without(t);
  call fill = {FILL}, sum = {ADD_N};
  add_dense(&fill, SB_BYTES(5000), SHAPE(3));
  add_dense(&fill, SB_BYTES(5000), SCALAR);
  for (int i = 0; i <= 70; i++) add_dense(&sum, SB_F32, SHAPE(50));
  if (t->kind == ON_CPU) add_weights(&sum.arrays[IN]);
  fail_each_of(t, fill);
  CHECK(fail_each_of(t, sum).met[HEAP_POINT] > 2);
}

static void make_first_call(const target *t) {
  use_temporary_cache();
  make_call(t);
  CHECK(inspect_cache().files <= plan.compilations); /* no draft is left */
  remove_temporary_cache();
}

/* On hardware each round starts the driver and compiles, so it leaves the host's faults to the stand-in. */
static void fail_each_of_first(const target *t, call c) {
  skip_without(t);
  spares_the_host = t->kind & ON_HARDWARE;
  chosen = make_errand(c);
  fault_plan faultless = fail_each_in_new_process(make_first_call, t);
  CHECK(faultless.met[LOADER_POINT] >= 2 && faultless.compilations >= 1 && faultless.held[MODULES] >= 1);
  CHECK(spares_the_host || faultless.met[DISK_POINT] >= 2);
  printf("  %d calls of the driver and the compiler failed in turn\n", (int)faultless.met[VENDOR_POINT]);
  free_errand(&chosen);
}

static void in_a_first_scan(const target *t) {
  chosen = make_errand(harmonic_call(SCAN, 10000));
  CHECK_EQUAL(fail_each_in_new_process(make_call, t).met[THREAD_POINT], 2);
  free_errand(&chosen);
}

/* It is granted shared memory. */
static void in_a_first_histogram(const target *t) { fail_each_of_first(t, example_call(HISTOGRAM, 40)); }

/* It has a map, scratch and a mailbox. */
static void in_a_first_gather(const target *t) {
  call c = weighted_example(GATHER, 40);
  c.mode = SB_INDEX_ERROR;
  for (int64_t i = 0; i < count_of(&c.arrays[INDICES].shape); i++) set_number(&c.arrays[INDICES], i, i % 5);
  fail_each_of_first(t, c);
}

static void find_compiler(const target *t) {
  (void)t;
  char path[PATH_MAX];
  for (;;) {
    begin_step();
    if (went_through("sb_scan", from_function("sb_scan", nvrtc_locate(NEWEST_NVRTC, path)))) break;
  }
  note_result(path, strlen(path));
}

/* A search that ran out of memory must not go on to another compiler, or say that there is none. */
static void in_the_search_for_nvrtc(const target *t) {
  static const char *const folders[] = {"lib", "python3.12", "site-packages", "nvidia", "cu13", "lib"};
  const char *prefix = use_temporary_cache();
  CHECK(chdir(prefix) == 0);
  for (int i = 0; i < COUNT_OF(folders); i++) CHECK(mkdir(folders[i], 0700) == 0 && chdir(folders[i]) == 0);
  CHECK(write_file("libnvrtc.so.13", "", 0));
  unsetenv("SAMEBITS_NVRTC");
  unsetenv("LD_LIBRARY_PATH");
  setenv("VIRTUAL_ENV", prefix, 1);
  CHECK(fail_each_in_this_process(find_compiler, t).met[HEAP_POINT] >= 5);
  remove_temporary_cache();
}

/* Also allocates, moves and waits, as a caller with no runtime of its own does. */
static void use_partials(const target *t) {
  enum { LENGTH = 100, CUT = 37 };
  float host[LENGTH], *x = NULL;
  for (int i = 0; i < LENGTH; i++) host[i] = 1.0F / (float)(i + 1);
  sb_context *ctx = open_watched(t);
  STEP(sb_alloc, ctx, (void **)&x, sizeof host);
  STEP(sb_upload, ctx, x, host, sizeof host);
  sb_tensor front = {x, SB_F32, 1, &(int64_t){CUT}}, back = {x + CUT, SB_F32, 1, &(int64_t){LENGTH - CUT}};
  sb_tensor out = {NULL, SB_F32, 1, back.shape};
  sb_partial first = {0}, second = {0};
  STEP(sb_alloc, ctx, &out.data, sizeof host);
  TRIED(sb_partial_reduce, ctx, &first, SB_F32, &front, NULL, -1, 0, SB_SUM, 0) CHECK(!first.data);
  STEP(sb_partial_reduce, ctx, &second, SB_F32, &back, NULL, -1, CUT, SB_SUM, 0);
  STEP(sb_partial_scan, ctx, &out, &back, 0, SB_SUM, 0, &first, NULL);
  STEP(sb_download, ctx, host, out.data, (LENGTH - CUT) * sizeof *host);
  STEP(sb_partial_merge, ctx, &first, &first, &second);
  STEP(sb_partial_finish, ctx, &(sb_tensor){x, SB_F32}, &first);
  STEP(sb_sync, ctx);
  CHECK_OK(sb_download(ctx, &host[LENGTH - 1], x, sizeof *host));
  CHECK(host[LENGTH - 1] == host[LENGTH - CUT - 1]);
  note_result(host, sizeof host);
  note_result(first.data, first.size);
  begin_step();
  sb_partial_release(&first);
  sb_partial_release(&second);
  sb_free(ctx, x);
  sb_free(ctx, out.data);
  went_through("sb_free", SB_OK);
  close_watched(ctx);
}

static void in_partials(const target *t) {
  skip_without(t);
  CHECK(fail_each_in_this_process(use_partials, t).met[HEAP_POINT] >= 5);
}

/* The body is long enough for any buffer to have to grow. */
static void define_both(const target *t) {
  (void)t;
  static char body[40000];
  char *end = body;
  for (int i = 0; i < 2000; i++) end += sprintf(end, "(void)%d;\n", i);
  sprintf(end, "return 1;");
  sb_op op = 0;
  sb_function function = 0;
  STEP(sb_define_operator, &op, &(sb_operator_definition){{"one", body}, {SB_F32}}, &(float){1});
  STEP(sb_define_map, &function, &(sb_map_definition){{"one", body}, {SB_F32}, {{SB_F32}}});
  note_result(&find_operator(op)->hash, sizeof(uint64_t));
  note_result(find_operator(op)->device.text, strlen(find_operator(op)->device.text));
  note_result(find_map(function)->device.text, strlen(find_map(function)->device.text));
}

static void in_definitions(const target *t) { CHECK(fail_each_in_new_process(define_both, t).met[HEAP_POINT] > 10); }

static char record[PATH_MAX], pack[PATH_MAX];

static void note_pack(void) {
  size_t size = 0;
  char *bytes = read_file(pack, &size);
  CHECK(bytes != NULL);
  note_result(bytes, size);
  free(bytes);
}

static void record_and_pack(const target *t) {
  (void)t;
  unlink(record);
  unlink(pack);
  setenv("SAMEBITS_RECORD", record, 1);
  setenv("SAMEBITS_RECORD_FOR", "sm_90:4:32:49152", 1);
  make_call(find_target("cpu"));
  use_cuda_stand_in();
  TRIED(sb_write_pack, pack, (const char *[]){record}, 1, NULL, NULL) CHECK_EQUAL(inspect_cache().files, 1);
  STEP(sb_load_pack, pack);
  note_pack();
}

static void record_on_device(const target *t) {
  unlink(record);
  setenv("SAMEBITS_RECORD", record, 1);
  make_call(t);
  CHECK_OK(sb_write_pack(pack, (const char *[]){record}, 1, NULL, NULL));
}

/* With a compiler to fall back on, a pack that was dropped for lack of memory would go unnoticed. */
static void run_from_pack(const target *t) {
  setenv("SAMEBITS_PACK", pack, 1);
  make_call(t);
  CHECK(!plan.compilations || plan.failed_kind == VENDOR_POINT);
}

static void in_packs(const target *t) {
  const char *folder = use_temporary_cache();
  snprintf(record, sizeof record, "%s/record", folder);
  snprintf(pack, sizeof pack, "%s/pack", folder);
  chosen = make_errand(harmonic_call(SCAN, 100));
  CHECK(fail_each_in_new_process(record_and_pack, t).met[DISK_POINT] >= 4);
  setenv("SAMEBITS_CACHE", "/dev/null", 1);
  join_process(start_process(record_on_device, t));
  CHECK_EQUAL(fail_each_in_new_process(run_from_pack, t).held[MODULES], 1);
  free_errand(&chosen);
  remove_temporary_cache();
}

const test in_turn_tests[] = {
    TEST(in_each_operation, ON_ALL),
    TEST(in_each_operation_with_a_map, ON_ALL),
    TEST(in_large_fills_and_sums, ON_ALL),
    TEST(in_a_first_scan, ON_CPU),
    TEST(in_a_first_histogram, ON_GPU),
    TEST(in_a_first_gather, ON_GPU),
    TEST(in_the_search_for_nvrtc, ON_CPU),
    TEST(in_partials, ON_ALL),
    TEST(in_definitions, ON_CPU),
    TEST(in_packs, ON_EMULATOR),
    {0},
};
