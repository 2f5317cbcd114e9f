/* SPDX-License-Identifier: MIT */
/*
 * What each queue and GPU holds at one moment of a record. It follows what the runtime reported,
 * not what the model predicted, so that one wrong step gives one finding.
 */
#ifndef DRIVER_JUDGE_HOLDINGS_H
#define DRIVER_JUDGE_HOLDINGS_H

#include <sys/queue.h>

#include "driver/model/allocator.h"
#include "driver/model/pool.h"

struct held_bytes {
    uint64_t least;
    uint64_t most;
    uint64_t bindings;
    uint64_t use_once_bindings;
};

struct limit_range {
    uint64_t low;
    uint64_t high;
};

struct queue_holdings {
    struct gpu_holdings *gpu; /* NULL if the GPU cannot be modelled */
    struct queue_scratch retained;
    uint64_t use_once_bytes; /* granted, and not yet returned */
    uint32_t use_once_dispatch;
    bool use_once_was_reclaimed;
    uint32_t granted_line;   /* of the latest grant */
    unsigned releases_begun; /* reclaims or a destruction, which take effect at an unseen moment */
    bool unknown;            /* an event is missing, so the above cannot be trusted */
    bool is_asking;          /* an ALLOC has started and not ended */
    struct held_bytes counted; /* its part of the GPU's total */
    LIST_ENTRY(queue_holdings) link;
};

struct gpu_holdings {
    struct scratch_rules rules;
    struct pool pool;
    struct held_bytes total;
    struct limit_range limit; /* wider than one value while a change is under way */
    unsigned limit_changes_open;
    bool limit_overlapped; /* the latest change began while another was open */
    uint64_t free_bytes;   /* at the latest reading */
    bool reserve_may_be_used;
    LIST_HEAD(, queue_holdings) queues;
};

void holdings_open_queue(struct queue_holdings *queue, struct gpu_holdings *gpu);
void holdings_close_queue(struct queue_holdings *queue);

void holdings_grant(struct queue_holdings *queue, const struct dispatch_shape *shape,
                    enum scratch_path path, uint64_t bytes);
void holdings_release_main(struct queue_holdings *queue);
void holdings_release_alternate(struct queue_holdings *queue);
/* Until its next event, it may hold anything. */
void holdings_forget(struct queue_holdings *queue);
/* For a queue whose `releases_begun` was changed. */
void holdings_recount(struct queue_holdings *queue);

/* Whether its bindings are just as they are listed. */
bool holdings_are_certain(const struct queue_holdings *queue);
struct held_bytes holdings_of_others(const struct queue_holdings *queue);

#endif
