/* Filling a table of function pointers from a library opened with dlopen. */
#ifndef SB_GPU_DRIVERS_SYMBOLS_H
#define SB_GPU_DRIVERS_SYMBOLS_H

#include <dlfcn.h>
#include <string.h>

/* Sets the function pointer at `slot`, or else `*missing` to the symbol's name. */
static inline void find_symbol(void *library, const char *name, void *slot, const char **missing) {
  void *address = dlsym(library, name);
  memcpy(slot, &address, sizeof address);
  if (!address) *missing = name;
}

#endif
