/* The contract fixes the tree, so an operator that is not associative has one result too. Most of these are not, and
   their identities are no such thing: any other tree shows, and so does any padding. */
#include "support/operators.h"

#include <pthread.h>

#include "support/check.h"
#include "support/structs.h"

/* clang-format off */
SB_OPERATOR(plus, float, return left + right;)
SB_OPERATOR(blend, double, return left * 0.9 - right * 1.1;)
SB_OPERATOR(stir8, uint8_t, return (uint8_t)(left * 3 + right * 5 + 1);)
SB_OPERATOR(stir16, int16_t, return (int16_t)((left * 3 + (left < right)) ^ right);)
SB_OPERATOR(stir64, uint64_t, return (left ^ left >> 29) * 0x9e3779b97f4a7c15u + right;)
SB_OPERATOR(colors, color,
  color c = {(uint8_t)(left.g * 3 + right.r), (uint8_t)(left.b ^ right.g), (uint8_t)(left.r - right.b * 5 + 1)};
  return c;)
SB_OPERATOR(tags, tagged,
  tagged t = {(int8_t)(left.tag * 3 - right.tag), (uint16_t)(left.n * 5 + right.n * 3 + right.tag)};
  return t;)
SB_OPERATOR(compose, affine,
  affine both = {left.a * right.a, right.a * left.b + right.b};
  return both;)
SB_OPERATOR(triples, triple,
  triple t = {(left.hash ^ left.hash >> 15) * 0x2c1b3c6du + right.hash, left.sum + right.sum, left.low, right.high};
  return t;)
SB_OPERATOR(pads, padded,
  left.x = right.tag & 1 ? left.x * 0.7 + right.x : left.x - right.x;
  left.tag = (uint8_t)(left.tag * 7 + right.tag);
  return left;)
SB_OPERATOR(wides, wide,
  wide w = {(left.hash ^ left.hash >> 31) * 0xbf58476d1ce4e5b9u + right.hash + left.n, {0, 0, 0},
            left.n * 3 + right.n, left.x + right.x};
  for (int i = 0; i < 3; i++) w.v[i] = left.v[(i + 1) % 3] * 0.9f + right.v[i];
  return w;)
SB_OPERATOR(tinies, tiny, return (tiny){(uint8_t)(left.n * 7 - right.n * 3 + 2)};)
SB_OPERATOR(couples, couple, return (couple){(int8_t)(left.q * 3 + right.p), (int8_t)(left.p - right.q * 5 + 1)};)
/* clang-format on */

static const own_operator operators[OWN_OPERATORS] = {
    [PLUS] = {&plus, &(const float){0}},
    [BLEND] = {&blend, &(const double){0.25}},
    [STIR8] = {&stir8, &(const uint8_t){77}},
    [STIR16] = {&stir16, &(const int16_t){-1234}},
    [STIR64] = {&stir64, &(const uint64_t){0x0123456789abcdef}},
    [COLORS] = {&colors, &(const color){1, 2, 3}},
    [TAGS] = {&tags, &(const tagged){-4, 50000}},
    [COMPOSE] = {&compose, &(const affine){1, 0}},
    [TRIPLES] = {&triples, &(const triple){6, 7, -8, 9}},
    [PADS] = {&pads, &(const padded){10, -0.0}},
    [WIDES] = {&wides, &(const wide){11, {12, 13, 14}, 15, 16}},
    [TINIES] = {&tinies, &(const tiny){17}},
    [COUPLES] = {&couples, &(const couple){-18, 19}},
};

static sb_op ops[OWN_OPERATORS];

static void define_all(void) {
  for (int i = 0; i < OWN_OPERATORS; i++) {
    CHECK_OK(sb_define_operator(&ops[i], operators[i].definition, operators[i].identity));
  }
}

sb_op own_op(int which) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, define_all);
  return ops[which];
}

const own_operator *own_operator_of(sb_op op) {
  for (int i = 0; i < OWN_OPERATORS; i++) {
    if (ops[i] == op) return &operators[i];
  }
  STOP("%d is not one of the tests' operators", op);
}

const char *operator_name(sb_op op) {
  static const char *const names[] = {"none", "sum", "prod", "min", "max", "assign", "and", "or", "xor", "logsumexp"};
  return is_own_op(op) ? own_operator_of(op)->definition->text.name : names[op];
}
