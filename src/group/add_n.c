/* add_n across ranks, a box of the tensor at a time. Each rank sums the subtrees of its own inputs, and owns one chunk
   of the box: it gets that chunk of every subtree, joins them, and sends the result to all. A box's results travel with
   the next one's subtrees. No box of `out` is written before that of each input is read, so `out` may be among them. */
#include "group/add_n.h"

#include "group/add_plan.h"
#include "group/boxes.h"

static struct {
  int64_t round_bytes, gpu_round_bytes; /* of the chunks that a rank joins at once: they stay in L2, or fill a GPU */
  int64_t least_round, least_chunk;     /* elements a rank, below which a round, or a message, is not worth its time */
  int64_t chunk_unit;                   /* elements, so that chunks begin on cache lines */
} sizes = {2 << 20, 64 << 20, 8192, 2048, 64};

void group_use_small_rounds(void) {
  sizes.round_bytes = sizes.gpu_round_bytes = 8192;
  sizes.least_round = sizes.least_chunk = sizes.chunk_unit = 3;
}

typedef struct addition {
  group_call *g;
  add_plan plan;
  boxing boxes;
  sb_tensor out, *inputs;     /* with an axis, without maps, and with no strides if they are dense */
  int64_t own_begin, own_end; /* this rank's summands */
  char **places;              /* for each summand: the box of one of this rank's, and the own chunk of the others */
  char *results;              /* a box, if `out` is not dense */
  sb_tensor *operands;
  sb_message *sends, *receives;
  int64_t send_count, receive_count;
} addition;

typedef struct chunk {
  int64_t first, elements; /* in its box */
} chunk;

static int64_t chunk_elements(const group_call *g, int64_t box_elements) {
  int64_t even = greater(divide_up(box_elements, g->size), sizes.least_chunk);
  return lesser(divide_up(even, sizes.chunk_unit) * sizes.chunk_unit, box_elements);
}

static chunk chunk_of(const group_call *g, const box *b, int32_t rank) {
  int64_t each = b->elements ? chunk_elements(g, b->elements) : 0, first = lesser(each * rank, b->elements);
  return (chunk){first, lesser(each, b->elements - first)};
}

static int64_t padded(int64_t elements, sb_dtype type) {
  return (int64_t)padded_bytes((size_t)(elements * dtype_size(type)));
}

static sb_tensor simplified(const sb_tensor *t) {
  static const int64_t one = 1;
  if (!t->rank) return (sb_tensor){t->data, t->dtype, 1, &one};
  return (sb_tensor){t->data, t->dtype, t->rank, t->shape, is_row_major(t) ? NULL : t->strides};
}

/* Maps are evaluated in full and first, as in sb_add_n, since they may read `out` anywhere. */
static sb_status take_inputs(addition *a, const sb_tensor *inputs, int64_t count, int64_t elements) {
  int64_t bytes = 0;
  char *scratch = NULL;
  for (int64_t i = 0; i < count; i++) {
    if (inputs[i].map) bytes = lesser(bytes + padded(elements, inputs[i].map->dtype), LARGEST_TENSOR + 1);
  }
  if (bytes) TRY(hold_scratch(a->g, (size_t)bytes, (void **)&scratch));
  TRY(hold_host(a->g, (size_t)count * sizeof *inputs, (void **)&a->inputs));
  for (int64_t i = 0; i < count; i++) {
    sb_tensor plain = inputs[i];
    if (plain.map) {
      plain = (sb_tensor){scratch, plain.map->dtype, plain.rank, plain.shape};
      TRY(sb_copy(a->g->ctx, &plain, &inputs[i]));
      scratch += padded(elements, plain.dtype);
    }
    a->inputs[i] = simplified(&plain);
  }
  return SB_OK;
}

static bool is_own(const addition *a, int64_t i) { return i >= a->own_begin && i < a->own_end; }
static const sb_tensor *inputs_of(const addition *a, const summand *s) { return &a->inputs[s->first - a->g->position]; }
static bool is_sent_as_it_lies(const addition *a, const summand *s) {
  return s->count == 1 && !inputs_of(a, s)->strides;
}

