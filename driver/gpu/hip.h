/* SPDX-License-Identifier: MIT */
/*
 * The part of HIP's C interface that the worker calls. It is declared here because a runtime may
 * come without headers; a test compiles this file against the real ones where they are installed.
 */
#ifndef DRIVER_GPU_HIP_H
#define DRIVER_GPU_HIP_H

#include <stddef.h>
#include <stdint.h>

#define HIP_UUID_BYTES 16

#ifndef HIP_INCLUDE_HIP_HIP_RUNTIME_API_H
typedef unsigned hipError_t;
typedef unsigned hipMemcpyKind;
typedef unsigned hipStreamCaptureMode;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipGraph *hipGraph_t;
typedef struct hipGraphExec *hipGraphExec_t;
typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;
typedef struct ihipStream_t *hipStream_t;
typedef struct {
    char bytes[HIP_UUID_BYTES];
} hipUUID;
#endif

enum {
    HIP_OK = 0,
    HIP_ERROR_OUT_OF_MEMORY = 2,
    HIP_ERROR_NO_DEVICE = 100,
    HIP_ERROR_NO_BINARY_FOR_GPU = 209,
    HIP_LIMIT_STACK_SIZE = 0,
    HIP_MEMCPY_HOST_TO_HOST = 0,
    HIP_MEMCPY_HOST_TO_DEVICE = 1,
    HIP_MEMCPY_DEVICE_TO_HOST = 2,
    HIP_MEMCPY_DEVICE_TO_DEVICE = 3,
    HIP_SCHEDULE_BLOCKING = 4,
    HIP_STREAM_NON_BLOCKING = 1,
    HIP_CAPTURE_RELAXED = 2,
    HIP_EVENT_WITHOUT_TIMING = 2,
};

/* Grid and block by axis, then dynamic shared bytes. */
#define HIP_LAUNCH_SHAPE unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned

/* X(name, parameters) for each function that returns hipError_t. */
#define HIP_FUNCTIONS(X)                                                                           \
    X(hipRuntimeGetVersion, (int *))                                                               \
    X(hipGetDeviceCount, (int *))                                                                  \
    X(hipSetDevice, (int))                                                                         \
    X(hipSetDeviceFlags, (unsigned))                                                               \
    X(hipDeviceGetPCIBusId, (char *, int, int))                                                    \
    X(hipDeviceGetUuid, (hipUUID *, int))                                                          \
    X(hipDeviceGetLimit, (size_t *, unsigned))                                                     \
    X(hipDeviceSetLimit, (unsigned, size_t))                                                       \
    X(hipMemGetInfo, (size_t *, size_t *))                                                         \
    X(hipMalloc, (void **, size_t))                                                                \
    X(hipHostMalloc, (void **, size_t, unsigned))                                                  \
    X(hipFree, (void *))                                                                           \
    X(hipMemcpyAsync, (void *, const void *, size_t, hipMemcpyKind, hipStream_t))                  \
    X(hipMemsetAsync, (void *, int, size_t, hipStream_t))                                          \
    X(hipStreamCreateWithFlags, (hipStream_t *, unsigned))                                         \
    X(hipExtStreamCreateWithCUMask, (hipStream_t *, uint32_t, const uint32_t *))                   \
    X(hipStreamSynchronize, (hipStream_t))                                                         \
    X(hipStreamDestroy, (hipStream_t))                                                             \
    X(hipEventCreateWithFlags, (hipEvent_t *, unsigned))                                           \
    X(hipEventRecord, (hipEvent_t, hipStream_t))                                                   \
    X(hipEventSynchronize, (hipEvent_t))                                                           \
    X(hipEventDestroy, (hipEvent_t))                                                               \
    X(hipModuleLoadData, (hipModule_t *, const void *))                                            \
    X(hipModuleGetFunction, (hipFunction_t *, hipModule_t, const char *))                          \
    X(hipModuleLaunchKernel, (hipFunction_t, HIP_LAUNCH_SHAPE, hipStream_t, void **, void **))     \
    X(hipModuleLaunchCooperativeKernel, (hipFunction_t, HIP_LAUNCH_SHAPE, hipStream_t, void **))   \
    X(hipStreamBeginCapture, (hipStream_t, hipStreamCaptureMode))                                  \
    X(hipStreamEndCapture, (hipStream_t, hipGraph_t *))                                            \
    X(hipGraphInstantiateWithFlags, (hipGraphExec_t *, hipGraph_t, unsigned long long))            \
    X(hipGraphLaunch, (hipGraphExec_t, hipStream_t))                                               \
    X(hipGraphExecDestroy, (hipGraphExec_t))                                                       \
    X(hipGraphDestroy, (hipGraph_t))

struct hip_functions {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator takes none. */
#define HIP_MEMBER(name, parameters) hipError_t(*name) parameters;
    HIP_FUNCTIONS(HIP_MEMBER)
#undef HIP_MEMBER
    const char *(*hipGetErrorName)(hipError_t);
};

/* A process has one runtime. The platform fills this in. */
extern struct hip_functions hip;

#endif
