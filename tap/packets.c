/* SPDX-License-Identifier: MIT */
#include "tap/packets.h"

#include <errno.h>
#include <sched.h>
#include <unistd.h>

#include "common/clock.h"
#include "tap/collection.h"
#include "tap/kernels.h"
#include "tap/timing.h"

/* How long a ring waits for another thread to finish writing an earlier packet. */
#define EARLIER_PACKET_PATIENCE_NS (250 * NS_PER_MS)

static bool times_dispatches;

static size_t slot_of(const struct queue *queue, uint64_t index)
{
    return index & (queue->shared->hsa_queue.size - 1);
}

static hsa_kernel_dispatch_packet_t *packet_at(const struct queue *queue, uint64_t index)
{
    hsa_kernel_dispatch_packet_t *ring = queue->shared->hsa_queue.base_address;
    return &ring[slot_of(queue, index)];
}

static hsa_packet_type_t type_of(const hsa_kernel_dispatch_packet_t *packet)
{
    /* Pairs with the release by which a producer publishes the header after the body. */
    const uint16_t header = __atomic_load_n(&packet->header, __ATOMIC_ACQUIRE);
    return (header >> HSA_PACKET_HEADER_TYPE) & ((1U << HSA_PACKET_HEADER_WIDTH_TYPE) - 1);
}

static void add_kernel(struct fact *fact, const struct kernel *kernel,
                       const hsa_kernel_dispatch_packet_t *packet)
{
    if (kernel->wave)
        fact_number(fact, "wave", kernel->wave);
    if (kernel->dynamic_stack)
        fact_flag(fact, "dynamic_stack", true);
    if (kernel->has_tag && packet->kernarg_address)
        fact_number(fact, "tag", *(const uint32_t *)packet->kernarg_address);
    fact_text(fact, "kernel", kernel->name);
}

static void record_dispatch(const struct queue *queue, uint64_t index, const struct kernel *kernel,
                            const char *counters)
{
    const hsa_kernel_dispatch_packet_t *packet = packet_at(queue, index);
    const uint64_t grid[] = {packet->grid_size_x, packet->grid_size_y, packet->grid_size_z};
    const uint64_t block[] = {packet->workgroup_size_x, packet->workgroup_size_y,
                              packet->workgroup_size_z};
    const uint32_t submitter = queue->submitters ? queue->submitters[slot_of(queue, index)] : 0;

    struct fact fact;
    fact_begin(&fact, "packet");
    fact_number(&fact, "queue", queue->id);
    fact_number(&fact, "index", index);
    fact_number(&fact, "frame", packet->private_segment_size);
    fact_numbers(&fact, "grid", grid, 3);
    fact_numbers(&fact, "block", block, 3);
    queue_add_progress(queue, &fact);
    if (submitter)
        fact_number(&fact, "thread", submitter);
    if (counters)
        fact_text(&fact, "counters", counters);
    if (kernel)
        add_kernel(&fact, kernel, packet);
    record_write(record_from_environment(), &fact);
}

/* The firmware invalidates only the header, so a consumed dispatch is known by its kernel. */
static void record_packet(const struct queue *queue, uint64_t index)
{
    hsa_kernel_dispatch_packet_t *packet = packet_at(queue, index);
    const hsa_packet_type_t type = type_of(packet);
    if (type != HSA_PACKET_TYPE_KERNEL_DISPATCH && type != HSA_PACKET_TYPE_INVALID)
        return;
    const struct kernel *kernel = kernel_find(packet->kernel_object);
    if (type == HSA_PACKET_TYPE_INVALID && !kernel)
        return;

    const char *counters = collection_counters();
    record_dispatch(queue, index, kernel, counters);
    if (counters && type == HSA_PACKET_TYPE_KERNEL_DISPATCH)
        timing_watch(queue, index, &packet->completion_signal);
}

static bool is_written(const struct queue *queue, uint64_t index)
{
    const bool is_valid = type_of(packet_at(queue, index)) != HSA_PACKET_TYPE_INVALID;
    const uint64_t read_index = queue_read_index(queue);
    /* In a full ring, a valid header belongs to the slot's previous packet. */
    return index < read_index || (is_valid && index - read_index < queue->shared->hsa_queue.size);
}

/*
 * Threads can ring out of order. Normally the late one records what follows its packet too. But by
 * then the firmware may have run those, which is too late to time them.
 */
static bool await_written(const struct queue *queue, uint64_t index)
{
    const uint64_t deadline = times_dispatches ? clock_now_ns() + EARLIER_PACKET_PATIENCE_NS : 0;
    while (!is_written(queue, index)) {
        if (!deadline || clock_now_ns() > deadline)
            return false;
        sched_yield();
    }
    return true;
}

