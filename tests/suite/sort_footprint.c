/* The scratch that the manual allows a sort or a top-k, and the ways that keep to it. */
#include <stdlib.h>

#include "core/context.h"
#include "harness/cuts.h"
#include "harness/keys.h"
#include "suite/groups.h"
#include "support/allocator.h"
#include "support/stream.h"

typedef struct sort_layout {
  operation operation;
  sb_dtype keys, moved; /* 0 if nothing moves */
  extents shape;
  int axis;
  enum { APART, IN_PLACE, NO_KEYS_OUT } form;
  int in_step, out_step; /* 2 uses every other element, and -1 reverses */
  int64_t k;             /* of top-k; for a sort, a length if it is not 0 */
  int64_t segments;      /* of equal lengths, for a segmented sort */
} sort_layout;

static void put_spaced(call *c, int place, sb_dtype type, extents shape, int step) {
  extents wider = shape;
  wider.lengths[shape.rank - 1] *= step < 0 ? -step : step;
  array *a = put_dense(c, place, type, wider);
  a->shape = shape;
  a->strides[shape.rank - 1] = step;
  if (step < 0) a->offset += (wider.lengths[shape.rank - 1] - 1) * bytes_of(type);
  a->omits_strides = false;
}

/* The keys are the junk of their buffer. */
static call call_of(const sort_layout *l) {
  call c = {l->operation, .axis = l->axis};
  extents shape = l->shape;
  put_spaced(&c, IN, l->keys, shape, l->in_step);
  if (l->operation == TOP_K) shape.lengths[l->axis] = l->k;
  if (l->operation != TOP_K && l->k) set_length(&c.arrays[IN], l->k);
  const bool keys_lead = l->operation == TOP_K || !l->moved;
  const int sorted = keys_lead ? OUT : SORTED, moved = keys_lead ? POSITIONS : OUT;
  if (l->form == APART) put_spaced(&c, sorted, l->keys, shape, l->out_step);
  if (l->form == IN_PLACE) put_array(&c, sorted, share_array(&c.arrays[IN]));
  if (l->moved) put_spaced(&c, moved, l->moved, shape, l->out_step);
  if (l->segments) {
    const array *offsets = put_dense(&c, OFFSETS, SB_I32, SHAPE(l->segments + 1));
    const int64_t each = ((l->k ? l->k : shape.lengths[0]) - 2) / l->segments;
    for (int64_t i = 0; i <= l->segments; i++) set_number(offsets, i, 1 + i * each);
  }
  if (l->operation != SORT_PAIRS && l->operation != SEGMENT_SORT_PAIRS) return c;
  if (l->form == IN_PLACE) put_array(&c, VALUES, share_array(&c.arrays[OUT]));
  if (l->form != IN_PLACE) put_spaced(&c, VALUES, l->moved, shape, l->in_step);
  return c;
}

/* The call keeps the bound and is right. If its last block is refused, it has written nothing. */
static void check_layouts(const target *t, const sort_layout *layouts, int count) {
  sb_context *ctx = open_target(t);
  watched_allocator *w = open_allocator(t);
  CHECK_OK(sb_set_threads(ctx, 4));
  for (const sort_layout *l = layouts; l < layouts + count; l++) {
    call c = call_of(l);
    if (l->operation != TOP_K && t->kind == ON_EMULATOR) c.flags = SB_KEY_BITS(0, 16); /* the emulator is slow */
    int copies = l->operation == TOP_K || l->form == NO_KEYS_OUT ? 2 : 1;
    int64_t bytes = count_of(&l->shape) * (copies * bytes_of(l->keys) + (l->moved ? bytes_of(l->moved) : 0));
    watch_scratch(ctx, w);
    CHECK(verify_call(ctx, &c));
    if (w->peak_bytes > (size_t)(bytes * 115 / 100 + (2 << 20))) {
      print_call(&c);
      STOP("it takes %zu bytes of scratch, where the copies are %lld", w->peak_bytes, (long long)bytes);
    }
    const int last = w->requests;
    upload_call(ctx, &c);
    watch_scratch(ctx, w);
    w->refused_request = last;
    CHECK_FAILS(issue_call(ctx, &c), SB_ERROR_MEMORY, function_names[c.operation], "allocator");
    CHECK_OK(sb_sync(ctx));
    CHECK(verify_buffers(&c));
    free_call(&c);
  }
  close_allocator(w);
  sb_close(ctx);
}

