/* The kernels that every processor of the target architecture runs. */
#if defined(__x86_64__)
#define ISA_NAME "sse2"
#elif defined(__aarch64__)
#define ISA_NAME "neon"
#else
#define ISA_NAME "generic"
#endif
#define VECTOR_BYTES 16
#define KERNELS baseline_kernels
#include "cpu/kernels/table.h"
