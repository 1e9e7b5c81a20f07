/* Checks a table of digests, whose format digests.py gives, on one target or on the C reference. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/dtype.h"
#include "reference/number.h"
#include "support/bytes.h"
#include "support/call.h"
#include "support/check.h"
#include "support/random.h"
#include "support/target.h"

enum { OPERATION, VARIANT, IN_TYPE, OUT_TYPE, DATA, IN_SHAPE, AXES, EXTRA, DIGEST, COLUMNS };
enum { WIDE, UNIT, FEW, BITS };

/* The place of `word` among `words`, which end with NULL. */
static int choice(const char *word, const char *const *words) {
  for (int i = 0; words[i]; i++) {
    if (strcmp(word, words[i]) == 0) return i;
  }
  STOP("the table has the unknown word \"%s\"", word);
}
#define CHOICE(word, ...) choice(word, (const char *const[]){__VA_ARGS__, NULL})

static sb_dtype parse_type(const char *word) {
  for (sb_dtype type = SB_BOOL; type <= SB_C128; type++) {
    if (strcmp(word, dtype_text(type).text) == 0) return type;
  }
  STOP("the table has the unknown type \"%s\"", word);
}

/* "3,1000", or "-" for none. */
static extents parse_numbers(char *word) {
  extents numbers = SCALAR;
  for (; *word && *word != '-'; word += *word == ',') append_axis(&numbers, strtoll(word, &word, 10));
  return numbers;
}

static uint64_t scramble(int64_t i, int64_t stream) {
  uint64_t u = (uint64_t)(i + 1 + (stream << 32)) * 0x9e3779b97f4a7c15u;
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

static void add_input(call *c, char **row, extents shape) {
  int64_t stream = c->count - IN;
  const array *a = add_dense(c, parse_type(row[IN_TYPE]), shape);
  int data = CHOICE(row[DATA], "wide", "unit", "few", "bits"), parts = is_complex_type(a->type) ? 2 : 1;
  sb_dtype part = part_type(a->type);
  for (int64_t i = 0; i < parts * count_of(&shape); i++) {
    generate_part(part, a->buffer->host + i * bytes_of(part), data, scramble(i, stream), i % parts);
  }
}

static void add_indices(call *c, extents shape, int64_t rows) {
  const array *a = add_dense(c, SB_I64, shape);
  for (int64_t i = 0; i < count_of(&shape); i++) {
    set_number(a, i, (int64_t)(scramble(i, 1) >> 32) % (rows + 4) - 2);
  }
}

static extents result_shape(const call *c, const extents *in, const extents *extra) {
  if (c->operation == FILL) return *extra;
  extents out = SCALAR;
  for (int a = 0; a < in->rank; a++) {
    if (c->operation == GATHER && a == c->axis) {
      for (int i = c->batch_dims; i < extra->rank; i++) append_axis(&out, extra->lengths[i]);
    } else if (!reduces_axis(c, in->rank, a)) {
      append_axis(&out, in->lengths[a] + (a == c->axis && c->flags & SB_INCLUDE_INITIAL));
    }
  }
  return out;
}

static call parse_call(char **row) {
  call c = {.operation = (operation)CHOICE(row[OPERATION], "scan", "reduce", "argmin", "argmax", "add_n", "fill",
                                           "copy", "gather")};
  extents shape = parse_numbers(row[IN_SHAPE]), axes = parse_numbers(row[AXES]), extra = parse_numbers(row[EXTRA]);
  if (c.operation == SCAN || c.operation == REDUCE) c.op = SB_SUM + CHOICE(row[VARIANT], "sum", "prod", "min", "max");
  if (c.operation == SCAN) c.flags = (uint32_t)extra.lengths[0];
  if (c.operation == GATHER) c.mode = (sb_index_mode)CHOICE(row[VARIANT], "error", "zero", "clamp", "wrap");
  if (c.operation == SCAN || c.operation == GATHER) {
    c.axis = (int)axes.lengths[0];
    c.batch_dims = (int)axes.lengths[1];
  } else {
    for (; c.axis_count < axes.rank; c.axis_count++) c.axes[c.axis_count] = (int)axes.lengths[c.axis_count];
  }
  add_dense(&c, parse_type(row[OUT_TYPE]), result_shape(&c, &shape, &extra));
  for (int64_t k = c.operation == ADD_N ? extra.lengths[0] : 1; k > 0; k--) add_input(&c, row, shape);
  if (c.operation == GATHER) add_indices(&c, extra, shape.lengths[c.axis]);
  return c;
}

/* With the reference if there is no context. */
static uint64_t digest_of(sb_context *ctx, const call *c) {
  const array *out = &c->arrays[OUT];
  size_t bytes = (size_t)(count_of(&out->shape) * bytes_of(out->type));
  if (ctx) {
    upload_call(ctx, c);
    CHECK_OK(issue_call(ctx, c));
    CHECK_OK(sb_download(ctx, element_at(out, 0), tensor_of(out).data, bytes));
  } else {
    run_reference(c);
  }
  return hash_bytes(EMPTY_HASH, element_at(out, 0), bytes);
}

static bool check_row(sb_context *ctx, const char *line) {
  char *copy = strdup(line), *rest = NULL, *row[COLUMNS];
  for (int i = 0; i < COLUMNS; i++) {
    row[i] = strtok_r(i ? NULL : copy, " ", &rest);
    if (!row[i]) STOP("\"%s\" has too few columns", line);
  }
  call c = parse_call(row);
  uint64_t digest = digest_of(ctx, &c);
  bool same = digest == strtoull(row[DIGEST], NULL, 16);
  if (!same) printf("%s, but got %016" PRIx64 "\n", line, digest);
  free_call(&c);
  free(copy);
  return same;
}

int main(int count, char **words) {
  if (count < 2 || count > 3) STOP("usage: %s TARGET|reference [TABLE]", words[0]);
  sb_context *ctx = strcmp(words[1], "reference") == 0 ? NULL : open_eager_target(find_target(words[1]));
  const char *path = count > 2 ? words[2] : TESTS_SOURCE_FOLDER "/digests/digests.txt";
  size_t size = 0;
  char *table = read_file(path, &size), *rest = NULL;
  if (!table) STOP("cannot read %s", path);
  int rows = 0, right = 0;
  for (char *line = strtok_r(table, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    if (*line == '#') continue;
    rows++;
    right += check_row(ctx, line);
  }
  printf("%d of %d digests are right on %s\n", right, rows, ctx ? sb_describe(ctx) : "the reference");
  free(table);
  sb_close(ctx);
  return rows && right == rows ? EXIT_SUCCESS : EXIT_FAILURE;
}
