/* How the macros of samebits/define.h compile a body for the CPU. Include that header, not this one. Names that end in
   an underscore may change. A generated file, whose body keeps its own lines, is made of the same three parts as they:

     SB_OPERATOR_BEGIN_(name, type)
     #line 12 "user.py"
     return left + right;
     SB_OPERATOR_END_(name, type)
     const sb_operator_definition name = SB_OPERATOR_DEFINITION_(name, type, "return left + right;", "user.py", 12);

   The three for a map take `result, (types)` in place of `type`. The second defines sb_loop_NAME_ and sb_probe_NAME_.
 */
#ifndef SAMEBITS_BODY_H
#define SAMEBITS_BODY_H

#include <float.h>
#include <math.h>
#include <stdbool.h>

#include "samebits.h"
#include "samebits/math.h"

typedef struct {
  float re, im;
} sb_c64;

typedef struct {
  double re, im;
} sb_c128;

/* What SB_STRUCT defines for a struct. In C, `bool` may have become `_Bool` on its way here. */
#define SB_NUMBER_(name, dtype)        \
  enum { sb_dtype_##name##_ = dtype }; \
  static const char sb_fields_##name##_[] __attribute__((unused)) = "";
SB_NUMBER_(bool, SB_BOOL)
#ifndef __cplusplus
SB_NUMBER_(_Bool, SB_BOOL)
#endif
SB_NUMBER_(int8_t, SB_I8)
SB_NUMBER_(int16_t, SB_I16)
SB_NUMBER_(int32_t, SB_I32)
SB_NUMBER_(int64_t, SB_I64)
SB_NUMBER_(uint8_t, SB_U8)
SB_NUMBER_(uint16_t, SB_U16)
SB_NUMBER_(uint32_t, SB_U32)
SB_NUMBER_(uint64_t, SB_U64)
SB_NUMBER_(int, SB_I32)
SB_NUMBER_(unsigned, SB_U32)
SB_NUMBER_(float, SB_F32)
SB_NUMBER_(double, SB_F64)
SB_NUMBER_(sb_c64, SB_C64)
SB_NUMBER_(sb_c128, SB_C128)

/* Clang inlines only what it is told to, where GCC obeys the `flatten` of the loop. With the usual calling convention
   it would also keep two floats as one short vector, which it cannot widen. */
#if defined(__clang__) && defined(__x86_64__)
#define SB_PART_ static inline __attribute__((always_inline, regcall))
#elif defined(__clang__)
#define SB_PART_ static inline __attribute__((always_inline))
#else
#define SB_PART_ static inline SB_EXACT_
#endif
#define SB_LOOP_ static __attribute__((flatten, unused)) SB_EXACT_

#define SB_UNUSED_ __attribute__((unused))
#define SB_TYPE_(type) \
  { sb_dtype_##type##_, #type, sb_fields_##type##_ }
#define SB_NO_TYPE_ \
  { 0, NULL, NULL }
#define SB_TEXT_(name, body, file, line) \
  { #name, body, file, line, sb_probe_##name##_ }

/* C lets fmin and fmax give either of two zeros. In a body -0 is less than +0, as on GPUs. */
#define SB_PICK_(name, real, order, join)                                                \
  SB_INLINE_ real sb_##name##_(real sb_x, real sb_y) {                                   \
    real sb_tie = sb_##real##_of_(sb_##real##_bits_(sb_x) join sb_##real##_bits_(sb_y)); \
    real sb_best = (sb_x order sb_y) | __builtin_isnan(sb_y) ? sb_x : sb_y;              \
    return sb_x == sb_y ? sb_tie : sb_best;                                              \
  }
SB_PICK_(fminf, float, <, |)
SB_PICK_(fmaxf, float, >, &)
SB_PICK_(fmin, double, <, |)
SB_PICK_(fmax, double, >, &)
#define SB_PICKS_                                                                                                \
  float (*const fminf)(float, float) SB_UNUSED_ = sb_fminf_, (*const fmaxf)(float, float)SB_UNUSED_ = sb_fmaxf_; \
  double (*const fmin)(double, double) SB_UNUSED_ = sb_fmin_, (*const fmax)(double, double)SB_UNUSED_ = sb_fmax_;

/* In a body the sqrt of a float is a double, as in C, so these hide the overloads of C++. */
#ifdef __cplusplus
#define SB_EACH_OVERLOADED_(X) X(sqrt) X(fabs) X(floor) X(ceil) X(trunc) X(round) X(rint) X(copysign) X(fmod) X(fma)
#define SB_AS_IN_C_(name)                        \
  template <class... T>                          \
  SB_INLINE_ double name(T... sb_x) {            \
    return ::name(static_cast<double>(sb_x)...); \
  }
extern "C++" {
namespace sb_as_in_c_ {
SB_EACH_OVERLOADED_(SB_AS_IN_C_)
}
}
#define SB_USING_(name) using sb_as_in_c_::name;
#else
#define SB_EACH_OVERLOADED_(X)
#endif

/* Vectorisers know a complex product, and may fuse it when nothing else is. Its real part here is 0 if they do not. */
SB_LOOP_ __attribute__((noinline)) void sb_turn_(sb_c64 *__restrict sb_z, const sb_c64 *sb_w, int64_t sb_count) {
  SB_UNFUSED_
  for (int64_t sb_i = 0; sb_i < sb_count; sb_i++) {
    sb_c64 sb_x = sb_z[sb_i], sb_y = sb_w[sb_i];
    sb_z[sb_i].re = sb_x.re * sb_y.re - sb_x.im * sb_y.im;
    sb_z[sb_i].im = sb_x.re * sb_y.im + sb_x.im * sb_y.re;
  }
}

SB_LOOP_ float sb_probe_product_(float sb_a, float sb_b) {
  sb_c64 sb_z[32], sb_w[32];
  for (int sb_i = 0; sb_i < 32; sb_i++) sb_z[sb_i].re = sb_z[sb_i].im = sb_a, sb_w[sb_i].re = sb_w[sb_i].im = sb_b;
  sb_turn_(sb_z, sb_w, 32);
  return sb_z[16].re;
}

/* The names that a body sees are not the user's choice, so they may hide the user's own. */
// clang-format off
#define SB_HEAD_(...)                                                           \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"") \
  SB_PART_ __VA_ARGS__ {                                                        \
    SB_UNFUSED_ SB_PICKS_ SB_EACH_OVERLOADED_(SB_USING_)                        \
    _Pragma("GCC diagnostic pop") {

#define SB_TAIL_(name)                                                    \
    }                                                                     \
  }                                                                       \
  SB_LOOP_ float sb_probe_##name##_(float sb_a, float sb_b, float sb_c) { \
    SB_UNFUSED_ float sb_sum = sb_a * sb_b + sb_c;                        \
    return sb_sum != 0 ? sb_sum : sb_probe_product_(sb_a, sb_b);          \
  }
// clang-format on

#define SB_OPERATOR_BEGIN_(name, type) SB_HEAD_(type sb_body_##name##_(type left SB_UNUSED_, type right SB_UNUSED_))

/* The compiler makes vector code where it knows the steps. Clang also has to be shown that `out` is an input. */
#ifdef __clang__
#define SB_IS_OUT_(input) (sb_out == (input))
#else
#define SB_IS_OUT_(input) 0
#endif
#define SB_OPERATOR_END_(name, type)                                                                                   \
  SB_TAIL_(name)                                                                                                       \
  SB_PART_ void sb_each_##name##_(type *sb_out, const type *sb_left, int64_t sb_left_step, const type *sb_right,       \
                                  int64_t sb_right_step, int64_t sb_count) {                                           \
    for (int64_t sb_i = 0; sb_i < sb_count; sb_i++) {                                                                  \
      sb_out[sb_i] = sb_body_##name##_(sb_left[sb_i * sb_left_step], sb_right[sb_i * sb_right_step]);                  \
    }                                                                                                                  \
  }                                                                                                                    \
  SB_LOOP_ void sb_loop_##name##_(void *sb_results, const void *sb_lefts, int64_t sb_left_step, const void *sb_rights, \
                                  int64_t sb_right_step, int64_t sb_count) {                                           \
    type *sb_out = (type *)sb_results;                                                                                 \
    const type *sb_left = (const type *)sb_lefts, *sb_right = (const type *)sb_rights;                                 \
    bool sb_dense = sb_left_step == 1 && sb_right_step == 1, sb_carried = sb_left_step == 0 && sb_right_step == 1;     \
    bool sb_paired = sb_left_step == 2 && sb_right_step == 2;                                                          \
    if (sb_dense && SB_IS_OUT_(sb_left))                                                                               \
      sb_each_##name##_(sb_out, sb_out, 1, sb_right, 1, sb_count);                                                     \
    else if (sb_dense && SB_IS_OUT_(sb_right))                                                                         \
      sb_each_##name##_(sb_out, sb_left, 1, sb_out, 1, sb_count);                                                      \
    else if (sb_dense)                                                                                                 \
      sb_each_##name##_(sb_out, sb_left, 1, sb_right, 1, sb_count);                                                    \
    else if (sb_carried && sb_count > 0) {                                                                             \
      const type sb_carry = *sb_left;                                                                                  \
      if (SB_IS_OUT_(sb_right))                                                                                        \
        sb_each_##name##_(sb_out, &sb_carry, 0, sb_out, 1, sb_count);                                                  \
      else                                                                                                             \
        sb_each_##name##_(sb_out, &sb_carry, 0, sb_right, 1, sb_count);                                                \
    } else if (sb_paired && sb_right == sb_left + 1)                                                                   \
      sb_each_##name##_(sb_out, sb_left, 2, sb_left + 1, 2, sb_count);                                                 \
    else if (sb_paired)                                                                                                \
      sb_each_##name##_(sb_out, sb_left, 2, sb_right, 2, sb_count);                                                    \
    else                                                                                                               \
      sb_each_##name##_(sb_out, sb_left, sb_left_step, sb_right, sb_right_step, sb_count);                             \
  }

