/* The part of XLA's foreign function interface that xla.c uses, so that the package builds without JAX.
   tests/test_jax.py compares it with jaxlib's header. A struct that XLA owns may go on past its end here. */
#ifndef SB_PYTHON_XLA_API_H
#define SB_PYTHON_XLA_API_H

#include <stddef.h>
#include <stdint.h>

/* The minor versions in which all of this has one layout. */
enum { XLA_MAJOR = 0, XLA_OLDEST_MINOR = 1, XLA_NEWEST_MINOR = 5 };

enum { XLA_METADATA = 1 };              /* of extensions */
enum { XLA_EXECUTE = 3 };               /* of stages */
enum { XLA_BUFFER = 1, XLA_ARRAY = 1 }; /* of operands, and of attributes */
enum { XLA_INVALID_ARGUMENT = 3, XLA_RESOURCE_EXHAUSTED = 8, XLA_OUT_OF_RANGE = 11, XLA_INTERNAL = 13 };
enum {
  XLA_PRED = 1,
  XLA_S8,
  XLA_S16,
  XLA_S32,
  XLA_S64,
  XLA_U8,
  XLA_U16,
  XLA_U32,
  XLA_U64,
  XLA_F16,
  XLA_F32,
  XLA_F64,
  XLA_C64 = 15,
  XLA_BF16,
  XLA_C128 = 18,
};

/* What a struct's `struct_size` holds: no padding after its last field counts. */
#define XLA_SIZE(type, last) (offsetof(type, last) + sizeof(((type *)0)->last))

typedef struct xla_error xla_error;

typedef struct xla_extension {
  size_t struct_size;
  int type;
  struct xla_extension *next;
} xla_extension;

typedef struct xla_version {
  size_t struct_size;
  xla_extension *extension_start;
  int major_version, minor_version;
} xla_version;

typedef struct xla_metadata {
  size_t struct_size;
  xla_version api_version;
  uint32_t traits;
} xla_metadata;

typedef struct xla_metadata_extension {
  xla_extension extension_base;
  xla_metadata *metadata;
} xla_metadata_extension;

typedef struct xla_error_request {
  size_t struct_size;
  xla_extension *extension_start;
  const char *message;
  int errc;
} xla_error_request;

typedef struct xla_stream_request {
  size_t struct_size;
  xla_extension *extension_start;
  void *ctx;
  void *stream;
} xla_stream_request;

typedef struct xla_device_request {
  size_t struct_size;
  xla_extension *extension_start;
  void *ctx;
  int32_t device_ordinal;
} xla_device_request;

typedef struct xla_api {
  size_t struct_size;
  xla_extension *extension_start;
  xla_version api_version;
  const void *internal_api;
  xla_error *(*create_error)(xla_error_request *);
  void (*unused_before_stream[3])(void);
  xla_error *(*get_stream)(xla_stream_request *);
  void (*unused_before_device[12])(void);
  xla_error *(*get_device)(xla_device_request *);
} xla_api;

typedef struct xla_buffer {
  size_t struct_size;
  xla_extension *extension_start;
  int dtype;
  void *data;
  int64_t rank;
  int64_t *dims;
} xla_buffer;

typedef struct xla_array {
  int dtype;
  size_t size;
  void *data;
} xla_array;

/* A call's arguments, or its results. */
typedef struct xla_operands {
  size_t struct_size;
  xla_extension *extension_start;
  int64_t size;
  int *types;
  void **items;
} xla_operands;

typedef struct xla_attributes {
  size_t struct_size;
  xla_extension *extension_start;
  int64_t size;
  int *types;
  void **names;
  void **items;
} xla_attributes;

typedef struct xla_frame {
  size_t struct_size;
  xla_extension *extension_start;
  const xla_api *api;
  void *ctx;
  int stage;
  xla_operands args, rets;
  xla_attributes attrs;
} xla_frame;

#endif
