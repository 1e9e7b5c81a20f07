/* The library samebits_mpi: operations on an array that is cut along axis 0 among a communicator's ranks, in their
   order and at any places. Each gives the bits of the function in samebits.h on the whole array, and takes its
   arguments, with this rank's slice as the input.

   Every rank makes the same call. If one refuses it, or they disagree, all return the same error. Tensors on a GPU need
   no support from MPI; the call waits for the stream. docs/distributed.md is the manual. */
#ifndef SAMEBITS_MPI_H
#define SAMEBITS_MPI_H

#include <mpi.h>

#include "samebits.h"

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* In these four, every rank gets the whole result if it is taken over axis 0, and otherwise its own slice of that. */
sb_status sb_mpi_reduce(sb_context *ctx, MPI_Comm comm, const sb_tensor *out, const sb_tensor *in, const int *axes,
                        int count, sb_op op);
sb_status sb_mpi_histogram(sb_context *ctx, MPI_Comm comm, const sb_tensor *out, const sb_tensor *in, const int *axes,
                           int count, double low, double high, uint32_t flags);
sb_status sb_mpi_histogram_edges(sb_context *ctx, MPI_Comm comm, const sb_tensor *out, const sb_tensor *in,
                                 const int *axes, int count, const double *edges, uint32_t flags);
sb_status sb_mpi_top_k(sb_context *ctx, MPI_Comm comm, const sb_tensor *values, const sb_tensor *positions,
                       const sb_tensor *in, int axis, uint32_t flags);

/* In these four, the result is cut as the input is, and positions count in the whole. Along axis 0, the extra entry of
   SB_INCLUDE_INITIAL is on the first rank, or with SB_REVERSE on the last. */
sb_status sb_mpi_scan(sb_context *ctx, MPI_Comm comm, const sb_tensor *out, const sb_tensor *in, int axis, sb_op op,
                      uint32_t flags);
sb_status sb_mpi_sort(sb_context *ctx, MPI_Comm comm, const sb_tensor *out, const sb_tensor *in, int axis,
                      uint32_t flags);
sb_status sb_mpi_argsort(sb_context *ctx, MPI_Comm comm, const sb_tensor *positions, const sb_tensor *sorted,
                         const sb_tensor *in, int axis, uint32_t flags);
sb_status sb_mpi_sort_pairs(sb_context *ctx, MPI_Comm comm, const sb_tensor *keys_out, const sb_tensor *values_out,
                            const sb_tensor *keys, const sb_tensor *values, int axis, uint32_t flags);

/* Here it is the list of inputs that is cut: each rank gives any number of them, or none, and gets the sum of all. */
sb_status sb_mpi_add_n(sb_context *ctx, MPI_Comm comm, const sb_tensor *out, const sb_tensor *inputs, int64_t count);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
