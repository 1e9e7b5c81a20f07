#include "fuzz/operands.h"

#include <stdlib.h>

#include "operations/definition.h"
#include "support/functions.h"

enum { MOST_BYTES = 1 << 15, MOST_ELEMENTS = 1 << 12 };

int64_t take_number(reader *r) {
  int code = take_byte(r);
  if (code < 160) return code % 20 - 4;
  if (code < 192) return take_byte(r);
  uint64_t near = ((uint64_t)1 << code % 64) + (uint64_t)(take_byte(r) % 4) - 2;
  return (int64_t)(take_byte(r) % 4 == 3 ? -near : near);
}

static sb_dtype take_type(reader *r) {
  int code = take_byte(r);
  return code < 204 ? code % 17 : code < 248 ? SB_BYTES(code - 204) : (sb_dtype)take_number(r);
}

void begin_operands(operands *all, operation o, int64_t rows) {
  memset(all, 0, sizeof *all);
  for (int place = 0; place < OPERANDS; place++) {
    static const example_array spare = {SB_F32, {6}};
    const example_array *e = place < MOST_PLACES ? &definitions[o]->example[place] : &spare;
    operand *p = &all->at[place];
    p->tensor = (sb_tensor){.dtype = e->type, .shape = p->shape};
    for (const int64_t *n = e->lengths; *n; n++) p->shape[p->tensor.rank++] = *n < ANY_ROWS ? *n : *n - ANY_ROWS + rows;
  }
  for (int m = 0; m < MAPS; m++) all->maps[m] = (sb_map){SB_MAP_ADD, SB_F32};
}

/* ---- edits ---- */

static int axes_of(const operand *p) { return p->tensor.rank < 0 || p->tensor.rank > 64 ? 0 : p->tensor.rank; }

static void spell_out_strides(operand *p) {
  uint64_t stride = 1;
  for (int a = axes_of(p); !p->tensor.strides && a--; stride *= (uint64_t)p->shape[a]) p->strides[a] = (int64_t)stride;
  p->tensor.strides = p->strides;
}

static void insert_axis(operand *p, int axis, int64_t length) {
  int rank = axes_of(p);
  if (axis > rank) axis = rank;
  memmove(p->shape + axis + 1, p->shape + axis, (size_t)(rank - axis) * sizeof length);
  p->shape[axis] = length;
  p->tensor.rank = rank + 1;
}

/* These keep the tensors in step, and so get past the checks that compare them. */
static void edit_all(operands *all, reader *r) {
  const operand *model = &all->at[take_byte(r) % OPERANDS];
  int how = take_byte(r), axis = how / 4 % 4;
  int64_t old_length = model->shape[axis], length = take_number(r);
  sb_dtype old_type = model->tensor.dtype, type = take_type(r);
  for (operand *p = all->at; p < all->at + OPERANDS; p++) {
    for (int a = 0; how % 4 < 2 && a < axes_of(p); a++) {
      uint64_t beyond = (uint64_t)p->shape[a] - (uint64_t)old_length; /* offsets have one more */
      if (beyond <= (uint64_t)(how % 2)) p->shape[a] = (int64_t)((uint64_t)length + beyond);
    }
    if (how % 4 == 2 && p->tensor.dtype == old_type) p->tensor.dtype = type;
    if (how % 4 == 3 && axes_of(p) > 1) insert_axis(p, axis, length);
  }
}

static void edit_map(operands *all, sb_map *m, reader *r) {
  int how = take_byte(r) % 8, which = take_byte(r);
  switch (how) {
    case 0: m->function = which < 192 ? which % 32 : own_function(which % OWN_FUNCTIONS); break;
    case 1: m->dtype = take_type(r); break;
    case 2: m->operands[which % 3] = which < 240 ? &all->at[which / 3 % OPERANDS].tensor : NULL; break;
    case 3: m->first = which < 240 ? &all->maps[which % MAPS] : NULL; break;
    case 4: m->mode = (sb_index_mode)(which % 5); break;
    case 5: m->parameters.integers[which % 4] = take_number(r); break;
    case 6: m->parameters.reals[which % 4] = (double)take_number(r); break;
    default: m->reserved[which % 2] = which > 250;
  }
}

