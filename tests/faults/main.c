/* The tests that take the place of malloc, and stand between the library and its drivers and disks. */
#include "faults/rounds.h"

int main(int count, char **words) {
  static const test_group groups[] = {{"in_turn", in_turn_tests}, {"disk", disk_tests}};
  return run_tests(count, words, groups, COUNT_OF(groups));
}
