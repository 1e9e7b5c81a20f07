/* The emulated device's memory: the host's, with a record of what is allocated. The caller holds the device's lock. */
#ifndef SB_EMULATOR_MEMORY_H
#define SB_EMULATOR_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void *allocate_global(size_t bytes); /* full of junk, or NULL */
void free_global(void *data);        /* aborts unless `data` is an allocation */
bool is_global(const void *at, size_t bytes);
int64_t count_global_allocations(void);

/* Mostly random, with runs of small numbers, which stale counters and flags look like. */
void spoil(void *data, size_t bytes);

#endif
