/* Compiles a file of this folder as a user would: with the compiler's own flags, and the path of the headers. Each
   skips the test if its compiler is not there, and gives a binary from malloc. */
#ifndef SB_TESTS_DEVICE_COMPILERS_H
#define SB_TESTS_DEVICE_COMPILERS_H

#include "gpu/driver.h"

#define INCLUDE_FOLDER TESTS_SOURCE_FOLDER "/../include"

blob compile_for_emulator(const char *file, int lanes, int every);
blob compile_with_nvcc(const char *file, const char *architecture);

/* By NVRTC for "sm_..." and hiprtc for "gfx...". `options` end with NULL. */
blob compile_at_run_time(const char *file, const char *architecture, const char *const *options);

/* Builds examples/row_scan.cu, and runs it if `runs`. */
void build_example(const char *architecture, bool runs);

/* Whether two ELF files have the same machine code. */
bool has_same_code(blob a, blob b);

#endif
