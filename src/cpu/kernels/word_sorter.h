/* Template: the kernels for words of WORD_SIZE bytes. */

__attribute__((noinline)) static void SIZED(sort_few)(char *words, i64 count, const key_code *code) {
  sort_by_network(WORD_SIZE, words, count, code);
}

static void SIZED(sort)(char *words, i64 count, i64 wanted, const key_code *code) {
  quicksort(WORD_SIZE, SIZED(sort_few), words, count, wanted, code);
}

static void SIZED(merge)(char *out, const char *words, i64 first_bytes, i64 bytes, const key_code *code) {
  merge_words(WORD_SIZE, out, words, first_bytes, bytes, code);
}

static bool SIZED(encode)(char *words, const char *keys, i64 count, const key_code *code) {
  return encode(WORD_SIZE, words, keys, count, code);
}

static rank_range SIZED(rank)(char *ranks, const char *keys, i64 count, const key_code *code) {
  return rank_keys(WORD_SIZE, ranks, keys, count, code);
}

static void SIZED(pack_narrow)(char *words, const char *ranks, i64 count, i64 low, int dropped, int index_bits) {
  pack_ranks(WORD_SIZE, 4, words, ranks, count, low, dropped, index_bits);
}

static void SIZED(pack_wide)(char *words, const char *ranks, i64 count, i64 low, int dropped, int index_bits) {
  pack_ranks(WORD_SIZE, 8, words, ranks, count, low, dropped, index_bits);
}

static void SIZED(order_tiny)(u32 *order, const char *ranks, const u32 *bounds, i64 count) {
  order_tiny(WORD_SIZE, order, ranks, bounds, count);
}

static bool SIZED(find_buckets)(u32 *buckets, const char *ranks, i64 count, const bucket_map *map) {
  return find_buckets(WORD_SIZE, buckets, ranks, count, map);
}

static void SIZED(find_least)(char *out, const char *ranks, i64 rows, i64 columns) {
  find_least(WORD_SIZE, out, ranks, rows, columns);
}

static void SIZED(find_leaders)(leaders *out, i64 step, const char *ranks, i64 first, i64 rows, i64 columns) {
  find_leaders(WORD_SIZE, out, step, ranks, first, rows, columns);
}

static i64 SIZED(list_up_to)(u32 *indices, const char *ranks, i64 count, i64 limit, i64 enough) {
  return list_up_to(WORD_SIZE, indices, ranks, count, limit, enough);
}

#undef WORD_SIZE
#undef SIZED
