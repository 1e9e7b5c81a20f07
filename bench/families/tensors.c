/* Scan, reduce, add_n, fill and gather of dense tensors. */
#include "tensors.h"

#include "../checks.h"
#include "../data.h"
#include "../peers.h"

#define FILL_VALUE 0.1f /* its bytes differ, so a memset cannot write it */

/* With the least share of floor speed on the GPU, then on the CPU. */
#define TENSOR_CASES(X)                                                                       \
  X("cumsum (2^26)", SCAN, SB_F32, 1, P2(26), 1, 0, 80, 65)                                   \
  X("cumsum (8192, 8192) axis 0", SCAN, SB_F32, 1, 8192, 8192, 0, 80, 65)                     \
  X("cumsum (8192, 8192) axis 1", SCAN, SB_F32, 8192, 8192, 1, 0, 80, 65)                     \
  X("cumsum (2^22, 16) axis 0", SCAN, SB_F32, 1, P2(22), 16, 0, 80, 65)                       \
  X("cumsum (2^22, 16) axis 1", SCAN, SB_F32, P2(22), 16, 1, 0, 80, 65)                       \
  X("cumsum (16, 2^22) axis 1", SCAN, SB_F32, 16, P2(22), 1, 0, 80, 65)                       \
  X("cumsum (64, 4096, 256) axis 1", SCAN, SB_F32, 64, 4096, 256, 0, 80, 65)                  \
  X("cumsum (22369621, 3) axis 0", SCAN, SB_F32, 1, 22369621, 3, 0, 70, 65)                   \
  X("cumsum (512, 131072) axis 1", SCAN, SB_F32, 512, 131072, 1, 0, 80, 65)                   \
  X("sum (8192, 8192) axis 0", SUM, SB_F32, 1, 8192, 8192, 0, 88, 80)                         \
  X("sum (2^22, 16) axis 0", SUM, SB_F32, 1, P2(22), 16, 0, 88, 80)                           \
  X("sum (2^22, 16) axis 1", SUM, SB_F32, P2(22), 16, 1, 0, 88, 80)                           \
  X("add_n 2 x 2^26", ADD_N, SB_F32, 2, P2(26), 1, 0, 97, 80)                                 \
  X("add_n 9 x 2^25", ADD_N, SB_F32, 9, P2(25), 1, 0, 93, 80)                                 \
  X("add_n 64 x 2^22", ADD_N, SB_F32, 64, P2(22), 1, 0, 93, 80)                               \
  X("gather (1, 2^20, 128) x 2^20", GATHER, SB_F32, 1, P2(20), 128, P2(20), 92, 80)           \
  X("gather (64, 16384, 64) x 16384", GATHER, SB_F32, 64, 16384, 64, 16384, 92, 80)           \
  X("gather (64, 65536, 3) x 262144", GATHER, SB_F32, 64, 65536, 3, 262144, 85, 0)            \
  X("gather (256, 65536, 1) x 65536", GATHER, SB_F32, 256, 65536, 1, 65536, 55, 0)            \
  X("gather bf16 (1, 131072, 4096) x 32768", GATHER, SB_BF16, 1, 131072, 4096, 32768, 92, 80) \
  X("cumsum bf16 (512, 131072) axis 1", SCAN, SB_BF16, 512, 131072, 1, 0, 70, 0)

/* No targets: they show what odd shapes and small types cost. */
#define ODD_CASES(X)                                                        \
  X("odd: cumsum bf16 (1335, 50257) axis 1", SCAN, SB_BF16, 1335, 50257, 1) \
  X("odd: sum bf16 (2670, 50257) axis 1", SUM, SB_BF16, 2670, 50257, 1)     \
  X("odd: cumsum u8 (2^28)", SCAN, SB_U8, 1, P2(28), 1)                     \
  X("odd: cumsum (1335, 50257) axis 1", SCAN, SB_F32, 1335, 50257, 1)       \
  X("odd: cumsum (8191, 8191) axis 0", SCAN, SB_F32, 1, 8191, 8191)         \
  X("odd: cumsum (22369621, 3) axis 1", SCAN, SB_F32, 22369621, 3, 1)       \
  X("odd: cumsum (3, 22369620) axis 0", SCAN, SB_F32, 1, 3, 22369620)       \
  X("odd: cumsum (2^24, 4) axis 0", SCAN, SB_F32, 1, P2(24), 4)             \
  X("odd: sum (1335, 50257) axis 1", SUM, SB_F32, 1335, 50257, 1)           \
  X("odd: sum (8191, 8191) axis 0", SUM, SB_F32, 1, 8191, 8191)             \
  X("odd: sum (22369621, 3) axis 0", SUM, SB_F32, 1, 22369621, 3)           \
  X("odd: add_n 1000 x 2^18", ADD_N, SB_F32, 1000, P2(18), 1)

