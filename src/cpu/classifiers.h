/* The kernels of one instruction set that test or place each element: for select, runs, histogram and search. */
#ifndef SB_CPU_CLASSIFIERS_H
#define SB_CPU_CLASSIFIERS_H

typedef struct classifiers {
  int vector_bytes;
} classifiers;

#endif
