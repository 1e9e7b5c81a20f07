#include "operations.h"

#include "../mixes.h"
#include "core/dtype.h"
#include "core/integers.h"
#include "probe.h"
#include "sparse.h"

enum { MOST_ADDENDS = 1000, MOST_EDGES = 1025 };

static void draw_nothing(dice *d, sweep_case *c) { (void)d, (void)c; }
static void say_nothing(const sweep_case *c, phrase *detail) { (void)c, (void)detail; }
static void say_parameter(const sweep_case *c, phrase *detail) { SAY(", %lld", (long long)c->parameter); }

static void draw_operator(dice *d, sweep_case *c) {
  c->variant = !roll(d, 4) && !IS_COMPLEX(c->type) ? SB_MAX : SB_SUM;
}
static const char *operator_text(const sweep_case *c) { return c->variant == SB_MAX ? ", max" : ""; }

static void draw_scan(dice *d, sweep_case *c) {
  draw_operator(d, c);
  c->flags = roll(d, 2) ? 0 : (uint32_t)roll(d, 4);
}
static void say_scan(const sweep_case *c, phrase *detail) {
  SAY("%s%s%s", operator_text(c), c->flags & SB_EXCLUSIVE ? ", exclusive" : "",
      c->flags & SB_REVERSE ? ", reverse" : "");
}
static sb_status call_scan(probe *p) { return sb_scan(p->ctx, OUT, IN, 1, p->c->variant, p->c->flags); }

/* With a parameter of 1, it is the outer axes that are reduced. */
static void draw_reduce(dice *d, sweep_case *c) {
  draw_operator(d, c);
  c->parameter = c->shape[0] > 1 && c->shape[2] > 1 && !roll(d, 3);
}
static void say_reduce(const sweep_case *c, phrase *detail) {
  SAY("%s%s", operator_text(c), c->parameter ? ", axes 0 and 2" : "");
}
static sb_status prepare_reduce(probe *p) {
  const int64_t *s = p->c->shape;
  lay_out(p, p->c->type, 3, p->c->parameter ? (int64_t[]){1, s[1], 1} : (int64_t[]){s[0], 1, s[2]});
  return SB_OK;
}
static sb_status call_reduce(probe *p) {
  return sb_reduce(p->ctx, OUT, IN, p->c->parameter ? (int[]){0, 2} : (int[]){1}, 1 + (int)p->c->parameter,
                   p->c->variant);
}

static sb_status prepare_argmax(probe *p) {
  lay_out(p, SB_I32, 2, (int64_t[]){p->c->shape[0], p->c->shape[2]});
  return SB_OK;
}
static sb_status call_argmax(probe *p) { return sb_argmax(p->ctx, OUT, IN, (int[]){1}, 1); }

/* The inputs are the entries of axis 0, each an array of its own. */
static void draw_add_n(dice *d, sweep_case *c) {
  int64_t count = count_of(c);
  c->shape[0] = roll_size(d, 2, roll(d, 2) ? 9 : MOST_ADDENDS);
  c->shape[2] = lesser(c->shape[2], count / c->shape[0] / 8);
  c->shape[1] = count / c->shape[0] / c->shape[2] + 1;
  c->views_output = false;
}
static sb_status prepare_add_n(probe *p) {
  lay_out(p, p->c->type, 2, p->c->shape + 1);
  return SB_OK;
}
static sb_status call_add_n(probe *p) {
  sb_tensor inputs[2 * MOST_ADDENDS];
  for (int64_t i = 0; i < p->c->shape[0]; i++) {
    char *data = (char *)IN->data + i * p->in.strides[0] * SIZE_OF(p->c->type);
    inputs[i] = (sb_tensor){data, p->c->type, 2, p->in.shape + 1, p->in.strides + 1};
  }
  return sb_add_n(p->ctx, OUT, inputs, p->c->shape[0]);
}

