#include "partials/format.h"

#include <stdlib.h>
#include <string.h>

#include "reference/lines.h"
#include "support/check.h"
#include "support/operators.h"

static const uint8_t magic[8] = {0x89, 0x73, 0x62, 0x70, 0x61, 0x72, 0x74, 0x0a};

uint64_t get_field(const void *bytes, int at, int size) {
  uint64_t value = 0;
  while (size--) value = value << 8 | ((const uint8_t *)bytes)[at + size];
  return value;
}

void put_field(void *bytes, int at, int size, uint64_t value) {
  for (int i = 0; i < size; i++) ((uint8_t *)bytes)[at + i] = (uint8_t)(value >> 8 * i);
}

static const uint64_t primes[] = {11400714785074694791u, 14029467366897019727u, 1609587929392839161u,
                                  9650029242287828579u, 2870177450012600261u};

static uint64_t turned(uint64_t x, int bits) { return x << bits | x >> (64 - bits); }
static uint64_t mixed(uint64_t lane, uint64_t word) { return turned(lane + word * primes[1], 31) * primes[0]; }

uint64_t plain_xxh64(const void *data, size_t size) {
  static const int turns[] = {1, 7, 12, 18};
  const uint8_t *at = data;
  uint64_t lanes[] = {primes[0] + primes[1], primes[1], 0, 0 - primes[0]}, hash = size < 32 ? primes[4] : 0;
  for (size_t i = 0; i < size / 32 * 4; i++, at += 8) lanes[i % 4] = mixed(lanes[i % 4], get_field(at, 0, 8));
  for (int i = 0; size >= 32 && i < 4; i++) hash += turned(lanes[i], turns[i]);
  for (int i = 0; size >= 32 && i < 4; i++) hash = (hash ^ mixed(0, lanes[i])) * primes[0] + primes[3];
  hash += size;
  for (size_t i = 0; i < size % 32 / 8; i++, at += 8) {
    hash = turned(hash ^ mixed(0, get_field(at, 0, 8)), 27) * primes[0] + primes[3];
  }
  if (size & 4) hash = turned(hash ^ get_field(at, 0, 4) * primes[0], 23) * primes[1] + primes[2];
  for (size_t i = 0; i < size % 4; i++) hash = turned(hash ^ at[(size & 4) + i] * primes[4], 11) * primes[0];
  hash = (hash ^ hash >> 33) * primes[1];
  hash = (hash ^ hash >> 29) * primes[2];
  return hash ^ hash >> 32;
}

void mend(void *bytes, size_t size) {
  if (size >= AT_VERSION) put_field(bytes, AT_CHECKSUM, 8, plain_xxh64((char *)bytes + AT_VERSION, size - AT_VERSION));
}

static int cut_axis_in(const content *c) { return __builtin_ctzll(c->axes); }

/* Of the kept axes, or of the reduced ones but the first. Exact as far as it may be large. */
static long double product_of(const content *c, bool reduced) {
  long double product = 1;
  for (int a = 0; a < c->shape.rank; a++) {
    if ((c->axes >> a & 1) == reduced && a != cut_axis_in(c)) product *= c->shape.lengths[a];
  }
  return product;
}

static int descend(uint64_t first, uint64_t size, uint64_t begin, uint64_t end, int64_t *bounds) {
  if (first >= end || first + size <= begin) return 0;
  if (first >= begin && first + size <= end) {
    bounds[1] = (int64_t)(first + size);
    return 1;
  }
  int count = descend(first, size / 2, begin, end, bounds);
  return count + descend(first + size / 2, size / 2, begin, end, bounds + count);
}

/* The elements at which the subtrees begin, and the last ends. Returns the number of subtrees. */
static int subtree_bounds(const content *c, int64_t bounds[128]) {
  int64_t width = (int64_t)product_of(c, true);
  bounds[0] = c->begin * width;
  bounds[1] = c->end * width;
  if (bounds[0] == bounds[1]) return 0;
  if (c->op == 3 || c->op == 4 || (c->op && c->type <= 9)) return 1;
  return descend(0, (uint64_t)1 << 63, (uint64_t)bounds[0], (uint64_t)bounds[1], bounds);
}

static bool has_good_operator(const content *c) {
  bool is_number = c->type >= 1 && c->type <= 15;
  if (!c->op) return is_number || (c->type > 0x10000 && c->type <= 0x10020);
  if (c->hash || !is_number) return false;
  if (c->op == 3 || c->op == 4) return c->type <= 13;
  if (c->op >= 6 && c->op <= 8) return c->type <= 9;
  return c->op == 1 || c->op == 2 || (c->op == 9 && c->type >= 10 && c->type <= 13);
}

