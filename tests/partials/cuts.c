/* Random reductions, cut at random places and merged in a random order. Every partial on the way must have the bytes
   that the reference gives for its range, so those of all devices are the same. */
#include <inttypes.h>
#include <stdio.h>

#include "harness/cases.h"
#include "partials/groups.h"
#include "reference/lines.h"
#include "reference/maps.h"

enum { MOST_PIECES = 5 };

typedef struct cutting {
  sb_context *ctx, *cpu;
  dice *d;
  const call *c;
  array values; /* the input, without its maps */
  int axis;
  bool reversed;
  int64_t base; /* the position of the input's first entry */
  int count;
  int64_t cuts[MOST_PIECES + 1];
  sb_partial pieces[MOST_PIECES];
} cutting;

static array slice_of(const cutting *k, const array *whole, int64_t begin, int64_t end) {
  array slice = *whole;
  if (slice.map) return slice;
  int64_t first = k->reversed ? whole->shape.lengths[k->axis] - end : begin;
  slice.omits_strides = false;
  slice.shape.lengths[k->axis] = end - begin;
  if (count_of(&slice.shape)) slice.offset += first * slice.strides[k->axis] * bytes_of(slice.type);
  return slice;
}

static void check_piece(const cutting *k, int i) {
  int64_t begin = k->cuts[i], end = k->cuts[i + 1];
  array slice = slice_of(k, &k->values, begin, end);
  sb_partial expected = expected_partial(k->c, &slice, k->c->arrays[OUT].type, k->base + begin, k->reversed);
  if (!are_equal(&k->pieces[i], &expected)) {
    print_call(k->c);
    STOP("the %s partial of [%" PRId64 ", %" PRId64 ") from %" PRId64 " on is wrong",
         k->reversed ? "reversed" : "forward", begin, end, k->base);
  }
  sb_partial_release(&expected);
}

static void reduce_piece(cutting *k, int i) {
  const call *c = k->c;
  array slice = slice_of(k, &c->arrays[IN], k->cuts[i], k->cuts[i + 1]);
  sb_tensor in = tensor_of(&slice);
  bool on_cpu = !slice.map && one_in(k->d, 3);
  if (on_cpu) in.data = slice.buffer->host + slice.offset;
  CHECK_OK(sb_partial_reduce(on_cpu ? k->cpu : k->ctx, &k->pieces[i], c->arrays[OUT].type, &in, c->axes, c->axis_count,
                             k->base + k->cuts[i], c->op, k->reversed ? SB_REVERSE : 0));
  check_piece(k, i);
}

/* As after a journey: in the caller's own memory, at an odd address. */
static void move_piece(sb_partial *p) {
  char *bytes = zeroed(p->size + 1, 1);
  sb_partial moved = {memcpy(bytes + 1, p->data, p->size), p->size, bytes};
  sb_partial_release(p);
  *p = moved;
}

static void merge_neighbours(cutting *k) {
  int i = (int)below(k->d, k->count - 1);
  sb_partial *pair = &k->pieces[i], *result = pair + below(k->d, 2);
  if (one_in(k->d, 2)) move_piece(pair + below(k->d, 2));
  CHECK_OK(sb_partial_merge(one_in(k->d, 2) ? k->cpu : k->ctx, result, pair, pair + 1));
  sb_partial_release(result == pair ? pair + 1 : pair);
  pair[0] = *result;
  k->count--;
  memmove(pair + 1, pair + 2, (size_t)(k->count - i - 1) * sizeof *pair);
  memmove(&k->cuts[i + 1], &k->cuts[i + 2], (size_t)(k->count - i) * sizeof *k->cuts);
  check_piece(k, i);
}

static void check_finish(cutting *k) {
  by_lines in = split_lines(k->c, &k->values);
  for (int64_t i = 0; i < in.count; i++) {
    line flipped = {&in.array, (i + 1) * in.length - 1, -1, in.length};
    reduce_line(&k->c->arrays[OUT], i, k->reversed ? flipped : line_at(&in, i), k->c->op);
  }
  if (one_in(k->d, 2)) move_piece(k->pieces);
  CHECK_OK(finish_call(k->ctx, k->c, k->pieces));
  CHECK(verify_buffers(k->c));
}

