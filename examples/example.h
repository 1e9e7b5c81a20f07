/* What the examples share. Those in C take the name of a device: "cpu" if there is none. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <samebits.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(sb_status status) {
  if (status == SB_OK) return;
  fprintf(stderr, "%s\n", sb_last_error());
  exit(EXIT_FAILURE);
}

/* Memory on the device, with a copy of `host` unless that is NULL. */
static inline void *on_device(sb_context *ctx, const void *host, size_t bytes) {
  void *data = NULL;
  check(sb_alloc(ctx, &data, bytes));
  if (host) check(sb_upload(ctx, data, host, bytes));
  return data;
}

/* A dense matrix of floats. Nine digits tell any two floats apart. */
static inline void print_matrix(sb_context *ctx, const sb_tensor *m) {
  for (int64_t i = 0; i < m->shape[0] * m->shape[1]; i++) {
    float value = 0;
    check(sb_download(ctx, &value, (float *)m->data + i, sizeof value));
    printf("%.9g%c", value, (i + 1) % m->shape[1] ? ' ' : '\n');
  }
}

#endif
