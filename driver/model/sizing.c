/* SPDX-License-Identifier: MIT */
#include "driver/model/sizing.h"

#include "driver/model/arithmetic.h"

enum {
    NATIVE_WAVE_ALIGNMENT = 1024,
    /* The reserve is only made while this many times its size is free. */
    RESERVE_FREE_FACTOR = 8,
    /* Where engines have a minimum, it is this many lanes or groups. */
    ENGINE_MINIMUM_LANES = 256,
    ENGINE_MINIMUM_GROUPS = 16,
};

struct dispatch_shape dispatch_shape_linear(uint64_t frame, uint32_t wave, uint64_t groups,
                                            uint32_t block)
{
    return (struct dispatch_shape){
        .frame = frame, .wave = wave, .groups = {groups, 1, 1}, .block = {block, 1, 1}};
}

static uint64_t product(uint64_t x, uint64_t y, uint64_t z)
{
    return saturating_multiply(saturating_multiply(x, y), z);
}

/* Groups are dealt out per compute unit, so an engine with a spare one gets more each round. */
static uint64_t groups_on_busiest_engine(const struct scratch_rules *rules, uint64_t groups,
                                         uint64_t lanes_per_group)
{
    const struct gpu_geometry *gpu = &rules->gpu;
    uint64_t spare_cus = gpu->cus % gpu->engines;
    uint64_t extra = spare_cus ? groups / gpu->cus : 0;
    uint64_t busiest = divide_up(groups - extra * spare_cus, gpu->engines) + extra;

    if (!rules->has_engine_minimum)
        return busiest;
    return larger(busiest,
                  smaller(divide_up(ENGINE_MINIMUM_LANES, lanes_per_group), ENGINE_MINIMUM_GROUPS));
}

static uint64_t rounded_frame(const struct scratch_rules *rules, const struct dispatch_shape *shape)
{
    return round_up(shape->frame, sizing_frame_step(rules, shape->wave));
}

struct scratch_demand sizing_demand(const struct scratch_rules *rules,
                                    const struct dispatch_shape *shape)
{
    const struct gpu_geometry *gpu = &rules->gpu;
    uint64_t lanes_per_group = product(shape->block[0], shape->block[1], shape->block[2]);
    uint64_t groups = product(shape->groups[0], shape->groups[1], shape->groups[2]);
    uint64_t device_slots = geometry_slots(gpu);
    struct scratch_demand demand;

    demand.wave_bytes = saturating_multiply(rounded_frame(rules, shape), shape->wave);
    demand.waves_per_group = divide_up(lanes_per_group, shape->wave);
    demand.waves = saturating_multiply(groups, demand.waves_per_group);
    demand.slots = smaller(product(groups_on_busiest_engine(rules, groups, lanes_per_group),
                                   gpu->engines, demand.waves_per_group),
                           device_slots);
    demand.retained_bytes =
        round_up(saturating_multiply(demand.wave_bytes, device_slots), SCRATCH_PAGE_BYTES);
    demand.use_once_bytes =
        round_up(saturating_multiply(demand.wave_bytes, demand.slots), SCRATCH_PAGE_BYTES);
    return demand;
}

uint64_t sizing_native_wave_bytes(const struct scratch_rules *rules,
                                  const struct dispatch_shape *shape)
{
    return round_up(saturating_multiply(rounded_frame(rules, shape), rules->gpu.wave),
                    NATIVE_WAVE_ALIGNMENT);
}

uint64_t sizing_frame_step(const struct scratch_rules *rules, uint32_t wave)
{
    return rules->wave_granule / wave;
}

uint64_t sizing_groups_for_all_slots(const struct gpu_geometry *gpu, uint32_t wave, uint32_t block)
{
    return divide_up(geometry_slots(gpu), divide_up(block, wave));
}

bool sizing_is_whole(const struct scratch_demand *demand, uint64_t bytes)
{
    const uint64_t mapped = round_up(bytes, SCRATCH_PAGE_BYTES);
    return mapped == demand->use_once_bytes || mapped == demand->retained_bytes;
}

uint64_t sizing_reserve(const struct scratch_rules *rules, uint64_t free_bytes)
{
    bool made = rules->reserve_bytes <= rules->pool_bytes &&
                free_bytes > saturating_multiply(rules->reserve_bytes, RESERVE_FREE_FACTOR);
    return made ? rules->reserve_bytes : 0;
}

uint64_t sizing_usual_reserve(const struct scratch_rules *rules)
{
    return sizing_reserve(rules, rules->gpu.vram_bytes);
}

uint64_t sizing_room(const struct scratch_rules *rules, uint64_t held)
{
    uint64_t space = rules->gpu.vram_bytes ? smaller(rules->pool_bytes, rules->gpu.vram_bytes)
                                           : rules->pool_bytes;
    return saturating_subtract(space - sizing_usual_reserve(rules), held);
}

uint64_t sizing_largest_primary_frame(const struct scratch_rules *rules, uint32_t wave)
{
    uint64_t room =
        round_down(larger(sizing_room(rules, 0), sizing_usual_reserve(rules)), SCRATCH_PAGE_BYTES);
    if (!rules->always_retain)
        room = smaller(room, rules->use_once_limit);
    if (!rules->always_retain && rules->limits_pool_share)
        room = smaller(room, rules->pool_bytes / POOL_SHARE_DIVISOR);

    uint64_t frame = room / geometry_slots(&rules->gpu) / wave;
    return smaller(round_down(frame, sizing_frame_step(rules, wave)),
                   sizing_largest_frame(rules, wave));
}

uint64_t sizing_largest_frame(const struct scratch_rules *rules, uint32_t wave)
{
    uint64_t frame = round_down(rules->max_wave_bytes, NATIVE_WAVE_ALIGNMENT) / rules->gpu.wave;
    return round_down(frame, sizing_frame_step(rules, wave));
}
