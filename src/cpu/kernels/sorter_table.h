/* The sorters of one instruction set. */
#include "cpu/kernels/deal.h"
#include "cpu/kernels/merge.h"
#include "cpu/kernels/rank.h"

#define WORD_SIZE 4
#define SIZED(name) name##_4
#include "cpu/kernels/word_sorter.h"
#define WORD_SIZE 8
#define SIZED(name) name##_8
#include "cpu/kernels/word_sorter.h"

static void deal_1(dealer *d, const char *in, const u32 *buckets, i64 count) { deal(1, d, in, buckets, count); }
static void deal_2(dealer *d, const char *in, const u32 *buckets, i64 count) { deal(2, d, in, buckets, count); }
static void deal_4(dealer *d, const char *in, const u32 *buckets, i64 count) { deal(4, d, in, buckets, count); }
static void deal_8(dealer *d, const char *in, const u32 *buckets, i64 count) { deal(8, d, in, buckets, count); }

#define WORD_SORTER(size)                                                                                              \
  {                                                                                                                    \
    .sort = sort_##size, .encode = encode_##size, .rank = rank_##size, .pack = {pack_narrow_##size, pack_wide_##size}, \
    .order_tiny = order_tiny_##size, .find_buckets = find_buckets_##size, .find_least = find_least_##size,             \
    .find_leaders = find_leaders_##size, .list_up_to = list_up_to_##size, .merge = merge_##size                        \
  }

static const sorters sorter_table = {{WORD_SORTER(4), WORD_SORTER(8)}, {deal_1, deal_2, deal_4, deal_8}};
