/* SPDX-License-Identifier: MIT */
/* The live queues: their creation, errors and end. */
#ifndef TAP_QUEUES_H
#define TAP_QUEUES_H

#include <hsa/amd_hsa_queue.h>
#include <pthread.h>
#include <stdatomic.h>

#include "common/record.h"
#include "tap/api.h"

typedef void (*queue_error_callback)(hsa_status_t status, hsa_queue_t *source, void *context);

struct queue {
    struct queue *older;
    amd_queue_t *shared; /* with the runtime and the firmware */
    hsa_signal_t doorbell;
    hsa_agent_t agent;
    uint32_t id;
    uint32_t frame; /* the private size that it was created with, or 0 */
    /* It is another tool's proxy: its indexes and scratch fields are not the hardware queue's. */
    bool intercepted;
    bool limit_was_changing; /* while the runtime created it */
    unsigned users;          /* every request for a cooperative queue gets the same one */
    atomic_bool failed;
    queue_error_callback on_error;
    void *error_context;

    pthread_mutex_t packet_lock; /* guards the next two */
    uint64_t first_unrecorded;
    uint64_t rung_count;
    uint32_t *submitters; /* per slot, the thread that reserved it; NULL unless asked for */
};

void queues_wrap(struct api *wrappers, bool with_dispatch_times);
/* At shut-down, which takes with it the queues that the program has not destroyed. */
void queues_forget(void);

/* Called around each change of an async limit. */
void queues_limit_change_begins(void);
void queues_limit_change_ended(void);

/* Both give NULL for a queue that is gone, or that was not made through the tap. */
struct queue *queue_find(const hsa_queue_t *handle);
struct queue *queue_find_by_doorbell(hsa_signal_t doorbell);
/* 0 if unknown. Unlike queue_find(), safe while another thread destroys the queue. */
uint32_t queue_id(const hsa_queue_t *handle);

uint64_t queue_read_index(const struct queue *queue);
/* Adds `read_index`, which shows how far the firmware has come. */
void queue_add_progress(const struct queue *queue, struct fact *fact);
bool queue_has_use_once_scratch(const struct queue *queue);

bool queues_use_once_pending(void);
/* Writes a `queue-progress` fact for each. */
void queues_record_progress(void);

#endif
