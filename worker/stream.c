/* SPDX-License-Identifier: MIT */
#include "worker/stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "driver/base/memory.h"
#include "driver/model/arithmetic.h"
#include "worker/facts.h"
#include "worker/settle.h"
#include "worker/wait.h"

enum {
    CU_MASK_WORD_BITS = 32,
};

/* The list only grows, at its head, and an entry outlives its HIP stream. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct stream *streams;

static struct stream *entry_for(const char *name)
{
    pthread_mutex_lock(&list_lock);
    struct stream *stream = streams;
    while (stream && strcmp(stream->name, name) != 0)
        stream = stream->next;
    if (!stream) {
        stream = memory_zeroed(1, sizeof *stream);
        snprintf(stream->name, sizeof stream->name, "%s", name);
        pthread_rwlock_init(&stream->life, NULL);
        backlog_init(&stream->backlog);
        stream->next = streams;
        streams = stream;
    }
    pthread_mutex_unlock(&list_lock);
    return stream;
}

static void create_masked(hipStream_t *handle, const struct gpu *gpu, uint32_t cus)
{
    uint64_t bits = divide_up(cus, isa_cus_per_mask_bit(gpu->agent->isa));
    uint32_t word_count = (uint32_t)divide_up(bits, CU_MASK_WORD_BITS);
    uint32_t *mask = memory_zeroed(word_count, sizeof *mask);
    for (uint32_t bit = 0; bit < bits; bit++)
        mask[bit / CU_MASK_WORD_BITS] |= 1U << bit % CU_MASK_WORD_BITS;
    REQUIRE_HIP(hipExtStreamCreateWithCUMask, handle, word_count, mask);
    free(mask);
}

static void mark_created(struct stream *stream, const struct gpu *gpu)
{
    stream->gpu = gpu;
    stream->exists = true;
    stream->hold = buffer_take(gpu, BUFFER_IN_DEVICE, sizeof(struct hold_state));
}

static void create(struct stream *stream, const struct gpu *gpu, uint32_t cus)
{
    gpu_select(gpu);
    facts_activity_start(ACTIVITY_QUEUE_CREATION);
    if (cus)
        create_masked(&stream->handle, gpu, cus);
    else if (strcmp(stream->name, PLAN_DEFAULT_STREAM) != 0)
        REQUIRE_HIP(hipStreamCreateWithFlags, &stream->handle, HIP_STREAM_NON_BLOCKING);
    facts_activity_end(ACTIVITY_QUEUE_CREATION);
    mark_created(stream, gpu);
    /* Not waited for: the stream may share its queue with a kernel that is being held. */
    REQUIRE_HIP(hipMemsetAsync, stream->hold->device, 0, sizeof(struct hold_state), stream->handle);
}

static void create_bare(struct stream *stream, const struct gpu *gpu, uint32_t private_bytes)
{
    gpu_select(gpu);
    stream->bare = bare_queue_create(gpu, private_bytes);
    mark_created(stream, gpu);
    REQUIRE_HSA(hsa_amd_memory_fill, stream->hold->device, 0,
                sizeof(struct hold_state) / sizeof(uint32_t));
}

static void check_completed(const struct stream *stream, struct launch *launches)
{
    uint64_t completed_ns = clock_now_ns();
    while (launches) {
        struct launch *launch = launches;
        launches = launch->next;
        if (stream->bare && !bare_queue_has_completed(stream->bare, launch->place))
            launch_abandon(launch);
        else
            launch_check(launch, stream->handle, completed_ns);
        launch_destroy(launch);
    }
}

static void destroy_in_hip(const struct stream *stream)
{
    /* The stream cannot be asked afterwards whether its work is done, but an event can. */
    hipEvent_t done;
    REQUIRE_HIP(hipEventCreateWithFlags, &done, 0);
    facts_activity_start(ACTIVITY_STREAM_DESTRUCTION);
    REQUIRE_HIP(hipEventRecord, done, stream->handle);
    if (stream->handle)
        REQUIRE_HIP(hipStreamDestroy, stream->handle);
    REQUIRE_HIP(hipEventSynchronize, done);
    facts_activity_end(ACTIVITY_STREAM_DESTRUCTION);
    REQUIRE_HIP(hipEventDestroy, done);
}

static void destroy(struct stream *stream)
{
    gpu_select(stream->gpu);
    if (stream->bare)
        bare_queue_destroy(stream->bare);
    else
        destroy_in_hip(stream);
    stream->exists = false;
    stream->handle = NULL;
    check_completed(stream, backlog_take_all(&stream->backlog));
    if (stream->bare)
        bare_queue_free(stream->bare);
    stream->bare = NULL;
    buffer_give_back(stream->hold);
    settle();
}

