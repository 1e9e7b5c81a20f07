/* A GPU driver that needs no GPU: it compiles the library's kernels as C and runs their threads as fibers. Work is done
   by the time a launch returns, and a kernel's fault (a bad address, a deadlock) is that launch's SB_ERROR_DEVICE.

   emu32, emu64   32 and 64 lanes, with tiles so small that small inputs reach every level
   emu90          the tiles and the processor count of an H100
   emu942         those of an MI300X, with 64 lanes
   emu1100        those of a Radeon RX 7900 XTX, with 32 */
#ifndef SB_EMULATOR_EMULATOR_H
#define SB_EMULATOR_EMULATOR_H

#include "gpu/driver.h"

/* Lets sb_open find them. Any number of calls, the first before any sb_open. */
void emulator_install(void);

/* For tests of the emulator itself. */
const gpu_driver *emulator_driver(const char *name);

/* Fixes the order in which blocks and threads run from here on. */
void emulator_seed(uint64_t seed);

typedef enum driver_call {
  DRIVER_COMPILE,
  DRIVER_LOAD,
  DRIVER_ENTER,
  DRIVER_LAUNCH,
  DRIVER_QUERY_STREAM,
  DRIVER_CLEAR,
  DRIVER_ALLOC, /* of any kind */
  DRIVER_TRANSFER,
  DRIVER_WAIT,
  DRIVER_CALLS,
} driver_call;

/* How often this process has made the call. */
int64_t emulator_count(driver_call call);
int64_t emulator_work(void); /* the sum for all calls that a dry run must not make */
int64_t emulator_live_allocations(void);

/* Lets `successes` more such calls pass, and fails the next with EMULATOR_FAILURE as its message. -1 cancels that. */
void emulator_fail(driver_call call, int64_t successes);
#define EMULATOR_FAILURE "the emulator fails on demand"

/* For sb_set_stream. While a stream is captured its work is only recorded, and waiting for it is an error. It keeps one
   recording, with the memory allocated on the stream meanwhile, until the next capture or its own end. */
typedef struct emulated_stream emulated_stream;
emulated_stream *emulator_create_stream(void);
void emulator_destroy_stream(emulated_stream *stream);
void emulator_begin_capture(emulated_stream *stream);
void emulator_end_capture(emulated_stream *stream);
sb_status emulator_replay(emulated_stream *stream);

#endif
