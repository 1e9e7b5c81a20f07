#include "support/cuda_driver.h"

#include "gpu/drivers/symbols.h"

static const users_cuda *replacement;

void replace_cuda(const users_cuda *other) { replacement = other; }

const users_cuda *real_cuda(void) {
  static users_cuda cuda;
  static void *library;
  if (replacement) return replacement;
  if (library) return &cuda;
  const char *missing = NULL;
  void *primary = NULL;
  library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  CHECK(library);
#define FIND_USERS_FUNCTION(name, parameters) find_symbol(library, #name, &cuda.name, &missing);
  USERS_CUDA_FUNCTIONS(FIND_USERS_FUNCTION)
  if (missing) STOP("libcuda lacks %s", missing);
  CHECK_EQUAL(cuda.cuDevicePrimaryCtxRetain(&primary, 0), 0);
  CHECK_EQUAL(cuda.cuCtxSetCurrent(primary), 0);
  return &cuda;
}
