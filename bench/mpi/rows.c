#include "rows.h"

#include <stdio.h>
#include <stdlib.h>

#include "../data.h"

enum { MOST_OWN_TENSORS = 2 };

void must_or_abort(sb_status status) {
  if (status == SB_OK) return;
  fprintf(stderr, "bench: %s\n", sb_last_error());
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

void *allocate(int64_t bytes) {
  enum { PAGE = 4096 };
  void *data = NULL;
  if (posix_memalign(&data, PAGE, (size_t)bytes) == 0) return data;
  fprintf(stderr, "bench: out of memory; --log-size makes the arrays smaller\n");
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  exit(EXIT_FAILURE);
}

/* Uneven slices differ from even ones by up to an eighth, and begin at odd places. Of add_n's tensors, every fourth
   rank takes that of the next. */
int64_t cut_of(const job *j, const row *r, int rank) {
  const int64_t even = rank * j->each;
  if (!r->is_uneven || rank == 0 || rank == j->size) return even;
  if (r->result == ONE_TENSOR) return rank % 4 == 1 ? even + j->each : even;
  return (even + (int64_t)(random_bits(~rank) % (uint64_t)(j->each / 8))) | 1;
}

#define VECTOR(data, length) (&(sb_tensor){data, SB_F32, 1, (int64_t[]){length}})
#define SCALAR(data) (&(sb_tensor){data, SB_F32})
#define OWN(j, array) VECTOR((j)->array, (j)->length)
#define WHOLE(j, array) VECTOR((j)->array, (j)->each *(j)->size)

static void our_reduce(const job *j) {
  must_or_abort(sb_mpi_reduce(j->ctx, MPI_COMM_WORLD, SCALAR(j->out), OWN(j, in), NULL, -1, SB_SUM));
}

static void plain_reduce(const job *j) {
  float own = 0;
  must_or_abort(sb_reduce(j->ctx, SCALAR(&own), OWN(j, in), NULL, -1, SB_SUM));
  MPI_Allreduce(&own, j->out, 1, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
}

static void whole_reduce(const job *j) {
  must_or_abort(sb_reduce(j->ctx, SCALAR(j->whole_out), WHOLE(j, whole_in), NULL, -1, SB_SUM));
}

static void our_scan(const job *j) {
  must_or_abort(sb_mpi_scan(j->ctx, MPI_COMM_WORLD, OWN(j, out), OWN(j, in), 0, SB_SUM, 0));
}

/* This leaves out the pass that would add the offset. */
static void plain_scan(const job *j) {
  float offset = 0;
  must_or_abort(sb_scan(j->ctx, OWN(j, out), OWN(j, in), 0, SB_SUM, 0));
  MPI_Exscan(&j->out[j->length - 1], &offset, 1, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
}

static void whole_scan(const job *j) {
  must_or_abort(sb_scan(j->ctx, WHOLE(j, whole_out), WHOLE(j, whole_in), 0, SB_SUM, 0));
}

static int64_t list_tensors(const job *j, sb_tensor *list, float *data, int64_t elements) {
  const int64_t count = elements / j->each;
  for (int64_t i = 0; i < count; i++) list[i] = (sb_tensor){data + i * j->each, SB_F32, 1, &j->each};
  return count;
}

static void our_add_n(const job *j) {
  sb_tensor own[MOST_OWN_TENSORS];
  int64_t count = list_tensors(j, own, j->in, j->length);
  must_or_abort(sb_mpi_add_n(j->ctx, MPI_COMM_WORLD, VECTOR(j->out, j->each), own, count));
}

static void plain_add_n(const job *j) {
  sb_tensor own[MOST_OWN_TENSORS];
  int64_t count = list_tensors(j, own, j->in, j->length);
  float *sum = count == 1 ? j->in : j->out + j->each;
  if (count == 0) must_or_abort(sb_fill(j->ctx, VECTOR(sum, j->each), NULL));
  if (count > 1) must_or_abort(sb_add_n(j->ctx, VECTOR(sum, j->each), own, count));
  MPI_Allreduce(sum, j->out, (int)j->each, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
}

static void whole_add_n(const job *j) {
  sb_tensor *all = allocate(j->size * (int64_t)sizeof *all);
  must_or_abort(
      sb_add_n(j->ctx, VECTOR(j->whole_out, j->each), all, list_tensors(j, all, j->whole_in, j->each * j->size)));
  free(all);
}

static void our_sort(const job *j) {
  must_or_abort(sb_mpi_sort(j->ctx, MPI_COMM_WORLD, OWN(j, out), OWN(j, in), 0, 0));
}
static void whole_sort(const job *j) { must_or_abort(sb_sort(j->ctx, WHOLE(j, whole_out), WHOLE(j, whole_in), 0, 0)); }

const row rows[] = {
    {"reduce", "local + Allreduce", our_reduce, plain_reduce, whole_reduce, ONE_NUMBER, false, 1 / 1.2, 31},
    {"reduce, uneven", "local + Allreduce", our_reduce, plain_reduce, whole_reduce, ONE_NUMBER, true, 1 / 1.2, 31},
    {"scan", "local + Exscan", our_scan, plain_scan, whole_scan, CUT_AS_INPUT, false, 1 / 1.6, 15},
    {"scan, uneven", "local + Exscan", our_scan, plain_scan, whole_scan, CUT_AS_INPUT, true, 1 / 1.6, 15},
    {"add_n", "Allreduce", our_add_n, plain_add_n, whole_add_n, ONE_TENSOR, false, 1 / 1.5, 7},
    {"add_n, 0 to 2 a rank", "local + Allreduce", our_add_n, plain_add_n, whole_add_n, ONE_TENSOR, true, 0, 3},
    {"sort", "one rank", our_sort, NULL, whole_sort, CUT_AS_INPUT, false, 3, 3},
    {"sort, uneven", "one rank", our_sort, NULL, whole_sort, CUT_AS_INPUT, true, 3, 3},
    {NULL},
};
