/* Counts that stay on the device, and become the lengths of later calls. */
#include <sys/mman.h>
#include <unistd.h>

#include "operations/definition.h"
#include "suite/groups.h"
#include "support/map.h"
#include "support/stream.h"

enum { CAPACITY = 20000, BINS = 40 };
enum { PICK_KEYS, PICK_VALUES, FIND_RUNS, SUM_RUNS, ACCUMULATE, LOOK_UP, COUNT_BINS, SEARCH };
enum { ORDER = SEARCH + 1, FIND_GROUPS, SUM_GROUPS, LINKS };

/* Makes an array of an earlier call an input, with `length`. */
static void feed(call *c, int place, const call *earlier, int earlier_place, buffer *length) {
  share_length(put_array(c, place, share_array(&earlier->arrays[earlier_place])), length);
}

/* Reduce-by-key of the pairs that a mask keeps, and further work on the sums. Only the first length is the caller's. */
static void build_chain(call *c) {
  static const operation operations[LINKS] = {SELECT,    SELECT,       RUNS,       SEGMENT_REDUCE, SCAN,   GATHER,
                                              HISTOGRAM, SEARCHSORTED, SORT_PAIRS, UNIQUE,         SCATTER};
  static const sb_dtype types[LINKS] = {SB_I32, SB_F32, SB_I32, SB_F32, SB_F32, SB_F32,
                                        SB_I64, SB_I64, SB_I32, SB_I32, SB_F32};
  for (int k = 0; k < LINKS; k++) {
    c[k] = (call){operations[k], SB_SUM, .axis_count = -1, .mode = SB_INDEX_WRAP, .high = CAPACITY};
    put_dense(&c[k], OUT, types[k], SHAPE(k == COUNT_BINS ? BINS : CAPACITY));
  }
  c[COUNT_BINS].flags = SB_CLAMP;
  set_length(put_dense(&c[PICK_KEYS], MASK, SB_BOOL, SHAPE(CAPACITY)), 0);
  buffer *given = c[PICK_KEYS].arrays[MASK].length;
  buffer *kept = put_dense(&c[PICK_KEYS], COUNT, SB_I64, SCALAR)->buffer;
  buffer *runs = put_dense(&c[FIND_RUNS], COUNT, SB_I64, SCALAR)->buffer;
  put_dense(&c[PICK_KEYS], IN, SB_I32, SHAPE(CAPACITY));
  put_dense(&c[PICK_VALUES], IN, SB_F32, SHAPE(CAPACITY));
  put_dense(&c[FIND_RUNS], OFFSETS, SB_I32, SHAPE(CAPACITY + 1));
  feed(&c[PICK_VALUES], MASK, &c[PICK_KEYS], MASK, given);
  feed(&c[FIND_RUNS], IN, &c[PICK_KEYS], OUT, kept);
  feed(&c[SUM_RUNS], IN, &c[PICK_VALUES], OUT, kept);
  feed(&c[SUM_RUNS], OFFSETS, &c[FIND_RUNS], OFFSETS, runs);
  feed(&c[ACCUMULATE], IN, &c[SUM_RUNS], OUT, runs);
  feed(&c[LOOK_UP], IN, &c[ACCUMULATE], OUT, runs);
  feed(&c[LOOK_UP], INDICES, &c[FIND_RUNS], OUT, runs);
  feed(&c[COUNT_BINS], IN, &c[LOOK_UP], OUT, runs);
  feed(&c[SEARCH], IN, &c[ACCUMULATE], OUT, runs);
  feed(&c[SEARCH], QUERIES, &c[PICK_VALUES], OUT, kept);
}

/* The kept pairs are sorted by value, and added to running totals at the ranks of their keys. */
static void extend_chain(call *c) {
  buffer *kept = c[PICK_KEYS].arrays[COUNT].buffer;
  c[ORDER].flags = SB_DESCENDING;
  put_dense(&c[ORDER], SORTED, SB_F32, SHAPE(CAPACITY));
  put_dense(&c[FIND_GROUPS], INVERSE, SB_I32, SHAPE(CAPACITY));
  put_dense(&c[FIND_GROUPS], COUNT, SB_I64, SCALAR);
  feed(&c[ORDER], IN, &c[PICK_VALUES], OUT, kept);
  feed(&c[ORDER], VALUES, &c[PICK_KEYS], OUT, kept);
  feed(&c[FIND_GROUPS], IN, &c[ORDER], OUT, kept);
  feed(&c[SUM_GROUPS], INDICES, &c[FIND_GROUPS], INVERSE, kept);
  feed(&c[SUM_GROUPS], IN, &c[ORDER], SORTED, kept);
  memset(element_at(&c[SUM_GROUPS].arrays[OUT], 0), 0, CAPACITY * sizeof(float));
}

typedef struct chain_data {
  int64_t length, kept_of_8, mean_run;
} chain_data;

/* Uploads only the chain's own inputs, so that all else holds what the last round left. Returns the number of runs. */
static int64_t renew_chain(sb_context *ctx, dice *d, call *c, chain_data data) {
  array *keys = &c[PICK_KEYS].arrays[IN], *mask = &c[PICK_KEYS].arrays[MASK], *values = &c[PICK_VALUES].arrays[IN];
  int64_t runs = 0;
  for (int64_t i = 0, key = 0, last_kept = -1; i < CAPACITY; i++) {
    key += one_in(d, data.mean_run);
    bool keeps = below(d, 8) < data.kept_of_8;
    set_number(keys, i, key);
    set_number(mask, i, keeps);
    set_number(values, i, 1 + signed_fraction(d));
    if (!keeps || i >= data.length) continue;
    runs += key != last_kept;
    last_kept = key;
  }
  set_length(mask, data.length);
  upload_array(ctx, keys);
  upload_array(ctx, mask);
  upload_array(ctx, values);
  return runs;
}

