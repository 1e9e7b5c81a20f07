/* The refusals that all operations share, for each of their arguments. */
#include <stdio.h>
#include <stdlib.h>

#include "operations/definition.h"
#include "suite/trial.h"

/* A count is passed as a bare pointer. */
static bool is_tensor(const trial *t, int place) { return has_array(&t->valid, place) && place != COUNT; }

/* "out has|cause". */
static const char *about(operation o, int place, const char *cause) {
  static char words[128];
  snprintf(words, sizeof words, "%s has|%s", definitions[o]->names[place], cause);
  return words;
}

static void reshape(sb_tensor *x, const int64_t *shape, const int64_t *strides) {
  x->rank = 2;
  x->shape = shape;
  x->strides = strides;
}

static void check_malformed(const target *where, operation o) {
  trial t = begin_trial(where, o);
  for (int i = 0; i < t.valid.count; i++) {
    sb_tensor *x = &t.tensors[i];
    if (!is_tensor(&t, i)) continue;
    REFUSED(x->dtype = 0, TYPE, about(o, i, "dtype 0"));
    REFUSED(x->dtype = SB_C128 + 1, TYPE, about(o, i, "dtype 16"));
    REFUSED(x->dtype = SB_BYTES(0), TYPE, about(o, i, "dtype"));
    REFUSED(x->dtype = SB_BYTES(65536), TYPE, about(o, i, "dtype"));
    REFUSED(x->rank = -1, ARGUMENT, about(o, i, "rank -1"));
    REFUSED(x->rank = 65, ARGUMENT, about(o, i, "rank 65"));
    REFUSED(x->shape = NULL, ARGUMENT, about(o, i, "shape|NULL"));
    REFUSED(reshape(x, NUMBERS(4, -6), NULL), ARGUMENT, about(o, i, "(4, -6)|negative"));
    REFUSED(x->data = NULL, ARGUMENT, about(o, i, "data|NULL"));
    REFUSED(x->data = (char *)x->data + 2, ARGUMENT, about(o, i, "aligned"));
    REFUSED(x->map = (&(sb_map){0, x->dtype}), ARGUMENT,
            about(o, i, is_output(&t.valid, i) ? "map|only an input" : "map|function is 0"));
    REFUSED(x->reserved[0] = 1, ARGUMENT, about(o, i, "reserved"));
    REFUSED(x->reserved[1] = 1, ARGUMENT, about(o, i, "reserved"));
    REFUSED(reshape(x, NUMBERS(1LL << 32, 1LL << 32), NULL), ARGUMENT, about(o, i, "overflow"));
    REFUSED(reshape(x, NUMBERS(1LL << 31, 1LL << 31), NULL), ARGUMENT, about(o, i, "overflow"));
    REFUSED(reshape(x, NUMBERS(4, 6), NUMBERS((1LL << 62) - 1, 1)), ARGUMENT, about(o, i, "overflow"));
    REFUSED(reshape(x, NUMBERS(4, 6), NUMBERS(INT64_MIN, 1)), ARGUMENT, about(o, i, "overflow"));
    REFUSED(reshape(x, NUMBERS(4, 6), NUMBERS(-(1LL << 55), 1)), ARGUMENT, about(o, i, "overflow"));
    if (is_output(&t.valid, i)) REFUSED(x->strides = NUMBERS(0, 1), ARGUMENT, about(o, i, "overlap"));
  }
  if (has_array(&t.valid, COUNT)) {
    REFUSED(t.tensors[COUNT].data = (char *)t.tensors[COUNT].data + 4, ARGUMENT, about(o, COUNT, "aligned"));
  }
  CALL_REFUSED(issue_with(NULL, &t.call, t.tensors), "ctx|NULL");
  if (o != FILL) REFUSED(t.tensors[OUT].rank = 0, ARGUMENT, o == SCATTER ? "out has rank 0" : "shape|()");
  end_trial(&t);
}

static void malformed_tensors(const target *where) {
  for (operation o = 0; o < OPERATIONS; o++) check_malformed(where, o);
}

