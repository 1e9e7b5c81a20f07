#include <stdio.h>

#include "gpu/cache.h"
#include "gpu/drivers/hiprtc.h"
#include "gpu/drivers/nvrtc.h"
#include "gpu/packs/packs.h"

const char *sb_describe_kernels(void) {
  enum { LINE = 1024 };
  static _Thread_local char text[4 * LINE + 64];
  char compiler[LINE], for_amd[LINE], cache[LINE], packs[LINE];
  if (nvrtc_describe(compiler, sizeof compiler) != SB_OK)
    snprintf(compiler, sizeof compiler, "none: %s", sb_last_error());
  if (hiprtc_describe(for_amd, sizeof for_amd) != SB_OK) snprintf(for_amd, sizeof for_amd, "none: %s", sb_last_error());
  cache_describe(cache, sizeof cache);
  load_named_packs();
  describe_packs(packs, sizeof packs);
  snprintf(text, sizeof text, "compiler: %s\nhiprtc: %s\ncache: %s\npacks: %s", compiler, for_amd, cache, packs);
  return text;
}
