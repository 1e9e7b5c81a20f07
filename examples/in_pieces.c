/* Sums and scans a memory-mapped file of floats piece by piece, with the bits of one call on all of it.
   Usage: in_pieces IN OUT [FLOATS_IN_A_PIECE] */
#include <fcntl.h>
#include <samebits/partial.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "example.h"

static float sum_and_scan(sb_context *ctx, float *sums, float *values, int64_t count, int64_t most) {
  sb_partial before = {0}, own = {0};
  int64_t position = 0;
  do { /* at least once, since even no entries need a partial */
    int64_t length = count - position < most ? count - position : most;
    sb_tensor in = {values + position, SB_F32, 1, &length}, out = {sums + position, SB_F32, 1, &length};
    check(sb_partial_reduce(ctx, &own, SB_F32, &in, NULL, -1, position, SB_SUM, 0));
    check(sb_partial_scan(ctx, &out, &in, 0, SB_SUM, 0, &before, &own));
    check(sb_partial_merge(ctx, &before, &before, &own));
    position += length;
  } while (position < count);

  float total = 0;
  check(sb_partial_finish(ctx, &(sb_tensor){&total, SB_F32}, &before));
  sb_partial_release(&before);
  sb_partial_release(&own);
  return total;
}

static void require(int succeeded, const char *path) {
  if (succeeded) return;
  perror(path);
  exit(EXIT_FAILURE);
}

/* One byte more is mapped, and never touched, because mmap refuses a length of 0. */
static float *map_file(const char *path, int file, off_t size, int protection) {
  void *data = mmap(NULL, (size_t)size + 1, protection, MAP_SHARED, file, 0);
  require(data != MAP_FAILED && close(file) == 0, path);
  return data;
}

int main(int argc, char **argv) {
  int64_t most = argc > 3 ? strtoll(argv[3], NULL, 10) : 1000000;
  if (argc < 3 || most < 1) {
    fputs("usage: in_pieces IN OUT [FLOATS_IN_A_PIECE]\n", stderr);
    return EXIT_FAILURE;
  }
  struct stat status;
  int in = open(argv[1], O_RDONLY);
  require(in >= 0 && fstat(in, &status) == 0, argv[1]);
  int out = open(argv[2], O_RDWR | O_CREAT, 0666);
  require(out >= 0 && ftruncate(out, status.st_size) == 0, argv[2]);
  float *values = map_file(argv[1], in, status.st_size, PROT_READ);
  float *sums = map_file(argv[2], out, status.st_size, PROT_READ | PROT_WRITE);

  sb_context *ctx = NULL;
  check(sb_open(&ctx, "cpu"));
  printf("%.9g\n", sum_and_scan(ctx, sums, values, status.st_size / (off_t)sizeof(float), most));
  sb_close(ctx);
  return EXIT_SUCCESS;
}
