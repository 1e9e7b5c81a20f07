#include "define/groups.h"

int main(int count, char **words) {
  static const test_group groups[] = {
      {"registry", registry_tests}, {"accuracy", accuracy_tests}, {"devices", device_tests}, {"nvrtc", nvrtc_tests},
      {"hiprtc", hiprtc_tests},     {"examples", example_tests},  {"manual", manual_tests},
  };
  return run_tests(count, words, groups, COUNT_OF(groups));
}
