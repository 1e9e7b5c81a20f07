#include "suite/trial.h"

static void restore(trial *t) {
  t->call = t->valid;
  for (int i = 0; i < t->valid.count; i++) t->tensors[i] = tensor_of(&t->valid.arrays[i]);
}

trial begin_trial(const target *where, operation o) {
  trial t = {open_target(where), example_call(o, 4)};
  upload_call(t.ctx, &t.valid);
  restore(&t);
  return t;
}

void end_trial(trial *t) {
  CHECK_CALL(t->ctx, &t->valid);
  sb_close(t->ctx);
}

void check_refusal(const char *file, int line, trial *t, sb_status got, sb_status expected, const char *words) {
  check_failure(file, line, got, expected, function_names[t->valid.operation], words);
  CHECK_OK(sb_sync(t->ctx));
  CHECK(verify_buffers(&t->valid));
  restore(t);
}

void broadcast(sb_tensor *in, int rank, const int64_t *shape) {
  static const int64_t none[MOST_AXES];
  in->rank = rank;
  in->shape = shape;
  in->strides = none;
}

void retype(sb_tensor *in, sb_dtype type) {
  in->dtype = type;
  broadcast(in, in->rank, in->shape);
}
