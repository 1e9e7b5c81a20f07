/* Histograms with even bins and with given edges. */
#include <math.h>
#include <stdlib.h>

#include "operations/definition.h"
#include "reference/lines.h"
#include "support/check.h"

enum { MOST_DRAWN_BINS = 400000 };

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  if (c->operation == HISTOGRAM)
    return sb_histogram(ctx, &t[OUT], &t[IN], c->axes, c->axis_count, c->low, c->high, c->flags);
  return sb_histogram_edges(ctx, &t[OUT], &t[IN], c->axes, c->axis_count, c->edges, c->flags);
}

static int64_t bins_of(const call *c) { return c->arrays[OUT].shape.lengths[c->arrays[OUT].shape.rank - 1]; }

static double edge_at(const call *c, int64_t bins, int64_t k) {
  if (c->edges) return c->edges[k];
  volatile double distance = (double)k * ((c->high - c->low) / (double)bins); /* so that it is not fused */
  return k == bins ? c->high : c->low + distance;
}

/* -1 for none. */
static int64_t bin_for(const call *c, int64_t bins, long double x) {
  if (isnan(x) || (!(c->flags & SB_CLAMP) && (x < edge_at(c, bins, 0) || x > edge_at(c, bins, bins)))) return -1;
  int64_t first = 0, last = bins - 1;
  while (first < last) {
    int64_t middle = (first + last + 1) / 2;
    if (x < edge_at(c, bins, middle)) {
      last = middle - 1;
    } else {
      first = middle;
    }
  }
  return first;
}

static int64_t reference(const call *c) {
  const array *out = &c->arrays[OUT];
  array counted_in = counted_part(&c->arrays[IN]);
  by_lines in = split_lines(c, &counted_in);
  int64_t bins = bins_of(c), *counts = zeroed((size_t)count_of(&out->shape), sizeof *counts);
  for (int64_t i = 0; i < in.count * in.length; i++) {
    int64_t bin = bin_for(c, bins, number_at(&in.array, i));
    if (bin >= 0) counts[i / in.length * bins + bin]++;
  }
  for (int64_t i = count_of(&out->shape) - 1; i >= 0; i--) set_number(out, i, counts[i]);
  free(counts);
  return NO_ERROR;
}

static double draw_number(dice *d, sb_dtype type) {
  uint8_t bits[8];
  fill_with_junk(d, bits, sizeof bits);
  if (one_in(d, 2)) draw_special(d, type, bits);
  return (double)value_at(type, bits).real;
}

/* It may be one that is refused. */
static void draw_range(dice *d, call *c, sb_dtype type, int64_t bins) {
  static const double usual[][2] = {
      {0, 1},        {-4, 4},    {0, 256},          {0, 255},    {-128, 128},     {-30000, 30000}, {0.1, 0.7},
      {-0.5, 100.5}, {0, 65536}, {-0x1p63, 0x1p63}, {0, 0x1p64}, {-1e300, 1e300}, {0, 1e-300},     {-1e-318, 1e-318}};
  int64_t kind = below(d, 8);
  c->low = draw_number(d, type);
  if (kind < 3) {
    const double *range = PICK(d, usual);
    c->low = range[0];
    c->high = range[1];
  } else if (kind == 3) { /* bins of whole numbers */
    c->low = (double)between(d, -3, 3);
    c->high = c->low + (double)(bins * between(d, 1, 3));
  } else if (kind == 4) { /* bins of a few f64 values */
    double steps = (double)length_up_to(d, 64);
    c->high = c->low + (nextafter(c->low, INFINITY) - c->low) * (double)bins * (steps + 0.5 + signed_fraction(d) / 2);
  } else {
    c->high = draw_number(d, type);
  }
}

static bool edges_rise(const call *c, int64_t bins) {
  for (int64_t k = 0; k < bins; k++) {
    if (!(edge_at(c, bins, k) < edge_at(c, bins, k + 1))) return false;
  }
  return true;
}

/* The call's even edges; or jittered, crowded toward the first or in clusters; and maybe with infinite ends. */
static void draw_edges(dice *d, call *c, int64_t bins) {
  double *edges = zeroed((size_t)bins + 1, sizeof *edges), width = (c->high - c->low) / (double)bins;
  int64_t kind = below(d, 4);
  for (int64_t k = 0; k <= bins; k++) {
    double x = edge_at(c, bins, k);
    if (kind == 1) x += width * signed_fraction(d);
    if (kind == 2) x = c->low + (x - c->low) * pow((double)k / (double)bins, 8);
    bool clings = k && (!(x > edges[k - 1]) || (kind == 3 && !one_in(d, 4)));
    edges[k] = clings ? nextafter(edges[k - 1], INFINITY) : x;
  }
  if (one_in(d, 5)) edges[0] = -INFINITY;
  if (one_in(d, 5)) edges[bins] = INFINITY;
  c->edges = edges;
}

