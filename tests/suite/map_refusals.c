/* The refusals of maps, and of operators on types that they do not combine. */
#include "reference/functions.h"
#include "suite/trial.h"
#include "support/functions.h"
#include "support/operators.h"

#define MAP(...) (&(sb_map){__VA_ARGS__})

/* Another view of the trial's input. */
static sb_tensor like_input(const trial *t, sb_dtype type) {
  sb_tensor view = t->tensors[IN];
  retype(&view, type);
  return view;
}

static void malformed_maps(const target *where) {
  trial t = begin_trial(where, SCAN);
  sb_tensor *in = &t.tensors[IN], a = *in, spoilt = a;
  REFUSED(in->map = MAP(0, SB_F32), ARGUMENT, "in has a map|function is 0");
  REFUSED(in->map = MAP(SB_MAP_LOG + 1, SB_F32), ARGUMENT, "function is 29");
  REFUSED(in->map = MAP(INT32_MAX, SB_F32), ARGUMENT, "function is 2147483647");
  REFUSED(in->map = MAP(SB_MAP_ABS, 0), TYPE, "SB_MAP_ABS|dtype is 0");
  REFUSED(in->map = MAP(SB_MAP_ABS, SB_F32, .reserved[0] = 1), ARGUMENT, "SB_MAP_ABS|reserved");
  REFUSED(in->map = MAP(SB_MAP_ABS, SB_F32, .reserved[1] = 1), ARGUMENT, "SB_MAP_ABS|reserved");
  REFUSED(in->map = MAP(SB_MAP_ABS, SB_F32, {&a}), ARGUMENT, "SB_MAP_ABS|no operand 0");
  REFUSED(in->map = MAP(SB_MAP_ADD, SB_F32, {&a, &a}), ARGUMENT, "SB_MAP_ADD|no operand 1");
  REFUSED(in->map = MAP(own_function(SCALE), SB_F32, {&a}), ARGUMENT, "scale|no operand 0");
  REFUSED(in->map = MAP(own_function(SOFTEN), SB_F32, {&a}), ARGUMENT, "soften|operand 1 is NULL");
  REFUSED((in->map = MAP(SB_MAP_ABS, SB_F32), in->data = NULL), ARGUMENT, "SB_MAP_ABS|data is NULL");
  const sb_map add = {SB_MAP_ADD, SB_F32, {&spoilt}};
  REFUSED((in->map = &add, spoilt.shape = NUMBERS(4, 5)), ARGUMENT, "SB_MAP_ADD|(4, 5)|broadcast|(4, 6)");
  REFUSED((in->map = &add, broadcast(&spoilt, 3, NUMBERS(1, 4, 6))), ARGUMENT, "(1, 4, 6)|broadcast|(4, 6)");
  REFUSED((in->map = &add, spoilt = a, spoilt.data = NULL), ARGUMENT, "operand in the map of in|data is NULL");
  REFUSED((in->map = &add, spoilt = a, spoilt.data = (char *)a.data + 2), ARGUMENT, "operand|aligned");
  REFUSED((in->map = &add, spoilt = a, spoilt.length = a.data), ARGUMENT, "operand|length");
  REFUSED((in->map = &add, spoilt = a, spoilt.reserved[0] = 1), ARGUMENT, "operand|reserved");
  if (where->kind == ON_EMULATOR) {
    spoilt = a;
    REFUSED((in->map = &add, spoilt.data = t.valid.arrays[IN].buffer->host), ARGUMENT,
            "operand|not memory of this GPU");
  }
  end_trial(&t);
}

static void functions_on_types_that_they_lack(const target *where) {
  trial t = begin_trial(where, COPY);
  sb_tensor *in = &t.tensors[IN];
  for (sb_function function = SB_MAP_ADD; function <= SB_MAP_LOG; function++) {
    for (sb_dtype type = SB_BOOL; type <= SB_C128 + 1; type++) {
      sb_dtype given = type > SB_C128 ? SB_BYTES(4) : type;
      if (is_comparison(function) ? compares_type(function, given) : gives_type(function, given)) continue;
      REFUSED((retype(in, given), in->map = MAP(function, given)), TYPE, "in has the map SB_MAP_|not defined for");
    }
  }
  end_trial(&t);
}

