#include "probe.h"

#include <stdlib.h>

#include "../mixes.h"
#include "core/dtype.h"

int64_t lay_dense(shaped *s, void *data, sb_dtype type, int rank, const int64_t *shape) {
  int64_t bytes = SIZE_OF(type);
  for (int a = 0; a < rank; a++) bytes *= s->shape[a] = shape[a];
  s->tensor = (sb_tensor){data, type, rank, s->shape};
  return bytes;
}

int64_t lay_viewed(shaped *s, char *data, const sweep_case *c) {
  int64_t span = 0;
  lay_dense(s, data + lay_view(c, c->shape, s->strides, &span) * SIZE_OF(c->type), c->type, 3, c->shape);
  s->tensor.strides = s->strides;
  return span * SIZE_OF(c->type);
}

void lay_out(probe *p, sb_dtype type, int rank, const int64_t *shape) {
  p->floor_bytes += p->out_bytes = lay_dense(&p->out, p->pools.out, type, rank, shape);
}

sb_status lay_out_alike(probe *p) {
  lay_out(p, p->c->type, 3, p->c->shape);
  if (!p->c->views_output) return SB_OK;
  int64_t own_bytes = p->out_bytes;
  p->out_bytes = lay_viewed(&p->out, p->pools.out, p->c);
  if (has_fine_gaps(p->c))
    p->gap_bytes += 2 * p->out_bytes - own_bytes; /* a line is read before part of it is written */
  return SB_OK;
}

void drop_axes(shaped *s, int rank) {
  s->tensor.rank = rank;
  s->tensor.shape++;
  if (s->tensor.strides) s->tensor.strides++;
}

void merge_to_matrix(sweep_case *c) { c->shape[1] *= c->shape[0], c->shape[0] = 1; }

void merge_to_vector(sweep_case *c) {
  c->shape[1] = count_of(c);
  c->shape[0] = c->shape[2] = 1;
}

sb_status derive_side(probe *p, sb_dtype type, int rank, const int64_t *shape, sb_function function, int64_t a) {
  p->floor_bytes += lay_dense(&p->side, p->pools.side, type, rank, shape);
  sb_map map = {function, function == SB_MAP_LESS ? SB_BOOL : SB_U32, .parameters.integers = {a}};
  return sb_copy(p->ctx, SIDE,
                 &(sb_tensor){p->c->skews_indices ? p->pools.zipf : p->pools.bits, SB_U32, rank, shape, NULL, &map});
}

sb_status send_offsets(probe *p, shaped *s, char *pool) {
  bench_case cut = {.length = p->c->shape[1], .parameter = p->c->parameter};
  int64_t bytes = lay_dense(s, pool, SB_I32, 1, &(int64_t){cut_segments(&cut, NULL) + 1});
  int32_t *offsets = malloc((size_t)bytes);
  if (!offsets) return FAIL(SB_ERROR_MEMORY, "no memory for the offsets");
  cut_segments(&cut, offsets);
  sb_status status = sb_upload(p->ctx, pool, offsets, (size_t)bytes);
  free(offsets);
  p->floor_bytes += bytes;
  return status;
}

sb_status prepare_probe(probe *p, const sweep_case *c, sb_context *ctx, pools memory) {
  *p = (probe){c, ctx, memory, .floor_bytes = count_of(c) * SIZE_OF(c->type)};
  int64_t span = lay_viewed(&p->in, memory.in, c);
  if (has_fine_gaps(c)) p->gap_bytes = span - p->floor_bytes;
  return c->operation->prepare(p);
}
