/* The low levels of every line are done in a rack. A scan's higher levels are long runs where they lie, and a
   reduction's are the low levels of a shorter line. */
#include "cpu/looped.h"

#include "cpu/move.h"
#include "cpu/rack.h"

enum { LARGEST_ALIGNMENT = 8 };

/* A rack, and the lines that wait for it. */
typedef struct workshop {
  i64 pitch, ahead;
  int count;
  stretch lines[RACKED_LINES];
  rack rack;
} workshop;

typedef void line_finisher(workshop *w);

/* Returns the bytes of a row. */
static i64 open_workshop(workshop *w, const looped_operator *op, i64 columns, i64 pitch, i64 ahead) {
  w->rack.op = op->definition;
  w->rack.columns = columns;
  w->rack.row_bytes = columns * dtype_size(op->definition->type);
  w->pitch = columns == 1 ? w->rack.row_bytes : pitch;
  w->ahead = ahead;
  w->count = 0;
  return w->rack.row_bytes;
}

INLINE void finish_lines(workshop *w, line_finisher *finish) {
  if (w->count) finish(w);
  w->count = 0;
}

/* An empty line is dropped. */
INLINE void add_line(workshop *w, line_finisher *finish, const char *from, char *to, i64 rows) {
  w->lines[w->count] = (stretch){from, to, rows};
  w->count += rows > 0;
  if (w->count == RACKED_LINES) finish_lines(w, finish);
}

/* Combines the row at `left` with each of the dense rows at `in`, which have `count` elements in all. `out` may be
 * `in`. */
static void prepend_row(const defined_operator *op, char *out, const char *left, i64 columns, const char *in,
                        i64 count) {
  if (columns == 1) {
    op->loop(out, left, 0, in, 1, count);
    return;
  }
  alignas(CACHE_LINE) char repeated[REPEATED_ROW_BYTES];
  i64 size = dtype_size(op->type);
  for (; 2 * columns * size <= REPEATED_ROW_BYTES && 4 * columns <= count; columns *= 2) {
    if (left != repeated) left = memcpy(repeated, left, (size_t)(columns * size));
    memcpy(repeated + columns * size, repeated, (size_t)(columns * size));
  }
  for (i64 done = 0; done < count; done += columns) {
    op->loop(out + done * size, left, 1, in + done * size, 1, lesser(columns, count - done));
  }
}

static void scan_lines(workshop *w) {
  rack *r = &w->rack;
  fill_rack(r, w->lines, w->count, w->pitch, RACK_HEIGHT * r->row_bytes, w->ahead);
  scan_rack(r);
  for (int i = 0; r->count > w->count && i < w->count; i++) {
    i64 rows = w->lines[i].rows;
    for (i64 half = RACK_HEIGHT; half < rows; half *= 2) {
      for (i64 row = half; row < rows; row += 2 * half) {
        char *right = w->lines[i].to + row * r->row_bytes;
        prepend_row(r->op, right, right - r->row_bytes, r->columns, right, lesser(half, rows - row) * r->columns);
      }
    }
  }
}

/* A line of more than one stretch leaves their totals in `totals`, and is a line of those in the next round. */
static void reduce_lines(workshop *w) {
  rack *r = &w->rack;
  char totals[2 * RACK_BYTES / RACK_HEIGHT]; /* such a line has at least half the rows that its stretches could hold */
  stretch longer[RACK_BYTES / 4 / RACK_HEIGHT];
  for (i64 pitch = w->pitch, ahead = w->ahead; w->count; pitch = r->row_bytes, ahead = 0) {
    int kept = 0;
    char *next = totals;
    for (stretch *each = w->lines; each < w->lines + w->count; each++) {
      if (each->rows <= RACK_HEIGHT) continue;
      longer[kept] = (stretch){next, each->to, divide_up(each->rows, RACK_HEIGHT)};
      each->to = next;
      next += longer[kept++].rows * r->row_bytes;
    }
    fill_rack(r, w->lines, w->count, pitch, r->row_bytes, ahead);
    reduce_rack(r);
    memcpy(w->lines, longer, (size_t)kept * sizeof *longer);
    w->count = kept;
  }
}

void looped_scan(const looped_operator *op, const scan_target *target, const block *tile, i64 ahead) {
  workshop w;
  i64 rows = tile->shape[ROW], row_bytes = open_workshop(&w, op, tile->shape[COLUMN], tile->strides[ROW], ahead);
  for (i64 batch = 0; batch < tile->shape[BATCH]; batch++) {
    add_line(&w, scan_lines, tile->data + batch * tile->strides[BATCH], target->data + batch * target->batch_stride,
             rows);
  }
  finish_lines(&w, scan_lines);
  if (target->total) memcpy(target->total, target->data + (rows - 1) * row_bytes, (size_t)row_bytes);
}