static void outputs_overlap_nothing(const target *where) {
  for (operation o = 0; o < OPERATIONS; o++) {
    trial t = begin_trial(where, o);
    for (int k = 0; k < MOST_PLACES * MOST_PLACES; k++) {
      int out = k / MOST_PLACES, other = k % MOST_PLACES;
      if (out == other || !is_output(&t.valid, out) || !has_array(&t.valid, other)) continue;
      char *inside = (char *)t.tensors[other].data + (other == COUNT ? 0 : 8);
      REFUSED(t.tensors[out].data = inside, ARGUMENT, "overlaps|disjoint");
      if (takes_length(&t.valid, other)) {
        REFUSED(t.tensors[other].length = t.tensors[out].data, ARGUMENT, "overlaps|length");
      }
    }
    end_trial(&t);
  }
}

static void lengths_where_none_is_taken(const target *where) {
  for (operation o = 0; o < OPERATIONS; o++) {
    trial t = begin_trial(where, o);
    int64_t *length = NULL;
    CHECK_OK(sb_alloc(t.ctx, (void **)&length, 2 * sizeof *length));
    for (int i = 0; i < t.valid.count; i++) {
      sb_tensor *x = &t.tensors[i];
      if (takes_length(&t.valid, i)) {
        REFUSED(x->length = (const void *)((char *)length + 4), ARGUMENT, about(o, i, "length|aligned"));
        REFUSED((x->length = length, x->rank = 0), ARGUMENT, about(o, i, "length|rank 0"));
        REFUSED((x->length = length, t.tensors[OUT].length = length + 1), ARGUMENT, about(o, OUT, "length"));
      } else if (is_tensor(&t, i)) {
        REFUSED(x->length = length, ARGUMENT, about(o, i, "length"));
      }
    }
    sb_free(t.ctx, length);
    end_trial(&t);
  }
}

/* Only on the emulator, because some real GPUs do reach the host's memory. */
static void host_memory_on_a_gpu(const target *where) {
  for (operation o = 0; o < OPERATIONS; o++) {
    trial t = begin_trial(where, o);
    for (int i = 0; i < t.valid.count; i++) {
      if (!has_array(&t.valid, i)) continue;
      REFUSED(t.tensors[i].data = element_at(&t.valid.arrays[i], 0), ARGUMENT, "not memory of this GPU");
      if (takes_length(&t.valid, i))
        REFUSED(t.tensors[i].length = NUMBERS(1), ARGUMENT, "length|not memory of this GPU");
    }
    end_trial(&t);
  }
}

static bool is_empty(const call *c, int place) { return has_array(c, place) && !count_of(&c->arrays[place].shape); }

/* Does nothing, and returns false, unless the call has an empty tensor. */
static bool check_with_stray_pointers(sb_context *ctx, const call *c) {
  static max_align_t elsewhere;
  bool has_empty = false;
  for (int i = 0; i < c->count; i++) has_empty |= is_empty(c, i);
  if (!has_empty) return false;
  upload_call(ctx, c);
  sb_tensor *tensors = zeroed((size_t)c->count, sizeof *tensors);
  for (int i = 0; i < c->count; i++) {
    tensors[i] = tensor_of(&c->arrays[i]);
    if (is_empty(c, i)) tensors[i].data = &elsewhere;
  }
  CHECK(verify_outcome(ctx, c, issue_with(ctx, c, tensors)));
  free(tensors);
  return true;
}

/* An empty slice may lie at the very end of its array, where the GPU's memory stops. */
static void empty_tensors_may_point_anywhere(const target *where) {
  enum { CALLS = 12, MOST_DRAWS = 10000 };
  sb_context *ctx = open_target(where);
  for (operation o = 0; o < OPERATIONS; o++) {
    int calls = 0;
    for (uint64_t seed = 0; calls < CALLS && seed < MOST_DRAWS; seed++) {
      call c = usual_call(o, seed, 4);
      calls += check_with_stray_pointers(ctx, &c);
      free_call(&c);
    }
    CHECK_EQUAL(calls, CALLS);
  }
  sb_close(ctx);
}

const test malformed_tests[] = {
    TEST(empty_tensors_may_point_anywhere, ON_ALL), TEST(malformed_tensors, ON_ALL),
    TEST(outputs_overlap_nothing, ON_ALL),          TEST(lengths_where_none_is_taken, ON_ALL),
    TEST(host_memory_on_a_gpu, ON_EMULATOR),        {0},
};
