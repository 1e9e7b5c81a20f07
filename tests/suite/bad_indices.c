/* How a GPU reports a bad index, offset or value that it meets after the call has returned. */
#include <stdio.h>
#include <stdlib.h>

#include "suite/groups.h"

enum { PICKS = 5000, ROWS = 10 };

/* Uploaded. Every index from `bad_from` on is bad. */
static call gather_with_bad(sb_context *ctx, int64_t bad_from) {
  call c = {GATHER, .mode = SB_INDEX_ERROR};
  add_dense(&c, SB_F32, SHAPE(PICKS));
  add_dense(&c, SB_F32, SHAPE(ROWS));
  const array *indices = add_dense(&c, SB_I32, SHAPE(PICKS));
  for (int64_t i = 0; i < PICKS; i++) set_number(indices, i, i < bad_from ? i % ROWS : ROWS);
  upload_call(ctx, &c);
  return c;
}

static void poll_reports_once(const target *t) {
  sb_context *ctx = open_target(t);
  for (int round = 0; round < 2; round++) {
    call c = gather_with_bad(ctx, round ? 4321 : 17);
    CHECK_OK(sb_poll(ctx));
    CHECK_OK(issue_call(ctx, &c));
    free(download_buffer(c.arrays[OUT].buffer)); /* waits, and reports nothing */
    CHECK_FAILS(sb_poll(ctx), SB_ERROR_INDEX, "sb_poll",
                round ? "sb_gather|number 2|position 4321" : "sb_gather|number 1|position 17");
    CHECK_OK(sb_poll(ctx));
    CHECK_OK(sb_sync(ctx));
    free_call(&c);
  }
  sb_close(ctx);
}

static void report_outlasts_later_work(const target *t) {
  sb_context *ctx = open_target(t);
  call bad = gather_with_bad(ctx, 1234), good = gather_with_bad(ctx, PICKS);
  CHECK_OK(issue_call(ctx, &bad));
  CHECK_OK(issue_call(ctx, &bad));
  CHECK_OK(issue_call(ctx, &good));
  CHECK_FAILS(sb_sync(ctx), SB_ERROR_INDEX, "sb_sync", "position 1234");
  CHECK_OK(sb_sync(ctx));
  CHECK_CALL(ctx, &good);
  free_call(&bad);
  sb_close(ctx);
}

static void report_stays_with_its_context(const target *t) {
  sb_context *ctx = open_target(t), *other = open_target(t);
  call c = gather_with_bad(other, 0);
  CHECK_OK(issue_call(ctx, &c));
  CHECK_OK(sb_sync(other));
  CHECK_FAILS(sb_sync(ctx), SB_ERROR_INDEX, "sb_sync", "position 0");

  CHECK_OK(issue_call(ctx, &c));
  sb_close(ctx);
  ctx = open_target(t);
  CHECK_OK(sb_sync(ctx));
  free_call(&c);
  sb_close(ctx);
  sb_close(other);
}

static void cpu_reports_at_once(const target *t) {
  sb_context *ctx = open_eager_target(t);
  call c = gather_with_bad(ctx, 1234);
  CHECK_FAILS(issue_call(ctx, &c), SB_ERROR_INDEX, "sb_gather", "indices|position 1234");
  CHECK_OK(sb_poll(ctx));
  CHECK_OK(sb_sync(ctx));
  free_call(&c);
  sb_close(ctx);
}

/* One row of indices serves both rows of the input. */
static void take_along_axis_counts_from_the_end(const target *t) {
  struct {
    int32_t in[6], indices[4], out[8];
  } host = {{10, 20, 30, 40, 50, 60}, {-1, 0, -4, -3}}, *device = NULL;
  sb_context *ctx = open_target(t);
  CHECK_OK(sb_alloc(ctx, (void **)&device, sizeof host));
  CHECK_OK(sb_upload(ctx, device, &host, sizeof host));
  sb_tensor in = {device->in, SB_I32, 2, (int64_t[]){2, 3}}, indices = {device->indices, SB_I32, 2, (int64_t[]){1, 4}};
  sb_tensor out = {device->out, SB_I32, 2, (int64_t[]){2, 4}};
  CHECK_FAILS(sb_take_along_axis(ctx, &out, &in, &indices, 0), SB_ERROR_ARGUMENT, "sb_take_along_axis", "broadcast");
  sb_status status = sb_take_along_axis(ctx, &out, &in, &indices, -1);
  CHECK_FAILS(t->kind == ON_CPU ? status : sb_sync(ctx), SB_ERROR_INDEX,
              t->kind == ON_CPU ? "sb_take_along_axis" : "sb_sync",
              t->kind == ON_CPU ? "[-3, 3)|position 2" : "sb_take_along_axis|position 2");
  CHECK_OK(sb_download(ctx, &host, device, sizeof host));
  CHECK(memcmp(host.out, (int32_t[]){30, 10, 0, 10, 60, 40, 0, 40}, sizeof host.out) == 0);
  sb_free(ctx, device);
  sb_close(ctx);
}

