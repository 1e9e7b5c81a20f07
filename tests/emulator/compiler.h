/* Turns a kernel's text into a shared object with the C compiler that built the tests, and loads that. */
#ifndef SB_EMULATOR_COMPILER_H
#define SB_EMULATOR_COMPILER_H

#include "gpu/driver.h"

sb_status identify_c_compiler(char *text, size_t size);
sb_status compile_as_c(const char *source, blob *binary);
sb_status load_shared_object(const blob *binary, void **kernel); /* an emulated_kernel */

/* For write_pack, where no kernel is run. */
sb_status compile_junk(const char *architecture, const char *source, blob *binary);

#endif
