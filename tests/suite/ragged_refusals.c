/* The refusals of segments, selection, runs, histograms and search. */
#include <float.h>
#include <math.h>

#include "suite/trial.h"

#define EDGES(...) ((double[]){__VA_ARGS__})

static void bad_segments(const target *where) {
  for (operation o = SEGMENT_REDUCE; o <= SEGMENT_SCAN; o++) {
    trial t = begin_trial(where, o);
    sb_tensor *out = &t.tensors[OUT], *in = &t.tensors[IN], *offsets = &t.tensors[OFFSETS];
    REFUSED(offsets->dtype = SB_U32, TYPE, "offsets|u32|i32 or i64");
    REFUSED(offsets->dtype = SB_F32, TYPE, "offsets|f32|i32 or i64");
    REFUSED(offsets->rank = 0, ARGUMENT, "offsets has shape ()|n + 1|(n, 2)");
    REFUSED(offsets->shape = NUMBERS(0), ARGUMENT, "offsets has shape (0)|n + 1");
    REFUSED(broadcast(offsets, 2, NUMBERS(4, 3)), ARGUMENT, "offsets has shape (4, 3)|(n, 2)");
    REFUSED(broadcast(offsets, 3, NUMBERS(4, 2, 1)), ARGUMENT, "offsets has shape (4, 2, 1)");
    REFUSED(in->rank = 0, ARGUMENT, "in has rank 0");
    REFUSED(out->shape = NUMBERS(3, 6), ARGUMENT, "out has shape (3, 6)|(4, 6)");
    REFUSED(out->shape = NUMBERS(4, 5), ARGUMENT, "out has shape (4, 5)|(4, 6)");
    REFUSED(in->dtype = SB_BYTES(4), TYPE, "SB_BYTES(4)");
    REFUSED(retype(in, SB_C64), TYPE, "c64|complex");
    if (o == SEGMENT_ARGMIN || o == SEGMENT_ARGMAX) {
      REFUSED(out->dtype = SB_U64, TYPE, "u64|i32 or i64");
      REFUSED((broadcast(in, 2, NUMBERS(PAST_I32, 6)), out->dtype = SB_I32), TYPE, "i32|2147483648|i64");
    } else {
      REFUSED(out->dtype = SB_I32, TYPE, "f32|i32");
      REFUSED((out->dtype = SB_C64, t.call.op = SB_MAX), TYPE, "c64|max");
      REFUSED(t.call.op = 0, ARGUMENT, "op is 0");
      REFUSED(t.call.op = SB_MAX + 1, ARGUMENT, "op is 5");
    }
    if (o == SEGMENT_REDUCE) {
      CALL_REFUSED(sb_segment_reduce(t.ctx, NULL, in, offsets, SB_SUM), "out is NULL");
      CALL_REFUSED(sb_segment_reduce(t.ctx, out, NULL, offsets, SB_SUM), "in is NULL");
      CALL_REFUSED(sb_segment_reduce(t.ctx, out, in, NULL, SB_SUM), "offsets is NULL");
      REFUSED(*out = *in, ARGUMENT, "out overlaps in");
    }
    if (o == SEGMENT_SCAN) {
      REFUSED(t.call.flags = SB_INCLUDE_INITIAL, ARGUMENT, "flags|SB_EXCLUSIVE and SB_REVERSE");
      REFUSED((out->data = in->data, out->strides = NUMBERS(1, 4)), ARGUMENT, "out overlaps in");
    }
    end_trial(&t);
  }
}

