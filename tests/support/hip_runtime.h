/* The calls into HIP, or into its stand-in, that a user's program would make around ours. */
#ifndef SB_TESTS_HIP_RUNTIME_H
#define SB_TESTS_HIP_RUNTIME_H

#include "hip/users_api.h"
#include "support/check.h"

typedef struct users_hip {
#define DECLARE_HIP_FUNCTION(name, parameters) hipError_t(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
  HIP_FUNCTIONS(DECLARE_HIP_FUNCTION)
  USERS_HIP_FUNCTIONS(DECLARE_HIP_FUNCTION)
} users_hip;

/* Call it after open_target. */
const users_hip *loaded_hip(void);

#define CHECK_HIP(function, ...) CHECK_EQUAL(loaded_hip()->function(__VA_ARGS__), hipSuccess)

/* From here on, the calls of cuda_driver.h for streams, graphs and memory go to HIP's twins, on this device. */
void use_hip_for_cuda(int ordinal);

#endif
