#include "gpu/tile_plan.h"

#include "core/fold.h"
#include "gpu/tile_shape.h"

enum {
  LOOSE_RUN = 2,          /* of rows that move by elements */
  FEW_ITEMS = 4,          /* for a thread, where a map would keep few threads busy for long */
  MOST_TOTALS = 16,       /* of a thread's runs and lines, in a lengthened tile */
  LEAST_OVERLAPPED = 4,   /* bytes: narrower elements take too many instructions to be scanned twice */
  OVERLAPPED_STRIP = 128, /* bytes, at least */
  WIDEST_SKEWED = 4,      /* bytes: wider elements are faster staged */
  LEAST_CROSSED = 4,      /* strips along the inner axis, since the last may be nearly empty */
};

/* Strides are multiples of the size. */
int kernel_type(const side *s) {
  if (!IS_STRUCT(s->type)) return s->type;
  int size = BYTES_OF(s->type);
  return STRUCT_TYPE(size, 1 << lowest_bit((uintptr_t)s->data | (u64)size | VECTOR_BYTES));
}

int accumulator_bytes(int op, int in_type, int out_type) {
  bool finds_position = op == OP_ARGMIN || op == OP_ARGMAX;
  int type = finds_position ? in_type : out_type, bytes = (BYTES_OF(type) + 3) / 4 * 4;
  if (finds_position) return bytes + 8;
  return IS_COMPLEX(type) && op == OP_PROD ? bytes + bytes / 2 : bytes;
}

/* There is room for a parked tile or a staged one, and for a pool of runs that are vectors. */
static bool crowds_shared_memory(const tile_plan *p) {
  bool is_staged = p->in_move == MOVE_STAGED || p->out_move == MOVE_STAGED;
  return (p->is_scan && !p->is_short && is_staged) || (p->is_costly && p->accumulator_bytes > VECTOR_BYTES);
}

static bool comes_in_scraps(int type) { return ALIGNMENT_OF(type) < lesser(BYTES_OF(type), 4); }

/* Each scrap of a word takes a register, and logsumexp of f64 takes many. */
static int items_of(const tile_plan *p, const gpu_tuning *t) {
  int held = (int)greater(BYTES_OF(p->in_type), p->is_scan ? p->accumulator_bytes : 0);
  bool takes_few =
      comes_in_scraps(p->in_type) || comes_in_scraps(p->out_type) || (p->op == OP_LOGSUMEXP && p->out_type == TYPE_F64);
  return (int)lesser(takes_few ? greater(t->tile_items / 4, 1) : t->tile_items, t->tile_bytes >> log_up(held));
}

/* Where rows move by elements, a warp's accesses are as far apart as its runs are long. */
static bool has_loose_rows(const tile_plan *p) {
  return p->side * p->wide == 1 && (p->is_scan ? p->out_move : p->in_move) == MOVE_EACH && p->op < OP_LOGSUMEXP;
}

static bool is_shifted(const tile_plan *p) {
  int size = BYTES_OF(p->in_type);
  return p->in_move == MOVE_STAGED && p->numbering != LINES_NARROW && p->arguments.in.axis > 0 && size <= 2 &&
         p->run * size >= 4;
}

/* By how many times the way that its input moves lets a tile grow. */
static int packing_of(const tile_plan *p) {
  if (is_along(p->in_move) || is_shifted(p)) return p->run;
  if (p->in_move == MOVE_ACROSS) return p->wide;
  return p->in_move == MOVE_STAGED ? 2 : 1;
}

/* A reduction keeps narrow elements packed until it needs them, so it has room for more, if they come in vectors. */
static void lengthen_tile(tile_plan *p, const gpu_queue *queue, int items) {
  const gpu_tuning *t = &queue->tuning;
  for (int more = t->packed_bytes / BYTES_OF(p->in_type); more > items; more /= 2) {
    tile_plan longer = *p;
    bool fits = fit_tile(&longer, queue, more, more) == SB_OK && longer.runs * longer.wide <= MOST_TOTALS;
    if (!fits || more > items * packing_of(&longer)) continue;
    *p = longer;
    return;
  }
}

/* A line that one block of twice the threads can hold needs no tickets, and no wait for its other half. */
static void widen_block(tile_plan *p, const gpu_queue *queue, int items) {
  tile_plan wider = *p;
  wider.threads *= 2;
  wider.blocks_each = (p->blocks_each + 1) / 2;
  if (wider.threads > queue->tuning.most_threads || p->accumulator_bytes > 4 || p->op >= OP_LOGSUMEXP) return;
  if (fit_tile(&wider, queue, items, p->run) != SB_OK || !wider.is_short) return;
  if (moved_size(p) <= 2 || (wider.in_move != MOVE_STAGED && wider.out_move != MOVE_STAGED)) *p = wider;
}

