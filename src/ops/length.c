#include "ops/length.h"

sb_status check_length(const int64_t *length, view *v) {
  if (!v->rank) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has a length, but has rank 0 and so no axis to cut; set it to NULL", v->name);
  }
  if ((uintptr_t)length % sizeof *length) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has its length at %p, but an i64 must be aligned to 8 bytes", v->name,
                (const void *)length);
  }
  v->length = length;
  return SB_OK;
}

sb_status check_input_with_length(const char *name, const sb_tensor *tensor, view *checked) {
  sb_tensor whole = *tensor;
  whole.length = NULL;
  TRY(check_input(name, &whole, checked));
  return check_length(tensor->length, checked);
}

sb_status check_output_with_length(const char *name, const sb_tensor *tensor, view *checked) {
  sb_tensor whole = *tensor;
  whole.length = NULL;
  TRY(check_output(name, &whole, checked));
  return check_length(tensor->length, checked);
}

sb_status refuse_output_length(const view *out, const char *allowed) {
  return FAIL(SB_ERROR_ARGUMENT, "%s has a length, but an output's must be NULL or the same pointer as %s", out->name,
              allowed);
}
