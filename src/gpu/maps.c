#include "gpu/maps.h"

#include <string.h>

#include "gpu/kernel.h"
#include "gpu/kernels/map_arguments.h"

_Static_assert(sizeof(divisor) == DIVISOR_WORDS * sizeof(int64_t), "as map_steps.h has it");

/* ---- the words: the origin, divisors, sources, and those of each step ---- */

static int source_word(const mapping *m, int source) {
  return 1 + (m->rank - 1) * DIVISOR_WORDS + source * (1 + m->rank);
}

static int words_of_step(const map_step *s) {
  if (s->function == MAP_CONSTANT) return dtype_size(s->type) > 8 ? 2 : 1;
  return s->function == MAP_ROWS ? 2 : s->function >= FIRST_DEFINED ? (int)(sizeof s->parameters / 8) : 0;
}

static int64_t *append(int64_t *words, const void *data, int count) {
  memcpy(words, data, (size_t)count * sizeof *words);
  return words + count;
}

static int64_t *list_words(const mapping *m, int64_t *words) {
  *words++ = (intptr_t)m->origin;
  for (int a = 1; a < m->rank; a++) {
    divisor length = divisor_of(m->shape[a]);
    words = append(words, &length, DIVISOR_WORDS);
  }
  for (const map_source *s = m->sources; s < m->sources + m->source_count; s++) {
    *words++ = s->start;
    words = append(words, s->strides, m->rank);
  }
  for (const map_step *s = m->steps; s < m->steps + m->step_count; s++) {
    words = append(words, &s->parameters, words_of_step(s)); /* or what shares their place */
  }
  return words;
}

int list_map_words(const kernel_maps *maps, int64_t *words) {
  int64_t *end = words;
  for (int role = 0; role < MAPPED_ROLES; role++) {
    if (maps->of[role]) end = list_words(maps->of[role], end);
  }
  return (int)(end - words);
}

/* ---- the text ---- */

typedef struct listing {
  FILE *text;
  const mapping *m;
  int first_word, next_word;
  int height, stack[MOST_DEPTH]; /* the numbers of steps */
  bool stands_still[MOST_STEPS]; /* along the last loop */
  int first_read[MOST_SOURCES];  /* a step's number plus 1 */
} listing;

static int64_t lowest_of(int64_t bits) { return bits & -bits; }

static int chunk_of(const mapping *m) {
  int64_t size = dtype_size(m->type);
  return is_power_of_two(size) ? (int)power_that_fits(VECTOR_BYTES, size) : 1;
}

static int walk_of(const mapping *m, const map_source *s, int64_t size) {
  int last = m->rank - 1;
  if (s->strides[last] != size) return s->strides[last] ? WALK_EACH : WALK_STILL;
  for (int a = 0; a < last; a++) {
    if (s->strides[a] != s->strides[a + 1] * m->shape[a + 1]) return WALK_ALONG;
  }
  return WALK_FLAT;
}

/* The word, walk, size and alignment of a source that is read. `bits` are those of further strides. */
static void write_access(const listing *l, const map_step *step, int walk, int64_t bits) {
  const map_source *s = &l->m->sources[step->source];
  int64_t size = dtype_size(s->type);
  bits |= VECTOR_BYTES | s->start | (walk >= WALK_STILL ? size | s->strides[l->m->rank - 1] : 0);
  for (int a = 0; walk != WALK_FLAT && a < l->m->rank - 1; a++) bits |= s->strides[a];
  fprintf(l->text, "%d, %d, %d, %d)", l->first_word + source_word(l->m, step->source), walk, (int)size,
          (int)lowest_of(bits));
}

/* Returns whether the source stands still along the last loop. */
static bool write_source_step(listing *l, int n, const map_step *step, int x) {
  const map_source *s = &l->m->sources[step->source];
  int walk = walk_of(l->m, s, step->function == MAP_POSITION ? 1 : dtype_size(s->type));
  if (step->function == MAP_POSITION) {
    fprintf(l->text, "STEP_POSITION(%d, %d, %d)", n, l->first_word + source_word(l->m, step->source), walk);
  } else if (step->function == MAP_ROWS) {
    fprintf(l->text, "STEP_ROWS(%d, %d, %d, %d, %d, ", n, x, step->from, step->mode, l->next_word);
    write_access(l, step, walk >= WALK_STILL ? walk : l->stands_still[x] ? WALK_ALONG : WALK_EACH, step->row_stride);
  } else if (l->first_read[step->source]) {
    fprintf(l->text, "STEP_AGAIN(%d, %d)", n, l->first_read[step->source] - 1);
  } else {
    l->first_read[step->source] = n + 1;
    fprintf(l->text, "STEP_READ(%d, ", n);
    write_access(l, step, walk, 0);
  }
  return walk == WALK_STILL;
}

