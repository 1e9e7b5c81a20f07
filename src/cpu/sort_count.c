/* Sorting keys of one or two bytes alone, by counting each pattern of bits. Equal keys with several patterns form a
   family: zeros, NaNs, or true bools. Unless all its members have the pattern of its head, they are set aside in order.
 */
#include "cpu/counters.h"
#include "cpu/sort.h"

enum { MOST_FAMILIES = 2, BYTE_TABLES = 4 };

/* The patterns p with first <= (p & mask) <= last. */
typedef struct family {
  u32 mask, first, last, head;
  bool is_mixed;
  i64 place; /* of its members among those set aside */
} family;

/* What a seat holds. */
typedef struct tally {
  i64 members[MOST_FAMILIES]; /* its count of each, and then where those go */
  u32 counts[];
} tally;

typedef struct counting {
  const sort_job *job;
  const sort_span *span;
  char *seat;
  int threads, size, family_count;
  char *aside;
  u32 patterns, magnitude, flip; /* the last two as in the job's code, but in the keys' own width */
  family families[MOST_FAMILIES];
} counting;

static i64 counters_for(int size) { return size == 1 ? BYTE_TABLES << 8 : 1 << 16; }
i64 count_bytes(const sort_job *job) { return CACHE_LINE + counters_for(job->code.size) * (i64)sizeof(u32); }

static tally *tally_at(const counting *c, i64 number) { return (tally *)(c->seat + number * c->job->seat_bytes); }

static void count_keys(u32 *counts, int size, const char *keys, i64 count) {
  memset(counts, 0, (size_t)counters_for(size) * sizeof *counts);
  if (size == 1) {
    i64 i = 0;
    for (; i + BYTE_TABLES <= count; i += BYTE_TABLES) {
      UNROLLED for (int table = 0; table < BYTE_TABLES; table++) counts[table << 8 | (u8)keys[i + table]]++;
    }
    for (; i < count; i++) counts[(u8)keys[i]]++;
    for (i = 1 << 8; i < BYTE_TABLES << 8; i++) counts[(u8)i] += counts[i];
    return;
  }
  /* Four at a time, so that a frequent pattern makes them wait only once. */
  const u16 *x = (const u16 *)keys;
  for (; count >= 4; count -= 4, x += 4) {
    u32 a = x[0], b = x[1], c = x[2], d = x[3];
    u32 after_a = counts[a] + 1, after_b = counts[b] + 1 + (b == a), after_c = counts[c] + 1 + (c == a) + (c == b);
    u32 after_d = counts[d] + 1 + (d == a) + (d == b) + (d == c);
    counts[a] = after_a, counts[b] = after_b, counts[c] = after_c, counts[d] = after_d;
  }
  for (i64 i = 0; i < count; i++) counts[x[i]]++;
}

/* Leaves only the head's own count in the table, and says how many members there are. */
static i64 take_members(const counting *c, u32 *counts, const family *f) {
  i64 members = 0;
  for (u32 sign = 0; sign < c->patterns; sign += f->mask + 1) {
    for (u32 pattern = sign + f->first; pattern <= sign + f->last; pattern++) {
      members += counts[pattern];
      if (pattern != f->head) counts[pattern] = 0;
    }
  }
  return members;
}

static void count_stripes(void *argument, i64 begin, i64 end) {
  const counting *c = argument;
  for (i64 number = begin; number < end; number++) {
    tally *t = tally_at(c, number);
    i64 first = stripe_start(c->span->count, c->threads, number),
        stop = stripe_start(c->span->count, c->threads, number + 1);
    count_keys(t->counts, c->size, c->span->keys.from + first * c->size, stop - first);
    for (int f = 0; f < c->family_count; f++) t->members[f] = take_members(c, t->counts, &c->families[f]);
  }
}

/* Into the first tally. Says whether any family is mixed. */
static bool add_tallies(counting *c) {
  u32 *counts = tally_at(c, 0)->counts;
  for (int number = 1; number < c->threads; number++)
    add_table((counters){(char *)counts, sizeof(u32), sizeof(u32)}, tally_at(c, number)->counts, c->patterns);
  i64 place = 0;
  bool any_mixed = false;
  for (int i = 0; i < c->family_count; i++) {
    family *f = &c->families[i];
    f->place = place;
    for (int number = 0; number < c->threads; number++) {
      i64 *own = &tally_at(c, number)->members[i], members = *own;
      *own = place;
      place += members;
    }
    any_mixed |= f->is_mixed = place - f->place != counts[f->head];
    counts[f->head] = (u32)(place - f->place);
  }
  return any_mixed;
}

