/* The softmax of each row, from built-in maps alone. The exponentials are never stored. */
#include "example.h"

/* `out` may be `x`. */
static void softmax(sb_context *ctx, const sb_tensor *out, const sb_tensor *x) {
  int64_t column[] = {x->shape[0], 1};
  sb_tensor greatest = {on_device(ctx, NULL, column[0] * sizeof(float)), SB_F32, 2, column};
  sb_tensor total = {on_device(ctx, NULL, column[0] * sizeof(float)), SB_F32, 2, column};

  sb_map shifted = {SB_MAP_SUBTRACT, SB_F32, {&greatest}};
  sb_map power = {SB_MAP_EXP, SB_F32, .first = &shifted};
  sb_map share = {SB_MAP_DIVIDE, SB_F32, {&total}, .first = &power};
  sb_tensor powers = *x, shares = *x;
  powers.map = &power;
  shares.map = &share;

  check(sb_reduce(ctx, &greatest, x, (int[]){1}, 1, SB_MAX));
  check(sb_reduce(ctx, &total, &powers, (int[]){1}, 1, SB_SUM));
  check(sb_copy(ctx, out, &shares));
  sb_free(ctx, greatest.data);
  sb_free(ctx, total.data);
}

int main(int argc, char **argv) {
  float logits[2][4] = {{1, 2, 3, 4}, {1000, 1000, 999, -1000}};
  sb_context *ctx = NULL;
  check(sb_open(&ctx, argc > 1 ? argv[1] : "cpu"));
  sb_tensor x = {on_device(ctx, logits, sizeof logits), SB_F32, 2, (int64_t[]){2, 4}};
  softmax(ctx, &x, &x);
  print_matrix(ctx, &x);
  sb_free(ctx, x.data);
  sb_close(ctx);
  return 0;
}
