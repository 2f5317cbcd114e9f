/* SPDX-License-Identifier: MIT */
#include "driver/gpu/agents.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/gpu/hip.h"

#define UUID_PREFIX "GPU-"

struct query {
    int attribute;
    void *value;
};

static hsa_status_t ask_agent(hsa_agent_t agent, const struct query *queries, size_t count)
{
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (size_t i = 0; i < count && status == HSA_STATUS_SUCCESS; i++)
        status = hsa.hsa_agent_get_info(agent, queries[i].attribute, queries[i].value);
    return status;
}

static hsa_status_t add_pool(hsa_amd_memory_pool_t handle, void *owner)
{
    struct agent *agent = owner;
    struct pool *pool = ARRAY_APPEND(agent->pools, agent->pool_count);
    pool->handle = handle;
    const struct query queries[] = {
        {HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &pool->segment},
        {HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &pool->flags},
        {HSA_AMD_MEMORY_POOL_INFO_SIZE, &pool->bytes},
        {HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, &pool->allocatable},
    };
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (size_t i = 0; i < COUNT_OF(queries) && status == HSA_STATUS_SUCCESS; i++)
        status = hsa.hsa_amd_memory_pool_get_info(handle, queries[i].attribute, queries[i].value);
    return status;
}

/* The first is the processor's own; any others are generic. */
static hsa_status_t take_first_isa(hsa_isa_t isa, void *owner)
{
    struct agent *agent = owner;
    uint32_t length;
    hsa_status_t status = hsa.hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH, &length);
    if (status != HSA_STATUS_SUCCESS || agent->isa[0])
        return status;
    char *name = memory_zeroed(length + 1, 1);
    status = hsa.hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name);
    snprintf(agent->isa, sizeof agent->isa, "%s", isa_without_triple(name));
    free(name);
    return status;
}

static hsa_status_t identify_gpu(struct agent *agent)
{
    uint32_t domain, location;
    const struct query queries[] = {
        {HSA_AMD_AGENT_INFO_DOMAIN, &domain},
        {HSA_AMD_AGENT_INFO_BDFID, &location},
        {HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES, &agent->can_cooperate},
    };
    hsa_status_t status = ask_agent(agent->handle, queries, COUNT_OF(queries));
    if (status != HSA_STATUS_SUCCESS)
        return status;
    snprintf(agent->pci_address, sizeof agent->pci_address, "%04x:%02x:%02x.%x", domain,
             location >> 8 & 0xff, location >> 3 & 0x1f, location & 0x7);
    return hsa.hsa_agent_iterate_isas(agent->handle, take_first_isa, agent);
}

static hsa_status_t add_agent(hsa_agent_t handle, void *list)
{
    hsa_device_type_t type;
    hsa_status_t status = hsa.hsa_agent_get_info(handle, HSA_AGENT_INFO_DEVICE, &type);
    if (status != HSA_STATUS_SUCCESS ||
        (type != HSA_DEVICE_TYPE_CPU && type != HSA_DEVICE_TYPE_GPU))
        return status;

    struct agent_list *agents = list;
    struct agent *agent = ARRAY_APPEND(agents->items, agents->count);
    agent->handle = handle;
    agent->is_gpu = type == HSA_DEVICE_TYPE_GPU;
    agent->hip_device = NO_HIP_DEVICE;
    const struct query queries[] = {
        {HSA_AMD_AGENT_INFO_DRIVER_NODE_ID, &agent->node},
        {HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &agent->cus},
        {HSA_AMD_AGENT_INFO_PRODUCT_NAME, agent->name},
        {HSA_AMD_AGENT_INFO_UUID, agent->uuid},
    };
    status = ask_agent(handle, queries, COUNT_OF(queries));
    if (status == HSA_STATUS_SUCCESS && agent->is_gpu)
        status = identify_gpu(agent);
    if (status == HSA_STATUS_SUCCESS)
        status = hsa.hsa_amd_agent_iterate_memory_pools(handle, add_pool, agent);
    return status;
}

bool agents_find(struct agent_list *agents, struct error *error)
{
    *agents = (struct agent_list){0};
    hsa_status_t status = hsa.hsa_iterate_agents(add_agent, agents);
    return status == HSA_STATUS_SUCCESS ||
           error_set(error, "cannot list the HSA agents: %s", hsa_status_text(status));
}

/* Both parts count: older cards have no UUID, and the partitions of one card share a bus. */
static struct agent *find_unmatched(const struct agent_list *agents, const char *pci_address,
                                    size_t compared_length, const hipUUID *uuid)
{
    for (size_t i = 0; i < agents->count; i++) {
        struct agent *agent = &agents->items[i];
        if (agent->is_gpu && agent->hip_device == NO_HIP_DEVICE &&
            strncmp(agent->pci_address, pci_address, compared_length) == 0 &&
            strncmp(agent->uuid + strlen(UUID_PREFIX), uuid->bytes, sizeof uuid->bytes) == 0)
            return agent;
    }
    return NULL;
}

static bool match_hip_device(struct agent_list *agents, int device, struct error *error)
{
    char pci_address[AGENT_TEXT_BYTES];
    hipUUID uuid;
    hipError_t status = hip.hipDeviceGetPCIBusId(pci_address, sizeof pci_address, device);
    if (status == HIP_OK)
        status = hip.hipDeviceGetUuid(&uuid, device);
    if (status != HIP_OK)
        return error_set(error, "cannot identify HIP device %d: %s", device,
                         hip.hipGetErrorName(status));

    struct agent *agent = find_unmatched(agents, pci_address, sizeof pci_address, &uuid);
    /* Partitions and virtual functions have a PCI function, which HIP 6.0 and 6.1 print as 0. */
    if (!agent)
        agent = find_unmatched(agents, pci_address, strcspn(pci_address, "."), &uuid);
    if (!agent)
        return error_set(error, "HIP device %d, at %s, is no HSA agent", device, pci_address);
    agent->hip_device = device;
    return true;
}

bool agents_match_hip_devices(struct agent_list *agents, int hip_device_count, struct error *error)
{
    for (int device = 0; device < hip_device_count; device++)
        if (!match_hip_device(agents, device, error))
            return false;
    return true;
}

const struct pool *agent_pool(const struct agent *agent, uint32_t flag)
{
    for (size_t i = 0; i < agent->pool_count; i++)
        if (agent->pools[i].allocatable && (agent->pools[i].flags & flag))
            return &agent->pools[i];
    return NULL;
}