#define ON_EITHER(...) {__VA_ARGS__},
#define ON_GPU(name, operation, type, outer, length, inner, picks, gpu, cpu) \
  {name, operation, type, outer, length, inner, picks, gpu},
#define ON_CPU(name, operation, type, outer, length, inner, picks, gpu, cpu) \
  {name, operation, type, outer, length, inner, picks, cpu},

static const bench_case gpu_cases[] = {
    {"scan 2^28 i32", SCAN, SB_I32, 1, P2(28), 1, 0, 88, CUB, 1.03},
    {"scan 2^27 f64", SCAN, SB_F64, 1, P2(27), 1, 0, 88, CUB, 1.03},
    {"scan 2^28 bf16", SCAN, SB_BF16, 1, P2(28), 1, 0, 0, CUB, 1.2},
    {"scan 2^28 f32", SCAN, SB_F32, 1, P2(28), 1, 0, 88, CUB, 1.03},
    {"scan 2^24 f32", SCAN, SB_F32, 1, P2(24), 1, 0, 0, CUB},
    {"scan 2^20 f32", SCAN, SB_F32, 1, P2(20), 1, 0, 0, CUB, 1.2},
    {"scan 2^16 f32", SCAN, SB_F32, 1, P2(16), 1, 0, 0, CUB, 1.2},
    {"reduce 2^28 f32", SUM, SB_F32, 1, P2(28), 1, 0, 0, CUB, 0.97},
    {"reduce 2^24 f32", SUM, SB_F32, 1, P2(24), 1, 0, 0, CUB},
    {"reduce 2^20 f32", SUM, SB_F32, 1, P2(20), 1, 0, 0, CUB, 1.2},
    {"reduce 2^16 f32", SUM, SB_F32, 1, P2(16), 1, 0, 0, CUB, 1.2},
    {"fill 1 GiB", FILL, SB_F32, 1, P2(28), 1, 0, 0, MEMSET, 0.97},
    TENSOR_CASES(ON_GPU) ODD_CASES(ON_EITHER){NULL},
};

static const bench_case cpu_cases[] = {
    {"scan 16, one thread", SCAN, SB_F32, 1, 16, 1, .most_nanoseconds = 200, .one_thread = true},
    {"reduce 16, one thread", SUM, SB_F32, 1, 16, 1, .most_nanoseconds = 200, .one_thread = true},
    {"add_n 2 x 16, one thread", ADD_N, SB_F32, 2, 16, 1, .most_nanoseconds = 200, .one_thread = true},
    {"fill 16, one thread", FILL, SB_F32, 1, 16, 1, .most_nanoseconds = 200, .one_thread = true},
    {"gather 16, one thread", GATHER, SB_F32, 1, 16, 1, 16, .most_nanoseconds = 200, .one_thread = true},
    {"scan 2^14, one thread", SCAN, SB_F32, 1, P2(14), 1, 0, 0, PLAIN_LOOP, 2.5, .one_thread = true},
    {"scan 2^26, one thread", SCAN, SB_F32, 1, P2(26), 1, 0, 0, PLAIN_LOOP, 1.3, .one_thread = true},
    {"sum (2^26)", SUM, SB_F32, 1, P2(26), 1, 0, 80},
    {"fill (2^26)", FILL, SB_F32, 1, P2(26), 1, 0, 80},
    TENSOR_CASES(ON_CPU) ODD_CASES(ON_EITHER){NULL},
};

static int64_t output_count(const bench_case *c) {
  if (c->operation == ADD_N) return c->length;
  return c->outer * c->inner * (c->operation == SUM ? 1 : c->operation == GATHER ? c->parameter : c->length);
}

