/* Calls in which one rank differs from the others, or gives what is refused. All must fail alike. */
#include <stdio.h>

#include "group/party.h"
#include "support/operators.h"

enum { ROOM = 1024, FILLER = 0x5a };

/* Tensors of any small shape and type, over memory that no failing call may write. */
typedef struct table {
  const party *m;
  bool odd; /* this is the rank that differs */
  int odd_rank;
  char *out, *in;
} table;

#define TENSOR(at, type, ...) \
  (&(sb_tensor){at, type, COUNT_OF(((int64_t[]){__VA_ARGS__})), (const int64_t[]){__VA_ARGS__}})
#define ROWS(t, at) TENSOR((t)->at, SB_F32, 4, 2)
#define ROW(t) TENSOR((t)->out, SB_F32, 2)
#define BINS(t, count) TENSOR((t)->out, SB_I64, count)

static const int axis_0 = 0;

/* clang-format off */
SB_OPERATOR(rising, float, return left + right;)
SB_OPERATOR(falling, float, return left - right;)
/* clang-format on */

/* Two operators that differ only in their text. */
static sb_op namesake(bool second) {
  sb_op op = 0;
  sb_operator_definition definition = *(second ? &falling : &rising);
  definition.text.name = "step";
  CHECK_OK(sb_define_operator(&op, &definition, &(float){0}));
  return op;
}

static table lay_table(const party *m, int odd_rank) {
  char filler[2 * ROOM];
  table t = {m, m->rank == odd_rank, odd_rank};
  memset(filler, FILLER, sizeof filler);
  CHECK_OK(sb_alloc(m->ctx, (void **)&t.out, sizeof filler));
  CHECK_OK(sb_upload(m->ctx, t.out, filler, sizeof filler));
  t.in = t.out + ROOM;
  return t;
}

static void clear_table(const table *t) {
  char now[2 * ROOM];
  CHECK_OK(sb_download(t->m->ctx, now, t->out, sizeof now));
  for (size_t i = 0; i < sizeof now; i++) CHECK_EQUAL(now[i], FILLER);
  sb_free(t->m->ctx, t->out);
}

/* `odd_words` begin with what the odd rank gave. */
static void expect_dispute(const table *t, sb_status got, sb_status status, const char *function, const char *about,
                           const char *odd_words, const char *usual_words) {
  char words[256];
  snprintf(words, sizeof words, "ranks disagree on %s: |rank %d gave %s| gave %s", about, t->odd_rank, odd_words,
           usual_words);
  CHECK_FAILS(got, status, function, words);
  check_alike(t->m, got);
}
#define DISPUTE(t, status, about, odd_words, usual_words, operation, ...) \
  expect_dispute(t, ON_RANKS((t)->m, operation, __VA_ARGS__), status, NAME_OF(operation), about, odd_words, usual_words)

static void dispute_combinations(const table *t) {
  bool odd = t->odd;
  sb_dtype type = odd ? SB_F64 : SB_F32;
  DISPUTE(t, SB_ERROR_TYPE, "the type of in", "f64", "f32", reduce, ROW(t), TENSOR(t->in, type, 4, 2), &axis_0, 1,
          SB_SUM);
  DISPUTE(t, SB_ERROR_TYPE, "the type of out", "f64", "f32", scan, TENSOR(t->out, type, 4, 2), ROWS(t, in), 0, SB_SUM,
          0);
  DISPUTE(t, SB_ERROR_ARGUMENT, "the trailing shape of in", "(3)", "(2)", reduce, TENSOR(t->out, SB_F32, 1, 1),
          TENSOR(t->in, SB_F32, 0, 2 + odd), NULL, -1, SB_SUM);
  DISPUTE(t, SB_ERROR_ARGUMENT, "the operator", "max", "sum", reduce, ROW(t), ROWS(t, in), &axis_0, 1,
          odd ? SB_MAX : SB_SUM);
  DISPUTE(t, SB_ERROR_ARGUMENT, "the operator", "plus with the hash ", "sum", scan, ROWS(t, out), ROWS(t, in), 0,
          odd ? own_op(PLUS) : SB_SUM, 0);
  DISPUTE(t, SB_ERROR_ARGUMENT, "the operator", "step with the hash ", "step with the hash ", reduce, ROW(t),
          ROWS(t, in), &axis_0, 1, namesake(odd));
  DISPUTE(t, SB_ERROR_ARGUMENT, "the axes", "(1)", "(0)", reduce, TENSOR(t->out, SB_F32, odd ? 4 : 2), ROWS(t, in),
          &(int){odd ? -1 : -2}, 1, SB_SUM);
  DISPUTE(t, SB_ERROR_ARGUMENT, "the axis", "1", "0", scan, ROWS(t, out), ROWS(t, in), odd, SB_SUM, 0);
  DISPUTE(t, SB_ERROR_ARGUMENT, "the flags", "0x2", "0x0", scan, ROWS(t, out), ROWS(t, in), 0, SB_SUM,
          odd ? SB_REVERSE : 0);
  DISPUTE(t, SB_ERROR_ARGUMENT, "the shape of out", "(2, 4)", "(4, 2)", add_n,
          odd ? TENSOR(t->out, SB_F32, 2, 4) : ROWS(t, out), ROWS(t, in), !odd);
  DISPUTE(t, SB_ERROR_TYPE, "the type of out", "f64", "f32", add_n, TENSOR(t->out, type, 4, 2), ROWS(t, in), 1);
}

