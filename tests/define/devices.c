/* Bodies under the compilers of GPU code: all that the manual allows gives the CPU's bits, and a fault has its line. */
#include <stdio.h>
#include <stdlib.h>

#include "core/definitions.h"
#include "define/bodies.h"
#include "define/groups.h"
#include "gpu/drivers/hiprtc.h"
#include "gpu/drivers/nvrtc.h"

enum { COUNT = 37, BYTES = COUNT * LARGEST_STRUCT };
static const char zeros[LARGEST_STRUCT];
static const int64_t shape[] = {COUNT};

static sb_tensor numbers(sb_context *ctx, sb_dtype type, int seed) {
  uint32_t words[BYTES / 4];
  fill_with_numbers(words, BYTES / 4, (uint64_t)seed);
  return (sb_tensor){uploaded(ctx, words, BYTES), type, 1, shape};
}

/* Of an operator's scan, or for k past those, of a map's copy. */
static const char *find_results(sb_context *ctx, int k, char *results) {
  const sb_operator_definition *o = k < OPERATORS ? operators[k] : NULL;
  const sb_map_definition *m = k < OPERATORS ? maps[0] : maps[k - OPERATORS];
  sb_tensor out = numbers(ctx, o ? o->type.dtype : m->result.dtype, 9), in[4];
  for (int i = 0; i < 4; i++) in[i] = numbers(ctx, o ? out.dtype : m->arguments[i].dtype, i);
  if (o) {
    sb_op op = 0;
    CHECK_OK(sb_define_operator(&op, o, zeros));
    CHECK_OK(sb_scan(ctx, &out, in, 0, op, 0));
  } else {
    sb_map map = {.dtype = out.dtype, .parameters.floats[7] = 0.3f};
    CHECK_OK(sb_define_map(&map.function, m));
    for (int i = 1; i < 4 && in[i].dtype; i++) map.operands[i - 1] = &in[i];
    in[0].map = &map;
    CHECK_OK(sb_copy(ctx, &out, in));
  }
  CHECK_OK(sb_download(ctx, results, out.data, BYTES));
  sb_free(ctx, out.data);
  for (int i = 0; i < 4; i++) sb_free(ctx, in[i].data);
  return o ? o->text.name : m->text.name;
}

static void bodies_give_the_cpus_bits(const target *t) {
  sb_context *gpu = open_target(t), *cpu = open_target(find_target("cpu"));
  for (int k = 0; k < OPERATORS + MAPS; k++) {
    char got[BYTES], expected[BYTES];
    find_results(cpu, k, expected);
    const char *name = find_results(gpu, k, got);
    if (memcmp(got, expected, BYTES) != 0) STOP("%s gives other bits than on the CPU", name);
  }
  sb_close(gpu);
  sb_close(cpu);
}

/* The first line draws a warning, the third is wrong, and the file's name needs quoting. */
static const sb_operator_definition faulty = {
    {"faulty", "char narrow = 1000;\n\nreturn left + rihgt; // \\", "my \"odd\\\n?\?/ name.py", 40}, {SB_F32}};

static sb_op define_faulty(void) {
  sb_op op = 0;
  CHECK_OK(sb_define_operator(&op, &faulty, zeros));
  return op;
}

static void check_names_the_fault(void) {
  const char *message = sb_last_error();
  bool has_line = strstr(message, " name.py:42:") || strstr(message, " name.py(42)");
  if (!has_line || !strstr(message, "rihgt")) STOP("the message lacks the line or the name: %s", message);
}

static void a_fault_has_its_line(const target *t) {
  sb_context *ctx = open_target(t);
  sb_tensor x = numbers(ctx, SB_F32, 0);
  CHECK_EQUAL(sb_scan(ctx, &x, &x, 0, define_faulty(), 0), SB_ERROR_COMPILE);
  check_names_the_fault();
  CHECK_OK(sb_scan(ctx, &x, &x, 0, SB_SUM, 0));
  sb_free(ctx, x.data);
  sb_close(ctx);
}

/* What C has and ISO C++ lacks. */
SB_MAP(as_in_c, affine, (double, int64_t), return a ? (affine){x, a} : (affine){(sb_c64){x, 1}.re};)

static void append_kernel(FILE *file, const device_text *device, bool is_operator) {
  fprintf(file, "%s%s", device->text, device->text);
  fprintf(file, "extern \"C\" __global__ void call_%s(unsigned *p) { %s(p, p + 8, p + 16%s); }\n", device->symbol,
          device->symbol, is_operator ? "" : ", p + 24, p + 32, 5, p + 40");
}

/* From malloc: a kernel for each good definition, and for `extra` unless that is 0. */
static char *text_of_all(sb_op extra) {
  char *text = NULL;
  size_t size = 0;
  FILE *file = open_memstream(&text, &size);
  CHECK(file);
  fputs(defined_prelude(), file);
  for (int32_t k = 0, op = 0; k < OPERATORS; k++) {
    CHECK_OK(sb_define_operator(&op, operators[k], zeros));
    append_kernel(file, &find_operator(op)->device, true);
  }
  for (int32_t k = 0, function = 0; k <= MAPS; k++) {
    CHECK_OK(sb_define_map(&function, k < MAPS ? maps[k] : &as_in_c));
    append_kernel(file, &find_map(function)->device, false);
  }
  if (extra) append_kernel(file, &find_operator(extra)->device, true);
  CHECK_EQUAL(fclose(file), 0);
  return text;
}

static void nvrtc_takes_the_bodies(const target *t) {
  (void)t;
  char words[1024];
  if (nvrtc_identify(NEWEST_NVRTC, words, sizeof words) != SB_OK) skip_test("%s", sb_last_error());
  char *good = text_of_all(0), *bad = text_of_all(define_faulty());
  blob binary = {0};
  CHECK_OK(nvrtc_compile(NEWEST_NVRTC, "sm_90", good, &binary));
  free(binary.data);
  CHECK_EQUAL(nvrtc_compile(NEWEST_NVRTC, "sm_90", bad, &binary), SB_ERROR_COMPILE);
  check_names_the_fault();
  free(good);
  free(bad);
}

static void hiprtc_takes_the_bodies(const target *t) {
  (void)t;
  char words[1024];
  if (hiprtc_identify(words, sizeof words) != SB_OK) skip_test("%s", sb_last_error());
  char *text = text_of_all(0);
  blob binary = {0};
  CHECK_OK(hiprtc_compile("gfx942", text, &binary));
  free(binary.data);
  free(text);
}

const test device_tests[] = {TEST(bodies_give_the_cpus_bits, ON_GPU), TEST(a_fault_has_its_line, ON_GPU), {0}};
const test nvrtc_tests[] = {TEST(nvrtc_takes_the_bodies, ON_CPU), {0}};
const test hiprtc_tests[] = {TEST(hiprtc_takes_the_bodies, ON_CPU), {0}};
