#include "gpu/kernel.h"

#include <fenv.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/cache.h"
#include "gpu/drivers/described.h"
#include "gpu/kernel_text.h"
#include "gpu/packs/packs.h"
#include "gpu/packs/record.h"

enum { MOST_ARGUMENT_BYTES = 4096 };

typedef struct variant {
  const kernel_source *source;
  int threads, count;
  int values[MOST_SETTINGS];
} variant;

/* Variants are compared as bytes. */
_Static_assert(offsetof(variant, values) + MOST_SETTINGS * sizeof(int) == sizeof(variant), "a variant has padding");

typedef struct loaded_kernel {
  struct loaded_kernel *next;
  variant variant;
  void *function;
  char map_text[];
} loaded_kernel;

static sb_status find_or_compile(sb_context *ctx, const kernel_source *source, const char *text, void **function) {
  char compiler[1024];
  TRY(DRIVER(ctx, identify_compiler, compiler, sizeof compiler));
  const gpu_device *device = queue_of(ctx)->device;
  cache_key key = cache_key_of((const char *[]){sb_version(), compiler, device->properties.architecture, text, NULL});
  blob binary = {0};
  if (cache_read(key, &binary)) {
    sb_status status = DRIVER(ctx, load, &binary, source->symbol, function);
    free(binary.data);
    if (status == SB_OK) return SB_OK;
  }
  TRY(DRIVER(ctx, compile, text, &binary));
  cache_write(key, &binary);
  sb_status status = DRIVER(ctx, load, &binary, source->symbol, function);
  free(binary.data);
  return status;
}

/* A driver refuses what a newer compiler made; another pack, or our own compiler, may still serve. */
static sb_status unpack_or_compile(sb_context *ctx, const kernel_source *source, const char *text, void **function) {
  cache_key key = pack_key_of(properties_of(ctx)->architecture, text);
  phrase reason = {"no pack has it"};
  blob binary;
  for (int tried = 0; find_in_packs(key, tried, &binary); tried++) {
    sb_status loaded = DRIVER(ctx, load, &binary, source->symbol, function);
    if (loaded == SB_OK || loaded == SB_ERROR_MEMORY) return loaded;
    snprintf(reason.text, sizeof reason.text,
             "the packed one does not load, as when its compiler is newer than the driver: %.150s", sb_last_error());
  }
  sb_status status = find_or_compile(ctx, source, text, function);
  if (status != SB_ERROR_COMPILE) return status;
  char packs[1024], words[2048];
  describe_packs(packs, sizeof packs);
  snprintf(words, sizeof words,
           "%s needs a %s kernel, but %s (packs: %s); to make a new pack, " HOW_TO_PACK "; compiling failed too",
           name_gpu(properties_of(ctx)).text, source->name, reason.text, packs);
  prefix_error(words);
  return status;
}

/* The caller's rounding mode could change a compiler's arithmetic, and its unmasked exceptions could end it. */
static sb_status load_text(sb_context *ctx, const kernel_source *source, const char *text, void **function) {
  if (is_recording()) TRY(record_kernel(properties_of(ctx), source, text));
  if (!queue_of(ctx)->device->driver->load) return SB_OK; /* a described GPU */
  fenv_t callers;
  fegetenv(&callers);
  fesetenv(FE_DFL_ENV);
  sb_status status =
      wants_packs() ? unpack_or_compile(ctx, source, text, function) : find_or_compile(ctx, source, text, function);
  fesetenv(&callers);
  return status;
}

static sb_status grant_shared(sb_context *ctx, const setting *settings, void *function) {
  while (settings->name && strcmp(settings->name, "SHARED_BYTES") != 0) settings++;
  if (!settings->name || !queue_of(ctx)->device->driver->grant_shared) return SB_OK;
  return DRIVER(ctx, grant_shared, function, (uint32_t)settings->value);
}

/* Takes no lock: two threads that meet a new variant at once both load it, and either copy serves. */
static sb_status add_kernel(sb_context *ctx, const variant *v, const setting *settings, const char *map_text,
                            _Atomic(loaded_kernel *) *bucket, kernel *found) {
  size_t map_bytes = strlen(map_text) + 1;
  loaded_kernel *loaded = malloc(sizeof *loaded + map_bytes);
  char *text = kernel_text_of(ctx, v->source, found, settings, map_text);
  sb_status status = loaded && text ? load_text(ctx, v->source, text, &found->function)
                                    : FAIL(SB_ERROR_MEMORY, "out of memory for a kernel");
  free(text);
  if (status == SB_OK) status = grant_shared(ctx, settings, found->function);
  if (status != SB_OK) {
    free(loaded);
    return status;
  }
  *loaded = (loaded_kernel){atomic_load(bucket), *v, found->function};
  memcpy(loaded->map_text, map_text, map_bytes);
  while (!atomic_compare_exchange_weak(bucket, &loaded->next, loaded)) {
  }
  return SB_OK;
}

