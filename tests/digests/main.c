/* Checks the tables of digests, or another, on one target or on the C reference. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "digests/rows.h"
#include "reference/number.h"
#include "support/bytes.h"
#include "support/check.h"
#include "support/target.h"

/* Where there is a count, the results of unknown length end there. */
static uint64_t hash_result(uint64_t hash, const call *c, int place) {
  const array *a = &c->arrays[place];
  int64_t entries = a->shape.rank ? a->shape.lengths[0] : 1;
  bool is_whole = (c->operation == UNIQUE && place == INVERSE) || (c->operation == COO_TO_CSR && place == OUT);
  if (has_array(c, COUNT) && is_output(c, COUNT) && !is_whole) {
    int64_t count = (int64_t)number_at(&c->arrays[COUNT], 0) + (c->operation == RUNS && place == OFFSETS);
    CHECK(count >= 0 && count <= entries);
    entries = count;
  }
  int64_t elements = entries * count_between(&a->shape, 1, a->shape.rank);
  return hash_bytes(hash, element_at(a, 0), (size_t)(elements * bytes_of(a->type)));
}

/* With the reference if there is no context. */
static uint64_t digest_of(sb_context *ctx, const call *c) {
  if (ctx) {
    upload_call(ctx, c);
    CHECK_OK(issue_call(ctx, c));
    for (int i = 0; i < c->count; i++) {
      const buffer *b = c->arrays[i].buffer;
      if (b && is_output(c, i)) CHECK_OK(sb_download(ctx, b->host, b->device, b->size));
    }
  } else {
    run_reference(c);
  }
  uint64_t hash = EMPTY_HASH;
  for (int k = 0; k < c->count; k++) {
    int place = c->operation == SORT_PAIRS ? c->count - 1 - k : k; /* keys before values */
    if (has_array(c, place) && is_output(c, place) && place != COUNT) hash = hash_result(hash, c, place);
  }
  return hash;
}

static bool check_row(sb_context *ctx, const char *line) {
  char *copy = strdup(line), *rest = NULL, *row[WORDS_IN_ROW];
  for (int i = 0; i < WORDS_IN_ROW; i++) {
    row[i] = strtok_r(i ? NULL : copy, " ", &rest);
    if (!row[i]) STOP("\"%s\" has too few columns", line);
  }
  call c = parse_call(row);
  uint64_t digest = digest_of(ctx, &c);
  bool same = digest == strtoull(row[DIGEST], NULL, 16);
  if (!same) printf("%s, but got %016" PRIx64 "\n", line, digest);
  free_call(&c);
  free(copy);
  return same;
}

static int shard, shards = 1;

static bool check_table(sb_context *ctx, const char *path) {
  size_t size = 0;
  char *table = read_file(path, &size), *rest = NULL;
  if (!table) STOP("cannot read %s", path);
  int seen = 0, rows = 0, right = 0;
  for (char *line = strtok_r(table, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    if (*line == '#' || seen++ % shards != shard) continue;
    rows++;
    right += check_row(ctx, line);
  }
  printf("%d of %d digests are right on %s\n", right, rows, ctx ? sb_describe(ctx) : "the reference");
  free(table);
  return rows && right == rows;
}

static bool parse_shard(const char *word) {
  char *end = NULL;
  long part = strtol(word, &end, 10);
  if (end == word || *end != '/') return false;
  shard = (int)part;
  shards = (int)strtol(end + 1, NULL, 10);
  CHECK(shard >= 0 && shard < shards);
  return true;
}

int main(int count, char **words) {
  if (count < 2 || count > 3) STOP("usage: %s TARGET|reference [TABLE | SHARD/SHARDS]", words[0]);
  if (count == 3 && parse_shard(words[2])) count--;
  sb_context *ctx = strcmp(words[1], "reference") == 0 ? NULL : open_eager_target(find_target(words[1]));
  bool right = check_table(ctx, count > 2 ? words[2] : TESTS_SOURCE_FOLDER "/digests/digests.txt");
  if (count == 2) right &= check_table(ctx, TESTS_SOURCE_FOLDER "/digests/maps.txt");
  sb_close(ctx);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
