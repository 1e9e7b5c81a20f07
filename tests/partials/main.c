#include "partials/groups.h"

int main(int count, char **words) {
  static const test_group groups[] = {
      {"cuts", cut_tests},         {"more_cuts", more_cut_tests}, {"values", value_tests},
      {"samples", sample_tests},   {"operators", operator_tests}, {"damage", damage_tests},
      {"refusals", refusal_tests}, {"streams", stream_tests},     {"example", example_tests},
  };
  return run_tests(count, words, groups, COUNT_OF(groups));
}
