#include "reference/indices.h"

#include <stdlib.h>

#include "reference/lines.h"
#include "support/check.h"

int64_t named_row(const array *indices, int64_t position, int64_t rows, sb_index_mode mode) {
  int64_t index = (int64_t)load_number(SB_I64, indices, position).integer;
  if (index >= 0 && index < rows) return index;
  if (rows == 0) return -1;
  bool is_negative = index < 0 && indices->type != SB_U64;
  if (mode == SB_INDEX_CLAMP) return is_negative ? 0 : rows - 1;
  if (mode != SB_INDEX_WRAP) return -1;
  return is_negative ? (index % rows + rows) % rows : (int64_t)((uint64_t)index % (uint64_t)rows);
}

static void update_row(const array *out, const array *updates, sb_op op, const ranked *mine, int64_t count, number *x) {
  sb_dtype type = accumulator_type(out->type);
  int64_t width = count_between(&out->shape, 1, out->shape.rank);
  for (int64_t column = 0; column < width; column++) {
    int64_t at = (int64_t)mine->key * width + column;
    if (op == SB_ASSIGN) {
      copy_element(out, at, updates, mine[count - 1].position * width + column);
      continue;
    }
    for (int64_t i = 0; i < count; i++) x[i] = load_number(type, updates, mine[i].position * width + column);
    number joined = combine_numbers(type, op, load_number(type, out, at), tree(type, op, x, count));
    store_number(out, at, finished(type, op, joined));
  }
}

void update_rows(const array *out, const array *updates, sb_op op, ranked *targets, int64_t count) {
  number *x = zeroed((size_t)count, sizeof *x);
  merge_sort(targets, count);
  for (int64_t begin = 0, end = 0; begin < count; begin = end) {
    end = end_of_equals(targets, begin, count);
    update_row(out, updates, op, targets + begin, end - begin, x);
  }
  free(x);
}
