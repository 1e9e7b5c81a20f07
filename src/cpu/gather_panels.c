/* Gather from a transposed params, whose rows share their cache lines. A strip of its columns is copied to a *panel*,
   in which rows are adjacent bytes, and is gathered from there. Each thread has a panel in its L2, or all share a tall
   one.
 */
#include "core/view.h"
#include "cpu/gather.h"
#include "cpu/tickets.h"

enum {
  SCRATCH_SHARE = 12, /* of params, and one thread's L2 more */
  ROWS_PER_PICK = 4,  /* at most, or copying all would not pay */
  NARROWEST_OWN = 2 * CACHE_LINE,
  NARROWEST_SHARED = 16,
  SAMPLED_INDICES = 32,
};

/* The axes of picks, and those that lie among the rows in params, are whole in a panel. The others give the tables. */
typedef struct panel_job {
  const gather_call *call;
  int last;
  u64 table_axes;
  i64 tables, height, picks; /* and the rows of a panel, and the picks of each table's own rows */
  i64 strip, strips;
  char *panels;
  i64 panel_bytes;
  tickets items;
} panel_job;

static void add_copied_axis(loop *l, i64 length, i64 out_stride, i64 in_stride) {
  if (length == 1) return;
  l->shape[l->rank] = length;
  l->strides[COPY_OUT][l->rank] = out_stride;
  l->strides[COPY_IN][l->rank++] = in_stride;
}

/* Leaves `part` as the task of one table and strip. */
static void find_part(const panel_job *job, i64 item, gather_task *part) {
  loop *l = &part->loop;
  const i64 column = item % job->strips * job->strip;
  i64 table = item / job->strips;
  for (int a = job->last; a >= 0; a--) {
    if (a != job->last && !(job->table_axes >> a & 1)) continue;
    const i64 start = a == job->last ? column : table % l->shape[a];
    if (a != job->last) table /= l->shape[a];
    l->shape[a] = a == job->last ? lesser(job->strip, l->shape[a] - column) : 1;
    part->out += start * l->strides[GATHER_OUT][a];
    part->params += start * l->strides[GATHER_PARAMS][a];
    part->indices += start * l->strides[GATHER_INDICES][a];
    part->first_position += start * l->strides[GATHER_POSITION][a];
  }
}

static void gather_part(const panel_job *job, sb_context *ctx, char *panel, i64 item) {
  gather_task part = *job->call->task;
  find_part(job, item, &part);
  loop *l = &part.loop;
  const i64 pitch = l->shape[job->last] * part.width;
  copy_task copy = {{0}, panel, part.params, SB_BYTES(part.width), SB_BYTES(part.width)};
  for (i64 a = 0, stride = job->height * pitch; a < job->last; a++) {
    if (!l->strides[GATHER_PARAMS][a]) continue;
    add_copied_axis(&copy.loop, l->shape[a], stride /= l->shape[a], l->strides[GATHER_PARAMS][a]);
    l->strides[GATHER_PARAMS][a] = stride;
  }
  add_copied_axis(&copy.loop, part.rows, pitch, part.row_stride);
  add_copied_axis(&copy.loop, l->shape[job->last], part.width, l->strides[GATHER_PARAMS][job->last]);
  (void)cpu_copy(ctx, &copy); /* it cannot fail */

  part.params = panel;
  part.row_stride = part.width = pitch;
  l->rank--;
  gather_directly(&(gather_call){ctx, &part, job->call->stream_run, job->call->first_bad});
}

static void gather_own_parts(void *argument, i64 seat, i64 next_seat) {
  (void)next_seat;
  panel_job *job = argument;
  const sb_context *ctx = job->call->ctx;
  sb_context alone = {ctx->backend, ctx->call, ctx->device, .threads = 1};
  for (i64 item, end; draw_share(&job->items, &item, &end);) {
    for (; item < end; item++) gather_part(job, &alone, job->panels + seat * job->panel_bytes, item);
  }
}