/* Wide elements, because only megabytes can tell a second copy from the 2 MiB that is always allowed. */
static void sorts_of_any_layout_take_one_copy(const target *t) {
  const sort_layout layouts[] = {
      {ARGSORT, SB_I64, SB_I64, SHAPE(70001, 3), 0, APART, 1, 1},
      {SORT_PAIRS, SB_I64, SB_F64, SHAPE(200001), 0, APART, 2, 1},
      {SORT_PAIRS, SB_I64, SB_F64, SHAPE(40000, 5), 0, APART, 1, 1, 9000},
      {SORT_PAIRS, SB_I64, SB_BYTES(3), SHAPE(3, 110000), 1, IN_PLACE, 1, 1},

      /* For the CPU alone. */
      {SORT, SB_F64, 0, SHAPE(200001, 2), 0, IN_PLACE, 1, 1},
      {ARGSORT, SB_F64, SB_I64, SHAPE(2, 70000, 2), 1, IN_PLACE, 2, 2},
      {ARGSORT, SB_F32, SB_I64, SHAPE(2, 200000), 1, NO_KEYS_OUT, 1, 2},
      {SORT_PAIRS, SB_F64, SB_BYTES(9), SHAPE(400000), 0, IN_PLACE, 1, 1},
  };
  check_layouts(t, layouts, t->kind == ON_CPU ? COUNT_OF(layouts) : 4);
}

static void single_rows_take_one_copy(const target *t) {
  const sort_layout layouts[] = {
      {SORT, SB_F64, 0, SHAPE(400001), 0, IN_PLACE, 2, 2},
      {ARGSORT, SB_I64, SB_I64, SHAPE(200001), 0, APART, 2, 2, 190000},
      {SORT_PAIRS, SB_I32, SB_BYTES(3), SHAPE(500001), 0, APART, 1, 1},
      {SEGMENT_SORT_PAIRS, SB_I64, SB_F64, SHAPE(200001), 0, IN_PLACE, 2, 2, 0, 3},
      {TOP_K, SB_F64, SB_I64, SHAPE(200001), 0, APART, 2, 2, 190000},
  };
  check_layouts(t, layouts, COUNT_OF(layouts));
}

/* The copy of these values and their positions take nearly all that is allowed, and are held while the values are
   gathered from the copy, which is transposed. The run is dry, so the arrays are never touched. */
static void values_sorted_in_place_leave_no_room_for_panels(const target *t) {
  enum { LENGTH = 4000, LINES = 500, KEYS = LENGTH * LINES, WIDTH = 20 };
  const int64_t shape[] = {LENGTH, LINES}, strides[] = {1, LENGTH};
  char *memory = calloc(KEYS, 1 + WIDTH);
  CHECK(memory != NULL);
  const sb_tensor keys = {memory, SB_U8, 2, shape, strides};
  const sb_tensor values = {memory + KEYS, SB_BYTES(WIDTH), 2, shape, strides};
  sb_context *ctx = open_target(t);
  CHECK_OK(sb_set_threads(ctx, 16));
  CHECK_OK(sb_set_dry_run(ctx, 1));
  CHECK_OK(sb_sort_pairs(ctx, &keys, &values, &keys, &values, 0, 0));
  CHECK(sb_scratch_bytes(ctx) >= (size_t)KEYS * WIDTH);
  CHECK(sb_scratch_bytes(ctx) <= (size_t)KEYS * (1 + WIDTH) * 115 / 100 + (2 << 20));
  sb_close(ctx);
  free(memory);
}

static const backend *true_backend;
static int merges, dense_tasks;

static sb_status count_merge(sb_context *ctx, const merge_task *task) {
  merges++;
  return true_backend->merge(ctx, task);
}

static sb_status count_sort(sb_context *ctx, const sort_task *task) {
  dense_tasks++;
  return true_backend->sort(ctx, task);
}

static sb_status count_top_k(sb_context *ctx, const top_k_task *task) {
  dense_tasks++;
  return true_backend->top_k(ctx, task);
}

static void check_dense_tasks(const target *t, const sort_layout *layouts, int count, int expected) {
  sb_context *ctx = open_eager_target(t);
  backend counting = *(true_backend = ctx->backend);
  counting.sort = count_sort;
  counting.top_k = count_top_k;
  ctx->backend = &counting;
  for (int k = 0; k < count; k++) {
    dice d = dice_of(4, (uint64_t)k);
    call c = call_of(&layouts[k]);
    draw_keys(&d, &c.arrays[IN]);
    dense_tasks = 0;
    CHECK_CALL(ctx, &c);
    CHECK_EQUAL(dense_tasks, expected);
  }
  sb_close(ctx);
}

static void few_kept_keys_need_no_packing(const target *t) {
  const sort_layout layouts[] = {
      {SORT_PAIRS, SB_F32, SB_F64, SHAPE(3, 13, 50), 1, IN_PLACE, 1, 2},
      {TOP_K, SB_F16, SB_I32, SHAPE(21, t->kind == ON_EMULATOR ? 300 : 80000), 0, APART, 1, 1, 3},
      {TOP_K, SB_I64, SB_I64, SHAPE(2, 9001, 3), 1, APART, 2, 1, 20},
  };
  check_dense_tasks(t, layouts, COUNT_OF(layouts), 0);
}

