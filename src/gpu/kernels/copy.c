/* Copy and fill. Settings: IN, OUT, PACK, SOURCE, ALIGNED and those of walk.h.

   An item is PACK elements along the last axis. Items are aligned to the output's memory, not to its rows, so a row's
   first and last may be cut. Unless ALIGNED, the output is complex and aligned only to its parts, and PACK is 1. */
#include "element/convert.h"
#include "gpu/kernels/input.h"
#include "gpu/kernels/walk.h"

#define IN_SIZE SIZE_OF(IN)
#define OUT_SIZE SIZE_OF(OUT)
#define FETCHED (SOURCE == SOURCE_PACK ? WORDS_OF(PACK * IN_SIZE) : PACK * WORDS_OF(IN_SIZE))

typedef struct item {
  char *out;
  const char *in;
  distance first; /* the place of its first element in the row; below 0 if it is cut */
  bool exists, whole;
  u32 words[FETCHED];
} item;

INLINE element converted(element x) { return IN == OUT ? x : convert(OUT, IN, x); }

INLINE void locate(const copy_arguments *a, item_number number, item *it) {
  point p = point_of(a->axes, number);
  char *out = a->out + offset_of(a->axes, &p, 0);
  int skew = (int)((u64)out / OUT_SIZE % PACK);
  it->out = out - skew * OUT_SIZE;
  it->in = a->in + offset_of(a->axes, &p, 1) - skew * a->in_step;
  it->first = (distance)(p.at[RANK - 1] * PACK) - skew;
  it->exists = number < (item_number)a->items;
  it->whole = it->exists && (PACK == 1 || (it->first >= 0 && it->first <= (distance)a->length - PACK));
}

INLINE void fetch(const copy_arguments *a, item *it) {
  EACH (i, FETCHED) it->words[i] = 0;
  if (SOURCE == SOURCE_PACK) load_input(a, it->whole, it->words, it->in, PACK * IN_SIZE, VECTOR_BYTES, LOAD_HINT);
  EACH (k, SOURCE == SOURCE_EACH ? PACK : SOURCE == SOURCE_STILL) {
    load_input(a, it->whole, it->words + k * WORDS_OF(IN_SIZE), it->in + k * a->in_step, IN_SIZE, ALIGNMENT_OF(IN),
               HINT_NONE);
  }
}

INLINE element fetched(const copy_arguments *a, const item *it, int k) {
  if (SOURCE == SOURCE_VALUE) return a->value;
  if (SOURCE == SOURCE_PACK) return unpack(it->words, k, IN_SIZE);
  return unpack(it->words + (SOURCE == SOURCE_EACH ? k * WORDS_OF(IN_SIZE) : 0), 0, IN_SIZE);
}

INLINE void copy_cut(const copy_arguments *a, const item *it) {
  NO_UNROLL
  for (int k = 0; k < PACK; k++) {
    if (it->first + k < 0 || it->first + k >= a->length) continue;
    u32 words[4] = {0};
    if (SOURCE != SOURCE_VALUE)
      load_input(a, true, words, it->in + k * a->in_step, IN_SIZE, ALIGNMENT_OF(IN), HINT_NONE);
    store_element(it->out + k * OUT_SIZE, OUT,
                  converted(SOURCE == SOURCE_VALUE ? a->value : unpack(words, 0, IN_SIZE)));
  }
}

KERNEL(copy_arguments, 1) {
  item items[ITEMS];
  EACH (i, ITEMS) {
    locate(&args, item_of_thread(i), &items[i]);
    fetch(&args, &items[i]);
  }
  EACH (i, ITEMS) {
    if (items[i].whole) {
      u32 words[WORDS_OF(PACK * OUT_SIZE)] = {0};
      EACH (k, PACK) pack(words, k, OUT_SIZE, converted(fetched(&args, &items[i], k)));
      store_pack(items[i].out, words, PACK * OUT_SIZE, ALIGNED ? VECTOR_BYTES : ALIGNMENT_OF(OUT), STORE_HINT);
    } else if (PACK > 1 && items[i].exists) {
      copy_cut(&args, &items[i]);
    }
  }
}
