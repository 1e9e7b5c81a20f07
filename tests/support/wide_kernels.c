/* The CPU kernels at the width of AVX-512 without its instructions, so that any processor can test their logic. */
#define ISA_NAME "wide"
#define VECTOR_BYTES 64
#define KERNELS wide_kernels
#define HAS_PERMUTE
#include "cpu/kernels/table.h"
