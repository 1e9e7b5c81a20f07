/* The examples' own code, on larger inputs: the CPU's bits on every device, and close to plain loops over doubles. */
#include "define/groups.h"

int softmax_main(int argc, char **argv), rms_norm_main(int argc, char **argv), recurrence_main(int argc, char **argv);

// NOLINTBEGIN(bugprone-suspicious-include)
#define main softmax_main
#include "../../examples/softmax.c"
#undef main
#define main rms_norm_main
#include "../../examples/rms_norm.c"
#undef main
#define main recurrence_main
#include "../../examples/recurrence.c"
#undef main
// NOLINTEND(bugprone-suspicious-include)

enum { ROWS = 3, COLUMNS = 5003 };
typedef float matrix[ROWS][COLUMNS];
typedef void example(sb_context *ctx, const sb_tensor *out, const sb_tensor *one, const sb_tensor *other);
static matrix first, second, results;

static void run_on(const target *t, example *run, matrix found) {
  sb_context *ctx = open_target(t);
  int64_t shape[] = {ROWS, COLUMNS};
  sb_tensor one = {uploaded(ctx, first, sizeof first), SB_F32, 2, shape};
  sb_tensor other = {uploaded(ctx, second, sizeof second), SB_F32, 2, shape};
  run(ctx, &one, &one, &other);
  CHECK_OK(sb_download(ctx, found, one.data, sizeof(matrix)));
  sb_free(ctx, one.data);
  sb_free(ctx, other.data);
  sb_close(ctx);
}

/* The first input lies within `spread` of `middle`, and the second between 0 and 2. */
static void run_everywhere(const target *t, example *run, int (*whole)(int, char **), double middle, double spread) {
  static matrix on_cpu;
  dice d = dice_of(3, 0);
  for (int i = 0; i < ROWS * COLUMNS; i++) {
    first[i / COLUMNS][i % COLUMNS] = (float)(middle + spread * signed_fraction(&d));
    second[i / COLUMNS][i % COLUMNS] = (float)(1 + signed_fraction(&d));
  }
  run_on(t, run, results);
  run_on(find_target("cpu"), run, on_cpu);
  CHECK(memcmp((const char *)results, (const char *)on_cpu, sizeof results) == 0);
  CHECK_EQUAL(whole(2, (char *[]){"example", (char *)t->name}), 0);
}

static void check_close(int row, int column, double exact) {
  if (fabs(results[row][column] - exact) <= 2e-6 * fabs(exact)) return;
  STOP("result (%d, %d) is %.9g, not %.9g", row, column, results[row][column], exact);
}

static void run_softmax(sb_context *ctx, const sb_tensor *out, const sb_tensor *x, const sb_tensor *unused) {
  (void)unused;
  softmax(ctx, out, x);
}

static void softmax_is_right(const target *t) {
  run_everywhere(t, run_softmax, softmax_main, 200, 20);
  for (int i = 0; i < ROWS; i++) {
    double total = 0;
    for (int j = 0; j < COLUMNS; j++) total += exp((double)first[i][j]);
    for (int j = 0; j < COLUMNS; j++) check_close(i, j, exp((double)first[i][j]) / total);
  }
}

static void run_rms_norm(sb_context *ctx, const sb_tensor *out, const sb_tensor *x, const sb_tensor *rows) {
  rms_norm(ctx, out, x, &(sb_tensor){rows->data, SB_F32, 1, rows->shape + 1}, 0.25f);
}

static void rms_norm_is_right(const target *t) {
  run_everywhere(t, run_rms_norm, rms_norm_main, 0, 3);
  for (int i = 0; i < ROWS; i++) {
    double total = 0;
    for (int j = 0; j < COLUMNS; j++) total += (double)first[i][j] * first[i][j];
    for (int j = 0; j < COLUMNS; j++) check_close(i, j, first[i][j] / sqrt(total / COLUMNS + 0.25) * second[0][j]);
  }
}

static void recurrence_is_right(const target *t) {
  run_everywhere(t, recurrence, recurrence_main, 0.9, 0.1);
  for (int i = 0; i < ROWS; i++) {
    double h = 0;
    for (int j = 0; j < COLUMNS; j++) check_close(i, j, h = first[i][j] * h + second[i][j]);
  }
}

const test example_tests[] = {
    TEST(softmax_is_right, ON_ALL),
    TEST(rms_norm_is_right, ON_ALL),
    TEST(recurrence_is_right, ON_ALL),
    {0},
};
