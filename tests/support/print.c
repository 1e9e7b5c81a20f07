/* A call on the screen. */
#include <inttypes.h>
#include <stdio.h>

#include "core/dtype.h"
#include "operations/definition.h"
#include "reference/functions.h"
#include "support/functions.h"
#include "support/operators.h"

static const char *const mode_names[] = {"ERROR", "ZERO", "CLAMP", "WRAP"};

static void print_tuple(const char *name, const int64_t *values, int count) {
  printf(" %s (", name);
  for (int i = 0; i < count; i++) printf("%s%" PRId64, i ? ", " : "", values[i]);
  printf(")");
}

static void print_maps(const call *c, const map *m, int indent);

/* Those of the first `places` that have its buffer are named. */
static void print_layout(const call *c, const array *a, int places, int indent) {
  printf("%s", dtype_text(a->type).text);
  print_tuple("shape", a->shape.lengths, a->shape.rank);
  print_tuple(a->omits_strides ? "strides NULL for" : "strides", a->strides, a->shape.rank);
  if (a->buffer) printf(" at byte %" PRId64 " of %zu", a->offset, a->buffer->size);
  if (!a->buffer) printf(" with no data");
  if (a->length) printf(", length %" PRId64, counted(a, INT64_MAX));
  for (int other = 0; other < places; other++) {
    if (a->buffer && a->buffer == c->arrays[other].buffer) printf(", in the buffer of array %d", other);
  }
  putchar('\n');
  print_maps(c, a->map, indent + 2);
}

static void print_maps(const call *c, const map *m, int indent) {
  if (!m) return;
  print_maps(c, m->first, indent);
  const sb_map *given = &m->given;
  printf("%*sthen %s, as %s", indent, "", map_name(given->function), dtype_text(given->dtype).text);
  if (given->function == SB_MAP_ROWS) printf(" SB_INDEX_%s", mode_names[given->mode]);
  putchar('\n');
  for (int k = 0; k < MOST_OPERANDS; k++) {
    if (!m->operands[k].type && k >= operands_of(given->function)) break;
    printf("%*s  %c: ", indent, "", 'a' + k);
    if (m->operands[k].type) {
      print_layout(c, &m->operands[k], c->count, indent + 2);
    } else {
      printf("the integer %" PRId64 " or the real %.17g\n", given->parameters.integers[k], given->parameters.reals[k]);
    }
  }
}

static void print_array(const call *c, int place) {
  const char *name = place < MOST_PLACES ? definitions[c->operation]->names[place] : NULL;
  printf("  array %d, %s: ", place, name ? name : "another");
  print_layout(c, &c->arrays[place], place, 2);
}

static void print_flags(uint32_t flags) {
  static const char *const names[] = {"EXCLUSIVE",  "REVERSE",  "INCLUDE_INITIAL", "CLAMP",
                                      "DESCENDING", "SMALLEST", "BY_APPEARANCE",   "UNIQUE_INDICES"};
  for (int bit = 0; bit < (int)(sizeof names / sizeof *names); bit++) {
    if (flags >> bit & 1) printf(" SB_%s", names[bit]);
  }
  if (flags >> 16) printf(" SB_KEY_BITS(%d, %d)", (int)(flags >> 16 & 255), (int)(flags >> 24));
}

void print_call(const call *c) {
  printf("  %s", function_names[c->operation]);
  if (c->op) printf(" %s", operator_name(c->op));
  if (c->axis) printf(" axis %d", c->axis);
  if (c->batch_dims) printf(" batch_dims %d", c->batch_dims);
  if (c->mode) printf(" SB_INDEX_%s", mode_names[c->mode]);
  if (c->column_count) printf(" column_count %" PRId64, c->column_count);
  print_flags(c->flags);
  if (c->side == SB_SIDE_RIGHT) printf(" SB_SIDE_RIGHT");
  if (c->low != c->high) printf(" from %.17g to %.17g", c->low, c->high);
  if (c->axis_count < 0) printf(" all axes");
  for (int i = 0; i < c->axis_count; i++) printf("%s %d", i ? "," : " axes", c->axes[i]);
  putchar('\n');
  for (int i = 0; i < c->count; i++) {
    if (has_array(c, i)) print_array(c, i);
  }
}