static void bad_selections(const target *where) {
  for (operation o = SELECT; o <= PARTITION; o++) {
    trial t = begin_trial(where, o);
    sb_tensor *out = &t.tensors[OUT], *in = &t.tensors[IN], *mask = &t.tensors[MASK];
    const int64_t *one = in->data, *another = mask->data;
    if (o == SELECT) {
      CALL_REFUSED(sb_select(t.ctx, NULL, NULL, in, mask), "out is NULL");
      CALL_REFUSED(sb_select(t.ctx, out, NULL, NULL, mask), "in is NULL");
      CALL_REFUSED(sb_select(t.ctx, out, NULL, in, NULL), "mask is NULL");
    }
    REFUSED(out->dtype = SB_I32, TYPE, "out|i32|f32");
    REFUSED(mask->dtype = SB_BYTES(4), TYPE, "mask|SB_BYTES(4)");
    REFUSED(mask->shape = NUMBERS(3), ARGUMENT, "mask has shape (3)|(4, 6)");
    REFUSED(broadcast(mask, 2, NUMBERS(4, 1)), ARGUMENT, "mask has shape (4, 1)|(4, 6)");
    REFUSED(broadcast(mask, 3, NUMBERS(4, 6, 1)), ARGUMENT, "mask has shape (4, 6, 1)|(4, 6)");
    REFUSED(broadcast(mask, 2, NUMBERS(4, 6)), ARGUMENT, "out has shape (4, 6)|()");
    REFUSED(out->shape = NUMBERS(4, 5), ARGUMENT, "out has shape (4, 5)|(6)");
    REFUSED(*out = *in, ARGUMENT, "out overlaps in");
    REFUSED((in->length = one, mask->length = another), ARGUMENT, "in and mask|same pointer");
    REFUSED((in->length = one, mask->rank = 0, out->rank = 3, out->shape = NUMBERS(1, 4, 6), out->strides = NULL),
            ARGUMENT, "in has a length|mask has rank 0");
    end_trial(&t);
  }
}

static void bad_nonzeros(const target *where) {
  trial t = begin_trial(where, NONZERO);
  sb_tensor *out = &t.tensors[OUT], *in = &t.tensors[IN];
  CALL_REFUSED(sb_nonzero(t.ctx, NULL, NULL, in), "out is NULL");
  CALL_REFUSED(sb_nonzero(t.ctx, out, NULL, NULL), "in is NULL");
  REFUSED(out->dtype = SB_F64, TYPE, "out|f64|i32 or i64");
  REFUSED(in->dtype = SB_BYTES(4), TYPE, "in|SB_BYTES(4)");
  REFUSED(out->shape = NUMBERS(4, 1), ARGUMENT, "out has shape (4, 1)|rank 2");
  REFUSED((broadcast(in, 2, NUMBERS(2, PAST_I32)), out->dtype = SB_I32), TYPE, "i32|coordinates|i64");
  REFUSED((broadcast(in, 2, NUMBERS(1 << 16, 1 << 16)), out->dtype = SB_I32, out->rank = 1), TYPE, "i32|positions|i64");
  end_trial(&t);
}

static void bad_runs(const target *where) {
  trial t = begin_trial(where, RUNS);
  sb_tensor *values = &t.tensors[OUT], *in = &t.tensors[IN], *offsets = &t.tensors[OFFSETS],
            *lengths = &t.tensors[LENGTHS];
  CALL_REFUSED(sb_runs(t.ctx, values, NULL, NULL, NULL, NULL), "in is NULL");
  REFUSED(broadcast(in, 2, NUMBERS(2, 2)), ARGUMENT, "in has shape (2, 2)|vector");
  REFUSED(offsets->rank = 0, ARGUMENT, "offsets has shape ()|vector");
  REFUSED(lengths->rank = 0, ARGUMENT, "lengths has shape ()|vector");
  REFUSED(values->dtype = in->dtype = SB_BYTES(4), TYPE, "SB_BYTES(4)");
  REFUSED(values->dtype = SB_I32, TYPE, "values|i32|f32");
  REFUSED(offsets->dtype = SB_U32, TYPE, "offsets|u32|i32 or i64");
  REFUSED(lengths->dtype = SB_I16, TYPE, "lengths|i16|i32 or i64");
  REFUSED(*values = *in, ARGUMENT, "values overlaps in");
  sb_tensor longest = *in;
  broadcast(&longest, 1, NUMBERS((int64_t)1 << 31));
  CHECK_FAILS(sb_runs(t.ctx, NULL, offsets, NULL, NULL, &longest), SB_ERROR_TYPE, "sb_runs", "offsets|i32|i64");
  CHECK_FAILS(sb_runs(t.ctx, NULL, NULL, lengths, NULL, &longest), SB_ERROR_TYPE, "sb_runs", "lengths|i32|i64");
  end_trial(&t);
}