static void draw_fill(dice *d, sweep_case *c) { (void)d, c->views_output = true; }
static sb_status prepare_fill(probe *p) {
  p->floor_bytes = p->gap_bytes = 0;
  return lay_out_alike(p);
}
static sb_status call_fill(probe *p) { return sb_fill(p->ctx, OUT, "any sixteen bytes"); }

static sb_status call_copy(probe *p) { return sb_copy(p->ctx, OUT, IN); }

static void draw_gather(dice *d, sweep_case *c) { c->skews_indices = !roll(d, 3); }
static sb_status prepare_gather(probe *p) {
  lay_out_alike(p);
  return derive_side(p, SB_I32, 2, p->c->shape, SB_MAP_MODULO, p->c->shape[1]);
}
static sb_status call_gather(probe *p) { return sb_gather(p->ctx, OUT, IN, SIDE, 1, 1, SB_INDEX_ERROR, NULL); }

static sb_status prepare_take(probe *p) {
  lay_out_alike(p);
  return derive_side(p, SB_I32, 3, p->c->shape, SB_MAP_MODULO, p->c->shape[1]);
}
static sb_status call_take(probe *p) { return sb_take_along_axis(p->ctx, OUT, IN, SIDE, 1); }

/* The parameter is the number of updates to a row. */
static void draw_scatter(dice *d, sweep_case *c) {
  merge_to_matrix(c);
  draw_gather(d, c);
  c->parameter = roll_size(d, 1, lesser(c->shape[1], P2(20)));
}
static sb_status prepare_scatter(probe *p) {
  int64_t rows = p->c->shape[1] / p->c->parameter + 1;
  drop_axes(&p->in, 2);
  lay_out(p, p->c->type, 2, (int64_t[]){rows, p->c->shape[2]});
  return derive_side(p, SB_I32, 1, p->c->shape + 1, SB_MAP_MODULO, rows);
}
static sb_status call_scatter(probe *p) { return sb_scatter(p->ctx, OUT, SIDE, IN, SB_SUM, SB_INDEX_ERROR, 0); }

static void draw_weighted(dice *d, sweep_case *c) { merge_to_vector(c), draw_scatter(d, c); }
static sb_status prepare_weighted(probe *p) {
  TRY(prepare_scatter(p));
  IN->rank = OUT->rank = 1;
  return SB_OK;
}
static sb_status call_weighted(probe *p) { return sb_bincount_weighted(p->ctx, OUT, p->pools.count, SIDE, IN); }

/* The parameter is a mix. */
static void draw_segments(dice *d, sweep_case *c) {
  merge_to_matrix(c);
  c->parameter = roll(d, 3) ? roll_size(d, 2, c->shape[1]) : roll(d, 2) ? POWER_LAW : ONE_HUGE;
}
static void draw_segment_sort(dice *d, sweep_case *c) {
  merge_to_vector(c);
  draw_segments(d, c);
}
static void draw_rows_alone(dice *d, sweep_case *c) { draw_segment_sort(d, c), c->view = DENSE; }
static void say_mix(const sweep_case *c, phrase *detail) {
  if (c->parameter > 0) return say_parameter(c, detail);
  SAY(c->parameter == POWER_LAW ? ", power law" : ", one huge");
}
static sb_status lay_out_totals(probe *p, sb_dtype type) {
  TRY(send_offsets(p, &p->side, p->pools.side));
  drop_axes(&p->in, 2);
  lay_out(p, type, 2, (int64_t[]){p->side.shape[0] - 1, p->c->shape[2]});
  return SB_OK;
}
static sb_status prepare_segment_reduce(probe *p) { return lay_out_totals(p, p->c->type); }
static sb_status prepare_segment_argmax(probe *p) { return lay_out_totals(p, SB_I32); }
static sb_status prepare_segment_argsort(probe *p) {
  drop_axes(&p->in, 1);
  lay_out(p, SB_I32, 1, IN->shape);
  return send_offsets(p, &p->side, p->pools.side);
}
static sb_status prepare_segment_pairs(probe *p) {
  p->floor_bytes += lay_dense(&p->second_side, p->pools.bits, SB_I32, 1, p->c->shape + 1);
  return prepare_segment_argsort(p);
}
static sb_status prepare_segments_alike(probe *p) {
  lay_out_alike(p);
  drop_axes(&p->in, p->c->shape[2] > 1 ? 2 : 1);
  drop_axes(&p->out, IN->rank);
  return send_offsets(p, &p->side, p->pools.side);
}
static sb_status call_segment_reduce(probe *p) { return sb_segment_reduce(p->ctx, OUT, IN, SIDE, SB_SUM); }
static sb_status call_segment_scan(probe *p) { return sb_segment_scan(p->ctx, OUT, IN, SIDE, SB_SUM, 0); }
static sb_status call_segment_sort(probe *p) { return sb_segment_sort(p->ctx, OUT, IN, SIDE, 0); }
static sb_status call_segment_argmax(probe *p) { return sb_segment_argmax(p->ctx, OUT, IN, SIDE); }
static sb_status call_segment_argsort(probe *p) { return sb_segment_argsort(p->ctx, OUT, NULL, IN, SIDE, 0); }
static sb_status call_segment_pairs(probe *p) {
  return sb_segment_sort_pairs(p->ctx, NULL, OUT, IN, &p->second_side.tensor, SIDE, 0);
}

