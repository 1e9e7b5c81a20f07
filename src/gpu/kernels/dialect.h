/* All that differs between CUDA, HIP and the tests' emulator, which compiles kernels as C. A kernel's text begins with
   its settings as macros; LANES and THREADS are always among them. */
#ifndef SB_KERNELS_DIALECT_H
#define SB_KERNELS_DIALECT_H

#include "element/types.h"
#include "samebits/detail/lanes.h"

#if LANES == 64
typedef u64 lane_set;
#else
typedef u32 lane_set;
#endif

/* What a load or a store tells the caches. */
#define HINT_NONE 0
#define HINT_ONCE 1  /* nobody will want these bytes again */
#define HINT_AGAIN 2 /* another block will, so keep them in the cache that blocks share */

/* The integer x. AMD's compiler takes it for a new one that differs by lane, and so keeps nothing that it derives from
   it in scalar registers, of which a warp has only about 100. A test that it keeps takes up to two. */
#if defined(__HIPCC_RTC__)
#define ANEW(x)                     \
  ({                                \
    auto anew_ = +(x);              \
    asm volatile("" : "+v"(anew_)); \
    anew_;                          \
  })
#else
#define ANEW(x) (x)
#endif

#if defined(__CUDACC__) || defined(__HIPCC_RTC__)
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define UNROLL_BY_8 _Pragma("unroll 8")
#if defined(SHARED_BYTES) && !defined(__HIPCC_RTC__)
extern __shared__ uint4 granted_memory[];
#define SHARED(type, name)                                           \
  static_assert(sizeof(type) <= SHARED_BYTES, "too little granted"); \
  type *name = (type *)granted_memory
#else
#define SHARED(type, name)        \
  __shared__ type name##_storage; \
  type *name = &name##_storage
#endif
INLINE u32 block_index(void) { return blockIdx.x; }
INLINE u32 block_count(void) { return gridDim.x; }
#define shuffle sb_shuffle_
#define shuffle_xor sb_shuffle_xor_
INLINE void sync_block(void) { __syncthreads(); }
INLINE void fence_device(void) { __threadfence(); }
INLINE void fence_system(void) { __threadfence_system(); }
INLINE u32 atomic_add(u32 *at, u32 x) { return atomicAdd(at, x); }
INLINE u64 atomic_add_wide(u64 *at, u64 x) { return atomicAdd(at, x); }
INLINE void atomic_or(u32 *at, u32 x) { atomicOr(at, x); }
INLINE bool sync_block_or(bool x) { return __syncthreads_or(x); }
INLINE u32 atomic_compare_swap(u32 *at, u32 expected, u32 x) { return atomicCAS(at, expected, x); }
INLINE void atomic_max(u64 *at, u64 x) { atomicMax(at, x); }
INLINE u64 multiply_high(u64 a, u64 b) { return __umul64hi(a, b); }
#endif

#if defined(__HIPCC_RTC__)
/* The compiler would fill the scalar registers at the start with every argument, and with every test of the thread's
   number. With their origins hidden, it gets each where it is used.
   `blocks` is how many should fit on a processor at once; HIP counts that otherwise, and is left to choose. */
#define KERNEL(arguments, blocks)                                                      \
  INLINE void run_kernel(const arguments &args);                                       \
  extern "C" __global__ void __launch_bounds__(THREADS) KERNEL_NAME(const arguments) { \
    auto given = __builtin_amdgcn_kernarg_segment_ptr();                               \
    asm volatile("" : "+s"(given));                                                    \
    run_kernel(*(const arguments *)given);                                             \
  }                                                                                    \
  INLINE void run_kernel(const arguments &args)
