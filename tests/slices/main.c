/* sb_partial_scan against the reference: arrays in pieces, and slices at positions that no array reaches. */
#include "emulator/emulator.h"
#include "harness/draft.h"
#include "slices/slices.h"
#include "support/allocator.h"
#include "support/check.h"
#include "support/operators.h"
#include "support/runner.h"
#include "support/verify.h"

#define FAR_POSITION ((int64_t)1 << 40)
#define FARTHEST_POSITION ((int64_t)1 << 62)

static call draw_scan(dice *d, const family *f, int size_bits) {
  for (;;) {
    call c = draw_call(d, f, (int64_t)1 << between(d, 2, size_bits));
    if (!c.arrays[IN].length) return c;
    free_call(&c);
  }
}

/* ---- an array in pieces ---- */

/* `length` entries of the axis, from `position` on as the scan counts them. */
static array piece_of(const call *c, int place, int axis, int64_t position, int64_t length) {
  array piece = c->arrays[place];
  const int64_t first = c->flags & SB_REVERSE ? piece.shape.lengths[axis] - position - length : position;
  if (count_of(&piece.shape) && length) piece.offset += first * piece.strides[axis] * bytes_of(piece.type);
  piece.shape.lengths[axis] = length;
  piece.omits_strides = false;
  return piece;
}

/* With SB_INCLUDE_INITIAL, a piece's first result is also the last of the one before. */
static void scan_in_pieces(sb_context *ctx, dice *d, const call *c) {
  const int axis = axis_of(c);
  const int64_t n = c->arrays[IN].shape.lengths[axis], more = (c->flags & SB_INCLUDE_INITIAL) != 0;
  sb_partial before = {0}, own = {0};
  upload_call(ctx, c);
  for (int64_t left = between(d, 2, 4), at = 0, length = 0; left > 0; left--, at += length) {
    length = left == 1 ? n - at : between(d, 0, n - at);
    const array out_piece = piece_of(c, OUT, axis, at, length + more), in_piece = piece_of(c, IN, axis, at, length);
    const sb_tensor out = tensor_of(&out_piece), in = tensor_of(&in_piece);
    CHECK_OK(sb_partial_reduce(ctx, &own, out.dtype, &in, &c->axis, 1, at, c->op, c->flags & SB_REVERSE));
    CHECK_OK(sb_partial_scan(ctx, &out, &in, c->axis, c->op, c->flags, &before, one_in(d, 2) ? &own : NULL));
    CHECK_OK(sb_partial_merge(ctx, &before, &before, &own));
  }
  CHECK(verify_outcome(ctx, c, SB_OK));
  sb_partial_release(&before);
  sb_partial_release(&own);
}

/* ---- slices far away ---- */

/* Aligned, or with few or many carries, which may all complete within the slice. */
static int64_t draw_position(dice *d, int64_t length) {
  const int64_t base = one_in(d, 2) ? FAR_POSITION : FARTHEST_POSITION / 2;
  switch (below(d, 5)) {
    case 0: return base + ((int64_t)below(d, 1 << 12) << 26);
    case 1: return base + between(d, 1, 2 * length + 1);
    case 2: return base - between(d, 0, 2 * length);
    case 3: return FARTHEST_POSITION - length - between(d, 1, 2 * length + 1);
    default: return between(d, 1, base);
  }
}

static void scan_slice(sb_context *ctx, dice *d, call c, int64_t position, bool gives_own) {
  slice s = slice_at(ctx, d, c, position);
  sb_partial own = {0};
  sb_status status = gives_own ? reduce_own(ctx, &s, &own) : SB_OK;
  if (status == SB_OK) status = sb_sync(ctx);
  CHECK(status == SB_OK || status == SB_ERROR_INDEX); /* which verify_slice expects again */
  verify_slice(ctx, &s, issue_slice(ctx, &s, &own));
  sb_partial_release(&own);
  free_slice(&s);
}

/* ---- both at random ---- */

/* Half the families are the tests' own operators, which show any other tree. */
static void check_random_cases(const target *t, uint64_t seed, int families, int cases, int size_bits) {
  static const int thread_counts[] = {1, 2, 3, 7};
  sb_context *contexts[] = {open_target(t), open_eager_target(t)};
  for (int k = 0; k < families; k++) {
    dice d = dice_of(seed, (uint64_t)k);
    family f = draw_family(&d, SCAN);
    while (is_own_op(f.op) != k % 2) f = draw_family(&d, SCAN);
    if (k % 3 == 2) f.maps = roll(&d) | 1;
    for (int i = 0; i < cases; i++) {
      sb_context *ctx = contexts[!one_in(&d, 3)];
      CHECK_OK(sb_set_threads(ctx, PICK(&d, thread_counts)));
      emulator_seed(roll(&d));
      call c = draw_scan(&d, &f, size_bits);
      if (f.maps || i % 2) {
        const int64_t position = draw_position(&d, c.arrays[IN].shape.lengths[axis_of(&c)]);
        scan_slice(ctx, &d, c, position, one_in(&d, 2));
      } else {
        scan_in_pieces(ctx, &d, &c);
        free_call(&c);
      }
    }
  }
  for (int i = 0; i < COUNT_OF(contexts); i++) sb_close(contexts[i]);
}

