/* A user's program, in C or C++, for compilers.sh. It prints a digest of each loop's results, what the probe shows,
   and whether the program's own a * b + c was fused. */
#include <stdio.h>
#include <string.h>

#include "samebits/define.h"

int left, x, position; /* the names in a body must not make -Wshadow complain */

#include "bodies.h"

enum { COUNT = 203, WORDS = 8 * 3 * COUNT };
static uint32_t inputs[4][WORDS] __attribute__((aligned(16))), results[WORDS] __attribute__((aligned(16)));
static uint64_t digest;

static void absorb(const sb_type *type) {
  for (size_t i = 0; i < COUNT * size_of(type); i++) {
    bool is_padding = strcmp(type->name, "padded") == 0 && 0xc00e >> i % sizeof(padded) & 1;
    if (!is_padding) digest = (digest ^ ((const unsigned char *)results)[i]) * 0x100000001b3u;
  }
}

/* Each case must equal single steps, which no compiler has vectorised. */
static void try_operator(const sb_operator_definition *d) {
  const char *out = (const char *)results, *one = (const char *)inputs[0], *other = (const char *)inputs[1];
  size_t size = size_of(&d->type);
  const struct {
    const char *left, *right;
    int64_t left_step, right_step;
  } cases[] = {{one, other, 1, 1}, {out, other, 1, 1}, {one, out, 1, 1},        {one, other, 0, 1},
               {one, out, 0, 1},   {one, other, 2, 2}, {one, one + size, 2, 2}, {one, other, 3, 0}};
  for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
    memcpy(results, inputs[2], sizeof results);
#ifdef SINGLE_STEPS
    for (size_t i = 0; i < COUNT; i++) {
      d->loop((char *)results + i * size, cases[k].left + i * size * cases[k].left_step, 5,
              cases[k].right + i * size * cases[k].right_step, 5, 1);
    }
#else
    d->loop(results, cases[k].left, cases[k].left_step, cases[k].right, cases[k].right_step, COUNT);
#endif
    absorb(&d->type);
  }
}

static void try_map(const sb_map_definition *d) {
  const void *arguments[] = {inputs[0], inputs[1], inputs[2], inputs[3]};
  int64_t positions[COUNT];
  sb_parameters parameters;
  memcpy(&parameters, inputs[3], sizeof parameters);
  for (int i = 0; i < COUNT; i++) positions[i] = 7 * i;
  d->loop(results, arguments, positions, &parameters, COUNT);
  absorb(&d->result);
}

static void report(const sb_text *text) {
  printf("%s %016llx, probe %a\n", text->name, (unsigned long long)digest,
         text->probe(1 + 1 / 8192.0f, 1 + 1 / 8192.0f, -1 - 1 / 4096.0f));
}

int main(void) {
  for (int k = 0; k < 4; k++) fill_with_numbers(inputs[k], WORDS, (uint64_t)k);
  for (int k = 0; k < OPERATORS; k++) try_operator(operators[k]), report(&operators[k]->text);
  for (int k = 0; k < MAPS; k++) try_map(maps[k]), report(&maps[k]->text);

  for (int i = 0; i < WORDS; i++) {
    float value = sb_float_of_(inputs[0][i]);
    digest = digest * 31 + sb_float_bits_(sb_expf(value)) + sb_double_bits_(sb_log(sb_exp(value)));
  }
  printf("exp and log outside a body %016llx\n", (unsigned long long)digest);

  volatile float factor = 1 + 1 / 8192.0f;
  fprintf(stderr, "%s\n", factor * factor + (-1 - 1 / 4096.0f) != 0 ? "fused" : "apart");
  return 0;
}
