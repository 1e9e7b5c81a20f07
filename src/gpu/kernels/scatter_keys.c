/* Checks the indices of a scatter, and turns them into keys of type KEY unless that is 0. Settings: INDEX, KEY, MODE
   and ITEMS. */
#include "element/convert.h"
#include "element/scatter.h"
#include "gpu/kernels/pack.h"
#include "gpu/kernels/report.h"
#include "gpu/kernels/scatter_arguments.h"

KERNEL(scatter_keys_arguments, 1) {
  const scatter_keys_arguments *a = &args;
  i64 count = limited(a->count, &a->count_limit), bad = count, bins = 0;
  NO_UNROLL
  for (i64 first = (i64)block_index() * ITEMS * THREADS + thread_index(); first < count;
       first += (i64)block_count() * ITEMS * THREADS) {
    u32 words[ITEMS][2] = {{0}};
    EACH (i, ITEMS) {
      i64 position = first + i * THREADS;
      load_global_if(position < count, words[i], a->indices + position * a->step, SIZE_OF(INDEX), HINT_ONCE);
    }
    EACH (i, ITEMS) {
      i64 position = first + i * THREADS, index = (i64)integer_of(INDEX, unpack(words[i], 0, SIZE_OF(INDEX)));
      if (position >= count) continue;
      if (is_reported(MODE, INDEX, index, a->rows)) bad = LESSER(bad, position);
      bins = GREATER(bins, bins_needed(INDEX, index));
      element key = element_of((u64)row_to_update(MODE, index, a->rows), 0);
      if (KEY) store_element(a->keys + position * SIZE_OF(KEY), KEY, key);
    }
  }
  if (bad < count) note_bad(&a->findings.report, bad);
  if (MODE != INDEX_BINS || !a->findings.most_bins) return;
  EACH_LEVEL (distance, 1, LANES) {
    i64 other = shuffle_wide(bins, (int)lane_index() ^ distance);
    bins = GREATER(bins, other);
  }
  u64 *most = a->findings.most_bins;
  if (lane_index() == 0 && (u64)bins > load_published(most)) atomic_max(most, (u64)bins);
}
