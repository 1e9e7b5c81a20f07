/* A thread's rounding mode, flush-to-zero flags, exception masks and exception flags. Reading them is cheap and writing
   them is not, so they are written only when they differ. */
#ifndef SB_CORE_FLOAT_STATE_H
#define SB_CORE_FLOAT_STATE_H

#include "element/types.h"

#if defined(__x86_64__)
#include <xmmintrin.h>

typedef unsigned float_state; /* MXCSR */
enum { MXCSR_FLAGS = 0x3f, MXCSR_DEFAULT = 0x1f80 };

INLINE void enter_default_float_state(float_state *saved) {
  *saved = _mm_getcsr();
  if ((*saved & ~MXCSR_FLAGS) != MXCSR_DEFAULT) _mm_setcsr(MXCSR_DEFAULT | (*saved & MXCSR_FLAGS));
}

INLINE void restore_float_state(const float_state *saved) {
  if (_mm_getcsr() != *saved) _mm_setcsr(*saved);
}

#elif defined(__aarch64__)
typedef struct float_state {
  u64 control, flags; /* FPCR, whose default is 0, and FPSR */
} float_state;

INLINE void enter_default_float_state(float_state *saved) {
  __asm__ volatile("mrs %0, fpcr" : "=r"(saved->control));
  __asm__ volatile("mrs %0, fpsr" : "=r"(saved->flags));
  if (saved->control) __asm__ volatile("msr fpcr, xzr" ::: "memory");
}

INLINE void restore_float_state(const float_state *saved) {
  u64 flags;
  __asm__ volatile("mrs %0, fpsr" : "=r"(flags));
  if (flags != saved->flags) __asm__ volatile("msr fpsr, %0" ::"r"(saved->flags) : "memory");
  if (saved->control) __asm__ volatile("msr fpcr, %0" ::"r"(saved->control) : "memory");
}

#else
#include <fenv.h>

typedef fenv_t float_state;

INLINE void enter_default_float_state(float_state *saved) {
  fegetenv(saved);
  fesetenv(FE_DFL_ENV);
}

INLINE void restore_float_state(const float_state *saved) { fesetenv(saved); }
#endif

#endif
