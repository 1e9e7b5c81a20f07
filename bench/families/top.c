/* The largest `parameter` of each row with i64 positions, beside our descending argsort with sorted keys. */
#include "../data.h"
#include "../order.h"

enum { TOP_K, ARGSORT };
enum { MOST_K_WITH_FLOOR = 128 };

#define SORTED(shape, rows, length, distribution) \
  { "topk " shape " by sort", ARGSORT, SB_F32, rows, length, 1, length, .values = distribution }
#define TOP(k, label, shape, rows, length, distribution)                                                  \
  {                                                                                                       \
    "topk " shape " " label, TOP_K, SB_F32, rows, length, 1, k, .least_ratio = 1, .values = distribution, \
                                                                .baseline = "topk " shape " by sort"      \
  }
#define EVERY_K(shape, rows, length)                                                 \
  SORTED(shape, rows, length, NORMAL), TOP(50, "k=50", shape, rows, length, NORMAL), \
      TOP((length) / 64, "k=n/64", shape, rows, length, NORMAL),                     \
      TOP((length) / 4, "k=n/4", shape, rows, length, NORMAL),                       \
      TOP((length) / 2, "k=n/2", shape, rows, length, NORMAL),                       \
      TOP((length) / 4 * 3, "k=3n/4", shape, rows, length, NORMAL),                  \
      TOP((length)-1, "k=n-1", shape, rows, length, NORMAL), TOP(length, "k=n", shape, rows, length, NORMAL)
#define TOP_50(shape, distribution) \
  SORTED(shape, 64, 131072, distribution), TOP(50, "k=50", shape, 64, 131072, distribution)

static const bench_case cases[] = {
    EVERY_K("(64,131072)", 64, 131072),
    TOP(1, "k=1", "(64,131072)", 64, 131072, NORMAL),
    TOP(1024, "k=1024", "(64,131072)", 64, 131072, NORMAL),
    EVERY_K("(1,2^20)", 1, P2(20)),
    EVERY_K("(1,2^22)", 1, P2(22)),
    EVERY_K("(1,2^24)", 1, P2(24)),
    EVERY_K("(4096,4096)", 4096, 4096),
    SORTED("(65536,256)", 65536, 256, NORMAL),
    TOP(8, "k=8", "(65536,256)", 65536, 256, NORMAL),
    TOP(128, "k=128", "(65536,256)", 65536, 256, NORMAL),
    {"topk (1,131072) k=50", TOP_K, SB_F32, 1, 131072, 1, 50, .values = NORMAL},
    {"topk bf16 (64,131072) k=50", TOP_K, SB_BF16, 64, 131072, 1, 50, .values = NORMAL},
    TOP_50("equal", EQUAL),
    TOP_50("rising", RISING),
    {NULL},
};

/* They follow the positions. */
static char *keys_out(const workload *w, const buffers *b) {
  return b->out + w->c->outer * w->c->parameter * (int64_t)sizeof(int64_t);
}

static void plan(workload *w) {
  const bench_case *c = w->c;
  int64_t key_bytes = w->input_bytes;
  w->out_bytes = c->outer * c->parameter * ((int64_t)sizeof(int64_t) + SIZE_OF(c->type));
  if (c->parameter <= MOST_K_WITH_FLOOR) w->floor_bytes = key_bytes + w->out_bytes;
  w->input_bytes = (c->parameter < c->length ? 2 : 1) * key_bytes + w->in_count * (int64_t)sizeof(int64_t);
}

static sb_status call(sb_context *ctx, const workload *w, const buffers *b) {
  const bench_case *c = w->c;
  const int64_t shape[] = {c->outer, c->parameter};
  sb_tensor in = {b->in, c->type, 2, (int64_t[]){c->outer, c->length}};
  sb_tensor positions = {b->out, SB_I64, 2, shape}, keys = {keys_out(w, b), c->type, 2, shape};
  if (c->operation == ARGSORT) return sb_argsort(ctx, &positions, &keys, &in, 1, SB_DESCENDING);
  return sb_top_k(ctx, &keys, &positions, &in, 1, 0);
}

static bool agrees(const workload *w, const buffers *host) {
  return ranking_is_right(w, host, (ranking){keys_out(w, host), host->out, SB_I64, w->c->parameter, true});
}

const family top_family = {cases,  cases,         MOST_SORT_SCRATCH, plan, NULL, call,
                           agrees, .sorts = true, .checks_all = true};
