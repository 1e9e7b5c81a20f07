/* The operators and maps that users have defined. They never change, and last as long as the process. */
#ifndef SB_CORE_DEFINITIONS_H
#define SB_CORE_DEFINITIONS_H

#include "core/dtype.h"
#include "element/struct.h"
#include "samebits/define.h"

enum { LARGEST_STRUCT = 4 * STRUCT_WORDS };

/* For a GPU's compiler: `text` goes after defined_prelude() and before all of a kernel's own, and defines one function,
   `symbol`. Both depend on the definition alone, and a text may be given twice. Pointers are to words of 32 bits:

     an operator:  void symbol(unsigned *out, const unsigned *left, const unsigned *right)
     a map:        void symbol(unsigned *out, const unsigned *x, const unsigned *a, const unsigned *b,
                               const unsigned *c, long long position, const void *parameters) */
typedef struct device_text {
  const char *symbol, *text;
} device_text;

const char *defined_prelude(void);

typedef struct defined_operator {
  const char *name;
  sb_dtype type;
  field_masks fields;
  _Alignas(8) u32 identity[STRUCT_WORDS]; /* tidied, and followed by zeros */
  device_text device;
  void (*loop)(void *out, const void *left, int64_t left_step, const void *right, int64_t right_step, int64_t count);
  uint64_t hash; /* see core/operator_hash.h */
} defined_operator;

typedef struct defined_map {
  const char *name;
  sb_dtype result, arguments[4]; /* 0 for those that it does not take, which come last */
  field_masks fields;            /* of the result */
  bool sees_position;            /* if not, the loop's positions may be any memory that can be read */
  device_text device;
  void (*loop)(void *out, const void *const *arguments, const int64_t *positions, const sb_parameters *parameters,
               int64_t count);
} defined_map;

/* NULL for a value that no definition gave, and so for a built-in one. Take no lock. */
const defined_operator *find_operator(sb_op op);
const defined_map *find_map(sb_function function);

/* An operator with this hash, and if possible with a loop; or 0. */
sb_op operator_with_hash(uint64_t hash);

#endif
