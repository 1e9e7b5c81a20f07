/* For each line "TERM VALUE" of standard input, adds TERM to one sum and prints VALUE's error against that. */
#include <stdio.h>
#include <stdlib.h>

#include "exact_sum.h"

int main(void) {
  exact_sum sum = {0};
  for (char line[128], *rest; fgets(line, sizeof line, stdin);) {
    exact_add(&sum, strtod(line, &rest));
    printf("%a\n", exact_error(&sum, strtod(rest, NULL)));
  }
  return 0;
}
