/* SPDX-License-Identifier: MIT */
/* The shape of a GPU, as far as scratch sizing depends on it. */
#ifndef DRIVER_MODEL_GEOMETRY_H
#define DRIVER_MODEL_GEOMETRY_H

#include <stdint.h>

#include "common/error.h"
#include "common/profile.h"

enum {
    /* The runtime sees only the low bits of the driver's firmware version. */
    GEOMETRY_FIRMWARE_MASK = 0x3ff
};

/* gfx90a is {9, 0, 10}. */
struct gfx_version {
    uint32_t major;
    uint32_t minor;
    uint32_t stepping;
};

struct gpu_geometry {
    struct gfx_version gfx;
    uint32_t cus;     /* active compute units, over all XCCs */
    uint32_t engines; /* shader engines, over all XCCs */
    uint32_t xccs;
    uint32_t slots_per_cu; /* scratch slots */
    uint32_t waves_per_cu; /* resident waves */
    uint32_t wave;         /* native wave width */
    uint32_t firmware;     /* command processor version, as the runtime sees it */
    uint64_t vram_bytes;
};

/* Reads "gfx90a" or "gfx1100". Features after a colon are ignored. */
bool gfx_version_parse(const char *target, struct gfx_version *gfx);
/* From the topology's gfx_target_version, such as 90010. */
struct gfx_version gfx_version_from_number(uint32_t number);

/* gfx10 to gfx12.0 have wave32 and wave64. Those before and after have their native width alone. */
bool gfx_has_both_waves(struct gfx_version gfx);
bool geometry_has_wave(const struct gpu_geometry *gpu, uint64_t wave);

struct gpu_geometry geometry_of_profile(const struct profile *profile);

/* The rest of the model may only be given a geometry that passes. */
bool geometry_check(const struct gpu_geometry *gpu, struct error *error);

/*
 * Waves that a retained allocation has room for, or 0 if the engines are unknown. Unevenly
 * harvested ones are rounded up.
 */
uint64_t geometry_slots(const struct gpu_geometry *gpu);

#endif
