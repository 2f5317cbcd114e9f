/* SPDX-License-Identifier: MIT */
#include "tap/programs.h"

#include <hsa/amd_hsa_signal.h>
#include <string.h>

#include "common/queue_tail.h"
#include "tap/packets.h"
#include "tap/pools.h"

enum {
    /* Where `scratch_backing_memory_byte_size` is, which later headers leave unnamed. */
    BACKING_BYTES_OFFSET = offsetof(amd_queue_t, scratch_backing_memory_location) + 8,
};

static _Thread_local const hsa_queue_t *being_reclaimed;
static _Thread_local struct {
    uint64_t index;
    uint16_t header;
} request;
static _Atomic uint64_t recorded_count;

/* What the firmware goes by once its queue is restarted. */
struct offer {
    uint64_t base, cutoff, tmpring_size, lane_bytes, records, is_use_once;
};

/* The queue whose request or return the calling thread is answering. */
static _Thread_local struct answer {
    const struct queue *queue;
    bool is_return;
    bool has_restarted;
    struct offer at_restart;
} answer;

/* Another thread of the runtime may be storing. The judge knows when, and passes over those. */
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)

static bool has_version_2(const struct queue *queue)
{
    return LOAD(queue->shared->caps) & QUEUE_HAS_VERSION_2;
}

static struct offer offer_of(const struct queue *queue)
{
    const amd_queue_t *shared = queue->shared;
    return (struct offer){
        .base = LOAD(shared->scratch_backing_memory_location),
        .cutoff = has_version_2(queue) ? LOAD(queue_tail(shared)->use_index) : 0,
        .tmpring_size = LOAD(shared->compute_tmpring_size),
        .lane_bytes = LOAD(shared->scratch_wave64_lane_byte_size),
        .records = LOAD(shared->scratch_resource_descriptor[2]),
        .is_use_once = queue_has_use_once_scratch(queue),
    };
}

/* After a return, the firmware waits for the use-once bit as well as for the signal. */
void programs_note_call(void)
{
    const struct queue *queue = answer.queue;
    if (!queue || answer.has_restarted)
        return;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a signal's handle is its address */
    const amd_signal_t *signal = (const void *)queue->shared->queue_inactive_signal.handle;
    answer.at_restart = offer_of(queue);
    answer.has_restarted =
        LOAD(signal->value) == 0 && !(answer.is_return && answer.at_restart.is_use_once);
}

static bool was_restarted_early(const struct queue *queue)
{
    if (!answer.has_restarted)
        return false;
    const struct offer now = offer_of(queue);
    return memcmp(&now, &answer.at_restart, sizeof now) != 0;
}

static void begin_program(const struct queue *queue, struct fact *fact)
{
    const amd_queue_t *shared = queue->shared;
    uint64_t descriptor[DESCRIPTOR_WORDS];
    for (size_t i = 0; i < DESCRIPTOR_WORDS; i++)
        descriptor[i] = LOAD(shared->scratch_resource_descriptor[i]);
    const uint64_t *backing_bytes = (const void *)((const char *)shared + BACKING_BYTES_OFFSET);

    queue_begin_fact(queue, fact, "queue-scratch");
    fact_number(fact, "base", LOAD(shared->scratch_backing_memory_location));
    fact_number(fact, "xcc_bytes", LOAD(*backing_bytes));
    fact_number(fact, "tmpring_size", LOAD(shared->compute_tmpring_size));
    fact_number(fact, "lane_bytes", LOAD(shared->scratch_wave64_lane_byte_size));
    fact_numbers(fact, "descriptor", descriptor, DESCRIPTOR_WORDS);
    fact_number(fact, "aperture", shared->private_segment_aperture_base_hi);
    fact_number(fact, "group_aperture", shared->group_segment_aperture_base_hi);
    if (!(LOAD(shared->queue_properties) & AMD_QUEUE_PROPERTIES_IS_PTR64))
        fact_flag(fact, "narrow_pointers", true);
    if (queue == answer.queue && was_restarted_early(queue))
        fact_flag(fact, "restarted_early", true);
    if (has_version_2(queue)) {
        const uint64_t cutoff = LOAD(queue_tail(shared)->use_index);
        fact_flag(fact, "has_cutoff", true);
        if (cutoff != UINT64_MAX)
            fact_number(fact, "cutoff", cutoff);
    }
    queue_add_progress(queue, fact);
    recorded_count++;
}

