/* The benchmark's cases and the least speed that each should reach. */
#ifndef SB_BENCH_CASES_H
#define SB_BENCH_CASES_H

#include <stdbool.h>

#include "samebits.h"

typedef enum operation { SCAN, SUM, ADD_N, FILL, GATHER } operation;
typedef enum peer_kind { NO_PEER, CUB, MEMSET, PLAIN_LOOP } peer_kind;

/* The input is dense. Scan and sum run along the middle axis, add_n has `outer` inputs of `length`, and gather takes
   `picks` random rows of each of the `outer` batches. */
typedef struct bench_case {
  const char *name;
  operation operation;
  sb_dtype type;
  int64_t outer, length, inner, picks;
  double least_share; /* of floor speed, in percent; 0 if there is no target */
  peer_kind peer;
  double least_ratio; /* the peer's time over ours */
  double most_nanoseconds;
  bool one_thread;
} bench_case;

/* Each ends at a NULL name. The tensor cases run on both devices, where their targets differ. */
extern const bench_case gpu_cases[], cpu_cases[], awkward_cases[];

#define FILL_VALUE 0.1f /* its bytes differ, so a memset cannot write it */

/* Enough for every case. */
#define INPUT_BYTES ((int64_t)9 << 27)
#define OUTPUT_BYTES ((int64_t)1 << 30)
#define INDEX_BYTES ((int64_t)8 << 24)

int64_t input_count(const bench_case *c);
int64_t output_count(const bench_case *c);
int64_t index_count(const bench_case *c);

/* The least traffic: each input read once and each output written once. For gather, the indices and twice the output.
 */
int64_t floor_bytes(const bench_case *c);

typedef struct buffers {
  char *in, *out;
  int64_t *indices;
} buffers;

sb_status run_case(sb_context *ctx, const bench_case *c, const buffers *b);

#endif
