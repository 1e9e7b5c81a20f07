/* Fewer columns than ranks. Each rank sorts its slice, sends every other the keys that belong there, and merges the
   sorted runs that it gets. Those lie in the order of the ranks, so ties keep their order in the whole. */
#include "core/overlap.h"
#include "group/sort.h"

typedef struct long_sort {
  const group_sort *s;
  reserve reserve;
  column_tensor sorted[ARRAYS]; /* the slice, and at the end its result: the outputs themselves if they lie so */
  column_tensor arrived[ARRAYS];
  const char *host_keys;  /* of the sorted slice */
  int64_t *cuts, *bounds; /* of each column's runs, in `sorted` and in `arrived` */
  sb_message *sends, *receives;
} long_sort;

static char *data_of(const column_tensor *t) { return t->tensor.data; }

static bool lies_in_columns(const group_sort *s, const sb_tensor *out) {
  column_tensor t;
  view given, dense;
  lay_out_columns(&t, out->data, out->dtype, &s->slice, s->length);
  return check_input("", out, &given) == SB_OK && check_input("", &t.tensor, &dense) == SB_OK &&
         is_same_view(&given, &dense);
}

static bool is_in_place(const sort_call *call, int i) {
  return call->out[i] && call->in[i] && call->out[i]->data == call->in[i]->data;
}

/* That saves fresh pages and a copy. Should the engine fail, inputs that are overwritten are still pairs. */
static bool can_work_in_outputs(const group_sort *s) {
  const sort_call *call = s->call;
  bool can = runs_on_host(s->g->ctx) && s->length;
  for (int i = 0; i < s->arrays; i++) can = can && (!call->out[i] || lies_in_columns(s, call->out[i]));
  return can && (call->payload != VALUES || is_in_place(call, KEYS) == is_in_place(call, RIDERS));
}

static sb_status hold_memory(long_sort *l) {
  const group_sort *s = l->s;
  const bool is_direct = can_work_in_outputs(s);
  for (int i = 0; i < s->arrays; i++) {
    void *data = is_direct && s->call->out[i] ? s->call->out[i]->data : NULL;
    if (!data) TRY(hold_array(s, i, s->slice.count, &data));
    lay_out_columns(&l->sorted[i], data, s->types[i], &s->slice, s->length);
    TRY(hold_array(s, i, s->slice.count, &data));
    lay_out_columns(&l->arrived[i], data, s->types[i], &s->slice, s->length);
  }
  const int64_t ranks = s->g->size, places = s->columns * (ranks + 1);
  const int64_t messages = greater(ranks, s->arrays * s->columns * lesser(ranks, s->length));
  TRY(hold_host(s->g, 2 * (size_t)places * sizeof(int64_t), (void **)&l->cuts));
  TRY(hold_host(s->g, 2 * (size_t)messages * sizeof(sb_message), (void **)&l->sends));
  l->bounds = l->cuts + places;
  l->receives = l->sends + messages;
  return SB_OK;
}

/* ---- the local steps ---- */

static sb_status sort_slice(const long_sort *l) {
  sort_call call = *l->s->call;
  for (int i = 0; i < l->s->arrays; i++) call.out[i] = &l->sorted[i].tensor;
  return sort_locally(l->s->g->ctx, &call);
}

/* A GPU sorts far faster than the keys arrive, and narrow keys take a pass or two anyway. */
static bool is_merged(const group_sort *s) {
  const bool can_ride = s->arrays == 1 || (s->sizes[RIDERS] <= 8 && is_power_of_two(s->sizes[RIDERS]));
  return s->g->ctx->backend->multiway_merge && s->g->size <= MOST_MERGED_RUNS && s->sizes[KEYS] >= 4 && can_ride &&
         s->length;
}

static sb_status merge_columns(sb_context *ctx, const long_sort *l) {
  const group_sort *s = l->s;
  multiway_task task = {s->order, s->g->size};
  task.sort.rows = 1;
  task.sort.length = s->length;
  task.sort.value_size = (int)s->sizes[RIDERS];
  for (int64_t column = 0; column < s->columns; column++) {
    const int64_t first = column * s->length;
    task.bounds = l->bounds + column * (s->g->size + 1);
    task.sort.keys = data_of(&l->arrived[KEYS]) + first * s->sizes[KEYS];
    task.sort.sorted = data_of(&l->sorted[KEYS]) + first * s->sizes[KEYS];
    if (s->arrays == ARRAYS) {
      task.sort.values = data_of(&l->arrived[RIDERS]) + first * s->sizes[RIDERS];
      task.sort.moved = data_of(&l->sorted[RIDERS]) + first * s->sizes[RIDERS];
    }
    TRY(ctx->backend->multiway_merge(ctx, &task));
    release_scratch(ctx, 0);
  }
  return SB_OK;
}

static sb_status join_runs(const long_sort *l) {
  const group_sort *s = l->s;
  sb_context *ctx = s->g->ctx;
  if (is_merged(s)) {
    TRY(begin_call(ctx, __func__));
    return end_call(ctx, merge_columns(ctx, l));
  }
  sort_call call = *s->call;
  if (call.payload == POSITIONS) call.payload = VALUES;
  for (int i = 0; i < s->arrays; i++) call.in[i] = &l->arrived[i].tensor;
  return sort_locally(ctx, &call);
}