/* Compiling kernels takes most of a GPU's time. */
static void random_slices(const target *t) {
  if (t->kind == ON_CPU) check_random_cases(t, 1, 100, 2, 14);
  if (t->kind & ON_EMULATED) check_random_cases(t, 1, 2, 1, 12);
  if (t->kind & ON_HARDWARE) check_random_cases(t, 1, 6, 2, 20);
}

static void many_random_slices(const target *t) {
  check_random_cases(t, 2, t->kind == ON_CPU ? 600 : 36, 4, t->size_bits - 2);
}

/* ---- each way in which a back end meets carries ---- */

/* Each slice is one stretch, and so one kernel. 2^62 - 2^20 has more carries than a block keeps in shared memory. */
static void carries_in_each_layout(const target *t) {
  const int64_t few = FAR_POSITION + (5 << 20), many = FARTHEST_POSITION - (1 << 20);
  const int64_t n = t->kind == ON_CPU || t->size_bits < 19 ? 5000 : 100000; /* several tiles */
  const struct {
    sb_op op;
    sb_dtype type;
    extents shape;
    int axis;
    uint32_t flags;
  } layouts[] = {
      {own_op(STIR64), SB_U64, SHAPE(3, n), 1, SB_EXCLUSIVE},
      {own_op(COLORS), SB_BYTES(3), SHAPE(70, 5), 1, SB_INCLUDE_INITIAL | SB_REVERSE},
      {own_op(TRIPLES), SB_BYTES(12), SHAPE(2, n / 4, 3), 1, SB_EXCLUSIVE},
      {SB_SUM, SB_BF16, SHAPE(n / 16, 72), 0, 0},
      {SB_SUM, SB_F32, SHAPE(n / 128, 131), 0, SB_EXCLUSIVE}, /* a GPU's strips are spread, and overlap */
      {SB_LOGSUMEXP, SB_F32, SHAPE(5, 6, 20), 1, SB_EXCLUSIVE},
      {SB_MIN, SB_I8, SHAPE(n), 0, SB_INCLUDE_INITIAL},
      {SB_SUM, SB_I16, SHAPE(3, n + 1), 1, SB_EXCLUSIVE}, /* a GPU's rows are skewed */
  };
  sb_context *ctx = open_eager_target(t);
  dice d = {1};
  for (int i = 0; i < 2 * COUNT_OF(layouts); i++) {
    const int k = i / 2;
    call c = dense_scan(&d, layouts[k].op, layouts[k].type, layouts[k].shape, layouts[k].axis, layouts[k].flags);
    scan_slice(ctx, &d, c, i % 2 ? many : few, false);
  }
  scan_slice(ctx, &d, dense_scan(&d, SB_SUM, SB_F16, SHAPE(3, 0, 2), 1, SB_INCLUDE_INITIAL), few, true);
  sb_close(ctx);
}

/* The stretches of a slice begin at any word of a cache line, and are streamed all the same. */
static void stretches_at_every_alignment(const target *t) {
  static const sb_dtype types[] = {SB_F32, SB_F64, SB_C128, SB_I32};
  sb_context *ctx = open_eager_target(t);
  dice d = {5};
  for (int k = 0; k < 16 * COUNT_OF(types); k++) {
    scan_slice(ctx, &d, dense_scan(&d, SB_SUM, types[k / 16], SHAPE(1500), 0, 0), FAR_POSITION - 512 - k % 16, k % 3);
  }
  sb_close(ctx);
}

/* Folding numbers the lines as they lie in memory, while a partial has them in row-major order. */
static void lines_in_another_order(const target *t) {
  sb_context *ctx = open_target(t);
  dice d = {4};
  for (int gives_own = 0; gives_own < 2; gives_own++) {
    call c = dense_scan(&d, own_op(STIR64), SB_U64, SHAPE(4, 3, 5, 20), 3, 0);
    for (array *a = c.arrays; a < c.arrays + c.count; a++) {
      a->shape = SHAPE(3, 4, 5, 20);
      a->strides[0] = 100;
      a->strides[1] = 300;
      a->strides[2] = -20;
      a->offset += 80 * (int64_t)sizeof(uint64_t);
    }
    scan_slice(ctx, &d, c, FAR_POSITION + 3, gives_own);
  }
  sb_close(ctx);
}

/* ---- what must write nothing ---- */

/* Three stretches, of which a GPU scans the first with another kernel than the rest. */
static slice uneven_slice(sb_context *ctx) {
  dice d = {2};
  return slice_at(ctx, &d, dense_scan(&d, own_op(STIR64), SB_U64, SHAPE(2, 40000), 1, 0), FAR_POSITION - 16384 - 4);
}

