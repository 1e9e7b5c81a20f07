#include "data.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "element/convert.h"
#include "team.h"

typedef struct input {
  char *data;
  sb_dtype type;
  distribution values;
  int64_t count;
} input;

int64_t random_zipf(int64_t i, int64_t values) {
  return (int64_t)exp((1 - random_fraction(i)) * log((double)values + 1)) - 1;
}

static bool is_monotonic(distribution values) { return values == RISING || values == FALLING; }

static uint64_t draw_bits(const input *in, int64_t i) {
  uint64_t bits = random_bits(i);
  switch (in->values) {
    case EQUAL: return random_bits(0);
    case TWO_VALUES: return random_bits((int64_t)(bits % 2));
    case SIXTEEN_VALUES: return random_bits((int64_t)(bits % 16));
    case BELOW_MILLION: return bits % 1000000;
    case BELOW_2_20: return bits % P2(20);
    case RISING:
    case FALLING: {
      uint64_t step = UINT64_MAX / (uint64_t)in->count;
      return (uint64_t)(in->values == RISING ? i : in->count - 1 - i) * step + bits % step;
    }
    default: return bits;
  }
}

static double draw_float(const input *in, int64_t i) {
  uint64_t bits = draw_bits(in, i);
  if (in->values == ZIPF) return (double)random_zipf(i, ZIPF_VALUES) / ZIPF_VALUES;
  if (is_monotonic(in->values)) bits ^= (uint64_t)1 << 63;
  if (in->values != NORMAL) return (double)(int64_t)bits * 0x1p-63;
  float radius = sqrtf(-2 * logf((float)((bits >> 40) + 1) * 0x1p-24f)); /* Box and Muller */
  return radius * cosf((float)(bits & 0xffffff) * (float)(M_PI * 0x1p-24));
}

static bool starts_run(int64_t i) { return i == 0 || random_bits(i) % 16 == 0; }

static void draw_floats(void *shared, int64_t begin, int64_t end) {
  const input in = *(input *)shared;
  for (int64_t i = begin; i < end; i++) {
    double x = draw_float(&in, i);
    switch (in.type) {
      case SB_F64: ((double *)in.data)[i] = x; break;
      case SB_F32: ((float *)in.data)[i] = (float)x; break;
      case SB_F16: ((uint16_t *)in.data)[i] = (uint16_t)f16_of_f32((float)x); break;
      default: ((uint16_t *)in.data)[i] = (uint16_t)bf16_of_f32((float)x);
    }
  }
}

static void draw_integers(void *shared, int64_t begin, int64_t end) {
  const input in = *(input *)shared;
  int64_t run_start = begin;
  while (!starts_run(run_start)) run_start--;
  for (int64_t i = begin; i < end; i++) {
    uint64_t x = draw_bits(&in, i);
    if (is_monotonic(in.values)) x >>= 64 - 8 * SIZE_OF(in.type);
    if (in.values == ZIPF) x = (uint64_t)random_zipf(i, ZIPF_VALUES);
    if (in.values == RUNS_OF_16) {
      if (starts_run(i)) run_start = i;
      x = random_bits(run_start) >> 32;
    }
    switch (SIZE_OF(in.type)) {
      case 8: ((uint64_t *)in.data)[i] = x; break;
      case 4: ((uint32_t *)in.data)[i] = (uint32_t)x; break;
      case 2: ((uint16_t *)in.data)[i] = (uint16_t)x; break;
      default: ((uint8_t *)in.data)[i] = (uint8_t)x;
    }
  }
}

void draw_input(char *in, sb_dtype type, distribution values, int64_t count) {
  share_out(count, IS_FLOAT(type) ? draw_floats : draw_integers, &(input){in, type, values, count});
}

bool make_input(char *in, sb_dtype type, distribution values, int64_t count) {
  static input held;
  bool is_enough = is_monotonic(values) ? count == held.count : count <= held.count;
  if (type == held.type && values == held.values && is_enough) return false;
  held = (input){in, type, values, count};
  draw_input(in, type, values, count);
  return true;
}
