#include "hip/facts.h"

#include "gpu/drivers/hip_api.h"

const size_t *our_hip_facts(void) {
#define LIST_FACT(fact) fact,
  static const size_t facts[] = {HIP_FACTS(LIST_FACT)};
  return facts;
}
