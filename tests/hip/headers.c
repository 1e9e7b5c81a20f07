/* Holds our declarations of HIP and hiprtc to AMD's headers. With those included first, ours use AMD's types. */
#define WITH_HIP_HEADERS
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#if __has_include(<hip/hiprtc.h>)
#include <hip/hiprtc.h>

#include "gpu/drivers/hiprtc_api.h"
#endif

#include "hip/facts.h"
#include "hip/users_api.h"
#include "support/declarations.h"

#define CHECK_CONSTANT(name, value) CHECK_EQUAL(hip##name, value);
#define CHECK_FUNCTION(name, parameters) CHECK_DECLARATION(#name, name, hipError_t parameters)
#define CHECK_TEXT_FUNCTION(name, parameters) CHECK_DECLARATION(#name, name, const char *parameters)
#define CHECK_HIPRTC_FUNCTION(name, parameters) CHECK_DECLARATION(#name, name, hiprtcResult parameters)

int main(void) {
  HIP_CONSTANTS(CHECK_CONSTANT)
  USERS_HIP_CONSTANTS(CHECK_CONSTANT)
  HIP_FUNCTIONS(CHECK_FUNCTION)
  HIP_TEXT_FUNCTIONS(CHECK_TEXT_FUNCTION)
  USERS_HIP_FUNCTIONS(CHECK_FUNCTION)
  const size_t *ours = our_hip_facts();
#define CHECK_FACT(fact) CHECK_EQUAL(fact, *ours++);
  HIP_FACTS(CHECK_FACT)
  printf("the runtime's declarations match HIP %d.%d\n", HIP_VERSION_MAJOR, HIP_VERSION_MINOR);

#ifdef HIPRTC_FUNCTIONS
  HIPRTC_FUNCTIONS(CHECK_HIPRTC_FUNCTION)
  CHECK_EQUAL(HIPRTC_SUCCESS, 0);
  CHECK_EQUAL(sizeof(hiprtcResult), sizeof(unsigned));
  puts("so do hiprtc's");
#else
  puts("hiprtc's are not checked: these headers lack hiprtc.h");
#endif
  return 0;
}