/* The parameter is the share that is selected, in percent. */
static void draw_select(dice *d, sweep_case *c) { c->parameter = 1 + roll(d, 99); }
static sb_status prepare_select(probe *p) {
  const int64_t *s = p->c->shape;
  lay_out(p, p->c->type, 2, (int64_t[]){s[0] * s[1], s[2]});
  p->floor_bytes =
      (s[2] > 1 ? p->out_bytes * p->c->parameter / 100 : p->out_bytes) + p->out_bytes * p->c->parameter / 100;
  return derive_side(p, SB_BOOL, 2, s, SB_MAP_LESS, P2(32) * p->c->parameter / 100);
}
static sb_status call_select(probe *p) { return sb_select(p->ctx, OUT, p->pools.count, IN, SIDE); }

static sb_status prepare_partition(probe *p) {
  const int64_t *s = p->c->shape;
  lay_out(p, p->c->type, 2, (int64_t[]){s[0] * s[1], s[2]});
  return derive_side(p, SB_BOOL, 2, s, SB_MAP_LESS, P2(32) * p->c->parameter / 100);
}
static sb_status call_partition(probe *p) { return sb_partition(p->ctx, OUT, p->pools.count, IN, SIDE); }

/* The input is in `side`, as zeros and ones. */
static void draw_nonzero(dice *d, sweep_case *c) {
  draw_select(d, c);
  if (c->view != TRANSPOSED) c->view = DENSE;
}
static sb_status prepare_nonzero(probe *p) {
  lay_out(p, SB_I32, 1, &(int64_t){count_of(p->c)});
  p->floor_bytes = p->out_bytes * p->c->parameter / 100;
  TRY(derive_side(p, p->c->type, 3, p->c->shape, SB_MAP_LESS, P2(32) * p->c->parameter / 100));
  IN->data = SIDE->data;
  return SB_OK;
}
static sb_status call_nonzero(probe *p) { return sb_nonzero(p->ctx, OUT, p->pools.count, IN); }

static void draw_vector(dice *d, sweep_case *c) { (void)d, merge_to_vector(c); }
static sb_status prepare_list(probe *p) {
  lay_out(p, p->c->type, 1, &(int64_t){count_of(p->c)});
  return SB_OK;
}
static sb_status prepare_runs(probe *p) {
  drop_axes(&p->in, 1);
  return prepare_list(p);
}
static sb_status call_runs(probe *p) { return sb_runs(p->ctx, OUT, NULL, NULL, p->pools.count, IN); }
static sb_status call_unique(probe *p) { return sb_unique(p->ctx, OUT, NULL, NULL, NULL, p->pools.count, IN, 0); }

