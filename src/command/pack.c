/* samebits-pack: sb_write_pack for the command line. */
#include <getopt.h>
#include <samebits.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "usage: samebits-pack [--for GPU,...] --output PACK RECORD...\n"
    "Compiles the kernels that programs recorded under SAMEBITS_RECORD=RECORD into one pack. It needs no GPU.\n"
    "  -o, --output PACK  the file to write\n"
    "  --for GPU,...      only these of the recorded GPUs, as in sm_80,sm_90:132\n";

int main(int count, char **words) {
  static const struct option options[] = {
      {"output", required_argument, NULL, 'o'}, {"for", required_argument, NULL, 'f'}, {"help", 0, NULL, 'h'}, {NULL}};
  const char *pack = NULL, *gpus = NULL, *summary = NULL;
  int option = 0;
  while ((option = getopt_long(count, words, "o:h", options, NULL)) == 'o' || (option == 'f' && !gpus)) {
    *(option == 'o' ? &pack : &gpus) = optarg;
  }
  if (option != -1 || !pack || optind == count) {
    fputs(usage, option == 'h' ? stdout : stderr);
    return option == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
  }
  if (sb_write_pack(pack, (const char *const *)words + optind, count - optind, gpus, &summary) != SB_OK) {
    fprintf(stderr, "samebits-pack: %s\n", sb_last_error());
    return EXIT_FAILURE;
  }
  puts(summary);
  return EXIT_SUCCESS;
}
