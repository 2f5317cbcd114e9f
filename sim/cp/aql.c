/* SPDX-License-Identifier: MIT */
/* A compute queue: takes its packets one at a time, each to its end. */
#include <inttypes.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/record.h"
#include "sim/cp/barrier.h"
#include "sim/cp/dispatch.h"
#include "sim/cp/guard.h"
#include "sim/cp/handshake.h"
#include "sim/cp/queue.h"

#define DOORBELL_NOT_RUNG UINT64_MAX
/*
 * A card sees every store to a doorbell, but polling misses one that a slower thread overwrites
 * with a lower index. So a valid packet that has waited this long is taken to have been rung.
 */
#define MISSED_DOORBELL_NS (500 * NS_PER_MS)

enum phase {
    PHASE_FETCH,
    PHASE_BARRIER,
    PHASE_ACQUIRE, /* a kernel waits for scratch */
    PHASE_RUN,
    PHASE_RETURN, /* its completion waits until use-once scratch is back */
};

/* NOLINTNEXTLINE(bugprone-tagged-union-member-count): a packet says its own kind. */
struct aql_queue {
    struct queue common;
    amd_queue_t *shared; /* valid during a step */
    struct packet_id id; /* of the packet at hand */
    uint64_t rung_count;
    uint64_t retired_count;
    uint64_t unrung_since_ns;

    enum phase phase;
    union aql_packet packet;
    uint64_t start_ns;
    struct kernel kernel;
    struct binding binding;
    struct dispatch *dispatch;
    bool release_reported;
    struct handshake handshake;
};

static const struct queue_operations aql_operations;

static amd_queue_t *map_shared(const struct aql_queue *queue)
{
    return gpu_access(queue->common.gpu, queue->id.queue, sizeof(amd_queue_t), "a queue");
}

static uint64_t packet_address(const struct aql_queue *queue, uint64_t index)
{
    const uint64_t position = index & (queue->shared->hsa_queue.size - 1);
    return queue->common.setup.ring_base_address + position * sizeof(union aql_packet);
}

static union aql_packet *map_packet(const struct aql_queue *queue, uint64_t index)
{
    return gpu_access(queue->common.gpu, packet_address(queue, index), sizeof(union aql_packet),
                      "a packet");
}

/* Stops the queue for good, and tells the runtime why as the kernel driver does. */
static void raise_exception(struct aql_queue *queue, enum kfd_queue_exception exception)
{
    const struct gpu *gpu = queue->common.gpu;
    const struct kfd_context_save_header *header = gpu_access(
        gpu, queue->common.setup.ctx_save_restore_address, sizeof *header, "a context-save area");
    uint64_t *reason = gpu_access(gpu, header->error_reason, sizeof *reason, "an error signal");
    /* Pairs with the load of the runtime's exception signal. */
    __atomic_fetch_or(reason, UINT64_C(1) << (exception - 1), __ATOMIC_RELEASE);
    events_set(gpu->events, header->error_event_id);
    queue->common.halted = true;
}

static void raise_wave_fault(struct aql_queue *queue, const struct wave_fault *fault)
{
    const struct gpu *gpu = queue->common.gpu;
    switch (fault->kind) {
    case WAVE_FAULT_UNSUPPORTED:
        report_broken("%s", fault->message);
    case WAVE_FAULT_OUTSIDE_SLOT:
        report_fatal_violation(queue->id, SYMPTOM_OUTSIDE_SLOT, "%s", fault->message);
    case WAVE_FAULT_MEMORY:
        if (fault->scratch && gpu->settings->guards)
            report_fatal_violation(queue->id, SYMPTOM_BINDING_UNMAPPED, "%s", fault->message);
        report_note("%s", fault->message);
        gpu_raise_memory_fault(gpu, fault->address);
        queue->common.halted = true;
        break;
    case WAVE_FAULT_ILLEGAL:
    case WAVE_FAULT_TRAP:
        report_note("%s", fault->message);
        raise_exception(queue, fault->kind == WAVE_FAULT_TRAP ? KFD_EXCEPTION_WAVE_TRAP
                                                              : KFD_EXCEPTION_ILLEGAL_INSTRUCTION);
        break;
    }
}