/* The parameter is the number of bins. */
static void draw_histogram(dice *d, sweep_case *c) { c->parameter = roll_size(d, 2, lesser(c->shape[1], P2(20))); }
static sb_status prepare_histogram(probe *p) {
  lay_out(p, SB_I32, 3, (int64_t[]){p->c->shape[0], p->c->shape[2], lesser(p->c->parameter, p->c->shape[1])});
  return SB_OK;
}
static double high_of(sb_dtype type) {
  return IS_FLOAT(type) ? 1 : type == SB_U8 ? 256 : (double)((uint64_t)1 << (8 * SIZE_OF(type) - 1));
}
static double low_of(sb_dtype type) { return type == SB_U8 ? 0 : -high_of(type); }
static sb_status call_histogram(probe *p) {
  return sb_histogram(p->ctx, OUT, IN, (int[]){1}, 1, low_of(p->c->type), high_of(p->c->type), 0);
}

static void draw_edges(dice *d, sweep_case *c) { c->parameter = roll_size(d, 2, lesser(c->shape[1], MOST_EDGES - 1)); }
static sb_status call_edges(probe *p) {
  double edges[MOST_EDGES], low = low_of(p->c->type), bins = (double)p->out.shape[2];
  for (int i = 0; i <= p->out.shape[2]; i++) edges[i] = low + (high_of(p->c->type) - low) * (i / bins) * (i / bins);
  return sb_histogram_edges(p->ctx, OUT, IN, (int[]){1}, 1, edges, 0);
}

/* The input is in `side`, as values below the parameter. */
static void draw_bincount(dice *d, sweep_case *c) {
  merge_to_vector(c);
  draw_gather(d, c);
  c->view = DENSE;
  c->parameter = roll_size(d, 2, P2(lesser(8 * SIZE_OF(c->type) - 1, 22)));
}
static sb_status prepare_bincount(probe *p) {
  p->floor_bytes = 0;
  lay_out(p, SB_I64, 1, &p->c->parameter);
  return derive_side(p, p->c->type, 3, p->c->shape, SB_MAP_MODULO, p->c->parameter);
}
static sb_status call_bincount(probe *p) { return sb_bincount(p->ctx, OUT, p->pools.count, SIDE); }

/* The parameter is the length of the sorted vector. */
static void draw_search(dice *d, sweep_case *c) { c->parameter = roll_size(d, 2, P2(20)); }
static sb_status prepare_search(probe *p) {
  lay_out(p, SB_I32, 3, p->c->shape);
  p->floor_bytes += lay_dense(&p->side, p->pools.side, p->c->type, 1, &p->c->parameter);
  return sb_sort(p->ctx, SIDE, &(sb_tensor){p->pools.in, p->c->type, 1, p->side.shape}, 0, 0);
}
static sb_status call_search(probe *p) { return sb_searchsorted(p->ctx, OUT, SIDE, IN, SB_SIDE_LEFT); }

static void draw_sort(dice *d, sweep_case *c) { c->flags = roll(d, 4) ? 0 : SB_DESCENDING; }
static sb_status call_sort(probe *p) { return sb_sort(p->ctx, OUT, IN, 1, p->c->flags); }
static sb_status prepare_argsort(probe *p) {
  lay_out(p, SB_I32, 3, p->c->shape);
  return SB_OK;
}
static sb_status call_argsort(probe *p) { return sb_argsort(p->ctx, OUT, NULL, IN, 1, p->c->flags); }
static sb_status prepare_pairs(probe *p) {
  p->floor_bytes += lay_dense(&p->side, p->pools.bits, SB_I32, 3, p->c->shape);
  return prepare_argsort(p);
}
static sb_status call_pairs(probe *p) { return sb_sort_pairs(p->ctx, NULL, OUT, IN, SIDE, 1, p->c->flags); }

