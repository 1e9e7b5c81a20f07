/* The memory of a big test. Its data is made and checked in pieces, so the host holds no copy of it. */
#ifndef SB_BIG_BLOCKS_H
#define SB_BIG_BLOCKS_H

#include "support/allocator.h"
#include "support/check.h"
#include "support/random.h"
#include "support/runner.h"

#define TWO_TO(n) ((int64_t)1 << (n))
#define NUMBERS(...) ((const int64_t[]){__VA_ARGS__})
#define LINE(at, type, length) (&(sb_tensor){at, type, 1, NUMBERS(length)})
#define MATRIX(at, type, rows, columns) (&(sb_tensor){at, type, 2, NUMBERS(rows, columns)})
#define ONE(at, type) (&(sb_tensor){at, type})

enum { PIECE = 1 << 26, SMALL = 4096, GUARD = 0xa5 };

/* The test's context, one large block and one small one. Each test is a process, whose end frees them. */
extern sb_context *ctx;
extern uint8_t *large, *small;

extern const test dense_gigabyte_tests[], dense_megabyte_tests[], ragged_gigabyte_tests[], ragged_megabyte_tests[],
    sort_gigabyte_tests[], sort_megabyte_tests[];

/* Skips the test if there is no room. */
uint8_t *allocate(int64_t bytes);
void poke(uint8_t *at, uint8_t value);
int64_t peek(const uint8_t *at, size_t bytes);

/* `bytes` copies of `value`, and a guard byte. */
void begin(const target *t, int64_t bytes, uint8_t value);

/* Byte i from `at` on is first + i * step, modulo 256. */
void check_run(const uint8_t *at, int64_t bytes, int first, int step);

/* `count` bytes hold `value`, but the last holds `last`; and the guard is whole. */
void check_marked(const uint8_t *at, int64_t count, int value, int last);

#endif
