#include "gpu/drivers/nvrtc.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "gpu/drivers/nvrtc_api.h"
#include "gpu/drivers/symbols.h"

/* The bits depend on all of these. */
#define EXACT_ARITHMETIC "--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true"

typedef struct compiler {
  char path[PATH_MAX];                                                    /* empty until found */
  int version;                                                            /* 100 * major + minor; 0 until loaded */
#define DECLARE_FUNCTION(name, parameters) nvrtcResult(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
  NVRTC_FUNCTIONS(DECLARE_FUNCTION)
} compiler;

static compiler compilers[NEWEST_NVRTC - OLDEST_NVRTC + 1];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* NVRTC opens this part of itself by name, which fails outside the system's search path unless it is loaded already. */
static void load_builtins(const char *compiler_path, int major, int minor) {
  char path[PATH_MAX + 64];
  int folder = (int)(strrchr(compiler_path, '/') - compiler_path);
  snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", folder, compiler_path, major, minor);
  dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

static sb_status load(compiler *c) {
  const char *missing = NULL;
  void *library = dlopen(c->path, RTLD_LAZY | RTLD_LOCAL);
  if (!library) return FAIL(SB_ERROR_COMPILE, "NVRTC does not load: %s", dlerror());
#define FIND_FUNCTION(name, parameters) find_symbol(library, #name, &c->name, &missing);
  NVRTC_FUNCTIONS(FIND_FUNCTION)
  if (missing) return FAIL(SB_ERROR_COMPILE, "%s is not NVRTC 12 or 13: it lacks %s", c->path, missing);
  int major = 0, minor = 0;
  nvrtcResult result = c->nvrtcVersion(&major, &minor);
  if (result != NVRTC_SUCCESS) return FAIL(SB_ERROR_COMPILE, "NVRTC does not tell its version: error %u", result);
  if (major < OLDEST_NVRTC)
    return FAIL(SB_ERROR_COMPILE, "%s is NVRTC %d.%d, but 12 is the least", c->path, major, minor);
  load_builtins(c->path, major, minor);
  c->version = 100 * major + minor;
  return SB_OK;
}

static sb_status get_compiler(int newest, bool loaded, const compiler **found) {
  compiler *c = &compilers[newest - OLDEST_NVRTC];
  pthread_mutex_lock(&lock);
  sb_status status = c->path[0] ? SB_OK : nvrtc_locate(newest, c->path);
  if (status == SB_OK && loaded && !c->version) status = load(c);
  if (status != SB_OK) c->path[0] = 0; /* look again next time */
  pthread_mutex_unlock(&lock);
  *found = c;
  return status;
}

sb_status nvrtc_identify(int newest, char *text, size_t size) {
  const compiler *c = NULL;
  struct stat file = {0};
  TRY(get_compiler(newest, false, &c));
  stat(c->path, &file);
  snprintf(text, size, "%.200s %lld %lld %s %s %s %s", strrchr(c->path, '/'), (long long)file.st_size,
           (long long)file.st_mtime, EXACT_ARITHMETIC);
  return SB_OK;
}

sb_status nvrtc_describe(char *text, size_t size) {
  const compiler *c = NULL;
  TRY(get_compiler(NEWEST_NVRTC, true, &c));
  snprintf(text, size, "NVRTC %d.%d, %s", c->version / 100, c->version % 100, c->path);
  return SB_OK;
}

static sb_status fail_with_log(const compiler *c, nvrtcProgram program, const char *architecture, nvrtcResult result) {
  size_t size = 0;
  c->nvrtcGetProgramLogSize(program, &size);
  char *log = calloc(size + 1, 1);
  if (log) c->nvrtcGetProgramLog(program, log);
  set_error("NVRTC %d.%d refused a kernel for %s with error %u: %s", c->version / 100, c->version % 100, architecture,
            result, log ? log : "");
  free(log);
  return SB_ERROR_COMPILE;
}

static sb_status build(const compiler *c, nvrtcProgram program, const char *architecture, blob *binary) {
  char target[64];
  snprintf(target, sizeof target, "-arch=%s", architecture);
  /* The last option, new in 12.4, leaves out built-in declarations that we do not use, and so saves time. */
  const char *options[] = {target, EXACT_ARITHMETIC, "-w", "-minimal"};
  int count = (int)(sizeof options / sizeof *options) - (c->version < 1204);
  nvrtcResult result = c->nvrtcCompileProgram(program, count, options);
  if (result == NVRTC_SUCCESS) result = c->nvrtcGetCUBINSize(program, &binary->size);
  if (result != NVRTC_SUCCESS) return fail_with_log(c, program, architecture, result);
  binary->data = malloc(binary->size);
  if (!binary->data) return FAIL(SB_ERROR_MEMORY, "out of memory for a compiled kernel");
  result = c->nvrtcGetCUBIN(program, binary->data);
  if (result == NVRTC_SUCCESS) return SB_OK;
  free(binary->data);
  return fail_with_log(c, program, architecture, result);
}

sb_status nvrtc_compile(int newest, const char *architecture, const char *source, blob *binary) {
  const compiler *c = NULL;
  nvrtcProgram program = NULL;
  TRY(get_compiler(newest, true, &c));
  nvrtcResult result = c->nvrtcCreateProgram(&program, source, "samebits.cu", 0, NULL, NULL);
  if (result != NVRTC_SUCCESS) return FAIL(SB_ERROR_COMPILE, "NVRTC could not start a program: error %u", result);
  sb_status status = build(c, program, architecture, binary);
  c->nvrtcDestroyProgram(&program);
  return status;
}
