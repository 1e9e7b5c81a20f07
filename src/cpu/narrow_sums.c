#include "cpu/narrow_sums.h"

#include "cpu/packs.h"

INLINE pack add_packs(int size, pack a, pack b) {
  return size == 1 ? (pack)((PACK_OF(u8))a + (PACK_OF(u8))b) : (pack)((PACK_OF(u16))a + (PACK_OF(u16))b);
}

INLINE void add_arrays(int size, char *out, const char *const *in, int count, i64 bytes, i64 ahead) {
  enum { PACKS = CACHE_LINE / PACK_BYTES };
  i64 at = 0;
  for (; at + CACHE_LINE <= bytes; at += CACHE_LINE) {
    pack sums[PACKS] = {0};
    for (int i = 0; i < count; i++) {
      prefetch(in[i] + at + ahead);
      UNROLLED for (i64 j = 0; j < PACKS; j++) sums[j] =
          add_packs(size, sums[j], load_pack(in[i] + at + j * PACK_BYTES));
    }
    UNROLLED for (i64 j = 0; j < PACKS; j++) store_pack(out + at + j * PACK_BYTES, sums[j]);
  }
  for (; at < bytes; at += size) {
    u32 sum = 0;
    for (int i = 0; i < count; i++) sum += size == 1 ? *(const u8 *)(in[i] + at) : *(const u16 *)(in[i] + at);
    if (size == 1) *(u8 *)(out + at) = (u8)sum;
    if (size == 2) *(u16 *)(out + at) = (u16)sum;
  }
}

static void add_8_bits(char *out, const char *const *in, int count, i64 bytes, i64 ahead) {
  add_arrays(1, out, in, count, bytes, ahead);
}

static void add_16_bits(char *out, const char *const *in, int count, i64 bytes, i64 ahead) {
  add_arrays(2, out, in, count, bytes, ahead);
}

INLINE void join_arrays(int size, char *out, const char *in, i64 bytes, const left_subtrees *left) {
  const char *arrays[1 + 64];
  int count = 0;
  arrays[count++] = in;
  for (u64 levels = left->levels; levels; levels &= levels - 1)
    arrays[count++] = left->rows + lowest_bit(levels) * left->period;
  (size == 1 ? add_8_bits : add_16_bits)(out, arrays, count, bytes, 0);
}

static void join_8_bits(char *out, const char *in, i64 bytes, const left_subtrees *left) {
  join_arrays(1, out, in, bytes, left);
}

static void join_16_bits(char *out, const char *in, i64 bytes, const left_subtrees *left) {
  join_arrays(2, out, in, bytes, left);
}

const combiner *narrow_sums(i64 size) {
  static const combiner by_size[] = {{.join = join_8_bits, .add = add_8_bits},
                                     {.join = join_16_bits, .add = add_16_bits}};
  return &by_size[size - 1];
}
