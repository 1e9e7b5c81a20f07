/* A block of mapped addresses knows nothing of the mapping's loops: a run may begin within a row, and cross many. It is
   cut here into patches, which cross none. */
#include "cpu/move.h"
#include "cpu/patch.h"

enum { BOX_RANK = BLOCK_RANK + MOST_MAP_LOOPS };

typedef struct box_axis {
  i64 length;
  i64 stride, out_stride; /* in elements of the mapping, and in bytes of the buffer; both positive */
} box_axis;

/* Its axes are longer than 1, and their strides rise. */
typedef struct box {
  i64 first;
  char *out;
  int rank;
  box_axis axes[BOX_RANK];
} box;

/* A stride as a number of steps along one loop. */
typedef struct heading {
  int level;
  i64 steps;
} heading;

typedef struct reading {
  const map_reader *reader;
  i64 weights[MOST_MAP_LOOPS]; /* the elements in one step of each loop */
  heading ahead;
  i64 kernel_ahead;
  patch patch;
} reading;

INLINE i64 quotient(i64 a, i64 b) { return is_power_of_two(b) ? a >> lowest_bit((u64)b) : a < b ? 0 : a / b; }

INLINE heading heading_of(const reading *r, i64 stride) {
  for (int level = 0;; level++) { /* the last weight is 1 */
    i64 steps = quotient(stride, r->weights[level]);
    if (steps * r->weights[level] == stride) return (heading){level, steps};
  }
}

/* Whether a source is a position, whose `start` is no address to prefetch from. */
static bool is_position(const mapping *m, int source) {
  for (const map_step *s = m->steps; s < m->steps + m->step_count; s++) {
    if (s->function == MAP_POSITION && s->source == source) return true;
  }
  return false;
}

/* Steps that would often run off a source's short rows into the gaps between them become steps to a later row. */
INLINE i64 ahead_in(const reading *r, const i64 *strides) {
  const int level = r->ahead.level;
  const i64 steps = r->ahead.steps, length = r->reader->mapping->shape[level];
  bool has_gaps = level && strides[level] && magnitude(strides[level - 1]) > length * magnitude(strides[level]);
  if (!has_gaps || length > SHORT_ROW_TILES * magnitude(steps)) return (i64)((u64)steps * (u64)strides[level]);
  i64 rows = divide_up(magnitude(steps), length);
  return (i64)((u64)(steps < 0 ? -rows : rows) * (u64)strides[level - 1]);
}

INLINE intptr_t start_in(const mapping *m, const map_source *s, const i64 *point) {
  intptr_t start = s->start;
  for (int level = 0; level < m->rank; level++) start += point[level] * s->strides[level];
  return start;
}

/* A mapping that only lays its source out anew needs no patches, which have just two axes. */
static bool only_reads(const map_reader *r) {
  const mapping *m = r->mapping;
  return m->step_count - (m->ends_with_tidying && !r->shows_bits) == 1 && m->steps->function == MAP_READ;
}

static void move_box(const reading *r, const box *b, const i64 *point, const heading *headings) {
  const mapping *m = r->reader->mapping;
  const map_source *s = m->sources + m->steps->source;
  block to = {b->out, m->type}, from = {(char *)start_in(m, s, point), m->type}; /* NOLINT(performance-no-int-to-ptr) */
  for (int a = 0; a < BLOCK_RANK; a++) {
    to.shape[COLUMN - a] = from.shape[COLUMN - a] = b->axes[a].length;
    to.strides[COLUMN - a] = b->axes[a].out_stride;
    from.strides[COLUMN - a] = headings[a].steps * s->strides[headings[a].level];
  }
  simplify_blocks(&to, &from);
  move_by_vectors(r->reader->kernels, &to, &from);
  if (r->ahead.steps) prefetch_block(&from, ahead_in(r, s->strides));
}

static void compute_box(reading *r, const box *b, const i64 *point, const heading *headings) {
  const mapping *m = r->reader->mapping;
  const box_axis none = {1, 0, 0}, *columns = b->rank ? b->axes : &none, *rows = b->rank > 1 ? b->axes + 1 : &none;
  const heading across = headings[0], down = headings[1];
  patch *p = &r->patch;
  p->rows = rows->length;
  p->columns = columns->length;
  p->known_rows = down.steps ? quotient(m->shape[down.level] - 1 - point[down.level], down.steps) + 1 : 1;
  p->out = b->out;
  p->out_row_step = rows->out_stride;
  p->out_column_step = columns->out_stride;
  for (int i = 0; i < m->source_count; i++) {
    const i64 *strides = m->sources[i].strides;
    patch_source *s = &p->sources[i];
    s->start = start_in(m, m->sources + i, point);
    s->row_step = down.steps * strides[down.level];
    s->column_step = across.steps * strides[across.level];
    s->ahead = ahead_in(r, strides);
    bool is_alike = s->column_step == p->out_column_step && s->row_step == p->out_row_step;
    if (is_alike && s->ahead && !r->kernel_ahead && !is_position(m, i))
      r->kernel_ahead = (i64)((u64)s->start - (uintptr_t)p->out + (u64)s->ahead + (u64)(s->ahead / 2));
  }
  compute_patch(r->reader, p);
}

/* Keeps `length` steps of an axis, from step `first` on. */
static void cut_axis(box *b, int a, i64 first, i64 length) {
  b->first += first * b->axes[a].stride;
  b->out += first * b->axes[a].out_stride;
  b->axes[a].length = length;
  if (length > 1) return;
  for (b->rank--; a < b->rank; a++) b->axes[a] = b->axes[a + 1];
}

