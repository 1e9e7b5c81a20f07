# The CPU back end. Its kernels are one text, compiled once for each instruction set.
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ stddef.h SAMEBITS_X86_64)

file(GLOB cpu_sources CONFIGURE_DEPENDS src/cpu/*.c)
set(cpu_kernels src/cpu/kernels/baseline.c)
if(SAMEBITS_X86_64)
  list(APPEND cpu_kernels src/cpu/kernels/avx2.c src/cpu/kernels/avx512.c)
  set_property(SOURCE src/cpu/kernels/avx2.c PROPERTY COMPILE_OPTIONS -mavx2 -mf16c -mfma)
  set_property(SOURCE src/cpu/kernels/avx512.c PROPERTY COMPILE_OPTIONS
    -mavx512f -mavx512bw -mavx512dq -mavx512vl -mf16c -mfma -mprefer-vector-width=512)
endif()

# Kernels run with exceptions masked, and GCC vectorises the conversions only if it knows that nothing traps,
# and square roots only if they need not set errno.
set_property(SOURCE ${cpu_kernels} APPEND PROPERTY COMPILE_OPTIONS -fno-trapping-math -fno-math-errno -ftree-vectorize)
target_sources(samebits_objects PRIVATE ${cpu_sources} ${cpu_kernels})
