/* samebits: tensor primitives that give the same bits on every run, device, thread count and layout.

   Operations are called as op(ctx, outputs..., inputs..., parameters...). A refused call has written nothing, and
   sb_last_error() says why. On a GPU an operation only queues work on the context's stream, so it can be captured
   in a graph. docs/c-interface.md is the manual, and docs/contract.md defines every result. */
#ifndef SAMEBITS_H
#define SAMEBITS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef enum sb_status {
  SB_OK,
  SB_ERROR_ARGUMENT, /* a null pointer, a bad axis or flag, a shape that does not fit, a forbidden overlap */
  SB_ERROR_TYPE,     /* the operation is not defined for these element types */
  SB_ERROR_INDEX,    /* an index or offset in the data is out of range */
  SB_ERROR_MEMORY,
  SB_ERROR_DEVICE,   /* no such device, or its driver failed */
  SB_ERROR_COMPILE,  /* no run-time compiler, or it refused a kernel */
  SB_ERROR_EXCHANGE, /* the engine that links the ranks of a group failed */
} sb_status;

typedef int32_t sb_dtype;
enum {
  SB_BOOL = 1,
  SB_I8,
  SB_I16,
  SB_I32,
  SB_I64,
  SB_U8,
  SB_U16,
  SB_U32,
  SB_U64,
  SB_F16,
  SB_BF16,
  SB_F32,
  SB_F64,
  SB_C64,
  SB_C128,
};
#define SB_BYTES(n) (0x10000 + (n)) /* opaque elements of 1 to 65535 bytes, at any address: moved as they are */

/* A view of the caller's memory on the context's device, laid out as in DLPack. Borrowed for the call.

   With a `length`, only that many entries of axis 0 count, or none if it is negative, or all if it is beyond shape[0].
   It is read on the device when the work runs, so it may be the `count` of an earlier call. Shapes must fit as they
   would without it, and the rest of an output is left alone. Each function says which tensors may have one. */
typedef struct sb_tensor {
  void *data; /* the element at index 0, ..., 0; aligned to one element (one part, for complex) */
  sb_dtype dtype;
  int32_t rank; /* 0 to 64 */
  const int64_t *shape;
  const int64_t *strides;   /* in elements, may be negative or zero; NULL means dense and row-major */
  const struct sb_map *map; /* NULL, or for an input what is applied to each element as it is read */
  const int64_t *length;    /* NULL, or one i64 on the device */
  uint64_t reserved[2];     /* zero */
} sb_tensor;

/* A combining operator: one of these, or one from sb_define_operator in samebits/define.h. */
typedef int32_t sb_op;
enum {
  SB_SUM = 1,
  SB_PROD,
  SB_MIN,
  SB_MAX,
  SB_ASSIGN, /* for sb_scatter alone: the last update wins */
  SB_AND,    /* these three are for integers and bools */
  SB_OR,
  SB_XOR,
  SB_LOGSUMEXP, /* for floats */
};

/* Flags of the scans. */
enum { SB_EXCLUSIVE = 1, SB_REVERSE = 2, SB_INCLUDE_INITIAL = 4 };

/* A flag of the histograms: values outside the edges count in the first or the last bin. */
enum { SB_CLAMP = 8 };

/* Flags of the sorts. With SB_KEY_BITS, only bits `low` to `high` - 1 of the keys are compared. */
enum { SB_DESCENDING = 16 };
#define SB_KEY_BITS(low, high) ((uint32_t)(low) << 16 | (uint32_t)(high) << 24)

/* A flag of sb_top_k; of sb_unique, for the order of first appearance; and of sb_scatter, a promise that no row is
   named twice. */
enum { SB_SMALLEST = 32, SB_BY_APPEARANCE = 64, SB_UNIQUE_INDICES = 128 };

/* Where sb_searchsorted puts a query among values equal to it. */
typedef enum sb_side { SB_SIDE_LEFT, SB_SIDE_RIGHT } sb_side;

