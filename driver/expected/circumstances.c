/* SPDX-License-Identifier: MIT */
#include "driver/expected/circumstances.h"

#include <stdlib.h>
#include <string.h>

#include "common/fault.h"
#include "common/size.h"
#include "common/worker_protocol.h"
#include "driver/base/memory.h"
#include "driver/expected/damage.h"
#include "driver/model/arithmetic.h"
#include "driver/timeline/held_scratch.h"

/* UINT32_MAX if no queue was destroyed. */
static uint32_t first_destruction_line(const struct timeline *timeline)
{
    uint32_t first = UINT32_MAX;
    for (size_t i = 0; i < timeline->queue_count; i++) {
        if (timeline->queues[i].destroyed_line)
            first = (uint32_t)smaller(first, timeline->queues[i].destroyed_line);
    }
    return first;
}

static bool is_busy_with(const struct timeline *timeline, enum worker_activity activity)
{
    for (size_t i = 0; i < timeline->process_count; i++) {
        if (timeline->processes[i].threads_busy_with[activity])
            return true;
    }
    return false;
}

static bool has_open_operation(const struct timeline *timeline, enum operation_kind kind)
{
    for (size_t i = 0; i < timeline->operation_count; i++) {
        if (!timeline->operations[i].end_line && timeline->operations[i].kind == kind)
            return true;
    }
    return false;
}

static const struct timeline_limit *open_limit_change(const struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->limit_count; i++) {
        if (!timeline->limits[i].end_line)
            return &timeline->limits[i];
    }
    return NULL;
}

static bool queue_destroyed(const struct scene *scene)
{
    return first_destruction_line(scene->timeline) != UINT32_MAX;
}

static bool queues_kept(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    const size_t readings = timeline->memory_reading_count;
    return readings &&
           first_destruction_line(timeline) > timeline->memory_readings[readings - 1].line;
}

static bool allocation_failed_after_destruction(const struct scene *scene)
{
    return queue_destroyed(scene) && is_busy_with(scene->timeline, ACTIVITY_OVERALLOCATION);
}

static bool event_of_gone_queue(const struct scene *scene)
{
    return scene->timeline->stray_event_count != 0;
}

static bool during_reclaim(const struct scene *scene)
{
    return has_open_operation(scene->timeline, OPERATION_RECLAIM);
}

static bool during_request(const struct scene *scene)
{
    return has_open_operation(scene->timeline, OPERATION_ALLOC);
}

static bool during_free(const struct scene *scene)
{
    return has_open_operation(scene->timeline, OPERATION_FREE);
}

static bool during_limit_change(const struct scene *scene)
{
    return open_limit_change(scene->timeline) != NULL;
}

static bool has_new_queue_since(const struct timeline *timeline, uint32_t line)
{
    return is_busy_with(timeline, ACTIVITY_QUEUE_CREATION) ||
           (timeline->queue_count &&
            timeline->queues[timeline->queue_count - 1].created_line > line);
}

static bool limit_change_met_new_queue(const struct scene *scene)
{
    const struct timeline_limit *limit = open_limit_change(scene->timeline);
    return limit && has_new_queue_since(scene->timeline, limit->start_line);
}

static bool allocation_met_new_queue(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    for (size_t i = 0; i < timeline->process_count; i++) {
        const struct timeline_process *process = &timeline->processes[i];
        if (process->threads_busy_with[ACTIVITY_OVERALLOCATION] &&
            has_new_queue_since(timeline, process->activity_lines[ACTIVITY_OVERALLOCATION]))
            return true;
    }
    return false;
}

static bool walk_met_destruction(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    const struct timeline_limit *limit = open_limit_change(timeline);
    uint64_t start = limit ? limit->start_line : UINT32_MAX;
    for (size_t i = 0; i < timeline->process_count; i++) {
        const struct timeline_process *process = &timeline->processes[i];
        if (process->threads_busy_with[ACTIVITY_OVERALLOCATION])
            start = smaller(start, process->activity_lines[ACTIVITY_OVERALLOCATION]);
    }
    for (size_t i = 0; start != UINT32_MAX && i < timeline->moment_count; i++) {
        if (timeline->moments[i].kind != MOMENT_QUEUE_CLOSING)
            continue;
        const uint32_t destroyed = timeline->queues[timeline->moments[i].item].destroyed_line;
        if (!destroyed || destroyed > start)
            return true;
    }
    return false;
}

static bool during_queue_creation(const struct scene *scene)
{
    return is_busy_with(scene->timeline, ACTIVITY_QUEUE_CREATION);
}

