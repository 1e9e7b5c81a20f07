/* What src/gpu/kernels/dialect.h defines for CUDA, for kernels compiled as C. This comes before a kernel's text. The
   emulator itself includes it with EMULATOR_HOST defined, for the two structs through which the sides meet. */
#ifndef SB_EMULATOR_DEVICE_H
#define SB_EMULATOR_DEVICE_H

#include <stddef.h>
#include <stdint.h>

/* What a running thread can ask of the emulator. */
typedef struct emulator_services {
  uint32_t thread, block, blocks;
  void *(*shared)(const void *declaration, size_t bytes);
  uint32_t (*shuffle)(uint32_t x, uint32_t lane);
  uint64_t (*vote)(int x);
  int (*sync_block)(int x); /* says whether any thread's x is set */
  void (*yield)(int wrote); /* lets others run; `wrote` says that someone's wait may be over */
  void (*pause)(void);
  void (*check)(const char *access, const void *at, int bytes, int only_global);
  uintptr_t *site; /* NULL, or gets a hash of the calls that led to the next shuffle or vote */
} emulator_services;

/* The one symbol that a compiled kernel exports, as `emulated`. */
typedef struct emulated_kernel {
  void (*run_thread)(const void *arguments);
  size_t argument_bytes, shared_bytes;
  uint32_t threads, lanes;
  const emulator_services **services;
} emulated_kernel;

#ifndef EMULATOR_HOST
static const emulator_services *emulator;
static const void *outermost_call;

enum { SHARED_BYTES = 48 << 10 }; /* unless the kernel's settings have a macro of this name */

#define KERNEL(type, blocks)                                                                            \
  static void kernel(const type args);                                                                  \
  static void run_thread(const void *arguments) {                                                       \
    outermost_call = __builtin_return_address(0);                                                       \
    kernel(*(const type *)arguments);                                                                   \
  }                                                                                                     \
  const emulated_kernel emulated = {run_thread, sizeof(type), SHARED_BYTES, THREADS, LANES, &emulator}; \
  static void kernel(const type args)

#define SHARED(type, name)        \
  static char name##_declaration; \
  type *name = emulator->shared(&name##_declaration, sizeof(type))

#define UNROLL
#define NO_UNROLL
#define UNROLL_BY_8

static inline uint32_t thread_index(void) { return emulator->thread; }
static inline uint32_t block_index(void) { return emulator->block; }
static inline uint32_t block_count(void) { return emulator->blocks; }

/* AMD's lanes run in lockstep, so only those that came by the same calls can meet. Unoptimised code keeps its frames.
 */
static inline const emulator_services *from_here(void) {
#ifdef __x86_64__
  if (!emulator->site) return emulator;
  uintptr_t site = 0;
  for (void **frame = __builtin_frame_address(0); frame[1] != outermost_call; frame = frame[0])
    site = site * 1000003 + (uintptr_t)frame[1];
  *emulator->site = site;
#endif
  return emulator;
}

static inline uint32_t shuffle(uint32_t x, int lane) { return from_here()->shuffle(x, (uint32_t)lane); }
static inline uint32_t shuffle_xor(uint32_t x, int mask) { return from_here()->shuffle(x, emulator->thread ^ mask); }
static inline uint64_t vote(int x) { return from_here()->vote(x); }
static inline void sync_warp(void) { from_here()->shuffle(0, 0); }
static inline void sync_block(void) { emulator->sync_block(0); }
static inline int sync_block_or(int x) { return emulator->sync_block(x); }
static inline void pause_spin(void) { emulator->pause(); }
static inline void admit_next_kernel(void) {}
static inline void await_last_kernel(void) {}
static inline uint64_t multiply_high(uint64_t a, uint64_t b) { return (uint64_t)((unsigned __int128)a * b >> 64); }

/* Every write is seen at once, so a fence that is missing goes unnoticed here. */
static inline void fence_device(void) {}
static inline void fence_system(void) {}
static inline void finish_stores(void) {}

static inline uint32_t atomic_add(uint32_t *at, uint32_t x) {
  emulator->check("atomic_add", at, 4, 0);
  uint32_t old = *at;
  *at = old + x;
  emulator->yield(x != 0);
  return old;
}

static inline uint64_t atomic_add_wide(uint64_t *at, uint64_t x) {
  emulator->check("atomic_add_wide", at, 8, 0);
  uint64_t old = *at;
  *at = old + x;
  emulator->yield(1);
  return old;
}

static inline void atomic_or(uint32_t *at, uint32_t x) {
  emulator->check("atomic_or", at, 4, 0);
  *at |= x;
  emulator->yield(1);
}

static inline uint32_t atomic_compare_swap(uint32_t *at, uint32_t expected, uint32_t x) {
  emulator->check("atomic_compare_swap", at, 4, 0);
  uint32_t old = *at;
  if (old == expected) *at = x;
  emulator->yield(old == expected);
  return old;
}

static inline void atomic_max(uint64_t *at, uint64_t x) {
  emulator->check("atomic_max", at, 8, 0);
  if (x > *at) *at = x;
  emulator->yield(1);
}

static inline uint64_t load_published(const uint64_t *at) {
  emulator->check("load_published", at, 8, 1);
  emulator->yield(0);
  return *at;
}

static inline void publish(uint64_t *at, uint64_t x) {
  emulator->check("publish", at, 8, 1);
  *at = x;
  emulator->yield(1);
}

static inline uint32_t load_published_word(const uint32_t *at) {
  emulator->check("load_published_word", at, 4, 1);
  emulator->yield(0);
  return *at;
}

static inline void publish_word(uint32_t *at, uint32_t x) {
  emulator->check("publish_word", at, 4, 1);
  *at = x;
  emulator->yield(1);
}

static inline void prefetch(const char *at, uint32_t bytes) {
  emulator->check("prefetch", at, 16, 1);
  emulator->check("prefetch", at + bytes - 16, 16, 1);
}

static inline void checked_load(const char *access, uint32_t *words, const char *at, int bytes, int only_global) {
  emulator->check(access, at, bytes, only_global);
  words[0] = 0;
  __builtin_memcpy(words, at, bytes);
}

static inline void checked_store(const char *access, char *at, const uint32_t *words, int bytes, int only_global) {
  emulator->check(access, at, bytes, only_global);
  __builtin_memcpy(at, words, bytes);
}

#define load_global(words, at, bytes, hint) ((void)(hint), checked_load("load_global", words, at, bytes, 1))
#define store_global(at, words, bytes, hint) ((void)(hint), checked_store("store_global", at, words, bytes, 1))
#define load_plain(words, at, bytes) checked_load("load_plain", words, at, bytes, 0)
#define store_plain(at, words, bytes) checked_store("store_plain", at, words, bytes, 0)
#endif

#endif
