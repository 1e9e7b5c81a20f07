#include "gpu/transpose.h"

#include "core/fold.h"
#include "gpu/kernels/transpose_arguments.h"
#include "gpu/walk_plan.h"

extern const kernel_source transpose_source;

enum {
  OPERANDS = 2,
  LEAST_TURNED = 8, /* a shorter row of the output is read from so few places that a plain copy does as well */
  CACHED_EACH = 2,  /* elements for each thread: a block of a plain copy turns a matrix of so few in its cache */
};

static int edge_of_square(const gpu_tuning *t, const copy_task *task) {
  return greater(SIZE_OF(task->in_type), SIZE_OF(task->out_type)) > 4 ? t->square_edge / 2 : t->square_edge;
}

static axis_set axes_of(axis_pair p) { return (axis_set)1 << p.fine | (p.outer < 0 ? 0 : (axis_set)1 << p.outer); }

static int64_t length_of(const loop *l, axis_pair p) {
  return l->shape[p.fine] * (p.outer < 0 ? 1 : l->shape[p.outer]);
}

/* Of the axes along which the input moves, and that are not `left_out`; or -1. */
static int finest_axis(const loop *l, axis_set left_out) {
  const int64_t *strides = l->strides[COPY_IN];
  int finest = -1;
  for (int a = l->rank - 1; a >= 0; a--) {
    if (left_out >> a & 1 || !strides[a]) continue;
    if (finest < 0 || magnitude(strides[a]) < magnitude(strides[finest])) finest = a;
  }
  return finest;
}

bool find_turn(const gpu_tuning *t, const copy_task *task, turn *found) {
  const loop *l = &task->loop;
  int last = l->rank - 1, edge = edge_of_square(t, task);
  if (last <= 0 || !l->strides[COPY_IN][last]) return false;
  int tall = finest_axis(l, (axis_set)1 << last);
  if (tall < 0) return false;
  int finest = magnitude(l->strides[COPY_IN][tall]) < magnitude(l->strides[COPY_IN][last]) ? tall : last;
  /* Rows that both sides share count as elements, if they are short. */
  if (finest == last && (tall == last - 1 || l->shape[last] * SIZE_OF(task->in_type) >= SECTOR_BYTES)) return false;
  *found = (turn){{tall, -1}, {last, l->shape[last] < edge && tall != last - 1 ? last - 1 : -1}};
  int next = finest_axis(l, axes_of(found->tall) | (axis_set)1 << finest);
  if (l->shape[tall] < edge && next >= 0 && !(axes_of(found->broad) >> next & 1)) found->tall.outer = next;
  int64_t breadth = length_of(l, found->broad);
  return breadth >= LEAST_TURNED && breadth * length_of(l, found->tall) > (int64_t)CACHED_EACH * t->walk_threads;
}

static matrix_side describe_side(const loop *l, axis_pair p) {
  matrix_side s = {length_of(l, p), divisor_of(l->shape[p.fine])};
  for (int k = 0; k < OPERANDS; k++) {
    s.steps[k] = l->strides[k][p.fine];
    s.outer_steps[k] = p.outer < 0 ? 0 : l->strides[k][p.outer];
  }
  return s;
}

/* Where the other side is shorter than its edge, this one grows, as far as it goes. */
static int side_of_patch(int area, int64_t length, int64_t other_length, int other_edge) {
  int64_t most = area >> log_up(lesser(other_length, other_edge));
  return 1 << log_up(lesser(length, most));
}

sb_status transpose(sb_context *ctx, const copy_task *task, turn sides, const row_list *list) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const loop *l = &task->loop;
  transpose_arguments a;
  a.out = task->out;
  a.in = task->in;
  a.list = list ? list->rows : NULL;
  a.limit = list ? list->limit : (size_limit){NULL};
  a.tall = describe_side(l, sides.tall);
  a.broad = describe_side(l, sides.broad);
  /* Sectors that two blocks write in part are costly, and a broad patch has fewer. */
  int edge = edge_of_square(t, task);
  int stretch = row_start_bits(l, task->out, l->strides[COPY_OUT]) % SECTOR_BYTES ? t->odd_stretch : 1;
  int tall = side_of_patch(edge * edge, a.tall.length, a.broad.length, edge * stretch);
  int broad = side_of_patch(edge * edge, a.broad.length, a.tall.length, edge / stretch);

  loop patches;
  patches.rank = 0;
  for (int axis = 0; axis < l->rank; axis++) {
    if ((axes_of(sides.tall) | axes_of(sides.broad)) >> axis & 1) continue;
    append_loop(&patches, l->shape[axis], l->strides[COPY_OUT][axis], l->strides[COPY_IN][axis]);
  }
  append_loop(&patches, divide_up(a.tall.length, tall), 0, 0);
  append_loop(&patches, divide_up(a.broad.length, broad), 0, 0);
  walk w = plan_walk(t, &patches, OPERANDS, a.axes);
  bool is_far = greater(reach_of(l, l->strides[COPY_OUT]), reach_of(l, l->strides[COPY_IN])) >= t->near_limit;
  is_far |= list && list->reach >= t->near_limit;
  const setting settings[] = {
      {"IN", task->in_type},
      {"OUT", task->out_type},
      {"TALL", tall},
      {"BROAD", broad},
      {"TALL_PAIRED", sides.tall.outer >= 0},
      {"BROAD_PAIRED", sides.broad.outer >= 0},
      {"LIST_SIZE", list ? SIZE_OF(list->type) : 0},
      {"RANK", w.rank},
      {"FAR", is_far},
      {"ITEMS", 1},
      {NULL},
  };
  kernel k;
  TRY(check_blocks(w.items));
  TRY(get_reading_kernel(ctx, &transpose_source, t->walk_threads, settings, a.in, NULL, &k));
  int64_t blocks = a.limit.at ? lesser(w.items, most_limited_blocks(ctx)) : w.items;
  return launch_walk(ctx, k, blocks * k.threads, &a, a.axes, w.rank);
}
