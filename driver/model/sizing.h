/* SPDX-License-Identifier: MIT */
/* How much scratch a dispatch needs. Results saturate at UINT64_MAX; nothing wraps. */
#ifndef DRIVER_MODEL_SIZING_H
#define DRIVER_MODEL_SIZING_H

#include "driver/model/policy.h"

enum {
    SCRATCH_PAGE_BYTES = 4096,
    /* Retained scratch may fill the pool up to one part in this many. */
    POOL_SHARE_DIVISOR = 8,
};

struct dispatch_shape {
    uint64_t frame;     /* private bytes per lane, as in the packet */
    uint32_t wave;      /* 32 or 64 */
    uint64_t groups[3]; /* work-groups per axis, each at least 1 */
    uint32_t block[3];  /* work-items per group and axis, each at least 1 */
};

struct scratch_demand {
    uint64_t wave_bytes; /* the frame, rounded up to the granule, for all lanes */
    uint64_t waves_per_group;
    uint64_t waves;          /* in the whole grid */
    uint64_t slots;          /* that this dispatch can occupy */
    uint64_t retained_bytes; /* for every slot of the device, in whole pages */
    uint64_t use_once_bytes; /* for `slots`, in whole pages */
};

/* A one-dimensional dispatch. */
struct dispatch_shape dispatch_shape_linear(uint64_t frame, uint32_t wave, uint64_t groups,
                                            uint32_t block);

struct scratch_demand sizing_demand(const struct scratch_rules *rules,
                                    const struct dispatch_shape *shape);

/* A wave's bytes as the runtime counts them for its maximum: at the GPU's own wave width. */
uint64_t sizing_native_wave_bytes(const struct scratch_rules *rules,
                                  const struct dispatch_shape *shape);

/* Frames are rounded up to a multiple of this. */
uint64_t sizing_frame_step(const struct scratch_rules *rules, uint32_t wave);
/* The fewest work-groups of `block` work-items that have a wave for every slot. */
uint64_t sizing_groups_for_all_slots(const struct gpu_geometry *gpu, uint32_t wave, uint32_t block);
/* The reserve that an otherwise idle GPU gets, or 0. */
uint64_t sizing_usual_reserve(const struct scratch_rules *rules);
/* The reserve that a new queue makes while the driver has that much free, or 0. */
uint64_t sizing_reserve(const struct scratch_rules *rules, uint64_t free_bytes);
/* Whether a block has one of the launch's two full sizes, and not that of a lowered occupancy. */
bool sizing_is_whole(const struct scratch_demand *demand, uint64_t bytes);
/* What the pool and an otherwise idle GPU have left, beside the reserve and `held` bytes. */
uint64_t sizing_room(const struct scratch_rules *rules, uint64_t held);
/* The largest frame that is retained while no other queue holds scratch. 0 if none is. */
uint64_t sizing_largest_primary_frame(const struct scratch_rules *rules, uint32_t wave);
/* The largest frame that is not refused for its size alone. */
uint64_t sizing_largest_frame(const struct scratch_rules *rules, uint32_t wave);

#endif
