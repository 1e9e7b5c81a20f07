/* The refusals of the sorts, top-k, unique, scatter and the sparse conversions. */
#include "suite/trial.h"

static void bad_sorts(const target *where) {
  for (operation o = SORT; o <= SEGMENT_SORT_PAIRS; o++) {
    trial t = begin_trial(where, o);
    sb_tensor *out = &t.tensors[OUT], *in = &t.tensors[IN],
              *sorted = o == SORT || o == SEGMENT_SORT ? out : &t.tensors[SORTED];
    REFUSED(retype(in, SB_C64), TYPE, "c64|complex");
    REFUSED(in->dtype = sorted->dtype = SB_BYTES(4), TYPE, "SB_BYTES(4)");
    REFUSED(sorted->dtype = SB_I32, TYPE, "i32|f32");
    REFUSED(out->shape = NUMBERS(3, 6), ARGUMENT, "has shape (3|(4");
    REFUSED(t.call.flags = SB_REVERSE, ARGUMENT, "flags|SB_DESCENDING");
    REFUSED(t.call.flags = SB_KEY_BITS(8, 8), ARGUMENT, "SB_KEY_BITS(8, 8)");
    REFUSED(t.call.flags = SB_KEY_BITS(9, 0), ARGUMENT, "SB_KEY_BITS(9, 0)");
    REFUSED(t.call.flags = SB_KEY_BITS(0, 33), ARGUMENT, "SB_KEY_BITS(0, 33)|f32|32");
    if (o < SEGMENT_SORT) {
      REFUSED(t.call.axis = 2, ARGUMENT, "axis|2");
      REFUSED(t.call.axis = -3, ARGUMENT, "axis|-3");
      REFUSED((sorted->data = in->data, sorted->strides = NUMBERS(1, 4)), ARGUMENT, "overlaps");
    } else {
      REFUSED(broadcast(in, 2, NUMBERS(4, 1)), ARGUMENT, "(4, 1)|vector");
      REFUSED(t.tensors[OFFSETS].dtype = SB_U32, TYPE, "offsets|u32|i32 or i64");
      REFUSED(t.tensors[OFFSETS].shape = NUMBERS(0), ARGUMENT, "offsets has shape (0)|n + 1");
    }
    if (o == ARGSORT || o == SEGMENT_ARGSORT) {
      REFUSED(out->dtype = SB_U32, TYPE, "positions|u32|i32 or i64");
      REFUSED(out->data = in->data, ARGUMENT, "positions overlaps in");
    }
    if (o == SORT_PAIRS || o == SEGMENT_SORT_PAIRS) {
      REFUSED(out->dtype = SB_I32, TYPE, "values_out|i32|f32");
      REFUSED(t.tensors[VALUES].shape = NUMBERS(3, 6), ARGUMENT, "values has shape (3|(4");
      REFUSED(*out = *in, ARGUMENT, "values_out overlaps keys");
      REFUSED(*sorted = t.tensors[VALUES], ARGUMENT, "keys_out overlaps values");
    }
    end_trial(&t);
  }
}

static void missing_arguments_of_sorts(const target *where) {
  trial t = begin_trial(where, SORT);
  CALL_REFUSED(sb_sort(t.ctx, NULL, &t.tensors[IN], 0, 0), "out is NULL");
  CALL_REFUSED(sb_sort(t.ctx, &t.tensors[OUT], NULL, 0, 0), "in is NULL");
  end_trial(&t);
  t = begin_trial(where, SEGMENT_SORT_PAIRS);
  const sb_tensor *x = t.tensors;
  CALL_REFUSED(sb_segment_sort_pairs(t.ctx, &x[SORTED], NULL, &x[IN], &x[VALUES], &x[OFFSETS], 0),
               "values_out is NULL");
  CALL_REFUSED(sb_segment_sort_pairs(t.ctx, &x[SORTED], &x[OUT], &x[IN], NULL, &x[OFFSETS], 0), "values is NULL");
  CALL_REFUSED(sb_segment_sort_pairs(t.ctx, &x[SORTED], &x[OUT], &x[IN], &x[VALUES], NULL, 0), "offsets is NULL");
  end_trial(&t);
}

/* The positions only claim to be that many: the refusal comes before anything is touched. */
static void i32_positions_for_a_longer_row(const target *where) {
  trial t = begin_trial(where, ARGSORT);
  sb_tensor in = t.tensors[IN], positions = {t.tensors[OUT].data, SB_I32, 1, NUMBERS(PAST_I32)};
  broadcast(&in, 1, positions.shape);
  check_refusal(__FILE__, __LINE__, &t, sb_argsort(t.ctx, &positions, NULL, &in, 0, 0), SB_ERROR_TYPE,
                "positions|i32|2147483648|i64");
  end_trial(&t);
}

