#include "toolchain/stand_ins.h"

#include "gpu/drivers/cuda_api.h"
#include "gpu/drivers/nvrtc_api.h"

const int64_t *stand_in_facts(void) {
#define LIST_FACT(fact) fact,
  static const int64_t facts[] = {STAND_IN_FACTS(LIST_FACT)};
  return facts;
}
