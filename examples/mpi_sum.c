/* Sums 1 / 1 + 1 / 2 + ... among any number of ranks. Run it as `mpiexec -n 3 mpi_sum`, and with other numbers. */
#include <samebits/mpi.h>
#include <stdio.h>

enum { TERMS = 100000 };

static float terms[TERMS];

int main(int count, char **words) {
  int rank = 0, size = 0;
  MPI_Init(&count, &words);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int64_t begin = (int64_t)TERMS * rank / size, length = (int64_t)TERMS * (rank + 1) / size - begin;
  float same = 0, plain = 0;
  for (int64_t i = 0; i < length; i++) {
    terms[i] = 1 / (float)(begin + i + 1);
    plain += terms[i];
  }
  MPI_Allreduce(MPI_IN_PLACE, &plain, 1, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);

  sb_context *ctx = NULL;
  sb_open(&ctx, "cpu"); /* if this fails on one rank, the next call says so on all */
  sb_tensor slice = {terms, SB_F32, 1, &length}, sum = {&same, SB_F32};
  sb_status status = sb_mpi_reduce(ctx, MPI_COMM_WORLD, &sum, &slice, NULL, -1, SB_SUM);
  if (rank == 0 && status != SB_OK) fprintf(stderr, "%s\n", sb_last_error());
  if (rank == 0 && status == SB_OK) printf("samebits:      %.9g\nMPI_Allreduce: %.9g\n", same, plain);
  sb_close(ctx);
  MPI_Finalize();
  return status != SB_OK;
}
