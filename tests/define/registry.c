/* sb_define_operator and sb_define_map: what they keep, and what they refuse. */
#include <pthread.h>
#include <stdlib.h>

#include "core/definitions.h"
#include "define/groups.h"

SB_OPERATOR(add, float, return left + right;)
SB_MAP(halve, float, (float), return x / 2; /* no position */)
SB_MAP(number, int64_t, (bool, int, unsigned), return position;)

static const char zeros[64];

static sb_op defined(const sb_operator_definition *d, const void *identity) {
  sb_op op = 0;
  CHECK_OK(sb_define_operator(&op, d, identity));
  return op;
}

static void macros_describe_the_types(const target *t) {
  (void)t;
  sb_function function = 0;
  CHECK_OK(sb_define_map(&function, &number));
  const defined_map *m = find_map(function);
  CHECK(strcmp(m->name, "number") == 0 && m->result == SB_I64 && m->sees_position);
  CHECK(memcmp(m->arguments, (sb_dtype[]){SB_BOOL, SB_I32, SB_U32, 0}, sizeof m->arguments) == 0);
  CHECK_OK(sb_define_map(&function, &halve));
  CHECK(!find_map(function)->sees_position);
  CHECK(!find_operator(function) && !find_map(defined(&add, zeros)));
  CHECK(!find_map(function + 2) && !find_map(INT32_MAX) && !find_map(INT32_MIN) && !find_operator(SB_SUM));
}

static void same_definition_same_value(const target *t) {
  (void)t;
  sb_op op = defined(&add, zeros);
  sb_operator_definition copy = add;
  char *body = strdup(add.text.body);
  copy.text.body = body;
  CHECK_EQUAL(defined(&copy, zeros), op);
  *strchr(body, '+') = '*';
  sb_op changed = defined(&copy, zeros);
  free(body);
  CHECK(changed != op && strcmp(find_operator(changed)->device.symbol, find_operator(op)->device.symbol) != 0);
  CHECK(strstr(find_operator(changed)->device.text, "left * right"));

  copy = add;
  copy.loop = NULL;
  sb_op others[] = {defined(&copy, zeros), defined(&add, &(float){-0.0f})};
  for (int i = 0; i < COUNT_OF(others); i++) {
    CHECK(others[i] != op && strcmp(find_operator(others[i])->device.text, find_operator(op)->device.text) == 0);
  }
}

static sb_operator_definition of_struct(size_t size, const char *fields) {
  return (sb_operator_definition){{"first", "return left;"}, {SB_BYTES((int)size), "thing", fields}};
}

