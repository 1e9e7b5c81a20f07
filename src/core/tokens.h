/* Reads the C text of a user's definition, a token at a time. */
#ifndef SB_CORE_TOKENS_H
#define SB_CORE_TOKENS_H

#include <stdbool.h>
#include <string.h>

/* A name, a run of digits and letters, or one other character. At the text's end its length is 0. */
typedef struct token {
  const char *start;
  int length;
} token;

static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

static inline const char *skip_blanks_and_comments(const char *at) {
  for (;;) {
    at += strspn(at, " \t\n\r\f\v");
    const char *end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
    if (!end && strncmp(at, "//", 2) != 0) return at;
    at = end ? end + 2 : at + strcspn(at, "\n");
  }
}

static inline token first_token(const char *text) {
  token t = {skip_blanks_and_comments(text), 0};
  while (is_letter(t.start[t.length]) || is_digit(t.start[t.length])) t.length++;
  if (!t.length && *t.start) t.length = 1;
  return t;
}

static inline token token_after(token t) { return first_token(t.start + t.length); }

static inline bool token_is(token t, const char *text) {
  return strncmp(t.start, text, (size_t)t.length) == 0 && !text[t.length];
}

static inline bool is_identifier(const char *text) { return is_letter(*text) && !text[first_token(text).length]; }

#endif