/* Says whether params is transposed, and the output is not. */
static bool sort_axes(panel_job *job) {
  const gather_task *task = job->call->task;
  const loop *l = &task->loop;
  const i64 step = magnitude(l->strides[GATHER_PARAMS][job->last]), width = task->width;
  if (l->strides[GATHER_POSITION][job->last] || l->strides[GATHER_OUT][job->last] != width) return false;
  if (task->has_gaps || task->rows < 2 || !task->row_stride || magnitude(task->row_stride) >= step) return false;
  if (!width || width > LARGEST_NUMBER || !is_power_of_two(width)) return false;
  job->table_axes = 0;
  job->tables = job->picks = 1;
  job->height = task->rows;
  for (int a = 0; a < job->last; a++) {
    const i64 stride = magnitude(l->strides[GATHER_PARAMS][a]);
    *(!stride ? &job->picks : stride < step ? &job->height : &job->tables) *= l->shape[a];
    job->table_axes |= (u64)(stride >= step) << a;
  }
  return job->picks > 1;
}

/* Whether most indices are near the one before, as a selection's are. Their columns are then read in order. */
static bool are_indices_close(const gather_task *task, int axis) {
  const i64 pairs = task->loop.shape[axis] - 1, step = task->loop.strides[GATHER_INDICES][axis];
  const u64 near = (u64)(CACHE_LINE / magnitude(task->row_stride));
  int close = 0;
  for (i64 i = 0; i < SAMPLED_INDICES; i++) {
    const char *at = task->indices + pairs / SAMPLED_INDICES * i * step;
    const u64 distance = task->index_type == SB_I64 ? *(const u64 *)(at + step) - *(const u64 *)at
                                                    : (u64)((i64) * (const i32 *)(at + step) - *(const i32 *)at);
    close += distance + near <= 2 * near;
  }
  return close > SAMPLED_INDICES * 3 / 4;
}

/* In whole cache lines, where those fit. */
static void cut_strips(panel_job *job, i64 most_bytes) {
  const i64 width = job->call->task->width, columns = job->call->task->loop.shape[job->last];
  const i64 unit = most_bytes < CACHE_LINE ? 1 : CACHE_LINE / width;
  const i64 even = divide_up(columns, divide_up(columns, most_bytes / width / unit * unit));
  job->strip = lesser(divide_up(even, unit) * unit, columns);
  job->strips = divide_up(columns, job->strip);
  job->panel_bytes = divide_up(job->height * job->strip * width, CACHE_LINE) * CACHE_LINE;
}

bool gather_through_panels(sb_context *ctx, const gather_call *call) {
  const gather_task *task = call->task;
  const thresholds *limits = &cpu_of(ctx)->thresholds;
  panel_job job;
  job.call = call;
  job.last = task->loop.rank - 1;
  if (!sort_axes(&job)) return false;
  const i64 row_bytes = task->loop.shape[job.last] * task->width;
  const double table_bytes = (double)job.height * (double)row_bytes, bytes = table_bytes * (double)job.tables;
  if (table_bytes < (double)limits->tile || bytes > (double)LARGEST_TENSOR) return false;
  if (job.picks * ROWS_PER_PICK < task->rows) return false;

  const i64 room = (i64)bytes / SCRATCH_SHARE + limits->leaf, threads = threads_for(ctx, 2 * bytes);
  const i64 own_bytes = lesser(room / threads, limits->leaf / 2) / job.height;
  const bool is_shared = own_bytes < lesser(NARROWEST_OWN, row_bytes);
  if (is_shared) {
    if (room / job.height < NARROWEST_SHARED || (!ctx->dry && are_indices_close(task, job.last - 1))) return false;
    cut_strips(&job, lesser(room / job.height, limits->strip));
  } else {
    cut_strips(&job, own_bytes);
  }
  const i64 items = job.tables * job.strips, seats = is_shared ? 1 : lesser(threads, items);
  const int held = ctx->scratch_count;
  void *scratch = NULL;
  if (take_scratch(ctx, (size_t)(seats * job.panel_bytes), &scratch) != SB_OK) return false;
  job.panels = scratch;
  if (!ctx->dry && seats > 1) run_seats((int)seats, &job.items, items, 1, gather_own_parts, &job);
  for (i64 item = 0; !ctx->dry && seats == 1 && item < items; item++) gather_part(&job, ctx, job.panels, item);
  release_scratch(ctx, held);
  return true;
}
