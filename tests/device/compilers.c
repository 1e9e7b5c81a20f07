#include "device/compilers.h"

#include <dlfcn.h>
#include <elf.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gpu/drivers/nvrtc.h"
#include "gpu/drivers/rocm_locate.h"
#include "support/bytes.h"
#include "support/check.h"

#define FOLDER TESTS_SOURCE_FOLDER "/device"
#define RUN(...) run_program((const char *[]){__VA_ARGS__, NULL})

typedef struct words {
  char text[PATH_MAX];
} words;

static words joined(const char *first, const char *second) {
  words both;
  snprintf(both.text, sizeof both.text, "%s%s", first, second);
  return both;
}

static words output_path(void) {
  words path;
  snprintf(path.text, sizeof path.text, "%s/device/built-%d", TESTS_BUILD_FOLDER, (int)getpid());
  return path;
}

static void run_program(const char **command) {
  pid_t child = 0;
  int status = 0;
  if (strstr(command[0], "-NOTFOUND")) skip_test("CMake found no such compiler: %s", command[0]);
  if (posix_spawn(&child, command[0], NULL, NULL, (char **)command, environ) != 0) STOP("cannot run %s", command[0]);
  if (waitpid(child, &status, 0) != child || status != 0) STOP("%s failed", command[0]);
}

static blob take_output(void) {
  blob binary = {0};
  binary.data = read_file(output_path().text, &binary.size);
  CHECK(binary.data);
  unlink(output_path().text);
  return binary;
}

/* A vector that is not aligned ends the test. */
blob compile_for_emulator(const char *file, int lanes, int every) {
  char setting[32];
  snprintf(setting, sizeof setting, "-DEVERY=%d", every);
  RUN(SAMEBITS_CXX, "-std=c++17", "-Wall", "-Wno-unused-function", "-Werror", "-ffp-contract=off",
      "-fsanitize=alignment", "-fsanitize-undefined-trap-on-error", "-fPIC", "-shared", "-I", (INCLUDE_FOLDER),
      "-include", (FOLDER "/emulated.h"), lanes == 64 ? "-DLANES=64" : "-DLANES=32", setting, "-x", "c++",
      joined(FOLDER "/", file).text, "-o", output_path().text);
  return take_output();
}

blob compile_with_nvcc(const char *file, const char *architecture) {
  RUN(SAMEBITS_NVCC, "-cubin", "-arch", architecture, "-I", (INCLUDE_FOLDER), "-DLANES=32",
      joined(FOLDER "/", file).text, "-o", output_path().text);
  return take_output();
}

void build_example(const char *architecture, bool runs) {
  RUN(SAMEBITS_NVCC, "-arch", architecture, "-I", (INCLUDE_FOLDER), (TESTS_SOURCE_FOLDER "/../examples/row_scan.cu"),
      STATIC_LIBRARY, "-o", output_path().text);
  if (runs) RUN(output_path().text);
  unlink(output_path().text);
}

/* The two compilers have one interface, under two prefixes. Each function returns 0 for success. */
typedef struct compiler {
  int (*create)(void **program, const char *source, const char *name, int count, void *texts, void *names);
  int (*compile)(void *program, int count, const char **options);
  int (*log_size)(void *program, size_t *size), (*log)(void *program, char *log);
  int (*code_size)(void *program, size_t *size), (*code)(void *program, char *code);
  int (*destroy)(void **program);
} compiler;

static void find(void *library, const char *prefix, const char *name, void *function) {
  *(void **)function = dlsym(library, joined(prefix, name).text);
  if (!*(void **)function) STOP("there is no %s%s", prefix, name);
}

static compiler load_compiler(bool is_nvidia) {
  char path[PATH_MAX], description[PATH_MAX];
  if (is_nvidia && nvrtc_locate(NEWEST_NVRTC, path) != SB_OK) skip_test("%s", sb_last_error());
  if (is_nvidia) CHECK_OK(nvrtc_describe(description, sizeof description)); /* loads what NVRTC needs beside it */
  if (!is_nvidia && !rocm_locate(HIP_COMPILER, path)) skip_test("hiprtc was not found; see ROCM_PATH");
  void *library = dlopen(path, RTLD_LAZY);
  if (!library) STOP("%s", dlerror());
  const char *prefix = is_nvidia ? "nvrtc" : "hiprtc";
  compiler c;
  find(library, prefix, "CreateProgram", &c.create);
  find(library, prefix, "CompileProgram", &c.compile);
  find(library, prefix, "GetProgramLogSize", &c.log_size);
  find(library, prefix, "GetProgramLog", &c.log);
  find(library, prefix, is_nvidia ? "GetCUBINSize" : "GetCodeSize", &c.code_size);
  find(library, prefix, is_nvidia ? "GetCUBIN" : "GetCode", &c.code);
  find(library, prefix, "DestroyProgram", &c.destroy);
  return c;
}

static blob fetch(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *)) {
  blob fetched = {0};
  CHECK_EQUAL(get_size(program, &fetched.size), 0);
  fetched.data = zeroed(fetched.size + 1, 1);
  if (fetched.size) CHECK_EQUAL(get(program, fetched.data), 0);
  return fetched;
}

blob compile_at_run_time(const char *file, const char *architecture, const char *const *options) {
  bool is_nvidia = architecture[0] == 's';
  compiler c = load_compiler(is_nvidia);
  words arch = joined(is_nvidia ? "-arch=" : "--offload-arch=", architecture);
  const char *all[8] = {arch.text, ("-I" INCLUDE_FOLDER), ("-I" FOLDER)};
  int count = 3;
  while (*options) all[count++] = *options++;

  size_t size = 0;
  char *source = read_file(joined(FOLDER "/", file).text, &size);
  void *program = NULL;
  CHECK_EQUAL(c.create(&program, source, file, 0, NULL, NULL), 0);
  int result = c.compile(program, count, all);
  blob log = fetch(program, c.log_size, c.log);
  if (result || strstr(log.data, "warning")) STOP("%s for %s:\n%s", file, architecture, (char *)log.data);
  blob binary = fetch(program, c.code_size, c.code);
  CHECK_EQUAL(c.destroy(&program), 0);
  free(log.data);
  free(source);
  return binary;
}

/* The section of the one kernel. */
static blob code_of(blob file) {
  char *bytes = file.data;
  const Elf64_Ehdr *header = file.data;
  for (int i = 0; i < header->e_shnum; i++) {
    Elf64_Shdr section;
    memcpy(&section, bytes + header->e_shoff + i * sizeof section, sizeof section);
    if (section.sh_flags & SHF_EXECINSTR) return (blob){bytes + section.sh_offset, section.sh_size};
  }
  STOP("the binary has no code");
}

bool has_same_code(blob a, blob b) {
  a = code_of(a), b = code_of(b);
  return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}
