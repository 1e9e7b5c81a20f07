/* The RMS norm of each row, in two passes: a sum of squares, and a copy through a map of our own. */
#include <samebits/define.h>

#include "example.h"

/* a is the row's sum of squares, and b the column's weight. The parameters are the row's length and epsilon. */
SB_MAP(normalise, float, (float, float, float), {
  float mean = a / parameters.floats[0];
  return x / sqrtf(mean + parameters.floats[1]) * b;
})

/* `out` may be `x`. */
static void rms_norm(sb_context *ctx, const sb_tensor *out, const sb_tensor *x, const sb_tensor *weights,
                     float epsilon) {
  int64_t column[] = {x->shape[0], 1};
  sb_tensor sums = {on_device(ctx, NULL, column[0] * sizeof(float)), SB_F32, 2, column};

  sb_map square = {SB_MAP_SQUARE, SB_F32};
  sb_map scale = {0, SB_F32, {&sums, weights}, {.floats = {(float)x->shape[1], epsilon}}};
  check(sb_define_map(&scale.function, &normalise));
  sb_tensor squares = *x, scaled = *x;
  squares.map = &square;
  scaled.map = &scale;

  check(sb_reduce(ctx, &sums, &squares, (int[]){1}, 1, SB_SUM));
  check(sb_copy(ctx, out, &scaled));
  sb_free(ctx, sums.data);
}

int main(int argc, char **argv) {
  float rows[2][4] = {{1, 2, 3, 4}, {-5, 5, -5, 5}}, gains[4] = {1, 1, 2, 0.5f};
  sb_context *ctx = NULL;
  check(sb_open(&ctx, argc > 1 ? argv[1] : "cpu"));
  sb_tensor x = {on_device(ctx, rows, sizeof rows), SB_F32, 2, (int64_t[]){2, 4}};
  sb_tensor weights = {on_device(ctx, gains, sizeof gains), SB_F32, 1, (int64_t[]){4}};
  rms_norm(ctx, &x, &x, &weights, 1e-6f);
  print_matrix(ctx, &x);
  sb_free(ctx, x.data);
  sb_free(ctx, weights.data);
  sb_close(ctx);
  return 0;
}