/* Every row of the squares is read backwards: by -1, -2 and -3, which take no memory. */
static void take_along_axis_takes_maps(const target *t) {
  struct {
    int32_t in[6], out[6];
  } host = {{1, 2, 3, 4, 5, 6}}, *device = NULL;
  sb_context *ctx = open_target(t);
  CHECK_OK(sb_alloc(ctx, (void **)&device, sizeof host));
  CHECK_OK(sb_upload(ctx, device, &host, sizeof host));
  sb_map backwards = {SB_MAP_NOT, SB_I32, .first = &(sb_map){SB_MAP_POSITION, SB_I32}};
  sb_tensor in = {device->in, SB_I32, 2, (int64_t[]){2, 3}, .map = &(sb_map){SB_MAP_SQUARE, SB_I32}};
  sb_tensor indices = {NULL, SB_I32, 2, (int64_t[]){1, 3}, .map = &backwards}, out = {device->out, SB_I32, 2, in.shape};
  CHECK_OK(sb_take_along_axis(ctx, &out, &in, &indices, 1));
  CHECK_OK(sb_sync(ctx));
  CHECK_OK(sb_download(ctx, &host, device, sizeof host));
  CHECK(memcmp(host.out, (int32_t[]){9, 4, 1, 36, 25, 16}, sizeof host.out) == 0);
  sb_free(ctx, device);
  sb_close(ctx);
}

/* Two values are bad, and the message names the first. After bad offsets, the reference has written nothing. */
static void check_report(const target *t, sb_context *ctx, operation o, int64_t position, long double bad) {
  call c = example_call(o, PICKS), good = example_call(o, PICKS);
  const array *spoilt = &c.arrays[o == BINCOUNT ? IN : OFFSETS];
  set_number(spoilt, position, bad);
  set_number(spoilt, PICKS, -1);
  upload_call(ctx, &c);
  char words[128];
  snprintf(words, sizeof words, "%s|%s|position %d", t->kind == ON_CPU ? "" : function_names[o],
           o == BINCOUNT ? "negative" : "offsets|[0, 5000]", (int)position);
  sb_status status = issue_call(ctx, &c);
  if (t->kind != ON_CPU) CHECK_OK(status);
  CHECK_FAILS(t->kind == ON_CPU ? status : sb_sync(ctx), SB_ERROR_INDEX,
              t->kind == ON_CPU ? function_names[o] : "sb_sync", words);
  CHECK_OK(sb_sync(ctx));
  CHECK_EQUAL(run_reference(&c), position);
  CHECK(verify_buffers(&c));
  CHECK_CALL(ctx, &good);
  free_call(&c);
}

static void bad_offsets_are_reported(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (operation o = SEGMENT_REDUCE; o <= SEGMENT_SCAN; o++) {
    check_report(t, ctx, o, 0, -1);
    check_report(t, ctx, o, 4097, PICKS + 1);
    check_report(t, ctx, o, PICKS, -1);
  }
  sb_close(ctx);
}

/* The check is shared out, and a fall between two shares belongs to neither. */
static void a_fall_is_found_anywhere(const target *t) {
  sb_context *ctx = open_eager_target(t);
  call c = example_call(SEGMENT_REDUCE, PICKS);
  for (int64_t i = 0; i <= PICKS; i++) set_number(&c.arrays[OFFSETS], i, i);
  upload_call(ctx, &c);
  int32_t *offsets = tensor_of(&c.arrays[OFFSETS]).data;
  for (int32_t position = 2; position <= PICKS; position++) {
    if (t->kind & ON_EMULATED && position % 256 > 1) continue;
    char words[32];
    snprintf(words, sizeof words, "position %d", position);
    CHECK_OK(sb_upload(ctx, offsets + position, &(int32_t){position - 2}, sizeof position));
    sb_status status = issue_call(ctx, &c);
    CHECK_FAILS(t->kind == ON_CPU ? status : sb_sync(ctx), SB_ERROR_INDEX,
                t->kind == ON_CPU ? "sb_segment_reduce" : "sb_sync", words);
    CHECK_OK(sb_upload(ctx, offsets + position, &position, sizeof position));
  }
  CHECK(verify_buffers(&c));
  free_call(&c);
  sb_close(ctx);
}

static void negative_values_are_reported(const target *t) {
  sb_context *ctx = open_eager_target(t);
  check_report(t, ctx, BINCOUNT, 0, -1);
  check_report(t, ctx, BINCOUNT, 4097, INT32_MIN);
  sb_close(ctx);
}

const test bad_index_tests[] = {
    TEST(bad_offsets_are_reported, ON_ALL),     TEST(a_fall_is_found_anywhere, ON_ALL),
    TEST(negative_values_are_reported, ON_ALL), TEST(take_along_axis_counts_from_the_end, ON_ALL),
    TEST(take_along_axis_takes_maps, ON_ALL),   TEST(poll_reports_once, ON_GPU),
    TEST(report_outlasts_later_work, ON_GPU),   TEST(report_stays_with_its_context, ON_GPU),
    TEST(cpu_reports_at_once, ON_CPU),          {0},
};