/* All but the last, which is the result. */
static int64_t count_summands(const addition *a) { return a->plan.given + a->plan.joint_count - 1; }

/* Depends on nothing that ranks may differ in. */
static int64_t box_elements(const addition *a) {
  int64_t width = 0, size = a->g->size;
  for (int64_t i = 0; i < count_summands(a); i++) width += dtype_size(a->plan.summands[i].type);
  width = greater(width, size * dtype_size(ACCUMULATOR_OF(a->out.dtype)));
  return size *
         greater((a->g->has_gpus ? sizes.gpu_round_bytes : sizes.round_bytes) / greater(width, 1), sizes.least_round);
}

static int64_t bytes_of_place(const addition *a, int64_t i) {
  const summand *s = &a->plan.summands[i];
  int64_t elements = a->boxes.step * a->boxes.inner;
  if (is_own(a, i)) return is_sent_as_it_lies(a, s) ? 0 : padded(elements, s->type);
  return padded(chunk_elements(a->g, elements), s->type);
}

static sb_status hold_memory(addition *a, int64_t input_count) {
  group_call *g = a->g;
  int64_t count = count_summands(a), given = a->plan.given;
  int64_t result_bytes = a->out.strides ? padded(a->boxes.step * a->boxes.inner, a->out.dtype) : 0;
  int64_t bytes = result_bytes, sends = (a->own_end - a->own_begin + 1) * g->size;
  for (int64_t i = 0; i < count; i++) bytes += bytes_of_place(a, i);
  TRY(hold_scratch(g, (size_t)bytes, (void **)&a->results));
  TRY(hold_host(g, (size_t)count * sizeof *a->places, (void **)&a->places));
  TRY(hold_host(g, (size_t)greater(given, input_count) * sizeof *a->operands, (void **)&a->operands));
  TRY(hold_host(g, (size_t)(sends + given + g->size) * sizeof *a->sends, (void **)&a->sends));
  a->receives = a->sends + sends;
  char *place = a->results + result_bytes;
  for (int64_t i = 0; i < count; place += bytes_of_place(a, i++)) a->places[i] = place;
  return SB_OK;
}

static sb_status sum_own_inputs(addition *a, const box *b) {
  for (int64_t i = a->own_begin; i < a->own_end; i++) {
    const summand *s = &a->plan.summands[i];
    for (int64_t k = 0; k < s->count; k++) a->operands[k] = part_in_box(&a->boxes, b, inputs_of(a, s) + k);
    sb_tensor sum = {a->places[i], s->type, b->rank, b->shape};
    if (is_sent_as_it_lies(a, s)) {
      a->places[i] = a->operands[0].data;
    } else {
      TRY(s->count > 1 ? sb_add_n(a->g->ctx, &sum, a->operands, s->count) : sb_copy(a->g->ctx, &sum, a->operands));
    }
  }
  return SB_OK;
}

static char *results_of(const addition *a, const box *b) {
  return a->out.strides ? a->results : (char *)a->out.data + b->first * dtype_size(a->out.dtype);
}

static sb_message message_of(char *data, sb_dtype type, chunk c, int32_t peer) {
  return (sb_message){data + c.first * dtype_size(type), (size_t)(c.elements * dtype_size(type)), peer, true};
}

/* Each rank starts with the next, so that they do not all write to one at once. */
static int32_t peer_at(const group_call *g, int32_t turn) { return (int32_t)(((int64_t)g->rank + turn) % g->size); }

static void list_summand_messages(addition *a, const box *b) {
  const summand *s = a->plan.summands;
  for (int32_t turn = 1; turn < a->g->size; turn++) {
    int32_t peer = peer_at(a->g, turn);
    for (int64_t i = a->own_begin; i < a->own_end; i++) {
      a->sends[a->send_count++] = message_of(a->places[i], s[i].type, chunk_of(a->g, b, peer), peer);
    }
  }
  chunk own = {0, chunk_of(a->g, b, a->g->rank).elements};
  for (int64_t i = 0; i < a->plan.given; i++) {
    if (!is_own(a, i)) a->receives[a->receive_count++] = message_of(a->places[i], s[i].type, own, s[i].rank);
  }
}

