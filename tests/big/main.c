/* Sizes past 2^32, and others that take too much memory or time for the usual run. The largest needs 9 GB, or 22 GB of
 * a GPU. */
#include "big/blocks.h"

int main(int count, char **words) {
  static const test_group groups[] = {{"gigabytes", dense_gigabyte_tests},  {"gigabytes", ragged_gigabyte_tests},
                                      {"gigabytes", sort_gigabyte_tests},   {"megabytes", dense_megabyte_tests},
                                      {"megabytes", ragged_megabyte_tests}, {"megabytes", sort_megabyte_tests}};
  return run_tests(count, words, groups, COUNT_OF(groups));
}
