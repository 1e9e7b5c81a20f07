/* The copy is seen as matrices. Their columns are all the axes that form one run in the output, and their rows those
   that form one in the input, so tiny axes cost nothing. A tile is transposed into a buffer while the next is fetched.
   To stream whole cache lines alone, it takes some of the next tile's columns too, and each row leaves the buffer from
   its first line boundary on. */
#include "cpu/crossed_copy.h"

#include <stdalign.h>

#include "cpu/move.h"
#include "cpu/packs.h"

enum {
  MOST_ROWS = TRANSPOSE_SIDE,
  MOST_COLUMNS = 4 * (CROSSED_RUN + CACHE_LINE),
  BUFFER_BYTES = MOST_ROWS * (CROSSED_RUN + CACHE_LINE),
};

/* Some axes of the loop, innermost first, with their points numbered. */
typedef struct axis_group {
  int count;
  unsigned char axes[MAX_RANK];
  i64 points;
} axis_group;

typedef struct crossed_job {
  const copy_task *task;
  const kernels *kernels;
  axis_group rows, columns, matrices;
  i64 size;    /* of an entry: an element, or a short run that both sides have */
  i64 in_step; /* from row to row */
  i64 tile_rows, tile_columns, extra_columns;
  i64 down, across, band; /* tiles; they are taken down a band, which stays in L2, and then across */
  bool streams;
} crossed_job;

typedef struct tile {
  char *out; /* of the matrix's first row */
  const char *in;
  i64 first_row, rows, first_column, columns;
  i64 in_offsets[MOST_COLUMNS];
} tile;

static i64 offset_of(const loop *l, const axis_group *g, int operand, i64 point) {
  i64 offset = 0;
  for (int i = 0; i < g->count && point; point /= l->shape[g->axes[i++]])
    offset += point % l->shape[g->axes[i]] * l->strides[operand][g->axes[i]];
  return offset;
}

static void list_offsets(const loop *l, const axis_group *g, int operand, i64 first, i64 count, i64 *restrict offsets) {
  const i64 length = l->shape[g->axes[0]], step = l->strides[operand][g->axes[0]];
  const i64 period = g->count > 1 ? length * l->shape[g->axes[1]] : length;
  for (i64 done = 0; done < count;) { /* one period of the first two axes */
    const i64 end = lesser(count, done + period - (first + done) % period), fresh = lesser(end, done + length);
    const i64 wrap = lesser(end, done + length - (first + done) % length);
    i64 offset = offset_of(l, g, operand, first + done);
    for (; done < wrap; done++, offset += step) offsets[done] = offset;
    if (done == end) continue;
    const i64 leap = l->strides[operand][g->axes[1]];
    for (offset += leap - length * step; done < fresh; done++, offset += step) offsets[done] = offset;
    for (; done < end; done++) offsets[done] = offsets[done - length] + leap;
  }
}

static void find_tile(const crossed_job *job, i64 number, tile *t) {
  const loop *l = &job->task->loop;
  const i64 matrix = number / (job->down * job->across), within = number % (job->down * job->across);
  const i64 top = within / (job->band * job->across) * job->band, height = lesser(job->band, job->down - top);
  const i64 in_band = within - top * job->across;
  t->first_row = (top + in_band % height) * job->tile_rows;
  t->first_column = in_band / height * job->tile_columns;
  t->rows = lesser(job->tile_rows, job->rows.points - t->first_row);
  t->columns = lesser(job->tile_columns + job->extra_columns, job->columns.points - t->first_column);
  t->out = job->task->out + offset_of(l, &job->matrices, COPY_OUT, matrix);
  t->in = job->task->in + offset_of(l, &job->matrices, COPY_IN, matrix) + t->first_row * job->in_step;
  list_offsets(l, &job->columns, COPY_IN, t->first_column, t->columns, t->in_offsets);
}

