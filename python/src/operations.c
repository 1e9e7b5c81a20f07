#include "operations.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "contexts.h"
#include "forms.h"

static int64_t offset_at(const sb_tensor *offsets, int64_t i) {
  int64_t wide = 0, place = i * (offsets->strides ? offsets->strides[0] : 1);
  int32_t narrow = 0;
  if (offsets->dtype == SB_I64) memcpy(&wide, (const char *)offsets->data + place * 8, sizeof wide);
  if (offsets->dtype == SB_I32) memcpy(&narrow, (const char *)offsets->data + place * 4, sizeof narrow);
  return wide + narrow;
}

static bool covers(const sb_tensor *offsets, const sb_tensor *rows) {
  if (rows->rank < 1 || offsets->rank != 1 || offsets->shape[0] < 2 || !offsets->data || offsets->map) return false;
  return offset_at(offsets, 0) == 0 && offset_at(offsets, offsets->shape[0] - 1) == rows->shape[0];
}

static bool records_for_gpus;

static void read_environment(void) {
  const char *gpus = getenv("SAMEBITS_RECORD_FOR");
  records_for_gpus = gpus && *gpus;
}

/* Then the CPU must make every call that a GPU would, or a pack would lack their kernels. */
static bool stands_in_for_gpus(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_environment);
  return records_for_gpus;
}

/* The usual offsets leave no row out, and then the outputs need nothing to start from. */
static bool writes_every_row(const request *r) {
  switch (r->operation) {
    case SEGMENT_SCAN:
    case SEGMENT_SORT:
    case SEGMENT_ARGSORT:
    case SEGMENT_SORT_PAIRS: return !r->limited && covers(r->inputs + 1, r->inputs);
    case CSR_TO_COO: return covers(r->inputs, r->outputs);
    case CSR_TRANSPOSE: return covers(r->inputs, r->inputs + 1);
    default: return false;
  }
}

static sb_status number_from_zero(sb_context *ctx, const sb_tensor *out) {
  const int64_t one[2] = {1}; /* little-endian, so an i32 too */
  sb_status status = sb_fill(ctx, out, one);
  return status == SB_OK ? sb_scan(ctx, out, out, 0, SB_SUM, SB_EXCLUSIVE) : status;
}

static sb_status start_outputs(sb_context *ctx, const request *r) {
  if (r->operation == SEGMENT_ARGSORT && r->parameters[1]) return number_from_zero(ctx, r->outputs);
  sb_status status = SB_OK;
  for (int64_t i = 0; i < r->output_count && status == SB_OK; i++) {
    if (r->starts[i] == ZEROS) status = sb_fill(ctx, &r->outputs[i], NULL);
    if (r->starts[i] >= FROM_INPUT)
      status = noted(ctx, sb_copy(ctx, &r->outputs[i], &r->inputs[r->starts[i] - FROM_INPUT]));
  }
  return status;
}

/* The last offset is the input's length. Where only the device knows that, a running maximum spreads it over zeros. */
static sb_status find_runs(sb_context *ctx, const sb_tensor *out, int64_t *count, const sb_tensor *in, const int *p) {
  const sb_tensor *offsets = out + 1, *lengths = p[0] ? out + 2 : NULL;
  bool pads = p[1] && in->rank == 1;
  int64_t last[2] = {pads && !in->length ? in->shape[0] : 0}; /* little-endian, so an i32 too */
  sb_status status = pads ? sb_fill(ctx, offsets, last) : SB_OK;
  if (status == SB_OK) status = noted(ctx, sb_runs(ctx, out, offsets, lengths, count, in));
  return status == SB_OK && pads && in->length ? sb_scan(ctx, offsets, offsets, 0, SB_MAX, 0) : status;
}

static sb_status find_unique(sb_context *ctx, const sb_tensor *out, int64_t *count, const sb_tensor *in, const int *p) {
  const sb_tensor *wanted[3], *next = out + 1;
  for (int i = 0; i < 3; i++) wanted[i] = p[1 + i] ? next++ : NULL;
  return sb_unique(ctx, out, wanted[0], wanted[1], wanted[2], count, in, (uint32_t)p[0]);
}

static sb_status convert_sparse(sb_context *ctx, const request *r, int64_t *count) {
  const sb_tensor *out = r->outputs, *in = r->inputs;
  const sb_tensor *values_out = has_sparse_values(r) ? out + 2 : NULL, *values = values_out ? in + 2 : NULL;
  if (r->operation == CSR_TRANSPOSE) return sb_csr_transpose(ctx, out, out + 1, values_out, in, in + 1, values);
  return sb_coo_to_csr(ctx, out, out + 1, values_out, count, in, in + 1, values, r->parameters[1]);
}

