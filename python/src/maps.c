#include "maps.h"

#include <stdlib.h>
#include <string.h>

#include "structs.h"

enum { MOST_ARGUMENTS = 4, PARAMETER_WORDS = 4, MOST_HEIGHT = 64 };

typedef struct node {
  const int64_t *step;
  const sb_tensor *array; /* that it reads */
  struct node *arguments[MOST_ARGUMENTS];
  int height;
  sb_tensor tensor;
  sb_map map;
  int64_t shape[MOST_AXES], strides[MOST_AXES];
  structs read; /* if that is what its array carries */
} node;

/* The shape in which a node is evaluated. The node's own axes end `trailing` before those, as indices' do in rows. */
typedef struct frame {
  const int64_t *shape;
  int rank, trailing;
} frame;

static const int64_t *numbers_of(const node *n) { return n->step + STEP_WORDS; }

static int64_t stride_of(const sb_tensor *t, int axis) {
  if (t->strides) return t->strides[axis];
  uint64_t stride = 1;
  for (int a = axis + 1; a < t->rank; a++) stride *= (uint64_t)t->shape[a];
  return (int64_t)stride;
}

static bool spread_array(node *n, frame f) {
  const sb_tensor *t = n->array;
  int first = f.rank - f.trailing - t->rank;
  if (first < 0) return false;
  for (int a = 0; a < f.rank; a++) n->strides[a] = 0;
  for (int a = 0; a < t->rank; a++) {
    if (t->shape[a] == f.shape[first + a]) {
      n->strides[first + a] = stride_of(t, a);
    } else if (t->shape[a] != 1) {
      return false;
    }
  }
  n->tensor = (sb_tensor){t->data, t->dtype, f.rank, f.shape, n->strides};
  return true;
}

/* Gives the node this shape, followed by axes of length 1. */
static bool pad_shape(node *n, const int64_t *shape, int64_t rank, int trailing) {
  if (rank + trailing > MOST_AXES) return false;
  for (int a = 0; a < rank + trailing; a++) n->shape[a] = a < rank ? shape[a] : 1;
  return true;
}

static bool place_table(node *n, int trailing) {
  const sb_tensor *t = n->array;
  if (!t || t->rank < 1 || !pad_shape(n, t->shape, t->rank, trailing)) return false;
  for (int a = 0; a < t->rank + trailing; a++) n->strides[a] = a < t->rank ? stride_of(t, a) : 0;
  n->tensor = (sb_tensor){t->data, t->dtype, t->rank + trailing, n->shape, n->strides};
  return true;
}

static bool is_broadcast(frame own, frame f) {
  for (int a = 1; a <= f.rank; a++) {
    if (f.shape[f.rank - a] != (a <= own.rank ? own.shape[own.rank - a] : 1)) return true;
  }
  return false;
}

/* NOLINTBEGIN(misc-no-recursion): no node is higher than MOST_HEIGHT */
static bool build(node *n, frame f);

/* Positions count in their own shape, and only an operand is broadcast after its map. */
static bool build_shaped(node *n, frame f) {
  node *inner = n->arguments[0];
  if (!pad_shape(n, numbers_of(n), n->step[STEP_NUMBERS], f.trailing)) return false;
  frame own = {n->shape, (int)n->step[STEP_NUMBERS] + f.trailing, f.trailing};
  bool spreads = is_broadcast(own, f);
  if (!build(inner, spreads ? own : f)) return false;
  n->map = (sb_map){SB_MAP_CONSTANT, (sb_dtype)n->step[STEP_TYPE], {&inner->tensor}};
  n->tensor = spreads ? (sb_tensor){NULL, n->map.dtype, f.rank, f.shape, NULL, &n->map} : inner->tensor;
  return true;
}

static bool build_operands(node *n, frame f) {
  for (int k = 0; k + 1 < n->step[STEP_ARGUMENTS]; k++) {
    node *operand = n->arguments[k + 1];
    if (operand->step[STEP_FUNCTION] == STEP_NUMBER) {
      n->map.parameters.integers[k] = numbers_of(operand)[0];
      continue;
    }
    if (n->map.function == SB_MAP_ROWS ? !place_table(operand, f.trailing) : !build(operand, f)) return false;
    n->map.operands[k] = &operand->tensor;
  }
  return true;
}

static bool build(node *n, frame f) {
  int64_t function = n->step[STEP_FUNCTION];
  if (function == STEP_READ) return spread_array(n, f);
  if (function == STEP_SHAPE) return build_shaped(n, f);
  if (function < 0) return false;
  n->map = (sb_map){(sb_function)function, (sb_dtype)n->step[STEP_TYPE]};
  if (function != SB_MAP_ROWS) memcpy(&n->map.parameters, numbers_of(n), (size_t)n->step[STEP_NUMBERS] * 8);
  if (!build_operands(n, f)) return false;
  if (function == SB_MAP_ROWS) {
    if (!n->map.operands[0]) return false;
    n->map.mode = (sb_index_mode)numbers_of(n)[0];
    f.trailing = n->map.operands[0]->rank - 1;
  }
  node *x = n->step[STEP_ARGUMENTS] ? n->arguments[0] : NULL;
  if (x && !build(x, f)) return false;
  n->tensor = x ? x->tensor : (sb_tensor){NULL, SB_I64, f.rank, f.shape};
  n->map.first = n->tensor.map;
  n->tensor.map = &n->map;
  return true;
}
/* NOLINTEND(misc-no-recursion) */

