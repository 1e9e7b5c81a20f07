#include "gpu/kernel.h"

#include <fenv.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/cache.h"

typedef struct variant {
  const kernel_source *source;
  int threads, count;
  int values[MOST_SETTINGS];
} variant;

typedef struct loaded_kernel {
  struct loaded_kernel *next;
  variant variant;
  void *function;
} loaded_kernel;

/* The text that is compiled, from malloc. */
static char *text_of(const variant *v, const setting *settings, int lanes) {
  enum { LONGEST_LINE = 64 };
  size_t size = (size_t)(v->count + 2) * LONGEST_LINE + strlen(v->source->text) + 1;
  char *text = malloc(size);
  if (!text) return NULL;
  size_t used = (size_t)snprintf(text, size, "#define LANES %d\n#define THREADS %d\n", lanes, v->threads);
  for (const setting *s = settings; s->name; s++) {
    used += (size_t)snprintf(text + used, size - used, s->value < 0 ? "#define %s (%d)\n" : "#define %s %d\n", s->name,
                             s->value);
  }
  snprintf(text + used, size - used, "%s", v->source->text);
  return text;
}

static sb_status find_or_compile(sb_context *ctx, const char *text, void **function) {
  char compiler[1024];
  TRY(DRIVER(ctx, identify_compiler, compiler, sizeof compiler));
  const gpu_device *device = queue_of(ctx)->device;
  cache_key key = cache_key_of((const char *[]){sb_version(), compiler, device->properties.architecture, text, NULL});
  blob binary = {0};
  if (cache_read(key, &binary)) {
    sb_status status = DRIVER(ctx, load, &binary, function);
    free(binary.data);
    if (status == SB_OK) return SB_OK;
  }
  TRY(DRIVER(ctx, compile, text, &binary));
  cache_write(key, &binary);
  sb_status status = DRIVER(ctx, load, &binary, function);
  free(binary.data);
  return status;
}

/* Compilers do float arithmetic, which the caller's rounding mode could change and its unmasked exceptions could end.
 */
static sb_status load_text(sb_context *ctx, const char *text, void **function) {
  fenv_t callers;
  fegetenv(&callers);
  fesetenv(FE_DFL_ENV);
  sb_status status = find_or_compile(ctx, text, function);
  fesetenv(&callers);
  return status;
}

static sb_status grant_shared(sb_context *ctx, const setting *settings, void *function) {
  while (settings->name && strcmp(settings->name, "SHARED_BYTES") != 0) settings++;
  if (!settings->name || !queue_of(ctx)->device->driver->grant_shared) return SB_OK;
  return DRIVER(ctx, grant_shared, function, (uint32_t)settings->value);
}

/* Takes no lock: two threads that meet a new variant at once both load it, and either copy serves. */
static sb_status add_kernel(sb_context *ctx, const variant *v, const setting *settings,
                            _Atomic(loaded_kernel *) *bucket, void **function) {
  loaded_kernel *loaded = malloc(sizeof *loaded);
  char *text = text_of(v, settings, queue_of(ctx)->device->properties.lanes);
  sb_status status =
      loaded && text ? load_text(ctx, text, function) : FAIL(SB_ERROR_MEMORY, "out of memory for a kernel");
  free(text);
  if (status == SB_OK) status = grant_shared(ctx, settings, *function);
  if (status != SB_OK) {
    free(loaded);
    return status;
  }
  *loaded = (loaded_kernel){atomic_load(bucket), *v, *function};
  while (!atomic_compare_exchange_weak(bucket, &loaded->next, loaded)) {
  }
  return SB_OK;
}

sb_status get_kernel(sb_context *ctx, const kernel_source *source, int threads, const setting *settings,
                     kernel *found) {
  variant v = {source, threads};
  size_t hash = (uintptr_t)source;
  for (; settings[v.count].name; v.count++) {
    v.values[v.count] = settings[v.count].value;
    hash = hash * 31 + (size_t)settings[v.count].value;
  }
  _Atomic(loaded_kernel *) *bucket = &queue_of(ctx)->device->kernels[hash % KERNEL_BUCKETS];
  found->threads = (uint32_t)threads;
  for (loaded_kernel *k = atomic_load_explicit(bucket, memory_order_acquire); k; k = k->next) {
    found->function = k->function;
    if (memcmp(&k->variant, &v, sizeof v) == 0) return SB_OK;
  }
  return add_kernel(ctx, &v, settings, bucket, &found->function);
}

sb_status check_blocks(int64_t blocks) {
  if (blocks <= INT32_MAX) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "the tensors are too large: they make %" PRId64 " tiles, and the limit is 2^31 - 1",
              blocks);
}

sb_status launch(sb_context *ctx, kernel k, int64_t blocks, const void *arguments, size_t size) {
  TRY(check_blocks(blocks));
  return DRIVER(ctx, launch, k.function, (uint32_t)blocks, k.threads, arguments, size, ctx->stream);
}

sb_status launch_early(sb_context *ctx, kernel k, int64_t blocks, const void *arguments, size_t size) {
  const gpu_queue *queue = queue_of(ctx);
  if (!queue->device->driver->launch_early || !queue->tuning.starts_early)
    return launch(ctx, k, blocks, arguments, size);
  TRY(check_blocks(blocks));
  return DRIVER(ctx, launch_early, k.function, (uint32_t)blocks, k.threads, arguments, size, ctx->stream);
}
