#include "data.h"

#include <stdatomic.h>
#include <string.h>

#include "element/convert.h"
#include "team.h"

enum { SAMPLES = 16 };

typedef struct job {
  const bench_case *c;
  const buffers *b;
  atomic_bool differs;
} job;

static uint64_t random_bits(int64_t i) {
  uint64_t x = (uint64_t)(i + 1) * 0x9e3779b97f4a7c15u;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
  x = (x ^ x >> 27) * 0x94d049bb133111ebu;
  return x ^ x >> 31;
}

static void draw_input(void *shared, int64_t begin, int64_t end) {
  const job *j = shared;
  char *in = j->b->in;
  for (int64_t i = begin; i < end; i++) {
    uint64_t bits = random_bits(i);
    double x = (double)(int64_t)bits * 0x1p-63;
    switch (j->c->type) {
      case SB_F64: ((double *)in)[i] = x; break;
      case SB_F32: ((float *)in)[i] = (float)x; break;
      case SB_BF16: ((uint16_t *)in)[i] = (uint16_t)bf16_of_f32((float)x); break;
      case SB_I32: ((uint32_t *)in)[i] = (uint32_t)bits; break;
      default: ((uint8_t *)in)[i] = (uint8_t)bits;
    }
  }
}

bool make_input(const bench_case *c, const buffers *b) {
  static sb_dtype held_type;
  static int64_t held_count;
  if (c->type == held_type && input_count(c) <= held_count) return false;
  held_type = c->type;
  held_count = input_count(c);
  share_out(held_count, draw_input, &(job){c, b});
  return true;
}

static void draw_indices(void *shared, int64_t begin, int64_t end) {
  const job *j = shared;
  for (int64_t i = begin; i < end; i++) j->b->indices[i] = (int64_t)(random_bits(~i) % (uint64_t)j->c->length);
}

void make_indices(const bench_case *c, const buffers *b) { share_out(index_count(c), draw_indices, &(job){c, b}); }

static element element_at(sb_dtype type, const char *data, int64_t i) {
  element x = {0, 0};
  switch (SIZE_OF(type)) {
    case 8: x.low = ((const uint64_t *)data)[i]; break;
    case 4: x.low = ((const uint32_t *)data)[i]; break;
    case 2: x.low = ((const uint16_t *)data)[i]; break;
    default: x.low = ((const uint8_t *)data)[i];
  }
  return x;
}

/* A double holds every accumulator exactly. */
static double tree(sb_dtype type, const char *data, int64_t first, int64_t step, int64_t count) {
  if (count == 1) return f64_of(type, element_at(type, data, first));
  int64_t half = (int64_t)1 << (63 - __builtin_clzll((uint64_t)count - 1));
  double sum = tree(type, data, first, step, half) + tree(type, data, first + half * step, step, count - half);
  if (IS_INTEGER(type)) return f64_of(type, element_of((uint64_t)(int64_t)sum & mask_of(type), 0));
  return type == SB_F64 ? sum : (float)sum;
}

static element expected(const bench_case *c, const buffers *b, int64_t i) {
  int64_t column = i % c->inner, row = i / c->inner;
  double sum = FILL_VALUE;
  if (c->operation == GATHER) {
    return element_at(c->type, b->in, (row / c->picks * c->length + b->indices[row]) * c->inner + column);
  }
  if (c->operation == ADD_N) sum = tree(c->type, b->in, i, c->length, c->outer);
  if (c->operation == SUM) sum = tree(c->type, b->in, row * c->length * c->inner + column, c->inner, c->length);
  if (c->operation == SCAN) sum = tree(c->type, b->in, i - row % c->length * c->inner, c->inner, row % c->length + 1);
  return convert(c->type, SB_F64, element_of(bits_of_f64(sum), 0));
}

static void check_samples(void *shared, int64_t begin, int64_t end) {
  job *j = shared;
  int64_t last = output_count(j->c) - 1;
  for (int64_t sample = begin; sample < end; sample++) {
    int64_t i = last * sample / (SAMPLES - 1);
    if (sample && i == last * (sample - 1) / (SAMPLES - 1)) continue;
    if (element_at(j->c->type, j->b->out, i).low != expected(j->c, j->b, i).low) j->differs = true;
  }
}

bool samples_agree(const bench_case *c, const buffers *b) {
  job j = {c, b};
  share_out(SAMPLES, check_samples, &j);
  return !j.differs;
}