static bool has_its_words(const int64_t *step, int64_t words) {
  if (words < STEP_WORDS) return false;
  int64_t arguments = step[STEP_ARGUMENTS], numbers = step[STEP_NUMBERS];
  if (numbers < 0 || numbers > words - STEP_WORDS) return false;
  switch (step[STEP_FUNCTION]) {
    case STEP_READ:
    case STEP_SKIP: return arguments == 0;
    case STEP_NUMBER: return arguments == 0 && numbers == 1;
    case STEP_SHAPE:
    case STEP_INPUT: return arguments == 1 && numbers <= MOST_AXES;
    case SB_MAP_ROWS: return arguments == 2 && numbers == 1;
    default: return arguments >= 0 && arguments <= MOST_ARGUMENTS && numbers <= PARAMETER_WORDS;
  }
}

/* The steps so far. */
typedef struct machine {
  const sb_tensor *arrays, *end_of_arrays;
  node **stack;
  int64_t depth;
} machine;

static bool take_step(machine *m, node *n, const int64_t *step) {
  int64_t function = step[STEP_FUNCTION];
  bool reads = function == STEP_READ || function == STEP_SKIP;
  if (m->depth < step[STEP_ARGUMENTS] || (reads && m->arrays == m->end_of_arrays)) return false;
  n->step = step;
  n->array = reads ? m->arrays++ : NULL;
  if (function == STEP_READ && is_struct((sb_dtype)step[STEP_TYPE])) {
    if (!find_structs(&n->read, n->array, (sb_dtype)step[STEP_TYPE])) return false;
    n->array = &n->read.tensor;
  }
  n->height = 0;
  m->depth -= step[STEP_ARGUMENTS];
  for (int k = 0; k < step[STEP_ARGUMENTS]; k++) {
    n->arguments[k] = m->stack[m->depth + k];
    if (n->height <= n->arguments[k]->height) n->height = n->arguments[k]->height + 1;
  }
  if (function != STEP_SKIP) m->stack[m->depth++] = n;
  return n->height <= MOST_HEIGHT;
}

/* An operation that reads structs writes them too, to its first output. */
static bool build_output(node *n, sb_tensor *output) {
  sb_dtype type = (sb_dtype)n->step[STEP_TYPE];
  if (n->step[STEP_FUNCTION] != STEP_INPUT || !is_struct(type) || output->dtype == type) return true;
  if (!find_structs(&n->read, output, type)) return false;
  *output = n->read.tensor;
  return true;
}

static bool build_input(const node *n, sb_tensor *input) {
  if (n->step[STEP_FUNCTION] == STEP_INPUT) {
    if (!build(n->arguments[0], (frame){numbers_of(n), (int)n->step[STEP_NUMBERS]})) return false;
    *input = n->arguments[0]->tensor;
    return true;
  }
  if (n->array) *input = *n->array;
  return n->array != NULL;
}

sb_status apply_steps(request *r, const int64_t *steps, int64_t word_count, void **memory) {
  size_t count = 0;
  *memory = NULL;
  for (int64_t at = 0; at < word_count; at += STEP_WORDS + steps[at + STEP_NUMBERS], count++) {
    if (!has_its_words(steps + at, word_count - at)) return SB_ERROR_ARGUMENT;
  }
  if (!count) return SB_OK;
  size_t most_inputs = count + (size_t)r->input_count;
  node *nodes = *memory = malloc(count * (sizeof(node) + sizeof(node *)) + most_inputs * sizeof(sb_tensor));
  if (!nodes) return SB_ERROR_MEMORY;
  sb_tensor *inputs = (sb_tensor *)(nodes + count);
  machine m = {r->inputs, r->inputs + r->input_count, (node **)(inputs + most_inputs)};
  for (size_t i = 0; i < count; i++, steps += STEP_WORDS + steps[STEP_NUMBERS]) {
    if (!take_step(&m, &nodes[i], steps)) return SB_ERROR_ARGUMENT;
  }
  for (int64_t i = 0; i < m.depth; i++) {
    if (!build_input(m.stack[i], &inputs[i]) || !build_output(m.stack[i], r->outputs)) return SB_ERROR_ARGUMENT;
  }
  r->inputs = inputs;
  for (r->input_count = m.depth; m.arrays < m.end_of_arrays; m.arrays++) inputs[r->input_count++] = *m.arrays;
  return SB_OK;
}
