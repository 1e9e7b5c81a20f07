/* What the partials of one whole have in common, and the subtrees of their ranges. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "ops/partial.h"
#include "ops/reduce.h"
#include "ops/types.h"

int list_subtrees(const partial_kind *kind, int64_t begin, int64_t end, subtree list[MOST_SUBTREES]) {
  int count = 0;
  for (int64_t first = begin * kind->width, last = end * kind->width, length; first < last; first += length, count++) {
    length = kind->any_order ? last - first : (int64_t)1 << (bit_length(last - first) - 1);
    if (first && !kind->any_order) length = lesser(length, first & -first);
    if (list) list[count] = (subtree){first, length};
  }
  return count;
}

sb_status check_position(const partial_kind *kind, int64_t position, int64_t entries) {
  if (position < 0) return FAIL(SB_ERROR_ARGUMENT, "position is %" PRId64 ", but cannot be negative", position);
  int64_t end = 0;
  if (!__builtin_add_overflow(position, entries, &end) && !__builtin_mul_overflow(end, kind->width, &end)) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT,
              "position is %" PRId64 ", and with %" PRId64
              " more entries a line overflows the limit of 2^63 - 1 elements",
              position, entries);
}

/* False if the product of these axes' lengths, in bytes of `size`, is more than a tensor may have. */
static bool multiply_axes(const partial_kind *kind, axis_set axes, int64_t size, int64_t *product) {
  bool empty = false, overflows = false;
  for (*product = 1; axes; axes &= axes - 1) {
    empty |= !kind->shape[lowest_bit(axes)];
    overflows |= __builtin_mul_overflow(*product, kind->shape[lowest_bit(axes)], product);
  }
  return empty || (!overflows && !__builtin_mul_overflow(*product, size, &size) && size <= LARGEST_TENSOR);
}

sb_status complete_kind(partial_kind *kind) {
  kind->value_type = ACCUMULATOR_OF(kind->type);
  kind->any_order = kind->op && is_exact(kind->op, kind->type);
  if (!multiply_axes(kind, all_axes(kind->rank) & ~kind->along, dtype_size(kind->value_type), &kind->lines) ||
      !multiply_axes(kind, kind->along & (kind->along - 1), 1, &kind->width)) {
    return FAIL(SB_ERROR_ARGUMENT, "the whole has shape %s, whose size overflows the limit of 2^60 bytes",
                whole_shape_text(kind).text);
  }
  kind->row_bytes = kind->lines * dtype_size(kind->value_type);
  return SB_OK;
}

sb_status describe_partials(const view *in, axis_set along, sb_dtype type, sb_op op, bool reversed,
                            partial_kind *kind) {
  kind->op = op;
  kind->op_hash = op < FIRST_DEFINED ? 0 : find_operator(op)->hash;
  kind->type = type;
  kind->reversed = reversed;
  kind->rank = in->rank;
  kind->along = along;
  for (int a = 0; a < in->rank; a++) kind->shape[a] = a == cut_axis_of(kind) ? 0 : in->shape[a];
  return complete_kind(kind);
}

sb_status view_row(const partial_kind *kind, char *data, view *row) {
  for (int a = 0; a < kind->rank; a++) row->cut_shape[a] = kind->along >> a & 1 ? 1 : kind->shape[a];
  return check_input("a partial", &(sb_tensor){data, kind->value_type, kind->rank, row->cut_shape}, row);
}

/* ---- messages ---- */

phrase operator_text(const partial_kind *kind) {
  const defined_operator *defined = find_operator(kind->op);
  phrase words;
  if (kind->op && !defined) {
    snprintf(words.text, sizeof words.text, "the operator %s", built_in_operator_name(kind->op));
  } else {
    snprintf(words.text, sizeof words.text, "the user's operator %.64s%s%016" PRIx64, defined ? defined->name : "",
             defined ? " with the hash " : "with the hash ", kind->op_hash);
  }
  return words;
}

phrase whole_shape_text(const partial_kind *kind) {
  phrase tuple = tuple_text(kind->shape, kind->rank);
  char *entry = tuple.text + 1;
  for (int a = 0; entry && a < cut_axis_of(kind); a++) {
    entry = strchr(entry, ' ');
    if (entry) entry++;
  }
  if (entry && *entry == '0') *entry = 'n';
  return tuple;
}

static phrase axes_text(const partial_kind *kind) {
  int64_t axes[MAX_RANK];
  return tuple_text(axes, list_axes(kind->along, axes));
}

sb_status check_partial_kind(const partial_view *p, const partial_kind *kind, const char *other) {
  const partial_kind *own = &p->kind;
  bool both_users = (!own->op || own->op >= FIRST_DEFINED) && (!kind->op || kind->op >= FIRST_DEFINED);
  if (both_users ? own->op_hash != kind->op_hash : own->op != kind->op) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has %s, but %s has %s", p->name, operator_text(own).text, other,
                operator_text(kind).text);
  }
  if (own->type != kind->type) {
    return FAIL(SB_ERROR_TYPE, "%s has a result of type %s, but %s has one of type %s", p->name,
                dtype_text(own->type).text, other, dtype_text(kind->type).text);
  }
  if (own->reversed != kind->reversed) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has SB_REVERSE, but %s has not; all need one direction",
                own->reversed ? p->name : other, own->reversed ? other : p->name);
  }
  bool same = own->rank == kind->rank && own->along == kind->along;
  for (int a = 0; same && a < own->rank; a++) same = own->shape[a] == kind->shape[a];
  if (same) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "%s has axes %s of shape %s, but %s has axes %s of shape %s", p->name,
              axes_text(own).text, whole_shape_text(own).text, other, axes_text(kind).text,
              whole_shape_text(kind).text);
}
