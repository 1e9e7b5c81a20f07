/* Operations on a group, with threads as its ranks. */
#include "group/threads.h"

int main(int count, char **words) {
  static const test_group groups[] = {{"results", result_tests}, {"failures", failure_tests},
                                      {"big", big_tests},        {"sorts", sort_tests},
                                      {"merges", merge_tests},   {"big_sorts", big_sort_tests}};
  return run_tests(count, words, groups, COUNT_OF(groups));
}
