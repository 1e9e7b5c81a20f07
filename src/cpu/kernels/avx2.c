/* The kernels for AVX2, FMA and F16C. */
#define ISA_NAME "avx2"
#define VECTOR_BYTES 32
#define KERNELS avx2_kernels
#include "cpu/kernels/table.h"
