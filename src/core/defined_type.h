/* The types of users' maps and operators. */
#ifndef SB_CORE_DEFINED_TYPE_H
#define SB_CORE_DEFINED_TYPE_H

#include "core/definitions.h"
#include "core/tokens.h"

/* Checks a type, which is `role` in messages, and works out where its fields lie. */
sb_status check_defined_type(const char *role, const sb_type *type, field_masks *fields);

/* "float" for SB_F32, and so on; NULL for a type that C has no name for. */
const char *c_name_of(sb_dtype type);

/* The other way; 0 for a token that names no built-in type. */
sb_dtype type_named(token t);

#endif
