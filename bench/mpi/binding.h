/* Launchers differ in their options and defaults for binding, so the ranks start unbound and bind themselves. */
#ifndef SB_BENCH_MPI_BINDING_H
#define SB_BENCH_MPI_BINDING_H

/* Gives each rank of a machine an equal share of its processors, with those of one core together. Says how many the
   machine has. Every rank calls it, before it opens a context. */
int share_processors(void);

#endif
