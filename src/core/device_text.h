/* A user's definition as text for a GPU's compiler. */
#ifndef SB_CORE_DEVICE_TEXT_H
#define SB_CORE_DEVICE_TEXT_H

#include "core/definitions.h"

enum { SYMBOL_SIZE = 32, MOST_TYPES = 5 };

/* A checked definition. The first type is the result's; a map also has those of its arguments. */
typedef struct signature {
  const sb_text *text;
  int count;
  sb_type types[MOST_TYPES];
} signature;

/* The text is from malloc, or NULL if there is no memory. Two definitions with equal texts differ at most in their
   loops and identities. */
char *write_device_text(const signature *s, char symbol[SYMBOL_SIZE]);

#endif
