/* The scratch that the manual allows a sort or a top-k, on the CPU or on the GPU that the arguments describe. Nothing
   runs, so sizes can pass any real memory. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/dtype.h"
#include "support/check.h"
#include "support/random.h"
#include "toolchain/dry_driver.h"
#include "toolchain/imagined.h"

typedef struct account {
  sb_context *ctx;
  int calls;
} account;

enum { SPACED_IN = 1, SPACED_OUT = 2, HAS_LENGTH = 4, LAYOUTS = 8 };

/* A `moved` of 0 is none. */
typedef struct variant {
  sb_dtype keys, moved;
  enum { APART, IN_PLACE, NO_KEYS_OUT, FORMS } form;
  int layout;
} variant;

typedef struct matrix {
  sb_tensor tensor;
  int64_t shape[2], strides[2];
} matrix;

static int moved_bytes(variant v) { return v.moved ? (int)dtype_size(v.moved) : 0; }
static bool has_positions(variant v) { return v.moved == SB_I32 || v.moved == SB_I64; }

/* One row is a vector. A spaced matrix uses every other element, or with an odd number of rows, is transposed. */
static sb_tensor *imagine_rows(matrix *m, sb_dtype type, int64_t rows, int64_t length, bool is_spaced) {
  const int skipped = rows == 1;
  *m = (matrix){.shape = {rows, length}, .strides = {length << is_spaced, 1 << is_spaced}};
  if (is_spaced && rows > 1 && rows % 2) m->strides[0] = 1, m->strides[1] = rows;
  imagine_dense(&m->tensor, type, 2 - skipped, m->shape + skipped)->strides = m->strides + skipped;
  return &m->tensor;
}
#define ROWS_OF(type, rows, length, is_spaced) imagine_rows(&(matrix){0}, type, rows, length, is_spaced)

/* Of the call just made, which had rows x length keys, and `part` segments or k. */
static void check_peak(account *a, const char *name, variant v, int key_copies, const int64_t *shape, int64_t part) {
  int64_t copies = shape[0] * shape[1] * (key_copies * dtype_size(v.keys) + moved_bytes(v));
  size_t promised = (size_t)(copies * 115 / 100) + (2 << 20);
  size_t peak = sb_scratch_bytes(a->ctx);
  if (peak > promised) {
    STOP("%s of %" PRId64 " x %" PRId64 " keys of %d bytes with %d more, form %d, layout %d and part %" PRId64
         ": %zu bytes of scratch, but only %zu are promised",
         name, shape[0], shape[1], (int)dtype_size(v.keys), moved_bytes(v), (int)v.form, v.layout, part, peak,
         promised);
  }
  a->calls += peak > 0;
}

/* With `parts`, which are segments, there is one row. */
static void check_sort(account *a, variant v, const int64_t *shape, int64_t parts) {
  sb_context *ctx = a->ctx;
  const int64_t rows = shape[0], length = shape[1];
  sb_tensor *keys = ROWS_OF(v.keys, rows, length, v.layout & SPACED_IN), *offsets = DENSE_OF(SB_I64, parts + 1);
  const sb_tensor *sorted = ROWS_OF(v.keys, rows, length, v.layout & SPACED_OUT);
  const sb_tensor *moved = ROWS_OF(v.moved, rows, length, v.layout & SPACED_OUT);
  const sb_tensor *values = v.form == IN_PLACE ? moved : ROWS_OF(v.moved, rows, length, v.layout & SPACED_IN);
  const sb_tensor *out = v.form == APART ? sorted : v.form == IN_PLACE ? keys : NULL;
  if (v.layout & HAS_LENGTH) with_length(keys);
  if (!v.moved) {
    CHECK_OK(parts ? sb_segment_sort(ctx, out, keys, offsets, 0) : sb_sort(ctx, out, keys, -1, 0));
  } else if (has_positions(v)) {
    CHECK_OK(parts ? sb_segment_argsort(ctx, moved, out, keys, offsets, 0) : sb_argsort(ctx, moved, out, keys, -1, 0));
  } else {
    CHECK_OK(parts ? sb_segment_sort_pairs(ctx, out, moved, keys, values, offsets, 0)
                   : sb_sort_pairs(ctx, out, moved, keys, values, -1, 0));
  }
  check_peak(a, "a sort", v, out ? 1 : 2, shape, parts);
}

