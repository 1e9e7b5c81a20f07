/* A scatter in which one update at most reaches a row: the indices are unique, or they are SORTED keys, with their
   positions, and only the last of each run counts. An item is WIDE adjacent elements, which the kernel ASSIGNS or else
   joins by OP. Other settings: IN, OUT, INDEX, MODE and those of walk.h. */
#include "element/scatter.h"
#include "gpu/kernels/accumulator.h"
#include "gpu/kernels/report.h"
#include "gpu/kernels/scatter_arguments.h"
#include "gpu/kernels/walk.h"

#define IN_BYTES (WIDE * IN_SIZE)
#define OUT_BYTES (WIDE * OUT_SIZE)
#define PACK_ALIGNMENT(type) (WIDE > 1 ? VECTOR_BYTES : ALIGNMENT_OF(type))

typedef struct entry {
  u32 index[2], next[2], position[2];
} entry;

INLINE i64 index_in(const u32 *words) { return (i64)integer_of(INDEX, unpack(words, 0, SIZE_OF(INDEX))); }

INLINE entry fetch_entry(const scatter_rows_arguments *a, i64 number, i64 count) {
  entry e = {{0}, {~0u, ~0u}, {0}};
  const char *index = a->indices + number * a->index_step;
  load_global_if(number < count, e.index, index, SIZE_OF(INDEX), HINT_NONE);
  if (SORTED) {
    load_global_if(number + 1 < count, e.next, index + SIZE_OF(INDEX), SIZE_OF(INDEX), HINT_NONE);
    load_global_if(number < count, e.position, a->positions + number * SIZE_OF(INDEX), SIZE_OF(INDEX), HINT_NONE);
  }
  return e;
}

INLINE void update(char *at, const u32 *old, const u32 *fresh) {
  u32 results[WORDS_OF(OUT_BYTES)] = {0};
  EACH (w, ASSIGNS ? 0 : WIDE) {
    accumulator left = accumulate(OUT, unpack_datum(old, w, OUT_SIZE), 0);
    pack_datum(results, w, OUT_SIZE, result_of(combine(left, accumulate(IN, unpack_datum(fresh, w, IN_SIZE), 0))));
  }
  store_pack(at, ASSIGNS ? fresh : results, OUT_BYTES, PACK_ALIGNMENT(OUT), HINT_NONE);
}

INLINE void scatter_items(const scatter_rows_arguments *a, u32 block, i64 count) {
  entry entries[ITEMS];
  point points[ITEMS];
  EACH (i, ITEMS) {
    points[i] = point_of(a->axes, item_of_block(block, i));
    entries[i] = fetch_entry(a, (i64)points[i].at[0], count);
  }

  u32 old[ITEMS][WORDS_OF(OUT_BYTES)] = {{0}}, fresh[ITEMS][WORDS_OF(IN_BYTES)] = {{0}};
  char *to[ITEMS];
  bool writes[ITEMS];
  i64 bad = count;
  EACH (i, ITEMS) {
    i64 number = (i64)points[i].at[0], index = index_in(entries[i].index), row = row_to_update(MODE, index, a->rows);
    if (is_reported(MODE, INDEX, index, a->rows)) bad = LESSER(bad, number);
    writes[i] = number < count && row < a->rows && (!SORTED || index != index_in(entries[i].next));
    i64 position = !writes[i] ? 0 : SORTED ? index_in(entries[i].position) : number;
    const char *from = a->in + position * a->in_step + offset_of(a->axes, &points[i], SCATTER_IN);
    to[i] = a->out + row * a->out_step + offset_of(a->axes, &points[i], SCATTER_OUT);
    load_pack(writes[i], fresh[i], from, IN_BYTES, PACK_ALIGNMENT(IN), HINT_NONE);
    if (!ASSIGNS) load_pack(writes[i], old[i], to[i], OUT_BYTES, PACK_ALIGNMENT(OUT), HINT_NONE);
  }

  EACH (i, ITEMS) {
    if (writes[i]) update(to[i], old[i], fresh[i]);
  }
  if (bad < count) note_bad(&a->report, bad);
}

KERNEL(scatter_rows_arguments, 1) {
  i64 items = limited(args.items, &args.items_limit), count = limited(args.count, &args.count_limit);
  NO_UNROLL
  for (u32 block = block_index(); (i64)block * ITEMS * THREADS < items; block += block_count()) {
    scatter_items(&args, block, count);
  }
  if (MODE == INDEX_ERROR && block_count() == 1) { /* which saves a small call its second launch */
    sync_block();
    if (thread_index() == 0) report(&args.report);
  }
}