static void arguments_that_do_not_convert(const target *where) {
  trial t = begin_trial(where, COPY);
  sb_tensor *in = &t.tensors[IN], real = *in, whole = like_input(&t, SB_I32), pairs = like_input(&t, SB_C64);
  sb_tensor bytes = like_input(&t, SB_BYTES(8));
  REFUSED(in->map = MAP(SB_MAP_ADD, SB_I32), TYPE, "SB_MAP_ADD|f32 as i32|SB_MAP_CONVERT");
  REFUSED((*in = whole, in->map = MAP(SB_MAP_ADD, SB_I32, {&real})), TYPE, "f32 as i32|SB_MAP_CONVERT");
  REFUSED(in->map = MAP(SB_MAP_WHERE, SB_I32, {NULL, &real}), TYPE, "SB_MAP_WHERE|f32 as i32");
  REFUSED(in->map = MAP(SB_MAP_ADD, SB_F32, {&pairs}), TYPE, "c64 as f32|complex");
  REFUSED((*in = pairs, in->map = MAP(SB_MAP_CONVERT, SB_F32)), TYPE, "c64 as f32|complex");
  REFUSED((*in = bytes, in->map = MAP(SB_MAP_CONVERT, SB_F64)), TYPE, "SB_BYTES(8) as f64|opaque");
  REFUSED(in->map = MAP(SB_MAP_WHERE, SB_BYTES(8), {&bytes}), TYPE, "operand 1 is NULL|constant");
  REFUSED((retype(in, SB_BYTES(33)), in->map = MAP(SB_MAP_CONVERT, SB_BYTES(33))), TYPE, "SB_BYTES(33)|32 bytes");
  REFUSED(in->map = MAP(SB_MAP_LESS, SB_BOOL, {&whole}), TYPE, "SB_MAP_LESS|f32 with i32");
  REFUSED((retype(in, SB_U8), in->map = MAP(SB_MAP_LESS, SB_BOOL, .parameters = {{256}})), ARGUMENT, "256|u8");
  REFUSED((retype(in, SB_U32), in->map = MAP(SB_MAP_EQUAL, SB_BOOL, .parameters = {{-1}})), ARGUMENT, "-1|u32");
  REFUSED(in->map = MAP(own_function(IS_ODD), SB_BOOL), TYPE, "is_odd|f32 as i8");
  REFUSED(in->map = MAP(own_function(SCALE), SB_I32), TYPE, "scale|f32 as i32");
  REFUSED(in->map = MAP(own_function(PAIR), SB_F64, {&real}), TYPE, "pair|SB_BYTES(8) as f64");
  REFUSED(in->map = MAP(SB_MAP_CONVERT, SB_C64), TYPE, "c64|f32|complex");
  end_trial(&t);
}

static void bad_rows(const target *where) {
  trial t = begin_trial(where, COPY);
  sb_tensor *in = &t.tensors[IN], table = *in, good = table, indices = like_input(&t, SB_I32);
  sb_map rows = {SB_MAP_ROWS, SB_F32, {&table}, .mode = SB_INDEX_WRAP};
  indices.map = &rows;
  REFUSED(in->map = &rows, TYPE, "SB_MAP_ROWS|indices|f32");
  REFUSED((*in = indices, in->map = MAP(SB_MAP_ROWS, SB_F32)), ARGUMENT, "SB_MAP_ROWS|operand 0 is NULL");
  REFUSED((*in = indices, table.rank = 0), ARGUMENT, "SB_MAP_ROWS|rank 0");
  REFUSED((*in = indices, table = good, table.shape = NUMBERS(4, 5)), ARGUMENT, "(4, 5)|first axis|broadcast|(4, 6)");
  REFUSED((*in = indices, table.shape = NUMBERS(0, 6)), ARGUMENT, "wrap|empty");
  REFUSED((*in = indices, table.shape = NUMBERS(0, 6), rows.mode = SB_INDEX_CLAMP), ARGUMENT, "clamp|empty");
  REFUSED((*in = indices, table = good, rows.mode = (sb_index_mode)4), ARGUMENT, "mode is 4");
  end_trial(&t);
}

static void too_many_maps_or_tensors(const target *where) {
  trial t = begin_trial(where, COPY);
  sb_tensor *in = &t.tensors[IN], operands[8], cyclic = *in;
  sb_map chain[17], cycle = {SB_MAP_ADD, SB_F32};
  for (int i = 0; i < COUNT_OF(chain); i++) chain[i] = (sb_map){SB_MAP_ADD, SB_F32, .first = i ? &chain[i - 1] : NULL};
  REFUSED(in->map = &chain[16], ARGUMENT, "in has more than 16 maps");
  for (int i = 0; i < COUNT_OF(operands); i++) {
    operands[i] = (sb_tensor){(float *)in->data + i, SB_F32};
    chain[i].operands[0] = &operands[i];
  }
  REFUSED(in->map = &chain[7], ARGUMENT, "more than 8 tensors");
  REFUSED((chain[7].function = own_function(IS_ODD), chain[7].operands[0] = NULL, chain[6].dtype = SB_BOOL,
           chain[6].function = SB_MAP_LESS, in->map = &chain[7]),
          ARGUMENT, "more than 8 tensors and positions");
  if (where->kind == ON_CPU) {
    chain[7] = (sb_map){SB_MAP_ADD, SB_F32, {&operands[0]}, .first = &chain[6]};
    in->map = &chain[15];
    CHECK_OK(issue_with(t.ctx, &t.call, t.tensors));
    upload_call(t.ctx, &t.valid);
  }
  cyclic.map = &cycle;
  REFUSED((cycle.first = &cycle, in->map = &cycle), ARGUMENT, "cycle");
  REFUSED((cycle.first = NULL, cycle.operands[0] = &cyclic, in->map = &cycle), ARGUMENT, "cycle");
  REFUSED((cycle.function = SB_MAP_ROWS, cycle.dtype = cyclic.dtype = SB_I32, cycle.mode = SB_INDEX_ZERO, *in = cyclic),
          ARGUMENT, "cycle");
  end_trial(&t);
}

