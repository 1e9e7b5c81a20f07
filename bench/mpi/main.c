/* Times the operations across MPI's ranks beside their peers, and checks our results against one call on the whole. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../clock.h"
#include "../data.h"
#include "binding.h"
#include "rows.h"

enum { MOST_TURNS = 31, LEAST_LOG_SIZE = 8, MOST_LOG_SIZE = 28 };

static const char usage[] =
    "usage: bench_mpi [--log-size N] [--only TEXT]\n"
    "  --log-size  a rank has 2^N elements, from 8 to 28; the targets are for the default, 24\n"
    "  --only      run the cases whose names contain the text\n";

typedef struct options {
  int log_size;
  const char *only;
} options;

typedef struct tally {
  int targets, reached, wrong;
} tally;

static bool read_options(char **words, options *o) {
  for (; *words; words += 2) {
    char *rest = NULL;
    if (!words[1]) return false;
    if (strcmp(*words, "--only") == 0) {
      o->only = words[1];
      continue;
    }
    long number = strtol(words[1], &rest, 10);
    if (strcmp(*words, "--log-size") != 0 || *rest || number < LEAST_LOG_SIZE || number > MOST_LOG_SIZE) return false;
    o->log_size = (int)number;
  }
  for (const row *r = rows; r->name; r++) {
    if (strstr(r->name, o->only)) return true;
  }
  return false;
}

static void draw(float *data, int64_t begin, int64_t count) {
  for (int64_t i = 0; i < count; i++) data[i] = (float)(2 * random_fraction(begin + i) - 1);
}

/* The digests of the parts of an array add up to that of the whole. */
static uint64_t digest(const float *data, int64_t begin, int64_t count) {
  uint64_t sum = 0;
  for (int64_t i = 0; i < count; i++) sum += random_bits((begin + i) << 32 ^ ((const uint32_t *)data)[i]);
  return sum;
}

/* While rank 0 works alone the others sleep, since MPI's own waiting would keep their cores busy. */
static void run_on_rank_0(const job *j, contender *run, double *seconds) {
  MPI_Request request;
  if (j->rank == 0) {
    double start = MPI_Wtime();
    run(j);
    *seconds = MPI_Wtime() - start;
  }
  MPI_Ibcast(seconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;) {
    nanosleep(&(struct timespec){0, 1000000}, NULL);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* The slowest rank's time. */
static void run_on_all(const job *j, contender *run, double *seconds) {
  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime();
  run(j);
  double own = MPI_Wtime() - start;
  MPI_Allreduce(&own, seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

/* The sum of all ranks' digests of our result. Rank 0 knows what it should be. */
static uint64_t our_digest(const job *j, const row *r) {
  uint64_t sum = 0, own = r->result == CUT_AS_INPUT ? digest(j->out, j->begin, j->length)
                                                    : digest(j->out, 0, r->result == ONE_TENSOR ? j->each : 1);
  MPI_Allreduce(&own, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

static uint64_t right_digest(const job *j, const row *r) {
  if (j->rank != 0) return 0;
  if (r->result == CUT_AS_INPUT) return digest(j->whole_out, 0, j->each * j->size);
  return digest(j->whole_out, 0, r->result == ONE_TENSOR ? j->each : 1) * (uint64_t)j->size;
}

static void print_row(const row *r, double ours, double peer, bool is_right, tally *t) {
  printf("%-24s %10.2f %18s %10.2f %6.2fx", r->name, ours * 1e3, r->peer_name, peer * 1e3, peer / ours);
  if (r->least_ratio > 0) {
    const bool reached = peer / ours >= r->least_ratio;
    printf(" %5.2f %s", r->least_ratio, reached ? "ok" : "SHORT");
    t->targets++;
    t->reached += reached;
  }
  printf("%s\n", is_right ? "" : " WRONG: not the bits of one call on the whole");
  fflush(stdout);
  t->wrong += !is_right;
}

/* What one call on the whole gave and took, which serves the rows that differ only in their cuts. */
typedef struct reference {
  contender *whole;
  uint64_t digest;
  double seconds[MOST_TURNS];
} reference;

static void measure(job *j, const row *r, reference *known, tally *t) {
  double ours[MOST_TURNS], peer[MOST_TURNS];
  const bool is_new = known->whole != r->whole;
  j->begin = cut_of(j, r, j->rank);
  j->length = cut_of(j, r, j->rank + 1) - j->begin;
  draw(j->in, j->begin, j->length);
  if (r->peer) run_on_all(j, r->peer, peer);
  memset(j->out, 0xff, (size_t)(2 * j->each) * sizeof(float));
  run_on_all(j, r->ours, ours);
  const uint64_t found = our_digest(j, r);
  for (int turn = 0; turn < r->turns; turn++) {
    if (r->peer) run_on_all(j, r->peer, &peer[turn]);
    if (is_new && (!r->peer || turn == 0)) run_on_rank_0(j, r->whole, &known->seconds[turn]);
    run_on_all(j, r->ours, &ours[turn]);
  }
  if (is_new) known->digest = right_digest(j, r);
  known->whole = r->whole;
  if (j->rank != 0) return;
  print_row(r, median_of(ours, r->turns), median_of(r->peer ? peer : known->seconds, r->turns), found == known->digest,
            t);
}

static void print_heading(const job *j, int processors, int log_size) {
  char library[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(library, &length);
  printf("\n%.*s\n", (int)strcspn(library, ",\n"), library);
  printf("%d ranks share %d processors, and each has 2^%d f32 and %s\n", j->size, processors, log_size,
         sb_describe(j->ctx));
  printf("%-24s %10s %18s %10s %7s %5s\n", "case", "ms", "peer", "ms", "ratio", "least");
}

static bool run_rows(job *j, const options *o) {
  const int processors = share_processors();
  must_or_abort(sb_open(&j->ctx, "cpu"));
  j->each = (int64_t)1 << o->log_size;
  const int64_t bytes = j->each * (int64_t)sizeof(float);
  j->in = allocate(2 * bytes);
  j->out = allocate(2 * bytes);
  if (j->rank == 0) {
    print_heading(j, processors, o->log_size);
    draw(j->whole_in = allocate(j->size * bytes), 0, j->size * j->each);
    memset(j->whole_out = allocate(j->size * bytes), 0, (size_t)(j->size * bytes));
  }
  tally t = {0};
  reference known = {NULL};
  for (const row *r = rows; r->name; r++) {
    if (strstr(r->name, o->only)) measure(j, r, &known, &t);
  }
  if (j->rank == 0) printf("\n%d of %d targets reached; %d wrong results\n", t.reached, t.targets, t.wrong);
  free(j->in), free(j->out), free(j->whole_in), free(j->whole_out);
  sb_close(j->ctx);
  return t.wrong == 0;
}

int main(int argc, char **argv) {
  job j = {NULL};
  options o = {24, ""};
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &j.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &j.size);
  const bool is_understood = read_options(argv + 1, &o);
  if (!is_understood && j.rank == 0) fprintf(stderr, "bench: these options name no case, or are wrong\n%s", usage);
  const bool is_right = is_understood && run_rows(&j, &o);
  MPI_Finalize();
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