/* A long dense line needs no shelves: the loop takes its pairs where they lie, level by level. */
static void reduce_pairs(rack *r, char *out, const char *in, i64 count, i64 ahead) {
  i64 size = r->row_bytes, step = power_that_fits(PAIRED_BYTES, size), pairs = count / 2;
  char *totals = r->memory;
  for (i64 done = 0; done < pairs; done += step) {
    const char *left = in + 2 * done * size;
    for (i64 at = 0; at < 2 * step * size; at += CACHE_LINE) prefetch(left + at + ahead);
    r->op->loop(totals + done * size, left, 2, left + size, 2, lesser(step, pairs - done));
  }
  for (;;) {
    if (count % 2) memcpy(totals + pairs * size, in + 2 * pairs * size, (size_t)size);
    count -= pairs;
    if (count == 1) break;
    in = totals;
    totals = totals == r->memory ? r->memory + RACK_BYTES / 2 : r->memory;
    pairs = count / 2;
    r->op->loop(totals, in, 2, in + size, 2, pairs);
  }
  memcpy(out, totals, (size_t)size);
}

INLINE void reduce_line(workshop *w, const char *from, char *to, i64 rows) {
  i64 size = w->rack.row_bytes, alignment = lesser(size & -size, LARGEST_ALIGNMENT);
  if (rows >= PAIRED_ROWS && w->rack.columns == 1 && ((intptr_t)from & (alignment - 1)) == 0) {
    reduce_pairs(&w->rack, to, from, rows, w->ahead);
  } else {
    add_line(w, reduce_lines, from, to, rows);
  }
}

void looped_reduce(const looped_operator *op, char *out, const block *tile, i64 ahead) {
  workshop w;
  i64 row_bytes = open_workshop(&w, op, tile->shape[COLUMN], tile->strides[ROW], ahead);
  for (i64 batch = 0; batch < tile->shape[BATCH]; batch++) {
    reduce_line(&w, tile->data + batch * tile->strides[BATCH], out + batch * row_bytes, tile->shape[ROW]);
  }
  finish_lines(&w, reduce_lines);
}

void looped_join(const looped_operator *op, char *out, const char *in, i64 bytes, const left_subtrees *left) {
  i64 size = dtype_size(op->definition->type), columns = left->period / size, count = bytes / size;
  for (u64 levels = left->levels; levels; levels &= levels - 1, in = out) {
    prepend_row(op->definition, out, left->rows + lowest_bit(levels) * left->period, columns, in, count);
  }
  if (in != out) memcpy(out, in, (size_t)bytes);
  op->tidy(out, bytes, op->definition);
}

static void write_identities(const rack *r, char *row) {
  i64 size = dtype_size(r->op->type);
  for (i64 at = 0; at < r->row_bytes; at += size) move_bytes(row + at, (const char *)r->op->identity, size);
}

void looped_reduce_segments(const looped_operator *op, char *out, const ragged_tile *tile) {
  workshop w;
  i64 row_bytes = open_workshop(&w, op, tile->columns, tile->pitch, tile->ahead);
  for (i64 s = 0; s < tile->count; s++) {
    i64 begin = tile->bounds[s * tile->step], rows = tile->bounds[s * tile->step + 1] - begin;
    if (!rows) write_identities(&w.rack, out + s * row_bytes);
    reduce_line(&w, tile->data + (begin - tile->origin) * w.pitch, out + s * row_bytes, rows);
  }
  finish_lines(&w, reduce_lines);
  op->tidy(out, tile->count * row_bytes, op->definition);
}

void looped_scan_segments(const looped_operator *op, char *out, const ragged_tile *tile, bool exclusive) {
  workshop w;
  i64 row_bytes = open_workshop(&w, op, tile->columns, tile->pitch, tile->ahead), end = 0;
  for (i64 s = 0; s < tile->count; s++) {
    i64 first = tile->bounds[s * tile->step] - tile->origin;
    end = tile->bounds[s * tile->step + 1] - tile->origin;
    if (exclusive) write_identities(&w.rack, out + first * row_bytes);
    add_line(&w, scan_lines, tile->data + first * w.pitch, out + (first + exclusive) * row_bytes,
             end - first - exclusive);
  }
  finish_lines(&w, scan_lines);
  op->tidy(out, end * row_bytes, op->definition);
}
