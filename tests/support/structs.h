/* The structs of the tests' own operators and maps, and what the reference knows of their fields. */
#ifndef SB_TESTS_STRUCTS_H
#define SB_TESTS_STRUCTS_H

#include "samebits/define.h"

SB_STRUCT(tiny, uint8_t n;)
SB_STRUCT(couple, int8_t p, q;)
SB_STRUCT(color, uint8_t r, g, b;)
SB_STRUCT(tagged, int8_t tag; uint16_t n;)
SB_STRUCT(affine, float a, b;)
SB_STRUCT(triple, uint32_t hash; float sum; int16_t low, high;)
SB_STRUCT(padded, uint8_t tag; double x;)
SB_STRUCT(wide, uint64_t hash; float v[3]; uint32_t n; double x;)

#endif
