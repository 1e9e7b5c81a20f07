/* Failures: a status, and a message for the calling thread. */
#ifndef SB_CORE_ERROR_H
#define SB_CORE_ERROR_H

#include "samebits.h"

#define TRY(call)                       \
  do {                                  \
    sb_status tried_ = (call);          \
    if (tried_ != SB_OK) return tried_; \
  } while (0)

/* Sets this thread's message and is `status`. A macro, so that compilers and analysers see that it is no success. */
#define FAIL(status, ...) (set_error(__VA_ARGS__), (sb_status)(status))

__attribute__((cold, format(printf, 1, 2))) void set_error(const char *format, ...);

/* Puts "prefix: " before this thread's message. */
__attribute__((cold)) void prefix_error(const char *prefix);

/* What every public function returns through, so that a failure's message starts with its name. */
static inline sb_status from_function(const char *function, sb_status status) {
  if (status != SB_OK) prefix_error(function);
  return status;
}

/* Short words for a message, returned by value: FAIL(..., "%s", tuple_text(shape, rank).text). */
typedef struct phrase {
  char text[256];
} phrase;

/* "(4, 3)", cut short with "..." if it is very long. */
phrase tuple_text(const int64_t *values, int count);

/* The failure for a bad value in the data, at a flat position, where there are `rows` to choose from. */
typedef sb_status explanation(int64_t position, int64_t rows);

/* For indices, for those that may count from the end, for those of a map, for offsets, and for bincount's input. */
__attribute__((cold)) explanation fail_bad_index, fail_bad_signed_index, fail_bad_map_index, fail_bad_offset,
    fail_negative_value;

#endif
