#include "cpu/carries.h"

#include "cpu/move.h"

static void repeat_row(const carries *c, char *row) {
  i64 row_bytes = c->row_bytes, period = c->period;
  if (row_bytes >= 16) {
    for (i64 to = row_bytes; to < period; to += row_bytes) move_bytes(row + to, row, row_bytes);
    return;
  }
  for (i64 at = 0; at < row_bytes && row_bytes < period; at += sizeof(u32)) {
    u32 word;
    memcpy(&word, row + at, sizeof word);
    for (i64 to = at + row_bytes; to < period; to += row_bytes) memcpy(row + to, &word, sizeof word);
  }
}

void set_carry(carries *c, int level, const char *subtree) {
  char *row = c->levels + level * c->period;
  memcpy(row, subtree, (size_t)c->row_bytes);
  repeat_row(c, row);
}

void prepare_carry(carries *c, const char *total) {
  char *row = next_carry(c);
  left_subtrees completed = subtrees_at(c, c->count & ~(c->count + 1));
  join_with(c->arithmetic, row, total, c->row_bytes, &completed);
  repeat_row(c, row);
}

void total_carries(const carries *c, char *out) {
  const char *last = c->levels + lowest_bit(c->count) * c->period;
  left_subtrees others = subtrees_at(c, c->count & (c->count - 1));
  join_with(c->arithmetic, out, last, c->row_bytes, &others);
}