/* The parameter is k. */
static void draw_top_k(dice *d, sweep_case *c) { c->parameter = roll_size(d, 1, c->shape[1]); }
static sb_status prepare_top_k(probe *p) {
  lay_out(p, SB_I32, 3, (int64_t[]){p->c->shape[0], lesser(p->c->parameter, p->c->shape[1]), p->c->shape[2]});
  return SB_OK;
}
static sb_status call_top_k(probe *p) { return sb_top_k(p->ctx, NULL, OUT, IN, 1, 0); }

const operation operations[] = {
    {"scan", draw_scan, say_scan, lay_out_alike, call_scan, .is_held_to_floor = true},
    {"reduce", draw_reduce, say_reduce, prepare_reduce, call_reduce, .is_held_to_floor = true},
    {"add_n", draw_add_n, say_nothing, prepare_add_n, call_add_n, .is_held_to_floor = true},
    {"fill", draw_fill, say_nothing, prepare_fill, call_fill, .is_held_to_floor = true},
    {"argmax", draw_nothing, say_nothing, prepare_argmax, call_argmax, REALS, .minds_values = true},
    {"copy", draw_nothing, say_nothing, lay_out_alike, call_copy},
    {"gather", draw_gather, say_nothing, prepare_gather, call_gather},
    {"take_along_axis", draw_gather, say_nothing, prepare_take, call_take},
    {"scatter", draw_scatter, say_parameter, prepare_scatter, call_scatter},
    {"segment_reduce", draw_segments, say_mix, prepare_segment_reduce, call_segment_reduce},
    {"segment_argmax", draw_segments, say_mix, prepare_segment_argmax, call_segment_argmax, REALS,
     .minds_values = true},
    {"segment_scan", draw_segments, say_mix, prepare_segments_alike, call_segment_scan},
    {"select", draw_select, say_parameter, prepare_select, call_select},
    {"partition", draw_select, say_parameter, prepare_partition, call_partition},
    {"nonzero", draw_nonzero, say_parameter, prepare_nonzero, call_nonzero},
    {"runs", draw_vector, say_nothing, prepare_runs, call_runs, .minds_values = true},
    {"histogram", draw_histogram, say_parameter, prepare_histogram, call_histogram, REALS, false, true, true},
    {"histogram_edges", draw_edges, say_parameter, prepare_histogram, call_edges, REALS, false, true, true},
    {"bincount", draw_bincount, say_parameter, prepare_bincount, call_bincount, INTEGERS},
    {"bincount_weighted", draw_weighted, say_parameter, prepare_weighted, call_weighted, WORDS},
    {"searchsorted", draw_search, say_parameter, prepare_search, call_search, REALS, .minds_values = true},
    {"sort", draw_sort, say_nothing, lay_out_alike, call_sort, REALS, false, true, true},
    {"argsort", draw_sort, say_nothing, prepare_argsort, call_argsort, REALS, false, true, true},
    {"sort_pairs", draw_sort, say_nothing, prepare_pairs, call_pairs, REALS, false, true, true},
    {"segment_sort", draw_segment_sort, say_mix, prepare_segments_alike, call_segment_sort, REALS,
     .minds_values = true},
    {"segment_argsort", draw_segment_sort, say_mix, prepare_segment_argsort, call_segment_argsort, REALS,
     .minds_values = true},
    {"segment_sort_pairs", draw_segment_sort, say_mix, prepare_segment_pairs, call_segment_pairs, REALS,
     .minds_values = true},
    {"top_k", draw_top_k, say_parameter, prepare_top_k, call_top_k, REALS, false, true, true},
    {"unique", draw_nothing, say_nothing, prepare_list, call_unique, REALS, .minds_values = true},
    {"coo_to_csr", draw_coo, say_parameter, prepare_coo_to_csr, call_coo_to_csr, WORDS},
    {"csr_to_coo", draw_rows_alone, say_mix, prepare_csr_to_coo, call_csr_to_coo, WORDS},
    {"csr_transpose", draw_segment_sort, say_mix, prepare_csr_transpose, call_csr_transpose, WORDS},
    {NULL},
};
