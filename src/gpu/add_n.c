#include <stdlib.h>
#include <string.h>

#include "core/fold.h"
#include "gpu/walk_plan.h"

extern const kernel_source add_n_source;

enum {
  MOST_PACKED_LEVELS = 8, /* a deeper stack of whole packs would not fit in registers */
  MOST_LOOSE_LOADS = 32,  /* nor would more loads of single elements */
  SHORT_WIDE_ROW = 128,   /* bytes of interleaved elements of 8 or more, which load as fast one by one */
  FIRST_LOOKUPS = 8,      /* a credit that each lookup lowers by its cost, and each input that it spares raises */
  LONGEST_LOOSE_PACK = 8, /* or each load of a warp would touch too many cache lines */
};

typedef struct survey {
  int types, largest; /* a bit for each type, and the largest size */
  int64_t reach;      /* the longest */
  bool alike;
  bool aligned;         /* every element is aligned to its whole size */
  int pack, loose_pack; /* the second need only be aligned in the output */
} survey;

/* Narrows the pack until it is an aligned vector of this tensor. */
static void admit_tensor(survey *s, const loop *l, const void *data, sb_dtype type, const int64_t *strides) {
  int64_t size = SIZE_OF(type), starts = row_start_bits(l, data, strides);
  s->aligned &= !(starts & (size - 1));
  if (strides[l->rank - 1] != size) s->pack = s->loose_pack = 1;
  while (s->loose_pack * size > VECTOR_BYTES) s->loose_pack /= 2;
  while (s->pack > 1 && (s->pack * size > VECTOR_BYTES || starts & (s->pack * size - 1))) s->pack /= 2;
  s->reach = greater(s->reach, reach_of(l, strides));
}

/* The driver takes longer over an address than a kernel over a short input. Many inputs mostly come from a few blocks
   of a pool, so each block is looked up once, for as long as that pays. */
static sb_status check_inputs_reach(sb_context *ctx, const add_n_task *task) {
  bool looks_up = queue_of(ctx)->device->driver->find_allocation && task->count > INLINE_TABLE_WORDS;
  int64_t credit = looks_up ? FIRST_LOOKUPS : 0;
  uintptr_t begin = 0;
  size_t size = 0;
  for (const addend *in = task->inputs; in < task->inputs + task->count; in++) {
    if ((uintptr_t)in->data - begin < size) {
      credit++;
      continue;
    }
    TRY(check_reach(ctx, "one of the inputs", in->data));
    if (credit <= 0) continue;
    size = DRIVER(ctx, find_allocation, in->data, &begin);
    credit -= 2;
  }
  return SB_OK;
}

static void survey_inputs(const add_n_task *task, survey *s) {
  const loop *l = &task->loop;
  *s = (survey){.alike = true, .aligned = true, .pack = VECTOR_BYTES};
  while (l->rank > 1 && l->shape[l->rank - 1] % s->pack) s->pack /= 2;
  admit_tensor(s, l, task->out, task->out_type, l->strides[0]);
  s->loose_pack = s->pack;
  for (const addend *in = task->inputs; in < task->inputs + task->count; in++) {
    admit_tensor(s, l, in->data, in->type, in->strides);
    s->types |= 1 << in->type;
    s->largest = (int)greater(s->largest, SIZE_OF(in->type));
    s->alike &= in->type == task->inputs->type &&
                (in->strides == task->inputs->strides ||
                 memcmp(in->strides, task->inputs->strides, (size_t)l->rank * sizeof(int64_t)) == 0);
  }
}

static void fill_table(const add_n_task *task, const survey *s, i64 *table) {
  for (const addend *in = task->inputs; in < task->inputs + task->count; in++) {
    *table++ = (intptr_t)in->data;
    if (s->alike) continue;
    *table++ = in->type;
    for (int a = 0; a < task->loop.rank; a++) *table++ = in->strides[a] * (a == task->loop.rank - 1 ? s->pack : 1);
  }
}

static sb_status send_table(sb_context *ctx, const add_n_task *task, const survey *s, size_t bytes, const i64 **sent) {
  void *device = NULL;
  TRY(take_scratch(ctx, bytes, &device));
  i64 *table = malloc(bytes);
  if (!table) return FAIL(SB_ERROR_MEMORY, "out of memory for a table of %zu bytes", bytes);
  fill_table(task, s, table);
  sb_status status = write_bytes(ctx, device, table, bytes);
  free(table);
  *sent = device;
  return status;
}