INLINE void copy_members(size_t size, char *out, const char *keys, i64 count, family f) {
  char members[SORT_BLOCK * sizeof(u16)];
  for (i64 first = 0; first < count; first += SORT_BLOCK) {
    size_t bytes = 0;
    for (i64 i = first, end = lesser(first + SORT_BLOCK, count); i < end; i++) {
      u16 pattern = size == 1 ? (u8)keys[i] : ((const u16 *)keys)[i];
      memcpy(members + bytes, &pattern, size);
      bytes += size * ((pattern & f.mask) - f.first <= f.last - f.first);
    }
    memcpy(out, members, bytes);
    out += bytes;
  }
}

static void set_stripes_aside(void *argument, i64 begin, i64 end) {
  const counting *c = argument;
  i64 first = stripe_start(c->span->count, c->threads, begin),
      count = stripe_start(c->span->count, c->threads, end) - first;
  for (int i = 0; i < c->family_count; i++) {
    if (!c->families[i].is_mixed) continue;
    char *out = c->aside + tally_at(c, begin)->members[i] * c->size;
    const char *keys = c->span->keys.from + first * c->size;
    if (c->size == 1) {
      copy_members(1, out, keys, count, c->families[i]);
    } else {
      copy_members(2, out, keys, count, c->families[i]);
    }
  }
}

/* Writes keys `first` up to `end` of those that `pattern` stands for. */
static void write_pattern(const counting *c, char *out, u32 pattern, i64 first, i64 end) {
  for (const family *f = c->families; f < c->families + c->family_count; f++) {
    if (pattern != f->head || !f->is_mixed) continue;
    memcpy(out + first * c->size, c->aside + (f->place + first) * c->size, (size_t)((end - first) * c->size));
    return;
  }
  if (c->size == 1) {
    memset(out + first, (int)pattern, (size_t)(end - first));
  } else {
    for (i64 i = first; i < end; i++) ((u16 *)out)[i] = (u16)pattern;
  }
}

static void write_stripes(void *argument, i64 begin, i64 end) {
  const counting *c = argument;
  const u32 *counts = tally_at(c, 0)->counts, sign = c->patterns / 2;
  const i64 first = stripe_start(c->span->wanted, c->threads, begin),
            stop = stripe_start(c->span->wanted, c->threads, end);
  for (i64 key = 0, place = 0; place < stop; key++) {
    u32 pattern = (u32)key ^ sign ^ c->flip;
    if (pattern & sign) pattern ^= c->magnitude;
    i64 count = counts[pattern];
    if (count && place + count > first) {
      write_pattern(c, c->span->keys.out + place * c->size, pattern, greater(first - place, 0),
                    lesser(stop - place, count));
    }
    place += count;
  }
}

void sort_by_counting(const sort_job *job, const sort_span *span, char *seat, int threads) {
  const key_code *code = &job->code;
  counting c = {job, span, seat, (int)lesser(threads, span->count / job->leaf), code->size};
  c.aside = spare_for(&span->keys);
  c.patterns = 1u << 8 * code->size;
  c.magnitude = (u32)code->magnitude >> code->shift;
  c.flip = (u32)code->flip >> code->shift;
  if (code->is_bool) c.families[c.family_count++] = (family){UINT8_MAX, 1, UINT8_MAX, 1};
  if (c.magnitude) {
    c.families[c.family_count++] = (family){c.magnitude, 0, 0, 0};
    c.families[c.family_count++] = (family){c.magnitude, ((u32)code->infinity >> code->shift) + 1, c.magnitude,
                                            (u32)code->quiet_nan >> code->shift};
  }
  run_items(c.threads, c.threads, count_stripes, &c);
  if (add_tallies(&c)) run_items(c.threads, c.threads, set_stripes_aside, &c);
  run_items(c.threads, c.threads, write_stripes, &c);
}
