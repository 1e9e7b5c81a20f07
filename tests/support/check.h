/* Assertions. One that fails says where and why, and ends the process. */
#ifndef SB_TESTS_CHECK_H
#define SB_TESTS_CHECK_H

#include <stdbool.h>

#include "samebits.h"

enum { EXIT_SKIPPED = 77 }; /* ctest's SKIP_RETURN_CODE */

#define STOP(...) stop_test(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : STOP("%s is false", #condition))
#define CHECK_EQUAL(got, expected) check_equal(__FILE__, __LINE__, #got, (int64_t)(got), (int64_t)(expected))
#define CHECK_OK(call) ((call) == SB_OK ? (void)0 : STOP("%s failed: %s", #call, sb_last_error()))

/* `call` gives `status`, with a message that starts with "function: " and holds each of the '|'-separated `words`. */
#define CHECK_FAILS(call, status, function, words) check_failure(__FILE__, __LINE__, call, status, function, words)

__attribute__((noreturn, format(printf, 3, 4))) void stop_test(const char *file, int line, const char *format, ...);
__attribute__((noreturn, format(printf, 1, 2))) void skip_test(const char *format, ...);
void check_equal(const char *file, int line, const char *what, int64_t got, int64_t expected);
void check_failure(const char *file, int line, sb_status got, sb_status expected, const char *function,
                   const char *words);

/* Has `last_words` called when an assertion or a sanitizer ends the process. */
void when_test_stops(void (*last_words)(void));

/* For a fuzzer, which sees only signals, and has its own use for the sanitizers' last words. */
void abort_when_test_stops(void);

/* calloc that succeeds or ends the test. */
__attribute__((returns_nonnull)) void *zeroed(size_t count, size_t size);

#endif
