/* usage: shipped run         a program to record, which sums on the CPU
          shipped packs       what SAMEBITS_PACK holds
          shipped nvrtc MAJOR the file of the NVRTC that a driver of that version would get */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/drivers/nvrtc.h"
#include "support/check.h"
#include "support/verify.h"

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "run") == 0) {
    sb_context *ctx = NULL;
    call c = harmonic_call(REDUCE, 1000);
    CHECK_OK(sb_open(&ctx, "cpu"));
    CHECK(verify_call(ctx, &c));
    free_call(&c);
    sb_close(ctx);
  } else if (argc == 2 && strcmp(argv[1], "packs") == 0) {
    puts(sb_describe_kernels());
  } else {
    char path[PATH_MAX];
    CHECK(argc == 3 && strcmp(argv[1], "nvrtc") == 0);
    CHECK_OK(nvrtc_locate((int)strtol(argv[2], NULL, 10), path));
    puts(path);
  }
  return 0;
}
