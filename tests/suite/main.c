/* The tests that are not random calls. */
#include "suite/groups.h"

int main(int count, char **words) {
  static const test_group groups[] = {
      {"emulator", emulator_tests},
      {"contexts", context_tests},
      {"cores", core_tests},
      {"refusals", malformed_tests},
      {"refusals", refusal_tests},
      {"refusals", ragged_refusal_tests},
      {"refusals", sort_refusal_tests},
      {"refusals", map_refusal_tests},
      {"overlap", overlap_tests},
      {"known_faults", known_fault_tests},
      {"known_faults", ragged_fault_tests},
      {"known_faults", sort_fault_tests},
      {"tasks", task_tests},
      {"lengths", length_tests},
      {"long_lines", long_line_tests},
      {"short_lines", short_line_tests},
      {"odd_shapes", odd_shape_tests},
      {"cpu_shapes", cpu_shape_tests},
      {"bad_indices", bad_index_tests},
      {"conversions", conversion_tests},
      {"maps", map_tests},
      {"map_functions", map_function_tests},
      {"float_modes", float_mode_tests},
      {"failures", failure_tests},
      {"dry_runs", dry_run_tests},
      {"footprint", footprint_tests},
      {"footprint", sort_footprint_tests},
      {"streams", stream_tests},
      {"cuda", cuda_tests},
      {"cuda", cusparse_tests},
      {"hip", hip_tests},
      {"cache", cache_tests},
      {"packs", pack_tests},
      {"threads", thread_tests},
      {"fork", fork_tests},
  };
  return run_tests(count, words, groups, COUNT_OF(groups));
}
