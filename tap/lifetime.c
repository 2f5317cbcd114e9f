/* SPDX-License-Identifier: MIT */
#include "tap/lifetime.h"

#include <errno.h>
#include <stdlib.h>

#include "tap/agents.h"
#include "tap/packets.h"
#include "tap/pools.h"
#include "tap/programs.h"
#include "tap/queues.h"
#include "tap/residence.h"

static atomic_uint limit_changes_begun, limit_changes_ended;

/* The queue that the calling thread is destroying. */
static _Thread_local struct destruction {
    const hsa_queue_t *handle;
    const void *ring;
    uint64_t residence;
    bool freed_on_gpu;
} destruction;

/* A queue between the call that asks for it and the runtime's answer. */
struct creation {
    struct queue *queue;
    unsigned limit_changes_ended;
};

void lifetime_limit_change_begins(void)
{
    limit_changes_begun++;
}

void lifetime_limit_change_ended(void)
{
    limit_changes_ended++;
}

static bool is_still_on_gpu(void)
{
    return destruction.residence && residence_of(destruction.ring) == destruction.residence;
}

void lifetime_note_free(const hsa_queue_t *handle)
{
    destruction.freed_on_gpu |= handle == destruction.handle && is_still_on_gpu();
}

static void report_error(hsa_status_t status, hsa_queue_t *source, void *context)
{
    struct queue *queue = context;
    const int saved_errno = errno;
    const char *message = "";
    next.hsa_status_string(status, &message);

    struct fact fact;
    queue_begin_fact(queue, &fact, "queue-error");
    fact_number(&fact, "status", status);
    fact_text(&fact, "message", message);
    agent_add_free_bytes(queue->origin.agent, &fact, "free_bytes");
    queue_add_progress(queue, &fact);
    if (residence_of(queue->shared->hsa_queue.base_address))
        fact_flag(&fact, "on_gpu", true);
    record_write(record_from_environment(), &fact);
    atomic_store(&queue->failed, true);
    errno = saved_errno;
    queue->origin.on_error(status, source, queue->origin.error_context);
}

/* Puts the tap's error callback in place of the program's. Returns false if memory ran out. */
static bool creation_begin(struct creation *creation, struct queue_origin origin,
                           queue_error_callback *on_error, void **error_context)
{
    struct queue *queue = calloc(1, sizeof *queue);
    *creation = (struct creation){.queue = queue, .limit_changes_ended = limit_changes_ended};
    if (!queue)
        return false;
    pools_forget_available();
    queue->origin = origin;
    queue->origin.frame = origin.frame == UINT32_MAX ? 0 : origin.frame;
    queue->origin.on_error = *on_error;
    queue->origin.error_context = *error_context;
    /* No callback selects ROCr's own handler, which the tap has no way to call. */
    if (*on_error) {
        *on_error = report_error;
        *error_context = queue;
    }
    return true;
}

/* `handle` is NULL if the runtime made none. */
static void creation_end(const struct creation *creation, const hsa_queue_t *handle)
{
    struct queue *queue = creation->queue;
    queue->origin.limit_was_changing = limit_changes_begun != creation->limit_changes_ended;
    if (!handle) {
        free(queue);
        return;
    }
    queue_add(queue, handle);
    programs_record_initial(queue_find_by_doorbell(handle->doorbell_signal));
}

static hsa_status_t create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                           queue_error_callback on_error, void *error_context, uint32_t frame,
                           uint32_t group_bytes, hsa_queue_t **handle)
{
    const struct queue_origin origin = {.call = "hsa_queue_create", .agent = agent, .frame = frame};
    struct creation creation;
    if (!creation_begin(&creation, origin, &on_error, &error_context))
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    const hsa_status_t status = next.hsa_queue_create(agent, size, type, on_error, error_context,
                                                      frame, group_bytes, handle);
    creation_end(&creation, status == HSA_STATUS_SUCCESS ? *handle : NULL);
    return status;
}

