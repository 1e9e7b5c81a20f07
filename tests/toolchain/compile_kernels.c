/* usage: compile_kernels ARCHITECTURE LANES    compiles every kind of kernel, with NVRTC for sm_* and hiprtc for gfx*
          compile_kernels ARCHITECTURE LANES few   the same, less those that reach no new code of their file
          compile_kernels --settings FOLDER     saves the settings of some of them, as FILE.NUMBER.h, for tools/lint.py
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/drivers/hiprtc.h"
#include "gpu/drivers/nvrtc.h"
#include "support/check.h"
#include "toolchain/calls.h"
#include "toolchain/coverage.h"
#include "toolchain/dry_driver.h"

static const char *architecture, *settings_folder;
static int kernels, compiled, refusals;
static bool takes_few;

static bool is_nvidia(void) { return strncmp(architecture, "sm_", 3) == 0; }

static void save_settings(const char *source, const kernel_text *text) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s.%d.h", settings_folder, text->file, kernels);
  FILE *file = fopen(path, "w");
  if (!file) STOP("cannot create %s", path);
  fprintf(file, "%.*s", text->settings_length, source);
  CHECK_EQUAL(fclose(file), 0);
}

static void try_compiler(const char *source, const kernel_text *text) {
  blob binary = {0};
  compiled++;
  sb_status status = is_nvidia() ? nvrtc_compile(NEWEST_NVRTC, architecture, source, &binary)
                                 : hiprtc_compile(architecture, source, &binary);
  if (status == SB_OK) {
    CHECK(binary.size > 4 && memcmp(binary.data, "\177ELF", 4) == 0);
    free(binary.data);
  } else {
    fprintf(stderr, "%s\nThat was %s with:\n%.*s\n", sb_last_error(), text->file, text->settings_length, source);
    refusals++;
  }
}

/* Succeeds either way, so that one run shows every refusal. */
static sb_status take_kernel(void *device, const char *source, blob *binary) {
  (void)device;
  kernel_text text = note_kernel(source);
  kernels++;
  if (!settings_folder && (text.is_new || !takes_few)) try_compiler(source, &text);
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
  takes_few = argc == 4 && strcmp(argv[3], "few") == 0;
  if (argc != 3 + takes_few)
    STOP("usage: compile_kernels ARCHITECTURE LANES [few], or compile_kernels --settings FOLDER");
  int lanes = 32;
  if (strcmp(argv[1], "--settings") == 0) {
    architecture = "sm_90";
    settings_folder = argv[2];
  } else {
    architecture = argv[1];
    lanes = (int)strtol(argv[2], NULL, 10);
    skip_without_compiler();
  }

  sb_context *ctx = open_dry_device(architecture, lanes, take_kernel);
  make_every_kind_of_call(ctx);
  sb_close(ctx);
  check_coverage();
  if (!settings_folder) printf("%s: %d passed, %d failed\n", architecture, compiled - refusals, refusals);
  return refusals != 0;
}
