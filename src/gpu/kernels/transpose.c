/* A copy whose input and output run along different axes: a block turns a square of EDGE x EDGE elements in shared
   memory, so that both sides move whole cache lines. Settings: IN, OUT, EDGE and those of walk.h. A point is a square.
 */
#include "element/convert.h"
#include "gpu/kernels/input.h"
#include "gpu/kernels/walk.h"

#define OUT_WORDS WORDS_OF(SIZE_OF(OUT))
#define STEP (THREADS / EDGE)

typedef struct square {
  u32 words[OUT_WORDS][EDGE][EDGE + 1]; /* an odd width spreads a column over the banks */
} square;

KERNEL(copy_arguments, 1) {
  SHARED(square, shared);
  point p = point_of(args.axes, block_index());
  i64 turned_left = args.turned_length - (i64)p.at[RANK - 2] * EDGE, left = args.length - (i64)p.at[RANK - 1] * EDGE;
  int near = (int)thread_index() % EDGE, far = (int)thread_index() / EDGE;

  const char *in = args.in + offset_of(args.axes, &p, 1) + near * args.in_turned_step + far * args.in_step;
  u32 fetched[EDGE / STEP][WORDS_OF(SIZE_OF(IN))] = {{0}};
  EACH (i, EDGE / STEP) {
    bool exists = near < turned_left && far + i * STEP < left;
    load_input(&args, exists, fetched[i], in + i * STEP * args.in_step, SIZE_OF(IN), ALIGNMENT_OF(IN), HINT_NONE);
  }
  EACH (i, EDGE / STEP) {
    element x = unpack(fetched[i], 0, SIZE_OF(IN));
    u32 words[OUT_WORDS] = {0};
    pack(words, 0, SIZE_OF(OUT), IN == OUT ? x : convert(OUT, IN, x));
    EACH (w, OUT_WORDS) shared->words[w][far + i * STEP][near] = words[w];
  }
  sync_block();

  char *out = args.out + offset_of(args.axes, &p, 0) + near * args.out_step + far * args.out_turned_step;
  EACH (i, EDGE / STEP) {
    if (near >= left || far + i * STEP >= turned_left) continue;
    u32 words[OUT_WORDS];
    EACH (w, OUT_WORDS) words[w] = shared->words[w][near][far + i * STEP];
    store_pack(out + i * STEP * args.out_turned_step, words, SIZE_OF(OUT), ALIGNMENT_OF(OUT), HINT_NONE);
  }
}
