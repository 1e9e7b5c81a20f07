#include "emulator/compiler.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/bytes.h"

/* What C lets pass with a warning, the GPU compilers refuse. */
#define OPTIONS                                                                                                      \
  "-std=gnu11", "-O0", "-ffp-contract=off", "-fno-strict-aliasing", "-Werror=implicit-function-declaration",         \
      "-Werror=incompatible-pointer-types", "-Werror=int-conversion", "-Werror=return-type", "-Werror=vla", "-pipe", \
      "-fPIC", "-shared", "-nostdlib", "-include", EMULATOR_PRELUDE

typedef struct temporary {
  char path[PATH_MAX];
} temporary;

/* In the build folder, because /tmp may forbid execution. */
static sb_status make_temporary(temporary *file, const void *data, size_t size) {
  snprintf(file->path, sizeof file->path, "%s/kernel-%d-XXXXXX", TESTS_BUILD_FOLDER, (int)getpid());
  int descriptor = mkostemp(file->path, O_CLOEXEC);
  if (descriptor < 0) return FAIL(SB_ERROR_COMPILE, "the emulator cannot create %s", file->path);
  bool written = write(descriptor, data, size) == (ssize_t)size;
  close(descriptor);
  return written ? SB_OK : FAIL(SB_ERROR_COMPILE, "the emulator cannot write %s", file->path);
}

sb_status identify_c_compiler(char *text, size_t size) {
  static const char *const options[] = {EMULATOR_COMPILER, OPTIONS};
  size_t length = 0;
  char *prelude = read_file(EMULATOR_PRELUDE, &length);
  if (!prelude) return FAIL(SB_ERROR_COMPILE, "the emulator cannot read %s", EMULATOR_PRELUDE);
  uint64_t hash = hash_bytes(EMPTY_HASH, prelude, length);
  free(prelude);
  struct stat compiler;
  if (stat(EMULATOR_COMPILER, &compiler)) return FAIL(SB_ERROR_COMPILE, "the emulator lacks %s", EMULATOR_COMPILER);
  hash = hash_bytes(hash, &compiler.st_mtime, sizeof compiler.st_mtime);
  for (size_t i = 0; i < sizeof options / sizeof *options; i++) hash = hash_bytes(hash, options[i], strlen(options[i]));
  snprintf(text, size, "emulator %016" PRIx64, hash);
  return SB_OK;
}

/* A kernel uses the process's libm, since linking to it would take a fifth of the time. */
static bool run_compiler(char *source, char *object, const char *log) {
  char *arguments[] = {EMULATOR_COMPILER, OPTIONS, "-x", "c", source, "-o", object, "-lgcc", NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY, 0);
  pid_t child = 0;
  int status = 0;
  bool compiled = posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ) == 0 &&
                  waitpid(child, &status, 0) == child && status == 0;
  posix_spawn_file_actions_destroy(&actions);
  return compiled;
}

/* From the line of the first error, so that warnings do not fill the message. */
static void explain_failure(const char *source, const char *log) {
  size_t size = 0;
  char *said = read_file(log, &size), *start = said ? strstr(said, "error: ") : NULL;
  while (start && start > said && start[-1] != '\n') start--;
  set_error("%s refused the kernel kept in %s: %s", EMULATOR_COMPILER, source, start ? start : said ? said : "");
  free(said);
}

sb_status compile_as_c(const char *source, blob *binary) {
  temporary text, object, log;
  TRY(make_temporary(&text, source, strlen(source)));
  TRY(make_temporary(&object, "", 0));
  TRY(make_temporary(&log, "", 0));
  binary->data = run_compiler(text.path, object.path, log.path) ? read_file(object.path, &binary->size) : NULL;
  if (!binary->data) explain_failure(text.path, log.path);
  unlink(object.path);
  unlink(log.path);
  if (!binary->data) return SB_ERROR_COMPILE;
  unlink(text.path);
  return SB_OK;
}

sb_status load_shared_object(const blob *binary, void **kernel) {
  temporary object;
  TRY(make_temporary(&object, binary->data, binary->size));
  void *library = dlopen(object.path, RTLD_NOW | RTLD_LOCAL);
  unlink(object.path);
  *kernel = library ? dlsym(library, "emulated") : NULL;
  return *kernel ? SB_OK : FAIL(SB_ERROR_DEVICE, "the emulator cannot load a kernel: %s", dlerror());
}

sb_status compile_junk(const char *architecture, const char *source, blob *binary) {
  (void)architecture, (void)source;
  *binary = (blob){strdup("junk"), sizeof "junk"};
  return SB_OK;
}
