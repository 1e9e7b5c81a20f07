/* What samebits_mpi promises about communicators. */
#ifndef SB_TESTS_MPI_LINK_TESTS_H
#define SB_TESTS_MPI_LINK_TESTS_H

#include "group/party.h"

void run_link_tests(const party *m);

/* Before MPI_Init, or after MPI_Finalize. */
void expect_no_mpi(const party *m, const char *words);

#endif
