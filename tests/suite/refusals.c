/* The refusals of the operations whose results have the shape of their inputs or indices. */
#include <limits.h>

#include "suite/trial.h"

static void outputs_of_another_shape(const target *where) {
  for (operation o = SCAN; o <= GATHER; o++) {
    if (o == FILL) continue;
    trial t = begin_trial(where, o);
    REFUSED(t.tensors[OUT].shape = NUMBERS(3, 1), ARGUMENT, "shape|(3, 1)|(4, 6)");
    REFUSED(t.tensors[OUT].rank = 0, ARGUMENT, "shape|()|(4, 6)");
    end_trial(&t);
  }
}

static void types_that_do_not_combine(const target *where) {
  static const operation combining[] = {SCAN, REDUCE, ADD_N};
  for (int k = 0; k < COUNT_OF(combining); k++) {
    trial t = begin_trial(where, combining[k]);
    sb_tensor *out = &t.tensors[OUT], *in = &t.tensors[IN];
    REFUSED(out->dtype = SB_I32, TYPE, "f32|i32");
    REFUSED(retype(in, SB_C64), TYPE, "c64|f32|complex");
    REFUSED((retype(in, SB_C64), out->dtype = SB_BOOL), TYPE, "c64|bool|complex");
    REFUSED(in->dtype = SB_BYTES(4), TYPE, "SB_BYTES(4)");
    REFUSED(out->dtype = in->dtype = SB_BYTES(4), TYPE, "SB_BYTES(4)");
    if (combining[k] != ADD_N) {
      REFUSED((out->dtype = SB_C64, t.call.op = SB_MIN), TYPE, "c64|min");
      REFUSED((out->dtype = SB_C64, t.call.op = SB_MAX), TYPE, "c64|max");
      REFUSED(t.call.op = 0, ARGUMENT, "op is 0");
      REFUSED(t.call.op = -1, ARGUMENT, "op is -1");
      REFUSED(t.call.op = SB_MAX + 1, ARGUMENT, "op is 5");
    }
    end_trial(&t);
  }
}

static void bad_scans(const target *where) {
  trial t = begin_trial(where, SCAN);
  sb_tensor *out = &t.tensors[OUT], *in = &t.tensors[IN];
  CALL_REFUSED(sb_scan(t.ctx, NULL, in, 0, SB_SUM, 0), "out is NULL");
  CALL_REFUSED(sb_scan(t.ctx, out, NULL, 0, SB_SUM, 0), "in is NULL");
  REFUSED(t.call.axis = 2, ARGUMENT, "axis is 2|rank 2");
  REFUSED(t.call.axis = -3, ARGUMENT, "axis is -3|rank 2");
  REFUSED(t.call.axis = INT_MIN, ARGUMENT, "axis");
  REFUSED((t.call.axis = 0, out->rank = in->rank = 0), ARGUMENT, "axis|rank 0");
  REFUSED(t.call.flags = 8, ARGUMENT, "flags");
  REFUSED(t.call.flags = SB_INCLUDE_INITIAL, ARGUMENT, "(4, 6)|SB_INCLUDE_INITIAL");
  REFUSED((out->data = in->data, in->dtype = SB_I32), ARGUMENT, "overlaps");
  REFUSED((out->data = in->data, out->strides = NUMBERS(1, 4)), ARGUMENT, "overlaps");
  REFUSED((out->data = in->data, in->shape = NUMBERS(4, 5), t.call.flags = SB_INCLUDE_INITIAL), ARGUMENT, "overlaps");
  REFUSED(out->strides = NUMBERS(5, 1), ARGUMENT, "overlap itself");
  end_trial(&t);
}

static void bad_reductions(const target *where) {
  for (operation o = REDUCE; o <= ARGMAX; o++) {
    trial t = begin_trial(where, o);
    sb_tensor *out = &t.tensors[OUT], *in = &t.tensors[IN];
    REFUSED(t.call.axes[0] = 2, ARGUMENT, "axis is 2");
    REFUSED(t.call.axes[0] = -3, ARGUMENT, "axis is -3");
    REFUSED((t.call.axis_count = 2, t.call.axes[1] = -1), ARGUMENT, "repeats axis 1");
    REFUSED(t.call.axis_count = 3, ARGUMENT, "count is 3");
    REFUSED(t.call.axis_count = -2, ARGUMENT, "count is -2");
    REFUSED(t.call.axes[0] = 0, ARGUMENT, "(4, 1)|(6)|(1, 6)");
    if (o == REDUCE) {
      CALL_REFUSED(sb_reduce(t.ctx, out, in, NULL, 1, SB_SUM), "axes is NULL");
      CALL_REFUSED(sb_reduce(t.ctx, NULL, in, NULL, -1, SB_SUM), "out is NULL");
      CALL_REFUSED(sb_reduce(t.ctx, out, NULL, NULL, -1, SB_SUM), "in is NULL");
      REFUSED((*out = *in, t.call.axis_count = 0), ARGUMENT, "overlaps");
    } else {
      REFUSED(out->dtype = SB_U64, TYPE, "u64|i32 or i64");
      REFUSED(retype(in, SB_C64), TYPE, "c64");
      REFUSED(in->dtype = SB_BYTES(4), TYPE, "SB_BYTES(4)");
      REFUSED(in->shape = NUMBERS(4, 0), ARGUMENT, "(4, 0)|empty");
      REFUSED((retype(in, SB_F32), in->shape = NUMBERS(4, (1LL << 31) + 1), out->dtype = SB_I32), TYPE, "i32|i64");
    }
    end_trial(&t);
  }
}

