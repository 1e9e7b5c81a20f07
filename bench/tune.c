#include "tune.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/queue.h"

static int *field_named(gpu_tuning *tuning, const char *name, size_t length) {
#define MATCH_FIELD(field) \
  if (strlen(#field) == length && strncmp(#field, name, length) == 0) return &tuning->field;
  TUNING_FIELDS(MATCH_FIELD)
  return NULL;
}

void tune(sb_context *ctx, const char *changes) {
  gpu_queue *queue = queue_of(ctx);
  queue->tuning = tuning_for(&queue->device->properties);
  for (const char *rest = changes; rest && *rest;) {
    size_t length = strcspn(rest, "=");
    int *field = field_named(&queue->tuning, rest, length);
    char *end = NULL;
    if (field && rest[length]) *field = (int)strtol(rest + length + 1, &end, 10);
    if (!end || (*end && *end != ',')) {
      fprintf(stderr, "bench: there is no such tuning as \"%s\"\n", rest);
      exit(EXIT_FAILURE);
    }
    rest = end + (*end == ',');
  }
}
