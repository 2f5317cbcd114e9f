/* SPDX-License-Identifier: MIT */
#include "driver/model/geometry.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "driver/model/arithmetic.h"

enum {
    MAX_CUS = 1 << 16,
    MAX_SLOTS_PER_CU = 1 << 10,
};

static uint32_t hex_digit_value(char digit)
{
    return (uint32_t)strtoul((char[]){digit, '\0'}, NULL, 16);
}

bool gfx_version_parse(const char *target, struct gfx_version *gfx)
{
    if (strncasecmp(target, "gfx", strlen("gfx")) != 0)
        return false;
    const char *digits = target + strlen("gfx");
    size_t length = strcspn(digits, ":");
    if (length < 3 || length > 4 || strspn(digits, "0123456789abcdefABCDEF") != length)
        return false;

    uint32_t major = 0;
    for (size_t i = 0; i < length - 2; i++) {
        if (!isdigit((unsigned char)digits[i]))
            return false;
        major = major * 10 + hex_digit_value(digits[i]);
    }
    *gfx = (struct gfx_version){major, hex_digit_value(digits[length - 2]),
                                hex_digit_value(digits[length - 1])};
    return true;
}

struct gfx_version gfx_version_from_number(uint32_t number)
{
    return (struct gfx_version){number / 10000, number / 100 % 100, number % 100};
}

bool gfx_has_both_waves(struct gfx_version gfx)
{
    return gfx.major == 10 || gfx.major == 11 || (gfx.major == 12 && gfx.minor < 5);
}

bool geometry_has_wave(const struct gpu_geometry *gpu, uint64_t wave)
{
    return wave == gpu->wave || gfx_has_both_waves(gpu->gfx);
}

struct gpu_geometry geometry_of_profile(const struct profile *profile)
{
    return (struct gpu_geometry){
        .gfx = gfx_version_from_number((uint32_t)profile->gfx_target_version),
        .cus = profile_cus(profile),
        .engines = profile_engines(profile),
        .xccs = (uint32_t)profile->num_xcc,
        .slots_per_cu = (uint32_t)profile->max_slots_scratch_cu,
        .waves_per_cu = (uint32_t)(profile->max_waves_per_simd * profile->simd_per_cu),
        .wave = (uint32_t)profile->wave_front_size,
        .firmware = (uint32_t)(profile->fw_version & GEOMETRY_FIRMWARE_MASK),
        .vram_bytes = profile->vram_bytes,
    };
}

bool geometry_check(const struct gpu_geometry *gpu, struct error *error)
{
    if (gpu->cus == 0 || gpu->cus > MAX_CUS)
        return error_set(error, "%u compute units is outside 1 to %d", gpu->cus, MAX_CUS);
    if (gpu->engines == 0 || gpu->engines > gpu->cus)
        return error_set(error, "%u compute units cannot form %u shader engines", gpu->cus,
                         gpu->engines);
    if (gpu->xccs == 0 || gpu->xccs > gpu->engines)
        return error_set(error, "%u shader engines cannot form %u XCCs", gpu->engines, gpu->xccs);
    if (gpu->slots_per_cu == 0 || gpu->slots_per_cu > MAX_SLOTS_PER_CU)
        return error_set(error, "%u scratch slots per compute unit is outside 1 to %d",
                         gpu->slots_per_cu, MAX_SLOTS_PER_CU);
    if (gpu->wave != 32 && gpu->wave != 64)
        return error_set(error, "a wave has 32 or 64 lanes, not %u", gpu->wave);
    return true;
}

uint64_t geometry_slots(const struct gpu_geometry *gpu)
{
    return gpu->engines ? round_up(gpu->cus, gpu->engines) * gpu->slots_per_cu : 0;
}
