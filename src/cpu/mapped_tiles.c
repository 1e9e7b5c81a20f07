#include "cpu/mapped_tiles.h"

i64 load_mapped(stage *st, const map_reader *r, const arithmetic *a, block *tile, i64 ahead) {
  ahead = read_mapped(r, tile, next_buffer(st), ahead);
  const char *computed = tile->data;
  load_block(st, tile, a, false);
  return tile->data == computed ? ahead : 0;
}

/* What lies at a mapped address in the array that a step reads, if that is as dense as the results; else NULL. */
static char *dense_source_at(const mapping *m, const map_step *s, const char *address) {
  if (s->function != MAP_READ || m->sources[s->source].strides[0] != dtype_size(m->type)) return NULL;
  return (char *)(m->sources[s->source].start + mapped_offset(address)); /* NOLINT(performance-no-int-to-ptr) */
}

static bool is_in_groups(const block *b, i64 vector_bytes) {
  const i64 size = dtype_size(b->type);
  if (b->shape[ROW] % GROUP) return false;
  if (b->shape[COLUMN] == 1) return is_dense(b) && (elements_in(b) * size & (GROUP * vector_bytes - 1)) == 0;
  return b->shape[BATCH] == 1 && b->strides[COLUMN] == size && (b->shape[COLUMN] * size & (vector_bytes - 1)) == 0;
}

bool load_products(stage *st, const map_reader *r, const arithmetic *a, block *tile, i64 ahead) {
  const mapping *m = r->mapping;
  if (!a->combiner || !a->combiner->fold_products || m->type != a->type || m->rank > 1) return false;
  const int factors = m->step_count - m->ends_with_tidying - 1;
  if (factors < 1 || factors > 2 || m->steps[factors].function != (factors == 1 ? MAP_SQUARE : MAP_MULTIPLY))
    return false;
  char *x = dense_source_at(m, m->steps, tile->data), *y = dense_source_at(m, m->steps + factors - 1, tile->data);
  if (!x || !y || m->steps[factors].type != m->type || !is_in_groups(tile, st->kernels->vector_bytes)) return false;
  char *subtrees = next_buffer(st);
  tile->data = x;
  a->combiner->fold_products(subtrees, tile, y, ahead);
  *tile = dense_block(subtrees, tile->type, tile->shape[BATCH], tile->shape[ROW] / GROUP, tile->shape[COLUMN]);
  return true;
}
