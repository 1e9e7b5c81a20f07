/* What must be the same whether AMD's headers define these names or ours do. */
#ifndef SB_TESTS_HIP_FACTS_H
#define SB_TESTS_HIP_FACTS_H

#include <stddef.h>

#define TYPE_FACTS(X, type) X(sizeof(type)) X(_Alignof(type))
#define FIELD_FACTS(X, type, field) X(offsetof(type, field)) X(sizeof((type){0}.field))

#define HIP_FACTS(X)                                         \
  TYPE_FACTS(X, hipError_t)                                  \
  TYPE_FACTS(X, hipStreamCaptureStatus)                      \
  TYPE_FACTS(X, hipStreamCaptureMode)                        \
  TYPE_FACTS(X, hipMemPoolAttr)                              \
  TYPE_FACTS(X, hipMemcpyKind)                               \
  TYPE_FACTS(X, hipDeviceProp_tR0600)                        \
  FIELD_FACTS(X, hipDeviceProp_tR0600, name)                 \
  FIELD_FACTS(X, hipDeviceProp_tR0600, sharedMemPerBlock)    \
  FIELD_FACTS(X, hipDeviceProp_tR0600, warpSize)             \
  FIELD_FACTS(X, hipDeviceProp_tR0600, multiProcessorCount)  \
  FIELD_FACTS(X, hipDeviceProp_tR0600, pageableMemoryAccess) \
  FIELD_FACTS(X, hipDeviceProp_tR0600, memoryPoolsSupported) \
  FIELD_FACTS(X, hipDeviceProp_tR0600, gcnArchName)          \
  TYPE_FACTS(X, hipMemPoolProps)                             \
  FIELD_FACTS(X, hipMemPoolProps, allocType)                 \
  FIELD_FACTS(X, hipMemPoolProps, location.type)             \
  FIELD_FACTS(X, hipMemPoolProps, location.id)               \
  TYPE_FACTS(X, hipPointerAttribute_t)                       \
  FIELD_FACTS(X, hipPointerAttribute_t, type)

/* Their values by our headers alone. */
const size_t *our_hip_facts(void);

#endif
