/* The benchmark's cases. A family of them is one file in families/, with its CUB calls in a .cu file beside it. */
#ifndef SB_BENCH_CASES_H
#define SB_BENCH_CASES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "samebits.h"

#define P2(n) ((int64_t)1 << (n))

typedef enum peer_kind { NO_PEER, CUB, MEMSET, PLAIN_LOOP, VQSORT } peer_kind;

typedef enum distribution {
  UNIFORM, /* floats in [-1, 1), and integers of random bits */
  NORMAL,  /* floats only */
  EQUAL,
  ZIPF,       /* integers below ZIPF_VALUES, or their share of it, each as likely as the inverse of its rank */
  RUNS_OF_16, /* integers in runs of geometric length */
  RISING,     /* over UNIFORM's range; floats and unsigned integers only, as is the next */
  FALLING,
  TWO_VALUES, /* each element is one of so many UNIFORM ones */
  SIXTEEN_VALUES,
  BELOW_MILLION, /* integers only, as is the next */
  BELOW_2_20,
} distribution;
#define ZIPF_VALUES P2(20)

/* The input is dense, of shape (outer, length, inner). The family says what `operation` and `parameter` mean. */
typedef struct bench_case {
  const char *name;
  int operation;
  sb_dtype type;
  int64_t outer, length, inner, parameter;
  double least_share; /* of floor speed, in percent; 0 if there is no target */
  peer_kind peer;
  double least_ratio; /* the peer's time over ours */
  distribution values;
  const char *baseline; /* mostly in place of a peer: the name of an earlier case of the same table */
  double most_nanoseconds;
  bool one_thread;
  double least_of_baseline; /* for a case with both a peer and a baseline: the baseline's time over ours */
} bench_case;

/* On one device, and enough for every case. */
typedef struct buffers {
  char *in;
  char *side; /* the other inputs: indices, offsets, a mask */
  char *out;
  int64_t *count;
} buffers;
enum { JUNK = 0xa5 }; /* in each byte of the output before a call that is checked */
#define INPUT_BYTES ((int64_t)9 << 27)
#define SIDE_BYTES ((int64_t)9 << 27)
#define OUTPUT_BYTES ((int64_t)1 << 31)

/* A case with its sizes worked out. */
typedef struct workload {
  const bench_case *c;
  const struct family *family;
  int64_t in_count;              /* elements to draw */
  int64_t side_bytes, out_bytes; /* to upload, and to compare */
  int64_t floor_bytes;           /* each input read once and each output written once; 0 to show no floor */
  int64_t input_bytes;           /* that scratch is measured against */
  int64_t parts;                 /* segments, runs or selected entries */
  int64_t turns, turn_bytes;     /* calls go round this many sets of buffers, this far apart, to stay out of L2 */
  bool peer_is_exact;            /* its output must be ours; its count always must */
} workload;

/* As CUB's functions: with no scratch it only sets *bytes. Returns a cudaError_t. */
typedef int gpu_peer(void *scratch, size_t *bytes, const workload *w, const buffers *b);

#ifdef HAS_CUDA_PEERS
#define WITH_CUDA(peer) peer
#else
#define WITH_CUDA(peer) NULL
#endif

typedef struct family {
  const bench_case *gpu_cases, *cpu_cases; /* each ends at a NULL name */
  double most_scratch;                     /* as a share of input_bytes, besides 2 MiB */

  /* Sets the sizes, so that `call` can run on buffers of zeros. in_count and input_bytes start as the case's. */
  void (*plan)(workload *w);

  /* Fills host->side once host->in is drawn, and sets the sizes that depend on the data. May be NULL. */
  void (*draw)(workload *w, const buffers *host);

  sb_status (*call)(sb_context *ctx, const workload *w, const buffers *b);

  /* Recomputes some of the result in the plainest way. */
  bool (*agrees)(const workload *w, const buffers *host);

  gpu_peer *on_gpu;
  void (*on_cpu)(const workload *w, const buffers *b);

  bool sorts;      /* so a call may be very slow, and may read back what it wrote to the out_bytes that `plan` gave */
  bool checks_all; /* `agrees` misses nothing, so the CPU need not repeat what the GPU did */
} family;

/* clang-format off */
#define FAMILIES(X) \
  X(tensors) X(segments) X(selection) X(runs) X(histograms) X(search) X(lengths) X(sorts) X(segment_sorts) X(top) \
  X(scatter) X(unique) X(sparse) X(maps) X(blocks)
/* clang-format on */

#define DECLARE_FAMILY(name) extern const family name##_family;
FAMILIES(DECLARE_FAMILY)
#undef DECLARE_FAMILY

#endif
