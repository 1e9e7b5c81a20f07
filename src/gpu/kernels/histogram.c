/* Histogram and bincount. Settings: IN, OUT, KIND (of the bins), CLAMP, TABLE, GROUP, STACKED, DENSE (a job's
   elements are adjacent in memory), BATCHED (a thread reads down a column), VECTORS, COUNTERS and SHARED_BYTES.

   A block counts in shared memory, and adds that to the output at the end of each job. Where there is room, counters
   have a copy for each bank, so that no two lanes meet whatever the values are. */
#include "gpu/kernels/input.h"
#include "gpu/kernels/report.h"
#include "gpu/kernels/table_arguments.h"

#define IN_SIZE SIZE_OF(IN)
#define CELLS ((COUNTERS >> 4) - 1)
#define CACHED (COUNTERS / 2) /* then each has a tag: its key plus 1, or 0 while it is free */

typedef struct table {
  u32 words[COUNTERS];
  union {
    u32 grid[CELLS + 1]; /* for given edges: how many of the inner ones lie in the cells before */
    u8 byte_bins[BYTE_VALUES];
  };
} table;

typedef struct job {
  const histogram_arguments *a;
  binning bins;
  u32 *words, *mine; /* the table, and the lane's copy in it */
  const u32 *grid;
  const u8 *byte_bins;
  f64 grid_scale;
  const char *in;
  char *out;
  i64 first, positions;
  u32 lines, elements, first_bin, line_bins;
  u64 beyond; /* bincount: the greatest value that this thread has met, plus 1 */
} job;

INLINE i64 offset_of_line(const job *j, const line_side *side, u32 line) {
  u32 layer = STACKED ? divide_narrow(line, &j->a->layer_lines) : 0;
  return layer * side->outer + (line - layer * j->a->group_lines) * side->inner;
}

INLINE void add_to_output(const job *j, u32 line, u32 bin, u32 count) {
  char *at = j->out + offset_of_line(j, &j->a->out, line) + bin * j->a->out.axis;
  if (OUT == TYPE_I32) {
    atomic_add((u32 *)at, count);
  } else {
    atomic_add_wide((u64 *)at, count);
  }
}

/* Never falls as the sample rises, whatever the rounding, which is all that the search below needs. */
INLINE u32 cell_of(const job *j, f64 sample) {
  f64 cell = (sample - j->a->grid_low) * j->grid_scale;
  return cell >= CELLS - 1 ? CELLS - 1 : cell > 0 ? (u32)cell : 0;
}

INLINE void fill_grid(job *j, u32 *grid) {
  f64 scale = CELLS / (j->a->grid_high - j->a->grid_low);
  j->grid_scale = scale < 1e300 ? scale : 1;
  if (!(j->grid_scale > 0)) j->grid_scale = 1;
  NO_UNROLL
  for (u32 cell = thread_index(); cell <= CELLS; cell += THREADS) {
    u32 bin = 0;
    for (u32 left = j->bins.count; left > 1; left -= left / 2) {
      if (cell_of(j, j->bins.edges[bin + left / 2]) < cell) bin += left / 2;
    }
    grid[cell] = bin;
  }
}

INLINE u32 given_bin(const job *j, f64 sample) {
  u32 cell = cell_of(j, sample);
  return bin_among(BINS_GIVEN, &j->bins, sample, j->grid[cell], j->grid[cell + 1] - j->grid[cell] + 1);
}

INLINE void list_byte_bins(const job *j, u8 *byte_bins) {
  NO_UNROLL
  for (u32 value = thread_index(); value < BYTE_VALUES; value += THREADS) {
    element x = element_of(value, 0);
    f64 sample = sample_of(IN, x);
    byte_bins[value] = (u8)(has_bin(&j->bins, IN, x, sample) ? bin_of(KIND, &j->bins, sample) : j->bins.count);
  }
}

/* Says whether x has a bin. */
INLINE bool find_bin(job *j, element x, u32 number, u32 *bin) {
#if KIND == BINS_OF_VALUES
  u64 value = integer_of(IN, x);
  if (IS_SIGNED(IN) && (i64)value < 0) {
    note_bad(&j->a->report, j->first + number);
    return false;
  }
  j->beyond = GREATER(j->beyond, LESSER(value, ~0ull / 2 - 1) + 1);
  *bin = (u32)value;
  return value < j->bins.count;
#elif TABLE == TABLE_LOOKUP
  *bin = j->byte_bins[(u32)x.low];
  return true; /* the spare bin costs less than a branch */
#else
  f64 sample = sample_of(IN, x);
  *bin = KIND == BINS_GIVEN            ? given_bin(j, sample)
         : KIND == BINS_EVEN && !CLAMP ? estimated_bin(&j->bins, sample)
                                       : bin_of(KIND, &j->bins, sample);
  return has_bin(&j->bins, IN, x, sample);
#endif
}

