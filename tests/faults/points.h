/* The points at which the library asks for something that may be denied, numbered as the watching thread meets them. */
#ifndef SB_FAULTS_POINTS_H
#define SB_FAULTS_POINTS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum point_kind { HEAP_POINT, THREAD_POINT, LOADER_POINT, VENDOR_POINT, DISK_POINT, POINT_KINDS } point_kind;

typedef enum fault_manner {
  ONCE,
  LASTING, /* later points of its kind fail too, until watching stops */
  DEADLY,  /* at a disk's point the process is killed, and the others are not counted */
} fault_manner;

/* What the library has taken while it was watched, and not given back. */
typedef enum holding { HEAP_BLOCKS, DEVICE_BLOCKS, MODULES, PROGRAMS, THREAD_SETTINGS, OPEN_FILES, HOLDINGS } holding;

typedef struct fault_plan {
  int64_t failing_point; /* from 1; 0 for none */
  fault_manner manner;
  int64_t met[POINT_KINDS], held[HOLDINGS], compilations;
  const char *failed; /* NULL, or the function that failed first */
  point_kind failed_kind;
  bool is_failing;
} fault_plan;

extern fault_plan plan;
extern _Thread_local bool is_watching;
extern bool spares_the_host; /* only the loader, drivers and compilers fail then, and only once */

void plan_fault(int64_t point, fault_manner manner);

/* Counts a point, if this thread is watching. */
bool fails_now(point_kind kind, const char *function);

void forget_heap_blocks(void);

/* Makes libcuda and NVRTC those of cuda_stand_in.c. */
void use_cuda_stand_in(void);

#endif
