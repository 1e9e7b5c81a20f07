/* Inputs with maps, and the operators beyond sum, product, minimum and maximum. */
#include <math.h>

#include "../checks.h"
#include "../data.h"
#include "../measure.h"
#include "../mixes.h"
#include "../peers.h"
#include "element/exponential.h"
#include "samebits/define.h"

enum {
  SUM, /* the reductions come first */
  SQUARES,
  DOT,
  OWN_SUM,
  XOR,
  RECURRENCE, /* h = a * h + b, with a in the input and b beside it */
  FOUR_RECURRENCES,
  LOGSUMEXP,
  SHIFTED_EXP,
  POSITIVES,
  HISTOGRAM, /* of the squares */
  BAGS,      /* `length` weighted rows of a table, summed in segments of `parameter`, whose offsets are generated */
  SPARSE,    /* the same with offsets in memory */
};

enum { TABLE_ROWS = 1 << 20, BINS = 256 };

#define ODD_CASES(X, words)                                                     \
  X("odd: map exp(x - row max)", SHIFTED_EXP, SB_F32, (words) >> 17, P2(17), 1) \
  X("odd: map hist of squares", HISTOGRAM, SB_F32, 1, words, 1)                 \
  X("odd: map CSR times vector", SPARSE, SB_F32, 1, (words) / 4, 1, POWER_LAW)  \
  X("odd: operator xor", XOR, SB_U32, 1, words, 1)                              \
  X("odd: operator scan of 32 B", FOUR_RECURRENCES, SB_F32, 1, (words) / 16, 8)
#define ROW(...) {__VA_ARGS__},

static const bench_case gpu_cases[] = {
    {"map sum of squares 2^28", SQUARES, SB_F32, 1, P2(28), 1, 0, 90},
    {"map dot product 2^28", DOT, SB_F32, 1, P2(28), 1, 0, 90},
    {"map select x > 0, 2^28", POSITIVES, SB_F32, 1, P2(28), 1, 0, 0, CUB, 1.05},
    {"map embedding bag 2^16 x 32", BAGS, SB_F32, 1, P2(21), 128, 32},
    {"operator own f32 add 2^28", OWN_SUM, SB_F32, 1, P2(28), 1, 0, 90},
    {"operator recurrence (64, 2^20)", RECURRENCE, SB_F32, 64, P2(20), 1, 0, 70},
    {"operator logcumsumexp (512, 131072)", LOGSUMEXP, SB_F32, 512, 131072, 1},
    ODD_CASES(ROW, P2(28)){NULL},
};

static const bench_case cpu_cases[] = {
    {"map none, sum 2^26", SUM, SB_F32, 1, P2(26), 1},
    {"map sum of squares 2^26", SQUARES, SB_F32, 1, P2(26), 1, .least_ratio = 0.8, .baseline = "map none, sum 2^26"},
    {"map none, sum, one thread", SUM, SB_F32, 1, P2(26), 1, .one_thread = true},
    {"map sum of squares, one thread", SQUARES, SB_F32, 1, P2(26), 1, .least_ratio = 0.8,
     .baseline = "map none, sum, one thread", .one_thread = true},
    {"map dot product 2^26", DOT, SB_F32, 1, P2(26), 1},
    {"map select x > 0, 2^26", POSITIVES, SB_F32, 1, P2(26), 1},
    {"map embedding bag 2^14 x 32", BAGS, SB_F32, 1, P2(19), 128, 32},
    {"operator own f32 add 2^26", OWN_SUM, SB_F32, 1, P2(26), 1},
    {"operator recurrence (16, 2^20)", RECURRENCE, SB_F32, 16, P2(20), 1},
    {"operator logcumsumexp (128, 131072)", LOGSUMEXP, SB_F32, 128, 131072, 1},
    ODD_CASES(ROW, P2(26)){NULL},
};

/* clang-format off */
SB_OPERATOR(own_add, float, return left + right;)

SB_STRUCT(affine, float a, b;)
SB_OPERATOR(compose, affine, affine both = {left.a * right.a, right.a * left.b + right.b}; return both;)
SB_MAP(zip, affine, (float, float), affine step = {x, a}; return step;)

SB_STRUCT(affines, float a[4], b[4];)
SB_OPERATOR(compose_four, affines,
  for (int i = 0; i < 4; i++) {
    left.a[i] = left.a[i] * right.a[i];
    left.b[i] = right.a[i] * left.b[i] + right.b[i];
  }
  return left;)
/* clang-format on */

static sb_op own_sum, recurrence, four_recurrences;
static sb_function zipping;

static void define_all(void) {
  must(sb_define_operator(&own_sum, &own_add, &(float){0}));
  must(sb_define_operator(&recurrence, &compose, &(affine){1, 0}));
  must(sb_define_operator(&four_recurrences, &compose_four, &(affines){{1, 1, 1, 1}}));
  must(sb_define_map(&zipping, &zip));
}

static bool has_table(const bench_case *c) { return c->operation == BAGS || c->operation == SPARSE; }

