#include "gpu/tuning.h"

#include <string.h>

/* Measured on an H100 with `bench --tune`. Apart from tables and sorts, which shrink to fit, blocks stay within 48 KiB
   of shared memory, so any GPU can run it. */
static const gpu_tuning hopper = {
    .tile_threads = 256,
    .most_threads = 512,
    .tile_items = 32,
    .tile_bytes = 128,
    .packed_bytes = 128,
    .scan_blocks = 3, /* with 4, f64 spills registers and reaches 78% of floor speed, not 94% */
    .reduce_blocks = 4,
    .spread_lines = 128,
    .slab_share = 64,
    .costly_bytes = 12,
    .scan_strip = 256,
    .reduce_strip = 256,
    .crossed_strip = 32,
    .narrow_bytes = 64,
    .narrow_run = 8,
    .column_run = 32,
    .reduce_chunks = 4, /* all at once; with 16, the last block's joins cost a sum of columns 3% */
    .staged_chunks = 64,
    .walk_threads = 256,
    .near_limit = INT32_MAX - (1 << 20), /* leaves room for a block's items past the last */
    .limited_blocks = 12,
    .starts_early = 1,
    .copy_items = 2,
    .fill_items = 4,
    .gather_items = 8,
    .gather_vectors = 4,
    .gather_strip = 128,
    .gather_pack = 8,
    .cached_table = 16 << 20,
    .panel_element = 2,
    .panel_strip = 64,
    .square_edge = 64,
    .odd_stretch = 2,
    .add_group = 8,
    .add_parts = 8,
    .add_few = 1024,
    .segment_threads = 128,
    .segment_warps = 32,
    .segment_run = 16,
    .segment_long = 512, /* which makes long segments 2% faster */
    .segment_filling = 1024,
    .segment_pieces = 4,
    .segment_waves = 2, /* with 1, one huge segment among short ones takes 12% longer */
    .sift_threads = 256,
    .select_blocks = 5,
    .holding_blocks = 4,
    .runs_blocks = 4,
    .select_items = 16,
    .select_parts = 8,
    .table_threads = 1024,
    .table_bytes = 128 << 10,
    .count_vectors = 4,
    .pattern_line = 1 << 24,
    .batched_column = 8,
    .search_items = 1, /* with 4, the last probes miss the first cache, and 2^20 values take 18% longer */
    .sort_threads = 1024,
    .key_rows = 43,
    .pair_rows = 25, /* which leaves 60 KB of the first cache for loads in flight */
    .wide_key_rows = 21,
    .wide_pair_rows = 15,
    .few_rows = 9,
    .least_rows = 7,
    .least_threads = 512,
    .slot_tile = 16384,
    .least_counted = 8192,
    .most_peers = 16,
    .sort_window = 4,
    .few_window = 8,
    .keys_ahead = 6 << 20, /* much more would be evicted before its use */
    .pairs_ahead = 2 << 20,
    .trusts_atomics = 1,
    .short_rows = 16,
    .fitted_threads = 512,
    .tiny_line = 64,
    .column_slots = 32,
    .least_columns = 192, /* with 100, the top 4 of 1441 i32 take half as long again as by cells */
    .patch_threads = 256,
    .patch_lines = 8,
    .sort_waves = 16,
    .sort_slack = 3 << 19,
    .roomy_shared = 128 << 10,
    .count_sort_least = 1 << 22,
    .top_threads = 1024,
    .top_items = 8,
    .top_blocks = 1,
    .top_gathered = 200, /* at 600, packing is a third faster */
    .load_hint = 1,
    .store_hint = 1,
    .segment_hint = 1,
    .select_hint = 1,
    .predicate_hint = 0, /* a predicate mostly reads what is then selected */
    .runs_hint = 0,      /* 1 takes 25% longer */
    .params_hint = 0,
    .index_hint = 1,
    .gather_hint = 1,
};

/* AMD's rows are not measured. They follow from the chips' sizes, and the toolchain's tests hold them to those. With 64
   lanes, all the blocks on a processor share 64 KiB, and 512 registers for each of 256 threads. */
static void fit_amd_64(gpu_tuning *t) {
  t->most_threads = t->tile_threads;
  t->add_parts = 4;
  t->tile_items = 16;
  t->tile_bytes = t->packed_bytes = 64; /* so that three parked tiles fit */
  t->select_blocks = t->holding_blocks = t->runs_blocks = 3;
  t->segment_warps = 8;
  t->table_bytes = 32 << 10;
  t->sort_threads = 512;
  t->least_threads = 256;
  t->starts_early = t->keys_ahead = t->pairs_ahead = 0; /* HIP has neither */
}

/* With 32 lanes, HIP counts two compute units as one processor. That has 128 KiB, of which a block gets 64 at most. */
static void fit_amd_32(gpu_tuning *t) {
  fit_amd_64(t);
  t->scan_blocks = t->select_blocks = t->holding_blocks = t->runs_blocks = 4;
  t->segment_warps = 32;
}

/* Tiny tiles, so that the tests' small inputs reach every level. */
static void shrink_for_emulator(gpu_tuning *t) {
  t->tile_threads = t->walk_threads = t->segment_threads = t->sift_threads = t->table_threads = 64;
  t->limited_blocks = t->select_blocks = t->holding_blocks = t->runs_blocks = 2;
  t->segment_warps = t->segment_run = t->select_items = 4;
  t->select_parts = 3;
  t->segment_long = 64;
  t->top_threads = 64;
  t->top_items = 8;
  t->top_blocks = 1;
  t->sort_slack = 32 << 10;
  t->roomy_shared = 0; /* or dense lines would be cut before they are long */
  t->count_sort_least = 1 << 14;
  t->sort_threads = t->least_threads = 256;
  t->key_rows = t->pair_rows = t->wide_key_rows = t->wide_pair_rows = 7;
  t->few_rows = 3;
  t->least_rows = 1;
  t->few_window = 3;
  t->keys_ahead = t->pairs_ahead = 4096;
  t->tiny_line = t->column_slots = 16;
  t->fitted_threads = 64;
  t->least_columns = 8;
  t->patch_threads = 64;
  t->patch_lines = 4;
  t->pattern_line = 1 << 14;
  t->table_bytes = 4 << 10;
  t->count_vectors = t->search_items = 2;
  t->tile_items = 8;
  t->tile_bytes = 64;
  t->packed_bytes = 32;
  t->add_parts = 4;
  t->add_few = 64;
  t->most_threads = 128;
  t->scan_blocks = t->reduce_blocks = 1;
  t->scan_strip = t->reduce_strip = 128;
  t->reduce_chunks = t->staged_chunks = 24;
  t->spread_lines = 40;
  t->near_limit = 1 << 15;
  t->square_edge = 16;
  t->gather_strip = t->panel_strip = 16;
  t->cached_table = 4 << 10;
  t->segment_filling = 64;
}

gpu_tuning tuning_for(const gpu_properties *properties) {
  gpu_tuning t = hopper;
  if (strcmp(properties->architecture, "emulator") == 0) shrink_for_emulator(&t);
  if (strncmp(properties->architecture, "gfx", 3) == 0) (properties->lanes == 64 ? fit_amd_64 : fit_amd_32)(&t);
  if (t.tile_threads < 2 * properties->lanes) t.tile_threads = 2 * properties->lanes;
  while (t.table_bytes + t.table_bytes / 16 > properties->shared_bytes) t.table_bytes /= 2;
  if (properties->shared_bytes < 96 << 10 && t.sort_threads > 512) t.sort_threads = 512;
  return t;
}
