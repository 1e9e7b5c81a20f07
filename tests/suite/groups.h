/* The tests of each file of the suite, and what they share. */
#ifndef SB_SUITE_GROUPS_H
#define SB_SUITE_GROUPS_H

#include "harness/cases.h"
#include "reference/number.h"
#include "support/check.h"
#include "support/runner.h"
#include "support/verify.h"

extern const test bad_index_tests[], cache_tests[], stream_tests[], context_tests[], conversion_tests[], core_tests[],
    cuda_tests[], cusparse_tests[], dry_run_tests[], emulator_tests[], failure_tests[], float_mode_tests[],
    footprint_tests[], sort_footprint_tests[], fork_tests[], hip_tests[], known_fault_tests[], length_tests[],
    long_line_tests[], short_line_tests[], odd_scan_tests[], odd_reduction_tests[], odd_segment_tests[],
    odd_gather_tests[], odd_transposition_tests[], cpu_shape_tests[], cpu_move_tests[], malformed_tests[], map_tests[],
    map_function_tests[], map_refusal_tests[], overlap_tests[], pack_tests[], ragged_fault_tests[],
    ragged_refusal_tests[], refusal_tests[], sort_fault_tests[], sort_refusal_tests[], task_tests[], thread_tests[];

/* Verifies a call, and frees it. */
#define CHECK_CALL(ctx, c) (CHECK(verify_call(ctx, c)), free_call(c))

/* One kernel, in a context of its own. */
static inline void scan_once(const target *t) {
  sb_context *ctx = open_target(t);
  call c = harmonic_call(SCAN, 100);
  CHECK_CALL(ctx, &c);
  sb_close(ctx);
}

/* A random call of the operation's usual family, which keeps a GPU to a few kernels. `maps` is that of a family. */
static inline call usual_mapped_call(operation o, uint64_t maps, uint64_t seed, int64_t elements) {
  dice d = dice_of(seed, o);
  family f = usual_family(o);
  f.maps = maps;
  return draw_call(&d, &f, elements);
}

static inline call usual_call(operation o, uint64_t seed, int64_t elements) {
  return usual_mapped_call(o, 0, seed, elements);
}

#endif