/* The positions in the slice become those in the whole. */
static sb_status shift_positions(const long_sort *l) {
  const group_sort *s = l->s;
  if (s->call->payload != POSITIONS || !s->g->position || !s->length) return SB_OK;
  sb_context *ctx = s->g->ctx;
  const sb_dtype type = s->types[RIDERS];
  const int32_t narrow = (int32_t)s->g->position;
  const sb_tensor positions = {data_of(&l->sorted[RIDERS]), type, 1, &s->slice.count};
  const sb_tensor shift = {data_of(&l->arrived[RIDERS]), type, 1, &s->slice.count, (const int64_t[]){0}};
  TRY(sb_fill(ctx, &(sb_tensor){shift.data, type}, type == SB_I32 ? (const void *)&narrow : &s->g->position));
  return sb_add_n(ctx, &positions, (const sb_tensor[]){positions, shift}, 2);
}

/* ---- the rounds ---- */

static sb_status bring_keys_to_host(long_sort *l) {
  const group_sort *s = l->s;
  l->host_keys = data_of(&l->sorted[KEYS]);
  if (runs_on_host(s->g->ctx)) return SB_OK;
  const size_t bytes = (size_t)(s->slice.count * s->sizes[KEYS]);
  void *copy = NULL;
  TRY(hold_host(s->g, bytes, &copy));
  l->host_keys = copy;
  return sb_download(s->g->ctx, copy, data_of(&l->sorted[KEYS]), bytes);
}

/* Each rank tells every other how many keys of each column it has for it. */
static sb_status find_bounds(const long_sort *l) {
  const group_sort *s = l->s;
  const int64_t ranks = s->g->size, columns = s->columns;
  const size_t bytes = (size_t)columns * sizeof(int64_t);
  int64_t *given = NULL;
  TRY(hold_host(s->g, 2 * (size_t)ranks * bytes, (void **)&given));
  int64_t *taken = given + ranks * columns;
  for (int32_t peer = 0; peer < ranks; peer++) {
    const int64_t *cut = l->cuts + peer;
    for (int64_t c = 0; c < columns; c++, cut += ranks + 1) given[peer * columns + c] = cut[1] - cut[0];
    l->sends[peer] = (sb_message){given + peer * columns, bytes, peer};
    l->receives[peer] = (sb_message){taken + peer * columns, bytes, peer};
  }
  TRY(exchange(s->g, l->sends, ranks, l->receives, ranks));
  for (int64_t c = 0, *bound = l->bounds; c < columns; c++, bound += ranks + 1) {
    bound[0] = 0;
    for (int64_t peer = 0; peer < ranks; peer++) bound[peer + 1] = bound[peer] + taken[peer * columns + c];
  }
  let_go(s->g, given);
  return SB_OK;
}

/* One for each run that has keys. Each rank begins with another peer, so that none is asked by all at once. */
static sb_message *list_runs(const group_sort *s, sb_message *m, const int64_t *places, const char *data, int64_t size,
                             bool on_device) {
  const int32_t ranks = s->g->size;
  for (int64_t column = 0; column < s->columns; column++, places += ranks + 1, data += s->length * size) {
    for (int64_t turn = 0; turn < ranks; turn++) {
      const int32_t peer = (int32_t)((s->g->rank + turn) % ranks);
      const int64_t count = places[peer + 1] - places[peer];
      if (count) *m++ = (sb_message){(char *)data + places[peer] * size, (size_t)(count * size), peer, on_device};
    }
  }
  return m;
}

static sb_status exchange_runs(const long_sort *l) {
  const group_sort *s = l->s;
  sb_message *send = l->sends, *receive = l->receives;
  for (int i = 0; i < s->arrays; i++) {
    const bool is_staged = i == KEYS && !s->g->group->reaches_device;
    send = list_runs(s, send, l->cuts, is_staged ? l->host_keys : data_of(&l->sorted[i]), s->sizes[i], !is_staged);
    receive = list_runs(s, receive, l->bounds, data_of(&l->arrived[i]), s->sizes[i], true);
  }
  return exchange(s->g, l->sends, send - l->sends, l->receives, receive - l->receives);
}

sb_status sort_long(const group_sort *s) {
  group_call *g = s->g;
  long_sort l = {s};
  TRY(hold_memory(&l));
  TRY(REHEARSE(g, &l.reserve, sort_slice(&l)));
  TRY(REHEARSE(g, &l.reserve, shift_positions(&l)));
  TRY(REHEARSE(g, &l.reserve, join_runs(&l)));
  TRY(hold_reserve(g, &l.reserve));
  TRY(agree(g));

  TRY(DRAWING_ON(g, &l.reserve, sort_slice(&l)));
  TRY(DRAWING_ON(g, &l.reserve, shift_positions(&l)));
  TRY(bring_keys_to_host(&l));
  TRY(find_cuts(s, l.host_keys, l.cuts));
  TRY(find_bounds(&l));
  TRY(exchange_runs(&l));
  TRY(DRAWING_ON(g, &l.reserve, join_runs(&l)));
  for (int i = 0; i < s->arrays && is_merged(s); i++) {
    if (s->call->out[i]) TRY(sb_copy(g->ctx, s->call->out[i], &l.sorted[i].tensor)); /* nothing, if they are one */
  }
  return SB_OK;
}