static bool during_initial_scratch(const struct scene *scene)
{
    return is_busy_with(scene->timeline, ACTIVITY_INITIAL_SCRATCH);
}

static bool thread_affinity_failed(const struct scene *scene)
{
    return strstr(scene->timeline->end.log_tail, "setaffinity_np failed") != NULL;
}

static bool during_stream_destruction(const struct scene *scene)
{
    return is_busy_with(scene->timeline, ACTIVITY_STREAM_DESTRUCTION);
}

static bool stream_just_destroyed(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    uint32_t settled = 0;
    for (size_t i = 0; i < timeline->moment_count; i++)
        settled = timeline->moments[i].kind == MOMENT_SETTLED ? timeline->moments[i].line : settled;
    for (size_t i = 0; i < timeline->process_count; i++) {
        if (timeline->processes[i].activity_lines[ACTIVITY_STREAM_DESTRUCTION] > settled)
            return true;
    }
    return during_stream_destruction(scene);
}

/* The firmware can signal for such a packet while the queue's handler is being stopped. */
static bool destruction_met_packet(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    if (during_request(scene) || during_free(scene) || during_reclaim(scene))
        return false;
    bool *is_unsettled = memory_zeroed(timeline->queue_count, sizeof *is_unsettled);
    for (size_t i = 0; i < timeline->dispatch_count; i++) {
        const struct timeline_dispatch *dispatch = &timeline->dispatches[i];
        is_unsettled[dispatch->queue] |= dispatch->frame && !dispatch->settled;
    }
    bool found = false;
    for (size_t i = 0; i < timeline->moment_count; i++) {
        const struct timeline_moment moment = timeline->moments[i];
        found |= moment.kind == MOMENT_QUEUE_CLOSING && is_unsettled[moment.item] &&
                 !timeline->queues[moment.item].destroyed_line &&
                 !timeline->queues[moment.item].closed_by_stranger;
    }
    free(is_unsettled);
    return found;
}

static bool use_once_reclaimed(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    struct held_scratch held;
    held_scratch_init(&held, timeline);
    for (size_t i = 0; i < timeline->moment_count; i++)
        held_scratch_advance(&held, timeline->moments[i]);
    bool found = false;
    for (size_t i = 0; i < timeline->queue_count; i++)
        found |= held.queues[i].reclaim_overtook_return;
    held_scratch_free(&held);
    return found;
}

static bool reclaim_met_use_once(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    struct held_scratch held;
    held_scratch_init(&held, timeline);
    bool found = false;
    for (size_t i = 0; !found && i < timeline->moment_count; i++) {
        const struct timeline_moment moment = timeline->moments[i];
        if (moment.kind == MOMENT_SUSPENSION) {
            const uint32_t reclaim = timeline->suspensions[moment.item].operation;
            found = held.queues[timeline->operations[reclaim].queue].use_once_bytes;
        }
        held_scratch_advance(&held, moment);
    }
    held_scratch_free(&held);
    return found;
}

/* The worker's other threads destroy only what they made, so this one is the runtime's own. */
static bool handler_destroys_queue(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    for (size_t i = 0; i < timeline->queue_count; i++) {
        if (timeline->queues[i].closed_by_stranger && !timeline->queues[i].destroyed_line)
            return true;
    }
    return false;
}

static bool cooperative_queue(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    for (size_t i = 0; i < timeline->dispatch_count; i++) {
        if (timeline->queues[timeline->dispatches[i].queue].cooperative)
            return true;
    }
    return false;
}

static bool cooperative_queue_retains(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    for (size_t i = timeline->dispatch_count; i-- > 0;) {
        const struct timeline_dispatch *dispatch = &timeline->dispatches[i];
        if (timeline->queues[dispatch->queue].cooperative && dispatch->frame)
            return dispatch->path != PATH_USE_ONCE && dispatch->path != PATH_REDUCED;
    }
    return false;
}

/* One thread writes a launch's packet before it announces the next, so these are of two. */
static bool cooperative_launches_raced(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    uint32_t first_packet = UINT32_MAX;
    for (size_t i = 0; first_packet == UINT32_MAX && i < timeline->dispatch_count; i++) {
        if (timeline->queues[timeline->dispatches[i].queue].cooperative)
            first_packet = timeline->dispatches[i].line;
    }
    size_t racers = 0;
    for (size_t i = 0; i < timeline->launch_count; i++)
        racers += timeline->launches[i].cooperative && timeline->launches[i].line < first_packet;
    return racers > 1;
}

