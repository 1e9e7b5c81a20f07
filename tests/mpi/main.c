/* usage: mpi_ranks TARGET CASES, on each rank. Runs the tests of tests/group over MPI, and those of the link itself. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "group/add_n.h"
#include "mpi/link_tests.h"
#include "support/target.h"

typedef struct outcome {
  sb_status status;
  char message[1024];
} outcome;

/* Yields, since MPI's own wait may spin while the rank that it waits for has no core. */
void check_alike(const party *m, sb_status status) {
  outcome own = {status}, first;
  if (status != SB_OK) snprintf(own.message, sizeof own.message, "%s", sb_last_error());
  first = own;
  MPI_Request request;
  MPI_Ibcast(&first, sizeof first, MPI_BYTE, 0, m->engine, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;) sched_yield();
  if (status != first.status || strcmp(own.message, first.message) != 0) {
    STOP("rank 0 has status %d and \"%s\", but rank %d has %d and \"%s\"", first.status, first.message, m->rank, status,
         own.message);
  }
}

int main(int count, char **words) {
  if (count != 3) STOP("usage: %s TARGET CASES", words[0]);
  const target *t = find_target(words[1]);
  int cases = (int)strtol(words[2], NULL, 10);
  party m = {open_target(t), open_target(find_target("cpu")), .engine = MPI_COMM_WORLD};
  CHECK_OK(sb_set_threads(m.cpu, 1));
  expect_no_mpi(&m, "not initialised");
  MPI_Init(&count, &words);
  MPI_Comm_rank(m.engine, &m.rank);
  MPI_Comm_size(m.engine, &m.size);

  bool on_gpu = t->kind != ON_CPU;
  if (on_gpu) run_random_cases(&m, &(case_budget){10, 3, 3, t->size_bits - 4});
  group_use_small_rounds();
  if (on_gpu && m.size > 2 && m.rank == 1) {
    sb_close(m.ctx);
    m.ctx = open_target(find_target("cpu"));
  }
  run_random_cases(&m, &(case_budget){(uint64_t)m.size, cases, on_gpu ? 4 : 2, 11, !on_gpu});
  if (m.size > 1) {
    run_disagreements(&m, m.size - 1);
    run_refusals(&m, m.size / 2);
  }
  run_link_tests(&m);

  MPI_Finalize();
  expect_no_mpi(&m, "finalised");
  if (m.rank == 0) printf("passed on %d ranks\n", m.size);
  sb_close(m.ctx);
  sb_close(m.cpu);
  return 0;
}
