/* SPDX-License-Identifier: MIT */
/* The scratch that each queue and GPU holds, followed through a timeline's moments in order. */
#ifndef DRIVER_TIMELINE_HELD_SCRATCH_H
#define DRIVER_TIMELINE_HELD_SCRATCH_H

#include "driver/timeline/timeline.h"

struct held_by_queue {
    uint64_t main_bytes, alternate_bytes;
    bool is_retained; /* main is, as opposed to use-once */
};

struct held_scratch {
    const struct timeline *timeline;
    struct held_by_queue *queues;
    uint64_t *agent_bytes;
};

void held_scratch_init(struct held_scratch *held, const struct timeline *timeline);
/* Returns the agent whose total the moment changed, or TIMELINE_NONE. */
uint32_t held_scratch_advance(struct held_scratch *held, struct timeline_moment moment);
void held_scratch_free(struct held_scratch *held);

#endif
