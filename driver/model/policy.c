/* SPDX-License-Identifier: MIT */
#include "driver/model/policy.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/model/arithmetic.h"

enum {
    DEFAULT_BYTES_PER_THREAD = 2048,
    POOL_THREADS_PER_CU = 2048,
    POOL_ALIGNMENT = 65536,
    MAX_QUEUES = 128,
};

static const char *const variable_names[SCRATCH_VARIABLE_COUNT] = {
    [SCRATCH_SINGLE_LIMIT] = "HSA_SCRATCH_SINGLE_LIMIT",
    [SCRATCH_SINGLE_LIMIT_ASYNC] = "HSA_SCRATCH_SINGLE_LIMIT_ASYNC",
    [SCRATCH_ENABLE_ASYNC_RECLAIM] = "HSA_ENABLE_SCRATCH_ASYNC_RECLAIM",
    [SCRATCH_ENABLE_ALT] = "HSA_ENABLE_SCRATCH_ALT",
    [SCRATCH_NO_RECLAIM] = "HSA_NO_SCRATCH_RECLAIM",
    [SCRATCH_NO_THREAD_LIMITER] = "HSA_NO_SCRATCH_THREAD_LIMITER",
    [SCRATCH_MEM] = "HSA_SCRATCH_MEM",
    [SCRATCH_MAX_QUEUES] = "HSA_MAX_QUEUES",
};

const char *scratch_variable_name(enum scratch_variable variable)
{
    return variable_names[variable];
}

bool scratch_settings_set(struct scratch_settings *settings, const char *name, const char *value)
{
    for (size_t i = 0; i < SCRATCH_VARIABLE_COUNT; i++) {
        if (strcmp(name, variable_names[i]) == 0) {
            settings->values[i] = value;
            return true;
        }
    }
    return false;
}

/* The runtime never rejects a number: it reads the leading digits, so "64MiB" is 64. */
static uint64_t read_as_unsigned_long(const char *text)
{
    return text ? strtoull(text, NULL, 10) : 0;
}

/* What glibc's atoi() gives, widened to a size: the low 32 bits, with their sign extended. */
static uint64_t read_as_int(const char *text)
{
    return text ? (uint64_t)(int64_t)(int32_t)strtoll(text, NULL, 10) : 0;
}

/* A switch reacts to one exact string, so "true" and "00" do nothing. */
static bool is_exactly(const char *text, const char *value)
{
    return text && strcmp(text, value) == 0;
}

struct chip_policy {
    uint64_t values[POLICY_KEY_COUNT];
};

static struct chip_policy policy_for_chip(const struct policy *policy, struct gfx_version gfx)
{
    char target[sizeof "gfx4294967295ffffffffffffffff"];
    snprintf(target, sizeof target, "gfx%" PRIu32 "%" PRIx32 "%" PRIx32, gfx.major, gfx.minor,
             gfx.stepping);
    struct chip_policy chip = {0};
    for (size_t i = 0; i < policy->row_count; i++) {
        const struct policy_row *row = &policy->rows[i];
        if (!*row->chips || fnmatch(row->chips, target, FNM_CASEFOLD) == 0)
            chip.values[row->key] = row->value;
    }
    return chip;
}

bool policy_knows_chip(const struct policy *policy, struct gfx_version gfx)
{
    return policy_for_chip(policy, gfx).values[POLICY_KNOWS_CHIP];
}

static uint64_t single_limit(const uint64_t *chip, const char *text)
{
    if (!text)
        return chip[POLICY_SINGLE_LIMIT];
    return chip[POLICY_SINGLE_LIMIT_IS_INT] ? read_as_int(text) : read_as_unsigned_long(text);
}

static uint64_t async_limit(const uint64_t *chip, const struct gpu_geometry *gpu, const char *text)
{
    uint64_t given = read_as_unsigned_long(text);
    if (given)
        return given;
    uint64_t limit = saturating_multiply(chip[POLICY_ASYNC_LIMIT_PER_XCC], gpu->xccs);
    return chip[POLICY_ASYNC_LIMIT_WRAPS] ? (uint32_t)limit : limit;
}