/* Interleaved inputs are the elements of short rows, which a reduction reads in whole vectors. Its tree is the same. */
static bool find_rows(const add_n_task *task, lines *rows) {
  const loop *l = &task->loop;
  const addend *first = task->inputs;
  int64_t spacing = interleaved_spacing(task, SECTOR_BYTES);
  int64_t shortest = SIZE_OF(first->type) > 4 ? SHORT_WIDE_ROW : SECTOR_BYTES;
  if (l->rank > 2 || magnitude(spacing) * task->count <= shortest) return false;
  if (first->strides[0] <= 0 || first->strides[l->rank - 1] <= 0) return false;
  for (int64_t i = 0; i < task->count; i++) {
    if (task->inputs[i].data == task->out) return false;
  }
  int outer = first->strides[0] < first->strides[l->rank - 1];
  *rows = (lines){l->shape[outer],
                  task->count,
                  1,
                  {task->out, task->out_type, l->strides[0][outer]},
                  {(char *)first->data, first->type, first->strides[outer], spacing}};
  if (l->rank == 1) return true;
  rows->inner = l->shape[!outer];
  rows->out.inner = l->strides[0][!outer];
  rows->in.inner = first->strides[!outer];
  return true;
}

sb_status gpu_add_n(sb_context *ctx, const add_n_task *task) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  TRY(check_reach(ctx, "out", task->out));
  TRY(check_inputs_reach(ctx, task));
  reduce_task rows = {.op = OP_SUM};
  if (find_rows(task, &rows.lines)) return gpu_reduce(ctx, &rows);
  survey s;
  survey_inputs(task, &s);
  /* Each further type repeats the code of a group. Counts fall into a few classes, so that few kernels serve all. */
  int group = (int)lesser(task->count <= 2 || s.types & (s.types - 1) ? 2 : task->count <= 4 ? 4 : 8, t->add_group);
  s.loose_pack = (int)lesser(s.loose_pack, lesser(MOST_LOOSE_LOADS / group, LONGEST_LOOSE_PACK));
  bool is_loose = s.pack == 1 && s.loose_pack > 1 && s.largest < 8;
  if (is_loose) s.pack = s.loose_pack;
  int64_t groups = divide_up(task->count, group), elements = 1;
  for (int k = 0; k < task->loop.rank; k++) elements *= task->loop.shape[k];
  bool is_shared =
      groups >= 2 * (int64_t)t->add_parts && elements / s.pack < (int64_t)properties_of(ctx)->processors * t->add_few;
  int parts = is_shared ? t->add_parts : 1;
  if (parts > 1) groups = ((int64_t)1 << log_up(groups)) / parts;
  int levels = log_up(groups);
  levels = levels ? 1 << log_up(levels) : 0;
  if (levels > MOST_PACKED_LEVELS) s.pack = 1;

  loop l = task->loop;
  add_n_arguments a;
  memset(&a, 0, offsetof(add_n_arguments, axes));
  a.out = task->out;
  a.count = (u32)task->count;
  a.groups = (u32)groups;
  a.length = l.shape[l.rank - 1];
  memcpy(l.strides[1], task->inputs->strides, (size_t)l.rank * sizeof(int64_t));
  coarsen(&l, 2, l.rank - 1, s.pack, a.length / s.pack);
  walk w = plan_walk(t, &l, 2, a.axes);
  a.items = w.items;

  size_t table_bytes = (size_t)task->count * (size_t)(s.alike ? 1 : 2 + l.rank) * sizeof(i64);
  bool table_inline = table_bytes <= sizeof a.inline_table;
  const setting settings[] = {
      {"OUT", task->out_type},
      {"OP", OP_SUM},
      {"TYPES", s.types},
      {"LARGEST", s.largest},
      {"ALIKE", s.alike},
      {"TABLE_INLINE", table_inline},
      {"PACK", s.pack},
      {"ALIGNED", s.aligned},
      {"LOOSE", is_loose},
      {"GROUP", group},
      {"PARTS", parts},
      {"LEVELS", levels},
      {"RANK", w.rank},
      {"FAR", w.far || s.reach >= t->near_limit},
      {"ITEMS", 1},
      {"LOAD_HINT", s.pack > 1 && !is_loose ? t->load_hint : 0},
      {"STORE_HINT", t->store_hint},
      {NULL},
  };
  kernel k;
  int lanes = properties_of(ctx)->lanes;
  TRY(get_kernel(ctx, &add_n_source, parts > 1 ? parts * lanes : t->walk_threads, settings, &k));
  if (table_inline) {
    fill_table(task, &s, a.inline_table);
  } else {
    TRY(send_table(ctx, task, &s, table_bytes, &a.table));
  }
  int64_t whole = parts > 1 ? divide_up(w.items, lanes) * lanes : w.items;
  return launch_walk(ctx, k, (whole + a.length % s.pack) * parts, &a, a.axes, w.rank);
}