/* Or they would go in batches. Bytes take one pass, positions are carried in both halves of their output, and counted
 * keys put their ties there. */
static void packed_lines_borrow_their_outputs(const target *t) {
  const int64_t n = t->kind == ON_EMULATOR ? 20001 : 1000003;
  const sort_layout layouts[] = {
      {SORT_PAIRS, SB_U8, SB_F32, SHAPE(n, 2), 0, APART, 1, 1},
      {ARGSORT, SB_F32, SB_I64, SHAPE(n / 4, 2), 0, APART, 1, 1},
      {SORT, SB_F16, 0, SHAPE(n * 5), 0, APART, -1, -1},
  };
  check_dense_tasks(t, layouts, COUNT_OF(layouts), 1);
}

/* Zeros of both signs, and the junk's NaNs, wait in the output if that is aligned as its packed copy is. */
static void counted_ties_borrow_an_aligned_output(const target *t) {
  sb_context *ctx = open_target(t);
  for (int skew = 0; skew < 2; skew++) {
    call c = call_of(&(sort_layout){SORT, SB_F16, 0, SHAPE(20001), 0, APART, -1, -1});
    for (int i = 0; i < 100; i++) set_number(&c.arrays[IN], i, i % 3 ? 0.0 : -0.0);
    c.arrays[OUT].offset += skew * bytes_of(SB_F16);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* The emulator's largest block holds 4096 keys of 4 bytes. */
static void a_block_stretches_for_wide_keys(const target *t) {
  sb_context *ctx = open_target(t);
  call c = call_of(&(sort_layout){ARGSORT, SB_F64, SB_I32, SHAPE(3072), 0, APART, 1, 1});
  CHECK_CALL(ctx, &c);
  CHECK_EQUAL(sb_scratch_bytes(ctx), 0);
  sb_close(ctx);
}

/* Both directions by all bits, and then by a few, which are the highest in one case of three. */
static uint32_t flags_of(const sort_layout *l, int variant, bool has_few_bits) {
  if (l->operation == TOP_K) return variant % 2 ? SB_SMALLEST : 0;
  const int low = variant % 3 == 2 ? 8 * (int)bytes_of(l->keys) - 7 : variant % 3;
  return (variant % 2 ? SB_DESCENDING : 0) | (has_few_bits || variant % 8 >= 6 ? SB_KEY_BITS(low, low + 7) : 0);
}

static void check_replay(const target *t, sb_context *ctx, call *c) {
  side_stream stream = open_stream(t, ctx);
  upload_call(ctx, c);
  begin_capture(&stream);
  CHECK_OK(issue_call(ctx, c));
  end_capture(&stream);
  CHECK(verify_outcome(ctx, c, replay(&stream)));
  free_call(c);
  CHECK_OK(sb_set_stream(ctx, NULL));
  close_stream(&stream);
}

/* The sizes pass the target's slack, so each of these is cut into pieces, or into batches that share a length. */
static void pieces_merge_to_the_same_bits(const target *t) {
  const int64_t n = t->kind == ON_CPU ? 5003 : t->kind == ON_EMULATOR ? 9001 : 1000003;
  const sort_layout layouts[] = {
      {SORT, SB_I64, 0, SHAPE(n), 0, IN_PLACE, 2, 2},
      {ARGSORT, SB_I64, SB_I64, SHAPE(n), 0, APART, 2, 2, n * 3 / 5},
      {SORT_PAIRS, SB_I64, SB_F64, SHAPE(2, n), 1, APART, 2, 2, 1},
      {SORT_PAIRS, SB_I64, SB_BYTES(3), SHAPE(2 * n), 0, IN_PLACE, 1, 1},
      {SEGMENT_ARGSORT, SB_I64, SB_I64, SHAPE(n), 0, NO_KEYS_OUT, 2, 2, n * 9 / 10, 1},
      {SEGMENT_SORT_PAIRS, SB_I64, SB_F64, SHAPE(n), 0, APART, 2, 2, 0, 5},
      {TOP_K, SB_I64, SB_I64, SHAPE(n), 0, APART, 2, 2, n * 4 / 5},

      /* Not for the emulator, which would compile more kernels. */
      {SORT, SB_F32, 0, SHAPE(n), 0, APART, 1, 2},
      {SORT, SB_BF16, 0, SHAPE(n), 0, IN_PLACE, 2, 2, n / 3},
      {SORT_PAIRS, SB_BOOL, SB_BYTES(3), SHAPE(n), 0, IN_PLACE, 1, 1},
      {SORT_PAIRS, SB_I8, SB_BYTES(6), SHAPE(n), 0, NO_KEYS_OUT, 2, 1},
      {SEGMENT_SORT_PAIRS, SB_F16, SB_BYTES(5), SHAPE(n), 0, IN_PLACE, 1, 1, 0, 7},
      {TOP_K, SB_F64, SB_I32, SHAPE(n), 0, NO_KEYS_OUT, 2, 2, n - 1},
      {TOP_K, SB_I32, 0, SHAPE(n), 0, APART, 2, 1, n / 5},
  };
  const int count = t->kind == ON_EMULATOR ? 7 : COUNT_OF(layouts);
  const int rounds = t->kind == ON_CPU ? 8 : t->kind == ON_EMULATOR ? 1 : 3;
  sb_context *ctx = open_eager_target(t);
  backend counting = *(true_backend = ctx->backend);
  counting.merge = count_merge;
  ctx->backend = &counting;
  for (int k = 0; k < rounds * count; k++) {
    dice d = dice_of(3, (uint64_t)k);
    const sort_layout *l = &layouts[k % count];
    call c = call_of(l);
    c.flags = flags_of(l, k / count + k % count, t->kind == ON_EMULATOR); /* the emulator is slow */
    draw_keys(&d, &c.arrays[IN]);
    if (l->segments && k / count >= 2) draw_offsets(&d, &c.arrays[OFFSETS], l->k ? l->k : n);
    if (l->segments && !l->k && k < count) { /* first with a bad offset, which lies in the last piece */
      const array *offsets = &c.arrays[OFFSETS];
      set_number(offsets, l->segments, n + 1);
      CHECK(verify_call(ctx, &c));
      set_number(offsets, l->segments, n);
    }
    merges = 0;
    if (t->kind != ON_CPU && k % 3 == 1) {
      check_replay(t, ctx, &c);
    } else {
      CHECK_CALL(ctx, &c);
    }
    CHECK(merges || k >= count || t->kind & ON_HARDWARE); /* later offsets may have no segments */
  }
  sb_close(ctx);
}

static void top_k_takes_two_copies_of_keys_and_one_of_positions(const target *t) {
  const sort_layout layouts[] = {
      {TOP_K, SB_F32, SB_I64, SHAPE(100000, 3), 0, APART, 1, 1, 90000},
      {TOP_K, SB_I32, SB_I32, SHAPE(20000), 0, APART, 1, 1, 4500}, /* split off, and too long for a block to sort */

      /* For the CPU alone. */
      {TOP_K, SB_I16, SB_I64, SHAPE(400000), 0, APART, 1, 1, 20000},
      {TOP_K, SB_I16, SB_I64, SHAPE(400000), 0, NO_KEYS_OUT, 1, 1, 399999},
  };
  check_layouts(t, layouts, t->kind == ON_CPU ? COUNT_OF(layouts) : 2);
}

/* A few keys at each scale keep the crowd in one bucket, pass after pass, and k ends within it. That bucket has no
   second spare array to go to. */
static void top_k_narrows_a_crowd_in_place(const target *t) {
  enum { KEYS = 20011 };
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 16; k++) {
    dice d = dice_of(2, (uint64_t)k);
    call c = call_of(&(sort_layout){TOP_K, k & 1 ? SB_I64 : SB_I32, SB_I32, SHAPE(KEYS), 0, k & 2 ? APART : NO_KEYS_OUT,
                                    1, 1, between(&d, KEYS / 4, KEYS * 3 / 4)});
    for (int64_t i = 0; i < KEYS; i++) {
      int64_t reach = one_in(&d, 8) ? (int64_t)1 << below(&d, k & 1 ? 60 : 30) : k & 4 ? 300 : 1;
      set_number(&c.arrays[IN], i, between(&d, -reach, reach));
    }
    CHECK_OK(sb_set_threads(ctx, k & 8 ? 1 : 3));
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

const test sort_footprint_tests[] = {
    TEST(single_rows_take_one_copy, ON_CPU | ON_HARDWARE),
    TEST(pieces_merge_to_the_same_bits, ON_CPU | ON_EMULATOR | ON_HARDWARE),
    TEST(sorts_of_any_layout_take_one_copy, ON_CPU | ON_EMULATOR),
    TEST(values_sorted_in_place_leave_no_room_for_panels, ON_CPU),
    TEST(top_k_takes_two_copies_of_keys_and_one_of_positions, ON_CPU | ON_EMULATOR),
    TEST(few_kept_keys_need_no_packing, ON_EMULATOR | ON_HARDWARE),
    TEST(packed_lines_borrow_their_outputs, ON_EMULATOR | ON_HARDWARE),
    TEST(counted_ties_borrow_an_aligned_output, ON_EMULATOR),
    TEST(a_block_stretches_for_wide_keys, ON_EMULATOR),
    TEST(top_k_narrows_a_crowd_in_place, ON_CPU),
    {0},
};
