/* Maps for inputs whose values must keep their meaning: offsets, indices, sorted rows. */
#include <math.h>
#include <stdlib.h>

#include "harness/maps.h"
#include "support/check.h"
#include "support/map.h"

/* Laid out as an output, an array is not broadcast, and so can hold any values. */
static array draw_room(draft *t, sb_dtype type, extents shape) { return draw_array(t->d, &t->plan, type, shape, true); }

static array converted_back(draft *t, const array *wanted) {
  sb_dtype type = wanted->type;
  sb_dtype stored = is_opaque_type(type) ? type : is_complex_type(type) ? SB_C128 : type <= SB_U64 ? SB_I64 : SB_F64;
  array a = draw_room(t, stored, wanted->shape);
  for (int64_t i = count_of(&a.shape) - 1; i >= 0; i--)
    convert_at(stored, element_at(&a, i), type, element_at(wanted, i));
  add_map(&a, SB_MAP_CONVERT, type);
  return a;
}

static array shifted_back(draft *t, const array *wanted) {
  array a = draw_room(t, wanted->type, wanted->shape);
  int64_t shift = between(t->d, 1, 100);
  for (int64_t i = count_of(&a.shape) - 1; i >= 0; i--) {
    long double x = number_at(wanted, i);
    uint64_t bits = (x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x) + (uint64_t)shift;
    convert_at(a.type, element_at(&a, i), SB_U64, &bits);
  }
  add_map(&a, SB_MAP_SUBTRACT, a.type)->given.parameters.integers[0] = shift;
  return a;
}

static array permuted_back(draft *t, const array *wanted, sb_dtype index_type) {
  extents shape = wanted->shape.rank ? wanted->shape : SHAPE(1);
  int64_t rows = shape.lengths[0], width = count_between(&shape, 1, shape.rank);
  array table = draw_room(t, wanted->type, shape), a = draw_room(t, index_type, SHAPE(rows));
  for (int64_t i = 0; i < rows; i++) {
    int64_t other = between(t->d, 0, i);
    copy_element(&a, i, &a, other);
    set_number(&a, other, i);
  }
  for (int64_t i = 0; i < rows * width; i++) {
    copy_element(&table, (int64_t)number_at(&a, i / width) * width + i % width, wanted, i);
  }
  a.shape = wanted->shape;
  a.omits_strides = false;
  map *m = add_map(&a, SB_MAP_ROWS, wanted->type);
  m->given.mode = (sb_index_mode)below(t->d, rows ? 4 : 2);
  m->operands[0] = table;
  return a;
}

/* From no data: offsets that are evenly apart, or indices that go round. */
static array counting(const array *wanted, bool rises, bool divides) {
  int64_t count = count_of(&wanted->shape), steps = count > 1 ? count - 1 : 1;
  int64_t last = count ? (int64_t)fmaxl(0, fminl(number_at(wanted, count - 1), 1 << 24)) : 0;
  array a = dense_array(wanted->type, wanted->shape);
  add_map(&a, SB_MAP_POSITION, divides ? SB_I64 : a.type);
  if (!rises) {
    add_map(&a, SB_MAP_MODULO, a.type)->given.parameters.integers[0] = last + 1;
  } else if (divides) {
    add_map(&a, SB_MAP_MULTIPLY, SB_I64)->given.parameters.integers[0] = last;
    add_map(&a, SB_MAP_DIVIDE, SB_I64)->given.parameters.integers[0] = steps;
    add_map(&a, SB_MAP_CONVERT, a.type);
  } else {
    add_map(&a, SB_MAP_MULTIPLY, a.type)->given.parameters.integers[0] = last / steps;
  }
  return a;
}

array disguised(draft *t, dice *form, const array *wanted, bool exactly, bool rises) {
  int64_t kind = below(form, is_integer_type(wanted->type) ? 6 : 2);
  if (kind == 0 || has_many_axes(&t->call)) return converted_back(t, wanted);
  if (kind == 1) return permuted_back(t, wanted, draw_index_type(form));
  return kind < 4 || exactly ? shifted_back(t, wanted) : counting(wanted, rises, kind == 5);
}
