/* A FILE that writes to memory. glibc's open_memstream drops what it has no memory for, and reports no error. */
#ifndef SB_CORE_GROWING_TEXT_H
#define SB_CORE_GROWING_TEXT_H

#include <stdbool.h>
#include <stdio.h>

/* Must stay where it is while it is open. */
typedef struct growing_text {
  FILE *file;
  char *data;
  size_t size, room;
  bool is_spoiled;
} growing_text;

bool open_text(growing_text *t);

/* All `size` bytes and a zero, from malloc; or NULL if memory ran out. */
char *close_text(growing_text *t);

#endif
