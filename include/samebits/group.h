/* Operations on an array that is cut along axis 0 among the ranks of a group, in their order, with the bits of one
   call on the whole. This is for bindings to an engine that moves bytes; samebits/mpi.h is the one for MPI, and says
   what each operation does. docs/distributed.md is the manual. */
#ifndef SAMEBITS_GROUP_H
#define SAMEBITS_GROUP_H

#include "samebits.h"

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef struct sb_message {
  void *data;
  size_t bytes;      /* not 0, and the same at both ends */
  int32_t peer;      /* another rank */
  int32_t on_device; /* 1 if `data` is a GPU's memory, to be used in the order of the context's stream */
} sb_message;

/* Both functions return NULL, or in words what went wrong; that gives SB_ERROR_EXCHANGE. */
typedef struct sb_group {
  /* Comes first in each operation. */
  const char *(*join)(void *user, int32_t *rank, int32_t *size);

  /* Starts all these messages, and returns when they are done. Those from one rank to another match in order. */
  const char *(*exchange)(void *user, const sb_message *sends, int64_t send_count, const sb_message *receives,
                          int64_t receive_count);
  void *user;
  int32_t reaches_device; /* if 0, no message is `on_device` */
  const char *name;       /* NULL, or what stands for "sb_group" in messages, such as "sb_mpi"; alike on all ranks */
  uint64_t reserved[2];   /* zero */
} sb_group;

sb_status sb_group_reduce(sb_context *ctx, const sb_group *group, const sb_tensor *out, const sb_tensor *in,
                          const int *axes, int count, sb_op op);
sb_status sb_group_scan(sb_context *ctx, const sb_group *group, const sb_tensor *out, const sb_tensor *in, int axis,
                        sb_op op, uint32_t flags);
sb_status sb_group_add_n(sb_context *ctx, const sb_group *group, const sb_tensor *out, const sb_tensor *inputs,
                         int64_t count);
sb_status sb_group_histogram(sb_context *ctx, const sb_group *group, const sb_tensor *out, const sb_tensor *in,
                             const int *axes, int count, double low, double high, uint32_t flags);
sb_status sb_group_histogram_edges(sb_context *ctx, const sb_group *group, const sb_tensor *out, const sb_tensor *in,
                                   const int *axes, int count, const double *edges, uint32_t flags);
sb_status sb_group_top_k(sb_context *ctx, const sb_group *group, const sb_tensor *values, const sb_tensor *positions,
                         const sb_tensor *in, int axis, uint32_t flags);
sb_status sb_group_sort(sb_context *ctx, const sb_group *group, const sb_tensor *out, const sb_tensor *in, int axis,
                        uint32_t flags);
sb_status sb_group_argsort(sb_context *ctx, const sb_group *group, const sb_tensor *positions, const sb_tensor *sorted,
                           const sb_tensor *in, int axis, uint32_t flags);
sb_status sb_group_sort_pairs(sb_context *ctx, const sb_group *group, const sb_tensor *keys_out,
                              const sb_tensor *values_out, const sb_tensor *keys, const sb_tensor *values, int axis,
                              uint32_t flags);

/* In place of an operation that the binding itself refuses on this rank: makes it fail on every rank, with `status` and
   `reason` unless a lower rank has failed too, and returns that failure. */
sb_status sb_group_refuse(const sb_group *group, sb_status status, const char *reason);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
