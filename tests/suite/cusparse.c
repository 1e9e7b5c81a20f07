/* Our sparse matrices go to cuSPARSE as they are. The data are small integers, so that any order of sums is exact. */
#include <stdlib.h>

#include "gpu/drivers/symbols.h"
#include "suite/known.h"
#include "support/cuda_driver.h"

/* Handles are pointers, enums are ints, and all functions return 0 on success. */
#define CUSPARSE_FUNCTIONS(X)                                                                                       \
  X(cusparseCreate, (void **))                                                                                      \
  X(cusparseDestroy, (void *))                                                                                      \
  X(cusparseCreateCsr, (void **, int64_t, int64_t, int64_t, void *, void *, void *, int, int, int, int))            \
  X(cusparseDestroySpMat, (void *))                                                                                 \
  X(cusparseCreateDnVec, (void **, int64_t, void *, int))                                                           \
  X(cusparseDestroyDnVec, (void *))                                                                                 \
  X(cusparseSpMV_bufferSize, (void *, int, const void *, void *, void *, const void *, void *, int, int, size_t *)) \
  X(cusparseSpMV, (void *, int, const void *, void *, void *, const void *, void *, int, int, void *))

enum { INDEX_32I = 2, INDEX_64I = 3, BASE_ZERO = 0, REAL_32F = 0, NON_TRANSPOSE = 0, DEFAULT_ALGORITHM = 0 };

static struct {
#define DECLARE_CUSPARSE_FUNCTION(name, parameters) int(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
  CUSPARSE_FUNCTIONS(DECLARE_CUSPARSE_FUNCTION)
} cusparse;

#define CHECK_CUSPARSE(function, ...) CHECK_EQUAL(cusparse.function(__VA_ARGS__), 0)

static void load_cusparse(void) {
  void *library = dlopen("libcusparse.so.12", RTLD_LAZY | RTLD_LOCAL);
  if (!library) library = dlopen("/usr/local/cuda/lib64/libcusparse.so.12", RTLD_LAZY | RTLD_LOCAL);
  if (!library) skip_test("it needs cuSPARSE: %s", dlerror());
  const char *missing = NULL;
#define FIND_CUSPARSE_FUNCTION(name, parameters) find_symbol(library, #name, &cusparse.name, &missing);
  CUSPARSE_FUNCTIONS(FIND_CUSPARSE_FUNCTION)
  if (missing) STOP("cuSPARSE lacks %s", missing);
}

static void *on_device(const array *a) { return tensor_of(a).data; }
static int64_t size_of(const array *a) { return a->shape.lengths[0]; }

/* y = A x on the default stream, where A is the result of `c`, with that many entries. */
static void multiply(sb_context *ctx, const call *c, int64_t entries, const array *x, const array *y) {
  const float one = 1, zero = 0;
  const array *a = c->arrays;
  void *handle = NULL, *matrix = NULL, *in = NULL, *out = NULL, *scratch = NULL;
  size_t bytes = 0;
  int index_type = a[OUT].type == SB_I32 ? INDEX_32I : INDEX_64I;
  CHECK_CUSPARSE(cusparseCreate, &handle);
  CHECK_CUSPARSE(cusparseCreateCsr, &matrix, size_of(y), size_of(x), entries, on_device(&a[OUT]),
                 on_device(&a[COLUMNS_OUT]), on_device(&a[VALUES_OUT]), index_type, index_type, BASE_ZERO, REAL_32F);
  CHECK_CUSPARSE(cusparseCreateDnVec, &in, size_of(x), on_device(x), REAL_32F);
  CHECK_CUSPARSE(cusparseCreateDnVec, &out, size_of(y), on_device(y), REAL_32F);
  CHECK_CUSPARSE(cusparseSpMV_bufferSize, handle, NON_TRANSPOSE, &one, matrix, in, &zero, out, REAL_32F,
                 DEFAULT_ALGORITHM, &bytes);
  CHECK_OK(sb_alloc(ctx, &scratch, bytes + 1));
  CHECK_OK(sb_sync(ctx));
  CHECK_CUSPARSE(cusparseSpMV, handle, NON_TRANSPOSE, &one, matrix, in, &zero, out, REAL_32F, DEFAULT_ALGORITHM,
                 scratch);
  CHECK_CUDA(cuStreamSynchronize, NULL);
  sb_free(ctx, scratch);
  CHECK_CUSPARSE(cusparseDestroyDnVec, in);
  CHECK_CUSPARSE(cusparseDestroyDnVec, out);
  CHECK_CUSPARSE(cusparseDestroySpMat, matrix);
  CHECK_CUSPARSE(cusparseDestroy, handle);
}

