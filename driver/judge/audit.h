/* SPDX-License-Identifier: MIT */
/* The walk through a record in order: audit.c drives it, and audit_events.c takes the events. */
#ifndef DRIVER_JUDGE_AUDIT_H
#define DRIVER_JUDGE_AUDIT_H

#include "driver/judge/request.h"
#include "driver/timeline/held_scratch.h"

struct audit_queue {
    struct queue_holdings holdings;
    uint32_t latest_dispatch;
    bool was_refused;

    struct held_bytes others_at_start; /* of its latest ALLOC */
};

struct audit_gpu {
    struct gpu_holdings holdings;
    bool modelled;
    struct limit_range limit_in_request; /* every value since the latest ALLOC started */
};

struct audit {
    struct trial *trial;
    struct audit_gpu *gpus;     /* by agent */
    struct audit_queue *queues; /* by queue */
    struct held_scratch held;
    size_t next_reading; /* of memory */
    uint32_t latest_result_line;
    /* Queues that are being created with a private size hold scratch before anything shows it. */
    unsigned seekers;
    uint32_t latest_seeking_line;
};

void audit_operation_start(struct audit *audit, uint32_t operation);
void audit_operation_end(struct audit *audit, uint32_t operation);
void audit_turn(struct audit *audit, uint32_t dispatch);
void audit_queue_destroyed(struct audit *audit, uint32_t queue);
/* When the queue's process has settled. */
void audit_check_returned(struct audit *audit, struct queue_holdings *queue);

/* The circumstances of a dispatch's request as they are now. False if it cannot be modelled. */
bool audit_describe_request(const struct audit *audit, uint32_t dispatch, struct request *request);

#endif
