#include "gpu/kernel_text.h"

#include <stdlib.h>
#include <string.h>

#include "core/growing_text.h"

char *map_text_of(const sb_context *ctx, const kernel_maps *maps) {
  growing_text t;
  if (!open_text(&t)) return NULL;
  write_map_text(maps, queue_of(ctx)->tuning.near_limit, t.file);
  return close_text(&t);
}

static const defined_operator *operator_in(const setting *s) {
  while (s->name && strcmp(s->name, "OP") != 0) s++;
  return s->name ? find_operator(s->value) : NULL;
}

static void write_function(const device_text *function, bool *has_prelude, FILE *text) {
  if (!*has_prelude) fputs(defined_prelude(), text);
  *has_prelude = true;
  fputs(function->text, text);
}

/* Users' text comes first, where none of our names is taken yet. */
static void write_functions(const defined_operator *op, const kernel_maps *maps, FILE *text) {
  bool has_prelude = false;
  if (op) write_function(&op->device, &has_prelude, text);
  for (int role = 0; role < MAPPED_ROLES; role++) {
    for (int n = 0; maps->of[role] && n < maps->of[role]->step_count; n++) {
      const defined_map *defined = find_map(maps->of[role]->steps[n].function);
      if (defined) write_function(&defined->device, &has_prelude, text);
    }
  }
}

static void write_operator(const defined_operator *op, FILE *text) {
  fprintf(text, "#define DEFINED_OPERATOR %s\n#define DEFINED_FIELDS %uu, %uu, %uu\n#define DEFINED_IDENTITY ",
          op->device.symbol, op->fields.bytes, op->fields.f32s, op->fields.f64s);
  for (int w = 0; w < STRUCT_WORDS; w++) fprintf(text, w + 1 < STRUCT_WORDS ? "%uu, " : "%uu\n", op->identity[w]);
}

char *kernel_text_of(const sb_context *ctx, const kernel_source *source, const kernel *k, const setting *settings,
                     const char *map_text) {
  const defined_operator *op = operator_in(settings);
  growing_text t;
  if (!open_text(&t)) return NULL;
  write_functions(op, &k->maps, t.file);
  fprintf(t.file, "#define LANES %d\n#define THREADS %u\n", properties_of(ctx)->lanes, k->threads);
  for (const setting *s = settings; s->name; s++) {
    int value = op && strcmp(s->name, "OP") == 0 ? FIRST_DEFINED : s->value; /* its number is this process's alone */
    fprintf(t.file, value < 0 ? "#define %s (%d)\n" : "#define %s %d\n", s->name, value);
  }
  if (op) write_operator(op, t.file);
  fputs(map_text, t.file);
  fputs(source->text, t.file);
  return close_text(&t);
}
