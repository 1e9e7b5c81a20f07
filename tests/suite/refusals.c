/* Bad arguments get the right status and a message that names the cause. Nothing is written, and the context goes on.
 */
#include <limits.h>
#include <stdio.h>

#include "suite/groups.h"

enum { MOST_TENSORS = 4 };

/* A valid call, and copies of it and of its tensors that a test spoils. */
typedef struct trial {
  sb_context *ctx;
  call valid, call;
  sb_tensor tensors[MOST_TENSORS];
} trial;

static void restore(trial *t) {
  t->call = t->valid;
  for (int i = 0; i < t->valid.count; i++) t->tensors[i] = tensor_of(&t->valid.arrays[i]);
}

/* Inputs are f32 (4, 6), and the axis is 1. Gather takes (4, 6) indices with one batch axis. */
static trial begin_trial(const target *where, operation o) {
  trial t = {open_target(where), {o, SB_SUM, .axis = 1, .batch_dims = 1, .mode = SB_INDEX_WRAP}};
  bool finds = o == ARGMIN || o == ARGMAX;
  if (finds || o == REDUCE) t.valid.axes[t.valid.axis_count++] = 1;
  add_dense(&t.valid, finds ? SB_I64 : SB_F32, t.valid.axis_count ? SHAPE(4, 1) : SHAPE(4, 6));
  if (o != FILL) add_dense(&t.valid, SB_F32, SHAPE(4, 6));
  if (o == ADD_N || o == GATHER) add_dense(&t.valid, o == GATHER ? SB_I32 : SB_F32, SHAPE(4, 6));
  if (o == GATHER) add_dense(&t.valid, SB_I64, SCALAR);
  upload_call(t.ctx, &t.valid);
  restore(&t);
  return t;
}

static void end_trial(trial *t) {
  CHECK_CALL(t->ctx, &t->valid);
  sb_close(t->ctx);
}

static void check_refusal(int line, trial *t, sb_status got, sb_status expected, const char *words) {
  check_failure(__FILE__, line, got, expected, function_names[t->valid.operation], words);
  CHECK_OK(sb_sync(t->ctx));
  CHECK(verify_buffers(&t->valid));
  restore(t);
}

/* `t` is the trial. After the change `spoil`, its call is refused. */
#define REFUSED(spoil, status, words) \
  check_refusal(__LINE__, &t, ((spoil), issue_with(t.ctx, &t.call, t.tensors)), SB_ERROR_##status, words)
#define CALL_REFUSED(call, words) check_refusal(__LINE__, &t, call, SB_ERROR_ARGUMENT, words)
#define NUMBERS(...) ((const int64_t[]){__VA_ARGS__})

/* "out has|cause". */
static const char *about(operation o, int place, const char *cause) {
  static char words[128];
  static const char *const usual[] = {"out", "in"}, *const of_add_n[] = {"out", "inputs[0]", "inputs[1]"},
                           *const of_gather[] = {"out", "params", "indices"};
  snprintf(words, sizeof words, "%s has|%s", (o == ADD_N ? of_add_n : o == GATHER ? of_gather : usual)[place], cause);
  return words;
}

static void check_malformed(const target *where, operation o) {
  trial t = begin_trial(where, o);
  for (int i = 0; i < t.valid.count && i < FIRST_BAD; i++) {
    sb_tensor *x = &t.tensors[i];
    REFUSED(x->dtype = 0, TYPE, about(o, i, "dtype 0"));
    REFUSED(x->dtype = SB_C128 + 1, TYPE, about(o, i, "dtype 16"));
    REFUSED(x->dtype = SB_BYTES(0), TYPE, about(o, i, "dtype"));
    REFUSED(x->dtype = SB_BYTES(65536), TYPE, about(o, i, "dtype"));
    REFUSED(x->rank = -1, ARGUMENT, about(o, i, "rank -1"));
    REFUSED(x->rank = 65, ARGUMENT, about(o, i, "rank 65"));
    REFUSED(x->shape = NULL, ARGUMENT, about(o, i, "shape|NULL"));
    REFUSED(x->shape = NUMBERS(4, -6), ARGUMENT, about(o, i, "(4, -6)|negative"));
    REFUSED(x->data = NULL, ARGUMENT, about(o, i, "data|NULL"));
    REFUSED(x->data = (char *)x->data + 2, ARGUMENT, about(o, i, "aligned"));
    REFUSED(x->map = (const struct sb_map *)x, ARGUMENT, about(o, i, "map"));
    REFUSED(x->length = NUMBERS(1), ARGUMENT, about(o, i, "length"));
    REFUSED(x->reserved[0] = 1, ARGUMENT, about(o, i, "reserved"));
    REFUSED(x->reserved[1] = 1, ARGUMENT, about(o, i, "reserved"));
    REFUSED(x->shape = NUMBERS(1LL << 32, 1LL << 32), ARGUMENT, about(o, i, "overflow"));
    REFUSED(x->shape = NUMBERS(1LL << 31, 1LL << 31), ARGUMENT, about(o, i, "overflow"));
    REFUSED(x->strides = NUMBERS((1LL << 62) - 1, 1), ARGUMENT, about(o, i, "overflow"));
    REFUSED(x->strides = NUMBERS(INT64_MIN, 1), ARGUMENT, about(o, i, "overflow"));
    REFUSED(x->strides = NUMBERS(-(1LL << 55), 1), ARGUMENT, about(o, i, "overflow"));
  }
  REFUSED(t.tensors[OUT].strides = NUMBERS(0, 1), ARGUMENT, about(o, OUT, "overlap"));
  CALL_REFUSED(issue_with(NULL, &t.call, t.tensors), "ctx|NULL");
  if (o != FILL) {
    REFUSED(t.tensors[OUT].data = (char *)t.tensors[IN].data + 8, ARGUMENT, "out overlaps");
    REFUSED(t.tensors[OUT].shape = NUMBERS(3, 1), ARGUMENT, "shape|(3, 1)|(4, 6)");
    REFUSED(t.tensors[OUT].rank = 0, ARGUMENT, "shape|()|(4, 6)");
  }
  end_trial(&t);
}

static void malformed_tensors(const target *where) {
  for (operation o = 0; o <= GATHER; o++) check_malformed(where, o);
}

/* With strides of 0, so that a wider type does not reach out of its buffer and into another. */
static void retype(sb_tensor *in, sb_dtype type) {
  static const int64_t none[2];
  in->dtype = type;
  in->strides = none;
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

/* Only on the emulator, because some real GPUs do reach the host's memory. */
static void host_memory_on_a_gpu(const target *where) {
  for (operation o = 0; o <= GATHER; o++) {
    trial t = begin_trial(where, o);
    for (int i = 0; i < t.valid.count; i++) {
      REFUSED(t.tensors[i].data = element_at(&t.valid.arrays[i], 0), ARGUMENT, "not memory of this GPU");
    }
    end_trial(&t);
  }
}

const test refusal_tests[] = {
    TEST(malformed_tensors, ON_ALL),
    TEST(types_that_do_not_combine, ON_ALL),
    TEST(bad_scans, ON_ALL),
    TEST(bad_reductions, ON_ALL),
    TEST(bad_add_ns, ON_ALL),
    TEST(bad_copies, ON_ALL),
    TEST(bad_gathers, ON_ALL),
    TEST(host_memory_on_a_gpu, ON_EMULATOR),
    {0},
};
