/* SPDX-License-Identifier: MIT */
/*
 * What the judge can be sure of about a ledger. Releases take effect at an unseen moment, events
 * can be missing, and a binding can occupy more of the pool than its size. It follows what the
 * runtime reported, not what the model predicted, so that one wrong step gives one finding.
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
    const struct queue_scratch *booked;
    uint32_t use_once_dispatch;
    uint32_t granted_line;   /* of the latest grant */
    unsigned releases_begun; /* reclaims or a destruction, which take effect at an unseen moment */
    bool unknown;            /* an event is missing, so the ledger cannot be trusted */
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
    uint32_t limit_line;   /* where the latest change ended */
    bool limit_overlapped; /* the latest change began while another was open */
    uint64_t free_bytes;   /* at the latest reading */
    bool reserve_may_be_used;
    LIST_HEAD(, queue_holdings) queues;
};

void holdings_open_queue(struct queue_holdings *queue, struct gpu_holdings *gpu,
                         const struct queue_scratch *booked);

/* These come just before the ledger books the same change. */
void holdings_grant(struct queue_holdings *queue, enum scratch_path path, uint64_t bytes);
void holdings_release(struct queue_holdings *queue, bool alternate);
void holdings_close_queue(struct queue_holdings *queue);

/* Until its next event, it may hold anything. */
void holdings_forget(struct queue_holdings *queue);
/* For a queue whose account or `releases_begun` has changed. */
void holdings_recount(struct queue_holdings *queue);

/* Whether its bindings are just as they are listed. */
bool holdings_are_certain(const struct queue_holdings *queue);
struct held_bytes holdings_of_others(const struct queue_holdings *queue);

#endif
