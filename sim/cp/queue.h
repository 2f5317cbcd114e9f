/* SPDX-License-Identifier: MIT */
/* What AQL and SDMA queues have in common. Each kind keeps this as its first member. */
#ifndef SIM_CP_QUEUE_H
#define SIM_CP_QUEUE_H

#include "sim/cp/slots.h"

struct queue;

struct queue_operations {
    /* Does a little of the queue's work, without blocking. False if there was none to do. */
    bool (*step)(struct queue *queue);
    /* It is taken off the hardware. NULL if the runtime sees nothing of that. */
    void (*disconnect)(struct queue *queue);
    void (*destroy)(struct queue *queue);
};

struct queue {
    const struct queue_operations *operations;
    struct queue *next;
    struct queue *const *all; /* the first of the process's queues */
    unsigned id;
    struct gpu *gpu;
    struct kfd_ioctl_create_queue_args setup;
    uint64_t *doorbell;
    struct cu_mask mask;
    bool cooperative;
    bool awaits_scratch;
    bool suspended; /* by the runtime */
    bool halted;    /* for good, by a fault */
};

static inline void queue_set_suspended(struct queue *queue, bool suspended)
{
    if (suspended && queue->operations->disconnect)
        queue->operations->disconnect(queue);
    queue->suspended = suspended;
}

/* Each takes the common members filled in, and returns a queue that has a copy of them. */
struct queue *aql_queue_create(const struct queue *common);
struct queue *sdma_queue_create(const struct queue *common);

#endif