INLINE void count_in_cache(const job *j, u32 line, u32 bin) {
  u32 tag = line * j->bins.count + bin + 1, place = tag * 0x9e3779b1u / (0x80000000u / CACHED * 2);
  u32 found = *(volatile u32 *)(j->words + CACHED + place);
  if (!found) found = atomic_compare_swap(j->words + CACHED + place, 0, tag);
  if (!found || found == tag) {
    atomic_add(j->words + place, 1);
  } else {
    add_to_output(j, line, bin, 1);
  }
}

typedef struct origin {
  u32 line, position;
} origin;

INLINE origin origin_of(const job *j, u32 number) {
  u32 layer = STACKED ? divide_narrow(number, &j->a->layer_elements) : 0;
  number -= layer * (u32)j->a->layer_elements.value;
  u32 major = GROUP == GROUP_SINGLE ? 0 : divide_narrow(number, &j->a->period);
  u32 minor = number - major * (u32)j->a->period.value;
  origin o = {GROUP == GROUP_COLUMNS ? minor : major, GROUP == GROUP_COLUMNS ? major : minor};
  o.line += layer * j->a->group_lines;
  return o;
}

INLINE void count_in_line(job *j, element x, u32 line, u32 number) {
  u32 bin = (u32)x.low;
  if (TABLE != TABLE_BYTES && !find_bin(j, x, number, &bin)) return;
  if (TABLE == TABLE_WINDOW && (bin -= j->first_bin) >= j->line_bins) return;
  if (TABLE == TABLE_CACHE) {
    count_in_cache(j, line, bin);
  } else {
    atomic_add((u32 *)((char *)j->mine + (line * j->line_bins + bin) * (4u << j->a->copies_log)), 1);
  }
}

INLINE void count_element(job *j, element x, u32 number) { count_in_line(j, x, origin_of(j, number).line, number); }

#define MOST_AT_ONCE ((IN_SIZE == 1 && !STACKED ? 4 : 2) * VECTORS)

/* Elements `number` to `end`, `at_once` a thread. */
INLINE void count_each(job *j, u32 number, u32 end, int at_once) {
  NO_UNROLL
  for (number += thread_index(); number < end; number += at_once * THREADS) {
    u32 words[MOST_AT_ONCE][WORDS_OF(IN_SIZE)] = {{0}};
    bool exists[MOST_AT_ONCE];
    EACH (i, at_once) {
      origin o = origin_of(j, number + i * THREADS);
      exists[i] = number + i * THREADS < end && o.line < j->lines && o.position < j->positions;
      load_input(j->a, exists[i], words[i], j->in + offset_of_line(j, &j->a->in, o.line) + o.position * j->a->in.axis,
                 IN_SIZE, IN_SIZE, HINT_NONE);
    }
    EACH (i, at_once) {
      if (exists[i]) count_element(j, unpack(words[i], 0, IN_SIZE), number + i * THREADS);
    }
  }
}

#define BATCH ((IN_SIZE <= 2 ? 4 : 2) * VECTORS)

/* A batch is so many adjacent positions of one column. Batches are numbered as elements otherwise are. */
INLINE void count_batches(job *j) {
  u32 positions = (u32)j->positions, batches = (positions + BATCH - 1) / BATCH * j->a->group_lines;
  NO_UNROLL
  for (u32 batch = thread_index(); batch < batches; batch += THREADS) {
    origin o = origin_of(j, batch);
    u32 first = o.position * BATCH, left = o.line < j->lines ? positions - first : 0;
    const char *at = j->in + offset_of_line(j, &j->a->in, o.line) + first * j->a->in.axis;
    u32 words[BATCH][WORDS_OF(IN_SIZE)] = {{0}};
    EACH (i, BATCH) {
      load_input(j->a, (u32)i < ANEW(left), words[i], at, IN_SIZE, IN_SIZE, HINT_NONE);
      at += j->a->in.axis;
    }
    EACH (i, BATCH) {
      if ((u32)i >= ANEW(left)) break;
      count_in_line(j, unpack(words[i], 0, IN_SIZE), o.line, first + i);
    }
  }
}

#define PER_VECTOR (VECTOR_BYTES / IN_SIZE)

#define WARP_BYTES (LANES * VECTOR_BYTES) /* the body is aligned to this, so that no two warps load one line */

