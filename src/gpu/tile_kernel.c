/* The settings of the kernel that a tile's plan needs. */
#include "gpu/tile_plan.h"

extern const kernel_source reduce_source, scan_source;

static bool is_far(const tile_plan *p, const gpu_tuning *t) {
  const line_arguments *a = &p->arguments;
  if (p->numbering != LINES_NESTED && p->numbering != LINES_CROSSED) return true;
  int64_t inner = (int64_t)a->inner.value, outer = a->lines / inner, farthest = a->lines;
  const line_side *sides[] = {&a->in, &a->out};
  for (int k = 0; k < 2; k++) {
    farthest = greater(farthest, magnitude(sides[k]->outer) * (outer - 1) + magnitude(sides[k]->inner) * (inner - 1));
  }
  return farthest >= t->near_limit;
}

static int way_of(const tile_plan *p, const line_side *s, int move) {
  bool steps_by_one = move != MOVE_EACH && move != MOVE_ACROSS && p->numbering != LINES_NARROW;
  return !steps_by_one ? 0 : s->axis > 0 ? 1 : -1;
}

sb_status get_tile_kernel(sb_context *ctx, const tile_plan *p, bool exclusive, kernel *found) {
  const line_arguments *a = &p->arguments;
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const setting settings[] = {
      {"IN", p->in_type},
      {"OUT", p->out_type},
      {"OP", p->op},
      {"SIDE", p->side},
      {"WIDE", p->wide},
      {"SPREAD", p->is_spread},
      {"OVERLAP", p->overlap},
      {"SKEWED", p->is_skewed},
      {"RUN", p->run},
      {"RUNS", p->runs},
      {"LINES", p->numbering},
      {"SHORT", p->is_short},
      {"BRIEF", p->is_short && 1 << a->span_log <= properties_of(ctx)->lanes / p->side * p->run},
      {"IN_MOVE", p->in_move},
      {"OUT_MOVE", p->out_move},
      {"IN_WAY", way_of(p, &a->in, p->in_move)},
      {"OUT_WAY", p->is_scan ? way_of(p, &a->out, p->out_move) : 0},
      {"SHIFTED", p->is_shifted},
      {"FAR", is_far(p, t)},
      {"LIMITED", p->is_limited},
      {"COSTLY", p->is_costly},
      {"BLOCKS", p->blocks_each},
      {"EXCLUSIVE", exclusive},
      {"CARRIED", p->is_carried},
      {"LOAD_HINT", t->load_hint},
      {"STORE_HINT", t->store_hint},
      {NULL},
  };
  return get_reading_kernel(ctx, p->is_scan ? &scan_source : &reduce_source, p->threads, settings, a->in.data, NULL,
                            found);
}
