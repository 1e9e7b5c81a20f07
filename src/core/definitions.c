#include "core/definitions.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "core/defined_type.h"
#include "core/device_text.h"
#include "core/float_state.h"
#include "core/operator_hash.h"
#include "core/tokens.h"

typedef struct entry {
  bool is_operator;
  defined_operator as_operator; /* zero for a map */
  defined_map as_map;           /* zero for an operator */
  char symbol[SYMBOL_SIZE];
  char *text;
  char name[];
} entry;

/* Filled from the front, each by one atomic step, so there is no lock for a fork to catch in another thread's hands. */
enum { MOST_DEFINITIONS = 1 << 16 };
static _Atomic(const entry *) entries[MOST_DEFINITIONS];

static const entry *find_entry(int32_t number) {
  uint32_t place = (uint32_t)number - FIRST_DEFINED;
  return place < MOST_DEFINITIONS ? atomic_load_explicit(&entries[place], memory_order_acquire) : NULL;
}

const defined_operator *find_operator(sb_op op) {
  const entry *e = find_entry(op);
  return e && e->is_operator ? &e->as_operator : NULL;
}

const defined_map *find_map(sb_function function) {
  const entry *e = find_entry(function);
  return e && !e->is_operator ? &e->as_map : NULL;
}

sb_op operator_with_hash(uint64_t hash) {
  sb_op found = 0;
  const entry *e = NULL;
  for (sb_op op = FIRST_DEFINED; (e = find_entry(op)); op++) {
    if (!e->is_operator || e->as_operator.hash != hash) continue;
    if (e->as_operator.loop) return op;
    if (!found) found = op;
  }
  return found;
}

static bool are_same(const entry *a, const entry *b) {
  return strcmp(a->symbol, b->symbol) == 0 && strcmp(a->text, b->text) == 0 && a->as_map.loop == b->as_map.loop &&
         a->as_operator.loop == b->as_operator.loop &&
         memcmp(a->as_operator.identity, b->as_operator.identity, LARGEST_STRUCT) == 0;
}

/* Takes over `made`. */
static sb_status enter(entry *made, int32_t *number) {
  int place = 0;
  for (; place < MOST_DEFINITIONS; place++) {
    const entry *held = atomic_load(&entries[place]);
    if (!held && atomic_compare_exchange_strong(&entries[place], &held, made)) {
      *number = FIRST_DEFINED + place;
      return SB_OK;
    }
    if (are_same(held, made)) break;
  }
  free(made->text);
  free(made);
  if (place == MOST_DEFINITIONS) {
    return FAIL(SB_ERROR_MEMORY, "a process may have at most %d maps and operators", MOST_DEFINITIONS);
  }
  *number = FIRST_DEFINED + place;
  return SB_OK;
}

static sb_status make_entry(const signature *s, entry **made) {
  size_t name_size = strlen(s->text->name) + 1;
  entry *e = calloc(1, sizeof *e + name_size);
  if (e) e->text = write_device_text(s, e->symbol);
  if (!e || !e->text) {
    free(e);
    return FAIL(SB_ERROR_MEMORY, "out of memory for a definition");
  }
  memcpy(e->name, s->text->name, name_size);
  *made = e;
  return SB_OK;
}

/* The functions of <math.h> that each device's library rounds in its own way. */
static bool is_inexact(token t) {
  static const char *const names[] = {"exp",   "exp2",  "exp10", "expm1", "log",  "log2",   "log10",
                                      "log1p", "pow",   "cbrt",  "hypot", "sin",  "cos",    "tan",
                                      "asin",  "acos",  "atan",  "atan2", "sinh", "cosh",   "tanh",
                                      "asinh", "acosh", "atanh", "erf",   "erfc", "tgamma", "lgamma"};
  token stem = {t.start, t.length - (t.start[t.length - 1] == 'f')};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (token_is(t, names[i]) || token_is(stem, names[i])) return true;
  }
  return false;
}

static sb_status check_calls(const sb_text *text) {
  for (token t = first_token(text->body); t.length; t = token_after(t)) {
    if (!token_is(token_after(t), "(") || !is_inexact(t)) continue;
    return FAIL(SB_ERROR_ARGUMENT,
                "%s calls %.*s, whose bits differ between devices; write it with sb_exp and sb_log, or sb_expf and "
                "sb_logf",
                text->name, t.length, t.start);
  }
  return SB_OK;
}

static bool mentions(const char *body, const char *name) {
  token t = first_token(body);
  while (t.length && !token_is(t, name)) t = token_after(t);
  return t.length;
}