INLINE u32 thread_index(void) {
  u32 index = ANEW(threadIdx.x);
  __builtin_assume(index < THREADS);
  return index;
}
INLINE lane_set vote(bool x) { return (lane_set)__ballot(x); }
INLINE void sync_warp(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
INLINE u64 load_published(const u64 *at) { return __hip_atomic_load(at, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }
INLINE void publish(u64 *at, u64 x) { __hip_atomic_store(at, x, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }
INLINE u32 load_published_word(const u32 *at) {
  return __hip_atomic_load(at, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
INLINE void publish_word(u32 *at, u32 x) { __hip_atomic_store(at, x, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }
INLINE void prefetch(const char *at, u32 bytes) {}
INLINE void pause_spin(void) { __builtin_amdgcn_s_sleep(1); }
/* After stores that another warp's fence_device is to cover. Here a barrier need not wait for them, and a fence waits
   only for its own warp's. */
INLINE void finish_stores(void) { __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent"); }
INLINE void admit_next_kernel(void) {}
INLINE void await_last_kernel(void) {}

#elif defined(__CUDACC__)
#define KERNEL(arguments, blocks) \
  extern "C" __global__ void __launch_bounds__(THREADS, blocks) KERNEL_NAME(const __grid_constant__ arguments args)
INLINE u32 thread_index(void) { return threadIdx.x; }
INLINE lane_set vote(bool x) { return __ballot_sync(~0u, x); }
INLINE void sync_warp(void) { __syncwarp(); }
INLINE u64 load_published(const u64 *at) {
  u64 x;
  asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(x) : "l"(at) : "memory");
  return x;
}
INLINE void publish(u64 *at, u64 x) { asm volatile("st.relaxed.gpu.u64 [%0], %1;" ::"l"(at), "l"(x) : "memory"); }
INLINE u32 load_published_word(const u32 *at) {
  u32 x;
  asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(x) : "l"(at) : "memory");
  return x;
}
INLINE void publish_word(u32 *at, u32 x) { asm volatile("st.relaxed.gpu.u32 [%0], %1;" ::"l"(at), "r"(x) : "memory"); }
INLINE void pause_spin(void) {}
INLINE void finish_stores(void) {}

/* Into the cache that blocks share. Both are multiples of 16. */
INLINE void prefetch(const char *at, u32 bytes) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(at), "r"(bytes));
#endif
}

/* A kernel from launch_early may start once all blocks of the last have admitted it. Each of its threads must await
   that one before it touches what that one does, and before it ends. */
INLINE void admit_next_kernel(void) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}
INLINE void await_last_kernel(void) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

#else
/* The emulator puts definitions of all the above before the kernel's text: tests/emulator/device.h. */
#endif

/* Where one instruction gives the contract's minimum or maximum: a NaN wins, and -0 is below +0. */
#if defined(__CUDA_ARCH__) && !defined(__HIPCC_RTC__) && __CUDA_ARCH__ >= 800
#define ORDERS_F32 1
INLINE f32 best_f32(f32 a, f32 b, bool least) {
  if (least) asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  if (!least) asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
#else
#define ORDERS_F32 0
#endif

#define EACH SB_EACH_
#define EACH_LEVEL SB_EACH_LEVEL_
#define LOG_OF SB_LOG_OF_

/* The first makes the compiler work a pointer out once, and not again for each use. The second keeps it from working a
   word out in 64 bits because an address is made of it. */
#if defined(__CUDACC__) && !defined(__HIPCC_RTC__)
#define HIDE_POINTER(name) asm volatile("" : "+l"(name))
#define HIDE_WORD(name) asm("" : "+r"(name))
#else
#define HIDE_POINTER(name) (void)(name)
#define HIDE_WORD(name) (void)(name)
#endif

/* The lowest and the highest bit are those of a number other than 0. */
#if defined(__CUDACC__) && !defined(__HIPCC_RTC__)
INLINE u32 lowest_bit(u32 x) { return __ffs(x) - 1; }
INLINE u32 highest_bit(u64 x) { return 63 - __clzll(x); }
INLINE u32 count_bits(lane_set x) { return __popc(x); }
INLINE u32 lowest_lane(lane_set x) { return __ffs(x) - 1; }
#else
INLINE u32 lowest_bit(u32 x) { return (u32)__builtin_ctz(x); }
INLINE u32 highest_bit(u64 x) { return 63 - (u32)__builtin_clzll(x); }
INLINE u32 count_bits(lane_set x) { return (u32)__builtin_popcountll(x); }
INLINE u32 lowest_lane(lane_set x) { return (u32)__builtin_ctzll(x); }
#endif

/* The lanes whose x is zero if this lane's is, and is not otherwise. From C, NVIDIA's compiler makes twice the work. */
INLINE lane_set lanes_that_agree(u32 x) {
#if defined(__CUDACC__) && !defined(__HIPCC_RTC__)
  lane_set lanes;
  asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0;}"
               : "=r"(lanes)
               : "r"(x));
  return lanes;
#else
  return (lane_set)vote(x != 0) ^ (x ? 0 : ~(lane_set)0);
#endif
}

#define WARPS (THREADS / LANES)
INLINE u32 lane_index(void) { return thread_index() % LANES; }
INLINE u32 warp_index(void) { return thread_index() / LANES; }
INLINE i64 shuffle_wide(i64 x, int lane) {
  return (i64)(shuffle((u32)x, lane) | (u64)shuffle((u32)(x >> 32), lane) << 32);
}

/* One access of 1, 2, 4, 8 or 16 bytes, at an address aligned to that; `bytes` and `hint` are constants. Fewer than
   four bytes are the low ones of words[0], and a load zeroes the rest. One that is not `wanted` changes nothing. */
#if defined(__CUDACC__) && !defined(__HIPCC_RTC__)
/* The condition is part of the instruction. Behind a branch, the compiler would have each load wait for the last. */
#define LOAD_AS(instruction, registers)                                                        \
  asm volatile("{.reg .pred p; setp.ne.u32 p, %5, 0; @p " instruction " " registers ", [%4];}" \
               : "+r"(x[0]), "+r"(x[1]), "+r"(x[2]), "+r"(x[3])                                \
               : "l"(at), "r"((u32)wanted))
#define LOAD_WITH(cache)                                                     \
  if (bytes == 16) LOAD_AS("ld.global" cache ".v4.u32", "{%0, %1, %2, %3}"); \
  if (bytes == 8) LOAD_AS("ld.global" cache ".v2.u32", "{%0, %1}");          \
  if (bytes == 4) LOAD_AS("ld.global" cache ".u32", "%0");                   \
  if (bytes == 2) LOAD_AS("ld.global" cache ".u16", "%0");                   \
  if (bytes == 1) LOAD_AS("ld.global" cache ".u8", "%0")

INLINE void load_global_if(bool wanted, u32 *words, const char *at, int bytes, int hint) {
  u32 x[4];
  EACH (i, 4) x[i] = 4 * i < bytes ? words[i] : 0;
  if (hint == HINT_ONCE) {
    LOAD_WITH(".cs");
  } else if (hint == HINT_AGAIN) {
    LOAD_WITH(".cg");
  } else {
    LOAD_WITH("");
  }
  EACH (i, (bytes + 3) / 4) words[i] = x[i];
}

#define STORE_AS(instruction, registers)                                                                               \
  asm volatile("{.reg .pred p; setp.ne.u32 p, %5, 0; @p " instruction " [%4], " registers ";}" ::"r"(x[0]), "r"(x[1]), \
               "r"(x[2]), "r"(x[3]), "l"(at), "r"((u32)wanted))
#define STORE_WITH(cache)                                                     \
  if (bytes == 16) STORE_AS("st.global" cache ".v4.u32", "{%0, %1, %2, %3}"); \
  if (bytes == 8) STORE_AS("st.global" cache ".v2.u32", "{%0, %1}");          \
  if (bytes == 4) STORE_AS("st.global" cache ".u32", "%0");                   \
  if (bytes == 2) STORE_AS("st.global" cache ".u16", "%0");                   \
  if (bytes == 1) STORE_AS("st.global" cache ".u8", "%0")

INLINE void store_global_if(bool wanted, char *at, const u32 *words, int bytes, int hint) {
  u32 x[4];
  EACH (i, 4) x[i] = 4 * i < bytes ? words[i] : 0;
  if (hint == HINT_ONCE) {
    STORE_WITH(".cs");
  } else {
    STORE_WITH("");
  }
}
#define store_global(...) store_global_if(true, __VA_ARGS__)

#else
#ifdef __HIPCC_RTC__
#define load_global(words, at, bytes, hint) load_plain(words, at, bytes)
#define store_global(at, words, bytes, hint) store_plain(at, words, bytes)
#endif
#define load_global_if(wanted, words, at, bytes, hint) ((wanted) ? load_global(words, at, bytes, hint) : (void)0)
#define store_global_if(wanted, at, words, bytes, hint) ((wanted) ? store_global(at, words, bytes, hint) : (void)0)
#endif

#if defined(__CUDACC__) || defined(__HIPCC_RTC__)
/* The same without a hint, for shared memory too. */
#define load_plain sb_load_plain_
#define store_plain sb_store_plain_
#endif

#endif
