#include "gpu/drivers/hiprtc.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "gpu/drivers/hiprtc_api.h"
#include "gpu/drivers/rocm_locate.h"
#include "gpu/drivers/symbols.h"

/* The bits depend on all of these. */
#define EXACT_ARITHMETIC                                                                               \
  "-ffp-contract=off", "-fno-gpu-flush-denormals-to-zero", "-fhip-fp32-correctly-rounded-divide-sqrt", \
      "-fno-strict-aliasing"

static struct {
  char path[PATH_MAX]; /* empty until found */
  bool loaded;
#define DECLARE_FUNCTION(name, parameters) hiprtcResult(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
  HIPRTC_FUNCTIONS(DECLARE_FUNCTION)
} rtc;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static sb_status locate(void) {
  const char *chosen = secure_getenv("SAMEBITS_HIPRTC");
  if (chosen && *chosen) {
    if (realpath(chosen, rtc.path)) return SB_OK;
    return FAIL(SB_ERROR_COMPILE, "SAMEBITS_HIPRTC is \"%s\", but there is no such file", chosen);
  }
  if (rocm_locate(HIP_COMPILER, rtc.path)) return SB_OK;
  return FAIL(SB_ERROR_COMPILE,
              "kernels for AMD GPUs need the run-time compiler hiprtc, but libhiprtc.so was not found; install ROCm 6 "
              "or 7 and set ROCM_PATH to its folder, or set SAMEBITS_HIPRTC to the library's file");
}

static sb_status load(void) {
  const char *missing = NULL;
  void *library = dlopen(rtc.path, RTLD_LAZY | RTLD_LOCAL);
  if (!library) return FAIL(SB_ERROR_COMPILE, "hiprtc does not load: %s", dlerror());
#define FIND_FUNCTION(name, parameters) find_symbol(library, #name, &rtc.name, &missing);
  HIPRTC_FUNCTIONS(FIND_FUNCTION)
  if (missing) return FAIL(SB_ERROR_COMPILE, "%s is not hiprtc: it lacks %s", rtc.path, missing);
  rtc.loaded = true;
  return SB_OK;
}

static sb_status get_compiler(bool loaded) {
  pthread_mutex_lock(&lock);
  sb_status status = rtc.path[0] ? SB_OK : locate();
  if (status == SB_OK && loaded && !rtc.loaded) status = load();
  if (status != SB_OK) rtc.path[0] = 0; /* look again next time */
  pthread_mutex_unlock(&lock);
  return status;
}

sb_status hiprtc_identify(char *text, size_t size) {
  struct stat file = {0};
  TRY(get_compiler(false));
  stat(rtc.path, &file);
  snprintf(text, size, "%.200s %lld %lld %s %s %s %s", strrchr(rtc.path, '/'), (long long)file.st_size,
           (long long)file.st_mtime, EXACT_ARITHMETIC);
  return SB_OK;
}

sb_status hiprtc_describe(char *text, size_t size) {
  TRY(get_compiler(true));
  snprintf(text, size, "%s", rtc.path);
  return SB_OK;
}

static sb_status fail_with_log(hiprtcProgram program, const char *architecture, hiprtcResult result) {
  size_t size = 0;
  rtc.hiprtcGetProgramLogSize(program, &size);
  char *log = calloc(size + 1, 1);
  if (log && size) rtc.hiprtcGetProgramLog(program, log);
  set_error("hiprtc refused a kernel for %s with error %u: %s", architecture, result, log ? log : "");
  free(log);
  return SB_ERROR_COMPILE;
}

static sb_status build(hiprtcProgram program, const char *architecture, blob *binary) {
  char target[96];
  snprintf(target, sizeof target, "--offload-arch=%s", architecture);
  /* Constants hoisted out of loops fill the scalar registers, and on gfx90a logsumexp then takes private memory. */
  const char *options[] = {target, "-O3", EXACT_ARITHMETIC, "-w", "-mllvm", "-disable-machine-licm"};
  hiprtcResult result = rtc.hiprtcCompileProgram(program, sizeof options / sizeof *options, options);
  if (result == HIPRTC_SUCCESS) result = rtc.hiprtcGetCodeSize(program, &binary->size);
  if (result != HIPRTC_SUCCESS) return fail_with_log(program, architecture, result);
  binary->data = malloc(binary->size);
  if (!binary->data) return FAIL(SB_ERROR_MEMORY, "out of memory for a compiled kernel");
  result = rtc.hiprtcGetCode(program, binary->data);
  if (result == HIPRTC_SUCCESS) return SB_OK;
  free(binary->data);
  return fail_with_log(program, architecture, result);
}

sb_status hiprtc_compile(const char *architecture, const char *source, blob *binary) {
  hiprtcProgram program = NULL;
  TRY(get_compiler(true));
  hiprtcResult result = rtc.hiprtcCreateProgram(&program, source, "samebits.hip", 0, NULL, NULL);
  if (result != HIPRTC_SUCCESS) return FAIL(SB_ERROR_COMPILE, "hiprtc could not start a program: error %u", result);
  sb_status status = build(program, architecture, binary);
  rtc.hiprtcDestroyProgram(&program);
  return status;
}