/* This wraps where the runtime's own arithmetic does, so that absurd settings predict rightly. */
static uint64_t pool_size(const struct gpu_geometry *gpu, const struct scratch_settings *settings,
                          uint64_t cap)
{
    uint64_t per_thread = read_as_int(settings->values[SCRATCH_MEM]);
    if (per_thread == 0)
        per_thread = DEFAULT_BYTES_PER_THREAD;
    uint32_t queues = (uint32_t)read_as_int(settings->values[SCRATCH_MAX_QUEUES]);
    if (queues == 0 || queues > MAX_QUEUES)
        queues = MAX_QUEUES;

    uint64_t per_queue = per_thread * POOL_THREADS_PER_CU * gpu->cus;
    uint64_t pool = round_down(per_queue + POOL_ALIGNMENT - 1, POOL_ALIGNMENT) * queues;
    return pool == 0 ? cap : smaller(pool, cap);
}

struct scratch_rules scratch_rules_derive(const struct policy *policy,
                                          const struct gpu_geometry *gpu,
                                          const struct scratch_settings *settings)
{
    static const struct scratch_settings clean;
    if (!settings)
        settings = &clean;
    const char *const *values = settings->values;
    const struct chip_policy of_chip = policy_for_chip(policy, gpu->gfx);
    const uint64_t *chip = of_chip.values;
    struct scratch_rules rules = {
        .gpu = *gpu,
        .events = (enum event_level)chip[POLICY_EVENTS],
        .wave_granule = chip[POLICY_WAVE_GRANULE],
        .has_engine_minimum = chip[POLICY_HAS_ENGINE_MINIMUM],
        .has_stable_ids = chip[POLICY_HAS_STABLE_IDS],
    };

    rules.async_reclaim = chip[POLICY_HAS_ASYNC] &&
                          gpu->firmware >= chip[POLICY_ASYNC_MIN_FIRMWARE] &&
                          !is_exactly(values[SCRATCH_ENABLE_ASYNC_RECLAIM], "0");
    rules.alternate = rules.async_reclaim && chip[POLICY_HAS_ALTERNATE] &&
                      !is_exactly(values[SCRATCH_ENABLE_ALT], "0");
    rules.always_retain = is_exactly(values[SCRATCH_NO_RECLAIM], "1") || !chip[POLICY_HAS_USE_ONCE];
    rules.may_reduce = !rules.always_retain && !is_exactly(values[SCRATCH_NO_THREAD_LIMITER], "1");
    rules.limits_pool_share = !(rules.async_reclaim && chip[POLICY_ASYNC_LIFTS_POOL_SHARE]);

    rules.max_wave_bytes = chip[POLICY_MAX_WAVE_BYTES];
    rules.max_pool_bytes =
        saturating_multiply(chip[POLICY_POOL_BYTES], chip[POLICY_POOL_IS_PER_XCC] ? gpu->xccs : 1);
    rules.pool_bytes = pool_size(gpu, settings, rules.max_pool_bytes);

    /* Releases differ on clamping this, but the pool's share always binds first. */
    const uint64_t limit = single_limit(chip, values[SCRATCH_SINGLE_LIMIT]);
    rules.reserve_bytes = smaller(limit, rules.max_pool_bytes);
    rules.reserve_may_be_larger =
        limit > rules.max_pool_bytes && !chip[POLICY_SINGLE_LIMIT_IS_CLAMPED];
    rules.use_once_limit = rules.async_reclaim
                               ? async_limit(chip, gpu, values[SCRATCH_SINGLE_LIMIT_ASYNC])
                               : rules.reserve_bytes;
    return rules;
}

enum scratch_variable scratch_rules_limit_variable(const struct scratch_rules *rules)
{
    return rules->async_reclaim ? SCRATCH_SINGLE_LIMIT_ASYNC : SCRATCH_SINGLE_LIMIT;
}
