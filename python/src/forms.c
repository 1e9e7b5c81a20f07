#include "forms.h"

#include <limits.h>

enum { ANY = -1 };

static const struct form {
  int inputs, least_parameters, most_parameters;
  bool counts;
} forms[OPERATIONS] = {
    [SCAN] = {1, 3, 3},
    [REDUCE] = {1, 1, MOST_PARAMETERS},
    [ARGMIN] = {1, 0, MOST_AXES},
    [ARGMAX] = {1, 0, MOST_AXES},
    [ADD_N] = {ANY, 0, 0},
    [FILL] = {0, 2, 2},
    [COPY] = {1, 0, 0},
    [FLATTEN] = {1, 0, 0},
    [GATHER] = {2, 3, 3},
    [TAKE_ALONG_AXIS] = {2, 1, 1},
    [SEGMENT_REDUCE] = {2, 1, 1},
    [SEGMENT_ARGMIN] = {2, 0, 0},
    [SEGMENT_ARGMAX] = {2, 0, 0},
    [SEGMENT_SCAN] = {2, 2, 2},
    [SELECT] = {2, 0, 0, true},
    [PARTITION] = {2, 0, 0, true},
    [NONZERO] = {1, 0, 0, true},
    [RUNS] = {1, 2, 2, true},
    [HISTOGRAM] = {1, 1, MOST_PARAMETERS},
    [HISTOGRAM_EDGES] = {1, 1, MOST_PARAMETERS},
    [BINCOUNT] = {1, 0, 0, true},
    [SEARCHSORTED] = {2, 1, 1},
    [SORT] = {1, 2, 2},
    [ARGSORT] = {1, 2, 2},
    [SORT_PAIRS] = {2, 2, 2},
    [TOP_K] = {1, 2, 2},
    [SEGMENT_SORT] = {2, 1, 1},
    [SEGMENT_ARGSORT] = {2, 2, 2},
    [SEGMENT_SORT_PAIRS] = {3, 1, 1},
    [UNIQUE] = {1, 4, 4, true},
    [SCATTER] = {2, 3, 3},
    [BINCOUNT_WEIGHTED] = {2, 0, 0, true},
    [COO_TO_CSR] = {2, 2, 2, true},
    [CSR_TO_COO] = {2, 0, 0},
    [CSR_TRANSPOSE] = {2, 1, 1},
    [FRONT] = {1, 0, 0},
};

bool has_sparse_values(const request *r) {
  return (r->operation == COO_TO_CSR || r->operation == CSR_TRANSPOSE) && r->parameters[0];
}

int outputs_before_count(const request *r) {
  const int64_t *p = r->parameters;
  switch (r->operation) {
    case RUNS:
    case COO_TO_CSR:
    case CSR_TRANSPOSE: return 2 + (p[0] != 0);
    case SORT_PAIRS:
    case SEGMENT_SORT_PAIRS:
    case TOP_K: return 2;
    case UNIQUE: return 1 + (p[1] != 0) + (p[2] != 0) + (p[3] != 0);
    default: return 1;
  }
}

static bool is_one_i64(const sb_tensor *t) {
  if (t->map) return false;
  if (t->dtype == SB_I32) return t->rank == 1 && t->shape[0] == 2 && (!t->strides || t->strides[0] == 1);
  return t->dtype == SB_I64 && t->rank == 0;
}

static bool has_its_outputs(const request *r) {
  int own = outputs_before_count(r);
  for (int i = 0; i < MOST_OUTPUTS; i++) {
    if (r->starts[i] < UNSET || r->starts[i] >= FROM_INPUT + r->input_count) return false;
  }
  if (r->output_count == own) return true;
  return forms[r->operation].counts && r->output_count == own + 1 && is_one_i64(&r->outputs[own]);
}

static bool has_its_inputs(const request *r) {
  int own = forms[r->operation].inputs + has_sparse_values(r);
  if (own == ANY) return !r->limited;
  if (!r->limited) return r->input_count >= own;
  return r->limited >> own == 0 && r->input_count > own && is_one_i64(&r->inputs[r->input_count - 1]);
}

static bool has_its_reals(const request *r) {
  const sb_tensor *out = r->outputs;
  if (r->operation == HISTOGRAM_EDGES) return out->rank > 0 && r->real_count - 1 == out->shape[out->rank - 1];
  return r->real_count == (r->operation == HISTOGRAM ? 2 : 0);
}

static bool fits_its_front(const request *r) {
  const sb_tensor *out = r->outputs, *in = r->inputs;
  return r->operation != FRONT || (out->rank == 1 && in->rank == 1 && out->shape[0] <= in->shape[0]);
}

bool is_well_formed(const request *r) {
  if (r->operation < 0 || r->operation >= OPERATIONS) return false;
  const struct form *form = &forms[r->operation];
  if (r->parameter_count < form->least_parameters || r->parameter_count > form->most_parameters) return false;
  for (int64_t i = 0; i < r->parameter_count && r->operation != FILL && r->operation != COO_TO_CSR; i++) {
    if (r->parameters[i] < INT_MIN || r->parameters[i] > INT_MAX) return false;
  }
  return has_its_outputs(r) && has_its_inputs(r) && has_its_reals(r) && fits_its_front(r);
}
