/* SPDX-License-Identifier: MIT */
#include "worker/bare_queue.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "worker/facts.h"
#include "worker/settle.h"
#include "worker/wait.h"

/* The barrier bit makes packets complete in order, and each takes one off the signal. */
#define FIRST_SIGNAL_VALUE (INT64_C(1) << 62)
#define HEADER                                                                                     \
    (HSA_PACKET_TYPE_KERNEL_DISPATCH << HSA_PACKET_HEADER_TYPE | 1 << HSA_PACKET_HEADER_BARRIER |  \
     HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |                           \
     HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)

struct bare_queue {
    hsa_queue_t *handle;
    hsa_signal_t completion;
    pthread_mutex_t submit_lock;
    _Atomic uint64_t submitted;
    atomic_bool has_stopped;
};

/* The tap has recorded the error. */
static void note_stop(hsa_status_t status, hsa_queue_t *source, void *context)
{
    (void)status;
    (void)source;
    ((struct bare_queue *)context)->has_stopped = true;
}

/* HIP only makes queues for several producers. Either type will do under `submit_lock`. */
static hsa_queue_type32_t next_type(void)
{
    static atomic_uint created;
    return created++ % 2 ? HSA_QUEUE_TYPE_SINGLE : HSA_QUEUE_TYPE_MULTI;
}

struct bare_queue *bare_queue_create(const struct gpu *gpu, uint32_t private_bytes)
{
    struct bare_queue *queue = memory_zeroed(1, sizeof *queue);
    const hsa_agent_t agent = gpu->agent->handle;
    uint32_t packets;
    pthread_mutex_init(&queue->submit_lock, NULL);
    REQUIRE_HSA(hsa_signal_create, FIRST_SIGNAL_VALUE, 0, NULL, &queue->completion);
    REQUIRE_HSA(hsa_agent_get_info, agent, HSA_AGENT_INFO_QUEUE_MIN_SIZE, &packets);
    facts_activity_start(ACTIVITY_QUEUE_CREATION);
    if (private_bytes)
        facts_activity_start(ACTIVITY_INITIAL_SCRATCH);
    const hsa_status_t status = hsa.hsa_queue_create(agent, packets, next_type(), note_stop, queue,
                                                     private_bytes, UINT32_MAX, &queue->handle);
    /* A failure ends the worker, so this is the last chance to see what it left behind. */
    if (status != HSA_STATUS_SUCCESS)
        settle_take_census();
    require_hsa("hsa_queue_create", status);
    if (private_bytes)
        facts_activity_end(ACTIVITY_INITIAL_SCRATCH);
    facts_activity_end(ACTIVITY_QUEUE_CREATION);
    return queue;
}

void bare_queue_destroy(struct bare_queue *queue)
{
    REQUIRE_HSA(hsa_queue_destroy, queue->handle);
    queue->handle = NULL;
}

uint64_t bare_queue_submit(struct bare_queue *queue, hsa_kernel_dispatch_packet_t packet)
{
    hsa_queue_t *handle = queue->handle;
    pthread_mutex_lock(&queue->submit_lock);
    const uint64_t index = queue->submitted++;
    while (!queue->has_stopped &&
           index - hsa.hsa_queue_load_read_index_scacquire(handle) >= handle->size)
        sleep_ns(POLL_INTERVAL_NS);
    if (!queue->has_stopped) {
        hsa_kernel_dispatch_packet_t *slot =
            (hsa_kernel_dispatch_packet_t *)handle->base_address + index % handle->size;
        packet.completion_signal = queue->completion;
        hsa.hsa_queue_add_write_index_relaxed(handle, 1);
        memcpy((char *)slot + sizeof packet.header, (char *)&packet + sizeof packet.header,
               sizeof packet - sizeof packet.header);
        /* The firmware takes the packet as soon as it has a header. */
        __atomic_store_n(&slot->header, HEADER, __ATOMIC_RELEASE);
        hsa.hsa_signal_store_screlease(handle->doorbell_signal, (hsa_signal_value_t)index);
    }
    pthread_mutex_unlock(&queue->submit_lock);
    return index;
}

bool bare_queue_has_stopped(const struct bare_queue *queue)
{
    return queue->has_stopped;
}

bool bare_queue_has_completed(const struct bare_queue *queue, uint64_t place)
{
    return (uint64_t)(FIRST_SIGNAL_VALUE - hsa.hsa_signal_load_scacquire(queue->completion)) >
           place;
}

/* A queue that neither completes nor stops is a hang, which the case's deadline ends. */
void bare_queue_wait(struct bare_queue *queue)
{
    const uint64_t submitted = queue->submitted;
    while (submitted && !queue->has_stopped && !bare_queue_has_completed(queue, submitted - 1))
        sleep_ns(POLL_INTERVAL_NS);
}

void bare_queue_free(struct bare_queue *queue)
{
    REQUIRE_HSA(hsa_signal_destroy, queue->completion);
    pthread_mutex_destroy(&queue->submit_lock);
    free(queue);
}
