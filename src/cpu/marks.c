#include "cpu/marks.h"

#include "cpu/stage.h"
#include "cpu/tickets.h"

enum { UNPUBLISHED = -1 };

/* A chunk's own marks. */
typedef struct chunk_total {
  _Atomic i64 count;
  i64 last;
} chunk_total;

typedef struct marking_job {
  const marking *marking;
  const cpu_device *cpu;
  map_reader reader;
  i64 chunk_length;
  chunk_total *totals;
  tickets chunks;
} marking_job;

static i64 mark_staged(const marking_job *job, marker *mark, marked_chunk *c) {
  const strand *in = &job->marking->in;
  stage_memory memory;
  stage st = open_stage(job->cpu->kernels, NEVER_STREAM, &memory);
  i64 marked = 0, most = greater(job->cpu->thresholds.tile / SIZE_OF(in->type), WORD_MARKS);
  for (i64 at = 0; at < c->length; at += most) {
    i64 length = lesser(most, c->length - at);
    block b = {
        in->data + (c->first + at) * in->step, in->type, {1, 1, length + job->marking->changes}, {0, 0, in->step}};
    stage_mapped(&st, &job->reader, &b);
    if (!is_dense(&b)) pack_block(&st, &b);
    marked += mark(c->marks + at / WORD_MARKS, b.data, length);
  }
  return marked;
}

static mark_total mark_chunk(const marking_job *job, marked_chunk *c, i64 first) {
  const strand *in = &job->marking->in;
  const classifiers *k = job->cpu->kernels->classifiers;
  marker *mark = (job->marking->changes ? k->mark_changes : k->mark_nonzero)[in->type];
  c->first = first;
  c->length = lesser(job->chunk_length, in->length - first);
  bool in_place = in->step == SIZE_OF(in->type) && !job->reader.mapping;
  c->marked = in_place ? mark(c->marks, in->data + first * in->step, c->length) : mark_staged(job, mark, c);
  if (!c->marked) return (mark_total){0, -1};
  i64 word = words_for(c->length) - 1;
  while (!c->marks[word]) word--;
  return (mark_total){c->marked, first + word * WORD_MARKS + 63 - __builtin_clzll(c->marks[word])};
}

static mark_total joined(mark_total a, mark_total b) {
  return (mark_total){a.count + b.count, greater(a.last, b.last)};
}

static mark_total add_chunks(const marking_job *job, mark_total sum, i64 begin, i64 end) {
  for (const chunk_total *t = job->totals + begin; t < job->totals + end; t++) {
    i64 count;
    for (int turns = 0; (count = atomic_load_explicit(&t->count, memory_order_acquire)) == UNPUBLISHED;) {
      wait_a_moment(&turns);
    }
    sum = joined(sum, (mark_total){count, t->last});
  }
  return sum;
}

/* A chunk publishes before it waits, so no wait depends on another. Each thread keeps its own running total. */
static void mark_shared_chunks(void *argument, i64 seat, i64 next_seat) {
  (void)seat, (void)next_seat;
  marking_job *job = argument;
  marked_chunk c;
  mark_total before = {0, -1};
  for (i64 number, end, added = 0; draw_share(&job->chunks, &number, &end); added = number) {
    mark_total own = mark_chunk(job, &c, number * job->chunk_length);
    job->totals[number].last = own.last;
    atomic_store_explicit(&job->totals[number].count, own.count, memory_order_release);
    if (!job->marking->use) continue;
    c.before = before = add_chunks(job, before, added, number);
    job->marking->use(job->marking->job, &c);
  }
}

static mark_total mark_alone(const marking_job *job) {
  const marking *m = job->marking;
  marked_chunk c;
  mark_total total = {0, -1};
  for (i64 first = 0; first < m->in.length; first += job->chunk_length) {
    c.before = total;
    total = joined(total, mark_chunk(job, &c, first));
    if (m->use) m->use(m->job, &c);
  }
  return total;
}

sb_status mark_in_chunks(sb_context *ctx, const marking *m, mark_total *total) {
  marking_job job = {.marking = m, .cpu = cpu_of(ctx)};
  job.reader = reader_for(ctx, job.cpu->kernels, m->in.data, false);
  i64 fitting = power_that_fits(job.cpu->thresholds.chunk, greater(SIZE_OF(m->in.type), m->entry_bytes));
  job.chunk_length = greater(lesser(fitting, CHUNK_MARKS), WORD_MARKS);
  i64 chunks = divide_up(m->in.length, job.chunk_length);
  int threads = (int)lesser(threads_for(ctx, traffic_of(m)), chunks);
  if (threads <= 1) {
    *total = ctx->dry ? (mark_total){0} : mark_alone(&job);
    return SB_OK;
  }
  void *scratch = NULL;
  TRY(take_scratch(ctx, (size_t)chunks * sizeof(chunk_total), &scratch));
  *total = (mark_total){0};
  if (ctx->dry) return SB_OK;
  job.totals = scratch;
  for (i64 i = 0; i < chunks; i++) atomic_init(&job.totals[i].count, UNPUBLISHED);
  run_seats(threads, &job.chunks, chunks, 1, mark_shared_chunks, &job);
  *total = add_chunks(&job, (mark_total){0, -1}, 0, chunks);
  return SB_OK;
}
