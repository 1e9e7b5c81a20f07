/* The code of docs/maps.md. Each of its lines must stand here or in examples/recurrence.c. */
#include <stdlib.h>

#include "define/groups.h"
#include "support/bytes.h"

static sb_tensor made[16];
static int made_count;

static sb_tensor make(sb_context *ctx, const void *values, size_t bytes, sb_dtype type, int rank,
                      const int64_t *shape) {
  return made[made_count++] = (sb_tensor){uploaded(ctx, values, bytes), type, rank, shape};
}

#define SIZES(...) ((int64_t[]){__VA_ARGS__})
#define FLOATS(rank, shape, ...) make(ctx, (float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}), SB_F32, rank, shape)
#define CHECK_FLOATS(tensor, ...) check_floats(ctx, &(tensor), (float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}))

static void check_floats(sb_context *ctx, const sb_tensor *tensor, const void *expected, size_t bytes) {
  char got[64];
  CHECK_OK(sb_download(ctx, got, tensor->data, bytes));
  if (memcmp(got, expected, bytes) != 0) STOP("a result is wrong; the last error is \"%s\"", sb_last_error());
}

static void snippets_work(const target *t) {
  sb_context *ctx = open_target(t);
  int64_t n = 2, width = 2;
  sb_tensor x = FLOATS(1, SIZES(4), 1, -2, 3, 0.25f), y = FLOATS(1, SIZES(4), 5, 6, 7, 8), dot = FLOATS(0, NULL, 0);
  sb_tensor kept = FLOATS(1, SIZES(3), 0, 0, 0), bags = FLOATS(2, SIZES(2, 2), 0, 0, 0, 0);
  sb_tensor table = FLOATS(2, SIZES(3, 2), 1, 2, 10, 20, 100, 200), weights = FLOATS(2, SIZES(4, 1), 1, 2, 3, 4);
  void *ids = make(ctx, (int32_t[]){2, 0, 1, 1}, 16, SB_I32, 1, NULL).data;

  sb_tensor products = x;
  products.map = &(sb_map){SB_MAP_MULTIPLY, SB_F32, {&y}};
  sb_reduce(ctx, &dot, &products, NULL, -1, SB_SUM);
  CHECK_FLOATS(dot, 16);

  sb_tensor is_large = x;
  is_large.map = &(sb_map){SB_MAP_GREATER, SB_BOOL, .parameters.reals = {0.5}};
  sb_select(ctx, &kept, NULL, &x, &is_large);
  CHECK_FLOATS(kept, 1, 3, 0);

  sb_map position = {SB_MAP_POSITION, SB_I64};
  sb_map times_width = {SB_MAP_MULTIPLY, SB_I64, .parameters.integers = {width}, .first = &position};
  sb_tensor offsets = {NULL, SB_I64, 1, (int64_t[]){n + 1}, .map = &times_width};

  int64_t columns = 2;
  sb_map rows = {SB_MAP_ROWS, SB_F32, {&table}, .mode = SB_INDEX_CLAMP};
  sb_map weighted = {SB_MAP_MULTIPLY, SB_F32, {&weights}, .first = &rows};
  sb_tensor entries = {ids, SB_I32, 2, (int64_t[]){n * width, columns}, (int64_t[]){1, 0}, &weighted};
  sb_segment_reduce(ctx, &bags, &entries, &offsets, SB_SUM);
  CHECK_FLOATS(bags, 102, 204, 70, 140);

  while (made_count) sb_free(ctx, made[--made_count].data);
  sb_close(ctx);
}

static char *read_source(const char *path) {
  size_t size = 0;
  char *text = read_file(path, &size);
  if (!text) STOP("cannot read %s", path);
  return text;
}

static void the_manual_has_no_other_code(const target *t) {
  (void)t;
  char *manual = read_source(TESTS_SOURCE_FOLDER "/../docs/maps.md");
  char *here = read_source(TESTS_SOURCE_FOLDER "/define/manual.c");
  char *example = read_source(TESTS_SOURCE_FOLDER "/../examples/recurrence.c");
  int checked = 0;
  bool is_code = false;
  for (char *line = strtok(manual, "\n"); line; line = strtok(NULL, "\n")) {
    if (strncmp(line, "```", 3) == 0) {
      is_code = !is_code;
    } else if (is_code) {
      if (!strstr(here, line) && !strstr(example, line)) STOP("no test compiles this line of the manual: %s", line);
      checked++;
    }
  }
  CHECK(checked > 10);
  free(manual);
  free(here);
  free(example);
}

const test manual_tests[] = {TEST(snippets_work, ON_ALL), TEST(the_manual_has_no_other_code, ON_CPU), {0}};
