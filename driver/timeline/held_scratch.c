/* SPDX-License-Identifier: MIT */
#include "driver/timeline/held_scratch.h"

#include <stdlib.h>

#include "driver/base/memory.h"

void held_scratch_init(struct held_scratch *held, const struct timeline *timeline)
{
    *held = (struct held_scratch){
        .timeline = timeline,
        .queues = memory_zeroed(timeline->queue_count, sizeof *held->queues),
        .agent_bytes = memory_zeroed(timeline->agent_count, sizeof *held->agent_bytes),
    };
}

static uint32_t change(struct held_scratch *held, uint32_t queue, struct held_by_queue after)
{
    const struct held_by_queue before = held->queues[queue];
    const uint32_t agent = held->timeline->queues[queue].agent;
    const uint64_t growth =
        (after.main_bytes + after.alternate_bytes) - (before.main_bytes + before.alternate_bytes);
    held->queues[queue] = after;
    held->agent_bytes[agent] += growth;
    return growth ? agent : TIMELINE_NONE;
}

/* A grant replaces the queue's binding, whether or not the release sends a FREE for that. */
static uint32_t end_operation(struct held_scratch *held, const struct timeline_operation *operation)
{
    const bool is_grant = operation->kind == OPERATION_ALLOC && !operation->failed;
    struct held_by_queue after = held->queues[operation->queue];
    if (operation->alternate) {
        after.alternate_bytes = is_grant ? operation->bytes : 0;
    } else {
        after.main_bytes = is_grant ? operation->bytes : 0;
        after.is_retained = is_grant && !operation->use_once;
    }
    return change(held, operation->queue, after);
}

uint32_t held_scratch_advance(struct held_scratch *held, struct timeline_moment moment)
{
    if (moment.kind == MOMENT_OPERATION_END)
        return end_operation(held, &held->timeline->operations[moment.item]);
    if (moment.kind == MOMENT_QUEUE_DESTROYED)
        return change(held, moment.item, (struct held_by_queue){0});
    return TIMELINE_NONE;
}

void held_scratch_free(struct held_scratch *held)
{
    free(held->queues);
    free(held->agent_bytes);
}
