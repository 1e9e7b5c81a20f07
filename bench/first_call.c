#include "first_call.h"

#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure.h"

int time_first_call(const char *which) {
  const int64_t length = P2(24); /* long enough for the largest kind of kernel */
  double most = strcmp(which, "cold") == 0 ? 1000 : 10;
  if (strcmp(which, "packed") == 0) {
    setenv("SAMEBITS_CACHE", "/dev/null", 1);
    setenv("SAMEBITS_NVRTC", "/dev/null/absent", 1);
  }
  sb_context *ctx = NULL;
  void *data = NULL;
  must(sb_open(&ctx, "cuda"));
  must(sb_alloc(ctx, &data, (size_t)length * sizeof(float)));
  sb_tensor vector = {data, SB_F32, 1, &length};
  double start = now();
  must(sb_scan(ctx, &vector, &vector, 0, SB_SUM, 0));
  must(sb_sync(ctx));
  double milliseconds = (now() - start) * 1e3;
  const char *source = strcmp(which, "packed") == 0 ? "no NVRTC," : "cache";
  printf("first scan, %s %s: %.1f ms, at most %.0f ms", source, which, milliseconds, most);
  return milliseconds > most;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

static void run_child(char *which) {
  char *arguments[] = {"bench", FIRST_CALL_OPTION, which, NULL};
  pid_t child = 0;
  int status = -1;
  fflush(stdout);
  if (posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ) == 0) waitpid(child, &status, 0);
  printf(" %s\n", verdict(status == 0));
}

void measure_first_calls(void) {
  char folder[] = P_tmpdir "/samebits-bench-XXXXXX";
  if (!mkdtemp(folder)) {
    perror("bench: no folder for an empty cache");
    exit(EXIT_FAILURE);
  }
  setenv("SAMEBITS_CACHE", folder, 1);
  setenv("CUDA_CACHE_DISABLE", "1", 1); /* NVRTC has a cache of its own */
  char record[sizeof folder + 8], pack[sizeof folder + 8];
  snprintf(record, sizeof record, "%s/record", folder);
  snprintf(pack, sizeof pack, "%s/pack", folder);
  setenv("SAMEBITS_RECORD", record, 1);
  run_child("cold");
  unsetenv("SAMEBITS_RECORD");
  run_child("warm");
  if (sb_write_pack(pack, (const char *[]){record}, 1, NULL, NULL) != SB_OK) puts(sb_last_error());
  setenv("SAMEBITS_PACK", pack, 1);
  run_child("packed");
  unsetenv("SAMEBITS_PACK");
  nftw(folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
}
