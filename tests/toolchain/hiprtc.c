#include "toolchain/hiprtc.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/check.h"

/* Each returns 0 for success. */
static struct {
  int (*create)(void **program, const char *source, const char *name, int count, const char **texts,
                const char **names);
  int (*compile)(void *program, int count, const char **options);
  int (*log_size)(void *program, size_t *size);
  int (*log)(void *program, char *log);
  int (*code_size)(void *program, size_t *size);
  int (*code)(void *program, char *code);
  int (*destroy)(void **program);
} hiprtc;

static void find(void *library, const char *name, void *function) {
  *(void **)function = dlsym(library, name);
  if (!*(void **)function) STOP("hiprtc has no %s", name);
}

sb_status hiprtc_load(void) {
  const char *root = getenv("ROCM_PATH");
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/lib/libhiprtc.so", root ? root : "/opt/rocm");
  void *library = dlopen(path, RTLD_NOW);
  if (!library) library = dlopen("libhiprtc.so", RTLD_NOW);
  if (!library) return FAIL(SB_ERROR_COMPILE, "hiprtc is not at %s (see ROCM_PATH), and %s", path, dlerror());
  find(library, "hiprtcCreateProgram", &hiprtc.create);
  find(library, "hiprtcCompileProgram", &hiprtc.compile);
  find(library, "hiprtcGetProgramLogSize", &hiprtc.log_size);
  find(library, "hiprtcGetProgramLog", &hiprtc.log);
  find(library, "hiprtcGetCodeSize", &hiprtc.code_size);
  find(library, "hiprtcGetCode", &hiprtc.code);
  find(library, "hiprtcDestroyProgram", &hiprtc.destroy);
  return SB_OK;
}

static blob fetch(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *)) {
  blob fetched = {0};
  CHECK_EQUAL(get_size(program, &fetched.size), 0);
  fetched.data = zeroed(fetched.size + 1, 1);
  if (fetched.size) CHECK_EQUAL(get(program, fetched.data), 0);
  return fetched;
}

sb_status hiprtc_compile(const char *architecture, const char *source, blob *binary) {
  char target[64];
  snprintf(target, sizeof target, "--offload-arch=%s", architecture);
  const char *options[] = {target, "-O3", "-ffp-contract=off", "-fno-strict-aliasing"};
  void *program = NULL;
  CHECK_EQUAL(hiprtc.create(&program, source, "kernel", 0, NULL, NULL), 0);
  bool compiled = hiprtc.compile(program, sizeof options / sizeof *options, options) == 0;

  blob log = fetch(program, hiprtc.log_size, hiprtc.log);
  fputs(log.data, stderr);
  free(log.data);
  if (compiled) *binary = fetch(program, hiprtc.code_size, hiprtc.code);
  CHECK_EQUAL(hiprtc.destroy(&program), 0);
  return compiled ? SB_OK : FAIL(SB_ERROR_COMPILE, "hiprtc refused a kernel for %s", architecture);
}
