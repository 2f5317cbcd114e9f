/* SPDX-License-Identifier: MIT */
/*
 * A stream's launches that are submitted and not yet checked. They go in batches, so that the host
 * checks one while the GPU runs the next, and memory stays flat. Any thread may call any of this.
 */
#ifndef WORKER_BACKLOG_H
#define WORKER_BACKLOG_H

#include <pthread.h>

#include "worker/launch.h"

struct batch {
    struct launch *first, *last;
    size_t count;
    size_t bytes;   /* of reports */
    hipEvent_t end; /* once it is closed */
};

struct backlog {
    pthread_mutex_t lock;
    struct batch closed, open;
};

void backlog_init(struct backlog *backlog);
/* Returns whether the open batch is full. */
bool backlog_add(struct backlog *backlog, struct launch *launch);
/* Closes the open batch, waits for the one before, and returns its launches, oldest first. */
struct launch *backlog_close_batch(struct backlog *backlog, hipStream_t stream);
/* Oldest first, and without waiting. */
struct launch *backlog_take_all(struct backlog *backlog);

#endif
