/* Times one plain vector of each operation at rising sizes. */
#include <stdio.h>

#include "../clock.h"
#include "cliffs.h"

enum { FIRST_BITS = 24, LAST_BITS = 30, STEP_BITS = 2, PARAMETER = 50 };

static bool print_growth(const rig *on, const operation *o) {
  printf("%-16s", o->name);
  for (int bits = FIRST_BITS; bits <= LAST_BITS; bits += STEP_BITS) {
    sweep_case c = {o, .type = SB_I32, {1, P2(bits), 1}, .parameter = o->is_held_to_floor ? 0 : PARAMETER, SB_SUM};
    outcome result;
    if (time_case(on, &c, 3, &result) != SB_OK) {
      printf(" FAILED: %s\n", sb_last_error());
      return false;
    }
    printf(" %9.2f %6.3f", 1e12 * result.seconds / (double)P2(bits), result.scratch_bytes / (double)P2(bits));
    fflush(stdout);
  }
  printf("\n");
  return true;
}

bool measure_growth(const sweep_options *options) {
  rig rigs[MOST_DEVICES];
  int64_t bytes = 4 * P2(LAST_BITS) + 64;
  int devices = open_rigs(rigs, options, P2(LAST_BITS), bytes), faults = 0;
  send_values(rigs, devices, SB_I32, UNIFORM, bytes);
  for (rig *on = rigs; on < rigs + devices; on++) {
    measure_floor(on);
    printf("\n%s\nPicoseconds and scratch bytes for each i32 of a vector\n%-16s", sb_describe(on->ctx), "");
    for (int bits = FIRST_BITS; bits <= LAST_BITS; bits += STEP_BITS) printf(" %14s%d", "2^", bits);
    printf("\n");
    for (const operation *o = operations; o->name; o++) faults += is_chosen(options, o, 0) && !print_growth(on, o);
    close_rig(on);
  }
  return faults == 0;
}
