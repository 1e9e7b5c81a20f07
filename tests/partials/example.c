/* examples/in_pieces.c, on a file of its own. */
#include "partials/groups.h"

int in_pieces_main(int argc, char **argv);

// NOLINTBEGIN(bugprone-suspicious-include)
#define main in_pieces_main
#include "../../examples/in_pieces.c"
#undef main
// NOLINTEND(bugprone-suspicious-include)

#include "support/bytes.h"

static void check_file(sb_context *ctx, int64_t count) {
  char in_path[] = TESTS_BUILD_FOLDER "/pieces-XXXXXX", out_path[sizeof in_path + 4];
  call c = harmonic_call(SCAN, count);
  size_t bytes = (size_t)count * sizeof(float), size = 0;
  int file = mkstemp(in_path);
  CHECK(file >= 0 && write(file, element_at(&c.arrays[IN], 0), bytes) == (ssize_t)bytes && close(file) == 0);
  snprintf(out_path, sizeof out_path, "%s.out", in_path);
  run_reference(&c);
  const uint8_t *expected = element_at(&c.arrays[OUT], 0);

  CHECK_EQUAL(in_pieces_main(4, (char *[]){"in_pieces", in_path, out_path, "1237"}), EXIT_SUCCESS);
  char *sums = read_file(out_path, &size);
  CHECK(sums && size == bytes && memcmp(sums, expected, bytes) == 0);
  float total = sum_and_scan(ctx, (float *)sums, (float *)element_at(&c.arrays[IN], 0), count, 100);
  CHECK(total == (count ? number_at(&c.arrays[OUT], count - 1) : 0));
  CHECK(unlink(in_path) == 0 && unlink(out_path) == 0);
  free(sums);
  free_call(&c);
}

static void a_file_is_scanned_as_in_one_call(const target *t) {
  sb_context *ctx = open_target(t);
  check_file(ctx, 20011);
  check_file(ctx, 0);
  sb_close(ctx);
}

const test example_tests[] = {TEST(a_file_is_scanned_as_in_one_call, ON_CPU), {0}};
