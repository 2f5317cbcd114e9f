/* SPDX-License-Identifier: MIT */
/*
 * A plain HIP program: launches `large` some number of times, waits for each, and prints the
 * nanoseconds that this took. It then checks the last launch, so that nothing wrong is ever timed.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/size.h"
#include "common/worker_protocol.h"
#include "driver/base/file.h"
#include "driver/base/memory.h"
#include "driver/gpu/hip.h"
#include "driver/gpu/kernel.h"
#include "driver/gpu/libraries.h"
#include "worker/pattern.h"

enum {
    BLOCK = 64
};

static void require(bool holds, const char *message)
{
    if (holds)
        return;
    fprintf(stderr, "bare_launch: %s\n", message);
    exit(EXIT_FAILURE);
}

#define HIP(function, ...) require(hip.function(__VA_ARGS__) == 0, #function " failed")

static hipFunction_t load_kernel(const char *code_object)
{
    const char *hsa_path = getenv(WORKER_HSA_VARIABLE), *hip_path = getenv(WORKER_HIP_VARIABLE);
    require(hsa_path && hip_path, "set " WORKER_HSA_VARIABLE " and " WORKER_HIP_VARIABLE);
    struct error error;
    require(libraries_load(hsa_path, hip_path, &error), error.message);
    size_t bytes;
    char *image = file_read(code_object, GIB, &bytes, &error);
    require(image, error.message);

    hipModule_t module;
    hipFunction_t function;
    HIP(hipModuleLoadData, &module, image);
    HIP(hipModuleGetFunction, &function, module, kernel_table[KERNEL_LARGE].symbol);
    free(image);
    return function;
}

static void *zeroed_on_device(size_t bytes)
{
    void *memory;
    HIP(hipMalloc, &memory, bytes);
    HIP(hipMemsetAsync, memory, 0, bytes, NULL);
    HIP(hipStreamSynchronize, NULL);
    return memory;
}

static void check_reports(const struct pattern *pattern, const struct kernel_arguments *arguments)
{
    struct lane_report *reports = memory_zeroed(pattern_report_bytes(pattern), 1);
    HIP(hipMemcpyAsync, reports, arguments->reports, pattern_report_bytes(pattern),
        HIP_MEMCPY_DEVICE_TO_HOST, NULL);
    HIP(hipStreamSynchronize, NULL);
    struct lane_tally tally = pattern_check(pattern, reports, arguments->stamp, 1);
    require(!tally.bad.count && !tally.missing.count && !tally.repeated.count, "wrong results");
    free(reports);
}

int main(int argc, char **argv)
{
    uint64_t groups = 0, launches = 0;
    require(argc == 5 && !count_parse(argv[2], &groups) && !count_parse(argv[3], &launches),
            "usage: bare_launch CODE_OBJECT GROUPS LAUNCHES all|edges");
    hipFunction_t kernel = load_kernel(argv[1]);
    struct pattern pattern =
        pattern_make(1, groups * BLOCK, LARGE_KERNEL_WORDS, strcmp(argv[4], "edges") == 0);
    struct kernel_arguments arguments = {
        .reports = zeroed_on_device(pattern_report_bytes(&pattern)),
        .hold = zeroed_on_device(sizeof(struct hold_state)),
        .block = {BLOCK, 1, 1},
        .grid = {groups * BLOCK, 1},
        .flip_lane = ABI_NO_LANE,
    };
    pattern_set_arguments(&pattern, &arguments);

    uint64_t start_ns = clock_now_ns();
    while (arguments.stamp < launches) {
        arguments.tag = ++arguments.stamp;
        HIP(hipModuleLaunchKernel, kernel, groups, 1, 1, BLOCK, 1, 1, 0, NULL,
            (void *[]){&arguments}, NULL);
        HIP(hipStreamSynchronize, NULL);
    }
    printf("%" PRIu64 "\n", clock_now_ns() - start_ns);
    check_reports(&pattern, &arguments);
    return EXIT_SUCCESS;
}
