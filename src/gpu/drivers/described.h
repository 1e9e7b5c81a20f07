/* GPUs that are not there, known only by what planners ask of one. Calls on them are dry runs. */
#ifndef SB_GPU_DRIVERS_DESCRIBED_H
#define SB_GPU_DRIVERS_DESCRIBED_H

#include <string.h>

#include "gpu/driver.h"

typedef struct gpu_name {
  char text[80];
} gpu_name;

/* "sm_90:132" is an architecture and a number of processors. Where the architecture does not imply the lanes and the
   bytes of shared memory, they follow: "sm_90:132:32:232448". A name ends at a comma too. */
gpu_name name_gpu(const gpu_properties *gpu);
sb_status parse_gpu(const char *name, gpu_properties *gpu);

static inline const char *next_in_list(const char *word) {
  const char *comma = strchr(word, ',');
  return comma ? comma + 1 : NULL;
}

/* It has neither memory nor a compiler. Its device N is the N-th GPU of SAMEBITS_RECORD_FOR. */
extern const gpu_driver described_driver;
int count_described_gpus(void);

#endif
