/* The tests' own maps, as a user would define them, and the names of all maps. */
#ifndef SB_TESTS_FUNCTIONS_H
#define SB_TESTS_FUNCTIONS_H

#include <stdbool.h>

#include "samebits/define.h"

enum { SCALE, NUMBERED, SOFTEN, CHOOSE, IS_ODD, PAIR, UNPACK, PACK, TAG, PAINT, GROW, SPLIT, SQUEEZE, OWN_FUNCTIONS };

sb_function own_function(int which);
static inline bool is_own_function(sb_function function) { return function > SB_MAP_LOG; }
const sb_map_definition *own_map_of(sb_function function);

bool sees_position(sb_function function);

const char *map_name(sb_function function); /* "add", "scale" */

#endif