static sb_status call_library(sb_context *ctx, const request *r) {
  const sb_tensor *out = r->outputs, *in = r->inputs;
  int p[MOST_PARAMETERS], n = narrow_parameters(r, p);
  int64_t *count = r->output_count > outputs_before_count(r) ? out[r->output_count - 1].data : NULL;
  switch (r->operation) {
    case SCAN: return sb_scan(ctx, out, in, p[0], p[1], (uint32_t)p[2]);
    case REDUCE: return sb_reduce(ctx, out, in, p + 1, n - 1, p[0]);
    case ARGMIN: return sb_argmin(ctx, out, in, p, n);
    case ARGMAX: return sb_argmax(ctx, out, in, p, n);
    case ADD_N: return sb_add_n(ctx, out, in, r->input_count);
    case FILL: return sb_fill(ctx, out, r->parameters);
    case COPY: return sb_copy(ctx, out, in);
    case FLATTEN: return sb_copy(ctx, &(sb_tensor){out->data, out->dtype, in->rank, in->shape}, in);
    case GATHER: return sb_gather(ctx, out, in, in + 1, p[0], p[1], (sb_index_mode)p[2], NULL);
    case TAKE_ALONG_AXIS: return sb_take_along_axis(ctx, out, in, in + 1, p[0]);
    case SEGMENT_REDUCE: return sb_segment_reduce(ctx, out, in, in + 1, p[0]);
    case SEGMENT_ARGMIN: return sb_segment_argmin(ctx, out, in, in + 1);
    case SEGMENT_ARGMAX: return sb_segment_argmax(ctx, out, in, in + 1);
    case SEGMENT_SCAN: return sb_segment_scan(ctx, out, in, in + 1, p[0], (uint32_t)p[1]);
    case SELECT: return sb_select(ctx, out, count, in, in + 1);
    case PARTITION: return sb_partition(ctx, out, count, in, in + 1);
    case NONZERO: return sb_nonzero(ctx, out, count, in);
    case RUNS: return find_runs(ctx, out, count, in, p);
    case HISTOGRAM: return sb_histogram(ctx, out, in, p + 1, n - 1, r->reals[0], r->reals[1], (uint32_t)p[0]);
    case HISTOGRAM_EDGES: return sb_histogram_edges(ctx, out, in, p + 1, n - 1, r->reals, (uint32_t)p[0]);
    case BINCOUNT: return sb_bincount(ctx, out, count, in);
    case SEARCHSORTED: return sb_searchsorted(ctx, out, in, in + 1, (sb_side)p[0]);
    case SORT: return sb_sort(ctx, out, in, p[0], (uint32_t)p[1]);
    case ARGSORT: return sb_argsort(ctx, out, NULL, in, p[0], (uint32_t)p[1]);
    case SORT_PAIRS: return sb_sort_pairs(ctx, out, out + 1, in, in + 1, p[0], (uint32_t)p[1]);
    case TOP_K: return sb_top_k(ctx, out, out + 1, in, p[0], (uint32_t)p[1]);
    case SEGMENT_SORT: return sb_segment_sort(ctx, out, in, in + 1, (uint32_t)p[0]);
    case SEGMENT_ARGSORT: return sb_segment_argsort(ctx, out, NULL, in, in + 1, (uint32_t)p[0]);
    case SEGMENT_SORT_PAIRS: return sb_segment_sort_pairs(ctx, out, out + 1, in, in + 2, in + 1, (uint32_t)p[0]);
    case UNIQUE: return find_unique(ctx, out, count, in, p);
    case SCATTER: return sb_scatter(ctx, out, in, in + 1, p[0], (sb_index_mode)p[1], (uint32_t)p[2]);
    case BINCOUNT_WEIGHTED: return sb_bincount_weighted(ctx, out, count, in, in + 1);
    case CSR_TO_COO: return sb_csr_to_coo(ctx, out, in);
    case FRONT: return sb_copy(ctx, out, &(sb_tensor){in->data, in->dtype, 1, out->shape, in->strides});
    default: return convert_sparse(ctx, r, count);
  }
}

sb_status perform(sb_context *ctx, const request *r, bool on_cpu) {
  sb_status status = on_cpu && writes_every_row(r) && !stands_in_for_gpus() ? SB_OK : start_outputs(ctx, r);
  for (int i = 0; r->limited >> i; i++) {
    if (r->limited >> i & 1) r->inputs[i].length = r->inputs[r->input_count - 1].data;
  }
  return status != SB_OK ? status : r->instead ? r->instead(ctx, r) : call_library(ctx, r);
}

sb_status perform_dry(sb_context *ctx, const request *r, bool on_cpu) {
  sb_set_dry_run(ctx, 1);
  sb_status status = noted(ctx, perform(ctx, r, on_cpu));
  sb_set_dry_run(ctx, 0);
  return status;
}
