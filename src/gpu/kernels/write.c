/* Brings bytes from the host inside its arguments. Unlike a copy, that never waits, and a graph keeps the bytes. */
#include "gpu/kernels/arguments.h"
#include "gpu/kernels/dialect.h"

KERNEL(write_arguments, 1) {
  for (u32 i = thread_index(); i < args.bytes; i += THREADS) args.to[i] = (char)args.data[i];
}
