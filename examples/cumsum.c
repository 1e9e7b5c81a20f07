/* The smallest whole program, in C or C++: a running sum on the CPU. */
#include <samebits.h>
#include <stdio.h>

int main(void) {
  float values[] = {3, 1, 4, 1, 5};
  int64_t shape[] = {5};
  sb_tensor x = {values, SB_F32, 1, shape};

  sb_context *ctx = NULL;
  sb_status status = sb_open(&ctx, "cpu");
  if (status == SB_OK) status = sb_scan(ctx, &x, &x, 0, SB_SUM, 0);
  if (status == SB_OK) {
    printf("%g %g %g %g %g\n", values[0], values[1], values[2], values[3], values[4]);
  } else {
    fprintf(stderr, "%s\n", sb_last_error());
  }
  sb_close(ctx);
  return status != SB_OK;
}