static void listen_to_doorbell(struct aql_queue *queue)
{
    const uint64_t rung_count = SHARED_LOAD(*queue->common.doorbell) + 1;
    if (rung_count > queue->rung_count)
        queue->rung_count = rung_count;
}

static bool has_been_rung(struct aql_queue *queue)
{
    if (queue->id.index < queue->rung_count)
        return true;
    if (!queue->unrung_since_ns)
        queue->unrung_since_ns = clock_now_ns();
    return clock_now_ns() - queue->unrung_since_ns > MISSED_DOORBELL_NS;
}

static bool is_extended_dispatch(const struct gpu *gpu, const union aql_packet *packet)
{
    return gpu->from_gfx1250 && aql_type(packet->header) == HSA_PACKET_TYPE_VENDOR_SPECIFIC &&
           packet->extended.format == VENDOR_FORMAT_EXTENDED_DISPATCH;
}

/* An extended packet counts clusters of work-groups, where the standard one counts work-items. */
static hsa_kernel_dispatch_packet_t as_standard(const union aql_packet *packet)
{
    const struct extended_dispatch *extended = &packet->extended;
    for (unsigned axis = 0; axis < AXES; axis++)
        if (extended->cluster_groups[axis] != 1)
            report_broken("clusters of %u work-groups", extended->cluster_groups[axis]);
    hsa_kernel_dispatch_packet_t standard = packet->dispatch;
    standard.grid_size_x = extended->clusters_x * extended->block[0];
    standard.grid_size_y = (uint32_t)extended->clusters_y * extended->block[1];
    standard.grid_size_z = (uint32_t)extended->clusters_z * extended->block[2];
    return standard;
}

static bool fetch(struct aql_queue *queue)
{
    if (queue->id.index >= SHARED_LOAD(queue->shared->write_dispatch_id))
        return false;
    const union aql_packet *packet = map_packet(queue, queue->id.index);
    const hsa_packet_type_t type = aql_type(SHARED_LOAD(packet->header));
    if (type == HSA_PACKET_TYPE_INVALID || !has_been_rung(queue))
        return false;
    const struct gpu *gpu = queue->common.gpu;
    const bool is_extended = is_extended_dispatch(gpu, packet);
    const uint64_t dependency = is_extended ? packet->extended.dependency : 0;
    if (dependency && SHARED_LOAD(gpu_signal(gpu, dependency)->value) != 0)
        return false;
    const bool is_dispatch = is_extended || type == HSA_PACKET_TYPE_KERNEL_DISPATCH;
    queue->unrung_since_ns = 0;
    queue->packet = *packet;
    queue->binding = (struct binding){0};
    queue->start_ns = clock_now_ns();
    queue->phase = is_dispatch ? PHASE_ACQUIRE : PHASE_BARRIER;
    if (!is_dispatch)
        return true;

    queue->kernel = (struct kernel){.gpu = queue->common.gpu,
                                    .id = queue->id,
                                    .packet_address = packet_address(queue, queue->id.index),
                                    .packet = is_extended ? as_standard(&queue->packet)
                                                          : queue->packet.dispatch};
    enum kfd_queue_exception exception = KFD_EXCEPTION_CODE_INVALID;
    if (!kernel_read(&queue->kernel, &exception))
        raise_exception(queue, exception);
    return true;
}

/* Gives the packet's place in the ring back. */
static void retire(struct aql_queue *queue)
{
    const bool lags =
        queue->common.gpu->settings->fault == FAULT_LAG_READ_INDEX && !queue->binding.waves;
    for (; queue->retired_count < queue->id.index + !lags; queue->retired_count++)
        SHARED_STORE(map_packet(queue, queue->retired_count)->header, HSA_PACKET_TYPE_INVALID);
    SHARED_STORE(queue->shared->read_dispatch_id, queue->retired_count);
}

