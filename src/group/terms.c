#include "group/terms.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/definitions.h"
#include "ops/arguments.h"
#include "ops/types.h"

void add_operator_term(group_call *g, sb_op op) {
  const defined_operator *defined = find_operator(op);
  if (!defined) {
    add_term(g, "the operator", "%s", built_in_operator_name(op));
    return;
  }
  phrase words;
  snprintf(words.text, sizeof words.text, "%.128s with the hash %016" PRIx64, defined->name, defined->hash);
  add_keyed_term(g, "the operator", &defined->hash, sizeof defined->hash, words.text);
}

sb_status add_axes_term(group_call *g, const view *in, const int *axes, int count, axis_set *along) {
  TRY(check_axes(in, axes, count, along));
  int64_t rising[MAX_RANK];
  add_shape_term(g, "the axes", rising, list_axes(*along, rising));
  return SB_OK;
}
