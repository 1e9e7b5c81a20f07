#include "agenda.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "element/types.h"

static bool contains_any(const char *name, const char *texts) {
  for (;;) {
    size_t length = strcspn(texts, "|");
    if (length && memmem(name, strlen(name), texts, length)) return true;
    if (!texts[length]) return false;
    texts += length + 1;
  }
}

static bool is_chosen(const bench_case *c, const char *texts) {
  if (contains_any(c->name, texts)) return true;
  for (const bench_case *later = c + 1; later->name; later++) {
    if (later->baseline && strcmp(later->baseline, c->name) == 0 && contains_any(later->name, texts)) return true;
  }
  return false;
}

static void add_trial(agenda *a, const workload *w, const char *changes) {
  if (a->count == MOST_TRIALS) {
    fprintf(stderr, "bench: these options ask for more than %d timings\n", MOST_TRIALS);
    exit(EXIT_FAILURE);
  }
  trial *added = &a->trials[a->count++];
  *added = (trial){*w, changes};
  for (const trial *t = a->trials; t < added && w->c->baseline; t++) {
    if (strcmp(t->w.c->name, w->c->baseline) == 0 && (!t->changes || t->changes == changes)) added->baseline = t;
  }
}

static bool is_tune(const char *option) { return strcmp(option, "--tune") == 0; }

/* A --tune belongs to the --only before it, or to all cases if there is none. */
static void add_trials(agenda *a, const family *f, const bench_case *c, bool tunes, char **options) {
  bool wanted = !*options || is_tune(*options), chosen = wanted;
  for (char **option = options; *option; option += 2) wanted |= !is_tune(*option) && is_chosen(c, option[1]);
  if (!wanted) return;
  workload w = {c, f, .in_count = c->outer * c->length * c->inner, .turns = 1};
  w.input_bytes = w.in_count * SIZE_OF(c->type);
  f->plan(&w);
  add_trial(a, &w, NULL);
  for (char **option = options; *option && tunes; option += 2) {
    if (!is_tune(*option)) chosen = is_chosen(c, option[1]);
    if (is_tune(*option) && chosen) add_trial(a, &w, option[1]);
  }
}

void plan_agenda(agenda *a, bool for_gpu, char **options) {
#define ADDRESS_OF(name) &name##_family,
  static const family *const families[] = {FAMILIES(ADDRESS_OF) NULL};
  a->count = 0;
  for (const family *const *f = families; *f; f++) {
    const bench_case *c = for_gpu ? (*f)->gpu_cases : (*f)->cpu_cases;
    for (; c->name; c++) add_trials(a, *f, c, for_gpu, options);
  }
}