/* What an index below 0 or past the end reads: zeros and an error, zeros, the nearest row, or the row at its modulo. */
typedef enum sb_index_mode { SB_INDEX_ERROR, SB_INDEX_ZERO, SB_INDEX_CLAMP, SB_INDEX_WRAP } sb_index_mode;

/* What a map computes: one of these, or one from sb_define_map in samebits/define.h. Below, x is the element, and a and
   b are the first two operands. One that is NULL is a constant: for operand k, parameters.reals[k] where the map
   computes with floats or complex numbers, and otherwise parameters.integers[k]. */
typedef int32_t sb_function;
enum {
  SB_MAP_CONVERT = 1, /* x, as sb_copy converts it */
  SB_MAP_CONSTANT,    /* a, whatever x is */
  SB_MAP_POSITION,    /* x's row-major position in its tensor */
  SB_MAP_ROWS,        /* a[x, ...]: the axes of `a` after the first are broadcast to the tensor's shape */
  SB_MAP_WHERE,       /* x != 0 ? a : b */

  SB_MAP_ADD, /* x + a, and so on */
  SB_MAP_SUBTRACT,
  SB_MAP_MULTIPLY,
  SB_MAP_DIVIDE, /* integers round down, and give 0 where a is 0 */
  SB_MAP_MODULO, /* of integers: has the sign of a, and is 0 where a is */
  SB_MAP_SHIFT_LEFT,
  SB_MAP_SHIFT_RIGHT, /* a count that is negative or too long shifts every bit out */
  SB_MAP_AND,
  SB_MAP_OR,
  SB_MAP_XOR,

  SB_MAP_EQUAL, /* x == a, and so on, for two of one type */
  SB_MAP_NOT_EQUAL,
  SB_MAP_LESS,
  SB_MAP_LESS_EQUAL,
  SB_MAP_GREATER,
  SB_MAP_GREATER_EQUAL,

  SB_MAP_NOT, /* of x alone, like the rest */
  SB_MAP_NEGATE,
  SB_MAP_ABS,
  SB_MAP_SQUARE,
  SB_MAP_SQRT,
  SB_MAP_EXP,
  SB_MAP_LOG,
};

/* Values that may change from call to call without a new GPU kernel. */
typedef union sb_parameters {
  int64_t integers[4];
  double reals[4];
  float floats[8];
  unsigned char bytes[32];
} sb_parameters;

/* A tensor with a map stands for the map's results, and its `data` may be NULL if the map makes them from nothing. A
   built-in map converts its arguments to `dtype`, or to f32 if that is f16 or bf16, and computes there; a comparison
   computes in x's type. Borrowed for the call. */
typedef struct sb_map {
  sb_function function;
  sb_dtype dtype;               /* of the results */
  const sb_tensor *operands[3]; /* broadcast to the tensor's shape; they may have maps, but no length */
  sb_parameters parameters;
  const struct sb_map *first; /* NULL, or a map that the element goes through before this one */
  sb_index_mode mode;         /* for SB_MAP_ROWS */
  uint64_t reserved[2];       /* zero */
} sb_map;

/* A device, a stream and scratch memory. One thread at a time; separate contexts are independent. */
typedef struct sb_context sb_context;

sb_status sb_open(sb_context **ctx, const char *device); /* "cpu", "cuda", "cuda:1", "hip", "hip:1" */
void sb_close(sb_context *ctx);
sb_status sb_set_stream(sb_context *ctx, void *stream); /* safe while work on the old stream still runs */
sb_status sb_set_threads(sb_context *ctx, int threads); /* the most that a CPU call uses; 0 restores the default */
sb_status sb_sync(sb_context *ctx);                     /* waits, then does as sb_poll */
sb_status sb_poll(sb_context *ctx); /* reports, once, a bad index or offset that GPU work has met; never waits */
const char *sb_last_error(void);    /* this thread's latest failure, in words */
const char *sb_version(void);

/* The device in one line for people, not for parsing. Valid until the next call on `ctx`. */
const char *sb_describe(sb_context *ctx);