#define SB_OPERATOR_DEFINITION_(name, type, body, file, line)                     \
  {                                                                               \
    SB_TEXT_(name, body, file, line), SB_TYPE_(type), sb_loop_##name##_, { 0, 0 } \
  }

/* For the four arguments of a map: given(type, name, number) for those in `types`, and then `absent`. */
#define SB_ARGUMENTS_(given, absent, types) SB_COUNTED_(given, absent, SB_OPEN_ types)
#define SB_OPEN_(...) __VA_ARGS__
#define SB_COUNTED_(given, absent, ...) \
  SB_FIFTH_(__VA_ARGS__, SB_4_, SB_3_, SB_2_, SB_1_, ~)(given, absent, __VA_ARGS__)
#define SB_FIFTH_(first, second, third, fourth, fifth, ...) fifth
#define SB_1_(given, absent, X) given(X, x, 0) absent() absent() absent()
#define SB_2_(given, absent, X, A) given(X, x, 0) given(A, a, 1) absent() absent()
#define SB_3_(given, absent, X, A, B) given(X, x, 0) given(A, a, 1) given(B, b, 2) absent()
#define SB_4_(given, absent, X, A, B, C) given(X, x, 0) given(A, a, 1) given(B, b, 2) given(C, c, 3)

#define SB_NOTHING_()
#define SB_DECLARED_(type, name, number) type name SB_UNUSED_,
#define SB_FOUND_(type, name, number) const type *sb_##name = (const type *)sb_arguments[number];
#define SB_PASSED_(type, name, number) sb_##name[sb_i],
#define SB_LISTED_(type, name, number) SB_TYPE_(type),
#define SB_UNLISTED_() SB_NO_TYPE_,

