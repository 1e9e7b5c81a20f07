/* What a block of sort_pass.c keeps in shared memory, and how it finds its pass and its tiles. Registers are all taken
   by keys, so the rest is read from there where it is needed. */
#ifndef SB_KERNELS_SORT_PASS_H
#define SB_KERNELS_SORT_PASS_H

#include "gpu/kernels/sort_tiles.h"

#define TILE (ROWS * THREADS)
#define CELL_SIZE GREATER(KEY_SIZE, VALUE_SIZE)

/* The keys of one digit make a run. It is written in pieces that begin on a sector of the output. */
typedef struct __attribute__((aligned(VECTOR_BYTES))) piece {
  amount target;    /* of the run, in the line */
  u16 slot, length; /* of the run, in the tile */
  int first;        /* of the piece, in the run; it may be negative */
} piece;

typedef struct tile_place {
  sort_arrays from, to;    /* at the tile, and at its line */
  i64 position, remaining; /* of its first key, and the keys from there to the end of all lines */
  u32 number, line, down, keys;
} tile_place;

typedef struct __attribute__((aligned(VECTOR_BYTES))) shared_memory {
  u32 counters[WARPS][DIGIT_VALUES];
  piece pieces[MOST_PIECES];
  char cells[(MARGIN + TILE + OVERRUN) *
             CELL_SIZE]; /* the keys in their new order, and later the values in their old one */
  u16 origins[WITH ? MARGIN + TILE + OVERRUN : 2];
  u32 sums[DIGIT_VALUES / LANES], piece_count;
  tile_place tile;
  u32 shift, mask; /* of the digit */
  u32 passes_before, passes_after;
  amount head;      /* with KEEPS, the places of the line that `tile.to` has */
  sort_arrays tail; /* with TAIL, where the others go unless the pass is the last */
} shared_memory;

/* The passes that run: those whose digits differ, but at least one, and in place an even number. */
INLINE u32 needed_passes(const sort_arguments *a) {
  u64 differing = join_words(a->ledger->differing);
  u32 needed = 0;
  EACH (d, KEY_SIZE) needed |= (u32)((differing >> d * DIGIT_BITS) % DIGIT_VALUES != 0) << d;
  if (!needed) needed = 1;
  return a->in_place && count_bits(needed) % 2 ? needed | (needed + 1) : needed;
}

/* For one thread. */
INLINE void describe_pass(const sort_arguments *a, u32 needed, shared_memory *shared) {
  bool has_digit = a->stage < a->digits;
  shared->shift = has_digit ? a->low_bit + a->stage * DIGIT_BITS : 0;
  shared->mask = has_digit ? (u32)(a->mask >> a->stage * DIGIT_BITS) % DIGIT_VALUES : 0;
  shared->passes_before = count_bits(needed & ((1u << a->stage) - 1));
  shared->passes_after = count_bits(needed >> a->stage >> 1);
}

INLINE int written_value_size(const shared_memory *shared) { return WIDENS && !shared->passes_after ? 8 : VALUE_SIZE; }

INLINE sort_arrays arrays_at(sort_arrays arrays, i64 place, int value_size) {
  if (arrays.keys) arrays.keys += place * KEY_SIZE;
  if (arrays.values) arrays.values += place * value_size;
  return arrays;
}

/* The same, for rows that keep only their heads. The tile is described as if `out` were whole. */
INLINE void describe_heads(const sort_arguments *a, i64 begin, i64 first, shared_memory *shared) {
  tile_place *t = &shared->tile;
  u32 after = shared->passes_after;
  shared->head = (amount)(after ? a->length : a->kept);
  if (!after) t->to = arrays_at(a->out, t->line * a->kept, written_value_size(shared));
  if (TAIL && after && after % 2 == 0) {
    shared->head = (amount)GREATER(LESSER(a->tail_begin - begin, a->length), 0);
    shared->tail = arrays_at(a->tail, begin - a->tail_begin, VALUE_SIZE);
  }
  if (TAIL && shared->passes_before && after % 2) {
    if (first < a->tail_begin) t->remaining = a->tail_begin - first;
    if (first >= a->tail_begin) t->from = arrays_at(a->tail, first - a->tail_begin, VALUE_SIZE);
  }
}

/* The same. Passes go back and forth between the spare arrays, so that the last comes from the first of those. */
INLINE void describe_tile(const sort_arguments *a, u32 number, shared_memory *shared) {
  u32 after = shared->passes_after;
  sort_arrays from = !shared->passes_before ? a->in : after % 2 ? a->spare[1] : a->spare[0];
  sort_arrays to = !after ? a->out : after % 2 ? a->spare[0] : a->spare[1];
  tile_place *t = &shared->tile;
  t->line = line_number(a, number);
  long_line line = line_numbered(a, t->line);
  t->down = number - (u32)line.first_tile;
  i64 skipped = (i64)t->down * TILE, first = line.begin + skipped;
  t->position = SEGMENTED ? first : skipped;
  t->remaining = (a->rows - 1) * a->length + limited(a->length, &a->length_limit) - first;
  t->keys = (u32)LESSER(line.length - skipped, TILE);
  t->from.keys = from.keys + first * KEY_SIZE;
  t->from.values = from.values ? from.values + first * VALUE_SIZE : from.values;
  t->to.keys = to.keys ? to.keys + line.begin * KEY_SIZE : to.keys;
  t->to.values = to.values + line.begin * written_value_size(shared);
  if (KEEPS) describe_heads(a, line.begin, first, shared);
  shared->piece_count = DIGIT_VALUES;
}

typedef struct digit_field {
  u32 shift, mask;
} digit_field;

/* Read anew for each step, or the compiler would keep every digit in a register. */
INLINE digit_field field_of(const volatile shared_memory *shared) {
  digit_field f = {shared->shift, shared->mask};
  return f;
}

INLINE u32 digit_of(digit_field f, item bits) {
  return ((u32)(rising_key((key)bits) >> f.shift) ^ (DESCENDING ? ~0u : 0)) & f.mask;
}

INLINE item load_cell(const shared_memory *shared, int slot, int size) {
  u32 words[2] = {0};
  load_plain(words, shared->cells + (slot + MARGIN) * size, size);
  return (item)(size == 8 ? join_words(words) : words[0]);
}

INLINE void store_cell(shared_memory *shared, int slot, int size, u64 x) {
  u32 words[2] = {(u32)x, (u32)(x >> 32)};
  store_plain(shared->cells + (slot + MARGIN) * size, words, size);
}

#endif
