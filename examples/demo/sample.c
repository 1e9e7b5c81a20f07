/* Top-k, a running sum of the weights, and two searches in it, which are reductions. A running sum does not depend on
   what follows it, and stays flat across zeros. So a row with a small k is not changed by a batch with a large one. */
#include "sample.h"

#define TRY(call)                       \
  do {                                  \
    sb_status status = (call);          \
    if (status != SB_OK) return status; \
  } while (0)

/* x is a logit, a the row's best, and c the rank of x. */
SB_MAP(weight, float, (float, float, request, int32_t), {
  bool is_valid = b.temperature >= 0 && b.k <= parameters.integers[0] && b.draw >= 0 && b.draw < 1;
  float power = sb_expf(x == a ? 0 : (x - a) / b.temperature);
  return !is_valid ? NAN : c < b.k ? power : 0;
})

/* x is a running sum, a the last, and b is p. The least result is the weight of the tokens that are kept. */
SB_MAP(if_enough, float, (float, float, float), return x >= b * a ? x : INFINITY;)

/* x is a running sum, a the weight that is kept, b the draw, and c the token. */
SB_MAP(if_passed, int32_t, (float, float, float, int32_t), return x > b * a ? c : -1;)
SB_OPERATOR(first_token, int32_t, return left >= 0 ? left : right;)

static int64_t width_for(int64_t vocabulary, int32_t most_k) { return most_k < vocabulary ? most_k : vocabulary; }

size_t sampling_bytes(int64_t rows, int64_t vocabulary, int32_t most_k) {
  return rows * (width_for(vocabulary, most_k) * (sizeof(double) + sizeof(int32_t) + sizeof(float)) + sizeof(float));
}

sb_status sample_tokens(sb_context *ctx, int32_t *tokens, const sb_tensor *logits, const request *requests,
                        int32_t most_k, void *workspace) {
  int64_t rows = logits->shape[0], width = width_for(logits->shape[1], most_k), count = rows * width;
  int64_t matrix[] = {rows, width}, column[] = {rows, 1}, strides[] = {width, 1};
  int64_t field_strides[] = {sizeof(request) / sizeof(float), 1};
  sb_tensor sorted = {workspace, logits->dtype, 2, matrix};
  sb_tensor order = {(double *)sorted.data + count, SB_I32, 2, matrix};
  sb_tensor sums = {(int32_t *)order.data + count, SB_F32, 2, matrix};
  sb_tensor kept = {(float *)sums.data + count, SB_F32, 2, column};
  sb_tensor best = {sorted.data, logits->dtype, 2, column, strides};
  sb_tensor total = {(float *)sums.data + width - 1, SB_F32, 2, column, strides};
  sb_tensor asked = {(void *)requests, SB_BYTES(sizeof(request)), 2, column};
  sb_tensor p = {(void *)&requests->p, SB_F32, 2, column, field_strides};
  sb_tensor draw = {(void *)&requests->draw, SB_F32, 2, column, field_strides};
  sb_tensor ranks = {NULL, SB_I32, 1, &width, .map = &(sb_map){SB_MAP_POSITION, SB_I32}};

  sb_map weights = {0, SB_F32, {&best, &asked, &ranks}, .parameters.integers = {most_k}};
  sb_map enough = {0, SB_F32, {&total, &p}};
  sb_map passed = {0, SB_I32, {&kept, &draw, &order}};
  sb_op first = 0;
  TRY(sb_define_map(&weights.function, &weight));
  TRY(sb_define_map(&enough.function, &if_enough));
  TRY(sb_define_map(&passed.function, &if_passed));
  TRY(sb_define_operator(&first, &first_token, &(int32_t){-1}));

  TRY(sb_top_k(ctx, &sorted, &order, logits, 1, 0));
  sorted.map = &weights;
  TRY(sb_scan(ctx, &sums, &sorted, 1, SB_SUM, 0));
  sums.map = &enough;
  TRY(sb_reduce(ctx, &kept, &sums, (int[]){1}, 1, SB_MIN));
  sums.map = &passed;
  return sb_reduce(ctx, &(sb_tensor){tokens, SB_I32, 2, column}, &sums, (int[]){1}, 1, first);
}
