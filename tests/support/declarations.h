/* Holds our declaration of a vendor's function to the vendor's header. */
#ifndef SB_TESTS_DECLARATIONS_H
#define SB_TESTS_DECLARATIONS_H

#include <string.h>

#include "support/check.h"

/* `ours` is the name as we load it. The header renames a function when its interface changes, and dlsym would still
   find the old one. */
#define CHECK_DECLARATION(ours, function, type) \
  check_declaration(ours, #function, __builtin_types_compatible_p(__typeof__(function), type));

static inline void check_declaration(const char *ours, const char *theirs, bool same_type) {
  if (strcmp(ours, theirs) != 0) STOP("we load %s, but the header means %s by that", ours, theirs);
  if (!same_type) STOP("our declaration of %s is not the header's", ours);
}

#endif
