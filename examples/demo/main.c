/* Runs five operations on an array from a .npy file, on every device, and checks that all give the same bits.
   The exit status is 0 if they do, 1 if they do not, and 2 if the file was refused or a call failed. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "npy.h"
#include "operations.h"

typedef struct result {
  double seconds, error;
  uint64_t digest;
} result;

static _Noreturn void fail(const char *message) {
  fflush(stdout);
  fprintf(stderr, "demo: %s\n", message);
  exit(2);
}

static void check(sb_status status) {
  if (status != SB_OK) fail(sb_last_error());
}

/* Never empty, so that the address is never NULL. */
static void *allocate(sb_context *ctx, size_t bytes) {
  void *data = NULL;
  check(sb_alloc(ctx, &data, bytes ? bytes : 1));
  return data;
}

static workload allocate_like(sb_context *ctx, workload w) {
  w.values = allocate(ctx, count_of(&w) * element_bytes(&w));
  w.picks = allocate(ctx, count_of(&w) * sizeof *w.picks);
  w.out = allocate(ctx, count_of(&w) * element_bytes(&w));
  return w;
}

static void release(sb_context *ctx, const workload *w) {
  sb_free(ctx, w->values);
  sb_free(ctx, w->picks);
  sb_free(ctx, w->out);
}

/* The array as rows along its last axis. One sb_copy converts it and undoes Fortran order. */
static workload prepare(sb_context *cpu, const npy_array *array) {
  int64_t width = array->rank ? array->shape[array->rank - 1] : 1;
  sb_dtype dtype = array->dtype == SB_F16 || array->dtype == SB_F32 ? SB_F32 : SB_F64;
  workload w = allocate_like(cpu, (workload){dtype, {width ? array->count / width : 0, width}});
  sb_tensor dense = {w.values, dtype, array->rank, array->shape};
  sb_tensor saved = {array->data, array->dtype, array->rank, array->shape, array->strides};
  check(sb_copy(cpu, &dense, &saved));

  uint64_t random = 0;
  for (int64_t i = 0; width && i < array->count; i++) {
    random = random * 6364136223846793005u + 1442695040888963407u; /* Knuth's generator */
    w.picks[i] = (int64_t)(random >> 24) % width;
  }
  return w;
}

static void describe(const char *path, const npy_array *array, const workload *w) {
  printf("%s: %s, shape (", path, array->type_name);
  for (int i = 0; i < array->rank; i++) printf("%s%" PRId64, i ? ", " : "", array->shape[i]);
  printf("), taken as %" PRId64 " x %" PRId64 " float%zu\n", w->shape[0], w->shape[1], 8 * element_bytes(w));
  for (int i = 0; i < OPERATION_COUNT; i++) printf("  %-8s%s\n", operations[i].name, operations[i].meaning);
  printf("An error is the largest distance from the exact result, where that is a finite number.\n");
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The seconds that `calls` calls take: of samebits, or of the plain loop if there is no context. */
static double time_calls(const operation *op, sb_context *ctx, const workload *w, int calls) {
  double start = now();
  for (int i = 0; i < calls; i++) {
    if (ctx) {
      check(op->run(ctx, w));
    } else {
      (w->dtype == SB_F32 ? op->plain_f32 : op->plain_f64)(w);
    }
  }
  if (ctx) check(sb_sync(ctx));
  return now() - start;
}

/* The best of a few batches, each long enough to hide the clock and the wait for a GPU. */
static double seconds_per_call(const operation *op, sb_context *ctx, const workload *w) {
  double best = time_calls(op, ctx, w, 1); /* the first call may compile a kernel or start threads */
  for (int calls = 1, batches = 0; batches < 3;) {
    double seconds = time_calls(op, ctx, w, calls);
    if (seconds / calls < best) best = seconds / calls;
    if (seconds < 1e-3) {
      calls *= 2;
    } else {
      batches++;
    }
  }
  return best;
}

/* FNV-1a. */
static uint64_t digest_of(const unsigned char *bytes, size_t count) {
  uint64_t digest = 0xcbf29ce484222325u;
  for (size_t i = 0; i < count; i++) digest = (digest ^ bytes[i]) * 0x100000001b3u;
  return digest;
}

static result measure(const operation *op, sb_context *ctx, const workload *w, const workload *host) {
  double seconds = seconds_per_call(op, ctx, w);
  size_t bytes = op->result_count(w) * element_bytes(w);
  if (ctx) check(sb_download(ctx, host->out, w->out, bytes));
  return (result){seconds, op->largest_error(host), digest_of(host->out, bytes)};
}

/* What the devices are compared with: the plain loops, and the first device's digests. */
typedef struct comparison {
  workload host;
  result plain[OPERATION_COUNT];
  uint64_t digests[OPERATION_COUNT];
  int devices, differences;
} comparison;

static void run_device(sb_context *ctx, comparison *all) {
  workload w = allocate_like(ctx, all->host);
  check(sb_upload(ctx, w.values, all->host.values, count_of(&w) * element_bytes(&w)));
  check(sb_upload(ctx, w.picks, all->host.picks, count_of(&w) * sizeof *w.picks));

  printf("\n%s\n", sb_describe(ctx));
  printf("  %-8s%13s%13s%9s%12s%13s  %s\n", "", "time", "plain loop", "speed", "error", "plain loop", "digest");
  for (int i = 0; i < OPERATION_COUNT; i++) {
    result ours = measure(&operations[i], ctx, &w, &all->host), plain = all->plain[i];
    if (all->devices == 0) all->digests[i] = ours.digest;
    bool differs = ours.digest != all->digests[i];
    all->differences += differs;
    printf("  %-8s%10.1f us%10.1f us%8.1fx%12.2g%13.2g  %016" PRIx64 "%s\n", operations[i].name, 1e6 * ours.seconds,
           1e6 * plain.seconds, plain.seconds / ours.seconds, ours.error, plain.error, ours.digest,
           differs ? "  DIFFERS" : "");
  }
  all->devices++;
  release(ctx, &w);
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
  if (argc != 2 || strcmp(argv[1], "--help") == 0) fail("give one argument: a .npy file of floats or integers");
  npy_array array;
  const char *problem = npy_read(argv[1], &array);
  if (problem) {
    fprintf(stderr, "demo: cannot use %s: %s\n", argv[1], problem);
    return 2;
  }

  sb_context *cpu = NULL;
  check(sb_open(&cpu, "cpu"));
  comparison all = {prepare(cpu, &array)};
  free(array.data);
  describe(argv[1], &array, &all.host);
  for (int i = 0; i < OPERATION_COUNT; i++) all.plain[i] = measure(&operations[i], NULL, &all.host, &all.host);

  run_device(cpu, &all);
  run_gpus("cuda", &all);
  run_gpus("hip", &all);
  print_verdict(&all);
  release(cpu, &all.host);
  sb_close(cpu);
  return all.differences != 0;
}
