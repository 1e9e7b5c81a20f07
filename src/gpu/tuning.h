/* Tile shapes and the like, by architecture. They can change speed, never results. */
#ifndef SB_GPU_TUNING_H
#define SB_GPU_TUNING_H

#include "gpu/driver.h"

/* A list, so that the benchmark can set any of them by name. Those marked 2^k must be powers of two. */
#define TUNING_FIELDS(X)                                                                                         \
  X(tile_threads)     /* 2^k: in a block of scan or reduce; at least two warps are used */                       \
  X(most_threads)     /* in a block of scan that is widened to hold whole lines */                               \
  X(tile_items)       /* 2^k: the most elements that such a thread holds */                                      \
  X(tile_bytes)       /* 2^k: and the most bytes, at least 32 */                                                 \
  X(packed_bytes)     /* 2^k: the same in a reduction of elements of 1 or 2 bytes */                             \
  X(scan_blocks)      /* that should fit on a processor, which caps a thread's registers */                      \
  X(reduce_blocks)    /* the same */                                                                             \
  X(spread_lines)     /* from so many columns on, a thread of a scan takes two where it has no vectors */        \
  X(slab_share)       /* a multiple of 16: bytes for each thread of a scan of slabs */                           \
  X(costly_bytes)     /* a user's operator on this many or more is scanned as logsumexp is */                    \
  X(scan_strip)       /* 2^k: bytes across a strip of columns */                                                 \
  X(reduce_strip)     /* 2^k: the same */                                                                        \
  X(crossed_strip)    /* 2^k: the same where the totals lie along the other axis */                              \
  X(narrow_bytes)     /* dense rows of fewer bytes turn in shared memory */                                      \
  X(narrow_run)       /* 2^k: bytes in a run of those, twice that if the width is odd */                         \
  X(column_run)       /* 2^k: the longest run down a column */                                                   \
  X(reduce_chunks)    /* the most blocks, for each processor, into which a reduction cuts long lines */          \
  X(staged_chunks)    /* the same for a few rows that are staged, which take a block longer */                   \
  X(walk_threads)     /* 2^k: in a block of copy, add_n or gather */                                             \
  X(near_limit)       /* counts and offsets from this one on take 64 bits */                                     \
  X(limited_blocks)   /* the most, for each processor, of a kernel whose work a length on the device may cut */  \
  X(starts_early)     /* 1 lets a call's later kernels start before the one before them has ended */             \
  X(copy_items)       /* packs for each thread */                                                                \
  X(fill_items)       /* the same */                                                                             \
  X(gather_items)     /* words for each thread, where a row is one word or less than a vector */                 \
  X(gather_vectors)   /* the same for wider rows */                                                              \
  X(gather_strip)     /* 2^k, at least 8: the most columns that go together where params lie by columns */       \
  X(gather_pack)      /* 2^k, at most 8: words of 1 or 2 bytes that a thread stores as one */                    \
  X(cached_table)     /* bytes of a table that the caches hold while it is gathered from */                      \
  X(panel_element)    /* the most bytes of an element of a transposed table that goes through panels */          \
  X(panel_strip)      /* 2^k: the fewest bytes of a panel's row */                                               \
  X(square_edge)      /* 2^k: of a transpose's square of elements of up to 4 bytes; half that for larger ones */ \
  X(odd_stretch)      /* 2^k: by which that square gets broader, where the output is at odd addresses */         \
  X(add_group)        /* 2^k: the most inputs that add_n loads at once */                                        \
  X(add_parts)        /* 2^k: warps that share their items, where inputs are many and short */                   \
  X(add_few)          /* items for each processor, below which inputs count as short */                          \
  X(segment_threads)  /* 2^k: in a block of segmented reduce or scan */                                          \
  X(segment_warps)    /* that should fit on a processor, with rows narrower than vectors */                      \
  X(segment_run)      /* 2^k: rows in a thread's run, if they have 4 bytes */                                    \
  X(segment_long)     /* from this mean length on, a reduction takes half the warps and twice the run */         \
  X(segment_filling)  /* rows of the columns that a warp takes together, where memory lies by columns */         \
  X(segment_pieces)   /* for each warp, into which long segments are cut */                                      \
  X(segment_waves)    /* shares of a scan for each warp that fits */                                             \
  X(sift_threads)     /* 2^k: in a block of select or runs */                                                    \
  X(select_blocks)    /* that should fit on a processor */                                                       \
  X(holding_blocks)   /* the same for a select by predicate */                                                   \
  X(runs_blocks)      /* the same */                                                                             \
  X(select_items)     /* words that a thread moves at once */                                                    \
  X(select_parts)     /* blocks that share a tile of a small select */                                           \
  X(table_threads)    /* 2^k: in a block of histogram or search */                                               \
  X(table_bytes)      /* 2^k: of shared memory for its counters or samples */                                    \
  X(count_vectors)    /* that a thread of histogram loads at once */                                             \
  X(pattern_line)     /* elements x bins, from which a row of bytes is counted by pattern */                     \
  X(batched_column)   /* the least length of columns that a thread of histogram reads down */                    \
  X(search_items)     /* queries that a thread follows at once */                                                \
  X(sort_threads)     /* 2^k, at least 256: in a pass of sort, and in its largest block of short lines */        \
  X(key_rows)         /* odd: keys that such a thread holds in a pass */                                         \
  X(pair_rows)        /* the same, with values */                                                                \
  X(wide_key_rows)    /* the same, if a key or a value has 8 bytes */                                            \
  X(wide_pair_rows)   /* the same, with values */                                                                \
  X(few_rows)         /* the same for inputs that would leave processors idle, */                                \
  X(least_rows)       /* and for those that still would */                                                       \
  X(least_threads)    /* 2^k, at least 256: in a pass of the last kind */                                        \
  X(slot_tile)        /* keys in the largest of those two that is written slot by slot */                        \
  X(least_counted)    /* keys for each block that counts digits */                                               \
  X(most_peers)       /* lanes with one digit, above which a warp ranks by votes */                              \
  X(sort_window)      /* earlier tiles polled at once */                                                         \
  X(few_window)       /* the same with few rows */                                                               \
  X(keys_ahead)       /* bytes by which a pass prefetches */                                                     \
  X(pairs_ahead)      /* the same, with values */                                                                \
  X(trusts_atomics)   /* 1 if lanes that meet at an atomic tend to be served in order */                         \
  X(short_rows)       /* 2^k: the most keys to a thread of a short line */                                       \
  X(fitted_threads)   /* for each processor, from which short rows get the smallest block that holds them */     \
  X(tiny_line)        /* 2^k, at most 64: the longest tiny line */                                               \
  X(column_slots)     /* 2^k: the most keys that a thread keeps of a column which it sorts where it lies */      \
  X(least_columns)    /* for each processor, from which longer ones are so read as well */                       \
  X(patch_threads)    /* 2^k: in a block of those, where the output lies across another axis */                  \
  X(patch_lines)      /* 2^k, at most half that: its lines along the keys' axis */                               \
  X(sort_waves)       /* blocks of tiny or short lines, for each that fits */                                    \
  X(sort_slack)       /* bytes of the 2 MiB of scratch that a sort or a top-k leaves unused */                   \
  X(roomy_shared)     /* bytes of shared memory, from which the tables of any long line are within 15% */        \
  X(count_sort_least) /* keys, from which those of 16 bits are counted */                                        \
  X(top_threads)      /* 2^k: in a block of top-k */                                                             \
  X(top_items)        /* 2^k, at most 16: keys that such a thread holds */                                       \
  X(top_blocks)       /* that should fit on a processor */                                                       \
  X(top_gathered)     /* percent of its input that top-k may gather, rather than have it packed */               \
  X(load_hint)        /* HINT_NONE, HINT_ONCE or HINT_AGAIN of kernels/dialect.h: for vectors of input */        \
  X(store_hint)       /* for vectors of output */                                                                \
  X(segment_hint)     /* for the input of segments */                                                            \
  X(select_hint)      /* for the rows of select */                                                               \
  X(runs_hint)        /* for the input of runs, whose first elements are read twice */                           \
  X(predicate_hint)   /* for what the map of a mask reads */                                                     \
  X(params_hint)      /* for gather's rows */                                                                    \
  X(index_hint)       /* for its indices */                                                                      \
  X(gather_hint)      /* for its output */

typedef struct gpu_tuning {
#define DECLARE_FIELD(name) int name;
  TUNING_FIELDS(DECLARE_FIELD)
#undef DECLARE_FIELD
} gpu_tuning;

gpu_tuning tuning_for(const gpu_properties *properties);

#endif
