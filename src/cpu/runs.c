/* Runs of equal neighbours. Mark k, at position p, ends run k there and begins run k + 1 at p + 1. That leaves the
   beginning of the first run and the end of the last. */
#include "cpu/move.h"
#include "cpu/outlet.h"

typedef struct runs_job {
  const runs_task *task;
  const cpu_device *cpu;
  i64 stream_run;
} runs_job;

static i64 entry_bytes(const strand *s) { return s->length ? SIZE_OF(s->type) : 0; }

static void open_output(outlet *o, const runs_job *job, const strand *out, const marked_chunk *c, i64 shift) {
  open_outlet(o, job->cpu, out, entry_bytes(out), c->before.count + shift, c->marked, job->stream_run);
}

static void place_values(const runs_job *job, const marked_chunk *c) {
  const strand *in = &job->task->in;
  outlet values;
  open_output(&values, job, &job->task->values, c, 1);
  if (values.room) put_elements(&values, c, in->data + in->step, in->step);
  close_outlet(&values);
}

static void place_bounds(const runs_job *job, const marked_chunk *c) {
  outlet offsets, lengths;
  open_output(&offsets, job, &job->task->offsets, c, 1);
  open_output(&lengths, job, &job->task->lengths, c, 0);
  const i64 most = tile_marks(job->cpu, sizeof(i64));
  marked_tile t;
  for (i64 at = 0, last = c->before.last; (offsets.room || lengths.room) && at < c->length; at += most) {
    list_tile(job->cpu, &t, c, at, most);
    put_positions(&offsets, &t, t.first + 1);
    put_distances(&lengths, &t, last);
    if (t.count) last = t.first + t.places[t.count - 1];
  }
  close_outlet(&offsets);
  close_outlet(&lengths);
}

static void place_runs(const void *job, marked_chunk *c) {
  place_values(job, c);
  place_bounds(job, c);
}

static void set_entry(const strand *s, i64 entry, i64 value) {
  if (entry < s->length) write_integer(SIZE_OF(s->type), s->data + entry * s->step, value);
}

sb_status cpu_runs(sb_context *ctx, const runs_task *task) {
  const strand *in = &task->in;
  i64 runs = 0;
  if (in->length) {
    runs_job job = {task, cpu_of(ctx)};
    marking m = {.in = *in, .changes = true, .job = &job};
    m.in.length--;
    m.entry_bytes =
        greater(entry_bytes(&task->values), greater(entry_bytes(&task->offsets), entry_bytes(&task->lengths)));
    m.use = m.entry_bytes ? place_runs : NULL;
    job.stream_run = stream_run_for(ctx, traffic_of(&m), false);
    mark_total changes;
    TRY(mark_in_chunks(ctx, &m, &changes));
    if (ctx->dry) return SB_OK;
    runs = changes.count + 1;
    if (task->values.length) move_bytes(task->values.data, in->data, SIZE_OF(in->type));
    set_entry(&task->offsets, runs, in->length);
    set_entry(&task->lengths, runs - 1, in->length - 1 - changes.last);
  }
  if (ctx->dry) return SB_OK;
  set_entry(&task->offsets, 0, 0);
  if (task->count) *task->count = runs;
  return SB_OK;
}
