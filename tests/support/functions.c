/* Each is defined for all arguments and parameters, and none shows the bits of a NaN. */
#include "support/functions.h"

#include <pthread.h>
#include <string.h>

#include "samebits/math.h"
#include "support/check.h"
#include "support/structs.h"

/* clang-format off */
SB_MAP(scale, float, (float), return x * parameters.floats[0] + parameters.floats[7];)
SB_MAP(numbered, uint32_t, (uint8_t, int64_t),
  return (uint32_t)((uint64_t)position * 0x9e3779b1u + ((uint64_t)a >> 20) + x + parameters.bytes[31]);)
SB_MAP(soften, double, (double, float, int16_t), return sb_exp(x * 0.125) * sb_logf(a * a + 1) - b;)
SB_MAP(choose, int16_t, (float, int32_t, bool, uint64_t),
  return (int16_t)(x > 0 ? a >> 3 : b ? (int)(c % 1000) : -1);)
SB_MAP(is_odd, bool, (int8_t), return (x ^ position) & 1;)
SB_MAP(pair, affine, (float, float), affine step = {x, a}; return step;)
SB_MAP(unpack, double, (padded, triple), return x.tag & 1 ? x.x : (double)a.sum + a.high;)
SB_MAP(pack, padded, (double, uint8_t), padded p = {a, x + (double)position}; return p;)
SB_MAP(tag, tagged, (uint16_t), tagged t = {(int8_t)position, x}; return t;)
SB_MAP(paint, color, (color, tagged), x.g = (uint8_t)(x.r + a.n); x.b ^= (uint8_t)a.tag; return x;)
SB_MAP(grow, wide, (wide, color, affine, float), x.n += a.b; x.v[1] = b.a * c + b.b; return x;)
SB_MAP(split, couple, (int16_t, tiny), return (couple){(int8_t)(x >> 8), (int8_t)(x + a.n)};)
SB_MAP(squeeze, tiny, (couple), return (tiny){(uint8_t)(x.p * 3 + x.q)};)
/* clang-format on */

static const sb_map_definition *const maps[OWN_FUNCTIONS] = {
    [SCALE] = &scale, [NUMBERED] = &numbered, [SOFTEN] = &soften,   [CHOOSE] = &choose, [IS_ODD] = &is_odd,
    [PAIR] = &pair,   [UNPACK] = &unpack,     [PACK] = &pack,       [TAG] = &tag,       [PAINT] = &paint,
    [GROW] = &grow,   [SPLIT] = &split,       [SQUEEZE] = &squeeze,
};

static sb_function functions[OWN_FUNCTIONS];

static void define_all(void) {
  for (int i = 0; i < OWN_FUNCTIONS; i++) CHECK_OK(sb_define_map(&functions[i], maps[i]));
}

sb_function own_function(int which) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, define_all);
  return functions[which];
}

const sb_map_definition *own_map_of(sb_function function) {
  for (int i = 0; i < OWN_FUNCTIONS; i++) {
    if (functions[i] == function) return maps[i];
  }
  STOP("%d is not one of the tests' maps", function);
}

bool sees_position(sb_function function) { return strstr(own_map_of(function)->text.body, "position"); }

const char *map_name(sb_function function) {
  static const char *const names[] = {"none",        "convert",    "constant", "position",      "rows",   "where",
                                      "add",         "subtract",   "multiply", "divide",        "modulo", "shift_left",
                                      "shift_right", "and",        "or",       "xor",           "equal",  "not_equal",
                                      "less",        "less_equal", "greater",  "greater_equal", "not",    "negate",
                                      "abs",         "square",     "sqrt",     "exp",           "log"};
  return is_own_function(function) ? own_map_of(function)->text.name : names[function];
}
