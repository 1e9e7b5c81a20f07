/* Draws a language model's next tokens. A row's token depends on its own logits and request alone: not on the rest of
   the batch, on `most_k` or on the device. */
#ifndef DEMO_SAMPLE_H
#define DEMO_SAMPLE_H

#include <samebits/define.h>

/* A token's weight is exp(logit / temperature). Of the k best tokens, the fewest that have a share p of their weight
   are kept, and `draw`, a uniform number in [0, 1), picks among those. Equal logits rank by their order, and a
   temperature of 0 draws among the best. */
SB_STRUCT(request, float temperature; int32_t k; float p, draw;)

/* Of the workspace for `rows` rows of `vocabulary` logits. */
size_t sampling_bytes(int64_t rows, int64_t vocabulary, int32_t most_k);

/* `logits` is a matrix of floats that has at least one column. For each of its rows there is one of the `requests`, and
   room in `tokens`; both are on the device, like the workspace. No k may be above `most_k`, which sets the cost. A row
   with a NaN, or whose request is out of range, gets the token -1. Never waits, so a graph can capture it. */
sb_status sample_tokens(sb_context *ctx, int32_t *tokens, const sb_tensor *logits, const request *requests,
                        int32_t most_k, void *workspace);

#endif
