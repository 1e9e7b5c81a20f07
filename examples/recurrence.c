/* h = a * h + b along each row, from h = 0, as a scan. A step is the function h -> a * h + b, and two steps in a row
   are again such a function. Composing them is associative, though it does not commute. */
#include <samebits/define.h>

#include "example.h"

SB_STRUCT(affine, float a, b;)
SB_OPERATOR(compose, affine, {
  affine both = {left.a * right.a, right.a * left.b + right.b};
  return both;
})
SB_MAP(pair, affine, (float, float), return (affine){x, a};)

static void recurrence(sb_context *ctx, const sb_tensor *h, const sb_tensor *a, const sb_tensor *b) {
  sb_op op = 0;
  sb_map paired = {0, SB_BYTES(sizeof(affine)), {b}};
  check(sb_define_operator(&op, &compose, &(affine){1, 0}));
  check(sb_define_map(&paired.function, &pair));
  sb_tensor steps = *a;
  steps.map = &paired;

  affine *composed = on_device(ctx, NULL, a->shape[0] * a->shape[1] * sizeof(affine));
  check(sb_scan(ctx, &(sb_tensor){composed, paired.dtype, 2, a->shape}, &steps, 1, op, 0));

  /* Each function's value at 0 is its b: every second float. */
  check(sb_copy(ctx, h, &(sb_tensor){&composed->b, SB_F32, 2, a->shape, (int64_t[]){2 * a->shape[1], 2}}));
  sb_free(ctx, composed);
}

int main(int argc, char **argv) {
  float decays[2][4] = {{0.5f, 0.5f, 0.5f, 0.5f}, {0.9f, 0.9f, 0, 0.9f}}, inputs[2][4] = {{1, 1, 1, 1}, {1, 2, 3, 4}};
  int64_t shape[] = {2, 4};
  sb_context *ctx = NULL;
  check(sb_open(&ctx, argc > 1 ? argv[1] : "cpu"));
  sb_tensor a = {on_device(ctx, decays, sizeof decays), SB_F32, 2, shape};
  sb_tensor b = {on_device(ctx, inputs, sizeof inputs), SB_F32, 2, shape};
  recurrence(ctx, &b, &a, &b);
  print_matrix(ctx, &b);
  sb_free(ctx, a.data);
  sb_free(ctx, b.data);
  sb_close(ctx);
  return 0;
}