static void bad_add_ns(const target *where) {
  trial t = begin_trial(where, ADD_N);
  sb_tensor *out = &t.tensors[OUT], *last = &t.tensors[IN + 1];
  CALL_REFUSED(sb_add_n(t.ctx, NULL, last, 1), "out is NULL");
  CALL_REFUSED(sb_add_n(t.ctx, out, NULL, 2), "inputs is NULL");
  CALL_REFUSED(sb_add_n(t.ctx, out, last, -1), "count is -1");
  CALL_REFUSED(sb_add_n(t.ctx, out, last, INT64_MAX), "count is");
  REFUSED(last->shape = NUMBERS(4, 1), ARGUMENT, "inputs[1]|(4, 1)|(4, 6)");
  REFUSED(last->data = (char *)out->data + 4, ARGUMENT, "overlaps inputs[1]");
  REFUSED(retype(last, SB_C64), TYPE, "inputs[1]|c64");
  end_trial(&t);
}

static void bad_copies(const target *where) {
  trial t = begin_trial(where, COPY);
  sb_tensor *out = &t.tensors[OUT], *in = &t.tensors[IN];
  CALL_REFUSED(sb_copy(t.ctx, NULL, in), "out is NULL");
  CALL_REFUSED(sb_copy(t.ctx, out, NULL), "in is NULL");
  CHECK_FAILS(sb_fill(t.ctx, NULL, NULL), SB_ERROR_ARGUMENT, "sb_fill", "out is NULL");
  REFUSED(in->shape = NUMBERS(2, 6), ARGUMENT, "(2, 6)|broadcast|(4, 6)");
  REFUSED(in->shape = NUMBERS(0, 6), ARGUMENT, "(0, 6)|broadcast");
  REFUSED(retype(in, SB_C64), TYPE, "c64|f32");
  REFUSED(in->dtype = SB_BYTES(4), TYPE, "SB_BYTES(4)|f32");
  REFUSED((in->dtype = SB_BYTES(4), out->dtype = SB_BYTES(3)), TYPE, "SB_BYTES(4)|SB_BYTES(3)");
  REFUSED((in->data = out->data, in->rank = 0), ARGUMENT, "overlaps");
  end_trial(&t);
}

static void bad_gathers(const target *where) {
  trial t = begin_trial(where, GATHER);
  sb_tensor *out = &t.tensors[OUT], *params = &t.tensors[IN], *indices = &t.tensors[INDICES];
  sb_tensor *first_bad = &t.tensors[FIRST_BAD];
  CALL_REFUSED(sb_gather(t.ctx, NULL, params, indices, 1, 1, SB_INDEX_ZERO, NULL), "out is NULL");
  CALL_REFUSED(sb_gather(t.ctx, out, NULL, indices, 1, 1, SB_INDEX_ZERO, NULL), "params is NULL");
  CALL_REFUSED(sb_gather(t.ctx, out, params, NULL, 1, 1, SB_INDEX_ZERO, NULL), "indices is NULL");
  REFUSED(out->dtype = SB_I32, TYPE, "i32|f32");
  REFUSED(indices->dtype = SB_U32, TYPE, "indices|u32|i32 or i64");
  REFUSED(t.call.axis = 2, ARGUMENT, "axis is 2");
  REFUSED(t.call.batch_dims = 2, ARGUMENT, "batch_dims is 2");
  REFUSED(t.call.batch_dims = -1, ARGUMENT, "batch_dims is -1");
  REFUSED(t.call.batch_dims = 0, ARGUMENT, "(4, 6)|(4, 4, 6)");
  REFUSED(indices->shape = NUMBERS(3, 6), ARGUMENT, "(4, 6)|(3, 6)|batch_dims");
  REFUSED(t.call.mode = (sb_index_mode)4, ARGUMENT, "mode is 4");
  REFUSED(params->shape = NUMBERS(4, 0), ARGUMENT, "wrap|empty");
  REFUSED((params->shape = NUMBERS(4, 0), t.call.mode = SB_INDEX_CLAMP), ARGUMENT, "clamp|empty");
  REFUSED(out->data = params->data, ARGUMENT, "overlaps params");
  REFUSED(out->data = indices->data, ARGUMENT, "overlaps indices");
  REFUSED(first_bad->data = out->data, ARGUMENT, "first_bad overlaps out");
  REFUSED(first_bad->data = params->data, ARGUMENT, "first_bad overlaps params");
  REFUSED(first_bad->data = indices->data, ARGUMENT, "first_bad overlaps indices");
  REFUSED(first_bad->data = (char *)first_bad->data + 4, ARGUMENT, "first_bad|aligned");
  end_trial(&t);
}

const test refusal_tests[] = {
    TEST(outputs_of_another_shape, ON_ALL),
    TEST(types_that_do_not_combine, ON_ALL),
    TEST(bad_scans, ON_ALL),
    TEST(bad_reductions, ON_ALL),
    TEST(bad_add_ns, ON_ALL),
    TEST(bad_copies, ON_ALL),
    TEST(bad_gathers, ON_ALL),
    {0},
};