INLINE void prefetch_columns(const tile *t, i64 step, i64 begin, i64 end) {
  const char *lowest = t->in + lesser((t->rows - 1) * step, 0);
  const i64 bytes = t->rows * magnitude(step);
  const i64 apart = t->columns > 1 ? magnitude(t->in_offsets[1] - t->in_offsets[0]) : 0;
  const i64 sharing = apart && apart <= CACHE_LINE / 2 ? power_that_fits(CACHE_LINE, apart) : 1; /* one cache line */
  for (i64 c = begin; c < lesser(end, t->columns); c += sharing) prefetch_run(lowest + t->in_offsets[c], bytes);
}

/* The last strips and squares overlap the ones before. */
static void turn_strips(const crossed_job *job, column_strip whole, i64 width, const tile *next) {
  for (i64 done = 0; done < whole.columns; done += width) {
    const i64 column = lesser(done, whole.columns - width);
    prefetch_columns(next, job->in_step, done, done + width);
    job->kernels->turn_strip(job->size, &(column_strip){whole.out + column * job->size, whole.in,
                                                        whole.offsets + column, whole.pitch, whole.rows, width});
  }
}

INLINE void turn_squares(int size, i64 step, column_strip whole, const tile *next) {
  const int edge = PACK_BYTES / size;
  for (i64 done = 0; done < whole.columns; done += edge) {
    prefetch_columns(next, step, done, done + edge);
    const i64 column = lesser(done, whole.columns - edge), *offsets = whole.offsets + column;
    for (i64 next_row = 0; next_row < whole.rows; next_row += edge) {
      const i64 row = lesser(next_row, whole.rows - edge);
      pack x[PACK_BYTES];
      UNROLLED for (int i = 0; i < edge; i++) x[i] = load_pack(whole.in + row * size + offsets[i]);
      transpose_packs(size, x);
      char *to = whole.out + row * whole.pitch + column * size;
      UNROLLED for (int i = 0; i < edge; i++, to += whole.pitch) store_pack(to, x[i]);
    }
  }
}

/* An entry is moved as `reach` bytes where the surplus is read from the next row's entry, and written to the next
   column's. */
INLINE void turn_entries(i64 size, i64 reach, i64 step, char *out, const tile *t, const tile *next) {
  const i64 rows = t->rows, columns = t->columns;
  for (i64 column = 0; column < columns; column++) {
    prefetch_columns(next, step, column, column + 1);
    const char *from = t->in + t->in_offsets[column];
    char *to = out + column * size;
    const i64 padded = reach && (reach == size || (step == size && column + 1 < columns)) ? rows - 1 : 0;
    _Pragma("GCC unroll 4") for (i64 row = 0; row < padded; row++, from += step, to += columns * size)
        memcpy(to, from, (size_t)reach);
    for (i64 row = padded; row < rows; row++, from += step, to += columns * size) move_bytes(to, from, size);
  }
}

INLINE void turn_sized(const crossed_job *job, int size, char *out, const tile *t, const tile *next) {
  const i64 step = job->in_step, width = strip_width(job->kernels, size, t->rows, t->columns);
  column_strip whole = {out, t->in, t->in_offsets, t->columns * size, t->rows, t->columns};
  if (step < 0) {
    whole.in += (t->rows - 1) * step;
    whole.out += (t->rows - 1) * whole.pitch;
    whole.pitch = -whole.pitch;
  }
  if (magnitude(step) == size && width) {
    turn_strips(job, whole, width, next);
  } else if (magnitude(step) == size && lesser(t->rows, t->columns) * size >= PACK_BYTES) {
    turn_squares(size, step, whole, next);
  } else {
    turn_entries(size, size, step, out, t, next);
  }
}

/* Densely. */
static void turn_tile(const crossed_job *job, char *out, const tile *t, const tile *next) {
  const i64 size = job->size, step = job->in_step;
  switch (size) {
    case 1: turn_sized(job, 1, out, t, next); break;
    case 2: turn_sized(job, 2, out, t, next); break;
    case 3: turn_entries(3, 4, step, out, t, next); break;
    case 4: turn_sized(job, 4, out, t, next); break;
    case 8: turn_sized(job, 8, out, t, next); break;
    default:
      if (size < 8) turn_entries(size, 8, step, out, t, next);
      if (size > 8 && size <= 16) turn_entries(size, 16, step, out, t, next);
      if (size > 16) turn_entries(size, 0, step, out, t, next);
  }
  prefetch_columns(next, step, t->columns, next->columns);
}

