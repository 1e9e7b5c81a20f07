/* Times the library, the floor and the peers in one run, and checks our results. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "data.h"
#include "first_call.h"
#include "gpu/queue.h"
#include "measure.h"
#include "peers.h"
#include "team.h"

static const char usage[] =
    "usage: bench [cpu | gpu] [--only TEXT [--tune NAME=VALUE,...]...]...\n"
    "  --only  run the cases whose names contain TEXT; may be repeated\n"
    "  --tune  time those cases once more on the GPU, with these fields of src/gpu/tuning.h changed\n";

enum { MOST_TRIALS = 4096 };

/* A case as it is, or with changes to the tuning. */
typedef struct trial {
  const bench_case *c;
  const char *changes;
} trial;

typedef struct agenda {
  trial trials[MOST_TRIALS];
  int count;
  const stand *s;
} agenda;

static void refuse(const char *what, const char *text) {
  fprintf(stderr, "bench: %s \"%s\"\n%s", what, text, usage);
  exit(EXIT_FAILURE);
}

static void add_trials(agenda *a, const bench_case *c, char **options) {
  bool chosen = !*options, listed = false;
  for (int i = 0; options[i] || (chosen && !listed); i += options[i] ? 2 : 0) {
    bool tunes = options[i] && strcmp(options[i], "--tune") == 0;
    if (options[i] && !tunes) chosen = strstr(c->name, options[i + 1]);
    if (!chosen || a->count + 2 > MOST_TRIALS) continue;
    if (!listed) a->trials[a->count++] = (trial){c, NULL};
    if (tunes) a->trials[a->count++] = (trial){c, options[i + 1]};
    listed = true;
  }
}

static void plan_agenda(agenda *a, const bench_case *cases, char **options) {
  a->count = 0;
  for (const bench_case *c = cases; c->name; c++) add_trials(a, c, options);
  for (const bench_case *c = awkward_cases; c->name; c++) add_trials(a, c, options);
}

typedef struct copy_job {
  char *to;
  const char *from;
} copy_job;

static void copy_part(void *shared, int64_t begin, int64_t end) {
  const copy_job *job = shared;
  memcpy(job->to + begin, job->from + begin, (size_t)(end - begin));
}

static void threaded_memcpy(void *to, const void *from, int64_t bytes) {
  share_out(bytes, copy_part, &(copy_job){to, from});
}

static void plain_loop(const bench_case *c, const buffers *b) {
  const float *in = (const float *)b->in;
  float *out = (float *)b->out, sum = 0;
  for (int64_t i = 0; i < c->length; i++) out[i] = sum += in[i];
}

static void open_stand(stand *s) {
  void *in = NULL, *out = NULL, *indices = NULL;
  must(sb_alloc(s->ctx, &in, INPUT_BYTES));
  must(sb_alloc(s->ctx, &out, OUTPUT_BYTES));
  must(sb_alloc(s->ctx, &indices, INDEX_BYTES));
  s->b = (buffers){in, out, indices};
}

static size_t bytes_of(const bench_case *c, int64_t count) { return (size_t)count * SIZE_OF(c->type); }

/* Runs the case once over an output full of junk. */
static void run_fresh(const stand *s, const bench_case *c) {
  int64_t bytes = (int64_t)bytes_of(c, output_count(c));
  must(sb_fill(s->ctx, &(sb_tensor){s->b.out, SB_U8, 1, &bytes}, &(uint8_t){0xa5}));
  must(run_case(s->ctx, c, &s->b));
  must(sb_sync(s->ctx));
}

static bool cpu_is_right(const stand *cpu, const bench_case *c) {
  make_indices(c, &cpu->b);
  run_fresh(cpu, c);
  return samples_agree(c, &cpu->b);
}

/* Random f32 for the floor's copy. */
static bench_case floor_data(const stand *s) { return (bench_case){"", SCAN, SB_F32, 1, s->copy_bytes / 4, 1}; }

static void run_cpu(const stand *cpu, agenda *a) {
  bench_case data = floor_data(cpu);
  make_input(&data, &cpu->b);
  begin_table(cpu);
  for (const trial *t = a->trials; t < a->trials + a->count; t++) {
    if (t->changes) continue;
    make_input(t->c, &cpu->b);
    must(sb_set_threads(cpu->ctx, t->c->one_thread ? 1 : team_size()));
    measure_row(cpu, t->c, cpu_is_right(cpu, t->c));
  }
}

