#include "operations.h"

#include <math.h>

#include "exact_sum.h"

/* add_n takes the data cut into equal parts, so that it has several inputs whatever the shape. */
enum { MAX_PARTS = 8 };
static int part_count(const workload *w) { return count_of(w) < MAX_PARTS ? 1 : MAX_PARTS; }
static int64_t part_length(const workload *w) { return count_of(w) / part_count(w); }
static int64_t row_count(const workload *w) { return w->shape[0]; }
static float fill_value(const workload *w) { return w->shape[1] ? 1 / (float)w->shape[1] : 0; }

static sb_tensor matrix(const workload *w, void *data) { return (sb_tensor){data, w->dtype, 2, w->shape}; }

static sb_status scan(sb_context *ctx, const workload *w) {
  sb_tensor out = matrix(w, w->out), in = matrix(w, w->values);
  return sb_scan(ctx, &out, &in, 1, SB_SUM, 0);
}

static sb_status reduce(sb_context *ctx, const workload *w) {
  sb_tensor out = {w->out, w->dtype, 1, w->shape}, in = matrix(w, w->values);
  int axis = 1;
  return sb_reduce(ctx, &out, &in, &axis, 1, SB_SUM);
}

static sb_status add_n(sb_context *ctx, const workload *w) {
  int64_t length = part_length(w);
  sb_tensor out = {w->out, w->dtype, 1, &length}, parts[MAX_PARTS];
  for (int i = 0; i < part_count(w); i++) {
    parts[i] = (sb_tensor){(char *)w->values + i * length * element_bytes(w), w->dtype, 1, &length};
  }
  return sb_add_n(ctx, &out, parts, part_count(w));
}

static sb_status fill(sb_context *ctx, const workload *w) {
  sb_tensor out = matrix(w, w->out);
  float narrow = fill_value(w);
  double wide = narrow;
  return sb_fill(ctx, &out, w->dtype == SB_F32 ? (void *)&narrow : &wide);
}

static sb_status gather(sb_context *ctx, const workload *w) {
  sb_tensor out = matrix(w, w->out), params = matrix(w, w->values), indices = {w->picks, SB_I64, 2, w->shape};
  return sb_gather(ctx, &out, &params, &indices, /*axis=*/1, /*batch_dims=*/1, SB_INDEX_ERROR, NULL);
}

#define REAL float
#define TYPED(name) name##_f32
#include "plain_loops.h"
#define REAL double
#define TYPED(name) name##_f64
#include "plain_loops.h"

static double element(const workload *w, const void *array, int64_t i) {
  return w->dtype == SB_F32 ? ((const float *)array)[i] : ((const double *)array)[i];
}

/* Not fmax: GCC 12 for Arm crashes when it vectorises a loop over that. */
static double larger(double a, double b) { return a > b ? a : b; }

static double scan_error(const workload *w) {
  double largest = 0;
  for (int64_t row = 0, at = 0; row < w->shape[0]; row++) {
    exact_sum sum = {0};
    for (int64_t i = 0; i < w->shape[1]; i++, at++) {
      exact_add(&sum, element(w, w->values, at));
      largest = larger(largest, exact_error(&sum, element(w, w->out, at)));
    }
  }
  return largest;
}

/* For results that each sum `terms` values, `term_step` apart, and begin `result_step` apart. */
static double sums_error(const workload *w, int64_t results, int64_t result_step, int64_t terms, int64_t term_step) {
  double largest = 0;
  for (int64_t result = 0; result < results; result++) {
    exact_sum sum = {0};
    for (int64_t i = 0; i < terms; i++) exact_add(&sum, element(w, w->values, result * result_step + i * term_step));
    largest = larger(largest, exact_error(&sum, element(w, w->out, result)));
  }
  return largest;
}

static double reduce_error(const workload *w) { return sums_error(w, w->shape[0], w->shape[1], w->shape[1], 1); }
static double add_n_error(const workload *w) { return sums_error(w, part_length(w), 1, part_count(w), part_length(w)); }

static double distance(double a, double b) {
  if (a == b || (isnan(a) && isnan(b))) return 0;
  return isnan(a - b) ? INFINITY : fabs(a - b);
}

static double fill_error(const workload *w) {
  double largest = 0;
  for (int64_t i = 0; i < count_of(w); i++) largest = larger(largest, distance(element(w, w->out, i), fill_value(w)));
  return largest;
}

static double gather_error(const workload *w) {
  double largest = 0;
  for (int64_t i = 0; i < count_of(w); i++) {
    int64_t row_start = i - i % w->shape[1];
    largest = larger(largest, distance(element(w, w->out, i), element(w, w->values, row_start + w->picks[i])));
  }
  return largest;
}

const operation operations[OPERATION_COUNT] = {
    {"scan", "the running sum of each row", scan, plain_scan_f32, plain_scan_f64, count_of, scan_error},
    {"reduce", "the sum of each row", reduce, plain_reduce_f32, plain_reduce_f64, row_count, reduce_error},
    {"add_n", "the sum of the data's eighths", add_n, plain_add_n_f32, plain_add_n_f64, part_length, add_n_error},
    {"fill", "uniform probabilities", fill, plain_fill_f32, plain_fill_f64, count_of, fill_error},
    {"gather", "random picks from each row", gather, plain_gather_f32, plain_gather_f64, count_of, gather_error},
};
