/* A copy whose input and output run along different axes: a block turns a patch in shared memory, so that both sides
   move whole cache lines. The patch has TALL elements along the input's side and BROAD along the output's, both powers
   of two. Settings: IN, OUT, TALL, BROAD, TALL_PAIRED, BROAD_PAIRED, LIST_SIZE and those of walk.h. A point is a patch.
 */
#include "element/convert.h"
#include "gpu/kernels/input.h"
#include "gpu/kernels/transpose_arguments.h"
#include "gpu/kernels/walk.h"

#define OUT_WORDS WORDS_OF(SIZE_OF(OUT))
#define STEPS (TALL * BROAD / THREADS)

/* How far step i takes a thread along a side that adjacent threads follow, and across it. */
#define ALONG(i, side) ((i)*THREADS % (side))
#define ACROSS(i, side) ((i)*THREADS / (side))

enum { OF_OUT, OF_IN };

typedef struct patch {
  u32 words[OUT_WORDS][BROAD][TALL + GREATER(32 / BROAD, 1)]; /* the gap spreads a warp's columns over the banks */
} patch;

/* A thread's first place in the matrix, and how many there are from it on. */
typedef struct place {
  item_number tall, broad;
  int talls, broads;
} place;

INLINE place place_of(const transpose_arguments *a, const point *p, item_number talls, int tall, int broad) {
  place first = {p->at[RANK - 2] * TALL + tall, p->at[RANK - 1] * BROAD + broad};
  first.talls = (int)LESSER((distance)(talls - first.tall), TALL);
  first.broads = (int)LESSER((distance)((item_number)a->broad.length - first.broad), BROAD);
  return first;
}

INLINE item_number side_offset(const matrix_side *s, bool paired, int operand, item_number first, int further) {
  item_number step = (item_number)s->steps[operand];
  if (!paired) return first * step + further * step;
  item_number outer = divide_item(first + further, &s->short_length);
  return (first + further) * step +
         outer * ((item_number)s->outer_steps[operand] - (item_number)s->short_length.value * step);
}

INLINE distance offset_from(const transpose_arguments *a, int operand, place first, int tall, int broad) {
  return (distance)(side_offset(&a->tall, TALL_PAIRED, operand, first.tall, tall) +
                    side_offset(&a->broad, BROAD_PAIRED, operand, first.broad, broad));
}

#define DETOURS GREATER(TALL / THREADS, 1) /* a thread's places along the tall side */

/* The bytes from one of those in the input to the row that the list has for it. */
INLINE distance detour_of(const transpose_arguments *a, place first, int further) {
  if (!LIST_SIZE) return 0;
  u32 row[2] = {0};
  item_number at = first.tall + further;
  load_global_if(further < first.talls, row, a->list + (u64)at * LIST_SIZE, LIST_SIZE, HINT_NONE);
  return (distance)(((item_number)join_words(row) - at) * (item_number)a->tall.steps[OF_IN]);
}

INLINE void turn_patch(const transpose_arguments *a, u32 number, item_number talls, patch *shared) {
  point p = point_of(a->axes, number);
  int near = (int)thread_index() % TALL, far = (int)thread_index() / TALL;
  place first = place_of(a, &p, talls, near, far);

  const char *in = a->in + offset_of(a->axes, &p, OF_IN);
  distance detours[DETOURS];
  EACH (i, DETOURS) detours[i] = detour_of(a, first, i * THREADS);
  u32 fetched[STEPS][WORDS_OF(SIZE_OF(IN))] = {{0}};
  EACH (i, STEPS) {
    bool exists = ALONG(i, TALL) < first.talls && ACROSS(i, TALL) < first.broads;
    load_input(a, exists, fetched[i],
               in + offset_from(a, OF_IN, first, ALONG(i, TALL), ACROSS(i, TALL)) + detours[i % DETOURS], SIZE_OF(IN),
               ALIGNMENT_OF(IN), HINT_NONE);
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
  first = place_of(a, &p, talls, far, near);
  char *out = a->out + offset_of(a->axes, &p, OF_OUT);
  EACH (i, STEPS) {
    bool exists = ALONG(i, BROAD) < first.broads && ACROSS(i, BROAD) < first.talls;
    u32 words[OUT_WORDS];
    EACH (w, OUT_WORDS) words[w] = shared->words[w][near + ALONG(i, BROAD)][far + ACROSS(i, BROAD)];
    store_pack_if(exists, out + offset_from(a, OF_OUT, first, ACROSS(i, BROAD), ALONG(i, BROAD)), words, SIZE_OF(OUT),
                  ALIGNMENT_OF(OUT), HINT_NONE);
  }
}

KERNEL(transpose_arguments, 1) {
  SHARED(patch, shared);
#if LIST_SIZE
  item_number talls = (item_number)limited(args.tall.length, &args.limit);
  u32 patches = (u32)((talls + TALL - 1) / TALL * args.axes[RANK - 1].length.value);
  NO_UNROLL
  for (u32 number = block_index(); number < patches; number += block_count(), sync_block())
    turn_patch(&args, number, talls, shared);
#else
  turn_patch(&args, block_index(), (item_number)args.tall.length, shared);
#endif
}
