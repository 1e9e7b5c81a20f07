/* Sorts of keys, of u32 keys with their positions as u32 values, and argsorts of rows with i64 positions. IN_CAPACITY
   sorts keys whose length is on the device, in a capacity of `parameter`. */
#include "sorts.h"

#include "../checks.h"
#include "../data.h"
#include "../order.h"
#include "../peers.h"

#ifdef HAS_HIGHWAY
#define WITH_HIGHWAY(peer, otherwise) peer
#else
#define WITH_HIGHWAY(peer, otherwise) otherwise
#endif

#define PATTERN(name, pattern, distribution, type, length, alone)                                             \
  {                                                                                                           \
    name pattern, KEYS, type, 1, length, 1, .least_ratio = 1 / 1.5, .values = distribution, .baseline = name, \
                                            .one_thread = alone                                               \
  }
#define PATTERNS(name, ...)                                                                             \
  PATTERN(name, " rising", RISING, __VA_ARGS__), PATTERN(name, " falling", FALLING, __VA_ARGS__),       \
      PATTERN(name, " equal", EQUAL, __VA_ARGS__), PATTERN(name, " 2 values", TWO_VALUES, __VA_ARGS__), \
      PATTERN(name, " 16 values", SIXTEEN_VALUES, __VA_ARGS__)

static const bench_case gpu_cases[] = {
    {"sort keys 2^16", KEYS, SB_U32, 1, P2(16), 1, 0, 0, CUB, 1.5},
    {"sort keys 2^20", KEYS, SB_U32, 1, P2(20), 1, 0, 0, CUB, 1.25},
    {"sort keys 2^24", KEYS, SB_U32, 1, P2(24), 1, 0, 0, CUB, 1.35},
    {"sort keys 2^28", KEYS, SB_U32, 1, P2(28), 1, 0, 0, CUB, 1.6},
    {"sort pairs 2^16", PAIRS, SB_U32, 1, P2(16), 1, 0, 0, CUB, 1.5},
    {"sort pairs 2^20", PAIRS, SB_U32, 1, P2(20), 1, 0, 0, CUB, 1.25},
    {"sort pairs 2^28", PAIRS, SB_U32, 1, P2(28), 1, 0, 0, CUB, 1.2},
    {"sort length plain", KEYS, SB_U32, 1, P2(16), 1},
    {"sort length in 2^28", IN_CAPACITY, SB_U32, 1, P2(16), 1, P2(28), .baseline = "sort length plain"},
    {"sort input 2^26", KEYS, SB_U32, 1, P2(26), 1},
    PATTERNS("sort input 2^26", SB_U32, P2(26), false),
    {"sort f32 2^28", KEYS, SB_F32, 1, P2(28), 1, 0, 0, CUB, 1.2, NORMAL},
    {"sort arg (64,131072)", POSITIONS, SB_F32, 64, 131072, 1, .values = NORMAL},
    {"sort arg (1,131072)", POSITIONS, SB_F32, 1, 131072, 1, .values = NORMAL},
    {"sort arg (65536,256)", POSITIONS, SB_F32, 65536, 256, 1, .values = NORMAL},
    {"sort bf16 2^28", KEYS, SB_BF16, 1, P2(28), 1, 0, 0, CUB, 3, NORMAL},
    {"sort arg bf16 (64,131072)", POSITIONS, SB_BF16, 64, 131072, 1, .values = NORMAL},
    {"sort u64 2^27", KEYS, SB_U64, 1, P2(27), 1, 0, 0, CUB, 1.2},
    {"sort u64 below 10^6", KEYS, SB_U64, 1, P2(27), 1, 0, 0, CUB, 2, BELOW_MILLION},
    {NULL},
};

static const bench_case cpu_cases[] = {
    {"sort f32", KEYS, SB_F32, 1, P2(24), 1},
    {"sort f32 1 thread", KEYS, SB_F32, 1, P2(24), 1, .peer = WITH_HIGHWAY(VQSORT, NO_PEER), .one_thread = true},
    {"sort arg f32", POSITIONS, SB_F32, 1, P2(24), 1},
    {"sort arg f32 1 thread", POSITIONS, SB_F32, 1, P2(24), 1, .one_thread = true},
    {"sort i64", KEYS, SB_I64, 1, P2(24), 1},
    {"sort i64 1 thread", KEYS, SB_I64, 1, P2(24), 1, .peer = WITH_HIGHWAY(VQSORT, NO_PEER), .one_thread = true},
    PATTERNS("sort f32", SB_F32, P2(24), false),
    PATTERNS("sort f32 1 thread", SB_F32, P2(24), true),
    {NULL},
};

static void plan(workload *w) {
  int64_t key_bytes = w->input_bytes;
  w->out_bytes = key_bytes;
  switch (w->c->operation) {
    case PAIRS:
      w->side_bytes = key_bytes;
      w->input_bytes = w->out_bytes = 2 * key_bytes;
      break;
    case POSITIONS:
      w->out_bytes = w->in_count * (int64_t)sizeof(int64_t);
      w->input_bytes = 2 * key_bytes + w->out_bytes;
      break;
    case IN_CAPACITY:
      w->side_bytes = sizeof(int64_t);
      w->input_bytes = w->c->parameter * SIZE_OF(w->c->type);
      break;
    default: break;
  }
}

static int64_t number_values(const workload *w, const buffers *host, int64_t begin, int64_t end) {
  (void)w;
  for (int64_t i = begin; i < end; i++) ((uint32_t *)host->side)[i] = (uint32_t)i;
  return 0;
}

static void draw(workload *w, const buffers *host) {
  if (w->c->operation == PAIRS) total_of(w, host, w->c->length, number_values);
  if (w->c->operation == IN_CAPACITY) *(int64_t *)host->side = w->c->length;
}

static sb_status call(sb_context *ctx, const workload *w, const buffers *b) {
  const bench_case *c = w->c;
  const int64_t *shape = c->operation == IN_CAPACITY ? &c->parameter : &c->length, rows[] = {c->outer, c->length};
  sb_tensor in = {b->in, c->type, 1, shape}, out = {b->out, c->type, 1, shape};
  if (c->operation == POSITIONS) {
    return sb_argsort(ctx, &(sb_tensor){b->out, SB_I64, 2, rows}, NULL, &(sb_tensor){b->in, c->type, 2, rows}, 1, 0);
  }
  if (c->operation == PAIRS) {
    sb_tensor values = {b->side, SB_U32, 1, shape}, moved = {values_out(w, b), SB_U32, 1, shape};
    return sb_sort_pairs(ctx, &out, &moved, &in, &values, 0, 0);
  }
  if (c->operation == IN_CAPACITY) in.length = (const int64_t *)b->side;
  return sb_sort(ctx, &out, &in, 0, 0);
}

static bool agrees(const workload *w, const buffers *host) {
  switch (w->c->operation) {
    case PAIRS: return ranking_is_right(w, host, (ranking){host->out, values_out(w, host), SB_U32, w->c->length});
    case POSITIONS: return ranking_is_right(w, host, (ranking){NULL, host->out, SB_I64, w->c->length});
    default: return keys_are_sorted(w, host, NULL);
  }
}

const family sorts_family = {gpu_cases,
                             cpu_cases,
                             MOST_SORT_SCRATCH,
                             plan,
                             draw,
                             call,
                             agrees,
                             WITH_CUDA(sorts_peer),
                             WITH_HIGHWAY(vqsort_peer, NULL),
                             .sorts = true,
                             .checks_all = true};
