#include "rig.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../clock.h"
#include "../data.h"
#include "../peers.h"
#include "../team.h"
#include "../tune.h"

#define FLOOR_BYTES P2(28)
#define BATCH_SECONDS 0.001
#define SLOW_SECONDS 0.05 /* a call this long is timed once */

enum { MOST_BATCHES = 5, WIDENING = 4 /* from an element to its position */ };

static bool is_cpu(const rig *r) { return strcmp(r->name, "cpu") == 0; }

static void *host_values(sb_dtype type, distribution values, int64_t bytes) {
  void *host = malloc((size_t)bytes);
  if (!host) must(FAIL(SB_ERROR_MEMORY, "no memory for the inputs"));
  sb_dtype part = type == SB_C64 ? SB_F32 : type == SB_C128 ? SB_F64 : type;
  draw_input(host, part, values, bytes / SIZE_OF(part));
  return host;
}

static void send_u32(const rig *r, char *pool, distribution values, int64_t count) {
  void *host = host_values(SB_U32, values, 4 * count);
  must(sb_upload(r->ctx, pool, host, 4 * (size_t)count));
  free(host);
}

bool open_rig(rig *r, const char *name, const char *changes, int64_t elements, int64_t bytes) {
  *r = (rig){name, changes};
  int64_t wide = bytes > WIDENING * elements ? bytes : WIDENING * elements;
  char **all[] = {&r->pools.in,    &r->skewed,     &r->pools.out,  &r->pools.side,
                  &r->pools.spare, &r->pools.bits, &r->pools.zipf, (char **)&r->pools.count};
  int64_t sizes[] = {bytes + FLOOR_BYTES, bytes, wide + FLOOR_BYTES, wide + FLOOR_BYTES, wide, wide + FLOOR_BYTES,
                     4 * elements,        16};
  sb_status status = sb_open(&r->ctx, name);
#ifndef HAS_CUDA_PEERS
  if (!is_cpu(r)) status = FAIL(SB_ERROR_DEVICE, "its floor needs nvcc, which was not found when this was built");
#endif
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes && status == SB_OK; i++) {
    status = sb_alloc(r->ctx, (void **)all[i], (size_t)sizes[i]);
  }
  if (status != SB_OK) {
    printf("Skipped %s: %s\n", name, sb_last_error());
    close_rig(r);
    return false;
  }
  if (!is_cpu(r)) tune(r->ctx, changes);
  must(sb_set_threads(r->ctx, team_size()));
  send_u32(r, r->pools.in, UNIFORM, FLOOR_BYTES / 4);
  send_u32(r, r->pools.bits, UNIFORM, (wide + FLOOR_BYTES) / 4);
  send_u32(r, r->pools.zipf, ZIPF, elements);
  return true;
}

void close_rig(rig *r) {
  void *all[] = {r->pools.in,    r->skewed,     r->pools.out,  r->pools.side,
                 r->pools.spare, r->pools.bits, r->pools.zipf, r->pools.count};
  for (size_t i = 0; r->ctx && i < sizeof all / sizeof *all; i++) sb_free(r->ctx, all[i]);
  sb_close(r->ctx);
}

void send_values(rig *rigs, int count, sb_dtype type, distribution values, int64_t bytes) {
  void *host = host_values(type, values, bytes);
  for (rig *r = rigs; r < rigs + count; r++) {
    must(sb_upload(r->ctx, values == UNIFORM ? r->pools.in : r->skewed, host, (size_t)bytes));
  }
  free(host);
}

static sb_status copy_on_cpu(probe *p) {
  threaded_memcpy(p->pools.out, p->pools.in, FLOOR_BYTES);
  return SB_OK;
}

#ifdef HAS_CUDA_PEERS
static sb_status copy_on_gpu(probe *p) {
  const char *failed = cuda_copy(p->pools.out, p->pools.in, FLOOR_BYTES);
  return failed ? FAIL(SB_ERROR_DEVICE, "%s", failed) : SB_OK;
}
#endif