#define CHECK_FIELDS(bytes, f32s, f64s, ...) \
  check_fields(of_struct(sizeof(struct {__VA_ARGS__}), #__VA_ARGS__), (field_masks){bytes, f32s, f64s})

static void check_fields(sb_operator_definition d, field_masks expected) {
  field_masks got = find_operator(defined(&d, zeros))->fields;
  CHECK_EQUAL(got.bytes, expected.bytes);
  CHECK_EQUAL(got.f32s, expected.f32s);
  CHECK_EQUAL(got.f64s, expected.f64s);
}

static void fields_lie_as_in_c(const target *t) {
  (void)t;
  CHECK_FIELDS(0x1, 0, 0, bool b;);
  CHECK_FIELDS(0x7, 0, 0, uint8_t rgb[3];);
  CHECK_FIELDS(0x1f1, 0x2, 0, int8_t a; float b; bool c;);
  CHECK_FIELDS(0xff0d, 0, 0x4, uint8_t a; int16_t b; double c;);
  CHECK_FIELDS(0xfff, 0x6, 0, int a; sb_c64 z;);
  CHECK_FIELDS(0xffff0f, 0, 0x14, unsigned a; sb_c128 z;);
  CHECK_FIELDS(0xffffffff, 0x3f, 0, float m[2][2], v, w[1]; uint64_t n;);
  check_fields(of_struct(8, "\n float /* x; */ a; // and\n\tint32_t b [ 1 ] ;\n"), (field_masks){0xff, 0x1, 0});

  unsigned char junk[12];
  memset(junk, 0xff, sizeof junk);
  sb_operator_definition d = of_struct(sizeof junk, "int8_t a; float b; int16_t c;");
  CHECK(memcmp(find_operator(defined(&d, junk))->identity, (u32[STRUCT_WORDS]){0xff, 0x7fc00000, 0xffff}, 32) == 0);
}

#define REFUSED(change, status, words)                                                               \
  do {                                                                                               \
    sb_operator_definition d = add;                                                                  \
    sb_op op = -7;                                                                                   \
    change;                                                                                          \
    CHECK_FAILS(sb_define_operator(&op, &d, zeros), SB_ERROR_##status, "sb_define_operator", words); \
    CHECK_EQUAL(op, -7);                                                                             \
  } while (0)

static void bad_fields(const target *t) {
  (void)t;
  REFUSED(d = of_struct(4, ""), ARGUMENT, "thing|float|at their end");
  REFUSED(d = of_struct(4, "float a"), ARGUMENT, "semicolon|at their end");
  REFUSED(d = of_struct(8, "long a;"), ARGUMENT, "int8_t to uint64_t|long a;");
  REFUSED(d = of_struct(4, "unsigned int a;"), ARGUMENT, "one word|int a;");
  REFUSED(d = of_struct(8, "float *a;"), ARGUMENT, "a name|*a;");
  REFUSED(d = of_struct(4, "int a : 3;"), ARGUMENT, "semicolon|: 3");
  REFUSED(d = of_struct(4, "float a; /* open"), ARGUMENT, "/* open");
  REFUSED(d = of_struct(8, "float a[N];"), ARGUMENT, "decimal length|N]");
  REFUSED(d = of_struct(8, "bool a[010];"), ARGUMENT, "decimal length|010");
  REFUSED(d = of_struct(8, "float a[1 + 1];"), ARGUMENT, "a ]|+ 1");
  REFUSED(d = of_struct(8, "float a["), ARGUMENT, "decimal length|at their end");
  REFUSED(d = of_struct(5, "bool a; float b;"), TYPE, "thing has 5 bytes|take 8");
  REFUSED(d = of_struct(32, "bool a[18446744073709551648][4294967296];"), TYPE, "32 bytes|at least 33");
  REFUSED(d = of_struct(36, "float a[9];"), TYPE, "36 bytes|at most 32");
}

static void bad_operators(const target *t) {
  (void)t;
  sb_op unused = 0;
  CHECK_FAILS(sb_define_operator(NULL, &add, zeros), SB_ERROR_ARGUMENT, "sb_define_operator", "op is NULL");
  CHECK_FAILS(sb_define_operator(&unused, NULL, zeros), SB_ERROR_ARGUMENT, "sb_define_operator", "definition is NULL");
  CHECK_FAILS(sb_define_operator(&unused, &add, NULL), SB_ERROR_ARGUMENT, "sb_define_operator", "identity is NULL");
  REFUSED(d.reserved[1] = 1, ARGUMENT, "reserved");
  REFUSED(d.text.name = NULL, ARGUMENT, "name is NULL");
  REFUSED(d.text.name = "a */ b", ARGUMENT, "a */ b|identifier");
  REFUSED(d.text.name = "", ARGUMENT, "identifier");
  REFUSED(d.text.body = NULL, ARGUMENT, "body is NULL");
  REFUSED(d.text.probe = fmaf, COMPILE, "add|registry.c|-ffp-contract=off");
  REFUSED(d.text.body = "return expf (left);", ARGUMENT, "add calls expf|sb_expf");
  REFUSED(d.text.body = "return erf(left);", ARGUMENT, "add calls erf");
  REFUSED(d.type.dtype = 0, TYPE, "dtype 0");
  REFUSED(d.type.dtype = SB_BYTES(0), TYPE, "dtype 65536");
  REFUSED(d.type.dtype = SB_BF16, TYPE, "bf16|float");
  REFUSED(d = of_struct(4, NULL), ARGUMENT, "fields are NULL");
  REFUSED((d = of_struct(4, "int a;"), d.type.name = NULL), ARGUMENT, "name is NULL");
  REFUSED((d = of_struct(4, "int a;"), d.type.name = "float"), ARGUMENT, "float|identifier");

  sb_operator_definition harmless = add;
  harmless.text.body = "float exp = sb_expf(left); // exp(left)\nreturn exp;";
  defined(&harmless, zeros);
}

static void bad_maps(const target *t) {
  (void)t;
  sb_function function = 0;
  sb_map_definition d = halve;
  CHECK_FAILS(sb_define_map(NULL, &d), SB_ERROR_ARGUMENT, "sb_define_map", "function is NULL");
  CHECK_FAILS(sb_define_map(&function, NULL), SB_ERROR_ARGUMENT, "sb_define_map", "definition is NULL");
  d.arguments[2] = d.result;
  CHECK_FAILS(sb_define_map(&function, &d), SB_ERROR_ARGUMENT, "sb_define_map", "type of b is given|type of a");
  d.arguments[1] = (sb_type){SB_BYTES(4), "thing", "int a;"};
  d.result = (sb_type){SB_BYTES(4), "thing", "float a;"};
  CHECK_FAILS(sb_define_map(&function, &d), SB_ERROR_TYPE, "sb_define_map", "two structs|thing");
  d.arguments[0].dtype = 0;
  CHECK_FAILS(sb_define_map(&function, &d), SB_ERROR_TYPE, "sb_define_map", "type of x|dtype 0");
  d.result.dtype = SB_F16;
  CHECK_FAILS(sb_define_map(&function, &d), SB_ERROR_TYPE, "sb_define_map", "result's type is f16");
  d.text.probe = fmaf;
  CHECK_FAILS(sb_define_map(&function, &d), SB_ERROR_COMPILE, "sb_define_map", "halve|-ffp-contract=off");
  CHECK_EQUAL(function, 0);
}

static void operators_that_do_not_fit(const target *t) {
  sb_context *ctx = open_target(t);
  double in_data[2] = {0}, out_data[2] = {0};
  sb_tensor in = {in_data, SB_F32, 1, (int64_t[]){2}}, out = {out_data, SB_F64, 1, in.shape};
  sb_operator_definition thing = of_struct(4, "int a;");
  CHECK_FAILS(sb_scan(ctx, &out, &in, 0, defined(&add, zeros), 0), SB_ERROR_TYPE, "sb_scan", "f64|add needs f32");
  out.dtype = SB_BYTES(4);
  CHECK_FAILS(sb_scan(ctx, &out, &in, 0, defined(&thing, zeros), 0), SB_ERROR_TYPE, "sb_scan", "f32|never converted");
  in.dtype = SB_BYTES(4);
  CHECK_FAILS(sb_scan(ctx, &out, &in, 0, defined(&thing, zeros), 0), SB_ERROR_ARGUMENT, "sb_scan", "first|no loop");
  CHECK_FAILS(sb_scan(ctx, &out, &in, 0, FIRST_DEFINED + 9, 0), SB_ERROR_ARGUMENT, "sb_scan", "op is 65545");
  sb_close(ctx);
}

enum { RACERS = 4, LAPS = 200 };

static void *define_many(void *ops) {
  for (int i = 0; i < LAPS; i++) {
    float identity = (float)i;
    sb_op op = ((sb_op *)ops)[i] = defined(&add, &identity);
    CHECK_EQUAL(find_operator(op)->identity[0], bits_of_f32(identity));
  }
  return NULL;
}

static sb_op raced[RACERS][LAPS];

static void define_in_child(const target *t) {
  (void)t;
  sb_op again[LAPS];
  define_many(again);
  CHECK(memcmp(again, raced[0], sizeof again) == 0);
}

static void racing_threads_agree(const target *t) {
  pthread_t threads[RACERS];
  for (int k = 0; k < RACERS; k++) CHECK_EQUAL(pthread_create(&threads[k], NULL, define_many, raced[k]), 0);
  for (int k = 0; k < RACERS; k++) CHECK_EQUAL(pthread_join(threads[k], NULL), 0);
  for (int k = 1; k < RACERS; k++) CHECK(memcmp(raced[k], raced[0], sizeof *raced) == 0);
  CHECK(!find_operator(FIRST_DEFINED + LAPS));
  join_process(start_process(define_in_child, t));
}

const test registry_tests[] = {
    TEST(macros_describe_the_types, ON_CPU),
    TEST(same_definition_same_value, ON_CPU),
    TEST(fields_lie_as_in_c, ON_CPU),
    TEST(bad_fields, ON_CPU),
    TEST(bad_operators, ON_CPU),
    TEST(bad_maps, ON_CPU),
    TEST(operators_that_do_not_fit, ON_CPU),
    TEST(racing_threads_agree, ON_CPU),
    {0},
};
