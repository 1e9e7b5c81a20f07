#include "big/blocks.h"

#include <stdlib.h>

sb_context *ctx;
uint8_t *large, *small;

uint8_t *allocate(int64_t bytes) {
  void *data = NULL;
  sb_status status = sb_alloc(ctx, &data, (size_t)bytes);
  if (status == SB_ERROR_MEMORY) skip_test("%s", sb_last_error());
  CHECK_OK(status);
  return data;
}

void poke(uint8_t *at, uint8_t value) { CHECK_OK(sb_upload(ctx, at, &value, 1)); }

int64_t peek(const uint8_t *at, size_t bytes) {
  int64_t value = 0;
  CHECK_OK(sb_download(ctx, &value, at, bytes));
  return value;
}

void begin(const target *t, int64_t bytes, uint8_t value) {
  ctx = open_target(t);
  large = allocate(bytes + 1);
  small = allocate(SMALL);
  poke(large + bytes, GUARD);
  CHECK_OK(sb_fill(ctx, LINE(large, SB_U8, bytes), &value));
}

void check_run(const uint8_t *at, int64_t bytes, int first, int step) {
  uint8_t *got = zeroed(PIECE, 1), *expected = zeroed(PIECE, 1);
  for (int64_t i = 0; i < PIECE && i < bytes; i++) expected[i] = (uint8_t)(first + i * step);
  for (int64_t done = 0; done < bytes; done += PIECE) {
    size_t size = (size_t)(bytes - done < PIECE ? bytes - done : PIECE);
    CHECK_OK(sb_download(ctx, got, at + done, size));
    if (memcmp(got, expected, size) == 0) continue;
    int64_t i = 0;
    while (got[i] == expected[i]) i++;
    STOP("byte %lld of a run is %d, not %d", (long long)(done + i), got[i], expected[i]);
  }
  free(got);
  free(expected);
}

void check_marked(const uint8_t *at, int64_t count, int value, int last) {
  check_run(at, count - 1, value, 0);
  CHECK_EQUAL(peek(at + count - 1, 2), last | GUARD << 8);
}
