/* A stand-in for libamdhip64 and libhiprtc, backed by the emulator. Device 0 poses as a chip of 64 lanes and device 1
   as one of 32. Work runs as late as HIP allows, which is when something waits for it. A call that breaks one of HIP's
   rules ends the process with a message, so that no caller can overlook it. */
#ifndef SB_TESTS_HIP_STAND_IN_H
#define SB_TESTS_HIP_STAND_IN_H

#include <stdbool.h>

#include "emulator/grid.h"
#include "hip/users_api.h"

#define EXPORT_FUNCTION(name, parameters) __attribute__((visibility("default"))) hipError_t name parameters;
#define EXPORT_TEXT_FUNCTION(name, parameters) __attribute__((visibility("default"))) const char *name parameters;
HIP_FUNCTIONS(EXPORT_FUNCTION)
HIP_TEXT_FUNCTIONS(EXPORT_TEXT_FUNCTION)
USERS_HIP_FUNCTIONS(EXPORT_FUNCTION)

enum { CHIPS = 2, CHIP_SHARED_BYTES = 64 << 10 };
extern const hipDeviceProp_tR0600 chips[CHIPS];

__attribute__((noreturn)) void break_rule(const char *function, const char *rule);
#define REQUIRE(condition, rule) ((condition) ? (void)0 : break_rule(__func__, rule))
void *present(void *memory);

/* Keeps an error for hipGetLastError, as ROCm 7 does. */
hipError_t answer(hipError_t result);
int current_device(void);

/* Whether this thread may allocate, load and wait: it is in relaxed mode, or nothing is being captured. */
bool is_outside_capture(void);

/* One lock covers all streams and memory. The functions below are called with it. */
void lock_runtime(void);
hipError_t unlock_runtime(hipError_t result); /* then answers */

typedef struct step {
  enum { LAUNCH, SET, COPY, ALLOCATE, FREE, CALL } kind;
  void *data; /* the memory written, or the arguments of a launch (from malloc) or of a call */
  size_t bytes;
  const void *from; /* a copy's source, or a launch's emulated_kernel */
  unsigned number;  /* of blocks, or the byte to set */
  void (*function)(void *);
} step;

/* Queues or captures it. A graph owns the memory of its ALLOCATE. */
void add_step(hipStream_t stream, step s);
int device_of(hipStream_t stream);
bool is_captured(hipStream_t stream);
hipError_t finish_all_streams(void);

/* What the stand-in's hiprtc makes. */
typedef struct code_object {
  char target[64], kernel[64];
  size_t bytes;
  uint64_t hash; /* of the shared object, which follows */
} code_object;

#endif
