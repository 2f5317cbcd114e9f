/* SPDX-License-Identifier: MIT */
#include "driver/expected/damage.h"

#include <stdlib.h>
#include <string.h>

#include "common/fault.h"
#include "driver/base/memory.h"
#include "driver/model/arithmetic.h"

static bool is_inside_reclaim(const struct timeline *timeline,
                              const struct timeline_operation *operation)
{
    return operation->parent != TIMELINE_NONE &&
           timeline->operations[operation->parent].kind == OPERATION_RECLAIM;
}

uint32_t damage_released_twice(const struct timeline *timeline)
{
    struct grant {
        bool is_use_once, was_reclaimed, was_returned;
    } *grants = memory_zeroed(timeline->queue_count, sizeof *grants);
    uint32_t line = NO_DAMAGE;
    for (size_t i = 0; line == NO_DAMAGE && i < timeline->operation_count; i++) {
        const struct timeline_operation *operation = &timeline->operations[i];
        struct grant *grant = &grants[operation->queue];
        if (operation->alternate || operation->kind == OPERATION_RECLAIM)
            continue;
        if (operation->kind == OPERATION_ALLOC) {
            *grant = (struct grant){.is_use_once = operation->use_once};
            continue;
        }
        grant->was_reclaimed |= is_inside_reclaim(timeline, operation);
        grant->was_returned |= operation->use_once;
        if (grant->is_use_once && grant->was_reclaimed && grant->was_returned)
            line = operation->start_line ? operation->start_line : operation->end_line;
    }
    free(grants);
    return line;
}

uint32_t damage_reclaim_overlapped(const struct timeline *timeline)
{
    struct last_ends {
        uint32_t of_any, of_reclaim;
    } *ends = memory_zeroed(timeline->queue_count, sizeof *ends);
    uint32_t line = NO_DAMAGE;
    for (size_t i = 0; line == NO_DAMAGE && i < timeline->operation_count; i++) {
        const struct timeline_operation *operation = &timeline->operations[i];
        struct last_ends *last = &ends[operation->queue];
        const bool is_reclaim = operation->kind == OPERATION_RECLAIM;
        if (operation->parent != TIMELINE_NONE || !operation->start_line)
            continue;
        if (operation->start_line < (is_reclaim ? last->of_any : last->of_reclaim))
            line = operation->start_line;
        const uint32_t end = operation->end_line ? operation->end_line : UINT32_MAX;
        last->of_any = (uint32_t)larger(last->of_any, end);
        last->of_reclaim = is_reclaim ? end : last->of_reclaim;
    }
    free(ends);
    return line;
}

uint32_t damage_use_once_bit_undone(const struct timeline *timeline)
{
    uint32_t line = NO_DAMAGE;
    for (size_t i = 0; i < timeline->queue_count; i++) {
        if (timeline->queues[i].bit_undone_line)
            line = (uint32_t)smaller(line, timeline->queues[i].bit_undone_line);
    }
    return line;
}

uint32_t damage_limit_after_destruction(const struct timeline *timeline)
{
    uint64_t line = NO_DAMAGE;
    for (uint32_t agent = 0; agent < timeline->agent_count; agent++) {
        uint64_t destruction = NO_DAMAGE;
        for (size_t i = 0; i < timeline->queue_count; i++) {
            if (timeline->queues[i].agent == agent && timeline->queues[i].destroyed_line)
                destruction = smaller(destruction, timeline->queues[i].destroyed_line);
        }
        for (size_t i = 0; i < timeline->limit_count; i++) {
            const struct timeline_limit *limit = &timeline->limits[i];
            if (limit->agent == agent && !limit->status &&
                (!limit->end_line || limit->end_line > destruction))
                line = smaller(line, larger(limit->start_line, destruction));
        }
    }
    return (uint32_t)line;
}

uint32_t damage_binding_at_zero(const struct timeline *timeline)
{
    uint64_t line = NO_DAMAGE;
    for (size_t i = 0; i < timeline->program_count; i++) {
        const struct timeline_program program = timeline_program(timeline, i);
        if (program.operation != TIMELINE_NONE && program.tmpring_size && !program.base &&
            timeline->operations[program.operation].kind == OPERATION_ALLOC &&
            !timeline->operations[program.operation].failed)
            line = smaller(line, program.line);
    }
    /* The simulator may stop the process before the tap has written its side. */
    for (size_t i = 0; i < timeline->binding_count; i++) {
        const struct timeline_binding *binding = &timeline->bindings[i];
        if (binding->bytes && !binding->base)
            line = smaller(line, binding->line);
    }
    return (uint32_t)line;
}

uint32_t damage_read_index_lags(const struct timeline *timeline)
{
    const char *lag = fault_describe(FAULT_LAG_READ_INDEX)->name;
    return strcmp(timeline->header.inject, lag) == 0 ? 0 : NO_DAMAGE;
}

/* The simulator may stop the process at a binding, before its request has an END. */
static uint32_t start_of_grant(const struct timeline *timeline,
                               const struct timeline_binding *binding)
{
    for (size_t i = 0; i < timeline->operation_count; i++) {
        const struct timeline_operation *operation = &timeline->operations[i];
        if (operation->kind == OPERATION_ALLOC && operation->queue == binding->queue &&
            !operation->end_line)
            return (uint32_t)smaller(operation->start_line, binding->line);
    }
    return binding->line;
}

uint32_t damage_empty_grant(const struct timeline *timeline)
{
    uint64_t line = NO_DAMAGE;
    for (size_t i = 0; i < timeline->operation_count; i++) {
        const struct timeline_operation *operation = &timeline->operations[i];
        if (operation->kind == OPERATION_ALLOC && operation->end_line && !operation->bytes)
            line = smaller(line, operation->start_line);
    }
    for (size_t i = 0; i < timeline->binding_count; i++) {
        const struct timeline_binding *binding = &timeline->bindings[i];
        if (!binding->waves && !binding->wave_bytes && binding->line < line)
            line = start_of_grant(timeline, binding);
    }
    return (uint32_t)line;
}