static void write_defined_step(const listing *l, int n, const map_step *step, const int *x) {
  const defined_map *defined = find_map(step->function);
  fprintf(l->text, "STEP_DEFINED(%d, %d, %d, %d, %d, %d, %s, %d, %uu, %uu, %uu)", n, x[0], x[1], x[2], x[3], x[4],
          defined->device.symbol, l->next_word, defined->fields.bytes, defined->fields.f32s, defined->fields.f64s);
}

static void write_step(listing *l, int n, const map_step *step) {
  int x[5]; /* the last argument stands in for those that are missing, and is where a position belongs */
  bool stands_still = true;
  l->height -= step->arguments;
  for (int k = 0; k < 5; k++) {
    x[k] = step->arguments ? l->stack[l->height + lesser(k, step->arguments - 1)] : n;
    stands_still &= !step->arguments || l->stands_still[x[k]];
  }
  if (reads_source(step)) {
    stands_still &= write_source_step(l, n, step, x[0]);
  } else if (step->function == MAP_CONSTANT) {
    fprintf(l->text, "STEP_CONSTANT(%d, %d, %d)", n, l->next_word, (int)dtype_size(step->type));
  } else if (step->function == MAP_CONVERT) {
    fprintf(l->text, "STEP_CONVERT(%d, %d, %d, %d)", n, x[0], step->type, step->from);
  } else if (step->function == MAP_WHERE) {
    fprintf(l->text, "STEP_WHERE(%d, %d, %d, %d)", n, x[0], x[1], x[2]);
  } else if (step->function >= FIRST_DEFINED) {
    write_defined_step(l, n, step, x);
  } else {
    fprintf(l->text, "STEP_APPLY(%d, %d, %d, %d, %d)", n, x[0], x[1], step->function, step->from);
  }
  l->stands_still[n] = stands_still;
  l->stack[l->height++] = n;
  l->next_word += words_of_step(step);
}

static bool is_far(const mapping *m, int64_t near_limit) {
  int64_t count = 1;
  for (int a = 0; a < m->rank; a++) count *= m->shape[a];
  for (const map_source *s = m->sources; s < m->sources + m->source_count; s++) {
    int64_t reach = 0;
    for (int a = 0; a < m->rank; a++) reach += magnitude(s->strides[a]) * (m->shape[a] - 1);
    if (reach >= near_limit) return true;
  }
  return count >= near_limit;
}

/* Returns the first word after its own. */
static int write_mapping(const mapping *m, const char *role, int first_word, int64_t near_limit, FILE *text) {
  listing l = {text, m, first_word, first_word + source_word(m, m->source_count)};
  int grain = (int)lowest_of(chunk_of(m) | (m->rank > 1 ? m->shape[m->rank - 1] : 0));
  bool is_wide = grain < chunk_of(m) && m->shape[m->rank - 1] > chunk_of(m);
  fprintf(text, "#define %s_FORM %d, %d, %d, %d, %d, %d\n#define %s_STEPS ", role, (int)dtype_size(m->type), m->rank,
          grain, is_wide, is_far(m, near_limit), first_word, role);
  for (int n = 0; n < m->step_count; n++) {
    write_step(&l, n, &m->steps[n]);
    fputc(' ', text);
  }
  fprintf(text, "STEP_LAST(%d)\n", m->step_count - 1);
  return l.next_word;
}

void write_map_text(const kernel_maps *maps, int64_t near_limit, FILE *text) {
  int64_t chunk = 1, largest = LARGEST_NUMBER;
  int words = 0;
  for (int role = 0; role < MAPPED_ROLES; role++) {
    const mapping *m = maps->of[role];
    for (int n = 0; m && n < m->step_count; n++) {
      largest = greater(largest, dtype_size(m->steps[n].type));
      chunk = greater(chunk, chunk_of(m));
    }
    if (m) words = write_mapping(m, role == MAPPED_INPUT ? "INPUT" : "GUIDE", words, near_limit, text);
  }
  fprintf(text, "#define MAP_WORDS %d\n#define MAP_CHUNK %d\n#define MAP_VALUE_WORDS %d\n", words, (int)chunk,
          (int)divide_up(largest, 4));
}
