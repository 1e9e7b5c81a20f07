/* The GPU's table. Its results must have all the bits of the CPU's, or pass a check that misses nothing. */
#include <stdio.h>

#include "stands.h"

#ifdef HAS_CUDA_PEERS
#include <stdlib.h>
#include <string.h>

#include "chart.h"
#include "checks.h"
#include "data.h"
#include "first_call.h"
#include "peers.h"
#include "team.h"
#include "tune.h"

typedef struct gpu_run {
  stand gpu;
  const stand *cpu;
  agenda *a;
  char *fetched; /* on the host */
  char *known;   /* on the GPU: if `knows`, CUB's output for this case, or one of ours that was right */
  bool knows;
} gpu_run;

/* A sort whose output others wrote meanwhile could go out of bounds. */
static void try_with_own_output(sb_context *ctx, const workload *w, buffers b) {
  void *out = NULL;
  if (sb_alloc(ctx, &out, (size_t)w->out_bytes) != SB_OK) return;
  b.out = out;
  (void)w->family->call(ctx, w, &b);
  (void)sb_sync(ctx);
  sb_free(ctx, out);
}

/* Only so that the kernels compile on all cores at once. Failures show when the trials are timed. */
static void try_trials(void *shared, int64_t member, int64_t next_member) {
  const gpu_run *r = shared;
  buffers b = r->gpu.b;
  b.count += member;
  sb_context *ctx = NULL;
  must(sb_open(&ctx, r->gpu.name));
  for (int64_t i = member; i < r->a->count && member < next_member; i += team_size()) {
    const trial *t = &r->a->trials[i];
    tune(ctx, t->changes);
    if (t->w.family->sorts) {
      try_with_own_output(ctx, &t->w, b);
    } else {
      (void)t->w.family->call(ctx, &t->w, &b);
    }
  }
  sb_close(ctx);
}

static void compile_kernels(gpu_run *r) {
  for (const trial *t = r->a->trials; t < r->a->trials + r->a->count; t++) tune(r->gpu.ctx, t->changes);
  must(fill_bytes(&r->gpu, r->gpu.b.in, INPUT_BYTES, 0));
  must(fill_bytes(&r->gpu, r->gpu.b.side, SIDE_BYTES, 0));
  must(sb_sync(r->gpu.ctx));
  share_out(team_size(), try_trials, r);
  if (sb_sync(r->gpu.ctx) == SB_OK) return;
  printf("One of these cases broke the GPU's context, on inputs of zeros: %s\n", sb_last_error());
  exit(EXIT_FAILURE);
}

static void send_input(const gpu_run *r, sb_dtype type, distribution values, int64_t count) {
  if (!count || !make_input(r->cpu->b.in, type, values, count)) return;
  must(sb_upload(r->gpu.ctx, r->gpu.b.in, r->cpu->b.in, (size_t)count * SIZE_OF(type)));
}

static int64_t count_differing_parts(const workload *w, const buffers *pair, int64_t begin, int64_t end) {
  (void)w;
  return memcmp(pair->in + begin, pair->out + begin, (size_t)(end - begin)) != 0;
}

/* Compares the count, and that many bytes of the output. */
static bool equals_the_cpu(const gpu_run *r, int64_t bytes) {
  int64_t count = 0;
  must(sb_download(r->gpu.ctx, &count, r->gpu.b.count, sizeof count));
  must(sb_download(r->gpu.ctx, r->fetched, r->gpu.b.out, (size_t)bytes));
  buffers pair = {.in = r->fetched, .out = r->cpu->b.out};
  return count == *r->cpu->b.count && total_of(NULL, &pair, bytes, count_differing_parts) == 0;
}

static failure remember_output(gpu_run *r, const workload *w) {
  failure failed = cuda_copy(r->known, r->gpu.b.out, w->out_bytes);
  r->knows = !failed;
  return failed;
}

