/* Your own maps and operators, written once for the CPU and for GPUs. docs/maps.md is the manual.

     SB_STRUCT(affine, float a, b;)
     SB_OPERATOR(compose, affine, affine both = {left.a * right.a, right.a * left.b + right.b}; return both;)
     SB_MAP(pair, affine, (float, float), affine step = {x, a}; return step;)

     sb_define_operator(&op, &compose, &(affine){1, 0});
     sb_define_map(&function, &pair);

   The macros compile a body for the CPU and keep its text for a GPU. They fill in the structs below, which a binding
   for another language can also do. */
#ifndef SAMEBITS_DEFINE_H
#define SAMEBITS_DEFINE_H

#include "samebits.h"
#include "samebits/body.h"

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* A type is one word: bool, int8_t to uint64_t, int, unsigned, float, double, sb_c64 or sb_c128 (which have the fields
   `re` and `im`), or the name of an SB_STRUCT. The macros stand outside functions, and take no semicolon. */

/* Defines a struct of up to 32 bytes, whose fields are of the built-in types above, or arrays of them. */
#define SB_STRUCT(name, ...)                            \
  typedef struct {                                      \
    __VA_ARGS__                                         \
  } name;                                               \
  enum { sb_dtype_##name##_ = SB_BYTES(sizeof(name)) }; \
  static const char sb_fields_##name##_[] __attribute__((unused)) = #__VA_ARGS__;

/* Defines `name`, a static sb_operator_definition. */
#define SB_OPERATOR(name, type, ...)                                                                          \
  SB_OPERATOR_BEGIN_(name, type)                                                                              \
  __VA_ARGS__ SB_OPERATOR_END_(name, type) static const sb_operator_definition name __attribute__((unused)) = \
      SB_OPERATOR_DEFINITION_(name, type, #__VA_ARGS__, __FILE__, __LINE__);

/* Defines `name`, a static sb_map_definition. `types` is a list in parentheses: of x, then of up to three operands. */
#define SB_MAP(name, result, types, ...)                                                                     \
  SB_MAP_BEGIN_(name, result, types)                                                                         \
  __VA_ARGS__ SB_MAP_END_(name, result, types) static const sb_map_definition name __attribute__((unused)) = \
      SB_MAP_DEFINITION_(name, result, types, #__VA_ARGS__, __FILE__, __LINE__);

/* A built-in type other than f16 and bf16, or a struct of up to 32 bytes. */
typedef struct sb_type {
  sb_dtype dtype;     /* SB_BYTES(size) for a struct, and 0 for an argument that a map does not take */
  const char *name;   /* of a struct, in the body */
  const char *fields; /* of a struct: numbers and arrays of them, as in "float a, b; int32_t n[2];" */
} sb_type;

/* The body of a C function, and where it stands, for the compiler's messages. */
typedef struct sb_text {
  const char *name, *body, *file;
  int32_t line;
  float (*probe)(float, float, float); /* a * b + c, compiled as the loop was: shows whether the compiler fused them */
} sb_text;

/* The body sees `left` and `right`. */
typedef struct sb_operator_definition {
  sb_text text;
  sb_type type;

  /* out[i] = body(left[i * left_step], right[i * right_step]) for rising i, on aligned arrays. `out` may be an input
     whose step is 1. NULL if the operator is for GPUs alone. */
  void (*loop)(void *out, const void *left, int64_t left_step, const void *right, int64_t right_step, int64_t count);
  uint64_t reserved[2]; /* zero */
} sb_operator_definition;

/* The body sees the element `x`, the operands `a`, `b` and `c`, an int64_t `position`, and `parameters`. */
typedef struct sb_map_definition {
  sb_text text;
  sb_type result, arguments[4];

  /* Over dense, aligned arrays, which `out` does not overlap. NULL if the map is for GPUs alone. */
  void (*loop)(void *out, const void *const *arguments, const int64_t *positions, const sb_parameters *parameters,
               int64_t count);
  uint64_t reserved[2]; /* zero */
} sb_map_definition;

/* Both copy what they are given, and their results serve every context until the process ends. The same definition
   gives the same result again. `identity` is one element, the result of combining none. */
sb_status sb_define_operator(sb_op *op, const sb_operator_definition *definition, const void *identity);
sb_status sb_define_map(sb_function *function, const sb_map_definition *definition);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
