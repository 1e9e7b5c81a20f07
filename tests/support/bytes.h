/* Files and hashes. */
#ifndef SB_TESTS_BYTES_H
#define SB_TESTS_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The whole file and a zero after it, from malloc; or NULL. */
char *read_file(const char *path, size_t *size);

/* These say whether they succeeded. */
bool write_file(const char *path, const void *data, size_t size);
bool remove_folder(const char *path);

/* 64-bit FNV-1a, carried on from `hash`. */
#define EMPTY_HASH UINT64_C(0xcbf29ce484222325)
uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);

#endif