/* Mostly 0; else anywhere, at the end of the longest line, or across a high power of two. */
static int64_t draw_base(const cutting *k, int64_t entries) {
  int64_t width = 1;
  for (int a = k->axis + 1; a < k->values.shape.rank; a++) {
    if (reduces_axis(k->c, k->values.shape.rank, a) && k->values.shape.lengths[a]) width *= k->values.shape.lengths[a];
  }
  int64_t highest = INT64_MAX / width - entries;
  switch (below(k->d, 8)) {
    case 0: return below(k->d, 100);
    case 1: return below(k->d, highest);
    case 2: return one_in(k->d, 2) ? highest : ((int64_t)1 << 62) / width - entries / 2;
    default: return k->c->arrays[IN].map && one_in(k->d, 2) ? 3 : 0;
  }
}

/* A mapped input is one piece, since its operands would have to be cut too. */
static void cut_and_merge(cutting *k) {
  int64_t entries = k->values.shape.lengths[k->axis];
  k->reversed = one_in(k->d, 4);
  k->base = draw_base(k, entries);
  k->count = k->c->arrays[IN].map ? 1 : (int)between(k->d, 1, MOST_PIECES);
  for (int i = 1; i <= k->count; i++) {
    int64_t rest = entries - k->cuts[i - 1];
    k->cuts[i] = k->cuts[i - 1] + (i == k->count ? rest : below(k->d, rest / (one_in(k->d, 2) ? 2 : 1) + 1));
  }
  upload_call(k->ctx, k->c);
  for (int i = 0; i < k->count; i++) reduce_piece(k, i);
  while (k->count > 1) merge_neighbours(k);
  if (!k->base) check_finish(k);
  sb_partial_release(k->pieces);
}

/* False for a call that has no axis to cut, or a bad index. */
static bool run_case(sb_context *ctx, sb_context *cpu, dice *d, const family *f, int size_bits) {
  call c = draw_call(d, f, (int64_t)1 << between(d, 2, size_bits));
  share_length(&c.arrays[IN], NULL);
  share_length(&c.arrays[OUT], NULL);
  int64_t bad_index = NO_ERROR;
  cutting k = {ctx, cpu, d, &c, mapped_values(&c.arrays[IN], &bad_index)};
  while (k.axis < k.values.shape.rank && !reduces_axis(&c, k.values.shape.rank, k.axis)) k.axis++;
  bool runs = k.axis < k.values.shape.rank && bad_index == NO_ERROR;
  if (runs) cut_and_merge(&k);
  free_array(&k.values);
  free_call(&c);
  return runs;
}

/* The first family sums floats, the second has an operator that is not associative, and every fourth has maps. */
static void run_families(const target *t, uint64_t seed, int families, int cases, int size_bits) {
  sb_context *ctx = open_eager_target(t), *cpu = open_target(find_target("cpu"));
  for (int i = 0; i < families; i++) {
    dice d = dice_of(seed, (uint64_t)i);
    family f = i ? draw_family(&d, REDUCE) : usual_family(REDUCE);
    if (i == 1) f = (family){REDUCE, own_op(BLEND), SB_F64, SB_F64};
    if (i % 4 == 3) f.maps = roll(&d) | 1;
    for (int done = 0, tries = 0; done < cases; tries++) {
      CHECK(tries < 100 * cases);
      done += run_case(ctx, cpu, &d, &f, size_bits);
    }
  }
  sb_close(cpu);
  sb_close(ctx);
}

/* A GPU compiles kernels for each family and class of layout, so it gets few. */
static void any_cuts_give_the_same_bytes(const target *t) {
  if (t->kind == ON_CPU) run_families(t, 1, 300, 2, 13);
  if (t->kind & ON_EMULATED) run_families(t, 1, 2, 3, 13);
  if (t->kind & ON_HARDWARE) run_families(t, 1, 8, 4, 20);
}

static void many_more_cuts_do(const target *t) {
  run_families(t, 2, t->kind == ON_CPU ? 3000 : 16, t->kind == ON_CPU ? 2 : 6, t->kind == ON_CPU ? 17 : 15);
}

const test cut_tests[] = {TEST(any_cuts_give_the_same_bytes, ON_ALL), {0}};
const test more_cut_tests[] = {TEST(many_more_cuts_do, ON_ALL), {0}};