static void bad_top_k(const target *where) {
  trial t = begin_trial(where, TOP_K);
  sb_tensor *values = &t.tensors[OUT], *in = &t.tensors[IN], *positions = &t.tensors[POSITIONS];
  CALL_REFUSED(sb_top_k(t.ctx, NULL, NULL, in, 1, 0), "values and positions|NULL");
  CALL_REFUSED(sb_top_k(t.ctx, values, positions, NULL, 1, 0), "in is NULL");
  REFUSED(in->shape = NUMBERS(4, 2), ARGUMENT, "k is 3|only 2");
  REFUSED(in->shape = NUMBERS(4, 0), ARGUMENT, "k is 3|only 0");
  REFUSED(positions->shape = NUMBERS(4, 2), ARGUMENT, "(4, 2)|(4, 3)");
  REFUSED(values->shape = NUMBERS(3, 3), ARGUMENT, "values has shape (3, 3)|(4, 6)");
  REFUSED(retype(in, SB_C64), TYPE, "c64|complex");
  REFUSED(values->dtype = SB_F16, TYPE, "values|f16|f32");
  REFUSED(positions->dtype = SB_U64, TYPE, "positions|u64|i32 or i64");
  REFUSED((broadcast(in, 2, NUMBERS(4, PAST_I32)), positions->dtype = SB_I32), TYPE, "i32|2147483648|i64");
  REFUSED(t.call.axis = 2, ARGUMENT, "axis|2");
  REFUSED(t.call.flags = SB_DESCENDING, ARGUMENT, "flags|SB_SMALLEST");
  REFUSED(values->data = in->data, ARGUMENT, "values overlaps in");
  end_trial(&t);
}

static void bad_unique(const target *where) {
  trial t = begin_trial(where, UNIQUE);
  sb_tensor *values = &t.tensors[OUT], *in = &t.tensors[IN];
  CALL_REFUSED(sb_unique(t.ctx, values, NULL, NULL, NULL, NULL, NULL, 0), "in is NULL");
  REFUSED(retype(in, SB_C64), TYPE, "c64|complex");
  REFUSED(values->dtype = SB_I32, TYPE, "values|i32|f32");
  REFUSED(t.tensors[FIRST].dtype = SB_U32, TYPE, "first|u32|i32 or i64");
  REFUSED(t.tensors[INVERSE].dtype = SB_F32, TYPE, "inverse|f32|i32 or i64");
  REFUSED(t.tensors[COUNTS].dtype = SB_I16, TYPE, "counts|i16|i32 or i64");
  REFUSED(t.tensors[INVERSE].shape = NUMBERS(3), ARGUMENT, "inverse has shape (3)|(4)");
  REFUSED(broadcast(in, 1, NUMBERS(PAST_I32)), TYPE, "i32|2147483648|i64");
  REFUSED(t.call.flags = SB_DESCENDING, ARGUMENT, "flags|SB_BY_APPEARANCE");
  REFUSED(*values = *in, ARGUMENT, "values overlaps in");
  end_trial(&t);
}

static void bad_scatters(const target *where) {
  trial t = begin_trial(where, SCATTER);
  sb_tensor *out = &t.tensors[OUT], *updates = &t.tensors[IN], *indices = &t.tensors[INDICES];
  const int64_t *one = updates->data, *another = indices->data;
  CALL_REFUSED(sb_scatter(t.ctx, out, NULL, updates, SB_SUM, SB_INDEX_WRAP, 0), "indices is NULL");
  REFUSED(indices->dtype = SB_U32, TYPE, "indices|u32|i32 or i64");
  REFUSED(updates->shape = NUMBERS(4, 5), ARGUMENT, "updates has shape (4, 5)|(4, 6)");
  REFUSED(indices->shape = NUMBERS(3), ARGUMENT, "updates has shape (4, 6)|(3, 6)");
  REFUSED(out->shape = NUMBERS(0, 6), ARGUMENT, "wrap|empty");
  REFUSED(out->dtype = SB_I32, TYPE, "f32|i32");
  REFUSED(out->dtype = updates->dtype = SB_BYTES(4), TYPE, "SB_BYTES(4)");
  REFUSED((out->dtype = SB_C64, t.call.op = SB_MIN), TYPE, "c64|min");
  REFUSED((updates->dtype = SB_I32, t.call.op = SB_ASSIGN), TYPE, "i32|f32");
  REFUSED(t.call.op = SB_LOGSUMEXP + 1, ARGUMENT, "op is 10|SB_ASSIGN");
  REFUSED(t.call.mode = (sb_index_mode)4, ARGUMENT, "mode is 4");
  REFUSED(t.call.flags = SB_CLAMP, ARGUMENT, "flags|SB_UNIQUE_INDICES");
  REFUSED(updates->data = out->data, ARGUMENT, "out overlaps updates");
  REFUSED((updates->length = one, indices->length = another), ARGUMENT, "indices and updates|same pointer");
  REFUSED((updates->length = one, indices->rank = 0, broadcast(updates, 1, NUMBERS(6))), ARGUMENT,
          "updates has a length|indices has rank 0");
  end_trial(&t);

  t = begin_trial(where, BINCOUNT_WEIGHTED);
  REFUSED(t.tensors[IN].dtype = SB_F32, TYPE, "in has type f32|integers");
  REFUSED(t.tensors[OUT].dtype = SB_I32, TYPE, "f32|i32");
  REFUSED(t.tensors[WEIGHTS].shape = NUMBERS(4, 5), ARGUMENT, "weights has shape (4, 5)|(4, 6)");
  end_trial(&t);
}