/* A tile of bytes has few loads in flight, so with short lines more and smaller blocks take turns. */
static void narrow_block(tile_plan *p, const gpu_queue *queue, int items) {
  tile_plan narrower = *p;
  narrower.threads /= 2;
  narrower.blocks_each *= 2;
  if (moved_size(p) > 1 || p->out_move != MOVE_STAGED || p->op >= OP_LOGSUMEXP) return;
  if (fit_tile(&narrower, queue, items, p->run) == SB_OK && narrower.is_short) *p = narrower;
}

static void adopt_if_it_fits(tile_plan *p, tile_plan changed) {
  count_tiles(&changed);
  if (changed.tiles <= INT32_MAX / 2 && has_few_slots(&changed)) *p = changed;
}

/* Whether each row starts as many elements past an aligned run in the input as in the output. */
static bool are_skewed_alike(const tile_plan *p) {
  const line_side *in = &p->arguments.in, *out = &p->arguments.out;
  int64_t in_size = BYTES_OF(p->in_type), out_size = BYTES_OF(p->out_type);
  if (magnitude(in->axis) != in_size || in->axis / in_size * out_size != out->axis) return false;
  int64_t unlike = ((intptr_t)in->data / in_size ^ (intptr_t)out->data / out_size) |
                   (in->outer / in_size ^ out->outer / out_size) | (in->inner / in_size ^ out->inner / out_size);
  return unlike % p->run == 0;
}

static void skew_rows(tile_plan *p) {
  if (p->is_short || p->is_limited || p->side * p->wide > 1 || p->out_move != MOVE_STAGED) return;
  if (!is_exact(p->op, p->out_type) || moved_size(p) > WIDEST_SKEWED || !are_skewed_alike(p)) return;
  tile_plan skewed = *p;
  skewed.is_skewed = true;
  skewed.in_move = skewed.out_move = p->arguments.in.axis > 0 ? MOVE_FORWARD : MOVE_BACK;
  adopt_if_it_fits(p, skewed);
}

/* Where very short lines lie side by side along one axis and their totals along the other, a warp takes a few of each,
   and so moves whole sectors on both sides. */
static void cross_strips(tile_plan *p, const gpu_queue *queue) {
  line_arguments *a = &p->arguments;
  int lanes = queue->device->properties.lanes;
  int64_t inner = (int64_t)a->inner.value, outer = a->lines / inner;
  int narrower = (int)lesser(greater(queue->tuning.crossed_strip / (p->wide * moved_size(p)), 2), lanes / 2);
  if (p->numbering != LINES_NESTED || p->is_limited || p->side < narrower || rows_to_cover(p) > p->run) return;
  if (magnitude(a->out.outer) != BYTES_OF(p->out_type) || magnitude(a->out.inner) < 2 * SECTOR_BYTES) return;
  if (inner < (int64_t)LEAST_CROSSED * narrower * p->wide || a->lines > INT32_MAX / 2) return;
  p->numbering = LINES_CROSSED;
  p->side = narrower;
  a->outer = divisor_of(outer);
  count_tiles(p);
}

static bool cuts_sectors(const tile_plan *p) {
  const line_side *out = &p->arguments.out;
  if (!p->is_scan || p->is_short || p->is_limited || p->op >= OP_LOGSUMEXP || p->numbering == LINES_NARROW)
    return false;
  return p->out_move == MOVE_ACROSS && ((intptr_t)out->data | out->axis | out->outer) % SECTOR_BYTES != 0;
}

/* Odd columns of bytes move one by one, so more and smaller blocks take turns. With elements of 2 bytes, a scan gains
   more from wider strips, whose slots are only few enough in tall tiles. */
static bool has_few_loads(const sb_context *ctx, const tile_plan *p) {
  if (p->wide > 1 || moved_size(p) > 1) return false;
  if (p->is_scan) return cuts_sectors(p) && p->arguments.lines >= queue_of(ctx)->tuning.spread_lines;
  return p->in_move == MOVE_ACROSS && !p->is_short && p->op < OP_LOGSUMEXP &&
         p->strips > (int64_t)properties_of(ctx)->processors * p->blocks_each;
}

/* A sector of memory that two blocks write in part costs as much as five whole ones. Wider strips have fewer of
   those, and strips that overlap have none, but they read what their neighbours write in place. */
