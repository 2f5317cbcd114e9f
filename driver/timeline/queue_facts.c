/* SPDX-License-Identifier: MIT */
/* The tap's facts about queues and their packets. */
#include <inttypes.h>
#include <string.h>

#include "common/tap_interface.h"
#include "driver/base/memory.h"
#include "driver/timeline/reader.h"

void queue_note_reached(struct queue_state *queue, uint64_t index)
{
    if (queue->passed < index)
        queue->passed = index;
}

static void note_progress(struct reader *reader, uint32_t queue)
{
    queue_note_reached(&reader->queue_states[queue], field_number(reader, "read_index"));
}

static void read_queue_created(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    const uint32_t index = (uint32_t)timeline->queue_count;
    const uint64_t address = field_number(reader, "address");
    const struct timeline_queue queue = {
        .process = reader_process(reader),
        .agent = reader_agent(reader),
        .id = field_number32(reader, "queue"),
        .frame = field_number32(reader, "frame"),
        .packets = field_number32(reader, "packets"),
        .cooperative = field_flag(reader, "cooperative"),
        .intercepted = field_flag(reader, "intercepted"),
        .limit_was_changing = field_flag(reader, "limit_was_changing"),
        .created_line = reader->line,
        .created_ns = reader->ns,
        .error = TIMELINE_NONE,
    };
    *ARRAY_APPEND(timeline->queues, timeline->queue_count) = queue;
    reader->queue_states = array_grow(reader->queue_states, index, sizeof *reader->queue_states);
    reader->queue_states[index] = (struct queue_state){
        .address = address,
        .creator_tid = reader->tid,
        .last_alloc = TIMELINE_NONE,
        .unreturned = TIMELINE_NONE,
        .latest_programs = {TIMELINE_NONE, TIMELINE_NONE},
    };
    index_map_set(&reader->queues_by_id, queue.process, queue.id, index);
    index_map_set(&reader->queues_by_address, queue.process, address, index);
    reader_add_moment(reader, MOMENT_QUEUE_CREATED, index);
}

static void read_queue_destroyed(struct reader *reader)
{
    const uint32_t index = reader_queue(reader);
    const bool is_end = field_is_end_edge(reader);
    if (reader->failed)
        return;
    note_progress(reader, index);
    reader_add_moment(reader, is_end ? MOMENT_QUEUE_DESTROYED : MOMENT_QUEUE_CLOSING, index);
    struct timeline_queue *queue = &reader->timeline->queues[index];
    queue->closed_by_stranger =
        reader->tid != reader->pid && reader->tid != reader->queue_states[index].creator_tid;
    if (!is_end)
        return;
    queue->destroyed_line = reader->line;
    queue->freed_on_gpu = field_flag(reader, "freed_on_gpu");
    queue->stayed_on_gpu |= field_flag(reader, "on_gpu");
    queue->destroyed_ns = reader->ns;
    /* One of the runtime's own queues may be given the address next. */
    const uint64_t address = reader->queue_states[index].address;
    if (index_map_get(&reader->queues_by_address, queue->process, address) == index)
        index_map_set(&reader->queues_by_address, queue->process, address, TIMELINE_NONE);
}

static void read_queue_progress(struct reader *reader)
{
    const uint32_t queue = reader_queue(reader);
    if (!reader->failed)
        note_progress(reader, queue);
}

static bool was_granted_and_reclaimed(const struct timeline *timeline, uint32_t request)
{
    const struct timeline_operation *alloc = &timeline->operations[request];
    for (size_t i = 0; alloc->base && i < timeline->operation_count; i++) {
        const struct timeline_operation *other = &timeline->operations[i];
        if (other->kind == OPERATION_RECLAIM && other->queue == alloc->queue &&
            (!other->end_line || other->end_line > alloc->end_line))
            return true;
    }
    return false;
}

/* A request that fails ends like a use-once grant. The error follows it, with no FREE between. */
static void blame_last_request(struct reader *reader, struct timeline_problem *problem)
{
    const struct queue_state *state = &reader->queue_states[problem->queue];
    if (state->last_alloc == TIMELINE_NONE ||
        was_granted_and_reclaimed(reader->timeline, state->last_alloc))
        return;
    struct timeline_operation *alloc = &reader->timeline->operations[state->last_alloc];
    if (alloc->end_line && !(alloc->use_once && state->unreturned == state->last_alloc))
        return;
    alloc->failed = true;
    problem->dispatch = alloc->dispatch;
}

