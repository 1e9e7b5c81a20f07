#include "gpu/scan_slabs.h"

#include "core/fold.h"
#include "gpu/kernels/slab_arguments.h"

extern const kernel_source scan_slabs_source;

enum {
  LARGEST_ELEMENT = 2, /* bytes */
  BANK_CYCLE = 64,     /* bytes: narrow slabs of a multiple of this would meet in few banks of shared memory */
};

static int room_of(const gpu_tuning *t) { return t->slab_share * t->walk_threads; }

static bool is_dense(const side *s, const lines *l) {
  int64_t size = SIZE_OF(s->type), row = l->inner * size;
  return (l->inner == 1 || s->inner == size) && magnitude(s->axis) == row && s->outer == l->length * row;
}

bool has_small_slabs(const sb_context *ctx, const scan_task *task) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const lines *l = &task->lines;
  if (task->op >= OP_LOGSUMEXP || l->in.type != l->out.type || SIZE_OF(l->in.type) > LARGEST_ELEMENT) return false;
  if (!is_exact(task->op, l->out.type) || task->carry_count || task->out_length != l->length) return false;
  if (l->length_limit.at || l->lines_limit.at || mapping_at(ctx, l->in.data)) return false;
  if (!is_dense(&l->in, l) || !is_dense(&l->out, l) || l->in.axis != l->out.axis) return false;
  bool spreads_over_banks = l->in.outer % BANK_CYCLE || l->inner >= BANK_CYCLE / 4;
  return spreads_over_banks && room_of(t) / l->in.outer * l->inner >= t->walk_threads / 2;
}

sb_status scan_slabs(sb_context *ctx, const scan_task *task) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const lines *l = &task->lines;
  int64_t first_row = l->in.axis < 0 ? l->in.outer + l->in.axis : 0, fitting = room_of(t) / l->in.outer;
  int64_t rounds = greater(fitting * l->inner / t->walk_threads, 1); /* of lines, with few threads idle in the last */
  int64_t slabs_each = greater(lesser(fitting, rounds * t->walk_threads / l->inner), 1);
  slab_arguments a = {.out = l->out.data - first_row,
                      .in = l->in.data - first_row,
                      .slabs = l->outer,
                      .width = divisor_of(l->inner),
                      .slabs_each = (u32)slabs_each,
                      .slab_bytes = (u32)l->in.outer,
                      .first_row = (u32)first_row,
                      .step = (i32)l->in.axis,
                      .length = (i32)l->length};
  const setting settings[] = {
      {"IN", l->in.type},        {"OUT", l->out.type},
      {"OP", task->op},          {"EXCLUSIVE", task->exclusive},
      {"SLAB_ROOM", room_of(t)}, {NULL},
  };
  kernel k;
  TRY(get_kernel(ctx, &scan_slabs_source, t->walk_threads, settings, &k));
  return launch(ctx, k, divide_up(l->outer, slabs_each), &a, sizeof a);
}
