/* Looks for speed cliffs among seeded random cases. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../team.h"
#include "cliffs.h"

static const char usage[] =
    "usage: sweep [growth] [cpu | gpu] [--only 'NAME[:NUMBER]|...'] [--cases N] [--seed N] [--rows N] [--tune "
    "CHANGES]\n"
    "  growth   time vectors of 2^24 to 2^30 elements instead, which takes about 70 GB on each device\n"
    "  --only   these operations, or single cases of them\n"
    "  --cases  for each operation, 200 by default\n"
    "  --rows   how many of each operation's worst to print, 5 by default\n"
    "  --tune   time the GPU again with NAME=VALUE,... for fields of src/gpu/tuning.h; may be repeated\n";

_Noreturn static void refuse(const char *what, const char *text) {
  fprintf(stderr, "sweep: %s \"%s\"\n%s", what, text, usage);
  exit(EXIT_FAILURE);
}

bool is_chosen(const sweep_options *options, const operation *o, int number) {
  for (const char *name = options->only; name && *name; name += *name == '|') {
    size_t length = strcspn(name, ":|");
    bool matches = length == strlen(o->name) && strncmp(name, o->name, length) == 0;
    if (matches && (name[length] != ':' || strtol(name + length + 1, NULL, 10) == number)) return true;
    name += strcspn(name, "|");
  }
  return !options->only;
}

int count_chosen(const sweep_options *options) {
  int count = 0;
  for (const operation *o = operations; o->name; o++) {
    for (int i = 0; i < options->cases; i++) count += is_chosen(options, o, i);
  }
  return count;
}

int open_rigs(rig *rigs, const sweep_options *options, int64_t elements, int64_t bytes) {
  int count = 0;
  for (int d = 0; d < options->device_count; d++)
    count += open_rig(&rigs[count], options->devices[d], options->changes[d], elements, bytes);
  return count;
}

static int number_from(const char *text, int least) {
  char *end = NULL;
  long value = strtol(text, &end, 10);
  if (end == text || *end || value < least || value > 1000000) refuse("this is not a number in range:", text);
  return (int)value;
}

static void take_option(sweep_options *options, const char *name, const char *value) {
  if (!value) refuse("a value must follow", name);
  if (strcmp(name, "--only") == 0) {
    options->only = value;
  } else if (strcmp(name, "--cases") == 0) {
    options->cases = number_from(value, 1);
  } else if (strcmp(name, "--tune") == 0) {
    if (options->device_count == MOST_DEVICES) refuse("there are too many tunings at", value);
    options->devices[options->device_count] = "cuda";
    options->changes[options->device_count++] = value;
  } else if (strcmp(name, "--seed") == 0) {
    options->seed = number_from(value, 0);
  } else if (strcmp(name, "--rows") == 0) {
    options->rows = number_from(value, 0);
  } else {
    refuse("there is no option", name);
  }
}

static bool take_word(char ***rest, const char *word) {
  bool is_next = **rest && strcmp(**rest, word) == 0;
  *rest += is_next;
  return is_next;
}

int main(int argc, char **argv) {
  char **rest = argv + (argc > 0);
  sweep_options options = {{"cuda", "cpu"}, .device_count = 2, .seed = 1, .cases = 200, .rows = 5};
  bool growth = take_word(&rest, "growth");
  if (take_word(&rest, "gpu")) options.device_count = 1;
  if (take_word(&rest, "cpu")) options.devices[0] = "cpu", options.device_count = 1;
  for (; *rest; rest += 2) take_option(&options, rest[0], rest[1]);
  if (!count_chosen(&options)) refuse("no case is named", options.only);
  start_team();
  return (growth ? measure_growth(&options) : find_cliffs(&options)) ? EXIT_SUCCESS : EXIT_FAILURE;
}
