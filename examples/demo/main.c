/* Draws tokens from the logits in a .npy file, on every device, and checks that all draw the same.
   The exit status is 0 if they do, 1 if they do not, and 2 if the file was refused or a call failed. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "npy.h"
#include "sample.h"

enum { STYLE_COUNT = 4, DRAWS = 8, SHOWN_ROWS = 2 };

static const struct {
  const char *name;
  request request;
} styles[STYLE_COUNT] = {
    {"greedy", {1, 1, 1}},
    {"k = 50", {1, 50, 1}},
    {"p = 0.9", {1, INT32_MAX, 0.9f}},
    {"k = 50, p = 0.9, T = 1.5", {1.5f, 50, 0.9f}},
};

/* On the host, or on a device. */
typedef struct batch {
  int64_t shape[2];
  float *logits;
  request *requests; /* (DRAWS, rows), like the tokens */
  int32_t *tokens;
} batch;

/* The first device's digests are what the others are compared with. */
typedef struct comparison {
  batch host;
  uint64_t digests[STYLE_COUNT];
  int devices, differences;
} comparison;

static _Noreturn void fail(const char *message) {
  fflush(stdout);
  fprintf(stderr, "demo: %s\n", message);
  exit(2);
}

static void check(sb_status status) {
  if (status != SB_OK) fail(sb_last_error());
}

static void *allocate(sb_context *ctx, size_t bytes) {
  void *data = NULL;
  check(sb_alloc(ctx, &data, bytes));
  return data;
}

static size_t logit_bytes(const batch *b) { return b->shape[0] * b->shape[1] * sizeof *b->logits; }

static batch allocate_batch(sb_context *ctx, int64_t rows, int64_t vocabulary) {
  batch b = {{rows, vocabulary}};
  b.logits = allocate(ctx, logit_bytes(&b));
  b.requests = allocate(ctx, DRAWS * rows * sizeof *b.requests);
  b.tokens = allocate(ctx, DRAWS * rows * sizeof *b.tokens);
  return b;
}

static void release(sb_context *ctx, const batch *b) {
  sb_free(ctx, b->logits);
  sb_free(ctx, b->requests);
  sb_free(ctx, b->tokens);
}

/* FNV-1a. */
static uint64_t digest_of(const void *data, size_t bytes) {
  uint64_t digest = 0xcbf29ce484222325u;
  for (size_t i = 0; i < bytes; i++) digest = (digest ^ ((const unsigned char *)data)[i]) * 0x100000001b3u;
  return digest;
}

/* The array as rows along its last axis. One sb_copy converts it and undoes Fortran order. */
static batch prepare(sb_context *cpu, const char *path, const npy_array *array) {
  int64_t vocabulary = array->rank ? array->shape[array->rank - 1] : 1;
  batch b = allocate_batch(cpu, array->count / vocabulary, vocabulary);
  sb_tensor saved = {array->data, array->dtype, array->rank, array->shape, array->strides};
  check(sb_copy(cpu, &(sb_tensor){b.logits, SB_F32, array->rank, array->shape}, &saved));

  printf("%s: %s, shape (", path, array->type_name);
  for (int i = 0; i < array->rank; i++) printf("%s%" PRId64, i ? ", " : "", array->shape[i]);
  printf("), taken as %" PRId64 " x %" PRId64 " float32 logits with the digest %016" PRIx64 "\n", b.shape[0],
         vocabulary, digest_of(b.logits, logit_bytes(&b)));
  printf("Each row draws %d tokens. The time is that of one draw for all rows.\n", DRAWS);
  return b;
}

