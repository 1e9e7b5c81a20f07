/* Times one plain vector of each operation at rising sizes. */
#include <stdio.h>

#include "../clock.h"
#include "cliffs.h"
#include "core/context.h"

enum { FIRST_BITS = 24, LAST_BITS = 30, STEP_BITS = 2, PARAMETER = 50 };

/* Blocks are released in the opposite order. */
typedef struct arena {
  char *top, *end;
} arena;

static void *push_block(void *user, size_t bytes, void *stream) {
  (void)stream;
  arena *a = user;
  if (padded_bytes(bytes) > (size_t)(a->end - a->top)) return NULL;
  a->top += padded_bytes(bytes);
  return a->top - padded_bytes(bytes);
}

static void pop_block(void *user, void *data, size_t bytes, void *stream) {
  (void)bytes, (void)stream;
  ((arena *)user)->top = data;
}

static bool print_row(const rig *on, const operation *o, const char *label, double *scratch_bytes) {
  printf("%-16s", label);
  for (int bits = FIRST_BITS; bits <= LAST_BITS; bits += STEP_BITS) {
    sweep_case c = {o, .type = SB_I32, {1, P2(bits), 1}, .parameter = o->is_held_to_floor ? 0 : PARAMETER, SB_SUM};
    outcome result;
    if (time_case(on, &c, 3, false, &result) != SB_OK) {
      printf(" FAILED: %s\n", sb_last_error());
      return false;
    }
    printf(" %9.2f %6.3f", 1e12 * result.seconds / (double)P2(bits), result.scratch_bytes / (double)P2(bits));
    fflush(stdout);
    *scratch_bytes = result.scratch_bytes;
  }
  printf("\n");
  return true;
}

/* More scratch than the default keeps is mapped anew for each call, so such a row is also timed without that. */
static bool print_growth(const rig *on, const operation *o) {
  double scratch_bytes = 0;
  if (!print_row(on, o, o->name, &scratch_bytes)) return false;
  if (scratch_bytes < (double)P2(LAST_BITS)) return true;
  void *memory = NULL;
  size_t size = (size_t)scratch_bytes + P2(FIRST_BITS);
  must(sb_alloc(on->ctx, &memory, size));
  arena kept = {memory, (char *)memory + size};
  must(sb_set_allocator(on->ctx, &(sb_allocator){push_block, pop_block, &kept}));
  bool ran = print_row(on, o, "  in an arena", &scratch_bytes);
  must(sb_set_allocator(on->ctx, NULL));
  sb_free(on->ctx, memory);
  return ran;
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
