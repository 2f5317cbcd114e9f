/* SPDX-License-Identifier: MIT */
#include "tap/agents.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/topology.h"

enum {
    /* Assumed where the topology cannot be read. */
    USUAL_SLOTS_PER_CU = 32,
    MAX_NODES = 256,
    TEXT_BYTES = 256,
};

struct attribute {
    const char *key;
    int id;
};

static const struct attribute text_attributes[] = {
    {"name", HSA_AMD_AGENT_INFO_PRODUCT_NAME},
    {"target", HSA_AGENT_INFO_NAME},
    {"uuid", HSA_AMD_AGENT_INFO_UUID},
};

static const struct attribute number_attributes[] = {
    {"location", HSA_AMD_AGENT_INFO_BDFID},
    {"domain", HSA_AMD_AGENT_INFO_DOMAIN},
    {"node", HSA_AMD_AGENT_INFO_DRIVER_NODE_ID},
    {"cus", HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT},
    {"engines", HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES},
    {"xccs", HSA_AMD_AGENT_INFO_NUM_XCC},
    {"waves_per_cu", HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU},
    {"wave", HSA_AGENT_INFO_WAVEFRONT_SIZE},
    {"firmware", HSA_AMD_AGENT_INFO_UCODE_VERSION},
};

static bool ask(hsa_agent_t agent, int attribute, void *value)
{
    return next.hsa_agent_get_info(agent, (hsa_agent_info_t)attribute, value) == HSA_STATUS_SUCCESS;
}

static bool is_gpu(hsa_agent_t agent)
{
    hsa_device_type_t type = HSA_DEVICE_TYPE_CPU;
    return ask(agent, HSA_AGENT_INFO_DEVICE, &type) && type == HSA_DEVICE_TYPE_GPU;
}

/* Reads the number behind `prefix` in one of a topology node's files. */
static bool read_node_number(uint32_t node, const char *file, const char *prefix, uint64_t *number)
{
    char text[TEXT_BYTES];
    snprintf(text, sizeof text, KFD_TOPOLOGY_FOLDER "/nodes/%u/%s", node, file);
    FILE *stream = fopen(text, "re");
    if (!stream)
        return false;
    bool found = false;
    while (!found && fgets(text, sizeof text, stream))
        found = strncmp(text, prefix, strlen(prefix)) == 0;
    if (found)
        *number = strtoull(text + strlen(prefix), NULL, 10);
    fclose(stream);
    return found;
}

/* HSA has no query for this. Its node ids skip hidden GPUs, so the node is found by its GPU id. */
static uint64_t slots_per_cu(hsa_agent_t agent)
{
    uint32_t wanted = 0;
    uint64_t slots = USUAL_SLOTS_PER_CU;
    if (!ask(agent, HSA_AMD_AGENT_INFO_DRIVER_UID, &wanted))
        return slots;
    for (uint32_t node = 0; node < MAX_NODES; node++) {
        uint64_t gpu_id = 0;
        if (read_node_number(node, "gpu_id", "", &gpu_id) && gpu_id == wanted) {
            read_node_number(node, "properties", "max_slots_scratch_cu ", &slots);
            break;
        }
    }
    return slots;
}

static hsa_status_t add_vram_bytes(hsa_amd_memory_pool_t pool, void *fact)
{
    hsa_amd_segment_t segment = HSA_AMD_SEGMENT_GROUP;
    size_t bytes = 0;
    next.hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment);
    if (segment != HSA_AMD_SEGMENT_GLOBAL)
        return HSA_STATUS_SUCCESS;
    next.hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SIZE, &bytes);
    fact_number(fact, "vram_bytes", bytes);
    return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t add_isa(hsa_isa_t isa, void *fact)
{
    char name[TEXT_BYTES] = "";
    uint32_t length = 0;
    next.hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH, &length);
    if (length < sizeof name)
        next.hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name);
    /* It follows a triple, which has several spellings. */
    const char *target = strstr(name, "-gfx");
    fact_text(fact, "isa", target ? target + 1 : name);
    return HSA_STATUS_INFO_BREAK;
}

void agent_add_async_limit(hsa_agent_t agent, struct fact *fact)
{
    uint64_t bytes = 0;
    if (ask(agent, AGENT_INFO_ASYNC_LIMIT, &bytes))
        fact_number(fact, "async_limit", bytes);
}

static hsa_status_t record_agent(hsa_agent_t agent, void *unused)
{
    (void)unused;
    if (!is_gpu(agent))
        return HSA_STATUS_SUCCESS;

    struct fact fact;
    fact_begin(&fact, "agent");
    fact_number(&fact, "agent", agent_ordinal(agent));
    for (size_t i = 0; i < sizeof text_attributes / sizeof *text_attributes; i++) {
        char text[TEXT_BYTES] = "";
        if (ask(agent, text_attributes[i].id, text))
            fact_text(&fact, text_attributes[i].key, text);
    }
    next.hsa_agent_iterate_isas(agent, add_isa, &fact);
    for (size_t i = 0; i < sizeof number_attributes / sizeof *number_attributes; i++) {
        uint32_t number = 0;
        if (ask(agent, number_attributes[i].id, &number))
            fact_number(&fact, number_attributes[i].key, number);
    }
    fact_number(&fact, "slots_per_cu", slots_per_cu(agent));
    next.hsa_amd_agent_iterate_memory_pools(agent, add_vram_bytes, &fact);
    agent_add_async_limit(agent, &fact);
    uint64_t async_limit = 0;
    if (ask(agent, AGENT_INFO_MAX_ASYNC_LIMIT, &async_limit))
        fact_number(&fact, "max_async_limit", async_limit);
    record_write(record_from_environment(), &fact);
    return HSA_STATUS_SUCCESS;
}

void agents_record(void)
{
    next.hsa_iterate_agents(record_agent, NULL);
}

struct ordinal_search {
    hsa_agent_t wanted;
    uint32_t gpus_before;
};

static hsa_status_t count_gpus_before(hsa_agent_t agent, void *context)
{
    struct ordinal_search *search = context;
    if (agent.handle == search->wanted.handle)
        return HSA_STATUS_INFO_BREAK;
    search->gpus_before += is_gpu(agent);
    return HSA_STATUS_SUCCESS;
}

uint32_t agent_ordinal(hsa_agent_t agent)
{
    struct ordinal_search search = {.wanted = agent};
    next.hsa_iterate_agents(count_gpus_before, &search);
    return search.gpus_before;
}

void agent_add_free_bytes(hsa_agent_t agent, struct fact *fact, const char *key)
{
    uint64_t bytes = 0;
    if (!ask(agent, HSA_AMD_AGENT_INFO_MEMORY_AVAIL, &bytes))
        return;
    /* ROCr subtracts its reserve, and wraps round when that is more than what is left. */
    fact_number(fact, key, bytes > INT64_MAX ? 0 : bytes);
}

static hsa_status_t keep_first_isa(hsa_isa_t isa, void *first)
{
    *(hsa_isa_t *)first = isa;
    return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t iterate_first_isa(hsa_agent_t agent,
                                      hsa_status_t (*callback)(hsa_isa_t, void *), void *context)
{
    if (!callback)
        return next.hsa_agent_iterate_isas(agent, callback, context);
    hsa_isa_t first;
    const hsa_status_t status = next.hsa_agent_iterate_isas(agent, keep_first_isa, &first);
    return status == HSA_STATUS_INFO_BREAK ? callback(first, context) : status;
}

void agents_hide_later_isas(struct api *wrappers)
{
    wrappers->hsa_agent_iterate_isas = iterate_first_isa;
}
