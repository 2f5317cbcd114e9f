/* SPDX-License-Identifier: MIT */
#include "tap/events.h"

#include <errno.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/fault.h"
#include "tap/agents.h"
#include "tap/delays.h"
#include "tap/lifetime.h"
#include "tap/packets.h"
#include "tap/pools.h"
#include "tap/programs.h"
#include "tap/queues.h"

enum {
    /* The queue's lane size field is a wave's bytes over this, whatever the wave's width. */
    LANE_SIZE_DIVISOR = 64,
    POLL_MICROSECONDS = 100,
};

static const struct {
    const char *operation;
    const char *edge;
} kinds[] = {
    [HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_START] = {"alloc", "start"},
    [HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_END] = {"alloc", "end"},
    [HSA_AMD_TOOL_EVENT_SCRATCH_FREE_START] = {"free", "start"},
    [HSA_AMD_TOOL_EVENT_SCRATCH_FREE_END] = {"free", "end"},
    [HSA_AMD_TOOL_EVENT_SCRATCH_ASYNC_RECLAIM_START] = {"reclaim", "start"},
    [HSA_AMD_TOOL_EVENT_SCRATCH_ASYNC_RECLAIM_END] = {"reclaim", "end"},
};

#define SPARE_BYTES_INTERVAL_NS (5 * NS_PER_MS)
#define REQUEST_PATIENCE_NS NS_PER_SECOND

static hsa_amd_tool_event chained[SCRATCH_EVENT_KINDS];
/* The drop-event fault: the first ALLOC END goes unrecorded. */
static atomic_bool drop_next_alloc_end;
/* One thread answers all requests, so one is open at most. */
static atomic_bool request_is_open;
static _Atomic uint64_t begun[TAP_ACTIVITY_COUNT];

/* Asking is a call into the driver, which a loop of short launches would feel. */
static bool spare_bytes_are_due(void)
{
    static _Thread_local uint64_t due_ns;
    const uint64_t now_ns = clock_now_ns();
    if (now_ns < due_ns)
        return false;
    due_ns = now_ns + SPARE_BYTES_INTERVAL_NS;
    return true;
}

/*
 * The event of a failed request looks like a use-once grant, and a reduced grant is not marked. The
 * queue's fields tell them apart. They hold still: only this thread returns use-once scratch.
 */
static void add_outcome(struct fact *fact, const hsa_amd_event_scratch_alloc_end_t *end)
{
    const struct queue *queue = queue_find(end->queue);
    if (!queue || queue->intercepted || (end->flags & HSA_AMD_EVENT_SCRATCH_ALLOC_FLAG_ALT))
        return;
    const bool use_once = end->flags & HSA_AMD_EVENT_SCRATCH_ALLOC_FLAG_USE_ONCE;
    if (use_once && !queue_has_use_once_scratch(queue)) {
        fact_flag(fact, "failed", true);
        agent_add_free_bytes(queue->origin.agent, fact, "free_bytes");
        return;
    }
    const uint64_t wave_bytes =
        (uint64_t)queue->shared->scratch_wave64_lane_byte_size * LANE_SIZE_DIVISOR;
    fact_number(fact, "wave_bytes", wave_bytes);
    fact_number(fact, "base", queue->shared->scratch_backing_memory_location);
    if (end->size < end->num_slots * wave_bytes)
        agent_add_free_bytes(queue->origin.agent, fact, "free_bytes");
    else if (use_once &&
             spare_bytes_are_due()) /* for advice on whether there is room to retain it */
        agent_add_free_bytes(queue->origin.agent, fact, "spare_bytes");
}

static bool is_still_use_once(const hsa_amd_event_scratch_free_end_t *end)
{
    const struct queue *queue =
        end->flags & HSA_AMD_EVENT_SCRATCH_ALLOC_FLAG_USE_ONCE ? queue_find(end->queue) : NULL;
    return queue && !queue->intercepted && queue_has_use_once_scratch(queue);
}

/* A queue that asks is alive, even one that the tap has not met. */
static void record_requester(const hsa_amd_event_scratch_alloc_start_t *start)
{
    struct queue *queue = queue_find(start->queue);
    if (!queue || !queue->origin.call)
        queue = queue_meet(start->queue->doorbell_signal);
    if (!queue)
        return;
    packets_record_reached(queue, start->dispatch_id);
    const bool repeats = queue->first_unrequested == start->dispatch_id + 1;
    queue->first_unrequested = start->dispatch_id + 1;
    delay_if_spinning(repeats);
}