static void list_result_messages(addition *a, const box *b) {
  for (int32_t turn = 1; turn < a->g->size; turn++) {
    int32_t peer = peer_at(a->g, turn);
    a->sends[a->send_count++] = message_of(results_of(a, b), a->out.dtype, chunk_of(a->g, b, a->g->rank), peer);
    a->receives[a->receive_count++] = message_of(results_of(a, b), a->out.dtype, chunk_of(a->g, b, peer), peer);
  }
}

static sb_tensor chunk_of_summand(const addition *a, int64_t i, const chunk *c) {
  sb_dtype type = a->plan.summands[i].type;
  return (sb_tensor){a->places[i] + (is_own(a, i) ? c->first * dtype_size(type) : 0), type, 1, &c->elements};
}

static sb_status join_own_chunk(addition *a, const box *b) {
  chunk c = chunk_of(a->g, b, a->g->rank);
  sb_tensor result = {results_of(a, b) + c.first * dtype_size(a->out.dtype), a->out.dtype, 1, &c.elements};
  for (int64_t j = 0; c.elements && j < a->plan.joint_count; j++) {
    const joint *joined = &a->plan.joints[j];
    for (int64_t k = 0; k < joined->count; k++) a->operands[k] = chunk_of_summand(a, joined->operands[k], &c);
    sb_tensor sum = j + 1 < a->plan.joint_count ? chunk_of_summand(a, a->plan.given + j, &c) : result;
    TRY(sb_add_n(a->g->ctx, &sum, a->operands, joined->count));
  }
  return SB_OK;
}

static sb_status run_round(addition *a, int64_t number) {
  box last, next;
  find_box(&a->boxes, number - 1, &last);
  find_box(&a->boxes, number, &next);
  a->send_count = a->receive_count = 0;
  if (last.elements) list_result_messages(a, &last); /* first, while they are still in the cache */
  if (next.elements) TRY(sum_own_inputs(a, &next));
  if (next.elements) list_summand_messages(a, &next);
  TRY(exchange(a->g, a->sends, a->send_count, a->receives, a->receive_count));
  if (last.elements && a->out.strides) {
    sb_tensor part = part_in_box(&a->boxes, &last, &a->out);
    TRY(sb_copy(a->g->ctx, &part, &(sb_tensor){a->results, part.dtype, last.rank, last.shape}));
  }
  return join_own_chunk(a, &next);
}

static sb_status add_n(group_call *g, const sb_tensor *out, const sb_tensor *inputs, int64_t count) {
  view sum;
  TRY(check_output("out", out, &sum));
  TRY(DRY(g, sb_add_n(g->ctx, out, inputs, count)));
  add_type_term(g, "the type of out", out->dtype);
  add_shape_term(g, "the shape of out", out->shape, out->rank);
  TRY(roll_call(g, count));
  if (g->size == 1 || !g->whole || !sum.count) return sb_add_n(g->ctx, out, inputs, count);

  addition a = {g, .out = simplified(out)};
  TRY(take_inputs(&a, inputs, count, sum.count));
  TRY(plan_addition(g, &a.plan, out->dtype, a.inputs, count));
  for (int64_t i = 0; i < a.plan.given; i++) {
    a.own_begin += a.plan.summands[i].rank < g->rank;
    a.own_end += a.plan.summands[i].rank <= g->rank;
  }
  a.boxes = cut_into_boxes(a.out.shape, a.out.rank, box_elements(&a));
  TRY(hold_memory(&a, count));
  for (int64_t number = 0; number <= a.boxes.count; number++) TRY(run_round(&a, number));
  return SB_OK;
}

sb_status sb_group_add_n(sb_context *ctx, const sb_group *group, const sb_tensor *out, const sb_tensor *inputs,
                         int64_t count) {
  RETURN_GROUP_CALL(ctx, group, g, add_n(&g, out, inputs, count));
}
