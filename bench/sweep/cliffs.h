/* The sweep's two reports. Each says whether every call ran, and gave the same bits on all devices. */
#ifndef SB_BENCH_SWEEP_CLIFFS_H
#define SB_BENCH_SWEEP_CLIFFS_H

#include "rig.h"

enum { MOST_DEVICES = 10 };

typedef struct sweep_options {
  const char *devices[MOST_DEVICES], *changes[MOST_DEVICES]; /* each further tuning counts as a device */
  int device_count;
  const char *only; /* NULL, or between bars an operation's name, with ":" and a number for one case of it */
  int64_t seed;
  int cases, rows; /* for each operation */
} sweep_options;

bool is_chosen(const sweep_options *options, const operation *o, int number);
int count_chosen(const sweep_options *options);

/* Opens those of the devices that there are, and counts them. */
int open_rigs(rig *rigs, const sweep_options *options, int64_t elements, int64_t bytes);

bool find_cliffs(const sweep_options *options);
bool measure_growth(const sweep_options *options);

#endif