static void record_event(hsa_amd_tool_event_t event)
{
    /* Every kind of event starts with these members. */
    const hsa_amd_event_scratch_free_start_t *common = event.scratch_free_start;
    if (common->kind == HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_START)
        record_requester(event.scratch_alloc_start);
    struct fact fact;
    fact_begin(&fact, "event");
    fact_number(&fact, "queue", queue_id(common->queue));
    fact_text(&fact, "operation", kinds[common->kind].operation);
    fact_text(&fact, "edge", kinds[common->kind].edge);
    if (common->flags & HSA_AMD_EVENT_SCRATCH_ALLOC_FLAG_USE_ONCE)
        fact_flag(&fact, "use_once", true);
    if (common->flags & HSA_AMD_EVENT_SCRATCH_ALLOC_FLAG_ALT)
        fact_flag(&fact, "alternate", true);

    if (common->kind == HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_START) {
        fact_number(&fact, "index", event.scratch_alloc_start->dispatch_id);
    } else if (common->kind == HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_END) {
        if (atomic_exchange(&drop_next_alloc_end, false))
            return;
        fact_number(&fact, "index", event.scratch_alloc_end->dispatch_id);
        fact_number(&fact, "bytes", event.scratch_alloc_end->size);
        fact_number(&fact, "slots", event.scratch_alloc_end->num_slots);
        add_outcome(&fact, event.scratch_alloc_end);
    } else if (common->kind == HSA_AMD_TOOL_EVENT_SCRATCH_FREE_END &&
               is_still_use_once(event.scratch_free_end)) {
        fact_flag(&fact, "still_use_once", true);
    }
    record_write(record_from_environment(), &fact);
}

static hsa_status_t on_event(hsa_amd_tool_event_t event)
{
    const int saved_errno = errno;
    const unsigned kind = event.none->kind - HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_START;
    /* A request's END is under its lock, and what another thread does meanwhile must come first. */
    const bool delays_first = event.none->kind == HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_END;
    if (delays_first)
        delay_at(DELAY_EVENT + kind);
    programs_follow_event(event);
    record_event(event);
    if (event.none->kind == HSA_AMD_TOOL_EVENT_SCRATCH_FREE_START)
        lifetime_note_free(event.scratch_free_start->queue);
    if (event.none->kind <= HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_END) {
        request_is_open = event.none->kind == HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_START;
        pools_note_request(request_is_open);
    }
    begun[TAP_REQUEST] += event.none->kind == HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_START;
    begun[TAP_RECLAIM] += event.none->kind == HSA_AMD_TOOL_EVENT_SCRATCH_ASYNC_RECLAIM_START;
    errno = saved_errno;
    if (!delays_first)
        delay_at(DELAY_EVENT + kind);
    return chained[kind] ? chained[kind](event) : HSA_STATUS_SUCCESS;
}

void events_subscribe(hsa_amd_tool_event handlers[SCRATCH_EVENT_KINDS])
{
    atomic_store(&drop_next_alloc_end, fault_from_environment() == FAULT_DROP_EVENT);
    for (size_t i = 0; i < SCRATCH_EVENT_KINDS; i++) {
        /* Not every release clears the handlers between a shut-down and the next start. */
        if (handlers[i] != on_event)
            chained[i] = handlers[i];
        handlers[i] = on_event;
    }
}

void events_await_request_end(void)
{
    const uint64_t deadline = clock_now_ns() + REQUEST_PATIENCE_NS;
    while (atomic_load(&request_is_open) && clock_now_ns() < deadline)
        usleep(POLL_MICROSECONDS);
}

uint64_t events_begun(enum tap_activity activity)
{
    return begun[activity];
}

static void begin_limit_fact(struct fact *fact, hsa_agent_t agent, size_t bytes, const char *edge)
{
    fact_begin(fact, "async-limit");
    fact_number(fact, "agent", agent_ordinal(agent));
    fact_number(fact, "bytes", bytes);
    fact_text(fact, "edge", edge);
}

static hsa_status_t set_async_limit(hsa_agent_t agent, size_t bytes)
{
    struct fact fact;
    begin_limit_fact(&fact, agent, bytes, "start");
    record_write(record_from_environment(), &fact);
    lifetime_limit_change_begins();
    begun[TAP_LIMIT_CHANGE]++;
    const hsa_status_t status = next.hsa_amd_agent_set_async_scratch_limit(agent, bytes);
    lifetime_limit_change_ended();
    begin_limit_fact(&fact, agent, bytes, "end");
    fact_number(&fact, "status", status);
    agent_add_async_limit(agent, &fact);
    record_write(record_from_environment(), &fact);
    return status;
}

static void record_profiling(const hsa_queue_t *handle, const char *edge)
{
    struct fact fact;
    fact_begin(&fact, "queue-profiling");
    fact_number(&fact, "queue", queue_id(handle));
    fact_text(&fact, "edge", edge);
    record_write(record_from_environment(), &fact);
}

/* ROCr rewrites the word that holds the use-once bit for this, and not atomically. */
static hsa_status_t set_profiling(hsa_queue_t *handle, int enable)
{
    record_profiling(handle, "start");
    const hsa_status_t status = next.hsa_amd_profiling_set_profiler_enabled(handle, enable);
    record_profiling(handle, "end");
    return status;
}

void events_wrap(struct api *wrappers)
{
    wrappers->hsa_amd_profiling_set_profiler_enabled = set_profiling;
    wrappers->hsa_amd_agent_set_async_scratch_limit = set_async_limit;
}
