/* Seeded random numbers. Draw once per statement: C leaves the order of a call's arguments to the compiler, and a seed
   must mean the same case everywhere. */
#ifndef SB_TESTS_RANDOM_H
#define SB_TESTS_RANDOM_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

typedef struct dice {
  uint64_t state;
} dice;

/* SplitMix64. */
static inline uint64_t roll(dice *d) {
  uint64_t x = d->state += 0x9e3779b97f4a7c15u;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
  x = (x ^ x >> 27) * 0x94d049bb133111ebu;
  return x ^ x >> 31;
}

/* Dice that have nothing in common with those of any other seed or stream. */
static inline dice dice_of(uint64_t seed, uint64_t stream) {
  dice d = {seed};
  d.state = roll(&d) + stream;
  d.state = roll(&d);
  return d;
}

static inline int64_t below(dice *d, int64_t limit) { return limit > 1 ? (int64_t)(roll(d) % (uint64_t)limit) : 0; }
static inline int64_t between(dice *d, int64_t low, int64_t high) { return low + below(d, high - low + 1); }
static inline bool one_in(dice *d, int64_t n) { return below(d, n) == 0; }

/* In [-1, 1), with all 53 bits in use. */
static inline double signed_fraction(dice *d) { return (double)(int64_t)roll(d) * 0x1p-63; }

#define PICK(d, array) ((array)[below(d, COUNT_OF(array))])

static inline void fill_with_junk(dice *d, void *data, size_t bytes) {
  uint8_t *at = data;
  for (; bytes >= 8; bytes -= 8, at += 8) {
    uint64_t junk = roll(d);
    memcpy(at, &junk, 8);
  }
  for (; bytes > 0; bytes--) *at++ = (uint8_t)roll(d);
}

#endif