#ifdef HAS_CUDA_PEERS
static int *field_named(gpu_tuning *tuning, const char *name, size_t length) {
#define MATCH_FIELD(field) \
  if (strlen(#field) == length && strncmp(#field, name, length) == 0) return &tuning->field;
  TUNING_FIELDS(MATCH_FIELD)
  return NULL;
}

static void tune(sb_context *ctx, const char *changes) {
  gpu_queue *queue = queue_of(ctx);
  queue->tuning = tuning_for(&queue->device->properties);
  for (const char *rest = changes; rest && *rest;) {
    size_t length = strcspn(rest, "=");
    int *field = field_named(&queue->tuning, rest, length);
    char *end = NULL;
    if (field && rest[length]) *field = (int)strtol(rest + length + 1, &end, 10);
    if (!end || (*end && *end != ',')) refuse("there is no such tuning as", rest);
    rest = end + (*end == ',');
  }
}

/* Only so that the kernels compile on all cores at once. */
static void try_trials(void *shared, int64_t begin, int64_t end) {
  const agenda *a = shared;
  sb_context *ctx = NULL;
  must(sb_open(&ctx, a->s->name));
  for (const trial *t = a->trials + begin; t < a->trials + end; t++) {
    tune(ctx, t->changes);
    must(run_case(ctx, t->c, &a->s->b));
  }
  sb_close(ctx);
}

static void send_input(const stand *gpu, const stand *cpu, const bench_case *c) {
  if (make_input(c, &cpu->b)) must(sb_upload(gpu->ctx, gpu->b.in, cpu->b.in, bytes_of(c, input_count(c))));
}

/* The GPU must give all the bits that the CPU gives. */
static bool gpu_is_right(const stand *gpu, const stand *cpu, const bench_case *c, char *fetched) {
  bool right = cpu_is_right(cpu, c);
  must(sb_upload(gpu->ctx, gpu->b.indices, cpu->b.indices, (size_t)index_count(c) * sizeof(int64_t)));
  run_fresh(gpu, c);
  must(sb_download(gpu->ctx, fetched, gpu->b.out, bytes_of(c, output_count(c))));
  return right && memcmp(fetched, cpu->b.out, bytes_of(c, output_count(c))) == 0;
}

static void run_gpu(const stand *cpu, agenda *a, bool whole) {
  stand gpu = {.name = "cuda", .copy = cuda_copy, .peer = cuda_peer, .copy_bytes = 1 << 30};
  if (sb_open(&gpu.ctx, gpu.name) != SB_OK) {
    printf("Skipped the GPU: %s\n", sb_last_error());
    return;
  }
  void *fetched = NULL;
  open_stand(&gpu);
  must(sb_alloc(cpu->ctx, &fetched, OUTPUT_BYTES));
  a->s = &gpu;
  share_out(a->count, try_trials, a);
  bench_case data = floor_data(&gpu);
  send_input(&gpu, cpu, &data);
  printf("CUB %d.%d.%d", cub_version() / 100000, cub_version() / 100 % 1000, cub_version() % 100);
  begin_table(&gpu);
  for (const trial *t = a->trials; t < a->trials + a->count; t++) {
    tune(gpu.ctx, t->changes);
    if (t->changes) {
      measure_variant(&gpu, t->c, t->changes);
    } else {
      send_input(&gpu, cpu, t->c);
      measure_row(&gpu, t->c, gpu_is_right(&gpu, cpu, t->c, fetched));
    }
  }
  if (whole) measure_first_calls();
  a->s = NULL;
}
#else
static void run_gpu(const stand *cpu, agenda *a, bool whole) {
  (void)cpu, (void)a, (void)whole;
  printf("Skipped the GPU: its floor and its peers need nvcc, which was not found when this was built\n");
}
#endif

int main(int argc, char **argv) {
  static agenda a;
  if (argc == 3 && strcmp(argv[1], FIRST_CALL_OPTION) == 0) return time_first_call(argv[2]);
  bool only_cpu = argc > 1 && strcmp(argv[1], "cpu") == 0, only_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
  char **options = argv + 1 + (only_cpu || only_gpu);
  for (char **option = options; *option; option += 2) {
    if (strcmp(*option, "--only") != 0 && strcmp(*option, "--tune") != 0) refuse("there is no option", *option);
    if (!option[1]) refuse("a value must follow", *option);
  }

  stand cpu = {.name = "cpu", .copy = threaded_memcpy, .peer = plain_loop, .copy_bytes = 1 << 28};
  start_team();
  must(sb_open(&cpu.ctx, cpu.name));
  must(sb_set_threads(cpu.ctx, team_size()));
  open_stand(&cpu);
  plan_agenda(&a, gpu_cases, options);
  if (!only_cpu) run_gpu(&cpu, &a, !*options);
  plan_agenda(&a, cpu_cases, options);
  if (!only_gpu) run_cpu(&cpu, &a);
  return summarise() ? EXIT_SUCCESS : EXIT_FAILURE;
}
