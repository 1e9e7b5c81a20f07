/* The stand-in's memory, which its devices share. */
#include "emulator/memory.h"

#include "hip/stand_in.h"

struct ihipMemPoolHandle_t {
  bool exists;
};

static struct ihipMemPoolHandle_t pools[CHIPS];

hipError_t hipMalloc(void **data, size_t bytes) {
  REQUIRE(is_outside_capture(), "an allocation spoils the capture");
  lock_runtime();
  *data = bytes ? allocate_global(bytes) : NULL;
  return unlock_runtime(*data || !bytes ? hipSuccess : hipErrorOutOfMemory);
}

hipError_t hipHostMalloc(void **data, size_t bytes, unsigned flags) {
  REQUIRE(flags & hipHostMallocMapped, "kernels reach only mapped memory");
  REQUIRE(flags & hipHostMallocCoherent, "only coherent memory can be read while a kernel runs");
  return hipMalloc(data, bytes);
}

hipError_t hipFree(void *data) {
  REQUIRE(is_outside_capture(), "freeing spoils the capture");
  lock_runtime();
  hipError_t result = finish_all_streams();
  if (data) free_global(data);
  return unlock_runtime(result);
}

hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *properties) {
  int device = properties->location.id;
  REQUIRE(properties->allocType == hipMemAllocationTypePinned, "a pool's memory must be pinned");
  REQUIRE(properties->location.type == hipMemLocationTypeDevice && device >= 0 && device < CHIPS, "no such device");
  for (size_t i = 0; i < sizeof properties->reserved; i++)
    REQUIRE(!properties->reserved[i], "reserved bytes must be 0");
  *pool = &pools[device];
  (*pool)->exists = true;
  return hipSuccess;
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value) {
  REQUIRE(pool && pool->exists && value, "there is no pool, or no value");
  REQUIRE(attribute == hipMemPoolAttrReleaseThreshold || attribute == hipMemPoolReuseAllowInternalDependencies,
          "the stand-in has no such attribute");
  return hipSuccess;
}

hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t keeps) {
  (void)keeps;
  REQUIRE(pool && pool->exists, "there is no such pool");
  return hipSuccess;
}

/* Without memory it gives NULL and succeeds, as some versions do. */
hipError_t hipMallocAsync(void **data, size_t bytes, hipStream_t stream) {
  REQUIRE(bytes, "some versions refuse 0 bytes");
  lock_runtime();
  *data = allocate_global(bytes);
  if (*data) add_step(stream, (step){ALLOCATE, *data, bytes});
  return unlock_runtime(hipSuccess);
}

hipError_t hipMallocFromPoolAsync(void **data, size_t bytes, hipMemPool_t pool, hipStream_t stream) {
  lock_runtime();
  REQUIRE(pool == &pools[device_of(stream)] && pool->exists, "the pool is not one of the stream's device");
  unlock_runtime(hipSuccess);
  return hipMallocAsync(data, bytes, stream);
}

hipError_t hipFreeAsync(void *data, hipStream_t stream) {
  lock_runtime();
  REQUIRE(is_global(data, 1), "the address is no allocation");
  add_step(stream, (step){FREE, data});
  return unlock_runtime(hipSuccess);
}

hipError_t hipMemsetAsync(void *data, int value, size_t bytes, hipStream_t stream) {
  lock_runtime();
  REQUIRE(bytes || !is_captured(stream), "a graph takes no empty memset");
  if (bytes) add_step(stream, (step){SET, data, bytes, .number = (unsigned)value});
  return unlock_runtime(hipSuccess);
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  REQUIRE(kind == hipMemcpyHostToDevice || kind == hipMemcpyDeviceToHost, "the stand-in has no such direction");
  lock_runtime();
  REQUIRE(!is_captured(stream), "a graph would read or write the host's memory after the call");
  if (bytes && !is_global(kind == hipMemcpyHostToDevice ? to : from, bytes))
    return unlock_runtime(hipErrorInvalidValue);
  if (bytes) add_step(stream, (step){COPY, to, bytes, from});
  return unlock_runtime(hipSuccess);
}

/* An unknown address is an error on device 1 alone, since real versions answer both ways. */
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *address) {
  lock_runtime();
  bool is_known = is_global(address, 1);
  *attributes = (hipPointerAttribute_t){.type = is_known ? hipMemoryTypeDevice : hipMemoryTypeUnregistered};
  return unlock_runtime(is_known || current_device() == 0 ? hipSuccess : hipErrorInvalidValue);
}
