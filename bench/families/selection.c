/* Select, partition and nonzero by a random mask of bools, true for `parameter` percent of `length` rows. */
#include <string.h>

#include "../checks.h"
#include "../data.h"
#include "../peers.h"

enum { SELECT, PARTITION, NONZERO };

#define BEYOND_L2 P2(27) /* bytes */

static const bench_case gpu_cases[] = {
    {"select half 2^28", SELECT, SB_F32, 1, P2(28), 1, 50, 0, CUB, 1.05},
    {"select half 2^16", SELECT, SB_F32, 1, P2(16), 1, 50, 0, CUB, 1.3},
    {"odd: select 1%", SELECT, SB_F32, 1, P2(26), 1, 1, 0, CUB},
    {"odd: select 99%", SELECT, SB_F32, 1, P2(26), 1, 99, 0, CUB},
    {"odd: select rows 12 B", SELECT, SB_F32, 1, 22369621, 3, 50},
    {"odd: select rows 512 B", SELECT, SB_F32, 1, P2(19), 128, 50},
    {"odd: partition", PARTITION, SB_F32, 1, P2(26), 1, 50},
    {"odd: nonzero", NONZERO, SB_I32, 1, P2(27), 1, 50},
    {"odd: select u8", SELECT, SB_U8, 1, P2(28), 1, 50},
    {NULL},
};

static const bench_case cpu_cases[] = {
    {"select half 2^26", SELECT, SB_F32, 1, P2(26), 1, 50},
    {NULL},
};

static int64_t row_bytes(const bench_case *c) { return c->inner * SIZE_OF(c->type); }

static void plan(workload *w) {
  const bench_case *c = w->c;
  if (c->operation == NONZERO) w->in_count = w->input_bytes = 0;
  w->input_bytes += c->length;
  w->turn_bytes = c->length * row_bytes(c);
  w->turns = (BEYOND_L2 + w->turn_bytes - 1) / w->turn_bytes;
  w->in_count *= w->turns;
  w->side_bytes = (w->turns - 1) * w->turn_bytes + c->length;
  w->peer_is_exact = true;
}

/* Counts what the first turn selects. */
static int64_t draw_mask(const workload *w, const buffers *host, int64_t begin, int64_t end) {
  uint64_t below = UINT64_MAX / 100 * (uint64_t)w->c->parameter;
  int64_t selected = 0, length = w->c->length;
  char *mask = host->side;
  for (int64_t i = begin; i < end; i++) {
    bool is_set = random_bits(~i) < below;
    mask[i] = (char)is_set;
    selected += is_set & (i < length);
  }
  return selected;
}

static void draw(workload *w, const buffers *host) {
  w->parts = total_of(w, host, w->side_bytes, draw_mask);
  w->out_bytes = (w->c->operation == PARTITION ? w->c->length : w->parts) * row_bytes(w->c);
  w->floor_bytes = w->input_bytes + w->out_bytes;
}

static sb_status call(sb_context *ctx, const workload *w, const buffers *b) {
  const bench_case *c = w->c;
  int64_t shape[] = {c->length, c->inner};
  int rank = c->inner > 1 ? 2 : 1;
  sb_tensor in = {b->in, c->type, rank, shape}, out = {b->out, c->type, rank, shape};
  sb_tensor mask = {b->side, SB_BOOL, 1, shape};
  switch (c->operation) {
    case SELECT: return sb_select(ctx, &out, b->count, &in, &mask);
    case PARTITION: return sb_partition(ctx, &out, b->count, &in, &mask);
    default: return sb_nonzero(ctx, &out, b->count, &mask);
  }
}

static int64_t count_selected(const char *mask, int64_t length) {
  int64_t count = 0;
  for (int64_t i = 0; i < length; i++) count += mask[i];
  return count;
}

/* Follows the first selected row from there on, or else the last. */
static bool row_is_placed(const workload *w, const buffers *host, int64_t row) {
  const bench_case *c = w->c;
  while (row < c->length - 1 && !host->side[row]) row++;
  while (!host->side[row]) row--;
  int64_t place = count_selected(host->side, row), bytes = row_bytes(c);
  if (c->operation == NONZERO) return ((const int32_t *)host->out)[place] == row;
  return memcmp(host->out + place * bytes, host->in + row * bytes, (size_t)bytes) == 0;
}

static bool agrees(const workload *w, const buffers *host) {
  return *host->count == w->parts && samples_hold(w, host, w->c->length, row_is_placed);
}

const family selection_family = {gpu_cases, cpu_cases, 0.1, plan, draw, call, agrees, WITH_CUDA(selection_peer)};
