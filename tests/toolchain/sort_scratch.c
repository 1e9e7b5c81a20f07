/* The scratch that the manual allows a sort or a top-k on an H100. Nothing runs, so sizes can pass any real memory. */
#include <inttypes.h>
#include <stdio.h>

#include "element/types.h"
#include "support/check.h"
#include "support/random.h"
#include "toolchain/dry_driver.h"
#include "toolchain/imagined.h"

typedef struct account {
  const sb_context *ctx;
  int calls;
} account;

/* A `moved` of 0 is none. */
typedef struct variant {
  sb_dtype keys, moved;
  enum { APART, IN_PLACE, NO_KEYS_OUT, FORMS } form;
} variant;

static int moved_bytes(variant v) { return v.moved ? SIZE_OF(v.moved) : 0; }
static bool has_positions(variant v) { return v.moved == SB_I32 || v.moved == SB_I64; }

/* Of the call just made, which had rows x length keys, and `part` segments or k. */
static void check_peak(account *a, const char *name, variant v, int key_copies, const int64_t *shape, int64_t part) {
  int64_t copies = shape[0] * shape[1] * (key_copies * SIZE_OF(v.keys) + moved_bytes(v));
  size_t promised = (size_t)(copies * 115 / 100) + (2 << 20);
  size_t peak = sb_scratch_bytes(a->ctx);
  if (peak > promised) {
    STOP("%s of %" PRId64 " x %" PRId64 " keys of %d bytes with %d more, form %d and part %" PRId64
         ": %zu bytes of scratch, but only %zu are promised",
         name, shape[0], shape[1], (int)SIZE_OF(v.keys), moved_bytes(v), (int)v.form, part, peak, promised);
  }
  a->calls += peak > 0;
}

/* With `parts`, which are segments, there is one row. */
static void check_sort(sb_context *ctx, account *a, variant v, const int64_t *shape, int64_t parts) {
  int rank = parts ? 1 : 2;
  sb_tensor keys, sorted, values, moved, *offsets = DENSE_OF(SB_I64, parts + 1);
  imagine_dense(&keys, v.keys, rank, shape + 2 - rank);
  imagine_dense(&sorted, v.keys, rank, keys.shape);
  imagine_dense(&values, v.moved, rank, keys.shape);
  imagine_dense(&moved, v.moved, rank, keys.shape);
  const sb_tensor *out = v.form == APART ? &sorted : v.form == IN_PLACE ? &keys : NULL;
  if (!v.moved) {
    CHECK_OK(parts ? sb_segment_sort(ctx, out, &keys, offsets, 0) : sb_sort(ctx, out, &keys, 1, 0));
  } else if (has_positions(v)) {
    CHECK_OK(parts ? sb_segment_argsort(ctx, &moved, out, &keys, offsets, 0)
                   : sb_argsort(ctx, &moved, out, &keys, 1, 0));
  } else {
    CHECK_OK(parts ? sb_segment_sort_pairs(ctx, out, &moved, &keys, &values, offsets, 0)
                   : sb_sort_pairs(ctx, out, &moved, &keys, &values, 1, 0));
  }
  check_peak(a, "a sort", v, out ? 1 : 2, shape, parts);
}

static void check_top_k(sb_context *ctx, account *a, variant v, const int64_t *shape) {
  enum { STEPS = 16 };
  const int64_t rows = shape[0], length = shape[1], odd[] = {1, 50, 2048, 2049, length - 1};
  for (int i = 0; i < STEPS + COUNT_OF(odd); i++) {
    int64_t k = i < STEPS ? length * (i + 1) / STEPS : odd[i - STEPS];
    if (k > length) continue;
    CHECK_OK(sb_top_k(ctx, v.form == APART ? DENSE_OF(v.keys, rows, k) : NULL,
                      v.moved ? DENSE_OF(v.moved, rows, k) : NULL, DENSE_OF(v.keys, rows, length), 1, 0));
    check_peak(a, "top-k", v, 2, shape, k);
  }
}

/* Lines just too long for each method, or for a whole number of tiles, have the most tables for their keys. */
static void check_count(sb_context *ctx, account *a, variant v, int64_t count) {
  const int64_t lengths[] = {65, 513, 4097, 8193, 15361, 16385, 21505, 25601, 44033, 1 << 20, count / 2, count};
  for (int i = 0; i < COUNT_OF(lengths); i++) {
    const int64_t length = lengths[i], shape[] = {count / length, length};
    bool is_narrow = v.moved == SB_I32;
    if (length > count || (is_narrow && length > INT32_MAX)) continue;
    check_sort(ctx, a, v, shape, 0);
    if (!is_narrow || count <= INT32_MAX) check_sort(ctx, a, v, (int64_t[]){1, count}, count / length);
    if (v.form != IN_PLACE && (!v.moved || has_positions(v))) check_top_k(ctx, a, v, shape);
  }
}

int main(void) {
  static const sb_dtype keys[] = {SB_U8, SB_BF16, SB_F32, SB_I64}, moved[] = {0, SB_U8, SB_F32, SB_F64, SB_I32, SB_I64};
  sb_context *ctx = open_dry_device("sm_90", 32, NULL);
  account a = {ctx};
  for (int i = 0; i < COUNT_OF(keys) * COUNT_OF(moved) * FORMS; i++) {
    variant v = {keys[i % COUNT_OF(keys)], moved[i / COUNT_OF(keys) % COUNT_OF(moved)],
                 i / COUNT_OF(keys) / COUNT_OF(moved)};
    if (!v.moved && v.form == NO_KEYS_OUT) continue;
    for (int64_t power = 1 << 18; power <= PAST_32_BITS; power *= 2) {
      check_count(ctx, &a, v, power);
      check_count(ctx, &a, v, power + power / 8);
      check_count(ctx, &a, v, power + power / 2);
    }
  }
  sb_close(ctx);
  CHECK(a.calls > 0);
  printf("%d calls took scratch, and none too much\n", a.calls);
  return 0;
}
