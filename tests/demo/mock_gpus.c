/* Linked into the demo with --wrap, this puts CPU contexts in the place of GPUs. MOCK_GPUS has one letter a GPU: 'g'
   for a good one, 'b' for a bad one, which flips a bit of every result. */
#include <samebits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

sb_status real_open(sb_context **ctx, const char *device) __asm__("__real_sb_open");
sb_status mock_open(sb_context **ctx, const char *device) __asm__("__wrap_sb_open");
sb_status real_download(sb_context *ctx, void *host, const void *device, size_t bytes) __asm__("__real_sb_download");
sb_status mock_download(sb_context *ctx, void *host, const void *device, size_t bytes) __asm__("__wrap_sb_download");

static bool latest_is_bad;

sb_status mock_open(sb_context **ctx, const char *device) {
  const char *gpus = getenv("MOCK_GPUS"), *colon = strchr(device, ':');
  if (!colon) return real_open(ctx, device);
  size_t ordinal = strtoul(colon + 1, NULL, 10);
  if (!gpus || strncmp(device, "cuda", 4) != 0 || ordinal >= strlen(gpus)) return real_open(ctx, "absent");
  latest_is_bad = gpus[ordinal] == 'b';
  return real_open(ctx, "cpu");
}

sb_status mock_download(sb_context *ctx, void *host, const void *device, size_t bytes) {
  sb_status status = real_download(ctx, host, device, bytes);
  if (status == SB_OK && latest_is_bad && bytes) *(unsigned char *)host ^= 1;
  return status;
}
