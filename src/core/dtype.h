/* Element types as the interface names them, opaque ones included. */
#ifndef SB_CORE_DTYPE_H
#define SB_CORE_DTYPE_H

#include "core/error.h"
#include "element/types.h"

enum { LARGEST_OPAQUE = 65535, LARGEST_NUMBER = 16 }; /* bytes */

static inline bool is_number(sb_dtype type) { return type >= SB_BOOL && type <= SB_C128; }
static inline bool is_opaque(sb_dtype type) { return type > SB_BYTES(0) && type <= SB_BYTES(LARGEST_OPAQUE); }

static inline int64_t dtype_size(sb_dtype type) {
#define SIZES_FROM(t) SIZE_OF(t), SIZE_OF((t) + 1), SIZE_OF((t) + 2), SIZE_OF((t) + 3)
  static const uint8_t sizes[] = {SIZES_FROM(0), SIZES_FROM(4), SIZES_FROM(8), SIZES_FROM(12)};
#undef SIZES_FROM
  return is_number(type) ? sizes[type] : type - SB_BYTES(0);
}

static inline int64_t dtype_alignment(sb_dtype type) { return is_number(type) ? SIZE_OF(type) >> IS_COMPLEX(type) : 1; }

/* "f32", "SB_BYTES(12)". */
phrase dtype_text(sb_dtype type);

#endif
