/* SPDX-License-Identifier: MIT */
#include "tap/queues.h"

#include <errno.h>
#include <hsa/amd_hsa_signal.h>
#include <stdlib.h>

#include "tap/agents.h"

/* Guards the list and each queue's `users`. With no users, `shared` may be unmapped. */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
/* Newest first, so that a reused address finds the new queue. */
static struct queue *newest;
static uint32_t last_id;
static atomic_uint limit_changes_begun, limit_changes_ended;
static bool times_dispatches;

static struct queue *find_locked(const hsa_queue_t *handle)
{
    struct queue *queue = newest;
    while (queue && (const hsa_queue_t *)queue->shared != handle)
        queue = queue->older;
    return queue;
}

struct queue *queue_find(const hsa_queue_t *handle)
{
    pthread_rwlock_rdlock(&lock);
    struct queue *queue = find_locked(handle);
    pthread_rwlock_unlock(&lock);
    return queue;
}

struct queue *queue_find_by_doorbell(hsa_signal_t doorbell)
{
    pthread_rwlock_rdlock(&lock);
    struct queue *queue = newest;
    while (queue && !(queue->users && queue->doorbell.handle == doorbell.handle))
        queue = queue->older;
    pthread_rwlock_unlock(&lock);
    return queue;
}

uint32_t queue_id(const hsa_queue_t *handle)
{
    pthread_rwlock_rdlock(&lock);
    const struct queue *queue = find_locked(handle);
    const uint32_t id = queue ? queue->id : 0;
    pthread_rwlock_unlock(&lock);
    return id;
}

uint64_t queue_read_index(const struct queue *queue)
{
    /* Pairs with the firmware's release, which comes after it has invalidated the packet. */
    return __atomic_load_n(&queue->shared->read_dispatch_id, __ATOMIC_ACQUIRE);
}

void queue_add_progress(const struct queue *queue, struct fact *fact)
{
    if (!queue->intercepted)
        fact_number(fact, "read_index", queue_read_index(queue));
}

bool queue_has_use_once_scratch(const struct queue *queue)
{
    /* Pairs with ROCr's release, by which it resumes the queue after a use-once return. */
    return __atomic_load_n(&queue->shared->queue_properties, __ATOMIC_ACQUIRE) &
           AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE;
}

bool queues_use_once_pending(void)
{
    bool pending = false;
    pthread_rwlock_rdlock(&lock);
    for (const struct queue *queue = newest; queue && !pending; queue = queue->older)
        pending = queue->users && !atomic_load(&queue->failed) && queue_has_use_once_scratch(queue);
    pthread_rwlock_unlock(&lock);
    return pending;
}

static void begin_queue_fact(struct fact *fact, const char *kind, const struct queue *queue)
{
    fact_begin(fact, kind);
    fact_number(fact, "queue", queue->id);
}

void queues_record_progress(void)
{
    pthread_rwlock_rdlock(&lock);
    for (const struct queue *queue = newest; queue; queue = queue->older) {
        if (!queue->users || queue->intercepted)
            continue;
        struct fact fact;
        begin_queue_fact(&fact, "queue-progress", queue);
        queue_add_progress(queue, &fact);
        record_write(record_from_environment(), &fact);
    }
    pthread_rwlock_unlock(&lock);
}

static void report_error(hsa_status_t status, hsa_queue_t *source, void *context)
{
    struct queue *queue = context;
    const int saved_errno = errno;
    const char *message = "";
    next.hsa_status_string(status, &message);

    struct fact fact;
    begin_queue_fact(&fact, "queue-error", queue);
    fact_number(&fact, "status", status);
    fact_text(&fact, "message", message);
    agent_add_free_bytes(queue->agent, &fact);
    queue_add_progress(queue, &fact);
    record_write(record_from_environment(), &fact);
    atomic_store(&queue->failed, true);
    errno = saved_errno;
    queue->on_error(status, source, queue->error_context);
}

static bool is_hardware_doorbell(hsa_signal_t doorbell)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a signal's handle is its address */
    return ((const amd_signal_t *)doorbell.handle)->kind != AMD_SIGNAL_KIND_USER;
}