/* The floor of gather is the indices and twice the output. */
static void plan(workload *w) {
  const bench_case *c = w->c;
  if (c->operation == FILL) w->in_count = 1;
  w->input_bytes = w->in_count * SIZE_OF(c->type);
  w->side_bytes = c->outer * c->parameter * (int64_t)sizeof(int64_t);
  w->out_bytes = output_count(c) * SIZE_OF(c->type);
  w->floor_bytes = (c->operation == GATHER ? w->out_bytes : w->input_bytes) + w->side_bytes + w->out_bytes;
}

static int64_t draw_indices(const workload *w, const buffers *host, int64_t begin, int64_t end) {
  int64_t *indices = (int64_t *)host->side;
  for (int64_t i = begin; i < end; i++) indices[i] = (int64_t)(random_bits(~i) % (uint64_t)w->c->length);
  return 0;
}

static void draw(workload *w, const buffers *host) { total_of(w, host, w->c->outer * w->c->parameter, draw_indices); }

static sb_status call_add_n(sb_context *ctx, const bench_case *c, const buffers *b) {
  enum { MOST_INPUTS = 1000 };
  sb_tensor inputs[MOST_INPUTS];
  for (int64_t i = 0; i < c->outer; i++) {
    inputs[i] = (sb_tensor){b->in + i * c->length * SIZE_OF(c->type), c->type, 1, &c->length};
  }
  return sb_add_n(ctx, &(sb_tensor){b->out, c->type, 1, &c->length}, inputs, c->outer);
}

static sb_status call(sb_context *ctx, const workload *w, const buffers *b) {
  const bench_case *c = w->c;
  int64_t shape[] = {c->outer, c->length, c->inner}, out_shape[] = {c->outer, c->length, c->inner};
  int skipped = c->outer == 1 && c->inner == 1, rank = skipped ? 1 : 3, axis = 1 - skipped; /* a vector has rank 1 */
  sb_tensor in = {b->in, c->type, rank, shape + skipped}, out = {b->out, c->type, rank, out_shape + skipped};
  switch (c->operation) {
    case SCAN: return sb_scan(ctx, &out, &in, axis, SB_SUM, 0);
    case SUM: out_shape[1] = 1; return sb_reduce(ctx, &out, &in, &axis, 1, SB_SUM);
    case ADD_N: return call_add_n(ctx, c, b);
    case FILL: return sb_fill(ctx, &out, &(float){FILL_VALUE});
    default: {
      out_shape[1] = c->parameter;
      sb_tensor indices = {b->side, SB_I64, axis + 1, out_shape + skipped};
      return sb_gather(ctx, &out, &in, &indices, axis, axis, SB_INDEX_ERROR, NULL);
    }
  }
}

static element expected(const bench_case *c, const buffers *b, int64_t i) {
  int64_t column = i % c->inner, row = i / c->inner;
  switch (c->operation) {
    case SCAN: return tree_sum(c->type, b->in, i - row % c->length * c->inner, c->inner, row % c->length + 1);
    case SUM: return tree_sum(c->type, b->in, row * c->length * c->inner + column, c->inner, c->length);
    case ADD_N: return tree_sum(c->type, b->in, i, c->length, c->outer);
    case FILL: return element_of(bits_of_f32(FILL_VALUE), 0);
    default: {
      int64_t picked = row / c->parameter * c->length + ((const int64_t *)b->side)[row];
      return element_at(c->type, b->in, picked * c->inner + column);
    }
  }
}

static bool is_expected(const workload *w, const buffers *host, int64_t i) {
  return element_at(w->c->type, host->out, i).low == expected(w->c, host, i).low;
}

static bool agrees(const workload *w, const buffers *host) {
  return samples_hold(w, host, output_count(w->c), is_expected);
}

static void plain_loop(const workload *w, const buffers *b) {
  const float *in = (const float *)b->in;
  float *out = (float *)b->out, sum = 0;
  for (int64_t i = 0; i < w->c->length; i++) out[i] = sum += in[i];
}

const family tensors_family = {gpu_cases, cpu_cases, 0.05, plan, draw, call, agrees, WITH_CUDA(tensors_peer),
                               plain_loop};
