/* Calls on f32 with a length on the device, in a capacity of `length`, beside the same call on a plain tensor. */
#include <stddef.h>

#include "../checks.h"
#include "../data.h"

enum { SCAN, REDUCE, GATHER, SELECT, SEGMENT_SUM, HISTOGRAM };
enum { USED = 1 << 16, SEGMENT_LENGTH = 256, BINS = 256 };

#define PAIR(name, operation)                                                                       \
  {"length " name " plain", operation, SB_F32, 1, USED, 1}, {                                       \
    "length " name " in 2^28", operation, SB_F32, 1, P2(28), 1, .baseline = "length " name " plain" \
  }

static const bench_case gpu_cases[] = {
    PAIR("scan", SCAN),
    PAIR("reduce", REDUCE),
    PAIR("gather", GATHER),
    PAIR("select", SELECT),
    PAIR("segsum", SEGMENT_SUM),
    PAIR("hist", HISTOGRAM),
    {NULL},
};

static const bench_case cpu_cases[] = {{NULL}};

/* The side buffer. Its last member runs on to the capacity. */
typedef struct side {
  int64_t length, segments;
  _Alignas(256) union {
    int32_t indices[USED], offsets[USED / SEGMENT_LENGTH + 1];
    bool mask[USED];
  };
} side;

static void plan(workload *w) {
  w->in_count = USED;
  w->side_bytes = sizeof(side);
  w->out_bytes = 2 * USED * (int64_t)sizeof(float); /* and some that must be left alone */
}

static void draw(workload *w, const buffers *host) {
  side *s = (side *)host->side;
  s->length = USED;
  s->segments = USED / SEGMENT_LENGTH;
  for (int32_t i = 0; i < USED; i++) {
    if (w->c->operation == GATHER) s->indices[i] = (int32_t)(random_bits(~i) % USED);
    if (w->c->operation == SELECT) s->mask[i] = random_bits(~i) % 2;
    if (w->c->operation == SEGMENT_SUM && i <= s->segments) s->offsets[i] = i * SEGMENT_LENGTH;
  }
}

static sb_status call(sb_context *ctx, const workload *w, const buffers *b) {
  side *s = (side *)b->side; /* only for addresses */
  const int64_t *shape = &w->c->length, *length = *shape == USED ? NULL : &s->length,
                segments = *shape / SEGMENT_LENGTH;
  sb_tensor in = {b->in, SB_F32, 1, shape, .length = length}, out = {b->out, SB_F32, 1, shape};
  switch (w->c->operation) {
    case SCAN: return sb_scan(ctx, &out, &in, 0, SB_SUM, 0);
    case REDUCE: return sb_reduce(ctx, &(sb_tensor){b->out, SB_F32}, &in, NULL, -1, SB_SUM);
    case GATHER: {
      sb_tensor indices = {s->indices, SB_I32, 1, shape, .length = length};
      return sb_gather(ctx, &out, &in, &indices, 0, 0, SB_INDEX_ERROR, NULL);
    }
    case SELECT: return sb_select(ctx, &out, b->count, &in, &(sb_tensor){s->mask, SB_BOOL, 1, shape, .length = length});
    case SEGMENT_SUM: {
      sb_tensor offsets = {s->offsets, SB_I32, 1, (int64_t[]){segments + 1}, .length = length ? &s->segments : NULL};
      return sb_segment_reduce(ctx, &(sb_tensor){b->out, SB_F32, 1, &segments}, &in, &offsets, SB_SUM);
    }
    default: return sb_histogram(ctx, &(sb_tensor){b->out, SB_I32, 1, (int64_t[]){BINS}}, &in, NULL, -1, -1, 1, 0);
  }
}

/* Looks at the last result, which needs the whole length. */
static bool agrees(const workload *w, const buffers *host) {
  const side *s = (const side *)host->side;
  const uint32_t *in = (const uint32_t *)host->in, *out = (const uint32_t *)host->out;
  int64_t count = 0;
  switch (w->c->operation) {
    case SCAN: return out[USED - 1] == tree_sum(SB_F32, host->in, 0, 1, USED).low;
    case REDUCE: return out[0] == tree_sum(SB_F32, host->in, 0, 1, USED).low;
    case GATHER: return out[USED - 1] == in[s->indices[USED - 1]];
    case SEGMENT_SUM:
      return out[s->segments - 1] == tree_sum(SB_F32, host->in, USED - SEGMENT_LENGTH, 1, SEGMENT_LENGTH).low;
    case SELECT:
      for (int i = 0; i < USED; i++) count += s->mask[i];
      return *host->count == count;
    default:
      for (int bin = 0; bin < BINS; bin++) count += out[bin];
      return count == USED;
  }
}

const family lengths_family = {gpu_cases, cpu_cases, 0.1, plan, draw, call, agrees};
