/* Definitions. An input is two bytes for types, and texts that end with zeros: the name, the body, the file, and the
   names and the fields of two structs. */
#include <stdlib.h>

#include "core/definitions.h"
#include "fuzz/fuzz.h"
#include "support/random.h"

enum { NAME, BODY, FILE_NAME, STRUCTS, TEXTS = STRUCTS + 4 };

static void seed_definitions(void) {
#define SEED(text) add_seed(text, sizeof(text))
  SEED(
      "\x88\x0c"
      "compose\0return (affine){left.a * right.a, left.b++ + right.b}; /* a */ // b\0f.c\0affine\0float a, b;");
  SEED(
      "\x98\x82"
      "f\0char c = '\\''; return expf(position) + \"\\\\\"[0];\0a\"?\0wide\0uint8_t t; double v[1][2];\0"
      "two\0bool p; int8_t q;");
  SEED(
      "\x0d\x0b"
      "g\0return (sb_c64){x->re, sb_log(a)};\0");
}

static sb_type type_of(uint8_t code, char *const *texts) {
  return (sb_type){code & 0x80 ? SB_BYTES(code & 0x3f) : code & 0x1f, texts[0], texts[1]};
}

/* What is defined once has the same number again. */
static void define(uint8_t first_type, uint8_t second_type, char *const *texts) {
  sb_text text = {texts[NAME], texts[BODY], texts[FILE_NAME], first_type - 8};
  sb_type first = type_of(first_type, texts + STRUCTS), second = type_of(second_type, texts + STRUCTS + 2);
  sb_operator_definition as_operator = {text, first};
  sb_map_definition as_map = {text, first, {second, second_type & 0x40 ? first : (sb_type){0}}};
  uint8_t identity[64];
  memset(identity, second_type, sizeof identity);
  sb_op op = 0, again = 0;
  sb_function function = 0;
  sb_status status = sb_define_operator(&op, &as_operator, identity);
  check_status(status, "sb_define_operator");
  if (status == SB_OK) {
    CHECK(sb_define_operator(&again, &as_operator, identity) == SB_OK && again == op);
    CHECK(find_operator(op)->type == first.dtype && dtype_size(first.dtype) <= LARGEST_STRUCT);
    CHECK(strstr(find_operator(op)->device.text, find_operator(op)->device.symbol));
  }
  status = sb_define_map(&function, &as_map);
  check_status(status, "sb_define_map");
  if (status == SB_OK) CHECK(find_map(function)->arguments[0] == second.dtype);
}

static void read_definition(const uint8_t *data, size_t size) {
  char *texts[TEXTS] = {NULL};
  if (size < 2) return;
  for (size_t at = 2, i = 0; at < size && i < TEXTS; at += strlen(texts[i++]) + 1) {
    texts[i] = strndup((const char *)data + at, size - at);
    CHECK(texts[i] != NULL);
  }
  define(data[0], data[1], texts);
  for (int i = 0; i < TEXTS; i++) free(texts[i]);
}

const fuzz_target definition_target = {"definition", seed_definitions, read_definition};
