#include "digests/inputs.h"

#include <math.h>
#include <string.h>

#include "reference/number.h"
#include "support/check.h"

int choice(const char *word, const char *const *words) {
  for (int i = 0; words[i]; i++) {
    if (strcmp(word, words[i]) == 0) return i;
  }
  STOP("the table has the unknown word \"%s\"", word);
}

/* u, for part i of input k. */
static uint64_t scramble(int64_t i, int64_t k) {
  uint64_t u = (uint64_t)(i + 1 + (k << 32)) * 0x9e3779b97f4a7c15u;
  return (u ^ u >> 32) * 0x9e3779b97f4a7c15u;
}

static void generate_part(sb_dtype type, uint8_t *at, int data, uint64_t u, bool is_imaginary) {
  static const double few[] = {0.0, -0.0, 0.0, -0.0, 0.0,   -0.0,     1,         -1,
                               1,   -1,   2.5, -2.5, 1e-40, INFINITY, -INFINITY, NAN};
  double x = (double)(int64_t)u * 0x1p-63;
  if (data == FEW || (is_float_type(type) && data != BITS)) {
    store_value(type, at, (exact){data == WIDE ? x : data == UNIT ? x / 64 + !is_imaginary : few[u >> 60]});
    return;
  }
  uint64_t bits = type == SB_BOOL ? u >> 62 == 0 : u >> (64 - 8 * bytes_of(type)) | (data == UNIT);
  memcpy(at, &bits, (size_t)bytes_of(type));
}

void generate(call *c, int place, int k, sb_dtype type, int data, extents shape) {
  const array *a = put_dense(c, place, type, shape);
  int parts = is_complex_type(type) ? 2 : 1;
  sb_dtype part = part_type(type);
  for (int64_t i = 0; i < parts * count_of(&shape); i++) {
    generate_part(part, a->buffer->host + a->offset + i * bytes_of(part), data, scramble(i, k), i % parts);
  }
}

void generate_indices(call *c, int place, int k, extents shape, int64_t least, int64_t choices) {
  const array *indices = put_dense(c, place, SB_I64, shape);
  for (int64_t i = 0; i < count_of(&shape); i++)
    set_number(indices, i, least + (int64_t)(scramble(i, k) >> 32) % choices);
}

void generate_offsets(call *c, int place, const row *r) {
  int64_t count = r->extra.lengths[0], longest = r->extra.lengths[1], rows = r->shape.lengths[0], at = 0;
  const array *offsets = put_dense(c, place, SB_I64, SHAPE(count + 1));
  for (int64_t i = 0; i <= count; i++) {
    set_number(offsets, i, i < count && at < rows ? at : rows);
    at += (int64_t)(scramble(i, 1) >> 32) % longest >> scramble(i, 1) % 8;
  }
}