static void add_locked(struct queue *queue, hsa_queue_t *handle)
{
    queue->shared = (amd_queue_t *)handle;
    queue->doorbell = handle->doorbell_signal;
    queue->id = ++last_id;
    queue->intercepted = !is_hardware_doorbell(handle->doorbell_signal);
    queue->users = 1;
    queue->first_unrecorded = queue->shared->write_dispatch_id;
    pthread_mutex_init(&queue->packet_lock, NULL);
    if (times_dispatches)
        queue->submitters = calloc(handle->size, sizeof *queue->submitters);
    queue->older = newest;
    newest = queue;

    struct fact fact;
    begin_queue_fact(&fact, "queue-created", queue);
    fact_number(&fact, "agent", agent_ordinal(queue->agent));
    fact_number(&fact, "address", (uintptr_t)handle);
    fact_number(&fact, "frame", queue->frame);
    fact_flag(&fact, "cooperative", handle->type == HSA_QUEUE_TYPE_COOPERATIVE);
    fact_flag(&fact, "intercepted", queue->intercepted);
    if (queue->limit_was_changing)
        fact_flag(&fact, "limit_was_changing", true);
    record_write(record_from_environment(), &fact);
}

/* Returns false if it is a queue that is in use already. */
static bool add(struct queue *queue, hsa_queue_t *handle)
{
    const int saved_errno = errno;
    pthread_rwlock_wrlock(&lock);
    struct queue *known = find_locked(handle);
    const bool is_new = !known || !known->users;
    if (is_new)
        add_locked(queue, handle);
    else
        known->users++;
    pthread_rwlock_unlock(&lock);
    if (is_new && times_dispatches)
        next.hsa_amd_profiling_set_profiler_enabled(handle, 1);
    errno = saved_errno;
    return is_new;
}

void queues_limit_change_begins(void)
{
    limit_changes_begun++;
}

void queues_limit_change_ended(void)
{
    limit_changes_ended++;
}

static hsa_status_t queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                                 queue_error_callback on_error, void *error_context,
                                 uint32_t private_bytes, uint32_t group_bytes, hsa_queue_t **handle)
{
    struct queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    queue->agent = agent;
    queue->frame = private_bytes == UINT32_MAX ? 0 : private_bytes;
    queue->on_error = on_error;
    queue->error_context = error_context;

    const unsigned ended_before = limit_changes_ended;
    /* No callback selects ROCr's own handler, which the tap has no way to call. */
    const hsa_status_t status =
        next.hsa_queue_create(agent, size, type, on_error ? report_error : NULL,
                              on_error ? queue : error_context, private_bytes, group_bytes, handle);
    queue->limit_was_changing = limit_changes_begun != ended_before;
    if (status != HSA_STATUS_SUCCESS || !add(queue, *handle))
        free(queue);
    return status;
}

static void discard(struct queue *queue)
{
    pthread_rwlock_wrlock(&lock);
    struct queue **link = &newest;
    while (*link != queue)
        link = &(*link)->older;
    *link = queue->older;
    pthread_rwlock_unlock(&lock);
    pthread_mutex_destroy(&queue->packet_lock);
    free(queue->submitters);
    free(queue);
}

static hsa_status_t queue_destroy(hsa_queue_t *handle)
{
    pthread_rwlock_wrlock(&lock);
    struct queue *queue = find_locked(handle);
    const bool is_last_user = queue && queue->users == 1;
    if (queue && queue->users)
        queue->users--;
    pthread_rwlock_unlock(&lock);
    if (!is_last_user)
        return next.hsa_queue_destroy(handle);

    struct fact fact;
    begin_queue_fact(&fact, "queue-destroyed", queue);
    fact_text(&fact, "edge", "start");
    queue_add_progress(queue, &fact);
    record_write(record_from_environment(), &fact);
    /* The queue stays listed meanwhile, because destroying it can send its last events. */
    const hsa_status_t status = next.hsa_queue_destroy(handle);
    begin_queue_fact(&fact, "queue-destroyed", queue);
    fact_text(&fact, "edge", "end");
    record_write(record_from_environment(), &fact);
    discard(queue);
    return status;
}

void queues_wrap(struct api *wrappers, bool with_dispatch_times)
{
    times_dispatches = with_dispatch_times;
    wrappers->hsa_queue_create = queue_create;
    wrappers->hsa_queue_destroy = queue_destroy;
}

void queues_forget(void)
{
    pthread_rwlock_wrlock(&lock);
    for (struct queue *queue = newest; queue; queue = queue->older)
        queue->users = 0;
    pthread_rwlock_unlock(&lock);
}