/* The hardware queue behind a counted one lives until shut-down, so a release needs no wrapper. */
static hsa_status_t acquire_counted(hsa_agent_t agent, hsa_queue_type_t type, int priority,
                                    queue_error_callback on_error, void *error_context,
                                    uint64_t flags, hsa_queue_t **handle)
{
    const struct queue_origin origin = {.call = "hsa_amd_counted_queue_acquire", .agent = agent};
    struct creation creation;
    if (!creation_begin(&creation, origin, &on_error, &error_context))
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    const hsa_status_t status = next.hsa_amd_counted_queue_acquire(agent, type, priority, on_error,
                                                                   error_context, flags, handle);
    creation_end(&creation, status == HSA_STATUS_SUCCESS ? *handle : NULL);
    return status;
}

static hsa_status_t create_described(hsa_agent_t agent, struct queue_descriptor *descriptor)
{
    if (descriptor->engine != QUEUE_ENGINE_COMPUTE)
        return next.hsa_amd_queue_create(agent, descriptor, 1);

    const struct queue_origin origin = {
        .call = "hsa_amd_queue_create",
        .agent = agent,
        .frame = descriptor->frame,
        .has_device_ring = descriptor->flags & QUEUE_FLAG_DEVICE_RING,
    };
    struct queue_descriptor copy = *descriptor;
    copy.queue = descriptor->queue = NULL;
    struct creation creation;
    if (!creation_begin(&creation, origin, &copy.on_error, &copy.error_context))
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    const hsa_status_t status = next.hsa_amd_queue_create(agent, &copy, 1);
    descriptor->queue = copy.queue;
    creation_end(&creation, copy.queue);
    return status;
}

/* As the runtime does, this tries every descriptor and returns the first error. */
static hsa_status_t create_batch(hsa_agent_t agent, struct queue_descriptor *descriptors,
                                 uint32_t count)
{
    /* Another version may have another layout. Its queues are met at their doorbells. */
    if (!descriptors || !count || descriptors->version != QUEUE_DESCRIPTOR_VERSION)
        return next.hsa_amd_queue_create(agent, descriptors, count);
    hsa_status_t first_error = HSA_STATUS_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        const hsa_status_t status = create_described(agent, &descriptors[i]);
        if (first_error == HSA_STATUS_SUCCESS)
            first_error = status;
    }
    return first_error;
}

static hsa_status_t destroy(hsa_queue_t *handle)
{
    struct queue *queue = queue_drop_user(handle);
    if (!queue)
        return next.hsa_queue_destroy(handle);

    packets_record_unrung(queue);
    struct fact fact;
    queue_begin_fact(queue, &fact, "queue-destroyed");
    fact_text(&fact, "edge", "start");
    queue_add_progress(queue, &fact);
    record_write(record_from_environment(), &fact);
    const void *ring = handle->base_address;
    /* The runtime keeps its cooperative queue for the next user. */
    const bool is_kept = handle->type == HSA_QUEUE_TYPE_COOPERATIVE || queue->intercepted;
    destruction = (struct destruction){handle, ring, .residence = is_kept ? 0 : residence_of(ring)};
    /* The queue stays listed meanwhile, because destroying it can send its last events. */
    const hsa_status_t status = next.hsa_queue_destroy(handle);
    queue_begin_fact(queue, &fact, "queue-destroyed");
    fact_text(&fact, "edge", "end");
    if (destruction.freed_on_gpu)
        fact_flag(&fact, "freed_on_gpu", true);
    if (status == HSA_STATUS_SUCCESS && is_still_on_gpu())
        fact_flag(&fact, "on_gpu", true);
    destruction = (struct destruction){0};
    record_write(record_from_environment(), &fact);
    queue_discard(queue);
    return status;
}

static void record_progress(struct queue *queue, void *unused)
{
    (void)unused;
    if (queue->intercepted)
        return;
    packets_record_unrung(queue);
    struct fact fact;
    queue_begin_fact(queue, &fact, "queue-progress");
    queue_add_progress(queue, &fact);
    record_write(record_from_environment(), &fact);
}

void lifetime_record_progress(void)
{
    queues_visit(record_progress, NULL);
}

void lifetime_wrap(struct api *wrappers)
{
    wrappers->hsa_queue_create = create;
    wrappers->hsa_amd_counted_queue_acquire = acquire_counted;
    wrappers->hsa_amd_queue_create = create_batch;
    wrappers->hsa_queue_destroy = destroy;
}