/* The compiler of GPU kernels, their disk cache and their packs, or why there is none, in lines for people. Valid until
   this thread's next call of it. Needs no GPU. */
const char *sb_describe_kernels(void);

/* Lets all GPU contexts of the process take kernels from a pack, and so do without a compiler. One that is damaged or
   from another version is refused. See docs/shipping.md. */
sb_status sb_load_pack(const char *path);

/* Compiles the kernels that programs recorded under SAMEBITS_RECORD into a pack. Needs no GPU. `gpus` is NULL for all
   that were recorded, or a choice of those such as "sm_80,sm_90:132". `summary` may be NULL; it gets a line for people
   about each GPU, valid until this thread's next call of this function. */
sb_status sb_write_pack(const char *path, const char *const *records, int record_count, const char *gpus,
                        const char **summary);

/* Where scratch comes from. A block is released, in stream order, before the call that took it returns. */
typedef struct sb_allocator {
  void *(*allocate)(void *user, size_t bytes, void *stream); /* 256-byte aligned, or NULL */
  void (*release)(void *user, void *data, size_t bytes, void *stream);
  void *user;
} sb_allocator;
sb_status sb_set_allocator(sb_context *ctx, const sb_allocator *allocator); /* NULL restores the default */

/* While `on` is not 0, an operation checks its arguments, compiles and loads its kernels and counts its scratch, but
   allocates, launches and writes nothing. See docs/shipping.md. */
sb_status sb_set_dry_run(sb_context *ctx, int on);

/* The most scratch that the latest operation held at once. After a dry run: what it would hold, or on the CPU an upper
   bound where that depends on the data. */
size_t sb_scratch_bytes(const sb_context *ctx);

/* For callers that have no GPU runtime of their own. */
sb_status sb_alloc(sb_context *ctx, void **data, size_t bytes);
void sb_free(sb_context *ctx, void *data);
sb_status sb_upload(sb_context *ctx, void *device, const void *host, size_t bytes);   /* host is free on return */
sb_status sb_download(sb_context *ctx, void *host, const void *device, size_t bytes); /* waits */

/* `out` has in's shape, or one more along `axis` with SB_INCLUDE_INITIAL. It may be `in`, which may have a
   length. */
sb_status sb_scan(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, int axis, sb_op op, uint32_t flags);

/* `out` lacks the `count` reduced axes, or has them with length 1. A count of -1 means all axes. `in` may have a
   length. */
sb_status sb_reduce(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes, int count, sb_op op);

/* Axes as in sb_reduce. `out` is i32 or i64, and gets the row-major position, among the reduced axes, of the first
   NaN or else the first best element; or -1, where in's length leaves none. */
sb_status sb_argmin(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes, int count);
sb_status sb_argmax(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes, int count);

/* Any number of inputs of out's shape. To accumulate, pass `out` as one of them. */
sb_status sb_add_n(sb_context *ctx, const sb_tensor *out, const sb_tensor *inputs, int64_t count);

/* `value` is one element of out's type in host memory; NULL means zero. */
sb_status sb_fill(sb_context *ctx, const sb_tensor *out, const void *value);

/* Broadcasts and converts. With a rank-0 `in`, this is a fill whose value is read on the device. */
sb_status sb_copy(sb_context *ctx, const sb_tensor *out, const sb_tensor *in);

/* out's shape is params[:axis] + indices[batch_dims:] + params[axis + 1:]. In any mode, `first_bad` (NULL,
   or one i64 on the device) gets the lowest flat position in `indices` that is out of range, or -1. `indices` may have
   a length, and so may `params` if the axis is 0. */
sb_status sb_gather(sb_context *ctx, const sb_tensor *out, const sb_tensor *params, const sb_tensor *indices, int axis,
                    int batch_dims, sb_index_mode mode, int64_t *first_bad);

/* out[..., k, ...] = in[..., indices[..., k, ...], ...] along `axis`. All three have one rank, and on the other axes
   `in` and `indices` broadcast to out's shape. A negative index counts from the end; one that is still out of range is
   treated as in SB_INDEX_ERROR mode. */
