/* One rank of a test. The files that include only this run on threads, and with OVER_MPI on a communicator. */
#ifndef SB_TESTS_GROUP_PARTY_H
#define SB_TESTS_GROUP_PARTY_H

#include "harness/cases.h"
#include "support/check.h"

#ifdef OVER_MPI
#include "samebits/mpi.h"
typedef MPI_Comm engine;
#define ON_RANKS(m, operation, ...) sb_mpi_##operation((m)->ctx, (m)->engine, __VA_ARGS__)
#define NAME_OF(operation) "sb_mpi_" #operation
#else
#include "samebits/group.h"
typedef const sb_group *engine;
#define ON_RANKS(m, operation, ...) sb_group_##operation((m)->ctx, (m)->engine, __VA_ARGS__)
#define NAME_OF(operation) "sb_group_" #operation
#endif

typedef struct party {
  sb_context *ctx;
  sb_context *cpu; /* for the call of one process */
  int rank, size;
  engine engine;
} party;

/* Ends the test unless all ranks have the same status and, if that is a failure, message. Threads also meet here. */
void check_alike(const party *m, sb_status status);

/* rows.c */

typedef struct group_row {
  operation operation;
  enum { CUT_OUTPUTS, WHOLE_OUTPUTS_OVER_AXES, WHOLE_OUTPUTS_OVER_AXIS, CUT_LIST } cutting;
  sb_status (*issue)(const party *m, const call *c, const sb_tensor *tensors);
} group_row;

extern const group_row group_rows[];
extern const int group_row_count;

/* shares.c */

/* A call of one process, and a rank's share of it, which is uploaded. */
typedef struct share {
  const group_row *row;
  call whole, own;
  int64_t begin, end; /* along axis 0, or in the list of inputs */
} share;

/* Takes `whole`, and cuts it at random. All ranks give the same call and dice. */
share take_share(const party *m, const group_row *row, call whole, dice *d);
sb_status issue_share(const party *m, const share *s);

/* Whether the rank's buffers hold its part of the one process's result, and are otherwise as they were. Only once. */
bool verify_share(const party *m, share *s);
void free_share(share *s);

typedef struct case_budget {
  uint64_t seed;
  int cases, family; /* for each row; and how many in a row share their types */
  int size_bits;
  bool has_maps;
} case_budget;

void run_random_cases(const party *m, const case_budget *budget);

/* disputes.c, for two ranks or more */

void run_disagreements(const party *m, int odd_rank);
void run_refusals(const party *m, int odd_rank);

#endif