static void dispute_bins(const table *t) {
  bool odd = t->odd;
  DISPUTE(t, SB_ERROR_ARGUMENT, "the number of bins", "4", "3", histogram, BINS(t, 3 + odd), ROWS(t, in), NULL, -1, 0,
          1, 0);
  DISPUTE(t, SB_ERROR_ARGUMENT, "the range", "0 to 1.0000000000000002", "0 to 1", histogram, BINS(t, 3), ROWS(t, in),
          NULL, -1, 0, odd ? 1 + 0x1p-52 : 1, 0);
  DISPUTE(t, SB_ERROR_ARGUMENT, "the flags", "0x8", "0x0", histogram, BINS(t, 3), ROWS(t, in), NULL, -1, 0, 1,
          odd ? SB_CLAMP : 0);
  DISPUTE(t, SB_ERROR_ARGUMENT, "the edges", "0 to 3 with the hash ", "0 to 3 with the hash ", histogram_edges,
          BINS(t, 2), ROWS(t, in), NULL, -1, (double[]){0, 1 + odd, 3}, 0);
}

static void dispute_sorts(const table *t) {
  bool odd = t->odd;
  sb_dtype index = odd ? SB_I64 : SB_I32;
  DISPUTE(t, SB_ERROR_ARGUMENT, "the flags", "SB_DESCENDING", "SB_KEY_BITS(0, 32)", sort, ROWS(t, out), ROWS(t, in), 0,
          odd ? SB_DESCENDING : 0);
  DISPUTE(t, SB_ERROR_ARGUMENT, "the flags", "SB_KEY_BITS(1, 32)", "SB_KEY_BITS(0, 32)", sort, ROWS(t, out),
          ROWS(t, in), 0, SB_KEY_BITS(odd, 32));
  DISPUTE(t, SB_ERROR_ARGUMENT, "the axis", "1", "0", sort, ROWS(t, out), ROWS(t, in), odd ? -1 : 0, 0);
  DISPUTE(t, SB_ERROR_TYPE, "the type of positions", "i64", "i32", argsort, TENSOR(t->out, index, 4, 2), NULL,
          ROWS(t, in), 0, 0);
  DISPUTE(t, SB_ERROR_ARGUMENT, "sorted", "NULL", "a tensor", argsort, TENSOR(t->out, SB_I32, 4, 2),
          odd ? NULL : ROWS(t, in), ROWS(t, in), 0, 0);
  DISPUTE(t, SB_ERROR_TYPE, "the type of values", "i64", "i32", sort_pairs, NULL, TENSOR(t->out, index, 4, 2),
          ROWS(t, in), TENSOR(t->in, index, 4, 2), 0, 0);
  DISPUTE(t, SB_ERROR_ARGUMENT, "k", "6", "5", top_k, TENSOR(t->out, SB_F32, 5 + odd, 2), NULL, ROWS(t, in), 0, 0);
  DISPUTE(t, SB_ERROR_ARGUMENT, "the flags", "SB_SMALLEST", "0", top_k, ROWS(t, out), NULL, ROWS(t, in), 0,
          odd ? SB_SMALLEST : 0);
}

/* The message names the operation of whichever rank found the difference. */
static void dispute_operation(const table *t) {
  sb_status got = t->odd ? ON_RANKS(t->m, add_n, ROWS(t, out), ROWS(t, in), 1)
                         : ON_RANKS(t->m, scan, ROWS(t, out), ROWS(t, in), 0, SB_SUM, 0);
  const char *function = strstr(sb_last_error(), "add_n: ") ? NAME_OF(add_n) : NAME_OF(scan);
  expect_dispute(t, got, SB_ERROR_ARGUMENT, function, "the operation", "add_n", "scan");
}

void run_disagreements(const party *m, int odd_rank) {
  table t = lay_table(m, odd_rank);
  dispute_combinations(&t);
  dispute_bins(&t);
  dispute_sorts(&t);
  dispute_operation(&t);
  clear_table(&t);
}

static void expect_refusal(const table *t, sb_status got, sb_status status, const char *function, const char *reason) {
  char words[256];
  snprintf(words, sizeof words, ": rank %d: %s", t->odd_rank, reason);
  CHECK_FAILS(got, status, function, words);
  check_alike(t->m, got);
}
#define REFUSAL(t, by, status, reason, operation, ...) \
  expect_refusal(t, ON_RANKS(by, operation, __VA_ARGS__), status, NAME_OF(operation), reason)

