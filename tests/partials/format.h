/* A reader and a writer of partials, from docs/partials.md alone: they share no code with the library. */
#ifndef SB_PARTIALS_FORMAT_H
#define SB_PARTIALS_FORMAT_H

#include "samebits/partial.h"
#include "support/call.h"

/* Where the header's fields begin. */
enum { AT_CHECKSUM = 8, AT_VERSION = 16, AT_DIRECTION = 20, AT_RANK = 22, AT_SIZE = 24, AT_OP = 32, AT_TYPE = 36 };
enum { AT_HASH = 40, AT_BEGIN = 48, AT_END = 56, AT_AXES = 64, AT_SHAPE = 72 };

uint64_t plain_xxh64(const void *data, size_t size);
uint64_t get_field(const void *bytes, int at, int size);
void put_field(void *bytes, int at, int size, uint64_t value);

/* Makes the checksum fit the bytes, if they have room for one. */
void mend(void *bytes, size_t size);

typedef struct content {
  bool reversed;
  int op, type;
  uint64_t hash, axes;
  int64_t begin, end;
  extents shape;
  const uint8_t *values;
  size_t value_bytes;
} content;

/* False if the bytes are no partial. Knows no user's operator. */
bool read_content(const sb_partial *p, content *c);

/* As with the library's results, sb_partial_release frees it. */
sb_partial write_content(const content *c);

/* What the reference makes of a slice without maps, for the axes and the operator of `c`. */
sb_partial expected_partial(const call *c, const array *slice, sb_dtype type, int64_t position, bool reversed);

/* The hash in a partial of this operator. operators.c holds that to its documented text. */
uint64_t hash_of(sb_op op, sb_dtype type);

#endif