static void write_run(const crossed_job *job, char *out, const char *in, i64 bytes) {
  if (job->streams) {
    job->kernels->stream(out, in, bytes);
  } else {
    move_bytes(out, in, bytes);
  }
}

static void write_whole_rows(const crossed_job *job, const tile *t, const i64 *offsets, const char *buffer) {
  const i64 pitch = t->columns * job->size;
  for (i64 row = 0, end = 1; row < t->rows; row = end++) {
    while (end < t->rows && offsets[end] == offsets[end - 1] + pitch) end++;
    write_run(job, t->out + offsets[row], buffer + row * pitch, (end - row) * pitch);
  }
}

static void write_parts_of_rows(const crossed_job *job, const tile *t, const i64 *offsets, const char *buffer) {
  const i64 pitch = t->columns * job->size, own = job->tile_columns * job->size;
  const uintptr_t slack = job->extra_columns ? CACHE_LINE - 1 : 0;
  for (i64 row = 0; row < t->rows; row++) {
    char *out = t->out + offsets[row] + t->first_column * job->size;
    const i64 begin = t->first_column ? (i64)(-(uintptr_t)out & slack) : 0;
    const i64 end = lesser(pitch, own + (i64)(-((uintptr_t)out + (uintptr_t)own) & slack));
    if (begin < end) write_run(job, out + begin, buffer + row * pitch + begin, end - begin);
  }
}

static void copy_tile(const crossed_job *job, const tile *t, const tile *next) {
  alignas(CACHE_LINE) char buffer[BUFFER_BYTES];
  i64 offsets[MOST_COLUMNS];
  list_offsets(&job->task->loop, &job->rows, COPY_OUT, t->first_row, t->rows, offsets);
  for (i64 row = 0; !job->streams && job->across > 1 && row < t->rows; row++)
    prefetch_run(t->out + offsets[row] + t->first_column * job->size, t->columns * job->size);
  turn_tile(job, buffer, t, next);
  (job->across > 1 ? write_parts_of_rows : write_whole_rows)(job, t, offsets, buffer);
}

static void copy_tiles(void *argument, i64 begin, i64 end) {
  const crossed_job *job = argument;
  tile tiles[2];
  find_tile(job, begin, &tiles[begin % 2]);
  for (i64 number = begin; number < end; number++) {
    tile *next = &tiles[(number + 1) % 2];
    find_tile(job, lesser(number + 1, end - 1), next);
    copy_tile(job, &tiles[number % 2], next);
  }
  if (job->streams) job->kernels->fence();
}

static void add_axis(axis_group *g, const loop *l, int axis, u64 *left) {
  g->axes[g->count++] = (unsigned char)axis;
  g->points *= l->shape[axis];
  *left &= ~((u64)1 << axis);
}

/* Adds those of the axes that are `left` which continue a run whose points are `step` apart, until it has `enough`. */
static void extend_run(axis_group *g, const loop *l, int operand, i64 step, i64 enough, u64 *left) {
  for (u64 rest = *left; rest && g->points < enough;) {
    const int axis = lowest_bit(rest);
    const bool continues = l->strides[operand][axis] == step * g->points;
    if (continues) add_axis(g, l, axis, left);
    rest = continues ? *left : rest & (rest - 1);
  }
}

