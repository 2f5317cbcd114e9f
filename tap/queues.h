/* SPDX-License-Identifier: MIT */
/* The live queues that can dispatch kernels. */
#ifndef TAP_QUEUES_H
#define TAP_QUEUES_H

#include <hsa/amd_hsa_queue.h>
#include <pthread.h>
#include <stdatomic.h>

#include "common/record.h"
#include "tap/api.h"

/* How a queue was asked for. */
struct queue_origin {
    const char *call; /* NULL: the tap did not see it made, and may not see it destroyed */
    hsa_agent_t agent;
    uint32_t frame; /* the private size that it was created with, or 0 */
    bool has_device_ring;
    bool limit_was_changing; /* while the runtime created it */
    queue_error_callback on_error;
    void *error_context;
};

struct queue {
    struct queue *older;
    struct queue_origin origin;
    amd_queue_t *shared; /* with the runtime and the firmware */
    hsa_signal_t doorbell;
    uint64_t hsa_id;
    uint32_t id;
    /* It is another tool's proxy: its indexes and scratch fields are not the hardware queue's. */
    bool intercepted;
    bool is_timed;
    unsigned users; /* cooperative and counted queues are handed out more than once */
    atomic_bool failed;
    uint64_t first_unrequested; /* one past the packet that last asked for scratch */

    pthread_mutex_t packet_lock; /* guards the next five */
    uint64_t first_unrecorded;
    uint64_t written_count; /* packets that are rung, or that the firmware has reached */
    uint64_t first_unrung;  /* those before it were rung through ROCr, or reported as missed */
    bool was_rung;
    bool last_was_extended;
    uint32_t *submitters; /* per slot, the thread that reserved it; NULL unless it is timed */
};

void queues_begin(bool with_dispatch_times);
/* At shut-down, which takes with it the queues that the program has not destroyed. */
void queues_forget(void);

/* Takes over a zeroed queue that has its origin, and frees it if the handle's is listed already. */
void queue_add(struct queue *queue, const hsa_queue_t *handle);
/* Gives the queue if that was its last user. It stays listed until queue_discard(). */
struct queue *queue_drop_user(const hsa_queue_t *handle);
void queue_discard(struct queue *queue);

/* Both give NULL for a queue that is gone or unknown. The first never reads through its pointer. */
struct queue *queue_find(const hsa_queue_t *handle);
struct queue *queue_find_by_doorbell(hsa_signal_t doorbell);
/* For any signal that is alive: the queue whose doorbell it is, which is added if it is new. */
struct queue *queue_meet(hsa_signal_t signal);
/* 0 if unknown. Unlike queue_find(), safe while another thread destroys the queue. */
uint32_t queue_id(const hsa_queue_t *handle);
/* None is destroyed meanwhile. */
void queues_visit(void (*visit)(struct queue *queue, void *context), void *context);

void queue_begin_fact(const struct queue *queue, struct fact *fact, const char *kind);
uint64_t queue_read_index(const struct queue *queue);
/* Adds `read_index`, which shows how far the firmware has come. */
void queue_add_progress(const struct queue *queue, struct fact *fact);
bool queue_has_use_once_scratch(const struct queue *queue);
bool queues_use_once_pending(void);
/* The newest has age 0. NULL past the oldest. */
void *queues_handle_at(size_t age);
/* Rises whenever a queue comes or goes. */
uint64_t queues_change_count(void);

#endif
