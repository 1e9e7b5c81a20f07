/* The kernels for AVX-512 F, BW, DQ and VL. */
#define ISA_NAME "avx512"
#define VECTOR_BYTES 64
#define KERNELS avx512_kernels
#include "cpu/kernels/table.h"
