#include "toolchain/calls.h"

#include <stdlib.h>

#include "element/types.h"
#include "samebits/partial.h"
#include "support/check.h"
#include "support/operators.h"
#include "toolchain/imagined.h"

typedef struct variety {
  sb_dtype out, in;
  int64_t shape[3];
  layout layout; /* of the input, and of a scan's output */
  int choice;    /* the operator, the number of inputs or the index mode */
  uint32_t flags;
} variety;
#define END_OF(list) (list + sizeof list / sizeof *list)

/* Along the middle axis. */
static void scan(sb_context *ctx) {
  static const variety scans[] = {
      {SB_F32, SB_F32, {1, VERY_LONG, 1}, DENSE, SB_SUM},
      {SB_F64, SB_F64, {1, LONG, 1}, DENSE, SB_PROD, SB_REVERSE},
      {SB_BF16, SB_BF16, {1, LONG, 1}, SHIFTED, SB_SUM, SB_INCLUDE_INITIAL},
      {SB_I64, SB_I8, {1, LONG, 1}, EVERY_OTHER, SB_SUM, SB_EXCLUSIVE},
      {SB_I16, SB_I16, {3, LONG + 1, 1}, DENSE, SB_MAX, SB_EXCLUSIVE},
      {SB_F16, SB_F16, {LONG, 64, 1}, DENSE, SB_MAX},
      {SB_U8, SB_U8, {LONG, 7, 1}, DENSE, SB_MIN},
      {SB_U8, SB_U8, {LONG, 701, 1}, DENSE, SB_MIN},
      {SB_F32, SB_F32, {1, LONG, 256}, DENSE, SB_SUM},
      {SB_I32, SB_I32, {1, VERY_LONG, 3}, DENSE, SB_SUM},
      {SB_C64, SB_C64, {64, 8, 1000}, DENSE, SB_SUM},
      {SB_C128, SB_C128, {1, LONG, 1}, DENSE, SB_PROD},
      {SB_U8, SB_U8, {28, 380, 6943}, DENSE, SB_SUM},
      {SB_F32, SB_F32, {1, LONG, 255}, DENSE, SB_SUM},
      {SB_BOOL, SB_BOOL, {16, 5000, 70}, DENSE, SB_MAX, SB_REVERSE},
  };
  for (const variety *v = scans; v < END_OF(scans); v++) {
    int64_t shape[] = {v->shape[0], v->shape[1] + (v->flags & SB_INCLUDE_INITIAL ? 1 : 0), v->shape[2]};
    const sb_tensor *out = TENSOR(v->out, shape, v->layout), *in = TENSOR(v->in, v->shape, v->layout);
    CHECK_OK(sb_scan(ctx, out, in, 1, v->choice, v->flags));
  }
}

/* Each slice follows as many entries as it has, and so takes one kernel. */
static void scan_slices(sb_context *ctx) {
  const variety scans[] = {
      {SB_F32, SB_F32, {1, 1 << 16, 1}, DENSE, SB_SUM},
      {SB_BYTES(12), SB_BYTES(12), {1000, 8, 1}, DENSE, own_op(TRIPLES), SB_EXCLUSIVE},
  };
  static int64_t zeros[3];
  sb_context *cpu = NULL;
  sb_partial before = {0};
  CHECK_OK(sb_open(&cpu, "cpu"));
  for (const variety *v = scans; v < END_OF(scans); v++) {
    const sb_tensor earlier = {zeros, v->in, 3, v->shape, (const int64_t[]){0, 0, 0}};
    CHECK_OK(sb_partial_reduce(cpu, &before, v->out, &earlier, (int[]){1}, 1, 0, v->choice, 0));
    const sb_tensor *out = TENSOR(v->out, v->shape, v->layout), *in = TENSOR(v->in, v->shape, v->layout);
    CHECK_OK(sb_partial_scan(ctx, out, in, 1, v->choice, v->flags, &before, NULL));
  }
  sb_partial_release(&before);
  sb_close(cpu);
}

static void reduce(sb_context *ctx) {
  static const variety reductions[] = {
      {SB_F32, SB_F32, {1, PAST_32_BITS, 1}, DENSE, SB_SUM}, {SB_F32, SB_BF16, {1, LONG, 256}, DENSE, SB_SUM},
      {SB_F64, SB_F64, {1, LONG, 3}, DENSE, SB_MIN},         {SB_U16, SB_U16, {LONG, 33, 1}, SHIFTED, SB_MAX},
      {SB_U64, SB_U32, {64, 8, 1000}, DENSE, SB_PROD},       {SB_C64, SB_C64, {1, LONG, 1}, EVERY_OTHER, SB_PROD},
      {SB_C128, SB_C128, {LONG, 16, 1}, DENSE, SB_SUM},      {SB_I64, SB_F16, {1, LONG, 1}, DENSE, OP_ARGMAX},
      {SB_I32, SB_I16, {4, 5000, 64}, DENSE, OP_ARGMIN},     {SB_U8, SB_U8, {LONG, 1001, 1}, SHIFTED, SB_MAX},
      {SB_BF16, SB_BF16, {1, LONG, 5}, DENSE, SB_SUM},       {SB_I32, SB_F16, {9402, 3, 1204}, TRANSPOSED, OP_ARGMAX},
  };
  const int axis = 1;
  for (const variety *v = reductions; v < END_OF(reductions); v++) {
    int64_t shape[] = {v->shape[0], 1, v->shape[2]};
    const sb_tensor *out = TENSOR(v->out, shape, DENSE), *in = TENSOR(v->in, v->shape, v->layout);
    if (v->choice == OP_ARGMIN) CHECK_OK(sb_argmin(ctx, out, in, &axis, 1));
    if (v->choice == OP_ARGMAX) CHECK_OK(sb_argmax(ctx, out, in, &axis, 1));
    if (v->choice >= SB_SUM) CHECK_OK(sb_reduce(ctx, out, in, &axis, 1, v->choice));
  }
}

