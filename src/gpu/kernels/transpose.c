/* A copy whose input and output run along different axes: a block turns a patch in shared memory, so that both sides
   move whole cache lines. The patch has TALL elements along the input's axis and BROAD along the output's, both powers
   of two. Settings: IN, OUT, TALL, BROAD and those of walk.h. A point is a patch. */
#include "element/convert.h"
#include "gpu/kernels/input.h"
#include "gpu/kernels/walk.h"

#define OUT_WORDS WORDS_OF(SIZE_OF(OUT))
#define STEPS (TALL * BROAD / THREADS)

/* How far step i takes a thread along a side that adjacent threads follow, and across it. */
#define ALONG(i, side) ((i)*THREADS % (side))
#define ACROSS(i, side) ((i)*THREADS / (side))

typedef struct patch {
  u32 words[OUT_WORDS][BROAD][TALL + GREATER(32 / BROAD, 1)]; /* the gap spreads a warp's columns over the banks */
} patch;

KERNEL(copy_arguments, 1) {
  SHARED(patch, shared);
  point p = point_of(args.axes, block_index());
  i64 turned_left = args.turned_length - (i64)p.at[RANK - 2] * TALL, left = args.length - (i64)p.at[RANK - 1] * BROAD;
  int near = (int)thread_index() % TALL, far = (int)thread_index() / TALL;

  const char *in = args.in + offset_of(args.axes, &p, 1) + near * args.in_turned_step + far * args.in_step;
  u32 fetched[STEPS][WORDS_OF(SIZE_OF(IN))] = {{0}};
  EACH (i, STEPS) {
    bool exists = near + ALONG(i, TALL) < turned_left && far + ACROSS(i, TALL) < left;
    load_input(&args, exists, fetched[i], in + ALONG(i, TALL) * args.in_turned_step + ACROSS(i, TALL) * args.in_step,
               SIZE_OF(IN), ALIGNMENT_OF(IN), HINT_NONE);
  }
  EACH (i, STEPS) {
    element x = unpack(fetched[i], 0, SIZE_OF(IN));
    u32 words[OUT_WORDS] = {0};
    pack(words, 0, SIZE_OF(OUT), IN == OUT ? x : convert(OUT, IN, x));
    EACH (w, OUT_WORDS) shared->words[w][far + ACROSS(i, TALL)][near + ALONG(i, TALL)] = words[w];
  }
  sync_block();

  near = (int)thread_index() % BROAD;
  far = (int)thread_index() / BROAD;
  char *out = args.out + offset_of(args.axes, &p, 0) + near * args.out_step + far * args.out_turned_step;
  EACH (i, STEPS) {
    if (near + ALONG(i, BROAD) >= left || far + ACROSS(i, BROAD) >= turned_left) continue;
    u32 words[OUT_WORDS];
    EACH (w, OUT_WORDS) words[w] = shared->words[w][near + ALONG(i, BROAD)][far + ACROSS(i, BROAD)];
    store_pack(out + ALONG(i, BROAD) * args.out_step + ACROSS(i, BROAD) * args.out_turned_step, words, SIZE_OF(OUT),
               ALIGNMENT_OF(OUT), HINT_NONE);
  }
}
