/* Partials' bytes, through every function that reads them. An input's last byte says whether to mend the checksum. */
#include <stdlib.h>
#include <string.h>

#include "core/xxh64.h"
#include "fuzz/fuzz.h"
#include "partials/format.h"
#include "reference/number.h"
#include "support/bytes.h"
#include "support/operators.h"

enum { MOST_LINES = 256 };
static sb_context *ctx;

/* The second word of each line. */
static void seed_partials(void) {
  size_t size = 0;
  char *text = read_file(TESTS_SOURCE_FOLDER "/partials/version1.txt", &size);
  CHECK(text != NULL);
  for (const char *line = text; *line; line = strchr(line, '\n') + 1) {
    uint8_t bytes[512];
    size_t count = 0;
    for (const char *hex = strchr(line, ' ') + 1; *hex != ' '; hex += 2) {
      bytes[count++] = (uint8_t)strtol((char[]){hex[0], hex[1], 0}, NULL, 16);
    }
    bytes[count] = 1;
    add_seed(bytes, count + 1);
  }
  free(text);
  own_op(PLUS);
  CHECK_OK(sb_open(&ctx, "cpu"));
}

static sb_partial mended(const void *data, size_t size) {
  char *bytes = exact_copy(data, size);
  if (size >= AT_SHAPE) {
    memcpy(bytes + AT_SIZE, &size, sizeof size);
    memcpy(bytes + AT_CHECKSUM, &(uint64_t){xxh64(bytes + AT_VERSION, size - AT_VERSION)}, sizeof(uint64_t));
  }
  return (sb_partial){bytes, size, bytes};
}

/* With the same values for the range that follows, if that has as many. */
static void merge_with_next(const sb_partial *p, const sb_partial_info *info) {
  uint64_t range[2] = {(uint64_t)info->end, 2 * (uint64_t)info->end - (uint64_t)info->begin};
  char *bytes = exact_copy(p->data, p->size);
  memcpy(bytes + AT_BEGIN, range, sizeof range);
  sb_partial next = mended(bytes, p->size), both = {0};
  sb_partial_info merged;
  sb_status status = sb_partial_merge(ctx, &both, p, &next);
  check_status(status, "sb_partial_merge");
  if (status == SB_OK) CHECK(sb_partial_inspect(&merged, &both) == SB_OK && merged.end == (int64_t)range[1]);
  sb_partial_release(&next);
  sb_partial_release(&both);
  free(bytes);
}

static void finish_and_scan(const sb_partial *p, const sb_partial_info *info) {
  double lines = 1;
  for (int a = 0; a < info->rank; a++) lines *= (double)(info->shape[a] ? info->shape[a] : 1);
  if (lines > MOST_LINES || info->rank == 64) return;
  void *data = zeroed(3 * (size_t)lines, (size_t)bytes_of(info->dtype));
  check_status(sb_partial_finish(ctx, &(sb_tensor){data, info->dtype, info->rank, info->shape}, p),
               "sb_partial_finish");
  int64_t shape[64] = {3};
  memcpy(shape + 1, info->shape, (size_t)info->rank * sizeof *shape);
  sb_tensor slice = {data, info->dtype, info->rank + 1, shape};
  check_status(sb_partial_scan(ctx, &slice, &slice, 0, info->op, info->flags, p, NULL), "sb_partial_scan");
  free(data);
}

static void read_partial(const uint8_t *data, size_t size) {
  bool mends = size && data[--size] % 8;
  sb_partial p = mended(data, size);
  if (!mends) memcpy(p.owned, data, size);
  sb_partial_info info;
  sb_status status = sb_partial_inspect(&info, &p);
  check_status(status, "sb_partial_inspect");
  if (status == SB_OK) {
    CHECK(info.begin >= 0 && info.begin <= info.end && info.rank >= 0 && info.rank <= 64);
    merge_with_next(&p, &info);
    finish_and_scan(&p, &info);
  }
  sb_partial_release(&p);
}

const fuzz_target partial_target = {"partial", seed_partials, read_partial};