static sb_status time_batch(probe *p, sb_status (*call)(probe *), int calls, double *seconds) {
  double start = now();
  for (int i = 0; i < calls; i++) TRY(call(p));
  TRY(sb_sync(p->ctx));
  *seconds = (now() - start) / calls;
  return SB_OK;
}

/* `seconds` comes in as a guess. */
static sb_status time_calls(probe *p, sb_status (*call)(probe *), int batches, double *seconds) {
  double times[MOST_BATCHES];
  if (*seconds > SLOW_SECONDS) batches = 1;
  if (*seconds <= BATCH_SECONDS) TRY(time_batch(p, call, 1, seconds));
  for (int i = 0; i < batches; i++) TRY(time_batch(p, call, (int)ceil(BATCH_SECONDS / *seconds), &times[i]));
  *seconds = median_of(times, batches);
  return SB_OK;
}

void measure_floor(rig *r) {
  double seconds = BATCH_SECONDS;
  must(time_calls(&(probe){.ctx = r->ctx, .pools = r->pools}, is_cpu(r) ? copy_on_cpu : WITH_CUDA(copy_on_gpu), 3,
                  &seconds));
  r->floor = 2 * (double)FLOOR_BYTES / seconds;
}

static pools pools_for(const rig *r, const sweep_case *c) {
  pools chosen = r->pools;
  if (c->values != UNIFORM) chosen.in = r->skewed;
  return chosen;
}

typedef struct compilation {
  const rig *r;
  const sweep_case *cases;
  int64_t count;
  _Atomic int64_t next;
} compilation;

/* Failures show when the cases are timed. */
static void compile_some(void *shared, int64_t begin, int64_t end) {
  (void)begin, (void)end;
  compilation *job = shared;
  sb_context *ctx = NULL;
  must(sb_open(&ctx, job->r->name));
  tune(ctx, job->r->changes);
  must(sb_set_dry_run(ctx, 1));
  for (int64_t i = job->next++; i < job->count; i = job->next++) {
    probe p;
    const sweep_case *c = &job->cases[i];
    if (prepare_probe(&p, c, ctx, pools_for(job->r, c)) == SB_OK) (void)c->operation->call(&p);
  }
  sb_close(ctx);
}

void compile_cases(const rig *r, const sweep_case *cases, int64_t count) {
  if (!is_cpu(r)) share_out(team_size(), compile_some, &(compilation){r, cases, count});
}

/* The output's words, times random ones. */
static sb_status digest_output(const probe *p, const int64_t *words, uint32_t *digest) {
  sb_tensor weights = {p->pools.bits, SB_U32, 1, words}, total = {p->pools.count + 1, SB_U32};
  sb_map times = {SB_MAP_MULTIPLY, SB_U32, {&weights}};
  TRY(sb_reduce(p->ctx, &total, &(sb_tensor){p->pools.out, SB_U32, 1, words, NULL, &times}, NULL, -1, SB_SUM));
  return sb_download(p->ctx, digest, total.data, sizeof *digest);
}

sb_status time_case(const rig *r, const sweep_case *c, int batches, bool digests, outcome *result) {
  probe p;
  TRY(prepare_probe(&p, c, r->ctx, pools_for(r, c)));
  int64_t words = (p.out_bytes + 3) / 4;
  if (digests) TRY(sb_fill(r->ctx, &(sb_tensor){p.pools.out, SB_U32, 1, &words}, NULL));
  TRY(sb_sync(r->ctx));
  TRY(time_batch(&p, c->operation->call, 1, &result->seconds));
  result->scratch_bytes = (double)sb_scratch_bytes(r->ctx);
  if (digests) TRY(digest_output(&p, &words, &result->digest));
  TRY(time_calls(&p, c->operation->call, batches, &result->seconds));
  result->gaps = 1 + (double)p.gap_bytes / (double)p.floor_bytes;
  result->share = (double)p.floor_bytes / r->floor / result->seconds;
  return SB_OK;
}
