/* SPDX-License-Identifier: MIT */
/* The CPU and GPU agents of an initialised ROCr, with their memory pools. */
#ifndef DRIVER_GPU_AGENTS_H
#define DRIVER_GPU_AGENTS_H

#include "common/error.h"
#include "driver/gpu/hsa.h"
#include "driver/gpu/isa.h"

enum {
    AGENT_TEXT_BYTES = 64,
    NO_HIP_DEVICE = -1,
};

struct pool {
    hsa_amd_memory_pool_t handle;
    hsa_amd_segment_t segment;
    uint32_t flags; /* hsa_amd_memory_pool_global_flag_t; 0 outside the global segment */
    size_t bytes;
    bool allocatable;
};

struct agent {
    hsa_agent_t handle;
    bool is_gpu;
    uint32_t node;
    uint32_t cus;
    char name[AGENT_TEXT_BYTES];
    char uuid[AGENT_TEXT_BYTES];
    struct pool *pools;
    size_t pool_count;

    /* Of a GPU. */
    char isa[ISA_NAME_BYTES];
    char pci_address[AGENT_TEXT_BYTES]; /* as HIP prints it */
    int hip_device;
    bool can_cooperate; /* the driver gives it global wave sync, which cooperative launches take */

    /* Of an NVIDIA GPU, which has no handle or pools, and no tap to record it. */
    uint32_t warps_per_cu;
    size_t memory_bytes;
};

struct agent_list {
    struct agent *items;
    size_t count;
};

bool agents_find(struct agent_list *agents, struct error *error);
/* By identity: the visibility variables hide and reorder devices in HIP and ROCr separately. */
bool agents_match_hip_devices(struct agent_list *agents, int hip_device_count, struct error *error);

/* The agent's first allocatable pool with this flag, or NULL. */
const struct pool *agent_pool(const struct agent *agent, uint32_t flag);

#endif
