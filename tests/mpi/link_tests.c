#include "mpi/link_tests.h"

/* These stand before MPI's own, through its profiling interface. */
static struct {
  int duplicates, frees, longest;
  bool spoils_messages;
} watch;

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm) {
  watch.duplicates++;
  return PMPI_Comm_dup(comm, newcomm);
}

int MPI_Comm_free(MPI_Comm *comm) {
  watch.frees++;
  return PMPI_Comm_free(comm);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
  if (count > watch.longest) watch.longest = count;
  return PMPI_Isend(buf, watch.spoils_messages ? -1 : count, datatype, dest, tag, comm, request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm, MPI_Request *request) {
  return PMPI_Irecv(buf, watch.spoils_messages ? -1 : count, datatype, source, tag, comm, request);
}

static sb_status add_ranks(const party *m, MPI_Comm comm, int32_t *sum) {
  sb_tensor x = {sum, SB_I32};
  *sum = m->rank;
  return sb_mpi_add_n(m->cpu, comm, &x, &x, 1);
}

void expect_no_mpi(const party *m, const char *words) {
  CHECK_FAILS(add_ranks(m, MPI_COMM_WORLD, &(int32_t){0}), SB_ERROR_ARGUMENT, "sb_mpi_add_n", words);
}

/* A receive for any message stays open across a call, and the caller's error handler stays what it was. */
static void leave_the_caller_alone(const party *m) {
  int32_t sum = 0, received = -1;
  int done = 1;
  MPI_Request request;
  MPI_Irecv(&received, 1, MPI_INT32_T, MPI_ANY_SOURCE, MPI_ANY_TAG, m->engine, &request);
  CHECK_OK(add_ranks(m, m->engine, &sum));
  CHECK_EQUAL(sum, m->size * (m->size - 1) / 2);
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  CHECK(!done);
  MPI_Send(&sum, 1, MPI_INT32_T, m->rank, 0, m->engine);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK_EQUAL(received, sum);
  MPI_Errhandler handler;
  MPI_Comm_get_errhandler(m->engine, &handler);
  CHECK(handler == MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&handler);
}

static void return_errors_of_mpi(const party *m, MPI_Comm comm) {
  watch.spoils_messages = true;
  CHECK_FAILS(add_ranks(m, comm, &(int32_t){0}), SB_ERROR_EXCHANGE, "sb_mpi_add_n", "MPI: |ount");
  watch.spoils_messages = false;
  CHECK_FAILS(add_ranks(m, comm, &(int32_t){0}), SB_ERROR_EXCHANGE, "sb_mpi_add_n", "an earlier exchange");
}

/* The even and the odd ranks work apart, each with one duplicate that goes when their communicator does. */
static void use_halves(const party *m) {
  MPI_Comm half, across;
  int32_t sum = 0, expected = 0, size = 0;
  MPI_Comm_split(m->engine, m->rank % 2, m->rank, &half);
  for (int r = m->rank % 2; r < m->size; r += 2, size++) expected += r;
  watch.duplicates = 0;
  for (int twice = 0; twice < 2; twice++) CHECK_OK(add_ranks(m, half, &sum));
  CHECK_EQUAL(sum, expected);
  CHECK_EQUAL(watch.duplicates, 1);
  if (m->size > 1) {
    MPI_Intercomm_create(half, 0, m->engine, 1 - m->rank % 2, 1, &across);
    CHECK_FAILS(add_ranks(m, across, &sum), SB_ERROR_ARGUMENT, "sb_mpi_add_n", "intercommunicator");
    MPI_Comm_free(&across);
  }
  if (size > 1) return_errors_of_mpi(m, half);
  watch.frees = 0;
  MPI_Comm_free(&half);
  CHECK_EQUAL(watch.frees, 2);
}

void run_link_tests(const party *m) {
  CHECK_FAILS(add_ranks(m, MPI_COMM_NULL, &(int32_t){0}), SB_ERROR_ARGUMENT, "sb_mpi_add_n", "MPI_COMM_NULL");
  if (m->size > 1) CHECK_EQUAL(watch.longest, LONGEST_MPI_MESSAGE);
  leave_the_caller_alone(m);
  if (m->size <= 4) use_halves(m); /* MPI's own collectives take seconds where many ranks spin on few cores */
}
