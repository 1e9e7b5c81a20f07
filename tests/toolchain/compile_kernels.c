/* usage: compile_kernels ARCHITECTURE LANES    compiles every kind of kernel, with NVRTC for sm_* and hiprtc for gfx*,
                                                whose code it then checks
          compile_kernels ARCHITECTURE LANES few   the same, less those that reach no new code of their file
          compile_kernels ARCHITECTURE LANES firsts   only the first of each file
          compile_kernels --settings FOLDER     saves the settings of some of them, as FILE.NUMBER.h, for tools/lint.py
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/drivers/hiprtc.h"
#include "gpu/drivers/nvrtc.h"
#include "support/check.h"
#include "toolchain/amd_checks.h"
#include "toolchain/calls.h"
#include "toolchain/coverage.h"
#include "toolchain/dry_driver.h"

static const char *architecture, *settings_folder;
static int kernels, compiled, refusals, lanes = 32;
static bool takes_few, takes_firsts;

static bool is_nvidia(void) { return strncmp(architecture, "sm_", 3) == 0; }

static void save_settings(const char *source, const kernel_text *text) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s.%d.h", settings_folder, text->file, kernels);
  FILE *file = fopen(path, "w");
  if (!file) STOP("cannot create %s", path);
  fprintf(file, "%.*s", text->settings_length, source);
  CHECK_EQUAL(fclose(file), 0);
}

static bool has_setting(const char *source, const kernel_text *text, const char *setting) {
  char line[64];
  int length = snprintf(line, sizeof line, "#define %s\n", setting);
  return memmem(source, (size_t)text->settings_length, line, (size_t)length);
}

static kernel_intent intent_of(const char *source, const kernel_text *text) {
  char file[64];
  snprintf(file, sizeof file, " %s ", text->file);
  bool is_long = !has_setting(source, text, "SHORT 1") && !has_setting(source, text, "PARTS 8");
  return (kernel_intent){lanes, .waits = is_long && strstr(" count_ties.c runs.c scan.c select.c sort_pass.c ", file),
                         .hands_in = is_long && strstr(" reduce.c segment_reduce.c ", file),
                         .fuses = has_setting(source, text, "OP 9")};
}
_Static_assert(SB_LOGSUMEXP == 9, "intent_of names it by number");

static const char *breach_in(const blob *binary, kernel_intent intent) {
  amd_code code = read_amd_code(architecture, binary);
  const char *breach = find_breach(&code, intent);
  free(code.instructions);
  return breach;
}

static void try_compiler(const char *source, const kernel_text *text) {
  blob binary = {0};
  compiled++;
  sb_status status = is_nvidia() ? nvrtc_compile(NEWEST_NVRTC, architecture, source, &binary)
                                 : hiprtc_compile(architecture, source, &binary);
  const char *refusal = status == SB_OK ? NULL : sb_last_error();
  if (status == SB_OK) {
    CHECK(binary.size > 4 && memcmp(binary.data, "\177ELF", 4) == 0);
    if (!is_nvidia()) refusal = breach_in(&binary, intent_of(source, text));
    free(binary.data);
  }
  if (!refusal) return;
  fprintf(stderr, "%s\nThat was %s with:\n%.*s\n", refusal, text->file, text->settings_length, source);
  refusals++;
}

/* Succeeds either way, so that one run shows every refusal. */
static sb_status take_kernel(void *device, const char *source, blob *binary) {
  (void)device;
  kernel_text text = note_kernel(source);
  kernels++;
  if (!settings_folder && (takes_firsts ? text.is_first : text.is_new || !takes_few)) try_compiler(source, &text);
  if (settings_folder && text.is_new) save_settings(source, &text);
  *binary = (blob){zeroed(1, 1), 1};
  return SB_OK;
}

static void skip_without_compiler(void) {
  char words[1024];
  sb_status status =
      is_nvidia() ? nvrtc_identify(NEWEST_NVRTC, words, sizeof words) : hiprtc_identify(words, sizeof words);
  if (status != SB_OK) skip_test("%s", sb_last_error());
}

int main(int argc, char **argv) {
  takes_firsts = argc == 4 && strcmp(argv[3], "firsts") == 0;
  takes_few = takes_firsts || (argc == 4 && strcmp(argv[3], "few") == 0);
  if (argc != 3 + takes_few)
    STOP("usage: compile_kernels ARCHITECTURE LANES [few|firsts], or compile_kernels --settings FOLDER");
  if (strcmp(argv[1], "--settings") == 0) {
    architecture = "sm_90";
    settings_folder = argv[2];
  } else {
    architecture = argv[1];
    lanes = (int)strtol(argv[2], NULL, 10);
    skip_without_compiler();
    if (!is_nvidia() && !takes_few) check_that_breaches_show(architecture, lanes);
  }

  sb_context *ctx = open_dry_device(architecture, lanes, take_kernel);
  make_every_kind_of_call(ctx);
  sb_close(ctx);
  check_coverage(lanes);
  if (!settings_folder) printf("%s: %d passed, %d failed\n", architecture, compiled - refusals, refusals);
  return refusals != 0;
}
