#include "core/dtype.h"

#include <stdio.h>

_Static_assert(TYPE_BOOL == SB_BOOL && TYPE_I8 == SB_I8 && TYPE_I16 == SB_I16 && TYPE_I32 == SB_I32 &&
                   TYPE_I64 == SB_I64 && TYPE_U8 == SB_U8 && TYPE_U16 == SB_U16 && TYPE_U32 == SB_U32 &&
                   TYPE_U64 == SB_U64 && TYPE_F16 == SB_F16 && TYPE_BF16 == SB_BF16 && TYPE_F32 == SB_F32 &&
                   TYPE_F64 == SB_F64 && TYPE_C64 == SB_C64 && TYPE_C128 == SB_C128,
               "element/types.h repeats sb_dtype");
_Static_assert(OP_SUM == SB_SUM && OP_PROD == SB_PROD && OP_MIN == SB_MIN && OP_MAX == SB_MAX && OP_AND == SB_AND &&
                   OP_OR == SB_OR && OP_XOR == SB_XOR && OP_LOGSUMEXP == SB_LOGSUMEXP,
               "element/types.h repeats sb_op");
_Static_assert(INDEX_ERROR == SB_INDEX_ERROR && INDEX_ZERO == SB_INDEX_ZERO && INDEX_CLAMP == SB_INDEX_CLAMP &&
                   INDEX_WRAP == SB_INDEX_WRAP,
               "element/types.h repeats sb_index_mode");

phrase dtype_text(sb_dtype type) {
  static const char *const names[] = {"bool", "i8",  "i16",  "i32", "i64", "u8",  "u16", "u32",
                                      "u64",  "f16", "bf16", "f32", "f64", "c64", "c128"};
  phrase name;
  if (is_number(type)) {
    snprintf(name.text, sizeof name.text, "%s", names[type - SB_BOOL]);
  } else {
    snprintf(name.text, sizeof name.text, "SB_BYTES(%d)", (int)dtype_size(type));
  }
  return name;
}