static void complete(struct aql_queue *queue)
{
    const uint64_t handle = queue->packet.barrier.completion_signal.handle;
    if (handle &&
        SHARED_LOAD(queue->shared->queue_properties) & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING) {
        amd_signal_t *signal = gpu_signal(queue->common.gpu, handle);
        signal->start_ts = gpu_ticks(queue->start_ns);
        signal->end_ts = gpu_ticks(clock_now_ns());
    }
    if (handle)
        gpu_signal_decrement(queue->common.gpu, handle);
    queue->id.index++;
    queue->phase = PHASE_FETCH;
}

static void record_execution(const struct aql_queue *queue)
{
    struct fact fact;
    fact_begin(&fact, "executed");
    fact_number(&fact, "address", queue->id.queue);
    fact_number(&fact, "index", queue->id.index);
    if (queue->dispatch) {
        const struct program_counters counters = dispatch_counters(queue->dispatch);
        fact_number(&fact, "waves", dispatch_waves_launched(queue->dispatch));
        fact_number(&fact, "instructions", counters.instructions);
        fact_number(&fact, "valu_instructions", counters.valu_instructions);
    } else {
        fact_number(&fact, "waves", kernel_wave_count(&queue->kernel));
        fact_flag(&fact, "skipped", true);
    }
    record_write(record_from_environment(), &fact);
}

static void finish_kernel(struct aql_queue *queue)
{
    const struct gpu *gpu = queue->common.gpu;
    if (gpu->settings->counters)
        record_execution(queue);
    if (queue->dispatch)
        dispatch_destroy(queue->dispatch);
    queue->dispatch = NULL;
    if (gpu->settings->fault == FAULT_LOSE_COMPLETION && queue->binding.waves) {
        queue->common.halted = true;
        return;
    }

    retire(queue);
    if (queue->binding.use_once && gpu->settings->firmware.returns_first)
        queue->phase = PHASE_RETURN;
    else
        complete(queue);
    if (queue->binding.use_once)
        handshake_return(&queue->handshake, gpu, queue->shared);
}

/*
 * A binding that the runtime cannot be changing right now. Any other may be stale: the runtime
 * frees a block before it clears the registers.
 */
static const struct binding *settled_binding(const struct aql_queue *queue, enum binding_kind kind)
{
    if (queue->phase == PHASE_RUN && queue->binding.waves && queue->binding.kind == kind)
        return &queue->binding;
    const bool may_change = queue->common.gpu->reclaims_scratch ||
                            queue->handshake.state != HANDSHAKE_QUIET ||
                            queue->phase == PHASE_ACQUIRE;
    return may_change ? NULL : &queue->handshake.known[kind];
}

static void check_overlap(const struct aql_queue *queue)
{
    for (const struct queue *other = *queue->common.all; other; other = other->next) {
        if (other == &queue->common || other->operations != &aql_operations)
            continue;
        const struct aql_queue *peer = (const struct aql_queue *)other;
        for (enum binding_kind kind = BINDING_MAIN; kind < BINDING_KIND_COUNT; kind++) {
            const struct binding *theirs = settled_binding(peer, kind);
            if (theirs && binding_overlaps(&queue->binding, theirs))
                report_violation(queue->id, SYMPTOM_BINDINGS_OVERLAP,
                                 "scratch at 0x%" PRIx64 " overlaps another queue's at 0x%" PRIx64,
                                 queue->binding.base, theirs->base);
        }
    }
}

static void check_still_bound(struct aql_queue *queue)
{
    const struct gpu *gpu = queue->common.gpu;
    if (!queue->binding.waves || !gpu->settings->guards || queue->release_reported)
        return;
    const struct binding current = binding_read(gpu, queue->shared, queue->binding.kind);
    queue->release_reported =
        !binding_same(&current, &queue->binding) || dispatch_lost_scratch(queue->dispatch);
    if (queue->release_reported)
        report_violation(queue->id, SYMPTOM_RELEASED_IN_USE,
                         "scratch at 0x%" PRIx64 " was taken from the queue while waves used it",
                         queue->binding.base);
}