static void bad_matrices(const target *where) {
  static const operation operations[] = {COO_TO_CSR, CSR_TRANSPOSE};
  for (int k = 0; k < COUNT_OF(operations); k++) {
    trial t = begin_trial(where, operations[k]);
    sb_tensor *x = t.tensors;
    REFUSED(x[IN].dtype = SB_U32, TYPE, "u32|i32 or i64");
    REFUSED(x[COLUMNS].dtype = SB_F32, TYPE, "columns|f32|i32 or i64");
    REFUSED(x[OUT].dtype = SB_I16, TYPE, "offsets_out|i16|i32 or i64");
    REFUSED(x[COLUMNS_OUT].dtype = SB_U32, TYPE, "columns_out|u32|i32 or i64");
    REFUSED(x[VALUES_OUT].dtype = SB_I32, TYPE, "f32|i32");
    REFUSED(x[OUT].shape = NUMBERS(0), ARGUMENT, "offsets_out has shape (0)|n + 1");
    REFUSED(x[VALUES].shape = NUMBERS(3), ARGUMENT, "values has shape (3)|(4)");
    REFUSED(x[COLUMNS_OUT] = x[COLUMNS], ARGUMENT, "columns_out overlaps columns");
    if (operations[k] == CSR_TRANSPOSE) {
      REFUSED(x[COLUMNS_OUT].shape = NUMBERS(3), ARGUMENT, "columns_out has shape (3)|(4)");
      REFUSED(broadcast(&x[IN], 1, NUMBERS(PAST_I32 + 1)), TYPE, "columns_out|i32|2147483648|i64");
      CALL_REFUSED(sb_csr_transpose(t.ctx, &x[OUT], &x[COLUMNS_OUT], NULL, &x[IN], &x[COLUMNS], &x[VALUES]),
                   "values_out is NULL|neither");
    } else {
      REFUSED(x[COLUMNS].shape = NUMBERS(3), ARGUMENT, "columns has shape (3)|(4)");
      REFUSED(t.call.column_count = -1, ARGUMENT, "column_count is -1");
      REFUSED(t.call.column_count = PAST_I32, TYPE, "columns_out|i32|2147483648|i64");
      REFUSED(t.call.column_count = INT64_MAX, ARGUMENT, "column_count|66 bits|64");
      CALL_REFUSED(sb_coo_to_csr(t.ctx, &x[OUT], &x[COLUMNS_OUT], &x[VALUES_OUT], NULL, &x[IN], &x[COLUMNS], NULL, 6),
                   "values is NULL|neither");
    }
    end_trial(&t);
  }
  trial t = begin_trial(where, CSR_TO_COO);
  REFUSED(t.tensors[OUT].dtype = SB_F32, TYPE, "rows_out|f32|i32 or i64");
  REFUSED(t.tensors[IN].shape = NUMBERS(0), ARGUMENT, "offsets has shape (0)|n + 1");
  REFUSED(broadcast(&t.tensors[IN], 1, NUMBERS(PAST_I32 + 1)), TYPE, "rows_out|i32|2147483648|i64");
  end_trial(&t);
}

const test sort_refusal_tests[] = {
    TEST(bad_sorts, ON_ALL),
    TEST(missing_arguments_of_sorts, ON_ALL),
    TEST(i32_positions_for_a_longer_row, ON_ALL),
    TEST(bad_top_k, ON_ALL),
    TEST(bad_unique, ON_ALL),
    TEST(bad_scatters, ON_ALL),
    TEST(bad_matrices, ON_ALL),
    {0},
};
