/* Tensors at made-up addresses, for a driver that launches nothing. */
#ifndef SB_TOOLCHAIN_IMAGINED_H
#define SB_TOOLCHAIN_IMAGINED_H

#include "samebits.h"

enum { LONG = 1 << 20, VERY_LONG = 1 << 26 };
#define PAST_32_BITS ((int64_t)1 << 33)

typedef enum layout { DENSE, SHIFTED, EVERY_OTHER, TRANSPOSED, BROADCAST } layout;

/* Every tensor here has three axes, of which some may have length 1. */
typedef struct imagined {
  sb_tensor tensor;
  int64_t strides[3];
} imagined;

const sb_tensor *imagine(imagined *t, sb_dtype type, const int64_t *shape, layout how);
#define TENSOR(type, shape, how) imagine(&(imagined){0}, type, shape, how)

/* A dense tensor of any rank, whose lengths follow its type. */
sb_tensor *imagine_dense(sb_tensor *t, sb_dtype type, int rank, const int64_t *shape);
#define DENSE_OF(type, ...) \
  imagine_dense(&(sb_tensor){0}, type, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), (int64_t[]){__VA_ARGS__})

sb_tensor *with_length(sb_tensor *t);

#endif