sb_status sb_take_along_axis(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *indices,
                             int axis);

/* Segments cut `in` along axis 0. `offsets` is i32 or i64: n + 1 offsets, or (n, 2) begins and ends, that never fall
   and lie within in's length. Otherwise the call writes nothing and gives SB_ERROR_INDEX. `in` may have a length, and
   so may `offsets`, where it counts segments. `out` has shape (n) + in[1:]. */
sb_status sb_segment_reduce(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *offsets,
                            sb_op op);

/* `out` is i32 or i64, and gets positions along in's axis 0, or -1 for an empty segment. */
sb_status sb_segment_argmin(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *offsets);
sb_status sb_segment_argmax(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *offsets);

/* `out` has in's shape, and may be `in`. What lies in no segment is left alone. Takes SB_EXCLUSIVE and SB_REVERSE. */
sb_status sb_segment_scan(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *offsets,
                          sb_op op, uint32_t flags);

/* The next four give results of unknown length, which fill the front of their tensors as far as those reach. `count`
   (NULL, or one i64 on the device) gets the whole result's length. `in` and `mask` may have a length. */

/* The entries of `in` where `mask` is not zero, in row-major order. `mask` has the shape of in's first k axes, and
   `out` has shape (any) + in[k:]. */
sb_status sb_select(sb_context *ctx, const sb_tensor *out, int64_t *count, const sb_tensor *in, const sb_tensor *mask);

/* The same, and then the other entries in their order. `count` gets the number of the first kind. */
sb_status sb_partition(sb_context *ctx, const sb_tensor *out, int64_t *count, const sb_tensor *in,
                       const sb_tensor *mask);

/* Where `in` is not zero. `out` is i32 or i64: (any) for row-major positions, or (any, in's rank) for coordinates. */
sb_status sb_nonzero(sb_context *ctx, const sb_tensor *out, int64_t *count, const sb_tensor *in);

/* The runs of equal neighbours in a vector: the first element of each, their count + 1 offsets, and their lengths. The
   last two are i32 or i64, and any of the three may be NULL. NaN equals NaN, and -0 equals +0. */
sb_status sb_runs(sb_context *ctx, const sb_tensor *values, const sb_tensor *offsets, const sb_tensor *lengths,
                  int64_t *count, const sb_tensor *in);

/* Counts the values along `axes`, given as in sb_reduce, in even bins from `low` to `high`. `out` is i32 or i64, and
   has in's other axes and then one of bins. `in` may have a length. Takes SB_CLAMP. */
sb_status sb_histogram(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes, int count,
                       double low, double high, uint32_t flags);

/* The same with rising `edges` in host memory, one more than there are bins. */
sb_status sb_histogram_edges(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes, int count,
                             const double *edges, uint32_t flags);

/* out[v] gets how many of in's integers are v, as far as the i32 or i64 vector `out` reaches, and `count` (NULL, or one
   i64 on the device) the largest of them plus 1. A negative one gives SB_ERROR_INDEX. `in` may have a length. */
sb_status sb_bincount(sb_context *ctx, const sb_tensor *out, int64_t *count, const sb_tensor *in);

/* Where each query would go in the rising rows of `sorted`, which has its type. A vector serves queries of any shape,
   and may have a length; otherwise the two agree on all axes but the last. `out` is i32 or i64, in the shape of
   `queries`, which may have a length. */
sb_status sb_searchsorted(sb_context *ctx, const sb_tensor *out, const sb_tensor *sorted, const sb_tensor *queries,
                          sb_side side);

/* The sorts are stable, in both directions. Keys have any real type; NaN is greatest, and -0 equals +0. All tensors
   have one shape, an output may be its input, and the keys may have a length. */
sb_status sb_sort(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, int axis, uint32_t flags);