static void issue_chain(sb_context *ctx, const call *c) {
  for (int k = 0; k < LINKS; k++) CHECK_OK(issue_call(ctx, &c[k]));
}

static void check_chain(sb_context *ctx, const call *c, int64_t runs) {
  CHECK_OK(sb_sync(ctx));
  for (int k = 0; k < LINKS; k++) CHECK_EQUAL(run_reference(&c[k]), -1);
  for (int k = 0; k < LINKS; k++) CHECK(verify_buffers(&c[k]));
  long double binned = 0;
  for (int bin = 0; bin < BINS; bin++) binned += number_at(&c[COUNT_BINS].arrays[OUT], bin);
  CHECK_EQUAL(binned, runs);
  CHECK_EQUAL(number_at(&c[FIND_GROUPS].arrays[COUNT], 0), runs);
}

/* A GPU captures it once, at a length of 0, before any of its kernels has run. */
static void one_chain_serves_every_length(const target *t) {
  static const chain_data rounds[] = {{5000, 4, 16}, {0, 4, 16},       {CAPACITY, 8, 1},
                                      {1, 8, 1},     {CAPACITY, 0, 4}, {INT64_MAX, 7, 3000},
                                      {-1, 4, 2},    {513, 4, 2},      {12345, 1, CAPACITY}};
  sb_context *ctx = open_eager_target(t);
  call c[LINKS];
  build_chain(c);
  extend_chain(c);
  for (int k = 0; k < LINKS; k++) upload_call(ctx, &c[k]);
  side_stream stream = {0};
  if (t->kind != ON_CPU) {
    stream = open_stream(t, ctx);
    begin_capture(&stream);
    issue_chain(ctx, c);
    end_capture(&stream);
  }
  dice d = {1};
  for (int k = 0; k < COUNT_OF(rounds); k++) {
    int64_t runs = renew_chain(ctx, &d, c, rounds[k]);
    if (t->kind == ON_CPU) {
      issue_chain(ctx, c);
    } else {
      CHECK_OK(replay(&stream));
    }
    check_chain(ctx, c, runs);
  }
  for (int k = 0; k < LINKS; k++) free_call(&c[k]);
  sb_close(ctx);
  if (t->kind != ON_CPU) close_stream(&stream);
}

/* A copy of a dense array whose axis 0 goes on for many more rows, in pages that cannot be touched. */
typedef struct fenced {
  uint8_t *pages;
  size_t size, used;
  extents shape;
} fenced;

static void fence(fenced *f, sb_tensor *x, const array *a) {
  enum { MORE_ROWS = 1 << 24 };
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  *f = (fenced){.used = (size_t)(count_of(&a->shape) * bytes_of(a->type)), .shape = a->shape};
  f->shape.lengths[0] += MORE_ROWS;
  f->size = (size_t)(count_of(&f->shape) * bytes_of(a->type)) + page;
  f->pages = mmap(NULL, f->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(f->pages != MAP_FAILED);
  size_t open = (f->used + page - 1) / page * page;
  CHECK_EQUAL(mprotect(f->pages, open, PROT_READ | PROT_WRITE), 0);
  x->data = memcpy(f->pages + open - f->used, x->data, f->used);
  x->shape = f->shape.lengths;
}

static void check_fenced(sb_context *ctx, operation o, int64_t rows, bool is_mapped) {
  call c = example_call(o, rows);
  if (is_mapped && takes_length(&c, IN)) add_map(&c.arrays[IN], SB_MAP_CONVERT, c.arrays[IN].type);
  sb_tensor tensors[MOST_PLACES];
  fenced fences[MOST_PLACES] = {0};
  upload_call(ctx, &c);
  for (int i = 0; i < c.count; i++) {
    const array *a = &c.arrays[i];
    tensors[i] = tensor_of(a);
    if (takes_length(&c, i)) tensors[i].length = &rows;
    bool has_rows = a->shape.rank && (a->shape.lengths[0] == rows || a->shape.lengths[0] == rows + 1);
    if (has_rows && !(o == NONZERO && i == OUT)) fence(&fences[i], &tensors[i], a); /* that one may be cut */
  }
  sb_status status = issue_with(ctx, &c, tensors);
  for (int i = 0; i < c.count; i++) {
    if (!fences[i].pages) continue;
    memcpy(tensor_of(&c.arrays[i]).data, tensors[i].data, fences[i].used);
    CHECK_EQUAL(munmap(fences[i].pages, fences[i].size), 0);
  }
  CHECK(verify_outcome(ctx, &c, status));
  free_call(&c);
}

static void nothing_past_a_length_is_touched(const target *t) {
  static const int64_t lengths[] = {1, 37, 1024, 9001};
  sb_context *ctx = open_eager_target(t);
  for (operation o = 0; o < OPERATIONS; o++) {
    if (!definitions[o]->with_length) continue;
    for (int k = 0; k < COUNT_OF(lengths); k++) check_fenced(ctx, o, lengths[k], false);
    check_fenced(ctx, o, 37, true);
  }
  sb_close(ctx);
}

const test length_tests[] = {
    TEST(one_chain_serves_every_length, ON_ALL),
    TEST(nothing_past_a_length_is_touched, ON_CPU),
    {0},
};