static void draw_binning(dice *d, call *c, sb_dtype type, int64_t bins) {
  do {
    free(c->edges);
    c->edges = NULL;
    draw_range(d, c, type, bins);
    if (c->operation == HISTOGRAM_EDGES && c->low < c->high) draw_edges(d, c, bins);
  } while (!isfinite(c->high - c->low) || !edges_rise(c, bins));
}

/* Inside a bin, or on or next to an edge, the outer two above all. */
static void draw_sample(dice *d, const call *c, int64_t bins, int64_t bin, uint8_t *at) {
  sb_dtype type = c->arrays[IN].type;
  int64_t kind = below(d, 32);
  long double low = edge_at(c, bins, bin), high = edge_at(c, bins, bin + 1);
  long double inside = low + (high - low) * (signed_fraction(d) + 1) / 2;
  store_value(type, at, (exact){kind < 2 ? edge_at(c, bins, kind * bins) : kind < 16 ? low : inside});
  if (kind < 16 && !one_in(d, 3)) nudge(d, type, at);
  if (kind == 31) draw_special(d, type, at);
}

/* Spread evenly, skewed, in order, or all or nearly all equal. */
static void draw_data(dice *d, const call *c) {
  const array *in = &c->arrays[IN];
  int64_t count = count_of(&in->shape), bins = bins_of(c), kind = below(d, 8), favourite = below(d, bins);
  dice same = {roll(d)};
  for (int64_t i = 0; i < count; i++) {
    bool repeats = kind == 0 || (kind == 1 && !one_in(d, 50));
    int64_t bin = repeats ? favourite : kind == 2 ? i * bins / count : below(d, bins);
    if (kind == 3) bin = (favourite + bins / (1 + bin)) % bins;
    draw_sample(repeats ? &(dice){same.state} : d, c, bins, bin, element_at(in, i));
  }
}

static int64_t draw_bins(dice *d, int64_t most) {
  static const int usual[] = {1, 2, 3, 10, 64, 100, 255, 256, 256, 256, 257, 1000, 4096, 65536, MOST_DRAWN_BINS};
  int64_t bins = PICK(d, usual);
  return bins <= most && one_in(d, 2) ? bins : length_up_to(d, most < MOST_DRAWN_BINS ? most : MOST_DRAWN_BINS);
}

static void draw_histogram(draft *t) {
  call *c = &t->call;
  int axis = 0;
  extents shape = draw_any_shape(t, &axis), out = SCALAR;
  draw_axes(t, shape.rank, axis);
  if (one_in(t->d, 6) || (shape.rank == MOST_AXES && c->axis_count == 0)) c->axis_count = -1;
  for (int a = 0; a < shape.rank; a++) {
    if (!reduces_axis(c, shape.rank, a)) append_axis(&out, shape.lengths[a]);
  }
  int64_t lines = count_of(&out), most_counts = (lines > 1 ? 4 : 32) * t->elements + 1000;
  int64_t bins = draw_bins(t->d, most_counts / (lines ? lines : 1));
  append_axis(&out, bins);
  add_output(t, out);
  put_drawn(t, IN, t->f->in_type, shape);
  maybe_limit(t, IN);
  if (!reduces_axis(c, shape.rank, 0)) maybe_follow(t, OUT, c->arrays[IN].length);
  c->flags = one_in(t->d, 3) ? SB_CLAMP : 0;
  draw_binning(t->d, c, t->f->in_type, bins);
  draw_data(t->d, c);
}

const definition histogram_definition = {
    .names = {"out", "in"},
    .with_length = AT(IN),
    .scratch_percent = 10,
    .issue = issue,
    .reference = reference,
    .example = {{SB_I64, {6, 5}}, {SB_F32, {ANY_ROWS, 6}}},
    .usual = {HISTOGRAM, 0, SB_I64, SB_F32},
    .draw_family = draw_finding_family,
    .draw_call = draw_histogram,
    .draw_data = draw_data,
};

const definition histogram_edges_definition = {
    .names = {"out", "in"},
    .with_length = AT(IN),
    .scratch_percent = 10,
    .issue = issue,
    .reference = reference,
    .example = {{SB_I32, {6, 5}}, {SB_F32, {ANY_ROWS, 6}}},
    .usual = {HISTOGRAM_EDGES, 0, SB_I32, SB_F32},
    .draw_family = draw_finding_family,
    .draw_call = draw_histogram,
    .draw_data = draw_data,
};
