#include "support/check.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizers' own name; NULL in a build without them */
__attribute__((weak)) void __sanitizer_set_death_callback(void (*callback)(void));

static void (*say_last_words)(void);

void abort_when_test_stops(void) { say_last_words = abort; }

void when_test_stops(void (*last_words)(void)) {
  say_last_words = last_words;
  if (__sanitizer_set_death_callback) __sanitizer_set_death_callback(last_words);
}

/* With _exit, so that no report of leaks buries the reason. */
__attribute__((noreturn)) static void leave(int code) {
  putchar('\n');
  fflush(stdout);
  if (say_last_words) say_last_words();
  _exit(code);
}

void stop_test(const char *file, int line, const char *format, ...) {
  printf("%s:%d: ", file, line);
  va_list values;
  va_start(values, format);
  vprintf(format, values);
  va_end(values);
  leave(EXIT_FAILURE);
}

void skip_test(const char *format, ...) {
  printf("skipped: ");
  va_list values;
  va_start(values, format);
  vprintf(format, values);
  va_end(values);
  leave(EXIT_SKIPPED);
}

void check_equal(const char *file, int line, const char *what, int64_t got, int64_t expected) {
  if (got != expected) stop_test(file, line, "%s is %" PRId64 ", not %" PRId64, what, got, expected);
}

void check_failure(const char *file, int line, sb_status got, sb_status expected, const char *function,
                   const char *words) {
  const char *message = got == SB_OK ? "" : sb_last_error();
  if (got != expected) stop_test(file, line, "%s gave status %d, not %d: \"%s\"", function, got, expected, message);
  size_t length = strlen(function);
  if (strncmp(message, function, length) != 0 || strncmp(message + length, ": ", 2) != 0) {
    stop_test(file, line, "\"%s\" does not start with \"%s: \"", message, function);
  }
  for (const char *word = words; *word; word += *word == '|') {
    size_t size = strcspn(word, "|");
    if (!memmem(message + length, strlen(message + length), word, size)) {
      stop_test(file, line, "\"%s\" does not say \"%.*s\"", message, (int)size, word);
    }
    word += size;
  }
}

void *zeroed(size_t count, size_t size) {
  void *data = calloc(count ? count : 1, size);
  if (!data) STOP("no memory for %zu items of %zu bytes", count, size);
  return data;
}
