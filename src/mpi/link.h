/* A caller's communicator as an sb_group. */
#ifndef SB_MPI_LINK_H
#define SB_MPI_LINK_H

#include "samebits/group.h"
#include "samebits/mpi.h"

/* Lasts for one operation. */
typedef struct mpi_link {
  sb_group group;
  MPI_Comm callers;
  struct channel *channel;
  char fault[MPI_MAX_ERROR_STRING + 64];
} mpi_link;

/* Refuses, on this rank alone, a communicator that cannot carry a refusal to the others. The prefix keeps this name
   from clashing with a program's in the static library. */
sb_status sb_mpi_open_link_(mpi_link *link, MPI_Comm comm, const char *function);

#endif
