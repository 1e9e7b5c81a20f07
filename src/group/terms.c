#include "group/terms.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/definitions.h"
#include "ops/arguments.h"

void add_operator_term(group_call *g, sb_op op) {
  static const char *const names[] = {
      [SB_SUM] = "sum", [SB_PROD] = "prod", [SB_MIN] = "min", [SB_MAX] = "max",
      [SB_AND] = "and", [SB_OR] = "or",     [SB_XOR] = "xor", [SB_LOGSUMEXP] = "logsumexp"};
  const defined_operator *defined = find_operator(op);
  if (!defined) {
    add_term(g, "the operator", "%s", names[op]);
    return;
  }
  phrase words;
  snprintf(words.text, sizeof words.text, "%.128s with the hash %016" PRIx64, defined->name, defined->hash);
  add_keyed_term(g, "the operator", &defined->hash, sizeof defined->hash, words.text);
}

sb_status add_axes_term(group_call *g, const view *in, const int *axes, int count, axis_set *along) {
  TRY(check_axes(in, axes, count, along));
  int64_t rising[MAX_RANK];
  int found = 0;
  for (int a = 0; a < in->rank; a++) {
    if (*along >> a & 1) rising[found++] = a;
  }
  add_shape_term(g, "the axes", rising, found);
  return SB_OK;
}
