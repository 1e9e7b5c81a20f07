/* Keeps account of the kernel files and the classes of settings that compiled texts have reached. */
#ifndef SB_TOOLCHAIN_COVERAGE_H
#define SB_TOOLCHAIN_COVERAGE_H

#include <stdbool.h>

typedef struct kernel_text {
  const char *file;    /* "scan.c" */
  int settings_length; /* of the #define lines that the text begins with */
  bool is_new;         /* it is the first to reach its file or one of the classes */
  bool is_first;       /* to reach its file */
} kernel_text;

kernel_text note_kernel(const char *source);

/* Fails the test if a file of src/gpu/kernels, or a class, was never reached. */
void check_coverage(int lanes);

#endif
