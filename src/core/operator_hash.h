/* The name of a user's operator in partials. It is part of their format, so it never changes; see docs/partials.md. */
#ifndef SB_CORE_OPERATOR_HASH_H
#define SB_CORE_OPERATOR_HASH_H

#include "core/definitions.h"

/* For a checked definition and its tidied identity. */
sb_status hash_operator(const sb_operator_definition *definition, const void *identity, uint64_t *hash);

#endif