static bool during_cooperative_launch(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    for (size_t i = 0; i < timeline->launch_count; i++) {
        const struct timeline_launch *launch = &timeline->launches[i];
        if (launch->cooperative && launch->dispatch == TIMELINE_NONE && !launch->result_line)
            return true;
    }
    return false;
}

static bool queue_denied(const struct scene *scene)
{
    return strcmp(scene->timeline->header.inject, fault_describe(FAULT_FAIL_QUEUE)->name) == 0;
}

static bool unaligned_reserve(const struct scene *scene)
{
    return scene->rules && scene->rules->reserve_bytes % SCRATCH_PAGE_BYTES;
}

static bool reserve_exceeds_pool(const struct scene *scene)
{
    return scene->rules && scene->rules->reserve_bytes > scene->rules->pool_bytes;
}

static bool no_reserve(const struct scene *scene)
{
    return scene->rules && !sizing_usual_reserve(scene->rules);
}

/* A queue keeps the address of scratch that it has given up, but not its slots. */
static bool reserve_held(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    bool *holds = memory_zeroed(timeline->queue_count, sizeof *holds);
    for (size_t i = 0; i < timeline->program_count; i++) {
        const struct timeline_program program = timeline_program(timeline, i);
        const struct timeline_queue *queue = &timeline->queues[program.queue];
        holds[program.queue] = program.tmpring_size && !queue->destroyed_line &&
                               program.base == timeline->agents[queue->agent].pool.base;
    }
    const bool found = timeline->queue_count && memchr(holds, true, timeline->queue_count);
    free(holds);
    return found;
}

static bool pool_without_addresses(const struct scene *scene)
{
    for (size_t i = 0; scene->rules && i < scene->timeline->host_limit_count; i++) {
        const struct timeline_host_limit *limit = &scene->timeline->host_limits[i];
        if (strcmp(limit->resource, HOST_CONFINED_ADDRESSES) == 0)
            return limit->value < scene->rules->pool_bytes;
    }
    return false;
}

static bool zero_async_limit(const struct scene *scene)
{
    return scene->rules && scene->rules->async_reclaim && !scene->rules->use_once_limit;
}

/* Users' `when` holds the names and their `message` the phrases, so neither may change. */
static const struct circumstance {
    const char *name;
    bool (*holds)(const struct scene *scene);
    enum topic topic;
    bool is_of_finding;
    const char *phrase;
    uint32_t (*onset)(const struct timeline *timeline); /* of damage, instead of `holds` */
} table[] = {
    {"queue-destroyed", queue_destroyed, TOPIC_HISTORY, .phrase = " after a queue was destroyed"},
    {"queues-kept", .holds = queues_kept},
    {"allocation-failed-after-destruction", .holds = allocation_failed_after_destruction},

    {"event-of-gone-queue", event_of_gone_queue, TOPIC_ACTIVITY,
     .phrase = ", with an event for a queue that is gone"},
    {"during-reclaim", during_reclaim, TOPIC_ACTIVITY, .phrase = " during a reclaim"},
    {"during-request", during_request, TOPIC_ACTIVITY, .phrase = " during a scratch request"},
    {"during-free", during_free, TOPIC_ACTIVITY, .phrase = " while returning scratch"},
    {"limit-change-met-new-queue", limit_change_met_new_queue, TOPIC_ACTIVITY,
     .phrase = " while the async limit was changing and a queue was created"},
    {"during-limit-change", during_limit_change, TOPIC_ACTIVITY,
     .phrase = " while the async limit was changing"},
    {"use-once-reclaimed", use_once_reclaimed, TOPIC_ACTIVITY,
     .phrase = " after use-once scratch was reclaimed"},
    {"reclaim-of-refused-queue", .holds = scene_reclaim_of_refused_queue},
    {"during-queue-creation", .holds = during_queue_creation},
    {"during-stream-destruction", .holds = during_stream_destruction},
    {"allocation-met-new-queue", .holds = allocation_met_new_queue},
    {"walk-met-destruction", .holds = walk_met_destruction},
    {"during-initial-scratch", .holds = during_initial_scratch},
    {"thread-affinity-failed", .holds = thread_affinity_failed},
    {"stream-just-destroyed", .holds = stream_just_destroyed},
    {"destruction-met-packet", .holds = destruction_met_packet},
    {"handler-destroys-queue", .holds = handler_destroys_queue},
    {"during-cooperative-launch", during_cooperative_launch, TOPIC_ACTIVITY,
     .phrase = " during a cooperative launch"},
    {"cooperative-queue-retains", .holds = cooperative_queue_retains},
    {"cooperative-launches-raced", .holds = cooperative_launches_raced},
    {"cooperative-queue", cooperative_queue, TOPIC_EXIT,
     .phrase = " after using a cooperative queue"},

    {"no-failed-alloc", scene_no_failed_alloc, TOPIC_REQUEST, true,
     .phrase = " (no ALLOC had failed)"},
    {"queue-missed-limit", scene_queue_missed_limit, TOPIC_REQUEST, true,
     .phrase = " (its queue was created while the limit changed)"},
    {"unaligned-reserve", unaligned_reserve, TOPIC_REQUEST,
     .phrase = " (the reserve is not whole pages)"},
    {"reserve-exceeds-pool", reserve_exceeds_pool, TOPIC_CALL,
     .phrase = " (the reserve is larger than the pool)"},
    {"no-reserve", .holds = no_reserve},
    {"reserve-held", .holds = reserve_held},
    {"pool-without-addresses", .holds = pool_without_addresses},
    {"zero-async-limit", .holds = zero_async_limit},
    {"queue-denied", .holds = queue_denied},
    {"reclaim-met-use-once", .holds = reclaim_met_use_once},

    {"reduced-occupancy", scene_reduced_occupancy, .is_of_finding = true},
    {"queue-creation-failed", scene_queue_creation_failed, .is_of_finding = true},
    {"queue-created-empty", scene_queue_created_empty, .is_of_finding = true},
    {"outgrew-alternate", scene_outgrew_alternate, .is_of_finding = true},
    {"reclaimed-since-request", scene_reclaimed_since_request, .is_of_finding = true},
    {"frame-of-16-kib", scene_frame_of_16_kib, .is_of_finding = true},
    {"accumulators-spilled", scene_accumulators_spilled, .is_of_finding = true},
    {"unoptimised-kernel", scene_unoptimised_kernel, .is_of_finding = true},
    {"wave-over-maximum", scene_wave_over_maximum, .is_of_finding = true},

    {"released-twice", .onset = damage_released_twice},
    {"reclaim-overlapped", .onset = damage_reclaim_overlapped},
    {"use-once-bit-undone", .onset = damage_use_once_bit_undone},
    {"binding-at-zero", .onset = damage_binding_at_zero},
    {"read-index-lags", .onset = damage_read_index_lags},
    {"limit-changed-after-destruction", .onset = damage_limit_after_destruction},
    {"empty-grant", .onset = damage_empty_grant},
};

