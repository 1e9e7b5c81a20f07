/* The CPU moves short lines by vectors that are longer than they are. Each array here ends with its last element, so
   a sanitizer sees any read beyond, and the comparison sees any write into a gap. */
#include <stdlib.h>
#include <string.h>

#include "suite/groups.h"

typedef struct matrix {
  unsigned char *memory;
  int64_t bytes, first, strides[2];
} matrix;

static matrix make_matrix(const int64_t *shape, const int64_t *strides, int64_t size, int seed) {
  matrix m = {NULL, size, 0, {strides[0], strides[1]}};
  for (int a = 0; a < 2; a++) {
    int64_t reach = (shape[a] - 1) * strides[a] * size;
    m.bytes += llabs(reach);
    if (reach < 0) m.first -= reach;
  }
  m.memory = zeroed((size_t)m.bytes, 1);
  for (int64_t i = 0; i < m.bytes; i++) m.memory[i] = (unsigned char)(i % 251 + seed);
  return m;
}

static unsigned char *entry_of(const matrix *m, int64_t row, int64_t column, int64_t size) {
  return m->memory + m->first + (row * m->strides[0] + column * m->strides[1]) * size;
}

static void check_copy(sb_context *ctx, sb_dtype type, const int64_t *shape, const int64_t *to, const int64_t *from) {
  const int64_t size = bytes_of(type);
  matrix in = make_matrix(shape, from, size, 0), out = make_matrix(shape, to, size, 100);
  matrix expected = make_matrix(shape, to, size, 100);
  for (int64_t row = 0; row < shape[0]; row++) {
    for (int64_t column = 0; column < shape[1]; column++)
      memcpy(entry_of(&expected, row, column, size), entry_of(&in, row, column, size), (size_t)size);
  }
  CHECK_OK(sb_copy(ctx, &(sb_tensor){out.memory + out.first, type, 2, shape, to},
                   &(sb_tensor){in.memory + in.first, type, 2, shape, from}));
  if (memcmp(out.memory, expected.memory, (size_t)out.bytes) != 0) {
    STOP("%d lines of %d elements of %d bytes went wrong from strides (%d, %d) to (%d, %d)", (int)shape[0],
         (int)shape[1], (int)size, (int)from[0], (int)from[1], (int)to[0], (int)to[1]);
  }
  free(in.memory), free(out.memory), free(expected.memory);
}

static void short_lines_move_between_any_layouts(const target *t) {
  const sb_dtype types[] = {SB_U8, SB_I16, SB_I32, SB_I64};
  const int64_t counts[] = {4, 5, 9, 16, 17, 18, 35};
  sb_context *ctx = open_target(t);
  for (int kind = 0; kind < COUNT_OF(types) * COUNT_OF(counts); kind++) {
    const int64_t lines = counts[kind / COUNT_OF(types)];
    for (int64_t n = 1; n <= 18; n++) {
      const int64_t layouts[][2] = {{n, 1}, {n + 3, 1}, {-n, 1}, {n, -1}, {2 * n, 2}, {1, lines}, {-1, lines + 1}};
      for (int pair = 0; pair < COUNT_OF(layouts) * COUNT_OF(layouts); pair++) {
        check_copy(ctx, types[kind % COUNT_OF(types)], (int64_t[]){lines, n}, layouts[pair / COUNT_OF(layouts)],
                   layouts[pair % COUNT_OF(layouts)]);
      }
    }
  }
  sb_close(ctx);
}

const test short_line_tests[] = {
    TEST(short_lines_move_between_any_layouts, ON_CPU),
    {0},
};
