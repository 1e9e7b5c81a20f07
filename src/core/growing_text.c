#include "core/growing_text.h"

#include <stdlib.h>
#include <string.h>

static ssize_t append(void *cookie, const char *data, size_t size) {
  growing_text *t = cookie;
  if (!t->is_spoiled && t->size + size >= t->room) {
    t->room = 2 * t->size + size + 1;
    char *larger = realloc(t->data, t->room);
    t->is_spoiled = !larger;
    if (larger) t->data = larger;
  }
  if (!t->is_spoiled) {
    *(char *)mempcpy(t->data + t->size, data, size) = 0;
    t->size += size;
  }
  return (ssize_t)size;
}

bool open_text(growing_text *t) {
  *t = (growing_text){fopencookie(t, "w", (cookie_io_functions_t){.write = append})};
  return t->file;
}

char *close_text(growing_text *t) {
  bool failed = ferror(t->file);
  failed |= fclose(t->file) != 0;
  append(t, "", 0);
  if (!failed && !t->is_spoiled) return t->data;
  free(t->data);
  return NULL;
}
