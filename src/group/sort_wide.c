/* At least as many columns as ranks. Each rank is lent whole columns, in proportion to its slice, sorts them and sends
   the results back. That takes one sort and no search, however short the columns are. */
#include "group/sort.h"

typedef enum direction { TO_SORTERS, BACK } direction;

typedef struct wide_sort {
  const group_sort *s;
  int64_t *firsts;           /* of the columns that each rank sorts, and then their number */
  int64_t shape[2];          /* of those that this one sorts: how many, and the whole's length */
  column_tensor own[ARRAYS]; /* the slice */
  char *parcels[ARRAYS];     /* the lent columns as they travel: those of one rank's slice after another's */
  sb_tensor lent[ARRAYS];    /* and each in one piece */
  sb_message *sends, *receives;
} wide_sort;

/* A rank gets its share rounded down, and then what is left goes round among those that have under twice their share.
   Rounding loses less than a column a rank, so there is room. No product overflows, since each is a slice's size. */
static void share_columns(const group_sort *s, int64_t *firsts) {
  const int32_t ranks = s->g->size;
  const int64_t *begins = s->begins;
  int64_t left = s->columns, *counts = firsts + 1;
  for (int32_t r = 0; r < ranks; r++) left -= counts[r] = s->columns * (begins[r + 1] - begins[r]) / s->g->whole;
  for (int32_t r = 0; left; r = (r + 1) % ranks) {
    if (counts[r] < 2 * s->columns * (begins[r + 1] - begins[r]) / s->g->whole) counts[r]++, left--;
  }
  firsts[0] = 0;
  for (int32_t r = 0; r < ranks; r++) firsts[r + 1] += firsts[r];
}

static sb_status hold_memory(wide_sort *w) {
  const group_sort *s = w->s;
  group_call *g = s->g;
  const size_t messages = (size_t)s->arrays * (size_t)g->size;
  TRY(hold_host(g, ((size_t)g->size + 1) * sizeof(int64_t), (void **)&w->firsts));
  TRY(hold_host(g, 2 * messages * sizeof(sb_message), (void **)&w->sends));
  w->receives = w->sends + messages;
  share_columns(s, w->firsts);
  w->shape[0] = w->firsts[g->rank + 1] - w->firsts[g->rank];
  w->shape[1] = g->whole;
  for (int i = 0; i < s->arrays; i++) {
    void *data = NULL;
    TRY(hold_array(s, i, s->slice.count, &data));
    lay_out_columns(&w->own[i], data, s->types[i], &s->slice, s->length);
    TRY(hold_array(s, i, w->shape[0] * g->whole, &data));
    w->parcels[i] = data;
    TRY(hold_array(s, i, w->shape[0] * g->whole, &data));
    w->lent[i] = (sb_tensor){data, s->types[i], 2, w->shape};
  }
  return SB_OK;
}

static bool travels(const group_sort *s, int array, direction way) {
  return (way == BACK ? s->call->out : s->call->in)[array] != NULL;
}

static sb_status exchange_columns(const wide_sort *w, direction way) {
  const group_sort *s = w->s;
  sb_message *cut = way == BACK ? w->receives : w->sends, *whole = way == BACK ? w->sends : w->receives;
  int64_t count = 0;
  for (int i = 0; i < s->arrays; i++) {
    const int64_t column_bytes = s->length * s->sizes[i], row_bytes = w->shape[0] * s->sizes[i];
    for (int64_t turn = 0; turn < s->g->size && travels(s, i, way); turn++, count++) {
      const int32_t r = (int32_t)((s->g->rank + turn) % s->g->size);
      cut[count] = (sb_message){(char *)w->own[i].tensor.data + w->firsts[r] * column_bytes,
                                (size_t)((w->firsts[r + 1] - w->firsts[r]) * column_bytes), r, true};
      whole[count] = (sb_message){w->parcels[i] + s->begins[r] * row_bytes,
                                  (size_t)((s->begins[r + 1] - s->begins[r]) * row_bytes), r, true};
    }
  }
  return exchange(s->g, w->sends, count, w->receives, count);
}

static sb_status rearrange(const wide_sort *w, direction way) {
  const group_sort *s = w->s;
  for (int i = 0; i < s->arrays; i++) {
    for (int32_t r = 0; r < s->g->size && travels(s, i, way) && w->shape[0]; r++) {
      const int64_t shape[] = {w->shape[0], s->begins[r + 1] - s->begins[r]}, strides[] = {s->g->whole, 1};
      const int64_t offset = s->begins[r] * s->sizes[i];
      const sb_tensor packed = {w->parcels[i] + w->shape[0] * offset, s->types[i], 2, shape};
      const sb_tensor spread = {(char *)w->lent[i].data + offset, s->types[i], 2, shape, strides};
      TRY(way == BACK ? sb_copy(s->g->ctx, &packed, &spread) : sb_copy(s->g->ctx, &spread, &packed));
    }
  }
  return SB_OK;
}

static sb_status sort_lent(const wide_sort *w) {
  const sb_tensor *keys = &w->lent[KEYS], *riders = &w->lent[RIDERS];
  const sort_call *call = w->s->call;
  return sort_locally(w->s->g->ctx, &(sort_call){call->payload, {keys, riders}, {keys, riders}, 1, call->flags});
}

static sb_status write_outputs(const wide_sort *w) {
  for (int i = 0; i < w->s->arrays; i++) {
    if (travels(w->s, i, BACK)) TRY(sb_copy(w->s->g->ctx, w->s->call->out[i], &w->own[i].tensor));
  }
  return SB_OK;
}

sb_status sort_wide(const group_sort *s) {
  group_call *g = s->g;
  wide_sort w = {s};
  TRY(hold_memory(&w));
  TRY(DRY(g, write_outputs(&w))); /* which takes no scratch, but may compile */
  for (int i = 0; i < s->arrays; i++) {
    if (travels(s, i, TO_SORTERS)) TRY(sb_copy(g->ctx, &w.own[i].tensor, s->call->in[i]));
  }
  TRY(exchange_columns(&w, TO_SORTERS));
  TRY(rearrange(&w, TO_SORTERS));
  TRY(sort_lent(&w));
  TRY(rearrange(&w, BACK));
  TRY(exchange_columns(&w, BACK));
  return write_outputs(&w);
}
