#include "core/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[4096];

const char *sb_last_error(void) { return message; }

void set_error(const char *format, ...) {
  char text[sizeof message]; /* an argument may be the old message */
  va_list values;
  va_start(values, format);
  vsnprintf(text, sizeof text, format, values);
  va_end(values);
  memcpy(message, text, strlen(text) + 1);
}

void prefix_error(const char *prefix) { set_error("%s: %s", prefix, message); }

phrase tuple_text(const int64_t *values, int count) {
  enum { LONGEST_ENTRY = 32 };
  phrase tuple = {"("};
  size_t used = 1;
  for (int i = 0; i < count; i++) {
    char *end = tuple.text + used;
    if (used + LONGEST_ENTRY > sizeof tuple.text) {
      used += (size_t)snprintf(end, sizeof tuple.text - used, ", ...");
      break;
    }
    used += (size_t)snprintf(end, sizeof tuple.text - used, "%s%" PRId64, i ? ", " : "", values[i]);
  }
  snprintf(tuple.text + used, sizeof tuple.text - used, ")");
  return tuple;
}

static sb_status fail_outside(int64_t position, int64_t low, int64_t high) {
  return FAIL(SB_ERROR_INDEX, "indices has a value outside [%" PRId64 ", %" PRId64 ") at flat position %" PRId64, low,
              high, position);
}

sb_status fail_bad_index(int64_t position, int64_t rows) { return fail_outside(position, 0, rows); }
sb_status fail_bad_signed_index(int64_t position, int64_t rows) { return fail_outside(position, -rows, rows); }

sb_status fail_bad_map_index(int64_t position, int64_t rows) {
  fail_bad_index(position, rows);
  prefix_error("SB_MAP_ROWS");
  return SB_ERROR_INDEX;
}

sb_status fail_bad_offset(int64_t position, int64_t rows) {
  return FAIL(SB_ERROR_INDEX,
              "offsets has a value outside [0, %" PRId64 "], or below the one before it, at flat position %" PRId64,
              rows, position);
}

sb_status fail_negative_value(int64_t position, int64_t rows) {
  (void)rows;
  return FAIL(SB_ERROR_INDEX, "in has a negative value at flat position %" PRId64, position);
}
