/* The tests of each file here, and what they share. */
#ifndef SB_DEFINE_GROUPS_H
#define SB_DEFINE_GROUPS_H

#include "support/check.h"
#include "support/random.h"
#include "support/runner.h"

extern const test accuracy_tests[], device_tests[], example_tests[], hiprtc_tests[], manual_tests[], nvrtc_tests[],
    registry_tests[];

static inline void *uploaded(sb_context *ctx, const void *host, size_t bytes) {
  void *data = NULL;
  CHECK_OK(sb_alloc(ctx, &data, bytes));
  CHECK_OK(sb_upload(ctx, data, host, bytes));
  return data;
}

#endif