/* In place is for element by element alone, and only where the operation allows it. */
static void outputs_that_overlap_a_source(const target *where) {
  static const operation operations[] = {COPY, SCAN, SEGMENT_SCAN, REDUCE, SEGMENT_REDUCE, SELECT, HISTOGRAM};
  for (int i = 0; i < COUNT_OF(operations); i++) {
    trial t = begin_trial(where, operations[i]);
    sb_tensor *in = &t.tensors[IN], out = t.tensors[OUT], other = {out.data, SB_F32}, indices = like_input(&t, SB_I32);
    const sb_map add = {SB_MAP_ADD, SB_F32, {&other}}, rows = {SB_MAP_ROWS, SB_F32, {&other}, .mode = SB_INDEX_WRAP};
    REFUSED(in->map = &add, ARGUMENT, "out overlaps an operand in the map of in");
    REFUSED(in->map = MAP(SB_MAP_EXP, SB_F32, .first = &add), ARGUMENT, "out overlaps an operand");
    if (out.rank == 2 && out.shape[1] == 6) {
      other = out;
      REFUSED((*in = indices, in->map = &rows), ARGUMENT, "out overlaps an operand");
      if (operations[i] == SEGMENT_REDUCE || operations[i] == SELECT) REFUSED(in->map = &add, ARGUMENT, "overlaps");
      other.strides = NUMBERS(1, 4);
      REFUSED(in->map = &add, ARGUMENT, "out overlaps an operand");
      other = *in;
      REFUSED((t.tensors[OUT].dtype = in->dtype = SB_I32, in->data = out.data, other.dtype = SB_I32,
               in->map = MAP(SB_MAP_ROWS, SB_I32, {&other}, .mode = SB_INDEX_WRAP)),
              ARGUMENT, "out overlaps in");
    }
    end_trial(&t);
  }
}

static void operators_on_types_that_they_lack(const target *where) {
  static const operation combining[] = {SCAN, REDUCE, SEGMENT_REDUCE, SEGMENT_SCAN, SCATTER};
  for (int k = 0; k < COUNT_OF(combining); k++) {
    trial t = begin_trial(where, combining[k]);
    sb_tensor *out = &t.tensors[OUT], *in = &t.tensors[IN];
    for (sb_op op = SB_AND; op <= SB_XOR; op++) REFUSED(t.call.op = op, TYPE, "out has type f32|integers or bools");
    REFUSED((t.call.op = SB_LOGSUMEXP, out->dtype = in->dtype = SB_I32), TYPE, "i32|logsumexp|floats");
    REFUSED(t.call.op = SB_LOGSUMEXP + 1, ARGUMENT, "op is 10");
    REFUSED(t.call.op = INT32_MAX, ARGUMENT, "op is 2147483647");
    REFUSED(t.call.op = own_op(BLEND), TYPE, "out has type f32|blend|f64");
    REFUSED(t.call.op = own_op(TAGS), TYPE, "out has type f32|tags|SB_BYTES(4)");
    REFUSED((t.call.op = own_op(TAGS), out->dtype = SB_BYTES(4)), TYPE, "f32|SB_BYTES(4)|opaque");
    REFUSED((t.call.op = own_op(STIR16), out->dtype = SB_I16), TYPE, "f32|i16|float to an integer");
    REFUSED((t.call.op = own_op(PLUS), retype(in, SB_C64)), TYPE, "c64|f32|complex");
    end_trial(&t);
  }
}

const test map_refusal_tests[] = {
    TEST(malformed_maps, ON_ALL),
    TEST(functions_on_types_that_they_lack, ON_ALL),
    TEST(arguments_that_do_not_convert, ON_ALL),
    TEST(bad_rows, ON_ALL),
    TEST(too_many_maps_or_tensors, ON_ALL),
    TEST(outputs_that_overlap_a_source, ON_ALL),
    TEST(operators_on_types_that_they_lack, ON_ALL),
    {0},
};
