/* SPDX-License-Identifier: MIT */
/* Compares our declarations of HIP with the real ones. A difference stops the build. */
#include "tests/unit.h"

#if __has_include(<hip/hip_runtime_api.h>)
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

/* The real header's types now stand in for ours, so each prototype has to match exactly. */
#include "driver/gpu/hip.h"

#define SAME_PROTOTYPE(name, parameters)                                                           \
    _Static_assert(__builtin_types_compatible_p(__typeof__(&(name)), __typeof__(hip.name)), #name);
HIP_FUNCTIONS(SAME_PROTOTYPE)
SAME_PROTOTYPE(hipGetErrorName, )

static void constants_and_sizes_match(void **state)
{
    assert_int_equal(HIP_OK, hipSuccess);
    assert_int_equal(HIP_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory);
    assert_int_equal(HIP_ERROR_NO_DEVICE, hipErrorNoDevice);
    assert_int_equal(HIP_ERROR_NO_BINARY_FOR_GPU, hipErrorNoBinaryForGpu);
    assert_int_equal(HIP_LIMIT_STACK_SIZE, hipLimitStackSize);
    assert_int_equal(HIP_MEMCPY_HOST_TO_HOST, hipMemcpyHostToHost);
    assert_int_equal(HIP_MEMCPY_HOST_TO_DEVICE, hipMemcpyHostToDevice);
    assert_int_equal(HIP_MEMCPY_DEVICE_TO_HOST, hipMemcpyDeviceToHost);
    assert_int_equal(HIP_MEMCPY_DEVICE_TO_DEVICE, hipMemcpyDeviceToDevice);
    assert_int_equal(HIP_SCHEDULE_BLOCKING, hipDeviceScheduleBlockingSync);
    assert_int_equal(HIP_STREAM_NON_BLOCKING, hipStreamNonBlocking);
    assert_int_equal(HIP_CAPTURE_RELAXED, hipStreamCaptureModeRelaxed);
    assert_int_equal(HIP_EVENT_WITHOUT_TIMING, hipEventDisableTiming);

    assert_int_equal(sizeof(hipUUID), HIP_UUID_BYTES);
    assert_int_equal(sizeof(hipError_t), sizeof(unsigned));
    assert_int_equal(sizeof(enum hipLimit_t), sizeof(unsigned));
    assert_int_equal(sizeof(hipMemcpyKind), sizeof(unsigned));
    assert_int_equal(sizeof(hipStreamCaptureMode), sizeof(unsigned));
}
#else
static void constants_and_sizes_match(void **state)
{
    print_message("HIP's headers are not installed\n");
    skip();
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(constants_and_sizes_match)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
