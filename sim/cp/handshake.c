/* SPDX-License-Identifier: MIT */
/* The firmware is closed. This follows AMD's outline of it in ROCr's amd_aql_queue.cpp. */
#include "sim/cp/handshake.h"

#include <inttypes.h>

#include "common/clock.h"
#include "common/record.h"
#include "sim/cp/guard.h"

enum {
    /* A reclaim can undo a grant before it is used, but hardly this many times in a row. */
    MOST_REQUESTS_FOR_A_PACKET = 16,
    ANSWER_DEADLINE_SECONDS = 30,
};

void handshake_connect(const struct gpu *gpu, amd_queue_t *queue)
{
    if (gpu->reclaims_scratch)
        __atomic_fetch_or(&queue->caps, QUEUE_FIRMWARE_RECLAIMS, __ATOMIC_RELAXED);
}

void handshake_disconnect(const struct handshake *handshake, const struct gpu *gpu,
                          amd_queue_t *queue)
{
    if (!gpu->reclaims_scratch || !(SHARED_LOAD(queue->caps) & QUEUE_HAS_VERSION_2))
        return;
    for (unsigned xcc = 0; xcc < gpu->xccs; xcc++) {
        for (enum binding_kind kind = BINDING_MAIN; kind < BINDING_KIND_COUNT; kind++)
            SHARED_STORE(queue_tail(queue)->last_used[xcc][kind], handshake->last_used[xcc][kind]);
    }
}

static void record_binding(struct packet_id packet, const struct binding *binding,
                           const char *change)
{
    struct fact fact;
    fact_begin(&fact, "binding");
    fact_number(&fact, "address", packet.queue);
    fact_number(&fact, "index", packet.index);
    fact_text(&fact, "which", binding->kind == BINDING_MAIN ? "main" : "alternate");
    fact_text(&fact, "change", change);
    fact_flag(&fact, "use_once", binding->use_once);
    fact_number(&fact, "base", binding->base);
    fact_number(&fact, "waves", binding->waves);
    fact_number(&fact, "wave_bytes", binding->wave_bytes);
    fact_number(&fact, "bytes", binding_bytes(binding));
    record_write(record_from_environment(), &fact);
}

static void forget(struct handshake *handshake, enum binding_kind kind)
{
    if (handshake->known[kind].tmpring_size)
        record_binding(handshake->packet, &handshake->known[kind], "released");
    handshake->known[kind] = (struct binding){0};
}

void handshake_close(struct handshake *handshake)
{
    forget(handshake, BINDING_MAIN);
    forget(handshake, BINDING_ALTERNATE);
}

static void note_grant(struct handshake *handshake, const amd_queue_t *queue,
                       const struct kernel *kernel, const struct binding *granted)
{
    for (enum binding_kind kind = BINDING_MAIN; kind < BINDING_KIND_COUNT; kind++) {
        const struct binding current = binding_read(kernel->gpu, queue, kind);
        if (kind == granted->kind || !binding_same(&current, &handshake->known[kind]))
            forget(handshake, kind);
    }
    handshake->known[granted->kind] = *granted;
    record_binding(handshake->packet, granted, "granted");
    guard_grant(kernel, queue, granted);
}

static bool fits(const amd_queue_t *queue, const struct kernel *kernel,
                 const struct binding *binding)
{
    for (unsigned axis = 0; binding->kind == BINDING_ALTERNATE && axis < AXES; axis++)
        if (kernel->grid_size[axis] > SHARED_LOAD(queue_tail(queue)->alternate_grid_limit[axis]))
            return false;
    return kernel_wave_bytes(kernel) <= binding->offered_wave_bytes;
}

/*
 * Version 1 reclaims by zeroing the lane size and then exchanging the index. Doing the same in the
 * opposite order means that one side always sees the other.
 */
static bool claim_version_1(const struct handshake *handshake, amd_queue_t *queue,
                            const struct kernel *kernel, enum binding_kind kind)
{
    uint64_t *last_user = kind == BINDING_MAIN ? &queue_tail(queue)->use_index
                                               : &queue_tail(queue)->alternate_1.use_index;
    __atomic_exchange_n(last_user, kernel->id.index, __ATOMIC_SEQ_CST);
    const struct binding after = binding_read(kernel->gpu, queue, kind);
    if (fits(queue, kernel, &after))
        return true;
    SHARED_STORE(*last_user, handshake->last_user[kind]);
    return false;
}

/* Version 2 reads the last users and sets the limit while the queue is off the hardware. */
static bool claim_version_2(struct handshake *handshake, amd_queue_t *queue,
                            const struct kernel *kernel, enum binding_kind kind)
{
    const uint64_t *limit = kind == BINDING_MAIN ? &queue_tail(queue)->use_index
                                                 : &queue_tail(queue)->alternate_2.use_index;
    if (kernel->id.index > SHARED_LOAD(*limit))
        return false;
    /*
     * XCCs take up a packet at their own pace. Here all but one are still one user behind. The lead
     * starts with the last, and passes on with each grant.
     */
    const unsigned xccs = kernel->gpu->xccs;
    const unsigned leader = (handshake->grants + xccs - 1 - !handshake->requests) % xccs;
    for (unsigned xcc = 0; xcc < xccs; xcc++)
        handshake->last_used[xcc][kind] =
            xcc == leader ? kernel->id.index : handshake->last_user[kind];
    return true;
}

