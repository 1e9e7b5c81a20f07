#include "core/device_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/defined_type.h"
#include "core/growing_text.h"
#include "core/tokens.h"

typedef struct writer {
  FILE *file;
  const signature *s;
  const char *symbol;
} writer;

static bool is_operator(const signature *s) { return s->count == 1; }
static int count_arguments(const signature *s) { return is_operator(s) ? 2 : s->count - 1; }
static int type_of_argument(const signature *s, int k) { return is_operator(s) ? 0 : k + 1; }

static const char *name_of_argument(const signature *s, int k) {
  static const char *const names[] = {"left", "right", "x", "a", "b", "c"};
  return names[is_operator(s) ? k : k + 2];
}

/* The first of the types that is the same struct as type i. */
static int first_like(const signature *s, int i) {
  int first = 0;
  while (s->types[first].dtype != s->types[i].dtype || strcmp(s->types[first].name, s->types[i].name) != 0) first++;
  return first;
}

/* The compiler counts what follows from the user's line. */
static void write_origin(const writer *w) {
  const sb_text *text = w->s->text;
  fprintf(w->file, "#line %d \"", text->line > 0 ? (int)text->line : 1);
  for (const char *c = text->file ? text->file : text->name; *c; c++) {
    if (*c == '"' || *c == '\\' || *c == '?') fputc('\\', w->file);
    fputc((unsigned char)*c < ' ' ? ' ' : *c, w->file);
  }
  fputs("\"\n", w->file);
}

/* A struct has its own name only inside the body, since other definitions and the kernel may use that name too. */
static void write_types(const writer *w) {
  for (int i = 0; i < w->s->count; i++) {
    const sb_type *type = &w->s->types[i];
    write_origin(w);
    if (!is_opaque(type->dtype)) {
      fprintf(w->file, "typedef %s", c_name_of(type->dtype));
    } else if (first_like(w->s, i) < i) {
      fprintf(w->file, "typedef %s_%d", w->symbol, first_like(w->s, i));
    } else {
      fprintf(w->file, "typedef struct { %s\n}", type->fields);
    }
    fprintf(w->file, " %s_%d;\n", w->symbol, i);
  }
}

static bool names_struct(const signature *s, token t) {
  for (int i = 0; i < s->count; i++) {
    if (is_opaque(s->types[i].dtype) && token_is(t, s->types[i].name)) return true;
  }
  return token_is(t, "sb_c64") || token_is(t, "sb_c128");
}

/* NVRTC has no compound literals, so the cast of each `(type){` is marked for the prelude to drop. */
static void write_statements(const writer *w) {
  const char *rest = w->s->text->body;
  for (token t = first_token(rest); t.length; t = token_after(t)) {
    token name = token_after(t), end = token_after(name);
    if (!token_is(t, "(") || !names_struct(w->s, name) || !token_is(end, ")") || !token_is(token_after(end), "{"))
      continue;
    fprintf(w->file, "%.*s SB_LITERAL_", (int)(t.start - rest), rest);
    rest = t.start;
  }
  fprintf(w->file, "%s\n\n", rest); /* two, in case it ends with a backslash */
}

static void write_body(const writer *w) {
  const signature *s = w->s;
  write_origin(w);
  fprintf(w->file, "SB_DEVICE_ %s_0 %s_body(", w->symbol, w->symbol);
  for (int k = 0; k < count_arguments(s); k++) {
    fprintf(w->file, "%s%s_%d %s", k ? ", " : "", w->symbol, type_of_argument(s, k), name_of_argument(s, k));
  }
  fputs(is_operator(s) ? ") {" : ", int64_t position, const sb_parameters parameters) {", w->file);
  for (int i = 0; i < s->count; i++) {
    if (is_opaque(s->types[i].dtype) && first_like(s, i) == i) {
      fprintf(w->file, " typedef %s_%d %s;", w->symbol, i, s->types[i].name);
    }
  }
  fputs(" {\n", w->file);
  write_origin(w);
  write_statements(w);
  write_origin(w);
  fputs("}}\n#line 1 \"samebits\"\n", w->file);
}

static void write_entry(const writer *w) {
  const signature *s = w->s;
  fprintf(w->file, "SB_DEVICE_ void %s(unsigned *out", w->symbol);
  for (int k = 0; k < (is_operator(s) ? 2 : 4); k++) fprintf(w->file, ", const unsigned *in%d", k);
  fputs(is_operator(s) ? ") {\n"
                       : ", long long position, const void *given) {\n"
                         "  sb_parameters parameters;\n"
                         "  SB_COPY_(&parameters, given, sizeof parameters);\n",
        w->file);
  for (int k = 0; k < count_arguments(s); k++) {
    fprintf(w->file, "  SB_READ_(%s_%d, %s, in%d);\n", w->symbol, type_of_argument(s, k), name_of_argument(s, k), k);
  }
  fprintf(w->file, "  SB_WRITE_(%s_0, out, %s_body(", w->symbol, w->symbol);
  for (int k = 0; k < count_arguments(s); k++) fprintf(w->file, "%s%s.value", k ? ", " : "", name_of_argument(s, k));
  fputs(is_operator(s) ? "));\n}\n" : ", position, parameters));\n}\n", w->file);
}

static char *text_with_symbol(const signature *s, const char *symbol) {
  growing_text text;
  if (!open_text(&text)) return NULL;
  writer w = {text.file, s, symbol};
  fprintf(w.file, "#ifndef %s_given /* %s */\n#define %s_given\nSB_ENTER_\n", symbol, s->text->name, symbol);
  write_types(&w);
  write_body(&w);
  write_entry(&w);
  fprintf(w.file, "SB_LEAVE_(%s)\n#endif\n", symbol);
  return close_text(&text);
}

char *write_device_text(const signature *s, char symbol[SYMBOL_SIZE]) {
  char *nameless = text_with_symbol(s, "");
  if (!nameless) return NULL;
  uint64_t hash = 0xcbf29ce484222325u; /* FNV-1a: it only has to tell apart the few definitions of one kernel */
  for (const char *c = nameless; *c; c++) hash = (hash ^ (unsigned char)*c) * 0x100000001b3u;
  free(nameless);
  snprintf(symbol, SYMBOL_SIZE, "sb_defined_%016" PRIx64, hash);
  return text_with_symbol(s, symbol);
}
