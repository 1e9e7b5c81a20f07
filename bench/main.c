/* Times the library, the floor and the peers in one run, and checks our results. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "first_call.h"
#include "stands.h"
#include "team.h"

static const char usage[] =
    "usage: bench [cpu | gpu] [--only 'TEXT|...' [--tune NAME=VALUE,...]...]...\n"
    "  --only  run the cases whose names contain one of the texts; may be repeated\n"
    "  --tune  time those cases once more on the GPU, with these fields of src/gpu/tuning.h changed\n";

static void refuse(const char *what, const char *text) {
  fprintf(stderr, "bench: %s \"%s\"\n%s", what, text, usage);
  exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
  static agenda on_gpu, on_cpu;
  if (argc == 3 && strcmp(argv[1], FIRST_CALL_OPTION) == 0) return time_first_call(argv[2]);
  bool only_cpu = argc > 1 && strcmp(argv[1], "cpu") == 0, only_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
  char **options = argv + 1 + (only_cpu || only_gpu);
  for (char **option = options; *option; option += 2) {
    if (strcmp(*option, "--only") != 0 && strcmp(*option, "--tune") != 0) refuse("there is no option", *option);
    if (!option[1]) refuse("a value must follow", *option);
  }
  if (!only_cpu) plan_agenda(&on_gpu, true, options);
  if (!only_gpu) plan_agenda(&on_cpu, false, options);
  if (!on_gpu.count && !on_cpu.count) refuse("no case is named like", options[1]);

  start_team();
  stand cpu = open_cpu();
  if (on_gpu.count) run_on_gpu(&cpu, &on_gpu, !*options);
  if (on_cpu.count) run_on_cpu(&cpu, &on_cpu);
  return summarise() ? EXIT_SUCCESS : EXIT_FAILURE;
}
