/* SPDX-License-Identifier: MIT */
#include "driver/worker/gpus.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/library_identity.h"
#include "common/size.h"
#include "driver/base/memory.h"
#include "driver/worker/facts.h"
#include "driver/worker/protocol.h"
#include "kernels/abi.h"

/* hipRuntimeGetVersion packs its three parts in decimal. */
enum {
    HIP_MAJOR_UNIT = 10000000,
    HIP_MINOR_UNIT = 100000,
};

const struct platform *platform = &platform_rocm;

static struct agent_list agents;
static struct gpu *gpus;
static size_t gpu_count;

static const char *required_variable(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        worker_broken("%s is not set; scratchcheck starts this program by itself", name);
    return value;
}

static void record_runtime(void)
{
    int version;
    REQUIRE_HIP(hipRuntimeGetVersion, &version);
    char *version_text =
        text_format("%d.%d.%d", version / HIP_MAJOR_UNIT, version % HIP_MAJOR_UNIT / HIP_MINOR_UNIT,
                    version % HIP_MINOR_UNIT);
    struct library_identity library;
    library_identify((const void *)hip.hipMalloc, &library);

    struct fact fact;
    facts_begin(&fact, "runtime");
    fact_text(&fact, "library", "hip");
    fact_text(&fact, "path", library.path);
    fact_text(&fact, "build_id", library.build_id);
    fact_text(&fact, "version", version_text);
    facts_write(&fact);
    free(version_text);
}

static void record_device(const struct gpu *gpu)
{
    struct fact fact;
    facts_begin(&fact, "device");
    fact_number(&fact, "agent", gpu->index);
    if (gpu->agent->hip_device == NO_HIP_DEVICE) {
        facts_write(&fact);
        return;
    }

    struct code_object code;
    struct error error;
    fact_number(&fact, "hip_device", (uint64_t)gpu->agent->hip_device);
    if (platform->pick_code(&code, gpu->agent, 0, &error)) {
        fact_text(&fact, "code_object", code.path);
        code_object_free(&code);
    } else {
        error_prefix(&error, "cannot load the " KERNEL_SYMBOL_PREFIX "* kernels on agent %u (%s): ",
                     gpu->index, gpu->agent->name);
        fact_text(&fact, "problem", error.message);
    }
    facts_write(&fact);
}

void gpus_open(void)
{
    struct error error;
    switch (platform->open(required_variable(WORKER_HSA_VARIABLE),
                           required_variable(WORKER_HIP_VARIABLE), &agents, &error)) {
    case PLATFORM_NO_GPU:
        worker_skip("%s", error.message);
    case PLATFORM_BROKEN:
        worker_broken("%s", error.message);
    case PLATFORM_READY:
        break;
    }

    record_runtime();
    for (size_t i = 0; i < agents.count; i++) {
        if (!agents.items[i].is_gpu)
            continue;
        struct gpu gpu = {.index = (uint32_t)gpu_count, .agent = &agents.items[i]};
        *ARRAY_APPEND(gpus, gpu_count) = gpu;
        record_device(&gpu);
    }
}

void gpus_close(void)
{
    platform->close();
}

const struct agent_list *gpus_agents(void)
{
    return &agents;
}

const struct gpu *gpu_under_test(void)
{
    const char *text = getenv(WORKER_AGENT_VARIABLE);
    uint64_t index = 0;
    if (text && (count_parse(text, &index) || index >= gpu_count))
        worker_broken("there is no GPU agent %s: the runtime has %zu", text, gpu_count);
    if (gpus[index].agent->hip_device == NO_HIP_DEVICE)
        worker_skip("HIP does not offer agent %u (%s)", gpus[index].index, gpus[index].agent->name);
    return &gpus[index];
}

const struct gpu *gpu_peer(void)
{
    size_t first = gpu_under_test()->index;
    for (size_t distance = 1; distance < gpu_count; distance++) {
        const struct gpu *gpu = &gpus[(first + distance) % gpu_count];
        if (gpu->agent->hip_device != NO_HIP_DEVICE)
            return gpu;
    }
    worker_skip("needs a second GPU");
}

void gpu_select(const struct gpu *gpu)
{
    REQUIRE_HIP(hipSetDevice, gpu->agent->hip_device);
}
