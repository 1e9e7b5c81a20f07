#include "sparse.h"

#include "core/dtype.h"
#include "probe.h"

void draw_coo(dice *d, sweep_case *c) {
  merge_to_vector(c);
  c->skews_indices = !roll(d, 3);
  c->parameter = roll_size(d, 2, P2(12));
}

/* `out` has the values and then the offsets, and the columns go to `spare`. Each entry has one index in `side`. */
static sb_status lay_out_csr(probe *p, int64_t rows) {
  drop_axes(&p->in, 1);
  lay_out(p, p->c->type, 1, IN->shape);
  int64_t offset_bytes = lay_dense(&p->second_out, p->pools.out + p->out_bytes, SB_I32, 1, &(int64_t){rows + 1});
  p->out_bytes += offset_bytes;
  p->floor_bytes += offset_bytes + count_of(p->c) * SIZE_OF(SB_I32);
  return derive_side(p, SB_I32, 1, IN->shape, SB_MAP_MODULO, rows);
}

sb_status prepare_coo_to_csr(probe *p) {
  p->floor_bytes += count_of(p->c) * SIZE_OF(SB_I32);
  return lay_out_csr(p, count_of(p->c) / p->c->parameter);
}

/* The columns are the rows from the other end. */
sb_status call_coo_to_csr(probe *p) {
  sb_tensor columns = {(int32_t *)SIDE->data + *SIDE->shape - 1, SB_I32, 1, SIDE->shape, (int64_t[]){-1}};
  return sb_coo_to_csr(p->ctx, &p->second_out.tensor, &(sb_tensor){p->pools.spare, SB_I32, 1, SIDE->shape}, OUT,
                       p->pools.count, SIDE, &columns, IN, p->second_out.shape[0] - 1);
}

sb_status prepare_csr_to_coo(probe *p) {
  p->floor_bytes = p->gap_bytes = 0;
  lay_out(p, SIZE_OF(p->c->type) == 4 ? SB_I32 : SB_I64, 1, p->c->shape + 1);
  return send_offsets(p, &p->side, p->pools.side);
}

sb_status call_csr_to_coo(probe *p) { return sb_csr_to_coo(p->ctx, OUT, SIDE); }

sb_status prepare_csr_transpose(probe *p) {
  TRY(send_offsets(p, &p->second_side, p->pools.side + count_of(p->c) * SIZE_OF(SB_I32)));
  return lay_out_csr(p, p->second_side.shape[0] - 1);
}

sb_status call_csr_transpose(probe *p) {
  return sb_csr_transpose(p->ctx, &p->second_out.tensor, &(sb_tensor){p->pools.spare, SB_I32, 1, SIDE->shape}, OUT,
                          &p->second_side.tensor, SIDE, IN);
}
