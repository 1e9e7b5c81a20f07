/* Gather from a params whose cache lines each serve many picks that are far apart in the output: it is transposed, or
   its columns have indices of their own. A strip of its columns or of its batches is copied to a row-major *panel*, and
   gathered from there. Each thread has a panel in its L2, or all share a large one. */
#include "core/loop_axes.h"
#include "core/view.h"
#include "cpu/gather.h"
#include "cpu/patch.h"
#include "cpu/tickets.h"

enum {
  ROWS_PER_PICK = 4, /* at most, or copying all would not pay */
  MOST_REREAD = 32,  /* bytes of params or of indices, for each element of a direct gather, which beats a copy */
  NARROWEST_OWN = 2 * CACHE_LINE,
  NARROWEST_SHARED = 16,
  NARROWEST_OVERLAPPED = 4 * CACHE_LINE,
  SAMPLED_INDICES = 32,
};

/* One axis is cut into strips. Those that lie further apart in params give the tables, and a panel has the rest. */
typedef struct panel_job {
  const gather_call *call;
  int cut, columns;    /* axes; the second may be NO_AXIS */
  bool are_rows_whole; /* one index serves all the columns */
  u64 table_axes;
  i64 tables, height, picks; /* and, for each step along a strip, a panel's entries and the indices into them */
  i64 strip, strips;
  i64 overlap; /* the columns that a panel has of the next strip too */
  char *panels;
  i64 panel_bytes;
  tickets items;
} panel_job;

static void narrow_axis(gather_task *part, int a, i64 start, i64 length) {
  loop *l = &part->loop;
  l->shape[a] = length;
  part->out += start * l->strides[GATHER_OUT][a];
  part->params += start * l->strides[GATHER_PARAMS][a];
  part->indices += start * l->strides[GATHER_INDICES][a];
  part->first_position += start * l->strides[GATHER_POSITION][a];
}

/* Leaves `part` as the task of one table and strip. */
static void find_part(const panel_job *job, i64 item, gather_task *part) {
  const loop *whole = &job->call->task->loop;
  const i64 start = item % job->strips * job->strip;
  narrow_axis(part, job->cut, start, lesser(job->strip + job->overlap, whole->shape[job->cut] - start));
  for (i64 a = whole->rank - 1, table = item / job->strips; a >= 0; a--) {
    if (!(job->table_axes >> a & 1)) continue;
    narrow_axis(part, (int)a, table % whole->shape[a], 1);
    table /= whole->shape[a];
  }
}