/* The side buffer begins with this many floats. With a table, its indices follow, and then the offsets. */
static int64_t side_floats(const bench_case *c) {
  if (c->operation == SHIFTED_EXP) return c->outer;
  return c->operation == DOT || c->operation == RECURRENCE || has_table(c) ? c->outer * c->length : 0;
}

static int32_t *indices_in(const bench_case *c, const buffers *b) { return (int32_t *)b->side + c->length; }
static int32_t *offsets_in(const bench_case *c, const buffers *b) { return indices_in(c, b) + c->length; }

static int64_t output_words(const workload *w) {
  if (w->c->operation <= XOR) return 1;
  if (has_table(w->c)) return w->parts * w->c->inner;
  return w->c->operation == HISTOGRAM ? BINS : w->c->operation == RECURRENCE ? 2 * w->in_count : w->in_count;
}

/* The floor reads a table's row each time it is named. */
static void plan(workload *w) {
  const bench_case *c = w->c;
  define_all();
  w->side_bytes = 4 * side_floats(c);
  if (has_table(c)) {
    w->in_count = TABLE_ROWS * c->inner;
    w->parts = cut_segments(c, NULL);
    w->side_bytes += 4 * (c->length + w->parts + 1);
  }
  w->input_bytes += w->side_bytes;
  w->out_bytes = 4 * output_words(w);
  w->floor_bytes = w->input_bytes + w->out_bytes;
  w->peer_is_exact = true;
}

static int64_t draw_side(const workload *w, const buffers *host, int64_t begin, int64_t end) {
  const bench_case *c = w->c;
  float *side = (float *)host->side;
  for (int64_t i = begin; i < end; i++) {
    side[i] = c->operation == SHIFTED_EXP ? -INFINITY : (float)random_fraction(~i);
    for (int64_t k = 0; c->operation == SHIFTED_EXP && k < c->length; k++) {
      side[i] = fmaxf(side[i], ((const float *)host->in)[i * c->length + k]);
    }
    if (has_table(c)) indices_in(c, host)[i] = (int32_t)(random_bits(~i) % TABLE_ROWS);
  }
  return 0;
}

/* The positive values, or those of the histogram's first bin. */
static int64_t count_hits(const workload *w, const buffers *host, int64_t begin, int64_t end) {
  const float *x = (const float *)host->in;
  int64_t count = 0;
  for (int64_t i = begin; i < end; i++) count += w->c->operation == POSITIVES ? x[i] > 0 : x[i] * x[i] < 1.0f / BINS;
  return count;
}

static void draw(workload *w, const buffers *host) {
  total_of(w, host, side_floats(w->c), draw_side);
  if (has_table(w->c)) cut_segments(w->c, offsets_in(w->c, host));
  if (w->c->operation != POSITIVES) return;
  w->parts = total_of(w, host, w->in_count, count_hits);
  w->out_bytes = 4 * w->parts;
  w->floor_bytes = w->input_bytes + w->out_bytes;
}

static sb_status sum_table_rows(sb_context *ctx, const workload *w, const buffers *b) {
  const bench_case *c = w->c;
  int rank = c->inner > 1 ? 2 : 1;
  int64_t shape[] = {c->length, c->inner}, down[] = {1, 0};
  sb_tensor table = {b->in, SB_F32, rank, (int64_t[]){TABLE_ROWS, c->inner}};
  sb_tensor weights = {b->side, SB_F32, rank, shape, down};
  sb_map rows = {SB_MAP_ROWS, SB_F32, {&table}}, weigh = {SB_MAP_MULTIPLY, SB_F32, {&weights}, .first = &rows};
  sb_map position = {SB_MAP_POSITION, SB_I32};
  sb_map spread = {SB_MAP_MULTIPLY, SB_I32, .parameters.integers = {c->parameter}, .first = &position};
  sb_tensor offsets = {offsets_in(c, b), SB_I32, 1, (int64_t[]){w->parts + 1}};
  if (c->operation == BAGS) offsets.data = NULL, offsets.map = &spread;
  return sb_segment_reduce(ctx, &(sb_tensor){b->out, SB_F32, rank, (int64_t[]){w->parts, c->inner}},
                           &(sb_tensor){indices_in(c, b), SB_I32, rank, shape, down, &weigh}, &offsets, SB_SUM);
}

#define MAPPED(...) (&(sb_tensor){b->in, c->type, rank, shape, .map = &(sb_map){__VA_ARGS__}})

