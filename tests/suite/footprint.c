/* The stack and the scratch that the manual allows a call. */
#include <pthread.h>
#include <stdlib.h>

#include "suite/groups.h"
#include "support/allocator.h"

#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || __has_feature(address_sanitizer) || \
    __has_feature(thread_sanitizer) || !defined(__OPTIMIZE__)
#define HAS_PLAIN_FRAMES 0
#else
#define HAS_PLAIN_FRAMES 1
#endif

enum { STACK_BYTES = 1 << 20, PROMISED_STACK = 128 << 10, STACK_FOR_MAPS = 25 << 10, PAINT = 0x5a };

typedef struct probe {
  sb_context *ctx;
  const call *call;
  uintptr_t top; /* of the call's stack */
} probe;

static void *issue_probe(void *argument) {
  probe *p = argument;
  p->top = (uintptr_t)__builtin_frame_address(0);
  sb_status status = issue_call(p->ctx, p->call);
  CHECK(status == SB_OK || status == SB_ERROR_INDEX);
  return NULL;
}

/* Frees the call. */
static void check_stack(sb_context *ctx, call *c) {
  char *stack = aligned_alloc(1 << 16, STACK_BYTES);
  CHECK(stack != NULL);
  memset(stack, PAINT, STACK_BYTES);
  upload_call(ctx, c);
  probe p = {ctx, c};
  pthread_t thread;
  pthread_attr_t attributes;
  CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstack(&attributes, stack, STACK_BYTES) == 0);
  CHECK(pthread_create(&thread, &attributes, issue_probe, &p) == 0 && pthread_join(thread, NULL) == 0);
  pthread_attr_destroy(&attributes);
  const char *deepest = stack;
  while (*deepest == PAINT) deepest++;
  size_t used = p.top - (uintptr_t)deepest;
  if (used > PROMISED_STACK + (has_maps(c) ? STACK_FOR_MAPS : 0)) {
    print_call(c);
    STOP("it took %zu bytes of stack", used);
  }
  free(stack);
  free_call(c);
}

static void calls_fit_in_the_promised_stack(const target *t) {
  if (!HAS_PLAIN_FRAMES) skip_test("frames are larger under a sanitizer, or without optimization");
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 32 * OPERATIONS; k++) {
    dice d = dice_of(1, (uint64_t)k);
    family f = draw_family(&d, (operation)(k % OPERATIONS));
    f.maps = one_in(&d, 4) ? roll(&d) : 0;
    call c = draw_call(&d, &f, 20000);
    CHECK_OK(sb_set_threads(ctx, (int)between(&d, 1, 3)));
    check_stack(ctx, &c);
  }
  sb_close(ctx);
}

/* Each thread has a table, however large the input is. */
static void a_histograms_scratch_follows_its_bins_and_threads(const target *t) {
  enum { THREADS = 3, BINS = 1 << 16, PADDING = 64 };
  sb_context *ctx = open_target(t);
  watched_allocator *w = open_allocator(t);
  CHECK_OK(sb_set_threads(ctx, THREADS));
  for (int64_t samples = 1 << 17; samples <= 1 << 20; samples *= 8) {
    call c = {BINCOUNT};
    put_dense(&c, OUT, SB_I32, SHAPE(BINS));
    put_dense(&c, IN, SB_U16, SHAPE(samples));
    watch_scratch(ctx, w);
    CHECK_CALL(ctx, &c);
    CHECK(w->peak_bytes > 0 && w->peak_bytes <= THREADS * (BINS * sizeof(uint32_t) + PADDING));
  }
  sb_close(ctx);
  close_allocator(w);
}

static void many_bins_and_threads_stay_within_a_tenth(const target *t) {
  enum { SAMPLES = 1 << 21 };
  sb_context *ctx = open_target(t);
  watched_allocator *w = open_allocator(t);
  CHECK_OK(sb_set_threads(ctx, 16));
  call c = {BINCOUNT};
  put_dense(&c, OUT, SB_I32, SHAPE(1 << 16));
  put_dense(&c, IN, SB_U16, SHAPE(SAMPLES));
  watch_scratch(ctx, w);
  CHECK_CALL(ctx, &c);
  CHECK(w->peak_bytes > 0 && w->peak_bytes <= SAMPLES * sizeof(uint16_t) / 10 + (2 << 20));
  sb_close(ctx);
  close_allocator(w);
}

typedef struct sort_layout {
  operation operation;
  sb_dtype keys, moved; /* 0 if nothing moves */
  extents shape;
  int axis;
  enum { APART, IN_PLACE, NO_KEYS_OUT } form;
  int in_step, out_step; /* 2 uses every other element */
  int64_t k;             /* of top-k; for a sort, a length if it is not 0 */
} sort_layout;

static void put_spaced(call *c, int place, sb_dtype type, extents shape, int step) {
  extents wider = shape;
  wider.lengths[shape.rank - 1] *= step;
  array *a = put_dense(c, place, type, wider);
  a->shape = shape;
  a->strides[shape.rank - 1] = step;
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
  if (l->operation != SORT_PAIRS) return c;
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
    if (l->operation != TOP_K && t->kind != ON_CPU) c.flags = SB_KEY_BITS(0, 16); /* the emulator is slow */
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

const test footprint_tests[] = {
    TEST(calls_fit_in_the_promised_stack, ON_CPU),
    TEST(a_histograms_scratch_follows_its_bins_and_threads, ON_CPU),
    TEST(many_bins_and_threads_stay_within_a_tenth, ON_CPU),
    TEST(sorts_of_any_layout_take_one_copy, ON_CPU | ON_EMULATOR),
    TEST(top_k_takes_two_copies_of_keys_and_one_of_positions, ON_CPU | ON_EMULATOR),
    TEST(top_k_narrows_a_crowd_in_place, ON_CPU),
    {0},
};
