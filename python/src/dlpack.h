/* The layouts of DLPack 1.3, as far as we use them. */
#ifndef SB_PYTHON_DLPACK_H
#define SB_PYTHON_DLPACK_H

#include <stdint.h>

enum { DLPACK_MAJOR = 1, DLPACK_MINOR = 3 };
enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_HOST = 3, DL_ROCM = 10, DL_ROCM_HOST = 11, DL_CUDA_MANAGED = 13 };
enum { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2, DL_BFLOAT = 4, DL_COMPLEX = 5, DL_BOOL = 6 };
enum { DL_READ_ONLY = 1, DL_IS_COPIED = 2 };

typedef struct dl_version {
  uint32_t major, minor;
} dl_version;

typedef struct dl_device {
  int32_t type, id;
} dl_device;

typedef struct dl_type {
  uint8_t code, bits;
  uint16_t lanes;
} dl_type;

typedef struct dl_tensor {
  void *data;
  dl_device device;
  int32_t rank;
  dl_type type;
  int64_t *shape, *strides;
  uint64_t byte_offset;
} dl_tensor;

/* In a capsule named "dltensor". */
typedef struct dl_managed {
  dl_tensor tensor;
  void *owner;
  void (*release)(struct dl_managed *self);
} dl_managed;

/* In a capsule named "dltensor_versioned". */
typedef struct dl_versioned {
  dl_version version;
  void *owner;
  void (*release)(struct dl_versioned *self);
  uint64_t flags;
  dl_tensor tensor;
} dl_versioned;

/* In a capsule named "dlpack_exchange_api", at `__dlpack_c_exchange_api__` of an array's type. The functions return 0,
   or set a Python exception. */
typedef struct dl_exchange {
  dl_version version;
  const struct dl_exchange *older;
  void (*allocate)(void);
  int (*borrow)(void *object, dl_versioned **out);
  void (*wrap)(void);
  void (*peek)(void);
  int (*current_stream)(int32_t device_type, int32_t device_id, void **stream);
} dl_exchange;

#endif