static void make_requests(const batch *host, request style) {
  uint64_t random = 0;
  for (int64_t i = 0; i < DRAWS * host->shape[0]; i++) {
    random = random * 6364136223846793005u + 1442695040888963407u; /* Knuth's generator */
    style.draw = (float)(random >> 40) * 0x1p-24f;
    host->requests[i] = style;
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Returns the seconds for each draw after the first, which may compile kernels or start threads. */
static double draw_all(sb_context *ctx, const batch *b, int32_t k) {
  int64_t rows = b->shape[0];
  sb_tensor logits = {b->logits, SB_F32, 2, b->shape};
  void *workspace = allocate(ctx, sampling_bytes(rows, b->shape[1], k));
  double start = 0;
  for (int i = 0; i < DRAWS; i++) {
    check(sample_tokens(ctx, b->tokens + i * rows, &logits, b->requests + i * rows, k, workspace));
    if (i == 0 || i == DRAWS - 1) check(sb_sync(ctx));
    if (i == 0) start = now();
  }
  double seconds = (now() - start) / (DRAWS - 1);
  sb_free(ctx, workspace);
  return seconds;
}

static void print_tokens(const batch *host) {
  for (int64_t row = 0; row < host->shape[0] && row < SHOWN_ROWS; row++) {
    printf("    row %" PRId64 ":", row);
    for (int i = 0; i < DRAWS; i++) printf(" %6" PRId32, host->tokens[i * host->shape[0] + row]);
    printf("\n");
  }
}

static void run_device(sb_context *ctx, comparison *all) {
  const batch *host = &all->host;
  size_t count = DRAWS * host->shape[0];
  batch b = allocate_batch(ctx, host->shape[0], host->shape[1]);
  check(sb_upload(ctx, b.logits, host->logits, logit_bytes(host)));
  printf("\n%s\n", sb_describe(ctx));
  for (int i = 0; i < STYLE_COUNT; i++) {
    make_requests(host, styles[i].request);
    check(sb_upload(ctx, b.requests, host->requests, count * sizeof *b.requests));
    double seconds = draw_all(ctx, &b, styles[i].request.k);
    check(sb_download(ctx, host->tokens, b.tokens, count * sizeof *b.tokens));

    uint64_t digest = digest_of(host->tokens, count * sizeof *b.tokens);
    if (all->devices == 0) all->digests[i] = digest;
    bool differs = digest != all->digests[i];
    all->differences += differs;
    printf("  %-26s%10.1f us  digest %016" PRIx64 "%s\n", styles[i].name, 1e6 * seconds, digest,
           differs ? "  DIFFERS" : "");
    if (all->devices == 0 || differs) print_tokens(host);
  }
  all->devices++;
  release(ctx, &b);
}

static void run_gpus(const char *driver, comparison *all) {
  for (int ordinal = 0;; ordinal++) {
    char name[32];
    snprintf(name, sizeof name, "%s:%d", driver, ordinal);
    sb_context *gpu = NULL;
    if (sb_open(&gpu, name) != SB_OK) {
      printf("\n%s: not run: %s\n", name, sb_last_error());
      return;
    }
    run_device(gpu, all);
    sb_close(gpu);
  }
}

static void print_verdict(const comparison *all) {
  if (all->differences) {
    printf("\nThe devices DISAGREE: %d of the results differ from the CPU's.\n", all->differences);
  } else if (all->devices > 1) {
    printf("\nAll %d devices agree, bit for bit.\n", all->devices);
  } else {
    printf("\nThere is one device here, so none to compare it with. Any other machine should print these digests.\n");
  }
}

int main(int argc, char **argv) {
  if (argc != 2 || strcmp(argv[1], "--help") == 0) fail("give one argument: a .npy file of logits");
  npy_array array;
  const char *problem = npy_read(argv[1], &array);
  if (!problem && !array.count) {
    problem = "it holds no logits, since an axis has length 0";
    free(array.data);
  }
  if (problem) {
    fprintf(stderr, "demo: cannot use %s: %s\n", argv[1], problem);
    return 2;
  }

  sb_context *cpu = NULL;
  check(sb_open(&cpu, "cpu"));
  comparison all = {prepare(cpu, argv[1], &array)};
  free(array.data);

  run_device(cpu, &all);
  run_gpus("cuda", &all);
  run_gpus("hip", &all);
  print_verdict(&all);
  release(cpu, &all.host);
  sb_close(cpu);
  return all.differences != 0;
}