static bool start_kernel(struct aql_queue *queue)
{
    struct gpu *gpu = queue->common.gpu;
    struct kernel *kernel = &queue->kernel;
    if (kernel->packet.private_segment_size) {
        queue->common.awaits_scratch =
            !handshake_acquire(&queue->handshake, queue->shared, kernel, &queue->binding);
        if (queue->common.awaits_scratch)
            return false;
        guard_dispatch(kernel, &queue->binding, queue->common.cooperative);
        if (gpu->settings->guards)
            check_overlap(queue);
    }
    queue->start_ns = clock_now_ns();
    if (gpu->settings->skip_kernels && !kernel_is_runtime_copy(kernel)) {
        finish_kernel(queue);
        return true;
    }
    if (!gpu->programs)
        gpu->programs = programs_create(gpu->target.name);
    queue->dispatch =
        dispatch_create(kernel, &queue->binding, &queue->common.mask, queue->common.cooperative);
    queue->release_reported = false;
    queue->phase = PHASE_RUN;
    return true;
}

static bool run_kernel(struct aql_queue *queue)
{
    struct wave_fault fault;
    const enum dispatch_state state = dispatch_step(queue->dispatch, &fault);
    check_still_bound(queue);
    if (queue->binding.use_once)
        queue->common.gpu->use_once_busy_ns = clock_now_ns();
    const bool is_skipped = state == DISPATCH_FAULTED && fault.kind == WAVE_FAULT_UNSUPPORTED &&
                            queue->common.gpu->settings->skip_unsupported_kernels &&
                            !kernel_is_runtime_copy(&queue->kernel);
    if (is_skipped) {
        report_skipped_kernel(queue->id, fault.message);
        dispatch_destroy(queue->dispatch);
        queue->dispatch = NULL;
    }
    if (is_skipped || state == DISPATCH_DONE)
        finish_kernel(queue);
    else if (state == DISPATCH_FAULTED)
        raise_wave_fault(queue, &fault);
    return state != DISPATCH_ASLEEP;
}

static bool aql_step(struct queue *common)
{
    struct aql_queue *queue = (struct aql_queue *)common;
    const struct gpu *gpu = common->gpu;
    queue->shared = map_shared(queue);
    listen_to_doorbell(queue);
    const bool is_quiet = handshake_poll(&queue->handshake, gpu, queue->shared);
    switch (queue->phase) {
    case PHASE_FETCH:
        return (is_quiet || gpu->settings->firmware.barriers_pass) && fetch(queue);
    case PHASE_BARRIER:
        if (!barrier_is_open(gpu, &queue->packet))
            return false;
        retire(queue);
        complete(queue);
        return true;
    case PHASE_ACQUIRE:
        return is_quiet && start_kernel(queue);
    case PHASE_RUN:
        return run_kernel(queue);
    case PHASE_RETURN:
        if (is_quiet)
            complete(queue);
        return is_quiet;
    }
    return false;
}

static void aql_disconnect(struct queue *common)
{
    struct aql_queue *queue = (struct aql_queue *)common;
    handshake_disconnect(&queue->handshake, common->gpu, map_shared(queue));
}

static void aql_destroy(struct queue *common)
{
    struct aql_queue *queue = (struct aql_queue *)common;
    if (queue->dispatch)
        dispatch_destroy(queue->dispatch);
    handshake_close(&queue->handshake);
    free(queue);
}

static const struct queue_operations aql_operations = {
    .step = aql_step, .disconnect = aql_disconnect, .destroy = aql_destroy};

struct queue *aql_queue_create(const struct queue *common)
{
    struct aql_queue *queue = require_memory(calloc(1, sizeof *queue));
    queue->common = *common;
    queue->common.operations = &aql_operations;
    queue->id.queue = common->setup.read_pointer_address - offsetof(amd_queue_t, read_dispatch_id);
    SHARED_STORE(*common->doorbell, DOORBELL_NOT_RUNG);
    handshake_connect(common->gpu, map_shared(queue));
    return &queue->common;
}
