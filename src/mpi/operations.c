/* Each function is the one of samebits/group.h, on a communicator. */
#include "mpi/link.h"

#define RETURN_ON_COMM(operation, ...)                         \
  mpi_link link;                                               \
  sb_status opened = sb_mpi_open_link_(&link, comm, __func__); \
  return opened == SB_OK ? operation(ctx, &link.group, __VA_ARGS__) : opened

sb_status sb_mpi_reduce(sb_context *ctx, MPI_Comm comm, const sb_tensor *out, const sb_tensor *in, const int *axes,
                        int count, sb_op op) {
  RETURN_ON_COMM(sb_group_reduce, out, in, axes, count, op);
}

sb_status sb_mpi_histogram(sb_context *ctx, MPI_Comm comm, const sb_tensor *out, const sb_tensor *in, const int *axes,
                           int count, double low, double high, uint32_t flags) {
  RETURN_ON_COMM(sb_group_histogram, out, in, axes, count, low, high, flags);
}

sb_status sb_mpi_histogram_edges(sb_context *ctx, MPI_Comm comm, const sb_tensor *out, const sb_tensor *in,
                                 const int *axes, int count, const double *edges, uint32_t flags) {
  RETURN_ON_COMM(sb_group_histogram_edges, out, in, axes, count, edges, flags);
}

sb_status sb_mpi_top_k(sb_context *ctx, MPI_Comm comm, const sb_tensor *values, const sb_tensor *positions,
                       const sb_tensor *in, int axis, uint32_t flags) {
  RETURN_ON_COMM(sb_group_top_k, values, positions, in, axis, flags);
}

sb_status sb_mpi_scan(sb_context *ctx, MPI_Comm comm, const sb_tensor *out, const sb_tensor *in, int axis, sb_op op,
                      uint32_t flags) {
  RETURN_ON_COMM(sb_group_scan, out, in, axis, op, flags);
}

sb_status sb_mpi_sort(sb_context *ctx, MPI_Comm comm, const sb_tensor *out, const sb_tensor *in, int axis,
                      uint32_t flags) {
  RETURN_ON_COMM(sb_group_sort, out, in, axis, flags);
}

sb_status sb_mpi_argsort(sb_context *ctx, MPI_Comm comm, const sb_tensor *positions, const sb_tensor *sorted,
                         const sb_tensor *in, int axis, uint32_t flags) {
  RETURN_ON_COMM(sb_group_argsort, positions, sorted, in, axis, flags);
}

sb_status sb_mpi_sort_pairs(sb_context *ctx, MPI_Comm comm, const sb_tensor *keys_out, const sb_tensor *values_out,
                            const sb_tensor *keys, const sb_tensor *values, int axis, uint32_t flags) {
  RETURN_ON_COMM(sb_group_sort_pairs, keys_out, values_out, keys, values, axis, flags);
}

sb_status sb_mpi_add_n(sb_context *ctx, MPI_Comm comm, const sb_tensor *out, const sb_tensor *inputs, int64_t count) {
  RETURN_ON_COMM(sb_group_add_n, out, inputs, count);
}
