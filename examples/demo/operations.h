/* The five operations that the demo shows, each by samebits and by a plain loop. */
#ifndef DEMO_OPERATIONS_H
#define DEMO_OPERATIONS_H

#include <samebits.h>

/* The data, on the host or on one device. Each array is a dense matrix of `shape`. */
typedef struct workload {
  sb_dtype dtype; /* SB_F32 or SB_F64 */
  int64_t shape[2];
  void *values;
  int64_t *picks; /* the columns that gather reads from each row */
  void *out;      /* an operation's results are at its front */
} workload;

static inline int64_t count_of(const workload *w) { return w->shape[0] * w->shape[1]; }
static inline size_t element_bytes(const workload *w) { return w->dtype == SB_F32 ? sizeof(float) : sizeof(double); }

typedef struct operation {
  const char *name, *meaning;
  sb_status (*run)(sb_context *ctx, const workload *w);
  void (*plain_f32)(const workload *w);
  void (*plain_f64)(const workload *w);
  int64_t (*result_count)(const workload *w);
  double (*largest_error)(const workload *host); /* of host->out, against exact arithmetic */
} operation;

enum { OPERATION_COUNT = 5 };
extern const operation operations[OPERATION_COUNT];

#endif
