#include "device/routines.h"

#include <stdio.h>
#include <stdlib.h>

#include "device/cases.h"
#include "harness/values.h"
#include "reference/lines.h"
#include "support/check.h"
#include "support/operators.h"

enum { EXAMPLE_TILE = 1024 };

typedef struct trial {
  sb_context *ctx;
  void *kernel;
  dice dice;
  const char *name;
  sb_dtype type;
  sb_op op;
  int items;
  arguments call;
  array in, out, totals;
} trial;

/* One in three is not aligned for vectors. */
static array new_array(trial *t, int64_t length) {
  array a = dense_array(t->type, SHAPE(length));
  give_buffer(&a, GUARD_BYTES + (size_t)(one_in(&t->dice, 3) * bytes_of(t->type)), GUARD_BYTES);
  return a;
}

static void *on_device(const trial *t, const array *a) {
  upload_array(t->ctx, a);
  return a->buffer->device + a->offset;
}

/* Afterwards the caller puts what it expects into the host's copies. */
static void launch(trial *t, int64_t length) {
  t->in = new_array(t, length);
  t->out = new_array(t, length);
  t->totals = new_array(t, THREADS);
  dice mood = {roll(&t->dice)};
  draw_values(&t->dice, mood, &t->in, t->op, (line_order){0, 1, length});
  for (int64_t i = 0; i < length && t->type == SB_BOOL; i++) *element_at(&t->in, i) = *element_at(&t->in, i) != 0;
  t->call.in = on_device(t, &t->in);
  t->call.out = on_device(t, &t->out);
  t->call.totals = on_device(t, &t->totals);

  const gpu_device *d = queue_of(t->ctx)->device;
  void *token = NULL;
  CHECK_OK(d->driver->enter(d->handle, &token));
  CHECK_OK(d->driver->launch(d->handle, t->kernel, 1, THREADS, &t->call, sizeof t->call, NULL));
  CHECK_OK(d->driver->wait(d->handle, NULL));
  d->driver->leave(d->handle, token);

  for (int64_t i = 0; i < length && t->call.which == f32_squares_case && t->call.where <= IN_BLOCK; i++) {
    float *x = (float *)element_at(&t->in, i);
    *x *= *x;
  }
}

/* The bytes around the elements too. */
static void compare(const trial *t, const char *what, array *a) {
  uint8_t *got = download_buffer(a->buffer);
  for (int64_t i = 0; i < (int64_t)a->buffer->size; i++) {
    if (got[i] == a->buffer->host[i]) continue;
    STOP("%s, where %d, goal %d, count %lld: element %lld of %s differs", t->name, t->call.where, t->call.goal,
         t->call.count, (long long)(i - a->offset) / bytes_of(t->type), what);
  }
  free(got);
  free_array(a);
}

static void compare_all(trial *t) {
  compare(t, "out", &t->out);
  compare(t, "totals", &t->totals);
  free_array(&t->in);
}

/* Each `threads` adjacent threads have `length` adjacent elements, of which the first `count` are reduced. */
static void check_groups(trial *t, int where, int threads, int64_t length, int64_t count) {
  t->call.where = where;
  t->call.count = count;
  launch(t, THREADS / threads * length);
  bool has_total = t->call.goal == REDUCES || where == IN_THREAD || where == IN_BLOCK;
  for (int group = 0; group < THREADS / threads; group++) {
    line in = {&t->in, group * length, 1, length}, out = {&t->out, group * length, 1, length};
    if (t->call.goal != REDUCES) scan_line(out, in, t->op, t->call.goal == SCANS ? 0 : SB_EXCLUSIVE);
    if (!has_total) continue;
    int first = group * threads;
    in.length = count;
    reduce_line(&t->totals, first, in, t->op);
    for (int i = 1; i < threads; i++) copy_element(&t->totals, first + i, &t->totals, first);
  }
  compare_all(t);
}

static void check_stripes(trial *t, int where, int count) {
  t->call.where = where;
  t->call.count = count;
  int size = THREADS * t->items;
  launch(t, size);
  for (int blocked = 0; blocked < size; blocked++) {
    int striped = blocked % t->items * THREADS + blocked / t->items;
    if (where == FROM_STRIPES) memset(element_at(&t->out, blocked), 0, (size_t)bytes_of(t->type));
    if (striped >= count) continue;
    if (where == FROM_STRIPES) copy_element(&t->out, blocked, &t->in, striped);
    if (where == TO_STRIPES) copy_element(&t->out, striped, &t->in, blocked);
  }
  compare_all(t);
}

static void check_case(trial *t, int lanes) {
  int size = THREADS * t->items, part = (int)between(&t->dice, 2, size - 2);
  for (t->call.goal = 0; t->call.goal < GOALS; t->call.goal++) {
    check_groups(t, IN_THREAD, 1, THREAD_ITEMS, THREAD_ITEMS);
    check_groups(t, IN_FEW_LANES, FEW_LANES, FEW_LANES, between(&t->dice, 1, FEW_LANES));
    check_groups(t, IN_WARP, lanes, lanes, lanes);
    check_groups(t, IN_WARP, lanes, lanes, between(&t->dice, 1, lanes - 1));
    const int lengths[] = {1, part, size, size + 1, (int)between(&t->dice, 4, 7) * size + part};
    for (int i = 0; i < COUNT_OF(lengths); i++) check_groups(t, IN_BLOCK, THREADS, lengths[i], lengths[i]);
  }
  const int counts[] = {0, part, size + 1};
  for (int i = 0; i < COUNT_OF(counts); i++) {
    check_stripes(t, FROM_STRIPES, counts[i]);
    check_stripes(t, TO_STRIPES, counts[i]);
  }
}

void check_routines(sb_context *ctx, blob binary, int every) {
  const gpu_device *d = queue_of(ctx)->device;
  void *token = NULL, *kernel = NULL;
  CHECK_OK(d->driver->enter(d->handle, &token));
  CHECK_OK(d->driver->load(d->handle, &binary, "kernel", &kernel));
  d->driver->leave(d->handle, token);

#define DESCRIBE_CASE(name, type, op, items, dtype, reference) \
  {ctx, kernel, dice_of(1, name##_case), #name, dtype, reference, items, {.which = name##_case}},
  trial trials[] = {DEVICE_CASES(DESCRIBE_CASE)};
  for (int i = 0; i < CASE_COUNT; i += every) check_case(&trials[i], d->properties.lanes);

  trial *sums = &trials[f32_sum_case];
  sums->call.goal = SCANS;
  check_groups(sums, IN_EXAMPLE, THREADS, 37 * EXAMPLE_TILE + 5, 37 * EXAMPLE_TILE + 5);
  free(binary.data);
}