/* Fetches the output only if the GPU does not hold its like. */
static failure check_all(gpu_run *r, const workload *w) {
  if (r->knows && cuda_equal(r->known, r->gpu.b.out, w->out_bytes)) return NULL;
  must(sb_download(r->gpu.ctx, r->cpu->b.out, r->gpu.b.out, (size_t)w->out_bytes));
  if (!w->family->agrees(w, &r->cpu->b)) return "WRONG RESULT";
  return r->knows ? "IN ORDER, BUT DIFFERS from CUB's or an earlier result" : remember_output(r, w);
}

static failure check_output(gpu_run *r, const workload *w) {
  if (w->family->checks_all) return check_all(r, w);
  return equals_the_cpu(r, w->out_bytes) ? NULL : "WRONG RESULT";
}

/* Brings the data to the GPU, and makes what check_output compares with. Complains if the row can't be trusted. */
static failure set_up_case(gpu_run *r, workload *w) {
  const stand *gpu = &r->gpu;
  r->knows = false;
  send_input(r, w->c->type, w->c->values, w->in_count);
  if (w->family->draw) w->family->draw(w, &r->cpu->b);
  must(sb_upload(gpu->ctx, gpu->b.side, r->cpu->b.side, (size_t)w->side_bytes));
  failure peer_failed = w->c->peer ? cuda_prepare_peer(w, &gpu->b) : NULL;
  if (peer_failed) return peer_failed;
  if (!w->family->checks_all) {
    if (run_fresh(r->cpu, w)) return "UNCHECKED: the call fails on the CPU";
    if (!w->family->agrees(w, &r->cpu->b)) return "WRONG RESULT on the CPU";
  }
  if (w->c->peer != CUB) return NULL;
  must(spoil_outputs(gpu, w));
  peer_failed = cuda_peer(w, &gpu->b);
  if (peer_failed) return peer_failed;
  if (w->family->checks_all) return remember_output(r, w);
  return equals_the_cpu(r, w->peer_is_exact ? w->out_bytes : 0) ? NULL : "CUB DISAGREES with the CPU";
}

static void run_trials(gpu_run *r) {
  failure about_the_case = NULL;
  for (trial *t = r->a->trials; t < r->a->trials + r->a->count; t++) {
    tune(r->gpu.ctx, t->changes);
    if (t->changes) {
      t->w = t[-1].w;
    } else {
      about_the_case = set_up_case(r, &t->w);
    }
    failure failed = run_fresh(&r->gpu, &t->w), complaint = about_the_case;
    if (failed) {
      report_failure(t, failed);
      continue;
    }
    if (!complaint) complaint = check_output(r, &t->w);
    measure_row(&r->gpu, t, complaint);
  }
}

void run_on_gpu(const stand *cpu, agenda *a, bool with_first_calls) {
  gpu_run r = {{"cuda", .copy = cuda_copy, cuda_peer, P2(30), 0.004, true}, cpu, a};
  if (sb_open(&r.gpu.ctx, r.gpu.name) != SB_OK) {
    printf("Skipped the GPU: %s\n", sb_last_error());
    return;
  }
  void *fetched = NULL, *known = NULL;
  must(sb_alloc(cpu->ctx, &fetched, OUTPUT_BYTES));
  must(sb_alloc(r.gpu.ctx, &known, OUTPUT_BYTES));
  r.fetched = fetched;
  r.known = known;
  allocate_buffers(&r.gpu);
  compile_kernels(&r);
  send_input(&r, SB_F32, UNIFORM, r.gpu.copy_bytes / 4);
  printf("CUB %d.%d.%d", cub_version() / 100000, cub_version() / 100 % 1000, cub_version() % 100);
  double floor = begin_table(&r.gpu);
  run_trials(&r);
  draw_chart(a, floor, sb_describe(r.gpu.ctx));
  sb_free(cpu->ctx, fetched);
  sb_free(r.gpu.ctx, known);
  if (with_first_calls) measure_first_calls();
}
#else
void run_on_gpu(const stand *cpu, agenda *a, bool with_first_calls) {
  (void)cpu, (void)a, (void)with_first_calls;
  printf("Skipped the GPU: its floor and its peers need nvcc, which was not found when this was built\n");
}
#endif
