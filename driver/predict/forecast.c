/* SPDX-License-Identifier: MIT */
#include "driver/predict/forecast.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/model/arithmetic.h"

enum {
    /* The runtime sees only the low bits of the driver's firmware version. */
    FIRMWARE_MASK = 0x3ff,
};

static struct gpu_geometry geometry_of(const struct profile *profile)
{
    return (struct gpu_geometry){
        .gfx = gfx_version_from_number((uint32_t)profile->gfx_target_version),
        .cus = profile_cus(profile),
        .engines = profile_engines(profile),
        .xccs = (uint32_t)profile->num_xcc,
        .slots_per_cu = (uint32_t)profile->max_slots_scratch_cu,
        .waves_per_cu = (uint32_t)(profile->max_waves_per_simd * profile->simd_per_cu),
        .wave = (uint32_t)profile->wave_front_size,
        .firmware = (uint32_t)(profile->fw_version & FIRMWARE_MASK),
        .vram_bytes = profile->vram_bytes,
    };
}

static struct dispatch_shape shape_of(const struct forecast_question *question,
                                      const struct gpu_geometry *gpu,
                                      const struct code_kernel *kernel)
{
    const uint32_t *block = question->block;
    uint32_t wave = kernel->wave ? kernel->wave : gpu->wave;
    uint64_t frame =
        kernel->dynamic_stack ? larger(kernel->frame, question->stack_bytes) : kernel->frame;
    struct dispatch_shape shape = dispatch_shape_linear(
        frame, wave, sizing_groups_for_all_slots(gpu, wave, block[0] * block[1] * block[2]), 0);
    memcpy(shape.block, block, sizeof shape.block);
    if (question->groups[0])
        memcpy(shape.groups, question->groups, sizeof shape.groups);
    return shape;
}

bool forecast_add(struct forecast *forecast, const char *gpu_name, const struct profile *profile,
                  const struct code_kernel *kernel, struct error *error)
{
    const struct forecast_question *question = &forecast->question;
    struct gpu_geometry gpu = geometry_of(profile);
    if (!geometry_check(&gpu, error))
        return error_prefix(error, "%s: ", gpu_name);
    if (kernel->wave && kernel->wave < gpu.wave)
        return error_set(error, "%s has no wave%u", gpu_name, kernel->wave);

    struct scratch_rules rules = scratch_rules_derive(question->policy, &gpu, &question->settings);
    struct dispatch_shape shape = shape_of(question, &gpu, kernel);
    *ARRAY_APPEND(forecast->launches, forecast->count) = (struct forecast_launch){
        .gpu = text_copy(gpu_name),
        .target = profile_target(profile),
        .symbol = text_copy(kernel->symbol),
        .dynamic_stack = kernel->dynamic_stack,
        .shape = shape,
        .prediction = allocator_predict_first(&rules, &shape),
        .largest_primary_frame = sizing_largest_primary_frame(&rules, shape.wave),
        .largest_frame = sizing_largest_frame(&rules, shape.wave),
    };
    return true;
}

void forecast_free(struct forecast *forecast)
{
    for (size_t i = 0; i < forecast->count; i++) {
        free(forecast->launches[i].gpu);
        free(forecast->launches[i].symbol);
    }
    free(forecast->launches);
    forecast->launches = NULL;
    forecast->count = 0;
}