static bool has_good_sizes(const content *c) {
  if (!c->axes || (c->shape.rank < 64 && c->axes >> c->shape.rank) || c->shape.lengths[cut_axis_in(c)]) return false;
  for (int a = 0; a < c->shape.rank; a++) {
    if (c->shape.lengths[a] < 0) return false;
  }
  long double row = product_of(c, false) * bytes_of(accumulator_type(c->type)), width = product_of(c, true);
  if (c->begin < 0 || c->end < c->begin || row > 0x1p60 || width > 0x1p60 || c->end * width >= 0x1p63) return false;
  int64_t bounds[128];
  return row * subtree_bounds(c, bounds) == c->value_bytes;
}

bool read_content(const sb_partial *p, content *c) {
  const uint8_t *b = p->data;
  if (p->size < AT_SHAPE || memcmp(b, magic, 8) != 0 || get_field(b, AT_VERSION, 4) != 1) return false;
  if (get_field(b, AT_SIZE, 8) != p->size || get_field(b, AT_DIRECTION, 2) > 1) return false;
  if (get_field(b, AT_CHECKSUM, 8) != plain_xxh64(b + AT_VERSION, p->size - AT_VERSION)) return false;
  size_t rank = get_field(b, AT_RANK, 2), start = AT_SHAPE + 8 * rank;
  if (rank > 64 || start > p->size) return false;
  *c = (content){.reversed = get_field(b, AT_DIRECTION, 2),
                 .op = (int)get_field(b, AT_OP, 4),
                 .type = (int)get_field(b, AT_TYPE, 4),
                 .hash = get_field(b, AT_HASH, 8),
                 .axes = get_field(b, AT_AXES, 8),
                 .begin = (int64_t)get_field(b, AT_BEGIN, 8),
                 .end = (int64_t)get_field(b, AT_END, 8),
                 .values = b + start,
                 .value_bytes = p->size - start};
  for (int a = 0; a < (int)rank; a++) append_axis(&c->shape, (int64_t)get_field(b, AT_SHAPE + 8 * a, 8));
  return has_good_operator(c) && has_good_sizes(c);
}

sb_partial write_content(const content *c) {
  size_t start = AT_SHAPE + 8 * (size_t)c->shape.rank, size = start + c->value_bytes;
  uint8_t *b = memcpy(zeroed(size, 1), magic, 8);
  put_field(b, AT_VERSION, 4, 1);
  put_field(b, AT_DIRECTION, 2, c->reversed);
  put_field(b, AT_RANK, 2, (uint64_t)c->shape.rank);
  put_field(b, AT_SIZE, 8, size);
  put_field(b, AT_OP, 4, (uint64_t)c->op);
  put_field(b, AT_TYPE, 4, (uint64_t)c->type);
  put_field(b, AT_HASH, 8, c->hash);
  put_field(b, AT_BEGIN, 8, (uint64_t)c->begin);
  put_field(b, AT_END, 8, (uint64_t)c->end);
  put_field(b, AT_AXES, 8, c->axes);
  for (int a = 0; a < c->shape.rank; a++) put_field(b, AT_SHAPE + 8 * a, 8, (uint64_t)c->shape.lengths[a]);
  if (c->value_bytes) memcpy(b + start, c->values, c->value_bytes);
  mend(b, size);
  return (sb_partial){b, size, b};
}

uint64_t hash_of(sb_op op, sb_dtype type) {
  sb_context *ctx = NULL;
  sb_partial p = {0};
  CHECK_OK(sb_open(&ctx, "cpu"));
  CHECK_OK(sb_partial_reduce(ctx, &p, type, &(sb_tensor){NULL, type, 1, &(int64_t){0}}, NULL, -1, 0, op, 0));
  uint64_t hash = get_field(p.data, AT_HASH, 8);
  sb_partial_release(&p);
  sb_close(ctx);
  return hash;
}

sb_partial expected_partial(const call *c, const array *slice, sb_dtype type, int64_t position, bool reversed) {
  content made = {reversed, is_own_op(c->op) ? 0 : c->op, type, .begin = position, .shape = slice->shape};
  if (!made.op) made.hash = hash_of(c->op, type);
  for (int a = 0; a < slice->shape.rank; a++) made.axes |= (uint64_t)reduces_axis(c, slice->shape.rank, a) << a;
  made.end = position + made.shape.lengths[cut_axis_in(&made)];
  made.shape.lengths[cut_axis_in(&made)] = 0;

  int64_t bounds[128];
  by_lines in = split_lines(c, slice);
  array rows = dense_array(accumulator_type(type), SHAPE(subtree_bounds(&made, bounds), in.count));
  give_buffer(&rows, 0, 0);
  for (int64_t i = 0; i < count_of(&rows.shape); i++) {
    const int64_t *bound = &bounds[i / in.count];
    int64_t skipped = bound[0] - bounds[0], first = i % in.count * in.length;
    line stretch = {&in.array, first + (reversed ? in.length - 1 - skipped : skipped), reversed ? -1 : 1,
                    bound[1] - bound[0]};
    reduce_line(&rows, i, stretch, c->op);
  }
  made.values = rows.buffer->host;
  made.value_bytes = rows.buffer->size;
  sb_partial p = write_content(&made);
  free_array(&rows);
  return p;
}
