/* What the sweep's operations share to lay out a case's tensors. */
#ifndef SB_BENCH_SWEEP_PROBE_H
#define SB_BENCH_SWEEP_PROBE_H

#include <stdio.h>

#include "operations.h"

#define SAY(...) snprintf(detail->text, sizeof detail->text, __VA_ARGS__)
#define IN (&p->in.tensor)
#define OUT (&p->out.tensor)
#define SIDE (&p->side.tensor)

/* These two return the bytes that the tensor spans. */
int64_t lay_dense(shaped *s, void *data, sb_dtype type, int rank, const int64_t *shape);
int64_t lay_viewed(shaped *s, char *data, const sweep_case *c);

void lay_out(probe *p, sb_dtype type, int rank, const int64_t *shape);
sb_status lay_out_alike(probe *p);

/* For cases whose `outer` is 1, and for a vector `inner` too. */
void drop_axes(shaped *s, int rank);

void merge_to_matrix(sweep_case *c);
void merge_to_vector(sweep_case *c);

/* Fills `side` with a function of random u32 and a constant. */
sb_status derive_side(probe *p, sb_dtype type, int rank, const int64_t *shape, sb_function function, int64_t a);

/* Those of the mix that the case's parameter names. */
sb_status send_offsets(probe *p, shaped *s, char *pool);

#endif
