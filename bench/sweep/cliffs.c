/* Times each random case beside its like, and prints the worst. */
#include "cliffs.h"

#include <stdio.h>
#include <stdlib.h>

#include "../clock.h"
#include "element/types.h"

#define LEAST_SHARE 0.5
#define MOST_SLOWDOWN 3.0
#define MOST_ELEMENTS (2 * LEAST_BYTES)
#define MOST_SPAN (4 * LEAST_BYTES)
#define FLOOR_SECONDS 1.0 /* between its measurements */

typedef struct row {
  const sweep_case *c;
  outcome result;
  double slowdown; /* by byte, against its like; 0 if it is held to the floor instead */
} row;

static bool is_held_to_floor(const sweep_case *c) { return c->operation->is_held_to_floor && is_dense(c); }

/* Above 1 for a cliff. */
static double steepness(const row *r) {
  return is_held_to_floor(r->c) ? LEAST_SHARE / r->result.share : r->slowdown / MOST_SLOWDOWN;
}

static sb_status time_row(const rig *on, row *r, int batches) {
  TRY(time_case(on, r->c, batches, batches == 1, &r->result));
  if (is_held_to_floor(r->c)) return SB_OK;
  sweep_case like = like_of(r->c);
  outcome plain;
  TRY(time_case(on, &like, batches, false, &plain));
  r->slowdown = plain.share / r->result.share;
  return SB_OK;
}

static void complain(const sweep_case *c, const char *device, const char *text) {
  char name[256];
  describe_case(c, name, sizeof name);
  printf("FAILED on %s: %s: %s\n", device, name, text);
}

/* A near cliff is timed again at more length, and that time stands. */
static bool fill_row(const rig *on, row *r) {
  sb_status status = time_row(on, r, 1);
  if (status == SB_OK && steepness(r) > 0.8 && steepness(r) < 4) status = time_row(on, r, 3);
  if (status != SB_OK) complain(r->c, on->name, sb_last_error());
  return status == SB_OK;
}

static int by_data(const void *a, const void *b) {
  const sweep_case *x = a, *y = b;
  return x->type != y->type ? x->type - y->type : (int)x->values - (int)y->values;
}

static int worst_first(const void *a, const void *b) {
  const row *x = a, *y = b;
  if (x->c->operation != y->c->operation) return x->c->operation < y->c->operation ? -1 : 1;
  bool x_falls = steepness(x) > 1, y_falls = steepness(y) > 1;
  return x_falls != y_falls ? y_falls - x_falls
                            : (x->result.share > y->result.share) - (x->result.share < y->result.share);
}

/* "gaps" would be no cliff, if the bytes that a view makes the memory move were counted as its own. */
static const char *verdict_of(const row *r) {
  return steepness(r) <= 1 ? "" : steepness(r) > r->result.gaps ? "CLIFF" : "gaps";
}

static void print_operation(const row *rows, int count, int printed) {
  double *shares = must_allocate((size_t)count * sizeof *shares);
  int cliffs = 0, gaps = 0;
  for (int i = 0; i < count; i++) {
    shares[i] = rows[i].result.share;
    cliffs += *verdict_of(&rows[i]) == 'C';
    gaps += *verdict_of(&rows[i]) == 'g';
  }
  printf("%s: %d cases, median %.1f%% of floor speed, %d cliffs, and %d more by gaps\n", rows->c->operation->name,
         count, 100 * median_of(shares, count), cliffs, gaps);
  free(shares);
  for (const row *r = rows; r < rows + count && r < rows + printed; r++) {
    char name[256], slowdown[32] = "";
    describe_case(r->c, name, sizeof name);
    if (r->slowdown > 0) snprintf(slowdown, sizeof slowdown, "%.1fx", r->slowdown);
    printf("  %6.2f%% %7s %10.1f %5s  %s\n", 100 * r->result.share, slowdown, 1e6 * r->result.seconds, verdict_of(r),
           name);
  }
}

static void print_rows(const rig *on, row *rows, int count, int printed) {
  qsort(rows, (size_t)count, sizeof *rows, worst_first);
  printf("\n%s%s%s\nFloor: %.1f GB/s. Columns: floor speed, time by byte against the like, us.\n", sb_describe(on->ctx),
         on->changes ? ", with " : "", on->changes ? on->changes : "", 1e-9 * on->floor);
  for (int first = 0, end = 0; first < count; first = end) {
    while (end < count && rows[end].c->operation == rows[first].c->operation) end++;
    print_operation(rows + first, end - first, printed);
  }
}

/* The likes follow the cases. */
static sweep_case *draw_cases(const sweep_options *options, int count) {
  sweep_case *cases = must_allocate(2 * (size_t)count * sizeof *cases), *next = cases;
  for (const operation *o = operations; o->name; o++) {
    for (int i = 0; i < options->cases; i++) {
      if (is_chosen(options, o, i)) *next++ = draw_case(o, options->seed, i);
    }
  }
  qsort(cases, (size_t)count, sizeof *cases, by_data);
  for (int i = 0; i < count; i++) *next++ = is_held_to_floor(&cases[i]) ? cases[i] : like_of(&cases[i]);
  return cases;
}

bool find_cliffs(const sweep_options *options) {
  rig rigs[MOST_DEVICES];
  int devices = open_rigs(rigs, options, MOST_ELEMENTS, MOST_SPAN), count = count_chosen(options), faults = 0;
  sweep_case *cases = draw_cases(options, count);
  row *rows = must_allocate((size_t)MOST_DEVICES * (size_t)count * sizeof *rows);
  for (int d = 0; d < devices; d++) compile_cases(&rigs[d], cases, 2 * (int64_t)count);
  double floor_time = 0;
  for (int i = 0; i < count; i++) {
    const sweep_case *c = &cases[i];
    if (!i || c->type != c[-1].type) send_values(rigs, devices, c->type, UNIFORM, MOST_SPAN);
    if (c->values != UNIFORM && (!i || by_data(c, c - 1))) send_values(rigs, devices, c->type, c->values, MOST_SPAN);
    if (now() > floor_time + FLOOR_SECONDS) {
      for (int d = 0; d < devices; d++) measure_floor(&rigs[d]);
      floor_time = now();
    }
    for (int d = 0; d < devices; d++) {
      row *r = &rows[d * count + i];
      *r = (row){c};
      faults += !fill_row(&rigs[d], r);
      if (r->result.digest == rows[i].result.digest) continue;
      complain(c, rigs[d].name, "the devices' results differ");
      faults++;
    }
  }
  for (int d = 0; d < devices; d++) {
    print_rows(&rigs[d], rows + (ptrdiff_t)d * count, count, options->rows);
    close_rig(&rigs[d]);
  }
  free(rows);
  free(cases);
  return faults == 0;
}
