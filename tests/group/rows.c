/* Every operation on a group. Its random calls are those of tests/operations. */
#include "group/party.h"
#include "operations/definition.h"

static sb_status reduce(const party *m, const call *c, const sb_tensor *t) {
  return ON_RANKS(m, reduce, &t[OUT], &t[IN], c->axes, c->axis_count, c->op);
}

static sb_status scan(const party *m, const call *c, const sb_tensor *t) {
  return ON_RANKS(m, scan, &t[OUT], &t[IN], c->axis, c->op, c->flags);
}

static sb_status add_n(const party *m, const call *c, const sb_tensor *t) {
  return ON_RANKS(m, add_n, &t[OUT], &t[IN], c->count - IN);
}

static sb_status histogram(const party *m, const call *c, const sb_tensor *t) {
  return ON_RANKS(m, histogram, &t[OUT], &t[IN], c->axes, c->axis_count, c->low, c->high, c->flags);
}

static sb_status histogram_edges(const party *m, const call *c, const sb_tensor *t) {
  return ON_RANKS(m, histogram_edges, &t[OUT], &t[IN], c->axes, c->axis_count, c->edges, c->flags);
}

static sb_status sort(const party *m, const call *c, const sb_tensor *t) {
  return ON_RANKS(m, sort, &t[OUT], &t[IN], c->axis, c->flags);
}

static sb_status argsort(const party *m, const call *c, const sb_tensor *t) {
  return ON_RANKS(m, argsort, &t[OUT], tensor_at(c, t, SORTED), &t[IN], c->axis, c->flags);
}

static sb_status sort_pairs(const party *m, const call *c, const sb_tensor *t) {
  return ON_RANKS(m, sort_pairs, tensor_at(c, t, SORTED), &t[OUT], &t[IN], &t[VALUES], c->axis, c->flags);
}

static sb_status top_k(const party *m, const call *c, const sb_tensor *t) {
  return ON_RANKS(m, top_k, tensor_at(c, t, OUT), tensor_at(c, t, POSITIONS), &t[IN], c->axis, c->flags);
}

const group_row group_rows[] = {
    {REDUCE, WHOLE_OUTPUTS_OVER_AXES, reduce},
    {SCAN, CUT_OUTPUTS, scan},
    {ADD_N, CUT_LIST, add_n},
    {HISTOGRAM, WHOLE_OUTPUTS_OVER_AXES, histogram},
    {HISTOGRAM_EDGES, WHOLE_OUTPUTS_OVER_AXES, histogram_edges},
    {SORT, CUT_OUTPUTS, sort},
    {ARGSORT, CUT_OUTPUTS, argsort},
    {SORT_PAIRS, CUT_OUTPUTS, sort_pairs},
    {TOP_K, WHOLE_OUTPUTS_OVER_AXIS, top_k},
};
const int group_row_count = COUNT_OF(group_rows);
