/* Cuts a call among the ranks, and compares each one's result with that of one process. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "group/party.h"
#include "harness/layouts.h"
#include "reference/number.h"
#include "support/map.h"
#include "support/verify.h"

static int compare_cuts(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* Even, or anywhere, with cuts that meet, lie at an end, or lie at or next to a large power of two. */
static void draw_cuts(const party *m, dice *d, int64_t length, share *s) {
  int64_t *cuts = zeroed((size_t)m->size + 1, sizeof *cuts);
  bool is_even = one_in(d, 4);
  for (int r = 1; r < m->size; r++) {
    int64_t any = between(d, 0, length), power = (int64_t)1 << below(d, 9);
    const int64_t choices[] = {any,         any, any,   any, any & -power, (any & -power) + (any < length),
                               cuts[r - 1], 0,   length};
    cuts[r] = is_even ? length * r / m->size : PICK(d, choices);
  }
  cuts[m->size] = length;
  qsort(cuts, (size_t)m->size, sizeof *cuts, compare_cuts);
  s->begin = cuts[m->rank];
  s->end = cuts[m->rank + 1];
  free(cuts);
}

static bool crosses_ranks(const group_row *row, const call *c) {
  int rank = row->cutting == CUT_LIST ? 0 : c->arrays[IN].shape.rank;
  if (row->cutting == WHOLE_OUTPUTS_OVER_AXES) return reduces_axis(c, rank, 0);
  return row->cutting == CUT_LIST || c->axis % rank == 0;
}

/* A view of what the rank has of the one process's array. */
static array part_of(const party *m, const share *s, int place) {
  const call *c = &s->whole;
  array part = c->arrays[place];
  bool is_whole = s->row->cutting != CUT_OUTPUTS && is_output(c, place) && crosses_ranks(s->row, c);
  if (is_whole || s->row->cutting == CUT_LIST) return part;
  int64_t begin = s->begin, end = s->end;
  if (part.shape.lengths[0] > c->arrays[IN].shape.lengths[0]) { /* by the initial entry of a scan */
    begin += !(c->flags & SB_REVERSE) && m->rank > 0;
    end += !(c->flags & SB_REVERSE) || m->rank == m->size - 1;
  }
  part.offset += begin * part.strides[0] * bytes_of(part.type);
  part.shape.lengths[0] = end - begin;
  return part;
}

static void copy_elements(const array *to, const array *from) {
  for (int64_t i = 0, count = count_of(&to->shape); i < count; i++) copy_element(to, i, from, i);
}

/* The place of the output that an input is, or -1. */
static int output_like(const call *c, int place) {
  for (int other = 0; !is_output(c, place) && other < c->count && other < MOST_PLACES; other++) {
    if (is_output(c, other) && c->arrays[other].buffer == c->arrays[place].buffer) return other;
  }
  return -1;
}

/* In a layout of the rank's own. An input that is an output stays that. */
static void copy_part(const party *m, share *s, int place, int own_place, dice *d, const layout_plan *plan) {
  array part = part_of(m, s, place);
  int twin = output_like(&s->whole, place);
  bool written = is_output(&s->whole, place);
  array *own =
      put_array(&s->own, own_place,
                twin < 0 ? draw_array(d, plan, part.type, part.shape, true) : share_array(&s->own.arrays[twin]));
  if (!written) copy_elements(own, &part);
  if (part.map) add_map(own, part.map->given.function, part.map->given.dtype);
}

static void copy_parts(const party *m, share *s, dice *d) {
  const call *c = &s->whole;
  layout_plan plan = draw_layout_plan(d);
  for (int inputs = 0; inputs < 2; inputs++) {
    for (int place = 0; place < c->count; place++) {
      if (!has_array(c, place) || is_output(c, place) == inputs) continue;
      bool is_listed = inputs && s->row->cutting == CUT_LIST;
      if (is_listed && (place - IN < s->begin || place - IN >= s->end)) continue;
      copy_part(m, s, place, is_listed ? place - (int)s->begin : place, d, &plan);
    }
  }
}

