/* fuzz --target=NAME [libFuzzer's options] [CORPUS | INPUT]... */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "fuzz/fuzz.h"
#include "support/bytes.h"
#include "support/random.h"

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const fuzz_target *chosen;
static char folder[] = TESTS_BUILD_FOLDER "/fuzz/scratch-XXXXXX";

const char *scratch_path(const char *name) {
  static char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return path;
}

void add_seed(const void *data, size_t size) {
  static int seeds;
  char name[32];
  snprintf(name, sizeof name, "seeds/%d", seeds++);
  CHECK(write_file(scratch_path(name), data, size));
}

void *exact_copy(const void *data, size_t size) { return memcpy(zeroed(size, 1), data, size); }

void check_status(sb_status status, const char *function) {
  CHECK(status <= SB_ERROR_MEMORY);
  if (status != SB_OK) CHECK_FAILS(status, status, function, "");
}

static void remove_scratch(void) { remove_folder(folder); }

static bool names_file(const char *word) {
  struct stat about;
  return stat(word, &about) == 0 && S_ISREG(about.st_mode);
}

/* The seeds become the last corpus, unless single inputs are to be run. */
int LLVMFuzzerInitialize(int *count, char ***words) { /* NOLINT(readability-non-const-parameter) */
  static const fuzz_target *const targets[] = {&argument_target,   &npy_target,    &cache_target,
                                               &pack_target,       &record_target, &partial_target,
                                               &definition_target, &rank_target,   &letter_target};
  static char **more;
  const char *name = *count > 1 && strncmp((*words)[1], "--target=", 9) == 0 ? (*words)[1] + 9 : "";
  for (int i = 0; i < COUNT_OF(targets); i++) {
    if (strcmp(name, targets[i]->name) == 0) chosen = targets[i];
  }
  if (!chosen)
    STOP(
        "the first argument must be --target=arguments, npy, cache, pack, record, partial, definition, ranks or "
        "letters");
  CHECK(mkdtemp(folder) && mkdir(scratch_path("seeds"), 0700) == 0 && atexit(remove_scratch) == 0);
  chosen->start();
  abort_when_test_stops(); /* so that libFuzzer keeps the input */
  if (names_file((*words)[*count - 1])) return 0;
  more = zeroed((size_t)*count + 2, sizeof *more);
  for (int i = 0; i < *count; i++) more[i] = (*words)[i];
  more[(*count)++] = strdup(scratch_path("seeds"));
  *words = more;
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  chosen->run(data, size);
  return 0;
}
