#include "core/operator_hash.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/defined_type.h"
#include "core/growing_text.h"
#include "core/tokens.h"
#include "core/xxh64.h"

static void write_token(FILE *text, token t) { fprintf(text, "%.*s ", t.length, t.start); }

/* Each field as a declaration of its own. */
static void write_fields(FILE *text, const char *fields) {
  const char *type = NULL;
  for (token t = first_token(fields); t.length; t = token_after(t)) {
    if (!type) {
      type = c_name_of(type_named(t));
      fprintf(text, "%s ", type);
    } else if (token_is(t, ",")) {
      fprintf(text, "; %s ", type);
    } else {
      write_token(text, t);
      if (token_is(t, ";")) type = NULL;
    }
  }
}

/* Keeps together what a blank would give another meaning: `a++ + b` is not `a + ++b`. */
static token whole_token(token t) {
  char first = *t.start;
  if ((first == '+' || first == '-' || first == '&') && t.start[1] == first) t.length = 2;
  if (first != '\'' && first != '"') return t;
  while (t.start[t.length] && t.start[t.length] != first) {
    t.length += t.start[t.length] == '\\' && t.start[t.length + 1] ? 2 : 1;
  }
  t.length += t.start[t.length] == first;
  return t;
}

/* The last token, if it closes a brace that is the first; else NULL. */
static const char *enclosing_brace(const char *body) {
  token t = first_token(body);
  if (!token_is(t, "{")) return NULL;
  for (int depth = 0; t.length; t = token_after(t)) {
    t = whole_token(t);
    depth += token_is(t, "{") - token_is(t, "}");
    if (!depth) return token_after(t).length ? NULL : t.start;
  }
  return NULL;
}

/* C and Python call one struct by different names, and only in C is a body often put in braces. */
static void write_body(FILE *text, const char *body, const sb_type *type) {
  bool is_member = false;
  const char *end = enclosing_brace(body);
  token t = end ? token_after(first_token(body)) : first_token(body);
  for (; t.length && t.start != end; t = token_after(t)) {
    t = whole_token(t);
    bool names_struct = is_opaque(type->dtype) && !is_member && token_is(t, type->name);
    write_token(text, names_struct ? (token){"$", 1} : t);
    is_member = token_is(t, ".") || token_is(t, ">");
  }
}

static void write_operator(FILE *text, const sb_operator_definition *d, const u8 *identity) {
  if (is_opaque(d->type.dtype)) {
    write_fields(text, d->type.fields);
  } else {
    fprintf(text, "%s ", c_name_of(d->type.dtype));
  }
  fputc('\n', text);
  write_body(text, d->text.body, &d->type);
  fputc('\n', text);
  for (int64_t i = 0; i < dtype_size(d->type.dtype); i++) fprintf(text, "%02x", identity[i]);
}

sb_status hash_operator(const sb_operator_definition *definition, const void *identity, uint64_t *hash) {
  growing_text text;
  if (open_text(&text)) write_operator(text.file, definition, identity);
  char *bytes = text.file ? close_text(&text) : NULL;
  if (!bytes) return FAIL(SB_ERROR_MEMORY, "out of memory for a definition");
  *hash = xxh64(bytes, text.size);
  free(bytes);
  return SB_OK;
}