static array draw_vector(sb_context *ctx, dice *d, int64_t length) {
  array v = dense_array(SB_F32, SHAPE(length));
  give_buffer(&v, 0, 0);
  for (int64_t i = 0; i < length; i++) set_number(&v, i, between(d, -4, 4));
  upload_array(ctx, &v);
  return v;
}

/* The right product comes from the unsorted triples of `coo`, and so owes nothing to any conversion. */
static void check_product(sb_context *ctx, dice *d, const call *c, const call *coo, int64_t width) {
  const array *rows = &coo->arrays[c == coo ? IN : COLUMNS], *columns = &coo->arrays[c == coo ? COLUMNS : IN];
  array x = draw_vector(ctx, d, width), y = draw_vector(ctx, d, size_of(&c->arrays[OUT]) - 1);
  long double *right = zeroed((size_t)size_of(&y), sizeof *right);
  for (int64_t i = 0; i < size_of(rows); i++) {
    right[(int64_t)number_at(rows, i)] +=
        number_at(&coo->arrays[VALUES], i) * number_at(&x, (int64_t)number_at(columns, i));
  }
  multiply(ctx, c, (int64_t)number_at(&coo->arrays[COUNT], 0), &x, &y);
  CHECK_OK(sb_download(ctx, y.buffer->host, y.buffer->device, y.buffer->size));
  for (int64_t row = 0; row < size_of(&y); row++) check_number(&y, row, right[row]);
  free(right);
  free_array(&x);
  free_array(&y);
}

enum { HEIGHT = 3001, WIDTH = 1999, ENTRIES = 200000 };

static void put_result(call *c, sb_dtype index_type, int64_t rows, int64_t entries) {
  put_dense(c, OUT, index_type, SHAPE(rows + 1));
  put_dense(c, COLUMNS_OUT, index_type, SHAPE(entries));
  put_dense(c, VALUES_OUT, SB_F32, SHAPE(entries));
}

/* Odd rows are empty, and the first few are full of duplicates. */
static call draw_triples(dice *d, sb_dtype index_type) {
  call c = {COO_TO_CSR, .column_count = WIDTH};
  put_result(&c, index_type, HEIGHT, ENTRIES);
  put_dense(&c, COUNT, SB_I64, SCALAR);
  put_dense(&c, IN, index_type, SHAPE(ENTRIES));
  put_dense(&c, COLUMNS, index_type, SHAPE(ENTRIES));
  put_dense(&c, VALUES, SB_F32, SHAPE(ENTRIES));
  for (int64_t i = 0; i < ENTRIES; i++) {
    set_number(&c.arrays[IN], i, 2 * below(d, i % 4 ? HEIGHT / 2 : 5));
    set_number(&c.arrays[COLUMNS], i, below(d, WIDTH));
    set_number(&c.arrays[VALUES], i, between(d, -8, 8));
  }
  return c;
}

static call transpose_of(const call *coo) {
  int64_t entries = (int64_t)number_at(&coo->arrays[COUNT], 0);
  CHECK(entries > 0 && entries < ENTRIES);
  call c = {CSR_TRANSPOSE};
  put_result(&c, coo->arrays[OUT].type, WIDTH, entries);
  put_array(&c, IN, share_array(&coo->arrays[OUT]));
  put_array(&c, COLUMNS, share_array(&coo->arrays[COLUMNS_OUT]))->shape = SHAPE(entries);
  put_array(&c, VALUES, share_array(&coo->arrays[VALUES_OUT]))->shape = SHAPE(entries);
  return c;
}

static void cusparse_multiplies_our_matrices(const target *t) {
  sb_context *ctx = open_target(t);
  real_cuda();
  load_cusparse();
  dice d = {1};
  for (sb_dtype index_type = SB_I32; index_type <= SB_I64; index_type++) {
    call coo = draw_triples(&d, index_type);
    CHECK(verify_call(ctx, &coo));
    check_product(ctx, &d, &coo, &coo, WIDTH);
    call transpose = transpose_of(&coo);
    CHECK(verify_call(ctx, &transpose));
    check_product(ctx, &d, &transpose, &coo, HEIGHT);
    free_call(&transpose);
    free_call(&coo);
  }
  sb_close(ctx);
}

const test cusparse_tests[] = {TEST(cusparse_multiplies_our_matrices, ON_CUDA), {0}};
