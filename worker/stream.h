/* SPDX-License-Identifier: MIT */
/* Named streams and the launches in flight on them. Any thread may call any of this. */
#ifndef WORKER_STREAM_H
#define WORKER_STREAM_H

#include <pthread.h>

#include "worker/backlog.h"

/* The default stream cannot capture a graph, so this one does. A case cannot spell its name. */
#define CAPTURE_STREAM "(capture)"

struct stream {
    char name[PLAN_NAME_BYTES];
    /* Held for reading while the stream is in use, and for writing to create or destroy it. */
    pthread_rwlock_t life;
    bool exists;
    hipStream_t handle;      /* NULL for the default stream */
    struct bare_queue *bare; /* instead of a handle */
    const struct gpu *gpu;
    /* A stream's launches run one at a time, so they can share this. */
    struct buffer *hold;

    struct backlog backlog;

    struct stream *next;
};

/* For a create-stream step. A stream of that name is destroyed first. */
void stream_create(const struct plan_step *step, const struct gpu *gpu);
/* Does not wait first, but checks its launches afterwards. Those of a bare queue may not end. */
void stream_destroy(const char *name);
/* Once all threads have ended: ROCr expects a program to leave no queue of its own. */
void streams_destroy_bare(void);

/* Creates it on the GPU under test if need be, and selects its GPU. */
struct stream *stream_acquire(const char *name);
void stream_release(struct stream *stream);

/* For a launch with steps it returns its keeper, for the caller to drop, and does not wait. */
struct keeper *stream_launch(const char *name, const struct plan_step *step);
/* These wait, check the results and settle. */
void stream_sync(const char *name);
void streams_sync_all(void);

#endif