static bool group_axes(crossed_job *job) {
  const loop *l = &job->task->loop;
  const i64 *in = l->strides[COPY_IN];
  int last = l->rank - 1;
  job->size = dtype_size(job->task->out_type);
  if (l->strides[COPY_OUT][last] != job->size) return false;
  if (in[last] == job->size) job->size *= l->shape[last--];
  int closest = last;
  for (int a = last - 1; a >= 0; a--) {
    if (in[a] && magnitude(in[a]) < magnitude(in[closest])) closest = a;
  }
  job->in_step = in[closest];
  if (closest == last || job->size > CROSSED_RUN || magnitude(job->in_step) > SPARSE_STEP * job->size) return false;

  axis_group *groups[] = {&job->rows, &job->columns, &job->matrices};
  for (int i = 0; i < 3; i++) groups[i]->count = 0, groups[i]->points = 1;
  u64 left = ~(u64)0 >> (63 - last);
  add_axis(&job->rows, l, closest, &left);
  extend_run(&job->columns, l, COPY_OUT, job->size, MOST_COLUMNS / job->size, &left);
  extend_run(&job->rows, l, COPY_IN, job->in_step, INT64_MAX, &left);
  extend_run(&job->columns, l, COPY_OUT, job->size, INT64_MAX, &left);
  while (left) add_axis(&job->matrices, l, bit_length((i64)left) - 1, &left);
  const i64 shorter = lesser(job->rows.points, job->columns.points), bytes = shorter * job->size;
  const bool fills_squares = bytes >= PACK_BYTES || job->kernels->turn_strip;
  return job->columns.count && fills_squares && (shorter >= TINY_LINE || bytes >= CACHE_LINE);
}

/* The length, up to `most`, that cuts `points` most evenly, in whole squares if it can. */
static i64 even_cut(i64 points, i64 most, i64 edge) {
  const i64 even = divide_up(points, divide_up(points, most));
  return lesser(most, divide_up(even, edge) * edge);
}

static bool are_rows_aligned(const crossed_job *job) {
  const loop *l = &job->task->loop;
  i64 bounds = (intptr_t)job->task->out;
  for (int i = 0; i < job->rows.count; i++) bounds |= l->strides[COPY_OUT][job->rows.axes[i]];
  for (int i = 0; i < job->matrices.count; i++) bounds |= l->strides[COPY_OUT][job->matrices.axes[i]];
  return bounds % CACHE_LINE == 0 && CACHE_LINE % job->size == 0;
}

static void cut_tiles(crossed_job *job, const thresholds *limits) {
  const i64 size = job->size, edge = divide_up(PACK_BYTES, size), line = divide_up(CACHE_LINE, size);
  const i64 run = greater(CROSSED_RUN * limits->strip / STRIP_BYTES, CACHE_LINE);
  const i64 entries = BUFFER_BYTES / CROSSED_RUN * run / size, rows = job->rows.points, columns = job->columns.points;
  job->tile_rows = lesser(rows, even_cut(rows, lesser(greater(run / size, GROUP), run / 4), edge));
  const i64 most_columns = lesser(entries / job->tile_rows, MOST_COLUMNS);
  job->extra_columns = 0;
  if (columns <= most_columns) {
    job->tile_columns = columns;
    job->tile_rows = even_cut(rows, lesser(entries / columns, MOST_COLUMNS), edge);
  } else {
    if (job->streams && !are_rows_aligned(job)) job->extra_columns = line;
    job->tile_columns = even_cut(columns, greater(most_columns / line - 1, 1) * line, line);
  }
  job->down = divide_up(rows, job->tile_rows);
  job->across = divide_up(columns, job->tile_columns);
  job->band = even_cut(job->down, CROSSED_BAND * run / CROSSED_RUN, 1);
}

bool copy_crossed(const sb_context *ctx, const copy_task *task) {
  const cpu_device *cpu = cpu_of(ctx);
  crossed_job job;
  job.task = task;
  job.kernels = cpu->kernels;
  if (!group_axes(&job)) return false;
  const double matrix_bytes = (double)job.rows.points * (double)job.columns.points * (double)job.size;
  if (matrix_bytes < (double)cpu->thresholds.tile) return false;
  const double traffic = 2 * matrix_bytes * (double)job.matrices.points;
  job.streams = stream_run_for(ctx, traffic, false) != NEVER_STREAM;
  cut_tiles(&job, &cpu->thresholds);
  run_items(threads_for(ctx, traffic), job.matrices.points * job.down * job.across, copy_tiles, &job);
  return true;
}
