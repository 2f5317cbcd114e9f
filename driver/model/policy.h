/* SPDX-License-Identifier: MIT */
/* What a ROCr release decides by, and what that comes to on one GPU in one environment. */
#ifndef DRIVER_MODEL_POLICY_H
#define DRIVER_MODEL_POLICY_H

#include <stddef.h>

#include "driver/model/geometry.h"

enum scratch_variable {
    SCRATCH_SINGLE_LIMIT,
    SCRATCH_SINGLE_LIMIT_ASYNC,
    SCRATCH_ENABLE_ASYNC_RECLAIM,
    SCRATCH_ENABLE_ALT,
    SCRATCH_NO_RECLAIM,
    SCRATCH_NO_THREAD_LIMITER,
    SCRATCH_MEM,
    SCRATCH_MAX_QUEUES,
    SCRATCH_VARIABLE_COUNT,
};

/* The environment's text, NULL where unset. The strings are borrowed. */
struct scratch_settings {
    const char *values[SCRATCH_VARIABLE_COUNT];
};

/* Such as "HSA_SCRATCH_SINGLE_LIMIT". */
const char *scratch_variable_name(enum scratch_variable variable);
/* Returns false, and changes nothing, if the allocator does not read that variable. */
bool scratch_settings_set(struct scratch_settings *settings, const char *name, const char *value);

enum {
    POLICY_NAME_BYTES = 32,
    POLICY_MAX_ASYNC_FAMILIES = 8,
};

/* Chips gfx<major><minor>x have async reclaim from this firmware on. */
struct async_family {
    uint32_t major;
    uint32_t minor;
    uint32_t min_firmware;
};

/* One file of expected/policy/, whose keys docs/judging.md explains. */
struct policy {
    char name[POLICY_NAME_BYTES]; /* the ROCm release, such as "6.3" */
    bool has_events;
    bool reports_every_free; /* retained bindings too, not only use-once ones */
    uint64_t single_limit;
    bool single_limit_is_int; /* the variable is read as a signed 32-bit number */
    uint64_t pool_bytes;
    bool pool_is_per_xcc;
    uint64_t max_wave_bytes;
    struct async_family async_families[POLICY_MAX_ASYNC_FAMILIES];
    size_t async_family_count;
    uint64_t async_limit_per_xcc;
    bool async_limit_wraps; /* the default is multiplied by the XCC count in 32 bits */
    bool async_lifts_pool_share;
    bool has_alternate;
};

/* A policy worked out for one GPU and one environment. Plain data: copy it freely. */
struct scratch_rules {
    struct gpu_geometry gpu;
    bool async_reclaim;
    bool alternate;
    bool always_retain;     /* HSA_NO_SCRATCH_RECLAIM */
    bool may_reduce;        /* occupancy may be lowered to make a request fit */
    bool limits_pool_share; /* retained scratch may fill an eighth of the pool at most */
    /* A whole-device size above this is use-once. With async reclaim, a program can change it. */
    uint64_t use_once_limit;
    uint64_t reserve_bytes; /* mapped in advance, if memory allows */
    uint64_t pool_bytes;
    uint64_t max_pool_bytes; /* also the largest async limit */
    uint64_t max_wave_bytes;
};

/* `settings` may be NULL, for a clean environment. */
struct scratch_rules scratch_rules_derive(const struct policy *policy,
                                          const struct gpu_geometry *gpu,
                                          const struct scratch_settings *settings);

/* The variable that sets `use_once_limit` under these rules. */
enum scratch_variable scratch_rules_limit_variable(const struct scratch_rules *rules);

#endif
