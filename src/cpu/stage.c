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

static void copy_to(const stage *s, block copy, block *b) {
  block to = copy;
  simplify_blocks(&to, b);
  move_by_vectors(s->kernels, &to, b);
  *b = copy;
}

bool lay_for_transposing(stage *s, block *b, const block *turned) {
  if (b->shape[BATCH] == 1 || b->shape[ROW] == 1 || b->shape[COLUMN] < TINY_RUN) return false;
  const i64 size = dtype_size(b->type), *strides = turned->strides;
  const int near = magnitude(strides[ROW]) == size ? ROW : BATCH, far = BATCH + ROW - near;
  if (magnitude(strides[near]) != size || magnitude(strides[far]) != size * b->shape[near]) return false;
  if (strides[BATCH] == strides[ROW] * b->shape[ROW]) return false; /* a dense block is laid like that */
  block laid = dense_like(next_buffer(s), b->type, b);
  for (int a = BATCH; a <= ROW; a++) {
    laid.strides[a] = strides[a] * b->shape[COLUMN];
    laid.data -= (b->shape[a] - 1) * lesser(laid.strides[a], 0);
  }
  copy_to(s, laid, b);
  return true;
}

void pack_block(stage *s, block *b) { copy_to(s, dense_like(next_buffer(s), b->type, b), b); }

void convert_block(stage *s, block *b, int type) {
  while (!same_bits(b->type, type)) {
    const int next = next_type(s->kernels, type, b->type);
    if (convert_runs(s->kernels, s->next, next, b)) {
      *b = dense_like(next_buffer(s), next, b);
    } else if (has_runs(b) || !lay_for_transposing(s, b, b)) {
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

/* Such runs have no slow ends, so they may be short. That pays where the processor could not prefetch them. */
static bool streams_whole_lines(const stage *s, const block *out, i64 bytes) {
  const i64 bounds = (intptr_t)out->data | bytes | out->strides[ROW] | out->strides[BATCH];
  return s->stream_run != NEVER_STREAM && bounds % CACHE_LINE == 0 && bytes > CACHE_LINE && is_scattered(out);
}

/* Does nothing, and returns false, unless the short runs of `out` form a long one. */
static bool stream_as_one_run(stage *s, const block *out, const block *in) {
  const i64 bytes = elements_in(out) * dtype_size(out->type);
  if (bytes < s->stream_run || span_of(out) != bytes) return false;
  block laid = *out;
  laid.data = next_buffer(s);
  move_by_vectors(s->kernels, &laid, in);
  s->kernels->stream(out->data, laid.data, bytes);
  return true;
}

static bool has_short_rows_across(const block *b) {
  const i64 bytes = b->shape[COLUMN] * dtype_size(b->type);
  return has_runs(b) && bytes < CACHE_LINE && b->strides[BATCH] == bytes && b->strides[ROW] >= CACHE_LINE;
}

void store_block(stage *s, block *out, block *in) {
  if (in->type != out->type) convert_block(s, in, out->type);
  if (takes_results(s, out, in->type) && is_dense(in)) {
    move_bytes(out->data, in->data, elements_in(out) * dtype_size(out->type));
    return;
  }
  const bool is_cached = is_dense(in); /* as results are; a copy overlaps its reads with ordinary stores better */
  if (has_runs(in)) lay_for_transposing(s, in, out);
  simplify_blocks(out, in);
  if (!has_runs(in) && has_short_rows_across(out)) { /* first gather each row, and then transpose them as wholes */
    pack_block(s, in);
    simplify_blocks(out, in);
  }
  i64 bytes = out->shape[COLUMN] * dtype_size(out->type);
  if (is_cached && bytes < s->stream_run && stream_as_one_run(s, out, in)) return;
  bool streams = has_runs(out) && (bytes >= s->stream_run || streams_whole_lines(s, out, bytes));

  /* A transposition returns to each line of its output several times, and lines far apart may not stay in L1. */
  bool transposes = in->strides[ROW] == dtype_size(in->type) && in->strides[COLUMN] != 0 && bytes >= CACHE_LINE;
  if (!has_runs(in) && (streams || (transposes && has_runs(out) && !is_dense(out)))) pack_block(s, in);
  if (streams) {
    stream_runs(s, out, in, bytes);
  } else {
    move_by_vectors(s->kernels, out, in);
    if (s->out_ahead && s->stream_run != NEVER_STREAM && is_scattered(out)) prefetch_block(out, s->out_ahead);
  }
}
