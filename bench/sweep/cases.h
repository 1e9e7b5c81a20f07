/* The sweep's seeded cases: shapes, types, views and data that nobody picked. */
#ifndef SB_BENCH_SWEEP_CASES_H
#define SB_BENCH_SWEEP_CASES_H

#include "../cases.h"

#define LEAST_BYTES P2(26) /* of a case's input, which stays under twice that */

typedef enum view_kind { DENSE, MISALIGNED, TRANSPOSED, CROPPED, STEPPED, REVERSED, VIEW_KINDS } view_kind;

/* The input has shape (outer, length, inner), and operations with an axis run along the middle one. */
typedef struct sweep_case {
  const struct operation *operation;
  int number;
  sb_dtype type;
  int64_t shape[3];
  view_kind view;
  int turn;            /* which axes the view changes */
  bool views_output;   /* then an output of the input's shape is such a view too */
  distribution values; /* of the input */
  bool skews_indices;  /* Zipf's law, and not an even spread */
  int64_t parameter;   /* the operation says what these three mean */
  int variant;
  uint32_t flags;
} sweep_case;

typedef struct dice {
  int64_t state;
} dice;

int64_t roll(dice *d, int64_t sides);

/* From `least` to `most`, with every order of magnitude as likely. */
int64_t roll_size(dice *d, int64_t least, int64_t most);

sweep_case draw_case(const struct operation *operation, int64_t seed, int number);

/* The plain case of that kind: dense, aligned, evenly random, and with lengths that are powers of two. */
sweep_case like_of(const sweep_case *c);

static inline bool is_dense(const sweep_case *c) { return c->view == DENSE || c->view == MISALIGNED; }
static inline int64_t count_of(const sweep_case *c) { return c->shape[0] * c->shape[1] * c->shape[2]; }

/* The strides of the case's view of `shape`. Returns its first element's offset; `span` gets how many it may touch. */
int64_t lay_view(const sweep_case *c, const int64_t *shape, int64_t *strides, int64_t *span);

/* Whether the view has a gap in every cache line. */
bool has_fine_gaps(const sweep_case *c);

void describe_case(const sweep_case *c, char *text, size_t size);

#endif
