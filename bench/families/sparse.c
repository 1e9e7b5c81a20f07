/* COO to CSR of `length` f32 entries at random i32 coordinates, in a square matrix of `parameter` rows. */
#include <math.h>

#include "../checks.h"
#include "../data.h"

enum { MOST_IN_ROW = 256 }; /* rows have 16 entries on average */

static const bench_case cases[] = {{"sparse coo to csr 2^24", 0, SB_F32, 1, P2(24), 1, P2(20)}, {NULL}};

typedef struct arrays {
  int32_t *rows, *columns, *columns_out, *offsets_out;
  uint32_t *values_out;
} arrays;

static arrays arrays_in(const workload *w, const buffers *b) {
  int32_t *side = (int32_t *)b->side, *out = (int32_t *)b->out;
  int64_t length = w->c->length;
  return (arrays){side, side + length, out, out + 2 * length, (uint32_t *)out + length};
}

static void plan(workload *w) {
  w->side_bytes = 2 * w->c->length * (int64_t)sizeof(int32_t);
  w->input_bytes += w->side_bytes;
  w->out_bytes = (2 * w->c->length + w->c->parameter + 1) * (int64_t)sizeof(int32_t);
}

static int64_t draw_coordinates(const workload *w, const buffers *host, int64_t begin, int64_t end) {
  for (int64_t i = begin; i < end; i++)
    ((int32_t *)host->side)[i] = (int32_t)(random_bits(~i) % (uint64_t)w->c->parameter);
  return 0;
}

static void draw(workload *w, const buffers *host) { total_of(w, host, 2 * w->c->length, draw_coordinates); }

static sb_status call(sb_context *ctx, const workload *w, const buffers *b) {
  const int64_t *shape = &w->c->length;
  arrays a = arrays_in(w, b);
  sb_tensor rows = {a.rows, SB_I32, 1, shape}, columns = {a.columns, SB_I32, 1, shape},
            values = {b->in, SB_F32, 1, shape};
  sb_tensor offsets_out = {a.offsets_out, SB_I32, 1, (int64_t[]){w->c->parameter + 1}};
  sb_tensor columns_out = {a.columns_out, SB_I32, 1, shape}, values_out = {a.values_out, SB_F32, 1, shape};
  return sb_coo_to_csr(ctx, &offsets_out, &columns_out, &values_out, b->count, &rows, &columns, &values,
                       w->c->parameter);
}

static bool row_is_right(const workload *w, const buffers *host, int64_t row) {
  arrays a = arrays_in(w, host);
  int64_t entries[MOST_IN_ROW], count = 0, matched = 0, begin = a.offsets_out[row], end = a.offsets_out[row + 1];
  for (int64_t i = 0; i < w->c->length && count < MOST_IN_ROW; i++) {
    if (a.rows[i] == row) entries[count++] = i;
  }
  if (begin < 0 || end < begin || end > w->c->length) return false;
  for (int64_t place = begin; place < end; place++) {
    float terms[MOST_IN_ROW];
    int64_t term_count = 0;
    for (int64_t i = 0; i < count; i++) {
      if (a.columns[entries[i]] == a.columns_out[place]) terms[term_count++] = ((const float *)host->in)[entries[i]];
    }
    if (!term_count || (place > begin && a.columns_out[place - 1] >= a.columns_out[place])) return false;
    if (a.values_out[place] != tree_sum(SB_F32, (const char *)terms, 0, 1, term_count).low) return false;
    matched += term_count;
  }
  return matched == count;
}

static bool agrees(const workload *w, const buffers *host) {
  int64_t rows = w->c->parameter;
  return arrays_in(w, host).offsets_out[rows] == *host->count && samples_hold(w, host, rows, row_is_right);
}

const family sparse_family = {cases, cases, INFINITY, plan, draw, call, agrees, .sorts = true};
