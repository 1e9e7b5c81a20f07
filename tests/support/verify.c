#include "support/verify.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "reference/maps.h"
#include "reference/number.h"

enum { SHOWN_ELEMENTS = 6, SHOWN_BYTES = 32 };

static void print_element(const char *label, sb_dtype type, const uint8_t *at) {
  printf(" %s 0x", label);
  for (int i = bytes_of(type) < SHOWN_BYTES ? bytes_of(type) : SHOWN_BYTES; i-- > 0;) printf("%02x", at[i]);
  if (type <= SB_C128) printf(" (%.10Lg)", value_at(type, at).real);
}

static void print_difference(const array *a, int place, const uint8_t *got) {
  int64_t count = count_of(&a->shape), wrong = 0, last = 0;
  for (int64_t i = 0; i < count; i++) {
    const uint8_t *expected = element_at(a, i), *found = got + (expected - a->buffer->host);
    if (memcmp(found, expected, (size_t)bytes_of(a->type)) == 0) continue;
    last = i;
    if (wrong++ >= SHOWN_ELEMENTS) continue;
    printf("  element %" PRId64 ":", i);
    print_element("got", a->type, found);
    print_element("expected", a->type, expected);
    putchar('\n');
  }
  if (wrong) {
    printf("  array %d has %" PRId64 " of %" PRId64 " elements wrong, the last at %" PRId64 "\n", place, wrong, count,
           last);
    return;
  }
  size_t byte = 0;
  while (got[byte] == a->buffer->host[byte]) byte++;
  printf("  byte %zu of the buffer of array %d was written, but is in none of its elements\n", byte, place);
}

static bool is_unchanged(const buffer *b) {
  uint8_t *got = download_buffer(b);
  bool same = memcmp(got, b->host, b->size) == 0;
  free(got);
  return same;
}

static void verify_source(const array *source, void *same) { *(bool *)same &= is_unchanged(source->buffer); }

static bool verify_length_and_operands(const call *c, int place) {
  const array *a = &c->arrays[place];
  bool same = !a->length || is_unchanged(a->length);
  if (a->map) visit_sources(a, verify_source, &same);
  if (same) return true;
  print_call(c);
  printf("  the length or an operand of array %d was written\n", place);
  return false;
}

bool verify_buffers(const call *c) {
  bool same = true;
  for (int i = 0; i < c->count; i++) {
    const buffer *b = c->arrays[i].buffer;
    if (!b || (!same && !is_output(c, i))) continue;
    uint8_t *got = download_buffer(b);
    if (memcmp(got, b->host, b->size) != 0) {
      if (same) print_call(c);
      print_difference(&c->arrays[i], i, got);
      same = false;
    }
    free(got);
  }
  for (int i = 0; same && i < c->count; i++) same = verify_length_and_operands(c, i);
  return same;
}

static bool names_position(int64_t position) {
  const char *words = strstr(sb_last_error(), "position ");
  return words && (position == SOME_POSITION || strtoll(words + strlen("position "), NULL, 10) == position);
}

/* A bad index is reported once: by the call on the CPU, and by the next sb_sync on a GPU. */
static const char *judge_status(sb_context *ctx, sb_status issued, int64_t bad_position) {
  if (ctx->has_streams && issued != SB_OK) return "the call failed";
  sb_status status = ctx->has_streams ? sb_sync(ctx) : issued;
  if (bad_position < 0) return status == SB_OK ? NULL : "the work failed";
  if (status != SB_ERROR_INDEX) return "the bad index was not reported";
  if (!names_position(bad_position)) return "the message does not give the first bad position";
  return sb_sync(ctx) == SB_OK ? NULL : "the bad index was reported twice";
}

bool verify_outcome(sb_context *ctx, const call *c, sb_status issued) {
  int64_t first_bad = run_reference(c);
  const char *fault = judge_status(ctx, issued, first_bad);
  if (!fault) return verify_buffers(c);
  print_call(c);
  if (first_bad >= 0) printf("  the first bad index is at position %" PRId64 "\n", first_bad);
  printf("  %s; the last error is \"%s\"\n", fault, sb_last_error());
  return false;
}

bool verify_call(sb_context *ctx, const call *c) {
  upload_call(ctx, c);
  return verify_outcome(ctx, c, issue_call(ctx, c));
}