static void bad_histograms(const target *where) {
  for (operation o = HISTOGRAM; o <= HISTOGRAM_EDGES; o++) {
    trial t = begin_trial(where, o);
    sb_tensor *out = &t.tensors[OUT], *in = &t.tensors[IN];
    REFUSED(out->dtype = SB_F32, TYPE, "out|f32|i32 or i64");
    REFUSED(retype(in, SB_C64), TYPE, "in|c64");
    REFUSED(in->dtype = SB_BYTES(4), TYPE, "in|SB_BYTES(4)");
    REFUSED(t.call.flags = SB_REVERSE, ARGUMENT, "flags|SB_CLAMP");
    REFUSED(t.call.axes[0] = 2, ARGUMENT, "axis is 2");
    REFUSED((t.call.axis_count = 2, t.call.axes[1] = -2), ARGUMENT, "repeats axis 0");
    REFUSED(t.call.axes[0] = 1, ARGUMENT, "out has shape (6, 5)|(4)|bins");
    REFUSED(t.call.axis_count = -1, ARGUMENT, "out has shape (6, 5)|()|bins");
    REFUSED(out->shape = NUMBERS(6, 0), ARGUMENT, "(6, 0)|bins");
    REFUSED((broadcast(in, 2, NUMBERS((int64_t)1 << 31, 6)), out->dtype = SB_I32), TYPE, "i32|counts|i64");
    REFUSED(out->length = in->length = in->data, ARGUMENT, "out has a length");
    end_trial(&t);
  }
}

static void bad_ranges(const target *where) {
  static const double ranges[][2] = {{1, 1},
                                     {0.0, -0.0},
                                     {2, 1},
                                     {NAN, 1},
                                     {0, NAN},
                                     {0, INFINITY},
                                     {-INFINITY, 0},
                                     {INFINITY, INFINITY},
                                     {-DBL_MAX, DBL_MAX}};
  trial t = begin_trial(where, HISTOGRAM);
  for (int k = 0; k < COUNT_OF(ranges); k++) {
    REFUSED((t.call.low = ranges[k][0], t.call.high = ranges[k][1]), ARGUMENT, "low is|high is|positive and finite");
  }
  REFUSED((t.call.low = 1, t.call.high = 1 + 4 * DBL_EPSILON), ARGUMENT, "5 bins|too narrow");
  REFUSED((t.call.low = -1 - 4 * DBL_EPSILON, t.call.high = -1), ARGUMENT, "5 bins|too narrow");
  REFUSED((t.call.low = 0, t.call.high = DBL_TRUE_MIN), ARGUMENT, "5 bins|too narrow");
  REFUSED((t.tensors[IN].shape = NUMBERS(0, 6), t.call.high = -1), ARGUMENT, "positive and finite");
  t.valid.low = 1; /* the narrowest that are allowed */
  t.valid.high = 1 + 5 * DBL_EPSILON;
  end_trial(&t);
}

static void bad_edges(const target *where) {
  trial t = begin_trial(where, HISTOGRAM_EDGES);
  REFUSED(t.call.edges = NULL, ARGUMENT, "edges is NULL");
  REFUSED(t.call.edges = EDGES(0, 1, 2, 2, 4, 5), ARGUMENT, "edges[2]|edges[3]|rise");
  REFUSED(t.call.edges = EDGES(1, 0, 2, 3, 4, 5), ARGUMENT, "edges[0]|edges[1]|rise");
  REFUSED(t.call.edges = EDGES(0, 1, 2, 3, 5, 4), ARGUMENT, "edges[4]|edges[5]|rise");
  REFUSED(t.call.edges = EDGES(-1, -0.0, 0.0, 3, 4, 5), ARGUMENT, "edges[1]|edges[2]|rise");
  REFUSED(t.call.edges = EDGES(0, 1, 2, 3, INFINITY, INFINITY), ARGUMENT, "edges[4]|edges[5]|rise");
  REFUSED(t.call.edges = EDGES(NAN, 1, 2, 3, 4, 5), ARGUMENT, "edges[0]|NaN");
  REFUSED(t.call.edges = EDGES(0, 1, 2, 3, 4, NAN), ARGUMENT, "edges[5]|NaN");
  end_trial(&t);
}

