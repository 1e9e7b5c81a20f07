#include "faults/errand.h"

#include <stdlib.h>

errand make_errand(call c) {
  errand e = {c};
  for (int i = 0; i < MOST_PLACES; i++) {
    if (!has_array(&c, i) || !is_output(&c, i)) continue;
    const buffer *b = c.arrays[i].buffer;
    e.before[i] = memcpy(zeroed(b->size, 1), b->host, b->size);
  }
  CHECK(run_reference(&c) < 0);
  return e;
}

void free_errand(errand *e) {
  for (int i = 0; i < MOST_PLACES; i++) free(e->before[i]);
  free_call(&e->call);
}

static void swap_outputs(errand *e) {
  for (int i = 0; i < MOST_PLACES; i++) {
    uint8_t *other = e->before[i];
    if (!other) continue;
    e->before[i] = e->call.arrays[i].buffer->host;
    e->call.arrays[i].buffer->host = other;
  }
}

void reset_errand(sb_context *ctx, errand *e) {
  swap_outputs(e);
  upload_call(ctx, &e->call);
  swap_outputs(e);
}

bool is_untouched(errand *e) {
  swap_outputs(e);
  bool same = verify_buffers(&e->call);
  swap_outputs(e);
  return same;
}
