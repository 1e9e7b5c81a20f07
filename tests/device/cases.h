/* What kernel.cu can do, for it and for the host. */
#ifndef SB_TESTS_DEVICE_CASES_H
#define SB_TESTS_DEVICE_CASES_H

enum { THREADS = 256, THREAD_ITEMS = 7, FEW_LANES = 4 };

/* The C++ type and operator, the items of a thread in a block, and the reference's type and operator. In
   f32_squares a product of the user's feeds the sum. */
#define DEVICE_CASES(X)                                                  \
  X(f32_sum, float, samebits::sum, 8, SB_F32, SB_SUM)                    \
  X(f32_squares, float, sum_of_squares, 2, SB_F32, SB_SUM)               \
  X(f64_product, double, samebits::product, 1, SB_F64, SB_PROD)          \
  X(f16_sum, __half, samebits::sum, 4, SB_F16, SB_SUM)                   \
  X(bf16_max, bfloat, samebits::maximum, 2, SB_BF16, SB_MAX)             \
  X(f64_min, double, samebits::minimum, 2, SB_F64, SB_MIN)               \
  X(f32_logsumexp, float, samebits::logsumexp, 2, SB_F32, SB_LOGSUMEXP)  \
  X(f64_logsumexp, double, samebits::logsumexp, 1, SB_F64, SB_LOGSUMEXP) \
  X(i8_min, signed char, samebits::minimum, 2, SB_I8, SB_MIN)            \
  X(u64_max, unsigned long long, samebits::maximum, 1, SB_U64, SB_MAX)   \
  X(i16_product, short, samebits::product, 2, SB_I16, SB_PROD)           \
  X(i64_sum, long long, samebits::sum, 2, SB_I64, SB_SUM)                \
  X(i32_and, int, samebits::bit_and, 1, SB_I32, SB_AND)                  \
  X(u8_or, unsigned char, samebits::bit_or, 4, SB_U8, SB_OR)             \
  X(u32_xor, unsigned, samebits::bit_xor, 1, SB_U32, SB_XOR)             \
  X(bool_product, bool, samebits::product, 1, SB_BOOL, SB_PROD)          \
  X(bf16_plus, bfloat, plus, 1, SB_BF16, own_op(PLUS))                   \
  X(f64_blend, double, blend, 2, SB_F64, own_op(BLEND))                  \
  X(colors, color, mix_colors, 4, SB_BYTES(3), own_op(COLORS))

#define NUMBER_CASE(name, ...) name##_case,
enum { DEVICE_CASES(NUMBER_CASE) CASE_COUNT };

enum { REDUCES, SCANS, SCANS_EXCLUSIVELY, GOALS };
enum { IN_THREAD, IN_FEW_LANES, IN_WARP, IN_BLOCK, FROM_STRIPES, TO_STRIPES, IN_EXAMPLE };

/* `totals` gets what each thread was given back. `count` is the length of a block's row, or the lanes that reduce. */
typedef struct arguments {
  void *out, *totals;
  const void *in;
  long long count;
  int which, where, goal;
} arguments;

#endif