static circumstances bit(size_t row)
{
    _Static_assert(COUNT_OF(table) <= MAX_CIRCUMSTANCES, "a set has a bit for each");
    return UINT64_C(1) << row;
}

struct run_circumstances circumstances_of_run(const struct scene *scene)
{
    struct run_circumstances run;
    for (size_t row = 0; row < COUNT_OF(table); row++) {
        if (table[row].onset)
            run.onsets[row] = table[row].onset(scene->timeline);
        else
            run.onsets[row] = !table[row].is_of_finding && table[row].holds(scene) ? 0 : NO_DAMAGE;
    }
    return run;
}

circumstances circumstances_of_finding(const struct run_circumstances *run,
                                       const struct scene *scene)
{
    circumstances set = 0;
    for (size_t row = 0; row < COUNT_OF(table); row++) {
        if (table[row].is_of_finding ? table[row].holds(scene) : scene->line >= run->onsets[row])
            set |= bit(row);
    }
    return set;
}

bool circumstances_have_damage(circumstances set)
{
    for (size_t row = 0; row < COUNT_OF(table); row++) {
        if ((set & bit(row)) && table[row].onset)
            return true;
    }
    return false;
}

bool circumstances_read(const struct node *node, circumstances *set, struct error *error)
{
    const char *names[COUNT_OF(table) + 1] = {0};
    for (size_t row = 0; row < COUNT_OF(table); row++)
        names[row] = table[row].name;

    size_t count, row;
    const struct node *items = node_items(node, &count);
    for (size_t i = 0; i < count; i++) {
        if (!node_choice(&items[i], names, &row, error))
            return false;
        *set |= bit(row);
    }
    return count || node_fail(node, error, "the list is empty");
}

void circumstances_list(circumstances set, struct words *names)
{
    for (size_t row = 0; row < COUNT_OF(table); row++) {
        if (set & bit(row))
            words_add(names, table[row].name);
    }
}

const char *circumstances_phrase(circumstances set, enum topic topic)
{
    for (size_t row = 0; row < COUNT_OF(table); row++) {
        if ((set & bit(row)) && table[row].phrase && table[row].topic == topic)
            return table[row].phrase;
    }
    return "";
}
