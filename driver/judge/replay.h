/* SPDX-License-Identifier: MIT */
/* The walk through a record in order: replay.c drives it, and replay_events.c takes the events. */
#ifndef DRIVER_JUDGE_REPLAY_H
#define DRIVER_JUDGE_REPLAY_H

#include "driver/judge/request.h"

struct replay_queue {
    struct queue_holdings holdings;
    uint32_t latest_dispatch;
    /* Dispatches whose turn has not come, since the first of them has yet to get its scratch. */
    uint32_t first_waiting;
    bool was_refused;

    struct held_bytes others_at_start; /* of its latest ALLOC */
};

struct replay_gpu {
    struct gpu_holdings holdings;
    bool modelled;
    struct limit_range limit_in_request; /* every value since the latest ALLOC started */
};

struct replay {
    struct trial *trial;
    struct replay_gpu *gpus;     /* by agent */
    struct replay_queue *queues; /* by queue */
    uint32_t *next_dispatch;     /* by dispatch: the one after it in its queue, once submitted */
    size_t next_reading;         /* of memory */
    uint32_t latest_result_line;
};

void replay_operation_start(struct replay *replay, uint32_t operation);
void replay_operation_end(struct replay *replay, uint32_t operation);
void replay_dispatch(struct replay *replay, uint32_t dispatch);
void replay_queue_destroyed(struct replay *replay, uint32_t queue);
/* When the queue's process has settled. */
void replay_check_returned(struct replay *replay, struct queue_holdings *queue);

/* The circumstances of a dispatch's request as they are now. False if it cannot be modelled. */
bool replay_describe_request(const struct replay *replay, uint32_t dispatch,
                             struct request *request);

#endif
