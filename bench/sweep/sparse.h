/* The sweep's conversions of square sparse matrices, whose values are the input. */
#ifndef SB_BENCH_SWEEP_SPARSE_H
#define SB_BENCH_SWEEP_SPARSE_H

#include "operations.h"

/* The parameter is the mean length of a row. */
void draw_coo(dice *d, sweep_case *c);
sb_status prepare_coo_to_csr(probe *p);
sb_status call_coo_to_csr(probe *p);

/* The parameter is a mix of the rows' lengths. */
sb_status prepare_csr_to_coo(probe *p);
sb_status call_csr_to_coo(probe *p);
sb_status prepare_csr_transpose(probe *p);
sb_status call_csr_transpose(probe *p);

#endif
