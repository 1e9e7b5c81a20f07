/* The rows of the benchmark across ranks: our call, its peer, and one call on the whole, whose bits ours must have. */
#ifndef SB_BENCH_MPI_ROWS_H
#define SB_BENCH_MPI_ROWS_H

#include <stdbool.h>

#include "samebits/mpi.h"

typedef struct job {
  sb_context *ctx;
  int rank, size;
  int64_t each;                /* the elements of a rank where cuts are even */
  int64_t begin, length;       /* this rank's part of the whole */
  float *in, *out;             /* with room for twice `each` */
  float *whole_in, *whole_out; /* on rank 0 alone */
} job;

typedef void contender(const job *j);

typedef enum result_kind { ONE_NUMBER, ONE_TENSOR, CUT_AS_INPUT } result_kind;

typedef struct row {
  const char *name, *peer_name;
  contender *ours, *peer; /* without a peer, `whole` is timed */
  contender *whole;       /* for rank 0 */
  result_kind result;
  bool is_uneven;
  double least_ratio; /* of the peer's time to ours, or 0 */
  int turns;
} row;

extern const row rows[]; /* up to one with no name */

/* Where a rank's part of the whole begins. */
int64_t cut_of(const job *j, const row *r, int rank);

/* These end all ranks on a failure. */
void must_or_abort(sb_status status);
void *allocate(int64_t bytes);

#endif
