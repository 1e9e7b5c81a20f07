#include "core/definitions.h"

const char *defined_prelude(void) { return ""; }
const defined_operator *find_operator(sb_op op) { return (void)op, NULL; }
const defined_map *find_map(sb_function function) { return (void)function, NULL; }
