/* Every operation under test: its number, and its function's name less "sb_". To add one, append a row here, and define
   NAME_definition in a file of this folder. CMake reads the names too. */
#ifndef SB_OPERATIONS_LIST_H
#define SB_OPERATIONS_LIST_H

#define EVERY_OPERATION(X)                  \
  X(SCAN, scan)                             \
  X(REDUCE, reduce)                         \
  X(ARGMIN, argmin)                         \
  X(ARGMAX, argmax)                         \
  X(ADD_N, add_n)                           \
  X(FILL, fill)                             \
  X(COPY, copy)                             \
  X(GATHER, gather)                         \
  X(SEGMENT_REDUCE, segment_reduce)         \
  X(SEGMENT_ARGMIN, segment_argmin)         \
  X(SEGMENT_ARGMAX, segment_argmax)         \
  X(SEGMENT_SCAN, segment_scan)             \
  X(SELECT, select)                         \
  X(PARTITION, partition)                   \
  X(NONZERO, nonzero)                       \
  X(RUNS, runs)                             \
  X(HISTOGRAM, histogram)                   \
  X(HISTOGRAM_EDGES, histogram_edges)       \
  X(BINCOUNT, bincount)                     \
  X(SEARCHSORTED, searchsorted)             \
  X(SORT, sort)                             \
  X(ARGSORT, argsort)                       \
  X(SORT_PAIRS, sort_pairs)                 \
  X(SEGMENT_SORT, segment_sort)             \
  X(SEGMENT_ARGSORT, segment_argsort)       \
  X(SEGMENT_SORT_PAIRS, segment_sort_pairs) \
  X(TOP_K, top_k)                           \
  X(UNIQUE, unique)                         \
  X(SCATTER, scatter)                       \
  X(BINCOUNT_WEIGHTED, bincount_weighted)   \
  X(COO_TO_CSR, coo_to_csr)                 \
  X(CSR_TO_COO, csr_to_coo)                 \
  X(CSR_TRANSPOSE, csr_transpose)           \
  X(TAKE_ALONG_AXIS, take_along_axis)

#define OPERATION_NUMBER(number, name) number,
typedef enum operation { EVERY_OPERATION(OPERATION_NUMBER) OPERATIONS } operation;

#endif