void edit_operands(operands *all, reader *r) {
  int how = take_byte(r) % 20, which = take_byte(r), place = which % OPERANDS, axis = which / OPERANDS % 4;
  operand *p = &all->at[place];
  switch (how) {
    case 0: p->tensor.dtype = take_type(r); break;
    case 1: p->tensor.rank = (int32_t)take_number(r); break;
    case 2: p->shape[axis] = take_number(r); break;
    case 3: insert_axis(p, axis, take_number(r)); break;
    case 4:
    case 5: spell_out_strides(p), p->strides[axis] = take_number(r); break;
    case 6: p->length = take_number(r), p->tensor.length = &p->length; break;
    case 7: p->content = take_byte(r); break;
    case 8: p->host = place ? 1 + take_byte(r) % place : 0, p->offset_in_host = take_number(r) % 64; break;
    case 9:
      if (axis == 0) p->misalignment = take_byte(r) % 16;
      if (axis == 1) p->lacks_data = true;
      if (axis == 2) p->tensor.shape = NULL;
      if (axis == 3) p->tensor.reserved[which % 2] = 1;
      break;
    case 10:
    case 11: p->tensor.map = &all->maps[axis % MAPS]; break;
    case 12:
    case 13:
    case 14: edit_map(all, &all->maps[which % MAPS], r); break;
    default: edit_all(all, r);
  }
}

/* ---- memory ---- */

static size_t element_bytes(sb_dtype type) {
  bool is_type = (type >= SB_BOOL && type <= SB_C128) || (type > SB_BYTES(0) && type <= SB_BYTES(65535));
  return is_type ? (size_t)bytes_of(type) : 1;
}

/* The bytes below and from the first element. In doubles, which cannot overflow into something small. */
static bool measure(const operand *p, size_t *below, size_t *above) {
  double low = 0, high = 1, count = 1, size = (double)element_bytes(p->tensor.dtype);
  bool is_empty = false;
  for (int a = axes_of(p); a--;) {
    double length = p->shape[a] > 0 ? (double)p->shape[a] : 1;
    double reach = (length - 1) * (p->tensor.strides ? (double)p->strides[a] : count);
    *(reach < 0 ? &low : &high) += reach;
    count *= length;
    is_empty |= p->shape[a] <= 0;
  }
  bool fits = count <= MOST_ELEMENTS && (high - low) * size <= MOST_BYTES;
  *below = fits && !is_empty ? (size_t)(-low * size) : 0;
  *above = fits && !is_empty ? (size_t)(high * size) : 0;
  return fits;
}

/* Rising numbers, which serve as offsets; small ones, which serve as indices; or junk. */
static void fill(const operand *p, uint8_t *data, size_t bytes) {
  size_t size = element_bytes(p->tensor.dtype);
  dice d = {(uint64_t)p->content};
  fill_with_junk(&d, data, bytes);
  for (size_t i = 0; p->content % 4 != 3 && size <= sizeof(int64_t) && i < bytes / size; i++) {
    int64_t value =
        p->content % 4 ? between(&d, p->content % 4 == 2 ? -1 : 0, p->content / 4) : (int64_t)i / (1 + p->content);
    memcpy(data + i * size, &value, size);
  }
}

static bool borrow(operand *p, operand *host, size_t below, size_t above) {
  size_t start = (size_t)p->offset_in_host;
  if (!host->block || start > host->bytes || below + above > host->bytes - start) return false;
  p->tensor.data = host->block + start + below;
  return host->is_lent = true;
}

bool give_memory(operands *all) {
  bool all_fit = true;
  for (operand *p = all->at; p < all->at + OPERANDS; p++) {
    size_t below = 0, above = 0;
    all_fit &= measure(p, &below, &above);
    if (p->lacks_data || (p->host && borrow(p, &all->at[p->host - 1], below, above))) continue;
    p->bytes = (size_t)p->misalignment + below + above;
    p->block = zeroed(p->bytes, 1);
    fill(p, p->block + p->misalignment, below + above);
    p->before = exact_copy(p->block, p->bytes);
    p->tensor.data = p->block + p->misalignment + below;
  }
  return all_fit;
}

bool is_unchanged(const operand *o) { return !o->block || memcmp(o->block, o->before, o->bytes) == 0; }

void free_operands(operands *all) {
  for (operand *p = all->at; p < all->at + OPERANDS; p++) {
    free(p->block);
    free(p->before);
  }
}
