/* SPDX-License-Identifier: MIT */
/* One chip: what its generation does differently, and how it reaches memory and signals. */
#ifndef SIM_CP_GPU_H
#define SIM_CP_GPU_H

#include "sim/base/settings.h"
#include "sim/cp/abi.h"
#include "sim/cp/programs.h"
#include "sim/kfd/events.h"
#include "sim/kfd/memory.h"

enum {
    GPU_MAX_ENGINES = 128,
};

struct gpu {
    unsigned index;
    const struct profile *profile;
    struct profile_target target;
    unsigned cus;
    unsigned engines; /* over all XCCs */
    unsigned xccs;
    bool architected_scratch; /* the hardware, not the kernel's prologue, finds a wave's slot */
    bool packed_item_ids;     /* x, y and z share v0 */
    bool unified_vgprs;       /* VGPRs and AGPRs are granted together */
    bool from_gfx1250;        /* extended dispatch packets, no wave64, and CUs that stand alone */
    bool reclaims_scratch;    /* its firmware knows async reclaim and alternate scratch */

    const struct settings *settings;
    struct memory *memory;
    struct events *events;
    struct programs *programs; /* made for the first kernel */
    uint64_t use_once_busy_ns; /* when a kernel last ran on use-once scratch */
};

struct gpu gpu_describe(const struct settings *settings, unsigned index);
uint64_t gpu_ticks(uint64_t ns);

/* The host's view of a structure that the firmware was told of. It must be mapped. */
void *gpu_access(const struct gpu *gpu, uint64_t address, uint64_t bytes, const char *what);
/* Tells the runtime of a page fault, as the kernel driver does. */
void gpu_raise_memory_fault(const struct gpu *gpu, uint64_t address);

amd_signal_t *gpu_signal(const struct gpu *gpu, uint64_t handle);
/* Each wakes the threads that sleep on the signal. */
void gpu_signal_decrement(const struct gpu *gpu, uint64_t handle);
/* False, and no change, if the signal is not 0. */
bool gpu_signal_raise(const struct gpu *gpu, uint64_t handle, int64_t value);

#endif