static void check_top_k(account *a, variant v, const int64_t *shape) {
  enum { STEPS = 16 };
  const int64_t rows = shape[0], length = shape[1], odd[] = {1, 50, 1024, 2048, 2049, length - 1};
  for (int i = 0; i < STEPS + COUNT_OF(odd); i++) {
    int64_t k = i < STEPS ? length * (i + 1) / STEPS : odd[i - STEPS];
    if (k > length) continue;
    CHECK_OK(sb_top_k(a->ctx, v.form == APART ? ROWS_OF(v.keys, rows, k, v.layout & SPACED_OUT) : NULL,
                      v.moved ? ROWS_OF(v.moved, rows, k, v.layout & SPACED_OUT) : NULL,
                      ROWS_OF(v.keys, rows, length, v.layout & SPACED_IN), -1, 0));
    check_peak(a, "top-k", v, 2, shape, k);
  }
}

/* Lines just too long for each method, or for a whole number of tiles, have the most tables for their keys. */
static void check_count(account *a, variant v, int64_t count) {
  const int64_t lengths[] = {65, 513, 4097, 8193, 15361, 16385, 21505, 25601, 32769, 44033, 1 << 20, count / 2, count};
  for (int i = 0; i < COUNT_OF(lengths); i++) {
    const int64_t length = lengths[i], shape[] = {count / length, length};
    bool is_narrow = v.moved == SB_I32;
    if (length > count || (is_narrow && length > INT32_MAX)) continue;
    check_sort(a, v, shape, 0);
    if (!is_narrow || count <= INT32_MAX) check_sort(a, v, (int64_t[]){1, count}, count / length);
    if (v.form != IN_PLACE && !(v.layout & HAS_LENGTH) && (!v.moved || has_positions(v))) check_top_k(a, v, shape);
  }
}

/* Each variant takes every `step`-th size, from a first one that the dice choose. */
static void check_variant(account *a, variant v, int step, dice *d) {
  static const int eighths[] = {8, 9, 12};
  for (int64_t i = below(d, step); (1ll << 18 << i / 3) <= PAST_32_BITS; i += step) {
    check_count(a, v, (int64_t)eighths[i % 3] << 15 << i / 3);
  }
}

/* Arguments: a step from 1, which takes all sizes, to 48; then for a GPU its architecture and its lanes. */
int main(int count, char **words) {
  static const sb_dtype keys[] = {SB_U8, SB_BF16, SB_F32, SB_I64};
  static const sb_dtype moved[] = {0, SB_U8, SB_F32, SB_F64, SB_I32, SB_I64, SB_BYTES(3), SB_BYTES(6), SB_BYTES(12)};
  CHECK(count == 2 || count == 4);
  const int step = (int)strtol(words[1], NULL, 10);
  account a = {count == 4 ? open_dry_device(words[2], (int)strtol(words[3], NULL, 10), NULL) : NULL};
  if (!a.ctx) CHECK_OK(sb_open(&a.ctx, "cpu"));
  if (count == 2) CHECK_OK(sb_set_threads(a.ctx, 16));
  CHECK_OK(sb_set_dry_run(a.ctx, 1));
  dice d = dice_of(1, 0);
  for (int i = 0; i < COUNT_OF(keys) * COUNT_OF(moved) * FORMS * LAYOUTS; i++) {
    const int rest = i / COUNT_OF(keys) / COUNT_OF(moved);
    variant v = {keys[i % COUNT_OF(keys)], moved[i / COUNT_OF(keys) % COUNT_OF(moved)], rest % FORMS, rest / FORMS};
    if ((!v.moved && v.form == NO_KEYS_OUT) || (count == 2 && v.layout & HAS_LENGTH)) continue; /* the CPU reads it */
    check_variant(&a, v, step, &d);
  }
  sb_close(a.ctx);
  CHECK(a.calls > 0);
  printf("%d calls took scratch, and none too much\n", a.calls);
  return 0;
}
