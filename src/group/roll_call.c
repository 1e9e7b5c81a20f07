/* The first round of every operation: the ranks compare their terms, and add up their lengths. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/xxh64.h"
#include "group/call.h"
#include "ops/maps.h"

/* A run of ranks that agree. On the way up, their terms follow. */
typedef struct roll {
  int64_t length;
  int32_t first_rank, has_gpus;
} roll;

/* It is followed by two strings: what it is about, and this rank's value in words. */
typedef struct __attribute__((packed)) term {
  uint64_t key;
  uint16_t bytes; /* with the strings */
  uint8_t status;
} term;

static void append_term(group_call *g, const char *what, uint64_t key, const char *words, sb_status status) {
  size_t what_bytes = strlen(what) + 1, word_bytes = strlen(words) + 1;
  term t = {key, (uint16_t)(sizeof t + what_bytes + word_bytes), (uint8_t)status};
  char *end = g->terms + g->term_bytes;
  g->term_bytes += t.bytes;
  if (g->term_bytes > sizeof g->terms) return; /* the roll call refuses that */
  memcpy(end, &t, sizeof t);
  memcpy(end + sizeof t, what, what_bytes);
  memcpy(end + sizeof t + what_bytes, words, word_bytes);
}

void add_keyed_term(group_call *g, const char *what, const void *key, size_t key_bytes, const char *words) {
  append_term(g, what, xxh64(key, key_bytes), words, SB_ERROR_ARGUMENT);
}

void add_term(group_call *g, const char *what, const char *format, ...) {
  phrase words;
  va_list values;
  va_start(values, format);
  vsnprintf(words.text, sizeof words.text, format, values);
  va_end(values);
  add_keyed_term(g, what, words.text, strlen(words.text), words.text);
}

void add_type_term(group_call *g, const char *what, sb_dtype type) {
  append_term(g, what, (uint64_t)type, type ? dtype_text(type).text : "none", SB_ERROR_TYPE);
}

void add_shape_term(group_call *g, const char *what, const int64_t *shape, int rank) {
  add_keyed_term(g, what, shape, (size_t)rank * sizeof *shape, tuple_text(shape, rank).text);
}

sb_status check_slice(group_call *g, const char *name, const sb_tensor *tensor, view *slice) {
  TRY(tensor && tensor->map ? check_stored(name, tensor, false, slice) : check_input(name, tensor, slice));
  if (!slice->rank) return FAIL(SB_ERROR_ARGUMENT, "%s has rank 0, but needs an axis 0 to be cut along", name);
  if (tensor->map) {
    sb_tensor results = {mapped_origin(0), tensor->map->dtype, tensor->rank, tensor->shape};
    TRY(check_input(name, &results, slice));
  }
  char what[64];
  snprintf(what, sizeof what, "the type of %s", name);
  add_type_term(g, what, slice->type);
  snprintf(what, sizeof what, "the trailing shape of %s", name);
  add_shape_term(g, what, slice->shape + 1, slice->rank - 1);
  return SB_OK;
}

static const char *subject_of(const term *t) { return (const char *)(t + 1); }
static const char *words_of(const term *t) { return subject_of(t) + strlen(subject_of(t)) + 1; }

static bool is_sound_term(const term *t, size_t room) {
  if (room < sizeof *t || t->bytes <= sizeof *t || t->bytes > room || !is_error(t->status)) return false;
  const char *last = (const char *)t + t->bytes - 1;
  return !*last && words_of(t) <= last;
}

/* This is the first that a rank hears in a call, so it is where a stray message would show. */
static bool is_sound_roll(const parcel *p) {
  const roll *r = p->data;
  if (p->size < sizeof *r || r->length < 0) return false;
  for (size_t i = sizeof *r; i < p->size;) {
    const term *t = (const term *)((const char *)r + i);
    if (!is_sound_term(t, p->size - i)) return false;
    i += t->bytes;
  }
  return true;
}

/* Which terms follow depends only on those before, so the first that differ are about the same thing. */
static sb_status compare_terms(const parcel *first, const parcel *second) {
  const roll *a = first->data, *b = second->data;
  for (size_t i = sizeof *a, j = sizeof *b; i < first->size && j < second->size;) {
    const term *s = (const term *)((const char *)a + i), *t = (const term *)((const char *)b + j);
    if (s->key != t->key) {
      return FAIL(s->status, "ranks disagree on %s: rank %d gave %s, but rank %d gave %s", subject_of(s), a->first_rank,
                  words_of(s), b->first_rank, words_of(t));
    }
    i += s->bytes;
    j += t->bytes;
  }
  return SB_OK;
}

static sb_status join_rolls(group_call *g, void *user, parcel *result, const parcel *first, const parcel *second) {
  (void)user;
  const roll *a = first->data, *b = second->data;
  if (!is_sound_roll(first) || !is_sound_roll(second)) return foreign_message();
  int64_t length = 0;
  sb_status status = compare_terms(first, second);
  if (status == SB_OK && (__builtin_add_overflow(a->length, b->length, &length) || length > LARGEST_TENSOR)) {
    status = FAIL(SB_ERROR_ARGUMENT, "the ranks' lengths add up to more than the limit of 2^60");
  }
  note_failure(g, status, NO_CULPRIT);
  TRY(status);
  TRY(copy_parcel(g, first, result));
  *(roll *)result->data = (roll){length, a->first_rank, a->has_gpus || b->has_gpus};
  return SB_OK;
}

sb_status roll_call(group_call *g, int64_t length) {
  if (g->term_bytes > sizeof g->terms) return FAIL(SB_ERROR_MEMORY, "the arguments take too many words to compare");
  struct {
    roll head;
    char terms[sizeof g->terms];
  } own;
  own.head = (roll){length, g->rank, !runs_on_host(g->ctx)};
  memcpy(own.terms, g->terms, g->term_bytes);
  parcel before, whole;
  TRY(sweep_ranks(g, &(sweep_task){{&own, sizeof own.head + g->term_bytes},
                                   join_rolls,
                                   .down_bytes = sizeof own.head,
                                   .before = &before,
                                   .whole = &whole}));
  if (!is_sound_roll(&whole) || (before.size && !is_sound_roll(&before))) return foreign_message();
  g->position = before.size ? ((const roll *)before.data)->length : 0;
  g->whole = ((const roll *)whole.data)->length;
  g->has_gpus = ((const roll *)whole.data)->has_gpus;
  let_go(g, before.data);
  let_go(g, whole.data);
  return g->position <= g->whole - length ? SB_OK : foreign_message();
}
