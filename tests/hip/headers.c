/* Holds our declarations of HIP and hiprtc to AMD's headers. With those included first, ours use AMD's types. */
#define WITH_HIP_HEADERS
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <string.h>
#if __has_include(<hip/hiprtc.h>)
#include <hip/hiprtc.h>

#include "gpu/drivers/hiprtc_api.h"
#endif

#include "hip/facts.h"
#include "hip/users_api.h"
#include "support/check.h"

#define HAS_TYPE(function, type) __builtin_types_compatible_p(__typeof__(function), type)
#define NAME_OF(expanded) #expanded
#define CHECK_CONSTANT(name, value) CHECK_EQUAL(hip##name, value);
#define CHECK_FUNCTION(name, parameters) check_function(#name, NAME_OF(name), HAS_TYPE(name, hipError_t parameters));
#define CHECK_TEXT_FUNCTION(name, parameters) \
  check_function(#name, NAME_OF(name), HAS_TYPE(name, const char *parameters));
#define CHECK_HIPRTC_FUNCTION(name, parameters) \
  check_function(#name, NAME_OF(name), HAS_TYPE(name, hiprtcResult parameters));

/* The header renames a function when its interface changes, and dlsym would still find the old one. */
static void check_function(const char *ours, const char *theirs, bool same_type) {
  if (strcmp(ours, theirs) != 0) STOP("we load %s, but the header means %s by that", ours, theirs);
  if (!same_type) STOP("our declaration of %s is not the header's", ours);
}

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