static sb_status call(sb_context *ctx, const workload *w, const buffers *b) {
  const bench_case *c = w->c;
  const int64_t lines[] = {c->outer, c->length}, *shape = lines + (c->outer == 1);
  int rank = c->outer == 1 ? 1 : 2;
  sb_tensor in = {b->in, c->type, rank, shape}, side = {b->side, SB_F32, rank, shape};
  sb_tensor out = {b->out, c->type, rank, shape}, total = {b->out, c->type};
  switch (c->operation) {
    case SUM: return sb_reduce(ctx, &total, &in, NULL, -1, SB_SUM);
    case SQUARES: return sb_reduce(ctx, &total, MAPPED(SB_MAP_SQUARE, SB_F32), NULL, -1, SB_SUM);
    case DOT: return sb_reduce(ctx, &total, MAPPED(SB_MAP_MULTIPLY, SB_F32, {&side}), NULL, -1, SB_SUM);
    case OWN_SUM: return sb_reduce(ctx, &total, &in, NULL, -1, own_sum);
    case XOR: return sb_reduce(ctx, &total, &in, NULL, -1, SB_XOR);
    case RECURRENCE:
      out.dtype = SB_BYTES(sizeof(affine));
      return sb_scan(ctx, &out, MAPPED(zipping, out.dtype, {&side}), -1, recurrence, 0);
    case FOUR_RECURRENCES:
      in.dtype = out.dtype = SB_BYTES(sizeof(affines));
      return sb_scan(ctx, &out, &in, -1, four_recurrences, 0);
    case LOGSUMEXP: return sb_scan(ctx, &out, &in, -1, SB_LOGSUMEXP, 0);
    case SHIFTED_EXP:
      side.shape = (int64_t[]){c->outer, 1};
      return sb_copy(ctx, &out, MAPPED(SB_MAP_EXP, SB_F32, .first = &(sb_map){SB_MAP_SUBTRACT, SB_F32, {&side}}));
    case POSITIVES: return sb_select(ctx, &out, b->count, &in, MAPPED(SB_MAP_GREATER, SB_BOOL));
    case HISTOGRAM:
      return sb_histogram(ctx, &(sb_tensor){b->out, SB_I32, 1, (int64_t[]){BINS}}, MAPPED(SB_MAP_SQUARE, SB_F32), NULL,
                          -1, 0, 1, 0);
    default: return sum_table_rows(ctx, w, b);
  }
}

/* ---- the check, where every value is the `b` of a step ---- */

static affine term(const bench_case *c, const buffers *host, int64_t i, int64_t column) {
  const float *in = (const float *)host->in, *side = (const float *)host->side;
  switch (c->operation) {
    case SQUARES: return (affine){0, in[i] * in[i]};
    case DOT: return (affine){0, in[i] * side[i]};
    case RECURRENCE: return (affine){in[i], side[i]};
    case FOUR_RECURRENCES: return (affine){in[8 * i + column], in[8 * i + 4 + column]};
    default: return (affine){0, has_table(c) ? in[indices_in(c, host)[i] * c->inner + column] * side[i] : in[i]};
  }
}

static affine tree(const bench_case *c, const buffers *host, int64_t first, int64_t count, int64_t column) {
  if (count == 1) return term(c, host, first, column);
  int64_t half = (int64_t)1 << (63 - __builtin_clzll((uint64_t)count - 1));
  affine left = tree(c, host, first, half, column), right = tree(c, host, first + half, count - half, column);
  if (c->operation == RECURRENCE || c->operation == FOUR_RECURRENCES) {
    return (affine){left.a * right.a, right.a * left.b + right.b};
  }
  return (affine){0, c->operation == LOGSUMEXP ? logaddexp_f32(left.b, right.b) : left.b + right.b};
}

static float expected(const bench_case *c, const buffers *host, int64_t i) {
  if (c->operation <= XOR) return tree(c, host, 0, c->length, 0).b;
  if (c->operation == SHIFTED_EXP) return exp_f32(term(c, host, i, 0).b - ((const float *)host->side)[i / c->length]);
  if (has_table(c)) {
    const int32_t *ends = offsets_in(c, host) + i / c->inner;
    return tree(c, host, ends[0], ends[1] - ends[0], i % c->inner).b;
  }
  int64_t words = c->operation == RECURRENCE ? 2 : c->inner, position = i / words % c->length;
  affine prefix = tree(c, host, i / words - position, position + 1, i % 4);
  return i % words < words / 2 ? prefix.a : prefix.b;
}

static bool is_expected(const workload *w, const buffers *host, int64_t i) {
  return element_at(SB_F32, host->out, i).low == bits_of_f32(expected(w->c, host, i));
}

static bool agrees(const workload *w, const buffers *host) {
  const uint32_t *in = (const uint32_t *)host->in, *out = (const uint32_t *)host->out;
  int64_t count = 0;
  uint32_t differences = 0;
  switch (w->c->operation) {
    case XOR:
      for (int64_t i = 0; i < w->in_count; i++) differences ^= in[i];
      return *out == differences;
    case POSITIVES:
      for (int64_t i = 0; i < w->in_count; i++) differences |= f32_of_bits(in[i]) > 0 ? in[i] ^ out[count++] : 0;
      return *host->count == count && !differences;
    case HISTOGRAM: return *out == total_of(w, host, w->in_count, count_hits);
    default: return samples_hold(w, host, output_words(w), is_expected);
  }
}

const family maps_family = {gpu_cases, cpu_cases, 0.1, plan, draw, call, agrees, WITH_CUDA(maps_peer)};
