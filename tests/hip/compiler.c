/* The stand-in's hiprtc, which compiles kernels as C. */
#include "emulator/compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/drivers/hiprtc_api.h"
#include "hip/stand_in.h"
#include "support/bytes.h"

HIPRTC_FUNCTIONS(EXPORT_FUNCTION)

enum { COMPILATION_FAILED = 6 };

struct hiprtc_program {
  char *source, *log;
  code_object header;
  blob code;
};

hiprtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *source, const char *name, int count,
                                 hiprtc_strings texts, hiprtc_strings names) {
  REQUIRE(source && name && !count && !texts && !names, "the stand-in takes one named source, with no headers");
  *program = present(calloc(1, sizeof **program));
  (*program)->source = present(strdup(source));
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *program) {
  free((*program)->source);
  free((*program)->log);
  free((*program)->code.data);
  free(*program);
  *program = NULL;
  return HIPRTC_SUCCESS;
}

/* What follows `start` in the last option that has it, or NULL. */
static const char *find_option(int count, hiprtc_strings options, const char *start) {
  while (count--) {
    if (strncmp(options[count], start, strlen(start)) == 0) return options[count] + strlen(start);
  }
  return NULL;
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count, hiprtc_strings options) {
  const char *target = find_option(count, options, "--offload-arch=");
  const char *contraction = find_option(count, options, "-ffp-contract=");
  REQUIRE(target && strncmp(target, "gfx", 3) == 0, "no chip is named");
  REQUIRE(contraction && strcmp(contraction, "off") == 0, "the real compiler would fuse multiplications and additions");
  snprintf(program->header.target, sizeof program->header.target, "%s", target);
  const char *named = strstr(program->source, "#define KERNEL_NAME ");
  if (!named || sscanf(named, "#define KERNEL_NAME %63s", program->header.kernel) != 1)
    snprintf(program->header.kernel, sizeof program->header.kernel, "kernel");
  if (compile_as_c(program->source, &program->code) != SB_OK) {
    program->log = present(strdup(sb_last_error()));
    return COMPILATION_FAILED;
  }
  program->header.bytes = program->code.size;
  program->header.hash = hash_bytes(EMPTY_HASH, program->code.data, program->code.size);
  return HIPRTC_SUCCESS;
}

/* As with the real one, a log has no closing NUL. */
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t *size) {
  *size = program->log ? strlen(program->log) : 0;
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char *log) {
  for (size_t i = 0; program->log && program->log[i]; i++) log[i] = program->log[i];
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t *size) {
  REQUIRE(program->code.data, "the program is not compiled");
  *size = sizeof program->header + program->code.size;
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char *code) {
  REQUIRE(program->code.data, "the program is not compiled");
  memcpy(mempcpy(code, &program->header, sizeof program->header), program->code.data, program->code.size);
  return HIPRTC_SUCCESS;
}