static void record_program(const struct queue *queue)
{
    if (!queue || queue->intercepted)
        return;
    struct fact fact;
    begin_program(queue, &fact);
    record_write(record_from_environment(), &fact);
}

void programs_record_initial(const struct queue *queue)
{
    if (!queue || queue->intercepted || queue->users > 1)
        return;
    struct fact fact;
    begin_program(queue, &fact);
    fact_flag(&fact, "initial", true);
    fact_number(&fact, "cus", (uint64_t)queue->shared->max_cu_id + 1);
    fact_number(&fact, "waves_per_cu", (uint64_t)queue->shared->max_wave_id + 1);
    pools_add_available(&fact);
    record_write(record_from_environment(), &fact);
}

static void record_answer(const struct queue *queue)
{
    struct fact fact;
    begin_program(queue, &fact);
    const uint16_t header = packets_waiting_header(queue, request.index);
    if (header && header != request.header) {
        fact_number(&fact, "header_before", request.header);
        fact_number(&fact, "header", header);
    }
    record_write(record_from_environment(), &fact);
}

static void follow_return(const hsa_amd_event_scratch_free_start_t *event)
{
    const struct queue *queue = queue_find(event->queue);
    const bool starts = event->kind == HSA_AMD_TOOL_EVENT_SCRATCH_FREE_START;
    if (!starts && queue && queue == answer.queue && was_restarted_early(queue))
        record_program(queue);
    answer =
        (struct answer){starts && queue && !queue->intercepted ? queue : NULL, .is_return = true};
}

void programs_follow_event(hsa_amd_tool_event_t event)
{
    const hsa_amd_event_scratch_free_start_t *common = event.scratch_free_start;
    if (common->flags & HSA_AMD_EVENT_SCRATCH_ALLOC_FLAG_ALT) {
        if (common->kind == HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_END)
            answer.queue = NULL;
        return;
    }
    if (common->kind == HSA_AMD_TOOL_EVENT_SCRATCH_ASYNC_RECLAIM_START) {
        being_reclaimed = common->queue;
    } else if (common->kind == HSA_AMD_TOOL_EVENT_SCRATCH_ASYNC_RECLAIM_END) {
        being_reclaimed = NULL;
        record_program(queue_find(common->queue));
    } else if (common->kind <= HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_END) {
        const struct queue *queue = queue_find(common->queue);
        if (!queue || queue->intercepted)
            return;
        if (common->kind == HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_END) {
            record_answer(queue);
            answer.queue = NULL;
            return;
        }
        answer = (struct answer){.queue = queue};
        request.index = event.scratch_alloc_start->dispatch_id;
        request.header = packets_waiting_header(queue, request.index);
    } else if (common->flags & HSA_AMD_EVENT_SCRATCH_ALLOC_FLAG_USE_ONCE) {
        follow_return(common);
    }
}

void programs_record_suspension(bool begins)
{
    const struct queue *queue = being_reclaimed ? queue_find(being_reclaimed) : NULL;
    if (!queue || queue->intercepted || !has_version_2(queue))
        return;
    const struct queue_tail *tail = queue_tail(queue->shared);
    uint64_t last_used = 0;
    for (size_t xcc = 0; xcc < QUEUE_MAX_XCCS; xcc++) {
        const uint64_t index = LOAD(tail->last_used[xcc][0]);
        last_used = index > last_used ? index : last_used;
    }
    struct fact fact;
    queue_begin_fact(queue, &fact, "suspension");
    fact_text(&fact, "edge", begins ? "start" : "end");
    fact_number(&fact, "cutoff", LOAD(tail->use_index));
    fact_number(&fact, "last_used", last_used);
    record_write(record_from_environment(), &fact);
}

/* One that has stopped keeps the fields of scratch that it has given up. */
static void record_if_running(struct queue *queue, void *unused)
{
    (void)unused;
    if (!atomic_load(&queue->failed))
        record_program(queue);
}

static uint64_t change_count(void)
{
    return recorded_count + pools_change_count() + queues_change_count();
}

void programs_take_census(void)
{
    static uint64_t count_at_last;
    if (change_count() == count_at_last)
        return;
    queues_visit(record_if_running, NULL);
    pools_record_census();
    count_at_last = change_count();
}
