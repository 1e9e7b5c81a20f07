/* Stands between the library and each function that it finds by dlsym, in a real driver or compiler or in a stand-in.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "faults/cuda_stand_in.h"
#include "faults/points.h"
#include "gpu/drivers/hip_api.h"
#include "gpu/drivers/hiprtc_api.h"

#define VENDORS_FUNCTIONS(X) CUDA_FUNCTIONS(X) NVRTC_FUNCTIONS(X) HIP_FUNCTIONS(X) HIPRTC_FUNCTIONS(X)

/* All take at most 11 integers and pointers, which our processors pass alike, and ignore any more. */
#define WORDS(X) X(a), X(b), X(c), X(d), X(e), X(f), X(g), X(h), X(i), X(j), X(k)
#define PARAMETER(name) uintptr_t name
#define ARGUMENT(name) name
typedef unsigned any_function(WORDS(PARAMETER));

enum { OUT_OF_MEMORY = 2, UNKNOWN_ERROR = 999, RELAXED = 2 }; /* for both vendors */

typedef struct effect {
  const char *words; /* in the function's name */
  holding held;
  int change;
} effect;

static effect effect_of(const char *name, uintptr_t first_argument) {
  static const effect effects[] = {
      {"cuMemAlloc", DEVICE_BLOCKS, 1}, {"hipMalloc", DEVICE_BLOCKS, 1}, {"Free", DEVICE_BLOCKS, -1},
      {"ModuleLoad", MODULES, 1},       {"ModuleUnload", MODULES, -1},   {"CreateProgram", PROGRAMS, 1},
      {"DestroyProgram", PROGRAMS, -1}, {"CtxPush", THREAD_SETTINGS, 1}, {"CtxPop", THREAD_SETTINGS, -1}};
  if (strstr(name, "CaptureMode")) return (effect){name, THREAD_SETTINGS, *(int *)first_argument == RELAXED ? 1 : -1};
  for (size_t i = 0; i < sizeof effects / sizeof *effects; i++) {
    if (strstr(name, effects[i].words)) return effects[i];
  }
  return (effect){0};
}

/* A call that gives something back does so even when it reports a failure, since no caller could make up for that. */
static unsigned pass_on(const char *name, any_function *real, WORDS(PARAMETER)) {
  if (!is_watching) return real(WORDS(ARGUMENT));
  effect does = effect_of(name, a);
  bool fails = !strstr(name, "Error") && fails_now(VENDOR_POINT, name);
  if (fails && does.change >= 0) return strstr(name, "Alloc") || strstr(name, "Malloc") ? OUT_OF_MEMORY : UNKNOWN_ERROR;
  is_watching = false;
  unsigned result = real(WORDS(ARGUMENT));
  is_watching = true;
  if (!result) plan.held[does.held] += does.change;
  plan.compilations += strstr(name, "CompileProgram") != NULL;
  return fails ? UNKNOWN_ERROR : result;
}

#define DEFINE_GATE(name, parameters) \
  static any_function *real_##name;   \
  static unsigned gate_##name(WORDS(PARAMETER)) { return pass_on(#name, real_##name, WORDS(ARGUMENT)); }
VENDORS_FUNCTIONS(DEFINE_GATE)

static void *behind_gate(const char *symbol, void *address) {
#define LIST_GATE(name, parameters) {#name, &real_##name, gate_##name},
  static const struct {
    const char *name;
    any_function **real, *gate;
  } gates[] = {VENDORS_FUNCTIONS(LIST_GATE)};
  for (size_t i = 0; address && i < sizeof gates / sizeof *gates; i++) {
    if (strcmp(symbol, gates[i].name) != 0) continue;
    *gates[i].real = (any_function *)address;
    return (void *)gates[i].gate;
  }
  return address;
}

#define STAND_IN_COMPILER TESTS_SOURCE_FOLDER "/faults/cuda_stand_in.c" /* any file will do */
static bool has_stand_in;

void use_cuda_stand_in(void) {
  has_stand_in = true;
  setenv("SAMEBITS_NVRTC", STAND_IN_COMPILER, 1);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
void *__real_dlopen(const char *path, int flags), *__real_dlsym(void *library, const char *symbol);
void *__wrap_dlopen(const char *path, int flags), *__wrap_dlsym(void *library, const char *symbol);

/* The loader keeps what it takes from the heap, so it fails only as a whole. NVRTC's second file is optional, and so
   is a file that a search asks for by its bare name. */
void *__wrap_dlopen(const char *path, int flags) {
  bool was_watching = is_watching;
  bool is_optional = strstr(path, "builtins") || (!strchr(path, '/') && !strstr(path, "libcuda.so"));
  bool fails = was_watching && !is_optional && fails_now(LOADER_POINT, "dlopen");
  if (!fails && has_stand_in && (strstr(path, "libcuda.so") || strstr(path, "cuda_stand_in.c"))) return &has_stand_in;
  is_watching = false;
  void *library = __real_dlopen(fails ? "/dev/null/denied" : path, flags);
  is_watching = was_watching;
  return library;
}

/* A sanitizer comes here too, before it has started. */
void *__wrap_dlsym(void *library, const char *symbol) {
  if (library == RTLD_NEXT || library == RTLD_DEFAULT) return __real_dlsym(library, symbol);
  return behind_gate(symbol, library == &has_stand_in ? find_in_stand_in(symbol) : __real_dlsym(library, symbol));
}
/* NOLINTEND(bugprone-reserved-identifier) */