static void spare_cut_sectors(const sb_context *ctx, tile_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const line_arguments *a = &p->arguments;
  int size = BYTES_OF(p->out_type);
  if (!cuts_sectors(p)) return;
  if (p->wide == 1 && p->runs == 1 && p->run > 1 && a->lines >= t->spread_lines && !is_along(p->in_move) &&
      2 * p->side <= lesser(p->threads, STRIP_ACCUMULATORS / p->accumulator_bytes)) {
    tile_plan wider = *p;
    wider.is_spread = true;
    wider.wide = 2;
    wider.run /= 2;
    wider.in_move = wider.out_move = MOVE_EACH;
    adopt_if_it_fits(p, wider);
  }
  tile_plan overlapping = *p;
  overlapping.overlap = SECTOR_BYTES / size;
  bool is_apart = a->in.data != a->out.data && !mapping_at(ctx, a->in.data);
  if (is_apart && p->strips > 1 && size >= LEAST_OVERLAPPED && p->side * p->wide * size >= OVERLAPPED_STRIP)
    adopt_if_it_fits(p, overlapping);
}

static int blocks_without_spills(const tile_plan *p) {
  if (p->accumulator_bytes <= 8) return p->blocks_each;
  return p->is_costly && p->accumulator_bytes <= 16 ? (2 * p->blocks_each + 2) / 3 : (p->blocks_each + 1) / 2;
}

sb_status plan_tiles(sb_context *ctx, const lines *l, int op, int64_t out_length, bool reversed, tile_plan *plan) {
  TRY(check_reach(ctx, "out", l->out.data));
  TRY(check_reach(ctx, "in", l->in.data));
  TRY(check_reach(ctx, "the length of in", l->length_limit.at ? l->length_limit.at : l->lines_limit.at));
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  bool flat_outer = l->inner == 1;
  *plan = (tile_plan){.op = op,
                      .in_type = kernel_type(&l->in),
                      .out_type = kernel_type(&l->out),
                      .accumulator_bytes = accumulator_bytes(op, l->in.type, l->out.type),
                      .threads = t->tile_threads,
                      .blocks_each = out_length ? t->scan_blocks : t->reduce_blocks,
                      .is_scan = out_length > 0,
                      .is_limited = l->length_limit.at || l->lines_limit.at};
  line_arguments *a = &plan->arguments;
  a->in = side_of(&l->in, flat_outer, l->length);
  a->out = side_of(&l->out, flat_outer, greater(out_length, 1));
  a->lines = l->outer * l->inner;
  a->reversed = reversed;
  a->length_limit = l->length_limit;
  a->lines_limit = l->lines_limit;
  a->inner = divisor_of(flat_outer ? l->outer : l->inner);

  plan->is_costly =
      plan->is_scan && (op == OP_LOGSUMEXP || (op >= FIRST_DEFINED && plan->accumulator_bytes >= t->costly_bytes));
  bool is_mapped = mapping_at(ctx, a->in.data);
  bool is_small = a->lines * l->length <= (int64_t)properties_of(ctx)->processors * plan->threads * FEW_ITEMS;
  int items = (int)lesser(items_of(plan, t), is_mapped && is_small ? FEW_ITEMS : t->tile_items);
  TRY(fit_tile(plan, queue_of(ctx), items, items));
  if (has_loose_rows(plan) && plan->run > LOOSE_RUN) TRY(fit_tile(plan, queue_of(ctx), items, LOOSE_RUN));
  bool is_plain_reduction = !plan->is_scan && op > 0 && op < OP_LOGSUMEXP && !is_mapped;
  if (is_plain_reduction && BYTES_OF(plan->in_type) < 4 && plan->accumulator_bytes <= 8)
    lengthen_tile(plan, queue_of(ctx), items);
  if (plan->is_scan) (plan->is_short ? narrow_block : widen_block)(plan, queue_of(ctx), items);
  if (plan->is_scan && !is_mapped) skew_rows(plan);
  if (!plan->is_scan) cross_strips(plan, queue_of(ctx));
  if (crowds_shared_memory(plan) || has_few_loads(ctx, plan)) {
    plan->threads /= 2;
    plan->blocks_each *= 2;
    TRY(fit_tile(plan, queue_of(ctx), items, plan->run));
  }
  spare_cut_sectors(ctx, plan);
  /* A vector that holds parts of elements would apply their map for each part. */
  if (!IS_PACKABLE(BYTES_OF(plan->in_type)) && is_mapped) plan->in_move = MOVE_EACH;
  plan->is_shifted = is_shifted(plan);
  plan->blocks_each = blocks_without_spills(plan);
  a->strips = divisor_of(plan->strips);
  a->down = plan->is_short ? 1 : (u32)(plan->tiles / (int64_t)a->strips.value);
  a->tiles = (u32)plan->tiles;
  return SB_OK;
}

int64_t blocks_for(const sb_context *ctx, const tile_plan *plan, int64_t jobs) {
  return plan->is_limited ? lesser(jobs, most_limited_blocks(ctx)) : jobs;
}
