/* SPDX-License-Identifier: MIT */
/* Books a timeline's moments, in order, in a ledger for each GPU. */
#ifndef DRIVER_TIMELINE_HELD_SCRATCH_H
#define DRIVER_TIMELINE_HELD_SCRATCH_H

#include "driver/model/ledger.h"
#include "driver/timeline/timeline.h"

struct held_scratch {
    const struct timeline *timeline;
    struct ledger *agents;
    struct queue_scratch *queues;
    uint64_t booked_ns; /* the time of the latest moment that was booked */
};

void held_scratch_init(struct held_scratch *held, const struct timeline *timeline);
/* Returns the agent whose total the moment changed, or TIMELINE_NONE. */
uint32_t held_scratch_advance(struct held_scratch *held, struct timeline_moment moment);
void held_scratch_free(struct held_scratch *held);

#endif