static void read_queue_error(struct reader *reader)
{
    const uint32_t queue = reader_queue(reader);
    if (reader->failed)
        return;
    struct timeline *timeline = reader->timeline;
    if (timeline->queues[queue].error == TIMELINE_NONE)
        timeline->queues[queue].error = (uint32_t)timeline->problem_count;
    note_progress(reader, queue);

    struct timeline_problem *problem = reader_add_problem(reader, PROBLEM_QUEUE_ERROR);
    problem->queue = queue;
    const bool is_out_of_resources = problem_is_refusal(problem);
    timeline->queues[queue].stayed_on_gpu |= is_out_of_resources && field_flag(reader, "on_gpu");
    /* A packet that is refused holds the read index. One that faults may have let it move on. */
    if (field_exists(reader, "read_index"))
        problem->dispatch = (is_out_of_resources ? reader_dispatch : reader_dispatch_up_to)(
            reader, queue, field_number(reader, "read_index"));
    if (is_out_of_resources)
        blame_last_request(reader, problem);
}

static struct timeline_dispatch read_dispatch(struct reader *reader)
{
    struct timeline_dispatch dispatch = {
        .kernel = field_text(reader, "kernel"),
        .index = field_required_number(reader, "index"),
        .submit_ns = reader->ns,
        .queue = reader_queue(reader),
        .launch = TIMELINE_NONE,
        .alloc = TIMELINE_NONE,
        .detail = TIMELINE_NONE,
        .line = reader->line,
        .tid = field_exists(reader, "thread") ? field_number32(reader, "thread") : reader->tid,
        .frame = field_number32(reader, "frame"),
        .dynamic_stack = field_flag(reader, "dynamic_stack"),
    };
    uint32_t block[3];
    field_numbers(reader, "grid", UINT32_MAX, dispatch.grid, 3);
    field_numbers(reader, "block", UINT16_MAX, block, 3);
    for (size_t i = 0; i < 3; i++)
        dispatch.block[i] = (uint16_t)block[i];

    const uint32_t wave = field_number32(reader, "wave");
    if (wave != 0 && wave != 32 && wave != 64)
        reader_fail(reader, "'wave' must be 32 or 64");
    dispatch.wave = (uint8_t)wave;
    return dispatch;
}

static void read_packet(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    struct timeline_dispatch dispatch = read_dispatch(reader);
    if (reader->failed)
        return;
    struct queue_state *state = &reader->queue_states[dispatch.queue];
    if (state->dispatch_count &&
        timeline->dispatches[state->dispatches[state->dispatch_count - 1]].index >= dispatch.index)
        reader_fail(reader, "index %" PRIu64 " does not follow the queue's last", dispatch.index);
    if (!dispatch.wave) {
        const uint32_t agent = timeline->queues[dispatch.queue].agent;
        dispatch.wave = timeline->agents[agent].geometry.wave == 32 ? 32 : 64;
    }

    const uint32_t index = (uint32_t)timeline->dispatch_count;
    *ARRAY_APPEND(timeline->dispatches, timeline->dispatch_count) = dispatch;
    *ARRAY_APPEND(state->dispatches, state->dispatch_count) = index;
    note_progress(reader, dispatch.queue);
    reader_add_moment(reader, MOMENT_DISPATCH, index);
    if (field_exists(reader, "tag"))
        launch_join_packet(reader, field_number(reader, "tag"), index);
    if (field_exists(reader, "counters")) {
        const char *counters = field_text(reader, "counters");
        struct timeline_detail *detail = timeline_add_detail(reader->timeline, index);
        detail->wants_waves = strstr(counters, COUNTER_WAVES) != NULL;
        detail->wants_valu_instructions = strstr(counters, COUNTER_VALU_INSTRUCTIONS) != NULL;
    }
}

static void read_completed(struct reader *reader)
{
    const uint32_t queue = reader_queue(reader);
    const uint64_t index = field_required_number(reader, "index");
    if (reader->failed)
        return;
    const uint32_t dispatch = reader_dispatch(reader, queue, index);
    if (dispatch == TIMELINE_NONE) {
        reader_fail(reader, "no earlier fact introduces packet %" PRIu64, index);
        return;
    }
    struct timeline_detail *detail = timeline_add_detail(reader->timeline, dispatch);
    detail->begin_ns = field_number(reader, "begin_ns");
    detail->end_ns = field_number(reader, "end_ns");
    detail->complete_ns = reader->ns;
    queue_note_reached(&reader->queue_states[queue], index + 1);
}

static void read_packets_missed(struct reader *reader)
{
    const uint32_t queue = reader_queue(reader);
    if (!reader->failed)
        reader_add_problem(reader, PROBLEM_PACKETS_MISSED)->queue = queue;
}

const struct fact_reader queue_facts[] = {
    {"packet", read_packet},
    {"packets-missed", read_packets_missed},
    {"completed", read_completed},
    {"queue-created", read_queue_created},
    {"queue-destroyed", read_queue_destroyed},
    {"queue-progress", read_queue_progress},
    {"queue-error", read_queue_error},
    {0},
};
