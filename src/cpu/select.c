/* Select, partition, and the positions or coordinates of flags that are not zero. */
#include "cpu/outlet.h"
#include "cpu/select_boxes.h"

typedef struct select_job {
  const select_task *task;
  const cpu_device *cpu;
  map_reader reader; /* of the entries */
  i64 stream_run;
  i64 selected; /* of a partition: where its second side begins */
} select_job;

/* One axis of a tile's coordinates. A place counts steps along this axis from `start`, and is replaced by the steps
   that it carries into the axis before. */
INLINE void write_axis(i64 size, char *out, i64 step, u16 *restrict places, i64 count, i64 start, i64 length) {
  if (length > TILE_MARKS) {
    for (i64 i = 0; i < count; i++) {
      i64 sum = start + places[i];
      places[i] = sum >= length;
      write_integer(size, out + i * step, sum - (length & -(i64)places[i]));
    }
    return;
  }
  const i64 inverse = (1ll << 32) / length + 1; /* divides exactly, since sum * length < 2^32 */
  for (i64 i = 0; i < count; i++) {
    i64 sum = start + places[i], carry = sum * inverse >> 32;
    places[i] = (u16)carry;
    write_integer(size, out + i * step, sum - carry * length);
  }
}

INLINE void write_coordinates(i64 size, const select_task *task, char *out, marked_tile *t, i64 count) {
  const i64 step = task->out.step;
  i64 rest = t->first;
  for (int axis = task->rank - 1; axis > 0; axis--) {
    i64 length = task->shape[axis];
    write_axis(size, out + axis * task->coordinate_step, step, t->places, count, rest % length, length);
    rest /= length;
  }
  for (i64 i = 0; i < count; i++) write_integer(size, out + i * step, rest + t->places[i]);
}

static void place_coordinates(const void *argument, marked_chunk *c) {
  const select_job *job = argument;
  const select_task *task = job->task;
  const i64 size = SIZE_OF(task->out.type), most = tile_marks(job->cpu, size * task->rank);
  marked_tile t;
  for (i64 at = 0, entry = c->before.count; at < c->length && entry < task->out.length; at += most, entry += t.count) {
    list_tile(job->cpu, &t, c, at, most);
    if (!t.count) continue;
    char *out = task->out.data + entry * task->out.step;
    i64 count = lesser(t.count, task->out.length - entry);
    if (size == sizeof(i64)) {
      write_coordinates(sizeof(i64), task, out, &t, count);
    } else {
      write_coordinates(sizeof(i32), task, out, &t, count);
    }
  }
}

static void place_side(const select_job *job, const marked_chunk *c, i64 first_entry) {
  const select_task *task = job->task;
  outlet o;
  open_outlet(&o, job->cpu, &task->out, task->width ? task->width : SIZE_OF(task->out.type), first_entry, c->marked,
              job->stream_run);
  if (task->width && job->reader.mapping) {
    put_mapped_elements(&o, c, &job->reader, task->in, task->in_step);
  } else if (task->width) {
    put_elements(&o, c, task->in, task->in_step);
  } else {
    marked_tile t;
    for (i64 at = 0, most = tile_marks(job->cpu, o.width); o.room && at < c->length; at += most) {
      list_tile(job->cpu, &t, c, at, most);
      put_positions(&o, &t, t.first);
    }
  }
  close_outlet(&o);
}

static void place_entries(const void *argument, marked_chunk *c) {
  const select_job *job = argument;
  place_side(job, c, c->before.count);
  if (!job->task->partition) return;
  invert_marks(c);
  place_side(job, c, job->selected + c->first - c->before.count);
}

sb_status cpu_select(sb_context *ctx, const select_task *task) {
  if (task->grid) return select_in_boxes(ctx, task);
  select_job job = {task, cpu_of(ctx), reader_for(ctx, cpu_of(ctx)->kernels, task->in, true)};
  marking m = {.in = task->flags, .job = &job};
  mark_total total = {0};
  bool has_entries = task->out.length && (task->width || task->rank);
  if (task->partition || !has_entries) TRY(mark_in_chunks(ctx, &m, &total));
  if (has_entries) {
    job.selected = total.count;
    m.entry_bytes = task->width ? task->width : SIZE_OF(task->out.type) * task->rank;
    m.use = task->width || task->rank == 1 ? place_entries : place_coordinates;
    job.stream_run = stream_run_for(ctx, traffic_of(&m), false);
    TRY(mark_in_chunks(ctx, &m, &total));
  }
  if (task->count && !ctx->dry) *task->count = total.count;
  return SB_OK;
}