void stream_create(const struct plan_step *step, const struct gpu *gpu)
{
    struct stream *stream = entry_for(step->stream);
    pthread_rwlock_wrlock(&stream->life);
    if (stream->exists)
        destroy(stream);
    if (step->bytes == PLAN_UNSET)
        create(stream, gpu, (uint32_t)step->cus);
    else
        create_bare(stream, gpu, (uint32_t)step->bytes);
    pthread_rwlock_unlock(&stream->life);
}

void stream_destroy(const char *name)
{
    struct stream *stream = entry_for(name);
    pthread_rwlock_wrlock(&stream->life);
    if (stream->exists)
        destroy(stream);
    pthread_rwlock_unlock(&stream->life);
}

struct stream *stream_acquire(const char *name)
{
    struct stream *stream = entry_for(name);
    pthread_rwlock_rdlock(&stream->life);
    while (!stream->exists) {
        pthread_rwlock_unlock(&stream->life);
        pthread_rwlock_wrlock(&stream->life);
        if (!stream->exists)
            create(stream, gpu_under_test(), 0);
        pthread_rwlock_unlock(&stream->life);
        pthread_rwlock_rdlock(&stream->life);
    }
    gpu_select(stream->gpu);
    return stream;
}

void stream_release(struct stream *stream)
{
    pthread_rwlock_unlock(&stream->life);
}

/* A launch becomes pending only once it is submitted, so the wait covers all that are taken. */
static void sync_entry(struct stream *stream)
{
    pthread_rwlock_rdlock(&stream->life);
    if (stream->exists) {
        struct launch *launches = backlog_take_all(&stream->backlog);
        gpu_select(stream->gpu);
        if (stream->bare)
            bare_queue_wait(stream->bare);
        else
            REQUIRE_HIP(hipStreamSynchronize, stream->handle);
        check_completed(stream, launches);
    }
    pthread_rwlock_unlock(&stream->life);
    settle();
}

/* HIP ends the process if a kernel is refused. On a bare queue its steps would wait for ever. */
static bool comes_to_hold(const struct stream *stream, struct keeper *keeper)
{
    while (stream->bare && !keeper_is_held(keeper)) {
        if (bare_queue_has_stopped(stream->bare)) {
            facts_state_missed("the queue stopped before the kernel was held");
            keeper_end_steps(keeper);
            return false;
        }
        sleep_ns(POLL_INTERVAL_NS);
    }
    return true;
}

struct keeper *stream_launch(const char *name, const struct plan_step *step)
{
    struct stream *stream = stream_acquire(name);
    struct launch *launch = launch_create(step, stream->gpu, stream->hold->device, stream->bare);
    launch_summarise(launch);
    launch_announce(launch, name);
    if (stream->bare)
        launch_submit_packet(launch, stream->bare);
    else
        launch_submit(launch, stream->handle);
    if (step->launch.wait == LAUNCH_WAIT_STARTED)
        keeper_await_arrival(launch->keeper);
    const bool runs_steps = step->step_count && comes_to_hold(stream, launch->keeper);
    struct keeper *keeper = runs_steps ? keeper_share(launch->keeper) : NULL;
    /* A kernel that is held for its steps cannot be waited for, and streams share queues. */
    const bool is_full = backlog_add(&stream->backlog, launch) && !keepers_hold_for_steps();
    const bool waits = step->launch.wait == LAUNCH_WAIT_DONE || (is_full && stream->bare);
    if (is_full && !waits)
        check_completed(stream, backlog_close_batch(&stream->backlog, stream->handle));
    stream_release(stream);

    if (!keeper && waits)
        sync_entry(stream);
    return keeper;
}

void stream_sync(const char *name)
{
    sync_entry(entry_for(name));
}

void streams_sync_all(void)
{
    pthread_mutex_lock(&list_lock);
    struct stream *newest = streams;
    pthread_mutex_unlock(&list_lock);
    /* Nothing runs on the capture stream, and a wait would spoil another thread's capture. */
    for (struct stream *stream = newest; stream; stream = stream->next)
        if (strcmp(stream->name, CAPTURE_STREAM) != 0)
            sync_entry(stream);
}

void streams_destroy_bare(void)
{
    for (struct stream *stream = streams; stream; stream = stream->next)
        if (stream->bare)
            stream_destroy(stream->name);
}