/* `positions` is i32 or i64, and counts along the axis. `sorted` may be NULL. */
sb_status sb_argsort(sb_context *ctx, const sb_tensor *positions, const sb_tensor *sorted, const sb_tensor *in,
                     int axis, uint32_t flags);

/* Values of any type, opaque too, move with their keys. `keys_out` may be NULL. */
sb_status sb_sort_pairs(sb_context *ctx, const sb_tensor *keys_out, const sb_tensor *values_out, const sb_tensor *keys,
                        const sb_tensor *values, int axis, uint32_t flags);

/* The same within each segment of a vector, with `offsets` as in sb_segment_reduce. Positions count from the vector's
   start, and what lies in no segment is left alone. */
sb_status sb_segment_sort(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *offsets,
                          uint32_t flags);
sb_status sb_segment_argsort(sb_context *ctx, const sb_tensor *positions, const sb_tensor *sorted, const sb_tensor *in,
                             const sb_tensor *offsets, uint32_t flags);
sb_status sb_segment_sort_pairs(sb_context *ctx, const sb_tensor *keys_out, const sb_tensor *values_out,
                                const sb_tensor *keys, const sb_tensor *values, const sb_tensor *offsets,
                                uint32_t flags);

/* The first k of the descending sort, or with SB_SMALLEST of the ascending one. The outputs have in's shape, but k
   along `axis`. `positions` is i32 or i64, and either may be NULL. */
sb_status sb_top_k(sb_context *ctx, const sb_tensor *values, const sb_tensor *positions, const sb_tensor *in, int axis,
                   uint32_t flags);

/* The distinct values of `in`, rising or SB_BY_APPEARANCE, with the row-major position where each is `first` met and
   their `counts`: vectors of unknown length, as in sb_runs. `inverse` has in's shape, and gets each element's place
   among them. All but `values` are i32 or i64, and any may be NULL. `in` may have a length. */
sb_status sb_unique(sb_context *ctx, const sb_tensor *values, const sb_tensor *first, const sb_tensor *inverse,
                    const sb_tensor *counts, int64_t *count, const sb_tensor *in, uint32_t flags);

/* out[indices[i]] = op(out[indices[i]], updates[i]) along axis 0, where the updates of one row are first combined among
   themselves, in order. `updates` has shape indices + out[1:]. `indices` and `updates` may have a length. */
sb_status sb_scatter(sb_context *ctx, const sb_tensor *out, const sb_tensor *indices, const sb_tensor *updates,
                     sb_op op, sb_index_mode mode, uint32_t flags);

/* As sb_bincount, but out[v] gets the sum of the `weights` where `in` is v. */
sb_status sb_bincount_weighted(sb_context *ctx, const sb_tensor *out, int64_t *count, const sb_tensor *in,
                               const sb_tensor *weights);

/* Sparse matrices. Offsets and coordinates are i32 or i64 vectors, counted from 0, and values are NULL on both sides or
   on neither. A matrix in CSR has as many rows as its offsets make segments. */

/* Sorts the entries by row and column, and sums those that share both, in order. `count` (NULL, or one i64 on the
   device) gets how many are left. A coordinate outside the matrix gives SB_ERROR_INDEX. `rows` may have a length. */
sb_status sb_coo_to_csr(sb_context *ctx, const sb_tensor *offsets_out, const sb_tensor *columns_out,
                        const sb_tensor *values_out, int64_t *count, const sb_tensor *rows, const sb_tensor *columns,
                        const sb_tensor *values, int64_t column_count);

/* Writes each entry's row; its column and value are the same in both forms. What lies in no row is left alone. */
sb_status sb_csr_to_coo(sb_context *ctx, const sb_tensor *rows_out, const sb_tensor *offsets);

/* `offsets_out` has one more entry than the matrix has columns. Each new row's entries keep their order. */
sb_status sb_csr_transpose(sb_context *ctx, const sb_tensor *offsets_out, const sb_tensor *columns_out,
                           const sb_tensor *values_out, const sb_tensor *offsets, const sb_tensor *columns,
                           const sb_tensor *values);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