/* Makes two axes of one, whose length is a multiple of `period`. */
static void split_axis(box *b, int a, i64 period) {
  for (int i = b->rank++; i > a; i--) b->axes[i] = b->axes[i - 1];
  box_axis whole = b->axes[a];
  b->axes[a].length = period;
  b->axes[a + 1] = (box_axis){quotient(whole.length, period), whole.stride * period, whole.out_stride * period};
}

/* The first axis that runs off the end of its loop, and how many of its steps fit; or -1. */
static int find_crossing(const reading *r, const box *b, const i64 *point, heading *headings, i64 *fitting) {
  const mapping *m = r->reader->mapping;
  i64 room[MOST_MAP_LOOPS];
  for (int level = 0; level < m->rank; level++) room[level] = m->shape[level] - 1 - point[level];
  for (int a = 0; a < b->rank; a++) {
    heading h = headings[a] = heading_of(r, b->axes[a].stride);
    i64 reach = (b->axes[a].length - 1) * h.steps;
    if (reach > room[h.level]) {
      *fitting = quotient(room[h.level], h.steps) + 1;
      return a;
    }
    room[h.level] -= reach;
  }
  return -1;
}

/* The axis to walk one step at a time, so that a patch keeps the first axis and the longest other one. */
static int shortest_outer_axis(const box *b) {
  int shortest = b->rank - 1;
  for (int a = b->rank - 2; a > 0; a--) {
    if (b->axes[a].length < b->axes[shortest].length) shortest = a;
  }
  return shortest;
}

/* Takes parts off the front of `b` until the rest is a patch. */
static void cover_box(reading *r,
                      box *b) { /* NOLINT(misc-no-recursion): a part crosses fewer loops, or has fewer axes */
  const mapping *m = r->reader->mapping;
  for (;;) {
    i64 point[MOST_MAP_LOOPS], rest = b->first, taken = 1;
    for (int level = 0; level < m->rank; level++) {
      point[level] = quotient(rest, r->weights[level]);
      rest -= point[level] * r->weights[level];
    }
    heading headings[BOX_RANK];
    headings[0] = headings[1] = (heading){0, 0};
    int crossing = find_crossing(r, b, point, headings, &taken);
    if (crossing < 0 && b->rank == BLOCK_RANK && only_reads(r->reader)) {
      move_box(r, b, point, headings);
      return;
    }
    if (crossing < 0 && b->rank <= 2) {
      compute_box(r, b, point, headings);
      return;
    }
    int a = crossing < 0 ? shortest_outer_axis(b) : crossing;
    i64 length = b->axes[a].length, period = taken;
    bool wraps_evenly = crossing >= 0 && period * headings[a].steps == m->shape[headings[a].level];
    bool splits = wraps_evenly && period > 1 && length >= 2 * period && b->rank < BOX_RANK;
    if (splits) taken = quotient(length, period) * period;
    if (taken == length) {
      split_axis(b, a, period);
      continue;
    }
    box part = *b;
    cut_axis(&part, a, 0, taken);
    if (splits) split_axis(&part, a, period);
    cover_box(r, &part);
    cut_axis(b, a, taken, length - taken);
  }
}

/* Lists the axes along which the elements differ, by rising distance. Returns their number. */
static int order_axes(const block *b, int *order) {
  int count = 0;
  for (int a = COLUMN; a >= BATCH; a--) {
    if (b->shape[a] == 1 || b->strides[a] == 0) continue;
    int place = count++;
    for (; place && magnitude(b->strides[order[place - 1]]) > magnitude(b->strides[a]); place--)
      order[place] = order[place - 1];
    order[place] = a;
  }
  return count;
}

/* Also moves `b` to the buffer. */
static void open_box(box *whole, block *b, char *buffer, i64 size) {
  int order[BLOCK_RANK], count = order_axes(b, order);
  whole->first = quotient(mapped_offset(b->data), size);
  whole->out = b->data = buffer;
  whole->rank = 0;
  for (i64 i = 0, bytes = size; i < count; i++) {
    i64 length = b->shape[order[i]], *stride = &b->strides[order[i]];
    box_axis axis = {length, quotient(magnitude(*stride), size), bytes}, *next = whole->axes + whole->rank;
    if (*stride < 0) {
      whole->first -= (length - 1) * axis.stride;
      b->data += (length - 1) * bytes;
    }
    *stride = *stride < 0 ? -bytes : bytes;
    bytes *= length;
    if (whole->rank && axis.stride == next[-1].length * next[-1].stride) {
      next[-1].length *= length;
    } else {
      whole->axes[whole->rank++] = axis;
    }
  }
  for (i64 a = COLUMN, bytes = size; a >= BATCH; bytes *= b->shape[a--]) {
    if (b->shape[a] == 1) b->strides[a] = bytes;
  }
}

i64 read_mapped(const map_reader *reader, block *b, char *buffer, i64 ahead) {
  const mapping *m = reader->mapping;
  const i64 size = dtype_size(m->type);
  reading r; /* mostly the patch, which would take too long to clear */
  r.reader = reader;
  r.kernel_ahead = 0;
  r.weights[m->rank - 1] = 1;
  for (int level = m->rank - 1; level > 0; level--) r.weights[level - 1] = r.weights[level] * m->shape[level];
  r.ahead = heading_of(&r, quotient(magnitude(ahead), size));
  if (ahead < 0) r.ahead.steps = -r.ahead.steps;
  box whole;
  open_box(&whole, b, buffer, size);
  cover_box(&r, &whole);
  return r.kernel_ahead;
}
