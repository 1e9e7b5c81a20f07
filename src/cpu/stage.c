#include "cpu/stage.h"

#include "cpu/move.h"

static int signed_type(int type) { return IS_INTEGER(type) && !IS_SIGNED(type) ? type - TYPE_U8 + TYPE_I8 : type; }

converter *find_converter(const kernels *k, int to, int from) {
  if (!IS_FLOAT(from)) to = signed_type(to);
  if (!IS_FLOAT(to) && SIZE_OF(to) < SIZE_OF(from)) from = signed_type(from);
  return k->converters[to][from];
}

int next_type(const kernels *k, int to, int from) {
  if (find_converter(k, to, from)) return to;
  if (SIZE_OF(from) < 4) return IS_HALF(from) ? TYPE_F32 : TYPE_I32;
  if (to == TYPE_C128) return TYPE_F64;
  return IS_INTEGER(to) ? TYPE_I32 : TYPE_F32;
}

static char *run_at(const block *b, i64 batch, i64 row) {
  return b->data + batch * b->strides[BATCH] + row * b->strides[ROW];
}

static bool has_runs(const block *b) { return b->strides[COLUMN] == dtype_size(b->type); }

/* Into a dense block. Does nothing, and returns false, unless `b` is made of runs that are worth a call each. */
static bool convert_runs(const kernels *k, char *out, int type, const block *b) {
  converter *run = find_converter(k, type, b->type);
  if (is_dense(b)) {
    run(out, b->data, elements_in(b));
    return true;
  }
  block to = dense_like(out, type, b), from = *b;
  simplify_blocks(&to, &from);
  i64 length = from.shape[COLUMN];
  if (!has_runs(&from) || length < TINY_RUN) return false;
  for (i64 batch = 0; batch < from.shape[BATCH]; batch++) {
    for (i64 row = 0; row < from.shape[ROW]; row++) run(run_at(&to, batch, row), run_at(&from, batch, row), length);
  }
  return true;
}

void pack_block(stage *s, block *b) {
  block packed = dense_like(next_buffer(s), b->type, b), to = packed;
  simplify_blocks(&to, b);
  move_block(&to, b);
  *b = packed;
}

void convert_block(stage *s, block *b, int type) {
  while (!same_bits(b->type, type)) {
    const int next = next_type(s->kernels, type, b->type);
    if (convert_runs(s->kernels, s->next, next, b)) {
      *b = dense_like(next_buffer(s), next, b);
    } else {
      pack_block(s, b);
    }
  }
  b->type = type;
}

static void stream_runs(const stage *s, const block *out, const block *in, i64 bytes) {
  for (i64 batch = 0; batch < out->shape[BATCH]; batch++) {
    for (i64 row = 0; row < out->shape[ROW]; row++)
      s->kernels->stream(run_at(out, batch, row), run_at(in, batch, row), bytes);
  }
}

void store_block(stage *s, block *out, block *in) {
  if (in->type != out->type) convert_block(s, in, out->type);
  if (takes_results(s, out, in->type) && is_dense(in)) {
    move_bytes(out->data, in->data, elements_in(out) * dtype_size(out->type));
    return;
  }
  simplify_blocks(out, in);
  i64 bytes = out->shape[COLUMN] * dtype_size(out->type);
  bool streams = has_runs(out) && bytes >= s->stream_run;

  /* A transposition returns to each line of its output several times, and lines far apart may not stay in L1. */
  bool transposes = in->strides[ROW] == dtype_size(in->type) && in->strides[COLUMN] != 0 && bytes >= CACHE_LINE;
  if (!has_runs(in) && (streams || (transposes && has_runs(out) && !is_dense(out)))) pack_block(s, in);
  if (streams) {
    stream_runs(s, out, in, bytes);
  } else {
    move_block(out, in);
    if (s->out_ahead && s->stream_run != NEVER_STREAM && is_scattered(out)) prefetch_block(out, s->out_ahead);
  }
}
