/* Partial results inside the library. docs/partials.md has their bytes.

   A position counts entries of the cut axis, and each entry gives `width` elements to every line. In a reversed partial
   both count from the line's end, so all that is said here of left and right holds for the flipped line. */
#ifndef SB_OPS_PARTIAL_H
#define SB_OPS_PARTIAL_H

#include "core/context.h"
#include "core/fold.h"
#include "samebits/partial.h"

/* What all partials of one whole have in common. */
typedef struct partial_kind {
  sb_op op;         /* 0 for a user's operator that this process lacks */
  uint64_t op_hash; /* of a user's operator, else 0 */
  sb_dtype type;    /* of the finished result */
  bool reversed;
  int rank;
  axis_set along;          /* the reduced axes, of which the lowest is cut */
  int64_t shape[MAX_RANK]; /* the input's, with 0 for the cut axis */

  /* These follow from the above. */
  sb_dtype value_type; /* the accumulator's */
  bool any_order;      /* the operator is exact, so a range of any length and position has one value a line */
  int64_t lines, width;
  int64_t row_bytes; /* of one value for each line, in row-major order of the kept axes */
} partial_kind;

static inline int cut_axis_of(const partial_kind *kind) { return lowest_bit(kind->along); }

/* A partial after its checks. */
typedef struct partial_view {
  const char *name; /* of the argument, for messages */
  partial_kind kind;
  int64_t begin, end; /* positions */
  int count;          /* of its subtrees */
  const char *values; /* borrowed, at any address: a row for each subtree, from left to right */
} partial_view;

/* ---- ranges ---- */

enum { MOST_SUBTREES = 126 };

/* Elements of a line. Unless the kind has `any_order`, `length` is a power of two that divides `first`. */
typedef struct subtree {
  int64_t first, length;
} subtree;

/* The largest subtrees within the positions [begin, end), from left to right; returns how many. `list` may be NULL. */
int list_subtrees(const partial_kind *kind, int64_t begin, int64_t end, subtree list[MOST_SUBTREES]);

/* Refuses a slice that would begin below 0, or end past the longest line. */
sb_status check_position(const partial_kind *kind, int64_t position, int64_t entries);

/* ---- kinds ---- */

/* The kind of the slices like `in`, for an operator that check_operator has passed. `along` is not empty. */
sb_status describe_partials(const view *in, axis_set along, sb_dtype type, sb_op op, bool reversed, partial_kind *kind);

/* Works out the fields that follow from the others. */
sb_status complete_kind(partial_kind *kind);

/* An aligned row as a reduction's output: of the input's rank, with length 1 along the reduced axes. */
sb_status view_row(const partial_kind *kind, char *data, view *row);

/* "the operator sum", and "(n, 3)". */
phrase operator_text(const partial_kind *kind);
phrase whole_shape_text(const partial_kind *kind);

/* ---- the format ---- */

static inline sb_status check_result(const sb_partial *result) {
  return result ? SB_OK : FAIL(SB_ERROR_ARGUMENT, "result is NULL, but must point to an sb_partial");
}

static inline bool is_no_partial(const sb_partial *p) { return !p || (!p->data && !p->size); }

/* Checks all of its bytes. Refuses none, but not an unknown operator. */
sb_status open_partial(const char *name, const sb_partial *partial, partial_view *opened);

/* Refuses `p` unless it has the kind of what `other` names, such as "first" or "this call". */
sb_status check_partial_kind(const partial_view *p, const partial_kind *kind, const char *other);

/* The bytes of a partial of these positions, or SIZE_MAX if they are over 2^60. */
size_t partial_size(const partial_kind *kind, int64_t begin, int64_t end);

/* `draft` gets new memory with a header, and `values` where its rows go, aligned. Once those are there, seal_partial
   releases `result` and moves the draft into it. A draft that is given up needs sb_partial_release. */
sb_status draft_partial(const partial_kind *kind, int64_t begin, int64_t end, sb_partial *draft, char **values);
void seal_partial(sb_partial *result, sb_partial *draft);

/* ---- arithmetic; like the rest, for use inside a public call ---- */

/* out = op(left, right), tidied, for rows in host memory at any address. `out` may be either. It runs on the host, in
   any context, unless the operator has no loop; then it waits for the GPU. A dry run writes nothing. */
sb_status join_rows(sb_context *ctx, const partial_kind *kind, char *out, const char *left, const char *right);

/* Writes a row for each subtree of the slice `in` to `values`, which is on the device and aligned. Does not wait. A
   mapped `in` may be laid out anew, as by fold_lines, and is then no longer valid. */
sb_status total_subtrees(sb_context *ctx, const partial_kind *kind, const view *in, int64_t position, char *values);

/* The same into a partial, with one download. */
sb_status reduce_slice(sb_context *ctx, sb_partial *result, const partial_kind *kind, const view *in, int64_t position);

/* ---- the public functions. In a dry run they leave `result` as it is. ---- */

sb_status reduce_to_partial(sb_context *ctx, sb_partial *result, sb_dtype dtype, const sb_tensor *in, const int *axes,
                            int count, int64_t position, sb_op op, uint32_t flags);
sb_status merge_partials(sb_context *ctx, sb_partial *result, const sb_partial *first, const sb_partial *second);
sb_status finish_partial(sb_context *ctx, const sb_tensor *out, const sb_partial *whole);

#endif
