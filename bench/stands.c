#include "stands.h"

#include "team.h"

static void *allocate(const stand *s, int64_t bytes) {
  void *data = NULL;
  must(sb_alloc(s->ctx, &data, (size_t)bytes));
  return data;
}

void allocate_buffers(stand *s) {
  s->b.in = allocate(s, INPUT_BYTES);
  s->b.side = allocate(s, SIDE_BYTES);
  s->b.out = allocate(s, OUTPUT_BYTES);
  s->b.count = allocate(s, team_size() * (int64_t)sizeof(int64_t));
}

sb_status fill_bytes(const stand *s, void *data, int64_t bytes, uint8_t value) {
  return sb_fill(s->ctx, &(sb_tensor){data, SB_U8, 1, &bytes}, &value);
}

sb_status spoil_outputs(const stand *s, const workload *w) {
  sb_status status = fill_bytes(s, s->b.out, w->out_bytes, JUNK);
  return status == SB_OK ? fill_bytes(s, s->b.count, sizeof(int64_t), JUNK) : status;
}

failure run_fresh(const stand *s, const workload *w) {
  sb_status status = spoil_outputs(s, w);
  if (status == SB_OK) status = w->family->call(s->ctx, w, &s->b);
  return failure_of(status == SB_OK ? sb_sync(s->ctx) : status);
}
