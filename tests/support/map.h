/* The maps of an array, as data for the library, the reference and the screen. */
#ifndef SB_TESTS_MAP_H
#define SB_TESTS_MAP_H

#include "support/array.h"

enum { MOST_OPERANDS = 3 };

typedef struct map {
  sb_map given;                  /* tensor_of() points its operands and its `first` at those below */
  array operands[MOST_OPERANDS]; /* owned; of type 0 where there is none */
  sb_tensor tensors[MOST_OPERANDS];
  struct map *first;
  int users;
} map;

/* A map after those that `a` has. An array with a map needs no buffer, and its `type` stays the stored one. */
map *add_map(array *a, sb_function function, sb_dtype type);
sb_dtype value_type(const array *a);

/* Visits `a` if it has a buffer, and each such array that its maps read. */
void visit_sources(const array *a, void (*visit)(const array *source, void *context), void *context);

/* For array.c. Both take NULL. */
const sb_map *given_map(map *m);
void drop_map(map *m);

#endif