INLINE void count_dense(job *j) {
  u32 head = LESSER((u32)(-(u64)j->in % WARP_BYTES / IN_SIZE), j->elements),
      vectors = (j->elements - head) / PER_VECTOR;
  const char *body = j->in + head * IN_SIZE;
  NO_UNROLL
  for (u32 first = thread_index(); first < vectors; first += VECTORS * THREADS) {
    u32 words[VECTORS][4] = {{0}};
    EACH (v, VECTORS) {
      load_input(j->a, first + v * THREADS < vectors, words[v], body + ((u64)first + v * THREADS) * VECTOR_BYTES,
                 VECTOR_BYTES, VECTOR_BYTES, TABLE == TABLE_WINDOW ? HINT_NONE : HINT_ONCE);
    }
    EACH (v, VECTORS) {
      if (first + v * THREADS >= vectors) break;
      EACH (k, PER_VECTOR)
        count_element(j, unpack(words[v], k, IN_SIZE), head + (first + v * THREADS) * PER_VECTOR + k);
    }
  }
  count_each(j, 0, head, 1);
  count_each(j, head + vectors * PER_VECTOR, j->elements, 1);
}

INLINE u32 words_in_use(const job *j) {
  return TABLE == TABLE_CACHE ? COUNTERS : j->lines * j->line_bins << j->a->copies_log;
}

INLINE void empty_table(job *j) {
  u32 copies = 1u << j->a->copies_log;
  NO_UNROLL
  for (u32 i = thread_index(); i < (TABLE == TABLE_CACHE ? CACHED : j->lines * j->line_bins); i += THREADS) {
    u32 count = 0;
    NO_UNROLL
    for (u32 copy = 0; copy < copies; copy++) count += j->words[i * copies + ((i + copy) & (copies - 1))];
    if (!count) continue;
    u32 key = TABLE == TABLE_CACHE ? j->words[CACHED + i] - 1 : i;
    u32 line = GROUP == GROUP_SINGLE ? 0 : key / j->line_bins, bin = key - line * j->line_bins + j->first_bin;
    if (TABLE == TABLE_LOOKUP && bin == j->bins.count) continue;
    if (TABLE != TABLE_BYTES || find_bin(j, element_of(bin, 0), 0, &bin)) add_to_output(j, line, bin, count);
  }
}

INLINE void do_job(job *j) {
  NO_UNROLL
  for (u32 i = thread_index(); i < words_in_use(j); i += THREADS) j->words[i] = 0;
  sync_block();
  if (DENSE) {
    count_dense(j);
  } else if (BATCHED) {
    count_batches(j);
  } else {
    count_each(j, 0, j->elements, MOST_AT_ONCE);
  }
  sync_block();
  empty_table(j);
  sync_block();
}

KERNEL(histogram_arguments, 1) {
  SHARED(table, shared);
  const histogram_arguments *a = &args;
  job j = {a, a->bins, shared->words, shared->words + (lane_index() & ((1u << a->copies_log) - 1)), shared->grid};
  j.bins.clamp = CLAMP;
  j.byte_bins = shared->byte_bins;
  if (TABLE == TABLE_LOOKUP) list_byte_bins(&j, shared->byte_bins);
  if (TABLE != TABLE_LOOKUP && KIND == BINS_GIVEN) fill_grid(&j, shared->grid);
  j.line_bins = a->window_bins;
  i64 length = limited(a->in.length, &a->length_limit), lines = limited(a->outer * a->inner, &a->lines_limit);
  i64 chunk = GREATER((length + a->chunks - 1) / a->chunks, a->least_chunk);
  u32 jobs_each = (u32)((length + chunk - 1) / chunk) * a->windows;
  NO_UNROLL
  for (u64 number = block_index(); jobs_each; number += block_count()) {
    i64 group = (i64)(number / jobs_each), outer = group / a->groups, inner = group % a->groups * a->group_lines;
    if (STACKED) outer *= a->layers;
    u32 within = (u32)(number % jobs_each);
    if (outer * a->inner + inner >= lines) break;
    j.first = within / a->windows * chunk;
    j.first_bin = within % a->windows * a->window_bins;
    j.positions = LESSER(length - j.first, chunk);
    j.lines = (u32)LESSER(LESSER(a->inner, lines - outer * a->inner) - inner, a->group_lines);
    j.elements = (u32)(GROUP == GROUP_ROWS ? j.lines * a->in.length : j.positions * a->group_lines);
    if (STACKED) {
      j.lines = (u32)LESSER(lines - outer * a->inner, a->layers * a->inner);
      j.elements = divide_narrow(j.lines + a->group_lines - 1, &a->layer_lines) * (u32)a->layer_elements.value;
    }
    j.in = a->in.data + outer * a->in.outer + inner * a->in.inner + j.first * a->in.axis;
    j.out = a->out.data + outer * a->out.outer + inner * a->out.inner;
    do_job(&j);
  }
  if (KIND == BINS_OF_VALUES && a->count && j.beyond > load_published(a->count)) atomic_max(a->count, j.beyond);
}
