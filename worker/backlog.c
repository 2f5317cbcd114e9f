/* SPDX-License-Identifier: MIT */
#include "worker/backlog.h"

#include "common/size.h"
#include "worker/facts.h"

#define BATCH_BYTES (64 * MIB)

enum {
    MIN_BATCH_LAUNCHES = 4,
    MAX_BATCH_LAUNCHES = 512,
};

void backlog_init(struct backlog *backlog)
{
    pthread_mutex_init(&backlog->lock, NULL);
}

bool backlog_add(struct backlog *backlog, struct launch *launch)
{
    pthread_mutex_lock(&backlog->lock);
    struct batch *batch = &backlog->open;
    *(batch->last ? &batch->last->next : &batch->first) = launch;
    batch->last = launch;
    batch->count++;
    batch->bytes += launch->reports->capacity;
    const bool is_full =
        batch->count >= (batch->bytes >= BATCH_BYTES ? MIN_BATCH_LAUNCHES : MAX_BATCH_LAUNCHES);
    pthread_mutex_unlock(&backlog->lock);
    return is_full;
}

struct launch *backlog_close_batch(struct backlog *backlog, hipStream_t stream)
{
    /* Under the lock, so that every launch of the batch was submitted before its event. */
    pthread_mutex_lock(&backlog->lock);
    const struct batch earlier = backlog->closed;
    backlog->closed = backlog->open;
    backlog->open = (struct batch){0};
    REQUIRE_HIP(hipEventCreateWithFlags, &backlog->closed.end, HIP_EVENT_WITHOUT_TIMING);
    REQUIRE_HIP(hipEventRecord, backlog->closed.end, stream);
    pthread_mutex_unlock(&backlog->lock);

    if (earlier.end) {
        REQUIRE_HIP(hipEventSynchronize, earlier.end);
        REQUIRE_HIP(hipEventDestroy, earlier.end);
    }
    return earlier.first;
}

struct launch *backlog_take_all(struct backlog *backlog)
{
    pthread_mutex_lock(&backlog->lock);
    const struct batch closed = backlog->closed, open = backlog->open;
    backlog->closed = backlog->open = (struct batch){0};
    pthread_mutex_unlock(&backlog->lock);

    if (closed.end)
        REQUIRE_HIP(hipEventDestroy, closed.end);
    if (!closed.last)
        return open.first;
    closed.last->next = open.first;
    return closed.first;
}