static void bad_bincounts(const target *where) {
  trial t = begin_trial(where, BINCOUNT);
  sb_tensor *out = &t.tensors[OUT], *in = &t.tensors[IN];
  CALL_REFUSED(sb_bincount(t.ctx, NULL, NULL, in), "out is NULL");
  CALL_REFUSED(sb_bincount(t.ctx, out, NULL, NULL), "in is NULL");
  REFUSED(in->dtype = SB_F32, TYPE, "in|f32|integers");
  REFUSED(in->dtype = SB_BYTES(4), TYPE, "in|SB_BYTES(4)|integers");
  REFUSED(out->dtype = SB_U64, TYPE, "out|u64|i32 or i64");
  REFUSED((broadcast(in, 1, NUMBERS((int64_t)1 << 31)), out->dtype = SB_I32), TYPE, "i32|counts|i64");
  end_trial(&t);
}

static void bad_searches(const target *where) {
  trial t = begin_trial(where, SEARCHSORTED);
  sb_tensor *out = &t.tensors[OUT], *sorted = &t.tensors[IN], *queries = &t.tensors[QUERIES];
  CALL_REFUSED(sb_searchsorted(t.ctx, NULL, sorted, queries, SB_SIDE_LEFT), "out is NULL");
  CALL_REFUSED(sb_searchsorted(t.ctx, out, NULL, queries, SB_SIDE_LEFT), "sorted is NULL");
  CALL_REFUSED(sb_searchsorted(t.ctx, out, sorted, NULL, SB_SIDE_LEFT), "queries is NULL");
  REFUSED(t.call.side = (sb_side)2, ARGUMENT, "side is 2");
  REFUSED(queries->dtype = SB_I32, TYPE, "queries|i32|sorted|f32");
  REFUSED((retype(sorted, SB_C64), retype(queries, SB_C64)), TYPE, "c64|complex");
  REFUSED(sorted->dtype = queries->dtype = SB_BYTES(4), TYPE, "SB_BYTES(4)");
  REFUSED(out->dtype = SB_U64, TYPE, "out|u64|i32 or i64");
  REFUSED(out->shape = NUMBERS(4, 5), ARGUMENT, "(4, 5)|(4, 6)");
  REFUSED(sorted->rank = 0, ARGUMENT, "sorted has shape ()");
  REFUSED(broadcast(sorted, 2, NUMBERS(3, 9)), ARGUMENT, "(3, 9)|(4, 6)");
  REFUSED(broadcast(sorted, 3, NUMBERS(4, 6, 9)), ARGUMENT, "(4, 6, 9)|(4, 6)");
  REFUSED((broadcast(sorted, 2, NUMBERS(4, 9)), sorted->length = sorted->data), ARGUMENT, "sorted has a length|vector");
  REFUSED((broadcast(sorted, 1, NUMBERS((int64_t)1 << 31)), out->dtype = SB_I32), TYPE, "i32|positions|i64");
  end_trial(&t);
}

const test ragged_refusal_tests[] = {
    TEST(bad_segments, ON_ALL),   TEST(bad_selections, ON_ALL),
    TEST(bad_nonzeros, ON_ALL),   TEST(bad_runs, ON_ALL),
    TEST(bad_histograms, ON_ALL), TEST(bad_ranges, ON_ALL),
    TEST(bad_edges, ON_ALL),      TEST(bad_bincounts, ON_ALL),
    TEST(bad_searches, ON_ALL),   {0},
};
