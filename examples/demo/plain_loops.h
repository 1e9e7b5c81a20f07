/* The operations as anyone would first write them. Included once for each type, REAL, with names made by TYPED. */

static void TYPED(plain_scan)(const workload *w) {
  const REAL *in = w->values;
  REAL *out = w->out;
  for (int64_t row = 0, at = 0; row < w->shape[0]; row++) {
    REAL sum = 0;
    for (int64_t i = 0; i < w->shape[1]; i++, at++) out[at] = sum += in[at];
  }
}

static void TYPED(plain_reduce)(const workload *w) {
  const REAL *in = w->values;
  REAL *out = w->out;
  for (int64_t row = 0; row < w->shape[0]; row++) {
    REAL sum = 0;
    for (int64_t i = 0; i < w->shape[1]; i++) sum += *in++;
    out[row] = sum;
  }
}

static void TYPED(plain_add_n)(const workload *w) {
  const REAL *in = w->values;
  REAL *out = w->out;
  int64_t length = part_length(w);
  for (int64_t i = 0; i < length; i++) out[i] = in[i];
  for (int part = 1; part < part_count(w); part++) {
    for (int64_t i = 0; i < length; i++) out[i] += in[part * length + i];
  }
}

static void TYPED(plain_fill)(const workload *w) {
  REAL *out = w->out, value = (REAL)fill_value(w);
  for (int64_t i = 0, count = count_of(w); i < count; i++) out[i] = value;
}

static void TYPED(plain_gather)(const workload *w) {
  const REAL *in = w->values;
  REAL *out = w->out;
  for (int64_t row = 0, at = 0, width = w->shape[1]; row < w->shape[0]; row++) {
    for (int64_t i = 0; i < width; i++, at++) out[at] = in[row * width + w->picks[at]];
  }
}

#undef REAL
#undef TYPED