/* `written` is the index of a packet whose body is known to be there. */
static void record_up_to(struct queue *queue, uint64_t written)
{
    const uint64_t reserved = __atomic_load_n(&queue->shared->write_dispatch_id, __ATOMIC_RELAXED);
    const uint64_t count = written < reserved ? written + 1 : reserved;
    pthread_mutex_lock(&queue->packet_lock);
    if (queue->rung_count < count)
        queue->rung_count = count;
    /* Only a program that rings behind the tap's back can have overwritten unrecorded packets. */
    const uint64_t read_index = queue_read_index(queue);
    if (read_index > queue->first_unrecorded + queue->shared->hsa_queue.size)
        queue->first_unrecorded = read_index;

    for (; queue->first_unrecorded < queue->rung_count; queue->first_unrecorded++) {
        if (queue->first_unrecorded != written && !await_written(queue, queue->first_unrecorded))
            break;
        record_packet(queue, queue->first_unrecorded);
    }
    pthread_mutex_unlock(&queue->packet_lock);
}

void packets_record_reached(struct queue *queue, uint64_t index)
{
    if (!queue->intercepted)
        record_up_to(queue, index);
}

static void before_store(hsa_signal_t signal, hsa_signal_value_t value)
{
    const int saved_errno = errno;
    struct queue *queue = queue_find_by_doorbell(signal);
    if (queue)
        record_up_to(queue, (uint64_t)value);
    else
        timing_before_access(signal);
    errno = saved_errno;
}

static void store_relaxed(hsa_signal_t signal, hsa_signal_value_t value)
{
    before_store(signal, value);
    next.hsa_signal_store_relaxed(signal, value);
}

static void store_screlease(hsa_signal_t signal, hsa_signal_value_t value)
{
    before_store(signal, value);
    next.hsa_signal_store_screlease(signal, value);
}

/*
 * A thread that is slow to ring holds up the record, but not the firmware. A program reads this
 * index before it reuses a slot, which is the last chance to record what the slot held.
 */
static uint64_t record_consumed(const hsa_queue_t *handle, uint64_t read_index)
{
    struct queue *queue = queue_find(handle);
    if (queue && read_index)
        packets_record_reached(queue, read_index - 1);
    return read_index;
}

static uint64_t load_read_index_scacquire(const hsa_queue_t *handle)
{
    return record_consumed(handle, next.hsa_queue_load_read_index_scacquire(handle));
}

static uint64_t load_read_index_relaxed(const hsa_queue_t *handle)
{
    return record_consumed(handle, next.hsa_queue_load_read_index_relaxed(handle));
}

/* Notes who reserved the slots, since the thread that records a packet may be another one. */
static uint64_t note_submitter(const hsa_queue_t *handle, uint64_t first, uint64_t count)
{
    struct queue *queue = queue_find(handle);
    if (!queue || !queue->submitters)
        return first;
    const uint32_t thread = (uint32_t)gettid();
    for (uint64_t i = 0; i < count && i < handle->size; i++)
        queue->submitters[slot_of(queue, first + i)] = thread;
    return first;
}

static uint64_t reserve_scacq_screl(const hsa_queue_t *handle, uint64_t count)
{
    return note_submitter(handle, next.hsa_queue_add_write_index_scacq_screl(handle, count), count);
}

static uint64_t reserve_scacquire(const hsa_queue_t *handle, uint64_t count)
{
    return note_submitter(handle, next.hsa_queue_add_write_index_scacquire(handle, count), count);
}

static uint64_t reserve_relaxed(const hsa_queue_t *handle, uint64_t count)
{
    return note_submitter(handle, next.hsa_queue_add_write_index_relaxed(handle, count), count);
}

static uint64_t reserve_screlease(const hsa_queue_t *handle, uint64_t count)
{
    return note_submitter(handle, next.hsa_queue_add_write_index_screlease(handle, count), count);
}

void packets_wrap(struct api *wrappers, bool with_dispatch_times)
{
    times_dispatches = with_dispatch_times;
    wrappers->hsa_signal_store_relaxed = store_relaxed;
    wrappers->hsa_signal_store_screlease = store_screlease;
    /* With times, a ring waits for earlier packets instead. Reading an index must never wait. */
    if (!with_dispatch_times) {
        wrappers->hsa_queue_load_read_index_scacquire = load_read_index_scacquire;
        wrappers->hsa_queue_load_read_index_relaxed = load_read_index_relaxed;
        return;
    }
    wrappers->hsa_queue_add_write_index_scacq_screl = reserve_scacq_screl;
    wrappers->hsa_queue_add_write_index_scacquire = reserve_scacquire;
    wrappers->hsa_queue_add_write_index_relaxed = reserve_relaxed;
    wrappers->hsa_queue_add_write_index_screlease = reserve_screlease;
}
