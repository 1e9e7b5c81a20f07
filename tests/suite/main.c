#include "suite/groups.h"

int main(int count, char **words) {
  static const test_group groups[] = {{"emulator", emulator_tests}};
  return run_tests(count, words, groups, COUNT_OF(groups));
}
