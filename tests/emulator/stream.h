/* Work on a stream: done at once, or recorded. The NULL stream is never captured. */
#ifndef SB_EMULATOR_STREAM_H
#define SB_EMULATOR_STREAM_H

#include "emulator/emulator.h"
#include "emulator/grid.h"

/* The device does one thing at a time. This lock covers its memory, its grid and its streams. */
void lock_device(void);
void unlock_device(void);

typedef struct work {
  enum { WORK_LAUNCH, WORK_CLEAR, WORK_ALLOCATE } kind;
  void *data; /* the memory, or a launch's arguments, which are copied if need be */
  size_t bytes;
  const emulated_kernel *kernel;
  uint32_t blocks;
} work;

/* Takes the lock. A recording owns the memory of its WORK_ALLOCATE. */
sb_status submit(emulated_stream *stream, work w);

gpu_stream_info describe_stream(const emulated_stream *stream);

#endif
