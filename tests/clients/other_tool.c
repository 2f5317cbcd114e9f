/* SPDX-License-Identifier: MIT */
/*
 * Another HSA tool, for HSA_TOOLS_LIB. It reports each ALLOC END that reaches it. With
 * OTHER_TOOL_INTERCEPTS set it also does as rocprofiler's kernel trace does: it hands out proxy
 * queues, and adds a packet of its own to each that passes through.
 */
#include <hsa/hsa.h>
#include <hsa/hsa_amd_tool.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CORE_QUEUE_CREATE = 7,
    AMD_INTERCEPT_CREATE = 37,
    AMD_INTERCEPT_REGISTER = 38,
    TOOLS_ALLOC_END = 1,
};

typedef void (*entry)(void);
typedef void (*packet_writer)(const void *packets, uint64_t count);
typedef void (*interceptor)(const void *packets, uint64_t count, uint64_t index, void *context,
                            packet_writer write);

struct table {
    uint32_t version[4];
    entry entries[];
};

struct root {
    uint32_t version[4];
    struct table *core, *amd, *finalizer, *image, *tools;
};

static __typeof__(hsa_queue_create) *create_proxy;
static hsa_status_t (*register_interceptor)(hsa_queue_t *queue, interceptor intercept,
                                            void *context);

static hsa_status_t on_alloc_end(hsa_amd_tool_event_t event)
{
    fprintf(stderr, "other tool: %zu bytes\n", event.scratch_alloc_end->size);
    return HSA_STATUS_SUCCESS;
}

static void add_barrier(const void *packets, uint64_t count, uint64_t index, void *context,
                        packet_writer write)
{
    (void)index;
    (void)context;
    const hsa_barrier_and_packet_t barrier = {.header = HSA_PACKET_TYPE_BARRIER_AND};
    write(&barrier, 1);
    write(packets, count);
}

static hsa_status_t create_queue(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                                 void (*on_error)(hsa_status_t, hsa_queue_t *, void *),
                                 void *context, uint32_t private_bytes, uint32_t group_bytes,
                                 hsa_queue_t **queue)
{
    const hsa_status_t status =
        create_proxy(agent, size, type, on_error, context, private_bytes, group_bytes, queue);
    return status == HSA_STATUS_SUCCESS ? register_interceptor(*queue, add_barrier, NULL) : status;
}

__attribute__((visibility("default"))) bool OnLoad(struct root *root);

bool OnLoad(struct root *root)
{
    root->tools->entries[TOOLS_ALLOC_END] = (entry)on_alloc_end;
    if (getenv("OTHER_TOOL_INTERCEPTS")) {
        create_proxy = (__typeof__(create_proxy))root->amd->entries[AMD_INTERCEPT_CREATE];
        register_interceptor =
            (__typeof__(register_interceptor))root->amd->entries[AMD_INTERCEPT_REGISTER];
        root->core->entries[CORE_QUEUE_CREATE] = (entry)create_queue;
    }
    return true;
}
