/* What the GPU back end needs from a vendor's runtime and compiler. */
#ifndef SB_GPU_DRIVER_H
#define SB_GPU_DRIVER_H

#include "core/context.h"

typedef struct gpu_properties {
  char name[96];         /* "NVIDIA H100 80GB HBM3" */
  char architecture[32]; /* "sm_90", "gfx942": chooses the tuning row and the compiler's target */
  int lanes;             /* of a warp: 32 or 64 */
  int processors;
  int shared_bytes; /* the most that a block can have */
} gpu_properties;

typedef struct gpu_stream_info {
  bool capturing;
  bool has_id;
  uint64_t id; /* never that of another stream, not even a destroyed one */
} gpu_stream_info;

/* From malloc. */
typedef struct blob {
  void *data;
  size_t size;
} blob;

/* `device` is what `open` gave. Devices, loaded kernels and mapped memory last until the process ends, because a graph
   may still use them. All after `leave` are called between `enter` and `leave`, from any number of threads; those that
   take a stream also while it is being captured, unless said. Addresses on the device are void pointers. */
typedef struct gpu_driver {
  const char *name; /* what sb_open takes before the colon */

  sb_status (*open)(int ordinal, void **device, gpu_properties *properties); /* until it succeeds, for each ordinal */

  /* Words that change whenever `compile` might give another binary, for the cache's key; should be quick. */
  sb_status (*identify_compiler)(void *device, char *text, size_t size);
  /* `source` is whole: it includes no file, and has one kernel, whose `name` goes to `load`. */
  sb_status (*compile)(void *device, const char *source, blob *binary);

  /* Makes the device current on this thread; `*token` goes to `leave`, which undoes that. */
  sb_status (*enter)(void *device, void **token);
  void (*leave)(void *device, void *token);

  sb_status (*load)(void *device, const blob *binary, const char *name, void **function);
  /* Optional, once after `load`, for a kernel with the setting SHARED_BYTES, which may be above 48 KiB. If it fails,
     the kernel is unloaded. */
  sb_status (*grant_shared)(void *device, void *function, uint32_t bytes);
  /* The kernel's one parameter is a struct, passed by value, of which `arguments` is a copy. */
  sb_status (*launch)(void *device, void *function, uint32_t blocks, uint32_t threads, const void *arguments,
                      size_t size, void *stream);
  /* Optional: the same, but the kernel may start before the last on the stream has ended; see kernels/dialect.h. */
  sb_status (*launch_early)(void *device, void *function, uint32_t blocks, uint32_t threads, const void *arguments,
                            size_t size, void *stream);
  sb_status (*query_stream)(void *device, void *stream, gpu_stream_info *info);
  sb_status (*clear)(void *device, void *data, size_t bytes, void *stream);

  sb_status (*alloc)(void *device, void **data, size_t bytes);
  void (*free)(void *device, void *data); /* waits for work that uses it; also if `enter` has failed */
  sb_status (*alloc_on_stream)(void *device, void **data, size_t bytes, void *stream);
  void (*free_on_stream)(void *device, void *data, void *stream); /* also if `enter` has failed */
  /* Host memory that kernels can reach at the same address. */
  sb_status (*alloc_mapped)(void *device, void **data, size_t bytes);

  /* These wait for the stream, and are never called while it is being captured. */
  sb_status (*upload)(void *device, void *to, const void *host, size_t bytes, void *stream);
  sb_status (*download)(void *device, void *host, const void *from, size_t bytes, void *stream);
  sb_status (*wait)(void *device, void *stream);

  /* Optional: false if kernels are known not to reach this address, as with most of the host's memory. */
  bool (*reaches)(void *device, const void *address);

  /* Optional: the size of the allocation around an address that kernels reach, or 0, and where it begins. */
  size_t (*find_allocation)(void *device, const void *address, uintptr_t *begin);
} gpu_driver;

extern const gpu_driver cuda_driver, hip_driver;

/* Lets sb_open find one more driver by its name, before any older one: the tests add their emulator. Call it before any
   sb_open. */
void gpu_add_driver(const gpu_driver *driver);

#endif
