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
    POLICY_CHIPS_BYTES = 24,
};

/* What a file of expected/policy/ can set. docs/judging.md explains its keys. */
enum policy_key {
    POLICY_KNOWS_CHIP,
    POLICY_EVENTS,
    POLICY_SINGLE_LIMIT,
    POLICY_SINGLE_LIMIT_IS_INT,     /* the variable is read as a signed 32-bit number */
    POLICY_SINGLE_LIMIT_IS_CLAMPED, /* to the largest pool */
    POLICY_HAS_STABLE_IDS,
    POLICY_POOL_BYTES,
    POLICY_POOL_IS_PER_XCC,
    POLICY_MAX_WAVE_BYTES,
    POLICY_WAVE_GRANULE,
    POLICY_HAS_ENGINE_MINIMUM,
    POLICY_HAS_USE_ONCE,
    POLICY_HAS_ASYNC,
    POLICY_ASYNC_MIN_FIRMWARE,
    POLICY_ASYNC_LIMIT_PER_XCC,
    POLICY_ASYNC_LIMIT_WRAPS, /* the default is multiplied by the XCC count in 32 bits */
    POLICY_ASYNC_LIFTS_POOL_SHARE,
    POLICY_HAS_ALTERNATE,
    POLICY_KEY_COUNT,
};

enum event_level {
    EVENTS_NONE,
    EVENTS_USE_ONCE_FREES,
    EVENTS_ALL_FREES, /* of retained bindings too */
};

struct policy_row {
    char chips[POLICY_CHIPS_BYTES]; /* a pattern of targets; empty for all */
    enum policy_key key;
    uint64_t value;
};

/* A key's value on a chip is that of the last row for both, or 0. */
struct policy {
    char name[POLICY_NAME_BYTES]; /* the ROCm release, such as "6.3" */
    struct policy_row *rows;
    size_t row_count;
};

/* Whether the release's ROCr and HIP can use this chip at all. */
bool policy_knows_chip(const struct policy *policy, struct gfx_version gfx);

/* A policy worked out for one GPU and one environment. Plain data: copy it freely. */
struct scratch_rules {
    struct gpu_geometry gpu;
    enum event_level events;
    uint64_t wave_granule;   /* a wave's scratch is a multiple of this many bytes */
    bool has_engine_minimum; /* one engine is fed several groups before the next gets any */
    bool has_stable_ids;     /* both events of a request name the same packet */
    bool async_reclaim;
    bool alternate;
    bool always_retain;     /* HSA_NO_SCRATCH_RECLAIM */
    bool may_reduce;        /* occupancy may be lowered to make a request fit */
    bool limits_pool_share; /* retained scratch may fill an eighth of the pool at most */
    /* A whole-device size above this is use-once. With async reclaim, a program can change it. */
    uint64_t use_once_limit;
    uint64_t reserve_bytes;     /* mapped in advance, if memory allows */
    bool reserve_may_be_larger; /* than the largest pool, so that memory never allows */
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
