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

const test footprint_tests[] = {
    TEST(calls_fit_in_the_promised_stack, ON_CPU),
    TEST(a_histograms_scratch_follows_its_bins_and_threads, ON_CPU),
    TEST(many_bins_and_threads_stay_within_a_tenth, ON_CPU),
    {0},
};