static void gather_part(const panel_job *job, sb_context *ctx, char *panel, i64 item) {
  gather_task part = *job->call->task;
  find_part(job, item, &part);
  loop *l = &part.loop;
  i64 *strides = l->strides[GATHER_PARAMS], bytes = job->height * l->shape[job->cut] * part.width;
  copy_task copy = {{0}, panel, part.params, SB_BYTES(part.width), SB_BYTES(part.width)};
  for (int a = 0; a < l->rank; a++) {
    if (a != job->columns) lay_axis(&copy.loop, l->shape[a], &strides[a], &bytes);
  }
  lay_axis(&copy.loop, part.rows, &part.row_stride, &bytes);
  if (job->columns != NO_AXIS) {
    lay_axis(&copy.loop, l->shape[job->columns], &strides[job->columns], &bytes);
    if (job->are_rows_whole) part.width *= l->shape[--l->rank];
  }
  (void)cpu_copy(ctx, &copy); /* it cannot fail */
  part.params = panel;
  const i64 strip = item % job->strips;
  gather_call call = {ctx, &part, job->call->stream_run, job->call->first_bad, .is_first = strip == 0};
  for (int a = 0; !job->are_rows_whole && a < job->cut; a++) call.has_short_runs |= !strides[a];
  call.holds_tables = job->cut != job->columns;
  if (job->overlap) call.own_bytes = strip + 1 < job->strips ? job->strip * job->call->task->width : part.width;
  gather_directly(&call);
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

/* Columns that lie further apart than the rows, or batches that lie closer; of two, the longer axis. */
static int choose_cut(const gather_task *task, int columns, const thresholds *limits) {
  const loop *l = &task->loop;
  const i64 *strides = l->strides[GATHER_PARAMS], row_stride = magnitude(task->row_stride);
  const int cut = columns != NO_AXIS && magnitude(strides[columns]) > row_stride ? columns : NO_AXIS;
  const bool strays = row_stride >= CACHE_LINE && task->rows >= limits->chunk / 2 / CACHE_LINE;
  for (int a = 0; strays && a < l->rank - 1; a++) {
    if (magnitude(strides[a]) == task->width && (cut == NO_AXIS || l->shape[a] > l->shape[cut])) return a;
  }
  return cut;
}

/* Where each column has its own indices: batches that share cache lines, or columns that outgrow L2; of two, the longer
   axis. */
static int choose_cut_of_lines(const gather_task *task, const thresholds *limits) {
  const loop *l = &task->loop;
  const i64 *strides = l->strides[GATHER_PARAMS];
  const int last = l->rank - 1;
  if (task->follows_sort) return NO_AXIS;
  const double row_bytes = (double)l->shape[last] * (double)task->width;
  const int cut = (double)task->rows * row_bytes > (double)limits->leaf ? last : NO_AXIS;
  const bool strays = magnitude(task->row_stride) >= CACHE_LINE && task->rows > limits->leaf / 4 / CACHE_LINE;
  for (int a = 0; (strays || cut == last) && a < last; a++) {
    if (strides[a] && magnitude(strides[a]) < CACHE_LINE && (cut == NO_AXIS || l->shape[a] > l->shape[cut])) return a;
  }
  return cut;
}

/* Says whether there is an axis to cut. */
static bool sort_axes(panel_job *job, const thresholds *limits) {
  const gather_task *task = job->call->task;
  const loop *l = &task->loop;
  const i64 *strides = l->strides[GATHER_PARAMS];
  const int last = l->rank - 1;
  if (!task->width || task->width > WIDEST_ENTRY || task->has_gaps || task->rows < 2 || !task->row_stride) return false;
  job->columns = strides[last] ? last : NO_AXIS;
  job->are_rows_whole = !strides[last] || !l->strides[GATHER_POSITION][last];
  if (job->are_rows_whole && strides[last] && l->strides[GATHER_OUT][last] != task->width) return false;
  job->cut = job->are_rows_whole ? choose_cut(task, job->columns, limits) : choose_cut_of_lines(task, limits);
  if (job->cut == NO_AXIS) return false;

  const i64 far = job->are_rows_whole ? greater(magnitude(strides[job->cut]), magnitude(task->row_stride)) : CACHE_LINE;
  job->table_axes = 0;
  job->tables = job->picks = 1;
  job->height = task->rows;
  for (int a = 0; a <= last; a++) {
    if (a == job->cut) continue;
    const bool is_table = a != job->columns && magnitude(strides[a]) >= far;
    i64 *count = is_table ? &job->tables : strides[a] ? &job->height : &job->picks;
    if (__builtin_mul_overflow(*count, l->shape[a], count)) return false;
    job->table_axes |= (u64)is_table << a;
  }
  return job->picks > (job->are_rows_whole ? 1 : MOST_REREAD / greater(task->width, sizeof(i32)));
}

/* Whether most indices are near the one before, as a selection's are. Their columns are then read in order. */
static bool are_indices_close(const gather_task *task, int axis) {
  const i64 pairs = task->loop.shape[axis] - 1, step = task->loop.strides[GATHER_INDICES][axis];
  const u64 near = (u64)(CACHE_LINE / magnitude(task->row_stride));
  int close = 0;
  for (i64 i = 0; i < SAMPLED_INDICES; i++) {
    const char *at = task->indices + pairs / SAMPLED_INDICES * i * step;
    const u64 distance = (u64)index_at(task->index_type, at + step) - (u64)index_at(task->index_type, at);
    close += distance + near <= 2 * near;
  }
  return close > SAMPLED_INDICES * 3 / 4;
}

/* For strips that are at most `widest` long. A shared panel stays in no L2, so it only helps columns with their own
   indices if it is far smaller than their table. */
static bool repays_sharing(const panel_job *job, i64 widest, bool is_dry) {
  const gather_task *task = job->call->task;
  if (job->cut != job->columns)
    return widest * magnitude(task->loop.strides[GATHER_PARAMS][job->cut]) >= NARROWEST_SHARED;
  if (widest * task->width < NARROWEST_SHARED) return false;
  if (job->are_rows_whole) return is_dry || !are_indices_close(task, job->cut - 1);
  return widest >= TINY_LINE && 2 * widest <= task->loop.shape[job->cut];
}

/* In whole cache lines, where those fit. With an overlap, the last strip is wider than that. */
static void cut_strips(panel_job *job, i64 most_bytes, const thresholds *limits) {
  const i64 width = job->call->task->width, whole = job->call->task->loop.shape[job->cut];
  const bool overlaps = job->call->stream_run != NEVER_STREAM && job->cut == job->columns && job->are_rows_whole &&
                        whole * width > most_bytes && most_bytes >= NARROWEST_OVERLAPPED && most_bytes <= limits->chunk;
  job->overlap = overlaps ? divide_up(CACHE_LINE, width) : 0;
  const i64 unit = most_bytes < CACHE_LINE ? 1 : CACHE_LINE / width, length = whole - job->overlap;
  const i64 even = divide_up(length, divide_up(length, (most_bytes / width - job->overlap) / unit * unit));
  job->strip = lesser(divide_up(even, unit) * unit, length);
  job->strips = divide_up(length, job->strip);
  job->panel_bytes = divide_up(job->height * (job->strip + job->overlap) * width, CACHE_LINE) * CACHE_LINE;
}

bool gather_through_panels(sb_context *ctx, const gather_call *call) {
  const gather_task *task = call->task;
  const thresholds *limits = &cpu_of(ctx)->thresholds;
  panel_job job;
  job.call = call;
  if (task->lacks_room || !sort_axes(&job, limits)) return false;
  const i64 cut_bytes = task->loop.shape[job.cut] * task->width;
  const double table_bytes = (double)job.height * (double)cut_bytes, bytes = table_bytes * (double)job.tables;
  if (table_bytes < (double)limits->tile || bytes > (double)LARGEST_TENSOR) return false;
  if (job.picks * ROWS_PER_PICK < task->rows) return false;

  const i64 room = room_for_panels(limits, (i64)bytes), threads = threads_for(ctx, 2 * bytes);
  const i64 own_bytes = room_for_own_panel(limits, (i64)bytes, threads) / job.height;
  const bool is_shared = own_bytes < lesser(NARROWEST_OWN, cut_bytes);
  if (is_shared) {
    if (!repays_sharing(&job, room / job.height / task->width, ctx->dry)) return false;
    cut_strips(&job, lesser(room / job.height, limits->strip), limits);
  } else {
    cut_strips(&job, own_bytes, limits);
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