static sb_status find_kernel(sb_context *ctx, const kernel_source *source, const setting *settings,
                             const char *map_text, kernel *found) {
  variant v = {source, (int)found->threads};
  size_t hash = (uintptr_t)source;
  for (; settings[v.count].name; v.count++) {
    if (v.count == MOST_SETTINGS)
      return FAIL(SB_ERROR_COMPILE, "the %s kernel has more than %d settings", source->name, MOST_SETTINGS);
    v.values[v.count] = settings[v.count].value;
    hash = hash * 31 + (size_t)settings[v.count].value;
  }
  for (const char *c = map_text; *c; c++) hash = hash * 31 + (size_t)*c;
  _Atomic(loaded_kernel *) *bucket = &queue_of(ctx)->device->kernels[hash % KERNEL_BUCKETS];
  for (loaded_kernel *k = atomic_load_explicit(bucket, memory_order_acquire); k; k = k->next) {
    found->function = k->function;
    if (memcmp(&k->variant, &v, sizeof v) == 0 && strcmp(k->map_text, map_text) == 0) return SB_OK;
  }
  return add_kernel(ctx, &v, settings, map_text, bucket, found);
}

sb_status get_reading_kernel(sb_context *ctx, const kernel_source *source, int threads, const setting *settings,
                             const void *input, const void *guide, kernel *found) {
  *found = (kernel){NULL, (uint32_t)threads, {{mapping_at(ctx, input), mapping_at(ctx, guide)}}};
  if (!has_maps(&found->maps)) return find_kernel(ctx, source, settings, "", found);
  char *map_text = map_text_of(ctx, &found->maps);
  if (!map_text) return FAIL(SB_ERROR_MEMORY, "out of memory for a kernel");
  sb_status status = find_kernel(ctx, source, settings, map_text, found);
  free(map_text);
  return status;
}

sb_status check_blocks(int64_t blocks) {
  if (blocks <= INT32_MAX) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "the tensors are too large: they make %" PRId64 " tiles, and the limit is 2^31 - 1",
              blocks);
}

static sb_status start(sb_context *ctx, const kernel *k, bool early, int64_t blocks, const void *arguments,
                       size_t size) {
  const gpu_queue *queue = queue_of(ctx);
  TRY(check_blocks(blocks));
  if (ctx->dry) return SB_OK;
  if (early && queue->device->driver->launch_early && queue->tuning.starts_early) {
    return DRIVER(ctx, launch_early, k->function, (uint32_t)blocks, k->threads, arguments, size, ctx->stream);
  }
  return DRIVER(ctx, launch, k->function, (uint32_t)blocks, k->threads, arguments, size, ctx->stream);
}

static sb_status start_mapped(sb_context *ctx, const kernel *k, bool early, int64_t blocks, const void *arguments,
                              size_t size) {
  int64_t words[MOST_ARGUMENT_BYTES / sizeof(int64_t)];
  _Static_assert(MOST_MAP_WORDS <= sizeof words / sizeof *words, "the maps alone must fit");
  size_t map_bytes = (size_t)list_map_words(&k->maps, words) * sizeof *words;
  if (map_bytes + size > sizeof words) {
    return FAIL(SB_ERROR_ARGUMENT, "the maps and the layouts are too intricate for one kernel; sb_copy a part first");
  }
  memcpy((char *)words + map_bytes, arguments, size);
  return start(ctx, k, early, blocks, words, map_bytes + size);
}

sb_status launch(sb_context *ctx, kernel k, int64_t blocks, const void *arguments, size_t size) {
  return (has_maps(&k.maps) ? start_mapped : start)(ctx, &k, false, blocks, arguments, size);
}

sb_status launch_early(sb_context *ctx, kernel k, int64_t blocks, const void *arguments, size_t size) {
  return (has_maps(&k.maps) ? start_mapped : start)(ctx, &k, true, blocks, arguments, size);
}
