#include "operations/definition.h"

#define DECLARE(number, name) extern const definition name##_definition;
EVERY_OPERATION(DECLARE)

#define DEFINITION(number, name) &name##_definition,
const definition *const definitions[OPERATIONS] = {EVERY_OPERATION(DEFINITION)};

#define FUNCTION_NAME(number, name) "sb_" #name,
const char *const function_names[OPERATIONS] = {EVERY_OPERATION(FUNCTION_NAME)};