/* The first input is dense and of the output's type. */
static void add_n(sb_context *ctx) {
  static const variety sums[] = {
      {SB_F32, SB_F32, {1, 1, LONG}, DENSE, 2},    {SB_BF16, SB_BF16, {1, 1, LONG}, DENSE, 9},
      {SB_I32, SB_I32, {1, 1, LONG}, DENSE, 1000}, {SB_F16, SB_F16, {1, 1, 1001}, SHIFTED, 200},
      {SB_F64, SB_F16, {5, 6, 7}, TRANSPOSED, 3},  {SB_C128, SB_C128, {1, 1, PAST_32_BITS}, SHIFTED, 4},
  };
  for (const variety *v = sums; v < END_OF(sums); v++) {
    imagined other;
    sb_tensor *inputs = zeroed(v->choice, sizeof *inputs);
    inputs[0] = *TENSOR(v->out, v->shape, DENSE);
    for (int i = 1; i < v->choice; i++) inputs[i] = *imagine(&other, v->in, v->shape, v->layout);
    CHECK_OK(sb_add_n(ctx, &inputs[0], inputs, v->choice));
    free(inputs);
  }
}

static void copy_and_fill(sb_context *ctx) {
  static const variety copies[] = {
      {SB_F16, SB_F32, {1, 1, LONG}, DENSE},
      {SB_I8, SB_F64, {1, 1, LONG}, EVERY_OTHER},
      {SB_C64, SB_U64, {1, 1, PAST_32_BITS}, BROADCAST},
      {SB_F32, SB_F32, {1, 1000, 1000}, TRANSPOSED},
      {SB_U8, SB_U8, {1, 3, LONG}, TRANSPOSED},
      {SB_F64, SB_F64, {1, LONG, 9}, TRANSPOSED},
      {SB_C128, SB_BF16, {100, 100, 3}, TRANSPOSED},
      {SB_I16, SB_I16, {3, 100, 100}, TRANSPOSED},
  };
  for (const variety *v = copies; v < END_OF(copies); v++)
    CHECK_OK(sb_copy(ctx, TENSOR(v->out, v->shape, DENSE), TENSOR(v->in, v->shape, v->layout)));

  const int64_t shape[] = {1, 1, LONG};
  const char value[40] = {1};
  CHECK_OK(sb_fill(ctx, TENSOR(SB_F32, shape, DENSE), value));
  CHECK_OK(sb_fill(ctx, TENSOR(SB_C128, shape, SHIFTED), value));
  CHECK_OK(sb_fill(ctx, TENSOR(SB_BYTES(sizeof value), shape, DENSE), value));
}

/* Along the middle axis, with the first as the batch. `in` is the type of the indices. */
static void gather(sb_context *ctx) {
  static const variety gathers[] = {
      {SB_F32, SB_I64, {1, LONG, 64}, DENSE, SB_INDEX_ERROR},
      {SB_F32, SB_I32, {8, LONG, 3}, DENSE, SB_INDEX_CLAMP},
      {SB_U8, SB_I64, {1, PAST_32_BITS, 1}, DENSE, SB_INDEX_WRAP},
      {SB_F16, SB_I32, {1, 100, 555}, TRANSPOSED, SB_INDEX_ZERO},
      {SB_U8, SB_I32, {1, 1000, 617}, DENSE, SB_INDEX_ERROR},
      {SB_C128, SB_I32, {1, LONG, 1}, SHIFTED, SB_INDEX_ZERO},
      {SB_F32, SB_I32, {1, LONG, 0}, DENSE, SB_INDEX_ERROR},
  };
  for (const variety *v = gathers; v < END_OF(gathers); v++) {
    void *address = TENSOR(v->in, v->shape, DENSE)->data;
    sb_tensor indices = {address, v->in, 2, v->shape};
    const sb_tensor *out = TENSOR(v->out, v->shape, DENSE), *params = TENSOR(v->out, v->shape, v->layout);
    CHECK_OK(sb_gather(ctx, out, params, &indices, 1, 1, (sb_index_mode)v->choice, NULL));
    if (v != gathers) continue;
    sb_tensor along = {address, v->in, 3, v->shape};
    CHECK_OK(sb_take_along_axis(ctx, out, params, &along, 1));
  }
}

static void scan_every_type(sb_context *ctx) {
  const int64_t shape[] = {1, 1, LONG};
  for (sb_dtype type = SB_BOOL; type <= SB_C128; type++) {
    sb_op op = SB_SUM + type % (IS_COMPLEX(type) ? 2 : 4);
    CHECK_OK(sb_scan(ctx, TENSOR(type, shape, DENSE), TENSOR(type, shape, DENSE), 2, op, 0));
  }
}

void make_every_kind_of_call(sb_context *ctx) {
  scan(ctx);
  scan_every_type(ctx);
  scan_slices(ctx);
  reduce(ctx);
  add_n(ctx);
  copy_and_fill(ctx);
  gather(ctx);
  make_ragged_calls(ctx);
  make_sorting_calls(ctx);
  make_mapped_calls(ctx);
}
