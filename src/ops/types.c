#include "ops/types.h"

#include <inttypes.h>

#include "core/definitions.h"

static sb_status refuse_pair(const view *out, const view *in, const char *reason) {
  return FAIL(SB_ERROR_TYPE, "%s has type %s and %s has type %s, but %s", in->name, dtype_text(in->type).text,
              out->name, dtype_text(out->type).text, reason);
}

sb_status check_conversion(const view *out, const view *in) {
  if (out->type == in->type) return SB_OK;
  if (is_opaque(out->type) || is_opaque(in->type)) return refuse_pair(out, in, "opaque elements are never converted");
  if (IS_COMPLEX(in->type) && !IS_COMPLEX(out->type)) return refuse_pair(out, in, "complex converts only to complex");
  return SB_OK;
}

static sb_status check_accumulation(const view *out, const view *in) {
  if (IS_FLOAT(in->type) && IS_INTEGER(out->type)) {
    return refuse_pair(out, in, "only sb_copy (astype in Python) converts a float to an integer");
  }
  return check_conversion(out, in);
}

static sb_status refuse_output(const view *out, const char *op, const char *needed) {
  return FAIL(SB_ERROR_TYPE, "%s has type %s, but %s needs %s", out->name, dtype_text(out->type).text, op, needed);
}

sb_status check_combination(const view *out, const view *in, sb_op op) {
  if (is_opaque(out->type) || is_opaque(in->type)) {
    return refuse_pair(out, in, "opaque elements cannot be combined by a built-in operator");
  }
  TRY(check_accumulation(out, in));
  if (op >= SB_AND && op <= SB_XOR && !IS_INTEGER(out->type) && out->type != SB_BOOL) {
    return refuse_output(out, op == SB_AND ? "and" : op == SB_OR ? "or" : "xor", "integers or bools");
  }
  if (op == SB_LOGSUMEXP && !IS_FLOAT(out->type)) return refuse_output(out, "logsumexp", "floats");
  return op == SB_MIN || op == SB_MAX ? check_ordered(out, op == SB_MIN ? "min" : "max") : SB_OK;
}

static sb_status check_defined(const sb_context *ctx, const view *out, const view *in, const defined_operator *op) {
  if (ACCUMULATOR_OF(out->type) != op->type) {
    return refuse_output(out, op->name, op->type == SB_F32 ? "f32, f16 or bf16" : dtype_text(op->type).text);
  }
  TRY(check_accumulation(out, in));
  if (op->loop || !runs_on_host(ctx)) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "the operator %s was defined with no loop, so it runs only on GPUs", op->name);
}

sb_status check_operator(const sb_context *ctx, const view *out, const view *in, sb_op op) {
  if (op >= SB_SUM && op <= SB_LOGSUMEXP && op != SB_ASSIGN) return check_combination(out, in, op);
  const defined_operator *defined = find_operator(op);
  if (defined) return check_defined(ctx, out, in, defined);
  return FAIL(SB_ERROR_ARGUMENT,
              "op is %d, but must be SB_SUM, SB_PROD, SB_MIN, SB_MAX, SB_AND, SB_OR, SB_XOR, SB_LOGSUMEXP, one from "
              "sb_define_operator, or for sb_scatter SB_ASSIGN",
              op);
}

sb_status check_ordered(const view *v, const char *purpose) {
  if (is_number(v->type) && !IS_COMPLEX(v->type)) return SB_OK;
  return FAIL(SB_ERROR_TYPE, "%s has type %s, but %s needs a real type: complex and opaque elements have no order",
              v->name, dtype_text(v->type).text, purpose);
}

sb_status check_index_range(const view *v, int64_t most, const char *what) {
  TRY(check_index_type(v));
  if (v->type == SB_I64 || most <= INT32_MAX) return SB_OK;
  return FAIL(SB_ERROR_TYPE, "%s has type i32, but %s up to %" PRId64 " need i64", v->name, what, most);
}

sb_status check_integers(const view *v) {
  if (IS_INTEGER(v->type) || v->type == SB_BOOL) return SB_OK;
  return FAIL(SB_ERROR_TYPE, "%s has type %s, but must hold integers or bools", v->name, dtype_text(v->type).text);
}

sb_status check_number(const view *v) {
  if (is_number(v->type)) return SB_OK;
  return FAIL(SB_ERROR_TYPE, "%s has type %s, but opaque elements cannot be compared", v->name,
              dtype_text(v->type).text);
}

const char *built_in_operator_name(sb_op op) {
  static const char *const names[] = {
      [SB_SUM] = "sum", [SB_PROD] = "prod", [SB_MIN] = "min", [SB_MAX] = "max",
      [SB_AND] = "and", [SB_OR] = "or",     [SB_XOR] = "xor", [SB_LOGSUMEXP] = "logsumexp"};
  return names[op];
}