#define SB_MAP_BEGIN_(name, result, types)                                                                       \
  SB_HEAD_(result sb_body_##name##_(SB_ARGUMENTS_(SB_DECLARED_, SB_NOTHING_, types) int64_t position SB_UNUSED_, \
                                    const sb_parameters parameters SB_UNUSED_))

#define SB_MAP_END_(name, result, types)                                                                          \
  SB_TAIL_(name)                                                                                                  \
  SB_LOOP_ void sb_loop_##name##_(void *__restrict sb_out, const void *const *sb_arguments,                       \
                                  const int64_t *sb_positions, const sb_parameters *sb_given, int64_t sb_count) { \
    const sb_parameters sb_own = *sb_given;                                                                       \
    SB_ARGUMENTS_(SB_FOUND_, SB_NOTHING_, types)                                                                  \
    for (int64_t sb_i = 0; sb_i < sb_count; sb_i++) {                                                             \
      ((result *)sb_out)[sb_i] =                                                                                  \
          sb_body_##name##_(SB_ARGUMENTS_(SB_PASSED_, SB_NOTHING_, types) sb_positions[sb_i], sb_own);            \
    }                                                                                                             \
  }

#define SB_MAP_DEFINITION_(name, result, types, body, file, line)                                         \
  {                                                                                                       \
    SB_TEXT_(name, body, file, line), SB_TYPE_(result), {SB_ARGUMENTS_(SB_LISTED_, SB_UNLISTED_, types)}, \
        sb_loop_##name##_, {                                                                              \
      0, 0                                                                                                \
    }                                                                                                     \
  }

#endif