static bool claim(struct handshake *handshake, amd_queue_t *queue, const struct kernel *kernel,
                  enum binding_kind kind)
{
    if (!kernel->gpu->reclaims_scratch)
        return true;
    if (SHARED_LOAD(queue->caps) & QUEUE_HAS_VERSION_2)
        return claim_version_2(handshake, queue, kernel, kind);
    return claim_version_1(handshake, queue, kernel, kind);
}

/* Fails while the runtime uses the signal to retire its handler, before it destroys the queue. */
static bool signal_runtime(struct handshake *handshake, const struct gpu *gpu,
                           const amd_queue_t *queue, int64_t value)
{
    handshake->signalled_ns = clock_now_ns();
    return gpu_signal_raise(gpu, SHARED_LOAD(queue->queue_inactive_signal.handle), value);
}

static void ask(struct handshake *handshake, amd_queue_t *queue, const struct kernel *kernel)
{
    if (handshake->requests == MOST_REQUESTS_FOR_A_PACKET)
        report_fatal_violation(kernel->id, SYMPTOM_REQUEST_LIVELOCK,
                               "the runtime restarted the queue %u times without the %" PRIu64
                               " bytes a wave that the packet needs",
                               handshake->requests, kernel_wave_bytes(kernel));
    handshake_connect(kernel->gpu, queue);
    const int64_t request = INACTIVE_NEED_SCRATCH | (kernel->lanes == 32 ? INACTIVE_WAVE32 : 0);
    if (signal_runtime(handshake, kernel->gpu, queue, request)) {
        handshake->state = HANDSHAKE_ASKING;
        handshake->requests++;
    }
}

bool handshake_acquire(struct handshake *handshake, amd_queue_t *queue, const struct kernel *kernel,
                       struct binding *binding)
{
    if (!handshake_poll(handshake, kernel->gpu, queue))
        return false;
    handshake->packet = kernel->id;
    for (enum binding_kind kind = BINDING_MAIN; kind < BINDING_KIND_COUNT; kind++) {
        *binding = binding_read(kernel->gpu, queue, kind);
        if (!fits(queue, kernel, binding) || !claim(handshake, queue, kernel, kind))
            continue;
        if (handshake->requests || !binding_same(binding, &handshake->known[kind]))
            note_grant(handshake, queue, kernel, binding);
        handshake->grants += handshake->requests > 0;
        handshake->requests = 0;
        handshake->last_user[kind] = kernel->id.index;
        return true;
    }
    ask(handshake, queue, kernel);
    return false;
}

void handshake_return(struct handshake *handshake, const struct gpu *gpu, amd_queue_t *queue)
{
    if (gpu->settings->fault == FAULT_LEAK_BINDING) {
        __atomic_fetch_and(&queue->queue_properties,
                           ~(uint32_t)AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE, __ATOMIC_RELAXED);
        return;
    }
    handshake->state = HANDSHAKE_RETURN_DUE;
    handshake_poll(handshake, gpu, queue);
}

static bool is_overdue(uint64_t since_ns)
{
    return clock_now_ns() - since_ns > ANSWER_DEADLINE_SECONDS * NS_PER_SECOND;
}

/* A runtime may rightly keep a queue waiting for use-once scratch that another is still using. */
static void check_deadline(struct handshake *handshake, const struct gpu *gpu)
{
    if (!gpu->settings->guards || handshake->silence_reported ||
        !is_overdue(handshake->signalled_ns) || !is_overdue(gpu->use_once_busy_ns))
        return;
    handshake->silence_reported = true;
    report_violation(handshake->packet, SYMPTOM_REQUEST_UNANSWERED,
                     "the runtime has neither restarted nor stopped the queue in %d s",
                     ANSWER_DEADLINE_SECONDS);
}

bool handshake_poll(struct handshake *handshake, const struct gpu *gpu, amd_queue_t *queue)
{
    if (handshake->state == HANDSHAKE_QUIET)
        return true;
    if (handshake->state == HANDSHAKE_RETURN_DUE) {
        if (signal_runtime(handshake, gpu, queue, INACTIVE_RETURN_SCRATCH))
            handshake->state = HANDSHAKE_RETURNING;
        return false;
    }
    /* After a return it is the clearing of the use-once bit that resumes the queue. */
    const bool is_returning = handshake->state == HANDSHAKE_RETURNING;
    const amd_signal_t *signal = gpu_signal(gpu, SHARED_LOAD(queue->queue_inactive_signal.handle));
    if (SHARED_LOAD(signal->value) != INACTIVE_CARRY_ON ||
        (is_returning &&
         SHARED_LOAD(queue->queue_properties) & AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE)) {
        check_deadline(handshake, gpu);
        return false;
    }
    if (is_returning)
        forget(handshake, BINDING_MAIN);
    handshake->state = HANDSHAKE_QUIET;
    return true;
}
