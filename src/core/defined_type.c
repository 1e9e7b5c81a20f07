#include "core/defined_type.h"

static const struct {
  const char *name;
  sb_dtype type;
} numbers[] = {{"bool", SB_BOOL},    {"int8_t", SB_I8},  {"int16_t", SB_I16},  {"int32_t", SB_I32},
               {"int64_t", SB_I64},  {"uint8_t", SB_U8}, {"uint16_t", SB_U16}, {"uint32_t", SB_U32},
               {"uint64_t", SB_U64}, {"float", SB_F32},  {"double", SB_F64},   {"sb_c64", SB_C64},
               {"sb_c128", SB_C128}, {"int", SB_I32},    {"unsigned", SB_U32}};
enum { NUMBERS = sizeof numbers / sizeof *numbers };

const char *c_name_of(sb_dtype type) {
  for (int i = 0; i < NUMBERS; i++) {
    if (numbers[i].type == type) return numbers[i].name;
  }
  return NULL;
}

sb_dtype type_named(token t) {
  for (int i = 0; i < NUMBERS; i++) {
    if (token_is(t, numbers[i].name)) return numbers[i].type;
  }
  return 0;
}

/* Fields as a C compiler lays them out. Sizes stop growing soon after they pass LARGEST_STRUCT. */
typedef struct layout {
  const sb_type *type;
  token next;
  int64_t size, alignment;
  field_masks fields;
} layout;

static int64_t aligned(int64_t size, int64_t alignment) { return (size + alignment - 1) / alignment * alignment; }

static void append(layout *l, sb_dtype type) {
  int64_t part = dtype_alignment(type), start = aligned(l->size, part);
  l->size = start + dtype_size(type);
  if (part > l->alignment) l->alignment = part;
  for (int64_t at = start; at < l->size && at < LARGEST_STRUCT; at += part) {
    l->fields.bytes |= ((1u << part) - 1) << at;
    if (type == SB_F32 || type == SB_C64) l->fields.f32s |= 1u << at / 4;
    if (type == SB_F64 || type == SB_C128) l->fields.f64s |= 1u << at / 4;
  }
}

static sb_status refuse_token(const layout *l, const char *expected) {
  return FAIL(SB_ERROR_ARGUMENT, "the fields of %s need %s %s%.24s%s", l->type->name, expected,
              l->next.length ? "at \"" : "at their end", l->next.start, l->next.length ? "\"" : "");
}

static bool take(layout *l, const char *text) {
  if (!token_is(l->next, text)) return false;
  l->next = token_after(l->next);
  return true;
}

static int64_t at_most_too_many(int64_t count) { return count > LARGEST_STRUCT ? LARGEST_STRUCT + 1 : count; }

static sb_status read_extent(layout *l, int64_t *count) {
  int64_t extent = 0;
  int digits = 0;
  for (; is_digit(l->next.start[digits]); digits++)
    extent = at_most_too_many(10 * extent + l->next.start[digits] - '0');
  if (!digits || digits < l->next.length || *l->next.start == '0') return refuse_token(l, "a decimal length above 0");
  *count = at_most_too_many(*count * extent);
  l->next = token_after(l->next);
  return take(l, "]") ? SB_OK : refuse_token(l, "a ]");
}

static sb_status read_field(layout *l, sb_dtype type) {
  if (!is_letter(*l->next.start) || type_named(l->next)) return refuse_token(l, "a name, after a type of one word,");
  l->next = token_after(l->next);
  int64_t count = 1;
  while (take(l, "[")) TRY(read_extent(l, &count));
  while (count-- && l->size <= LARGEST_STRUCT) append(l, type);
  return SB_OK;
}

static sb_status read_declaration(layout *l) {
  sb_dtype type = type_named(l->next);
  if (!type) return refuse_token(l, "bool, int8_t to uint64_t, int, unsigned, float, double, sb_c64 or sb_c128");
  l->next = token_after(l->next);
  do {
    TRY(read_field(l, type));
  } while (take(l, ","));
  return take(l, ";") ? SB_OK : refuse_token(l, "a comma or a semicolon");
}

static sb_status check_struct(const char *role, layout *l) {
  const sb_type *type = l->type;
  int size = (int)dtype_size(type->dtype);
  if (!type->name || !type->fields) {
    return FAIL(SB_ERROR_ARGUMENT, "%s is a struct, but its %s NULL", role, type->name ? "fields are" : "name is");
  }
  if (!is_identifier(type->name) || type_named(first_token(type->name))) {
    return FAIL(SB_ERROR_ARGUMENT, "%s is named \"%.64s\", but a struct needs a C identifier that no built-in type has",
                role, type->name);
  }
  if (size > LARGEST_STRUCT) {
    return FAIL(SB_ERROR_TYPE, "%s has %d bytes, but a struct may have at most %d", type->name, size, LARGEST_STRUCT);
  }
  l->next = first_token(type->fields);
  do {
    TRY(read_declaration(l));
  } while (l->next.length);
  int needed = (int)aligned(l->size, l->alignment);
  if (needed == size) return SB_OK;
  return FAIL(SB_ERROR_TYPE, "%s has %d bytes, but its fields and their padding take %s%d", type->name, size,
              needed > LARGEST_STRUCT ? "at least " : "", needed);
}

sb_status check_defined_type(const char *role, const sb_type *type, field_masks *fields) {
  layout l = {.type = type, .alignment = 1};
  if (is_opaque(type->dtype)) {
    TRY(check_struct(role, &l));
  } else if (c_name_of(type->dtype)) {
    append(&l, type->dtype);
  } else if (IS_HALF(type->dtype)) {
    return FAIL(SB_ERROR_TYPE, "%s is %s, but a body computes with float, to which such elements are converted", role,
                dtype_text(type->dtype).text);
  } else {
    return FAIL(SB_ERROR_TYPE, "%s has the dtype %d, which is no sb_dtype", role, (int)type->dtype);
  }
  *fields = l.fields;
  return SB_OK;
}