static void refuse_arguments(const table *t) {
  const party *m = t->m;
  bool odd = t->odd, later = m->rank > t->odd_rank;
  sb_tensor limited = *ROWS(t, in);
  limited.length = odd ? (const int64_t *)t->in : NULL;
  REFUSAL(t, m, SB_ERROR_ARGUMENT, "in has a length", scan, ROWS(t, out), &limited, 0, SB_SUM, 0);
  REFUSAL(t, m, SB_ERROR_ARGUMENT, "in is NULL", scan, ROWS(t, out), odd ? NULL : ROWS(t, in), 0, SB_SUM, 0);
  REFUSAL(t, m, SB_ERROR_ARGUMENT, "out is NULL", reduce, odd ? NULL : ROW(t), ROWS(t, in), &axis_0, 1, SB_SUM);
  REFUSAL(t, m, SB_ERROR_ARGUMENT, "in has rank 0", reduce, &(sb_tensor){t->out, SB_F32},
          odd ? &(sb_tensor){t->in, SB_F32} : ROWS(t, in), NULL, -1, SB_SUM);
  REFUSAL(t, m, SB_ERROR_ARGUMENT, "out has shape (3)", reduce, TENSOR(t->out, SB_F32, 2 + odd), ROWS(t, in), &axis_0,
          1, later ? -1 : SB_SUM); /* the lowest rank's failure counts */
  REFUSAL(t, m, SB_ERROR_TYPE, "inputs[0] has type c64", add_n, ROWS(t, out),
          TENSOR(t->in, odd ? SB_C64 : SB_F32, 4, 2), 1);
  REFUSAL(t, m, SB_ERROR_ARGUMENT, "edges is NULL", histogram_edges, BINS(t, 1), ROWS(t, in), NULL, -1,
          odd ? NULL : (double[]){0, 1}, 0);
}

static void refuse_contexts(const table *t) {
  party lacking = *t->m;
  if (t->odd) lacking.ctx = NULL;
  REFUSAL(t, &lacking, SB_ERROR_ARGUMENT, "ctx is NULL", add_n, ROWS(t, out), ROWS(t, in), 1);
  CHECK_OK(sb_set_dry_run(t->m->ctx, t->odd));
  REFUSAL(t, t->m, SB_ERROR_ARGUMENT, "ctx is in a dry run", add_n, ROWS(t, out), ROWS(t, in), 1);
  CHECK_OK(sb_set_dry_run(t->m->ctx, 0));
}

/* Each slice's counts would fit, and all ranks find that the whole's may not. */
static void refuse_narrow_counts(const table *t) {
  sb_tensor in = {t->in, SB_U8, 1, &(int64_t){INT32_MAX}, &(int64_t){0}};
  sb_status got = ON_RANKS(t->m, histogram, TENSOR(t->out, SB_I32, 3), &in, NULL, -1, 0, 1, 0);
  CHECK_FAILS(got, SB_ERROR_TYPE, NAME_OF(histogram), "out has type i32, but counts up to ");
  check_alike(t->m, got);
}

/* Likewise for positions, and for k. */
static void refuse_for_the_whole(const table *t) {
  const party *m = t->m;
  sb_tensor in = {t->in, SB_U8, 1, &(int64_t){INT32_MAX}, &(int64_t){0}};
  sb_status got = ON_RANKS(m, top_k, NULL, TENSOR(t->out, SB_I32, 3), &in, 0, 0);
  CHECK_FAILS(got, SB_ERROR_TYPE, NAME_OF(top_k), "positions has type i32, but positions up to ");
  check_alike(m, got);
  got = ON_RANKS(m, argsort, TENSOR(t->out, SB_I32, INT32_MAX, 0), NULL, TENSOR(t->in, SB_U8, INT32_MAX, 0), 0, 0);
  CHECK_FAILS(got, SB_ERROR_TYPE, NAME_OF(argsort), "positions has type i32, but positions up to ");
  check_alike(m, got);
  got = ON_RANKS(m, top_k, TENSOR(t->out, SB_U8, m->size + 1), NULL, TENSOR(t->in, SB_U8, 1), 0, 0);
  CHECK_FAILS(got, SB_ERROR_ARGUMENT, NAME_OF(top_k), "so k is |but all ranks together have only ");
  check_alike(m, got);
}

/* The filler is no index of a table of two rows. A GPU finds that only as its work ends. */
static void meet_bad_index(const table *t) {
  sb_tensor *rows = TENSOR(t->in, SB_F32, 2);
  sb_map pick = {SB_MAP_ROWS, SB_F32, {rows}, .mode = t->odd ? SB_INDEX_ERROR : SB_INDEX_ZERO};
  sb_tensor in = {t->in, SB_I32, 1, &(int64_t){4}, .map = &pick};
  REFUSAL(t, t->m, SB_ERROR_INDEX, "|indices has a value outside [0, 2)", scan, TENSOR(t->out, SB_F32, 4), &in, 0,
          SB_SUM, 0);
}

void run_refusals(const party *m, int odd_rank) {
  table t = lay_table(m, odd_rank);
  refuse_arguments(&t);
  refuse_contexts(&t);
  refuse_narrow_counts(&t);
  refuse_for_the_whole(&t);
  clear_table(&t);
  t = lay_table(m, odd_rank);
  meet_bad_index(&t);
  sb_free(m->ctx, t.out);
}
