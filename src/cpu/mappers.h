/* The kernels of one instruction set for the built-in maps. */
#ifndef SB_CPU_MAPPERS_H
#define SB_CPU_MAPPERS_H

#include "cpu/kernels.h"
#include "element/functions.h"

/* The elements that a mapper takes at once: a whole vector of AVX2, even of bools. */
enum { MAP_GROUP = 32, MAPPER_ARGUMENTS = 3 };

typedef struct mapper_argument {
  const char *data;
  i64 mask;         /* all ones for a dense array, or 0 for one group that repeats */
  const char *lead; /* is prefetched at the pace at which `data` is read */
  i64 size;
} mapper_argument;

/* count >= MAP_GROUP. The last group may overlap the one before, so `out` must not be an argument. */
typedef void mapper(char *restrict out, const mapper_argument *in, i64 count);

typedef struct mappers {
  mapper *functions[MAP_LOG + 1][TYPE_COUNT]; /* by the arguments' type; MAP_CONVERT is to that same type */
  mapper *where[4], *where_any;               /* for elements of 2^i bytes, and of any size */
  mapper *move;                               /* for any size */
  void (*repeat)(char *group, const char *one, i64 size);
} mappers;

#endif