/* The product is 1 + 2^-12 + 2^-26, whose last term survives only if it is not rounded. */
static sb_status check_probe(const sb_text *text) {
  if (!text->probe) return SB_OK;
  float_state callers;
  enter_default_float_state(&callers);
  volatile bool is_exact = text->probe(1 + 0x1p-13f, 1 + 0x1p-13f, -1 - 0x1p-12f) == 0;
  restore_float_state(&callers);
  if (is_exact) return SB_OK;
  return FAIL(SB_ERROR_COMPILE,
              "the compiler of %s fuses a * b + c, so its bits would differ from a GPU's; compile %s with "
              "-ffp-contract=off, and if that is not enough, with no -march",
              text->name, text->file ? text->file : "its file");
}

static sb_status check_text(const sb_text *text, const uint64_t reserved[2]) {
  if (reserved[0] || reserved[1]) return FAIL(SB_ERROR_ARGUMENT, "the definition's reserved fields must be zero");
  if (!text->name || !text->body) {
    return FAIL(SB_ERROR_ARGUMENT, "the definition's %s is NULL", text->name ? "body" : "name");
  }
  if (!is_identifier(text->name)) {
    return FAIL(SB_ERROR_ARGUMENT, "the definition is named \"%.64s\", but needs a C identifier", text->name);
  }
  TRY(check_calls(text));
  return check_probe(text);
}

static sb_status define_operator(sb_op *op, const sb_operator_definition *d, const void *identity) {
  if (!op || !d || !identity) return FAIL(SB_ERROR_ARGUMENT, "%s is NULL", !op ? "op" : !d ? "definition" : "identity");
  defined_operator o = {.type = d->type.dtype, .loop = d->loop};
  TRY(check_text(&d->text, d->reserved));
  TRY(check_defined_type("the operator's type", &d->type, &o.fields));
  memcpy(o.identity, identity, (size_t)dtype_size(o.type));
  if (o.type == SB_BOOL) o.identity[0] = o.identity[0] != 0;
  float_state callers;
  enter_default_float_state(&callers);
  tidy_words(o.identity, STRUCT_WORDS, o.fields);
  restore_float_state(&callers);
  TRY(hash_operator(d, o.identity, &o.hash));

  entry *e = NULL;
  TRY(make_entry(&(signature){&d->text, 1, {d->type}}, &e));
  o.name = e->name;
  o.device = (device_text){e->symbol, e->text};
  e->is_operator = true;
  e->as_operator = o;
  return enter(e, op);
}

static sb_status add_argument(signature *s, const sb_type *type, const char *role) {
  field_masks fields;
  TRY(check_defined_type(role, type, &fields));
  for (int i = 0; i < s->count && is_opaque(type->dtype); i++) {
    const sb_type *other = &s->types[i];
    if (is_opaque(other->dtype) && strcmp(other->name, type->name) == 0 && strcmp(other->fields, type->fields) != 0) {
      return FAIL(SB_ERROR_TYPE, "two structs are named %s, but have different fields", type->name);
    }
  }
  s->types[s->count++] = *type;
  return SB_OK;
}

static sb_status define_map(sb_function *function, const sb_map_definition *d) {
  static const char *const roles[] = {"the type of x", "the type of a", "the type of b", "the type of c"};
  if (!function || !d) return FAIL(SB_ERROR_ARGUMENT, "%s is NULL", function ? "definition" : "function");
  defined_map m = {.result = d->result.dtype, .loop = d->loop};
  signature s = {&d->text, 1, {d->result}};
  TRY(check_text(&d->text, d->reserved));
  TRY(check_defined_type("the result's type", &d->result, &m.fields));
  for (int k = 0; k < 4; k++) {
    m.arguments[k] = d->arguments[k].dtype;
    if (k && !m.arguments[k]) continue;
    if (s.count <= k) return FAIL(SB_ERROR_ARGUMENT, "%s is given, but not %s", roles[k], roles[s.count - 1]);
    TRY(add_argument(&s, &d->arguments[k], roles[k]));
  }
  m.sees_position = mentions(d->text.body, "position");

  entry *e = NULL;
  TRY(make_entry(&s, &e));
  m.name = e->name;
  m.device = (device_text){e->symbol, e->text};
  e->as_map = m;
  return enter(e, function);
}

sb_status sb_define_operator(sb_op *op, const sb_operator_definition *definition, const void *identity) {
  return from_function(__func__, define_operator(op, definition, identity));
}

sb_status sb_define_map(sb_function *function, const sb_map_definition *definition) {
  return from_function(__func__, define_map(function, definition));
}