share take_share(const party *m, const group_row *row, call whole, dice *d) {
  share s = {row, whole, whole};
  s.own.count = 0;
  s.own.arrays = NULL;
  draw_cuts(m, d, row->cutting == CUT_LIST ? whole.count - IN : whole.arrays[IN].shape.lengths[0], &s);
  dice own = dice_of(roll(d), (uint64_t)m->rank);
  copy_parts(m, &s, &own);
  upload_call(m->ctx, &s.own);
  return s;
}

sb_status issue_share(const party *m, const share *s) {
  sb_tensor *tensors = zeroed((size_t)s->own.count + 1, sizeof *tensors);
  for (int i = 0; i < s->own.count; i++) tensors[i] = tensor_of(&s->own.arrays[i]);
  sb_status status = s->row->issue(m, &s->own, tensors);
  free(tensors);
  return status;
}

bool verify_share(const party *m, share *s) {
  upload_call(m->cpu, &s->whole);
  CHECK_OK(issue_call(m->cpu, &s->whole));
  for (int place = 0; place < s->whole.count; place++) {
    if (!has_array(&s->whole, place) || !is_output(&s->whole, place)) continue;
    buffer *b = s->whole.arrays[place].buffer;
    CHECK_OK(sb_download(m->cpu, b->host, b->device, b->size));
    array part = part_of(m, s, place);
    copy_elements(&s->own.arrays[place], &part);
  }
  if (verify_buffers(&s->own)) return true;
  printf("  that is rank %d of %d, with [%" PRId64 ", %" PRId64 ") of\n", m->rank, m->size, s->begin, s->end);
  print_call(&s->whole);
  return false;
}

void free_share(share *s) {
  s->own.edges = NULL;
  free_call(&s->own);
  free_call(&s->whole);
}

static void add_some_maps(dice *d, const call *c) {
  for (int place = IN; place < c->count; place++) {
    array *a = &c->arrays[place];
    bool can_negate = has_array(c, place) && a->type > SB_BOOL && a->type <= SB_C128;
    if (can_negate && !is_output(c, place) && output_like(c, place) < 0 && one_in(d, 3)) {
      add_map(a, SB_MAP_NEGATE, a->type);
    }
  }
}

/* With an axis to cut and no lengths, and mostly of a kind in which the ranks need each other. */
static call draw_whole(dice *d, const group_row *row, const family *f, int size_bits) {
  for (bool may_be_local = one_in(d, 4);;) {
    int64_t elements = (int64_t)1 << between(d, size_bits / 2, size_bits);
    call c = draw_call(d, f, elements);
    for (int place = 0; place < c.count; place++) share_length(&c.arrays[place], NULL);
    bool has_axis = row->cutting == CUT_LIST || c.arrays[IN].shape.rank;
    if (has_axis && (may_be_local || crosses_ranks(row, &c))) return c;
    free_call(&c);
  }
}

static void run_case(const party *m, const group_row *row, const case_budget *b, int turn) {
  uint64_t stream = (uint64_t)row->operation << 32;
  dice kin = dice_of(b->seed, stream + (uint64_t)(turn / b->family)), d = dice_of(~b->seed, stream + (uint64_t)turn);
  family f = turn < b->family ? usual_family(row->operation) : draw_family(&kin, row->operation);
  call whole = draw_whole(&d, row, &f, b->size_bits);
  if (b->has_maps && one_in(&d, 3)) add_some_maps(&d, &whole);
  share s = take_share(m, row, whole, &d);
  sb_status status = issue_share(m, &s);
  if (status != SB_OK) print_call(&s.own);
  if (status != SB_OK || !verify_share(m, &s)) {
    STOP("case %d of %s with seed %" PRIu64 " failed on rank %d of %d: %s", turn, operation_name(row->operation),
         b->seed, m->rank, m->size, status == SB_OK ? "the bits differ" : sb_last_error());
  }
  free_share(&s);
}

void run_random_cases(const party *m, const case_budget *budget) {
  for (int r = 0; r < group_row_count; r++) {
    for (int turn = 0; turn < budget->cases; turn++) run_case(m, &group_rows[r], budget, turn);
  }
}