static void expect_refusal(sb_context *ctx, const slice *s, const sb_partial *own, const char *words) {
  CHECK_FAILS(issue_slice(ctx, s, own), SB_ERROR_ARGUMENT, "sb_partial_scan", words);
  CHECK(verify_buffers(&s->call));
}

static void wrong_partials_are_refused(const target *t) {
  sb_context *ctx = open_target(t);
  dice d = {3};
  slice s = slice_at(ctx, &d, dense_scan(&d, SB_SUM, SB_F32, SHAPE(10, 3), 0, 0), 7), other = s;
  sb_partial own = {0};
  other.position = 8;
  CHECK_OK(reduce_own(ctx, &other, &own));
  expect_refusal(ctx, &s, &own, "own|[8, 18)|[7, 17)");
  other.before = own;
  expect_refusal(ctx, &other, NULL, "before|position 8|position 0");
  other.before = (sb_partial){s.before.data, s.before.size - 1};
  expect_refusal(ctx, &other, NULL, "before");
  expect_refusal(ctx, &s, &other.before, "own");
  other = s;
  other.call.op = SB_PROD;
  expect_refusal(ctx, &other, NULL, "before|this call");
  other = s;
  other.call.flags = SB_REVERSE;
  expect_refusal(ctx, &other, NULL, "before|this call");
  other = s;
  other.call.axis = 1;
  expect_refusal(ctx, &other, NULL, "before|this call");
  other.call.axis = 2;
  expect_refusal(ctx, &other, NULL, "axis");
  set_length(&s.call.arrays[IN], 5);
  upload_call(ctx, &s.call);
  expect_refusal(ctx, &s, NULL, "in|length");
  sb_partial_release(&own);
  free_slice(&s);
  sb_close(ctx);
}

static void lack_of_scratch_writes_nothing(const target *t) {
  sb_context *ctx = open_eager_target(t);
  watched_allocator *w = open_allocator(t);
  slice s = uneven_slice(ctx);
  CHECK_OK(sb_set_dry_run(ctx, 1));
  CHECK_OK(issue_slice(ctx, &s, NULL));
  const size_t foreseen = sb_scratch_bytes(ctx);
  CHECK_OK(sb_set_dry_run(ctx, 0));
  sb_status status = SB_ERROR_MEMORY;
  for (int refused = 1; status == SB_ERROR_MEMORY; refused++) {
    CHECK(verify_buffers(&s.call));
    watch_scratch(ctx, w);
    w->refused_request = refused;
    status = issue_slice(ctx, &s, NULL);
    CHECK_EQUAL(w->live_blocks, 0);
  }
  CHECK(w->requests >= (t->kind == ON_CPU ? 2 : 1));
  CHECK_EQUAL(w->peak_bytes, foreseen);
  verify_slice(ctx, &s, status);
  free_slice(&s);
  close_allocator(w);
  sb_close(ctx);
}

/* With its own partial a slice is only scanned, and all kernels for that are loaded before the first is launched. */
static void kernels_come_before_writes(const target *t) {
  sb_context *ctx = open_target(t), *cpu = open_target(find_target("cpu"));
  slice s = uneven_slice(ctx), on_host = uneven_slice(cpu);
  sb_partial own = {0};
  CHECK_OK(reduce_own(cpu, &on_host, &own));
  emulator_fail(DRIVER_LAUNCH, 0);
  CHECK_FAILS(issue_slice(ctx, &s, &own), SB_ERROR_DEVICE, "sb_partial_scan", EMULATOR_FAILURE);
  const int64_t launches = emulator_count(DRIVER_LAUNCH), loads = emulator_count(DRIVER_LOAD);
  CHECK(loads >= 2);
  verify_slice(ctx, &s, issue_slice(ctx, &s, &own));
  CHECK_EQUAL(emulator_count(DRIVER_LOAD), loads);
  CHECK_EQUAL(emulator_count(DRIVER_LAUNCH) - launches, 3);
  sb_partial_release(&own);
  free_slice(&on_host);
  free_slice(&s);
  sb_close(cpu);
  sb_close(ctx);
}

static const test few[] = {
    TEST(random_slices, ON_ALL),
    TEST(carries_in_each_layout, ON_ALL),
    TEST(stretches_at_every_alignment, ON_CPU),
    TEST(lines_in_another_order, ON_CPU),
    TEST(wrong_partials_are_refused, ON_CPU),
    TEST(lack_of_scratch_writes_nothing, ON_ALL),
    TEST(kernels_come_before_writes, ON_EMULATOR),
    {0},
};

static const test many[] = {TEST(many_random_slices, ON_ALL), {0}};

int main(int count, char **words) {
  static const test_group groups[] = {{"few", few}, {"many", many}};
  return run_tests(count, words, groups, COUNT_OF(groups));
}
