/* SPDX-License-Identifier: MIT */
/* Pairs scratch events into operations, and joins each request with the packet that made it. */
#include "driver/base/memory.h"
#include "driver/timeline/reader.h"

enum {
    /* Real operations nest two deep. This keeps a record full of lone STARTs linear to read. */
    MAX_NESTING_SEARCHED = 32
};

static const char *const kind_names[] = {
    [OPERATION_ALLOC] = "alloc",
    [OPERATION_FREE] = "free",
    [OPERATION_RECLAIM] = "reclaim",
};

const char *operation_kind_name(enum operation_kind kind)
{
    return kind_names[kind];
}

/* With another tool between, indexes do not match: take the first packet that does not fit. */
static uint32_t requester_by_order(struct reader *reader, struct queue_state *state)
{
    while (state->first_candidate < state->dispatch_count) {
        const uint32_t index = state->dispatches[state->first_candidate++];
        const struct timeline_dispatch *dispatch = &reader->timeline->dispatches[index];
        const bool was_bound = !state->reclaimed_line || dispatch->line < state->reclaimed_line;
        const uint64_t room = was_bound ? state->retained_wave_bytes : 0;
        if ((uint64_t)dispatch->frame * dispatch->wave > room)
            return index;
    }
    return TIMELINE_NONE;
}

static void join_request(struct reader *reader, uint32_t operation)
{
    struct timeline *timeline = reader->timeline;
    struct timeline_operation *alloc = &timeline->operations[operation];
    struct queue_state *state = &reader->queue_states[alloc->queue];
    state->last_alloc = operation;
    state->last_alloc_index = field_required_number(reader, "index");
    alloc->dispatch = timeline->queues[alloc->queue].intercepted
                          ? requester_by_order(reader, state)
                          : reader_dispatch(reader, alloc->queue, state->last_alloc_index);
    if (alloc->dispatch == TIMELINE_NONE)
        return;
    timeline->dispatches[alloc->dispatch].alloc = operation;
    queue_note_reached(state, timeline->dispatches[alloc->dispatch].index);
}

static uint32_t add_operation(struct reader *reader, enum operation_kind kind, uint32_t queue)
{
    struct timeline *timeline = reader->timeline;
    const uint32_t index = (uint32_t)timeline->operation_count;
    struct timeline_operation *operation =
        ARRAY_APPEND(timeline->operations, timeline->operation_count);
    *operation = (struct timeline_operation){
        .kind = kind,
        .queue = queue,
        .dispatch = TIMELINE_NONE,
        .parent = TIMELINE_NONE,
        .use_once = field_flag(reader, "use_once"),
        .alternate = field_flag(reader, "alternate"),
    };
    struct queue_state *state = &reader->queue_states[queue];
    if (kind == OPERATION_ALLOC) {
        join_request(reader, index);
    } else if (operation->use_once && state->unreturned != TIMELINE_NONE) {
        operation->dispatch = timeline->operations[state->unreturned].dispatch;
        state->unreturned = TIMELINE_NONE;
    }
    return index;
}

uint32_t reader_open_operation(struct reader *reader)
{
    const struct timeline_operation *operations = reader->timeline->operations;
    const uint32_t process = reader_process(reader);
    uint32_t index = index_map_get(&reader->open_operations_by_thread, process, reader->tid);
    while (index != TIMELINE_NONE && operations[index].end_line)
        index = operations[index].parent;
    index_map_set(&reader->open_operations_by_thread, process, reader->tid, index);
    return index;
}

static void read_start(struct reader *reader, enum operation_kind kind, uint32_t queue)
{
    const uint32_t parent = reader_open_operation(reader);
    const uint32_t index = add_operation(reader, kind, queue);
    struct timeline_operation *operation = &reader->timeline->operations[index];
    operation->parent = parent;
    operation->start_line = reader->line;
    operation->start_use_once = operation->use_once;
    operation->start_alternate = operation->alternate;
    operation->start_ns = reader->ns;
    index_map_set(&reader->open_operations_by_thread, reader_process(reader), reader->tid, index);
    reader_add_moment(reader, MOMENT_OPERATION_START, index);
}

static uint32_t find_start(struct reader *reader, enum operation_kind kind, uint32_t queue)
{
    struct timeline_operation *operations = reader->timeline->operations;
    const uint32_t innermost = reader_open_operation(reader);
    uint32_t index = innermost;
    for (unsigned depth = 0; index != TIMELINE_NONE && depth < MAX_NESTING_SEARCHED; depth++) {
        struct timeline_operation *open = &operations[index];
        if (!open->end_line && open->kind == kind && open->queue == queue) {
            open->crossed = index != innermost;
            return index;
        }
        index = open->parent;
    }
    return TIMELINE_NONE;
}

static void read_outcome(struct reader *reader, uint32_t index)
{
    const struct timeline *timeline = reader->timeline;
    struct timeline_operation *alloc = &timeline->operations[index];
    struct queue_state *state = &reader->queue_states[alloc->queue];
    alloc->bytes = field_required_number(reader, "bytes");
    alloc->base = field_number(reader, "base");
    alloc->slots = field_number32(reader, "slots");
    alloc->wave_bytes = field_number32(reader, "wave_bytes");
    alloc->failed = field_flag(reader, "failed");
    alloc->has_free_bytes = field_exists(reader, "free_bytes");
    alloc->free_bytes = field_number(reader, "free_bytes");
    alloc->has_spare_bytes = field_exists(reader, "spare_bytes");
    alloc->spare_bytes = field_number(reader, "spare_bytes");
    alloc->end_names_other_packet = field_number(reader, "index") != state->last_alloc_index;
    if (alloc->alternate)
        return;

    const uint64_t slots =
        geometry_slots(&timeline->agents[timeline->queues[alloc->queue].agent].geometry);
    state->unreturned = alloc->use_once ? index : TIMELINE_NONE;
    state->retained_wave_bytes = alloc->use_once || !slots ? 0 : alloc->bytes / slots;
    state->reclaimed_line = 0;
}

static void read_queue_profiling(struct reader *reader)
{
    if (field_required_number(reader, "queue") == 0)
        return;
    const uint32_t queue = reader_queue(reader);
    const bool is_end = field_is_end_edge(reader);
    if (reader->failed)
        return;
    struct queue_state *state = &reader->queue_states[queue];
    if (!is_end)
        state->open_profiling_calls++;
    else if (state->open_profiling_calls)
        state->open_profiling_calls--;
    state->last_profiling_line = reader->line;
}

static void note_bit_unchanged(struct reader *reader, const struct timeline_operation *operation)
{
    const struct queue_state *state = &reader->queue_states[operation->queue];
    uint32_t *line = &reader->timeline->queues[operation->queue].bit_undone_line;
    if (!*line &&
        (state->open_profiling_calls || state->last_profiling_line > operation->start_line))
        *line = operation->start_line;
}

static void read_end(struct reader *reader, enum operation_kind kind, uint32_t queue)
{
    uint32_t index = find_start(reader, kind, queue);
    if (index == TIMELINE_NONE)
        index = add_operation(reader, kind, queue);
    struct timeline_operation *operation = &reader->timeline->operations[index];
    operation->end_line = reader->line;
    operation->end_ns = reader->ns;
    operation->use_once = field_flag(reader, "use_once");
    operation->alternate = field_flag(reader, "alternate");
    if (kind == OPERATION_ALLOC)
        read_outcome(reader, index);
    else if (kind == OPERATION_RECLAIM && !operation->alternate)
        reader->queue_states[queue].reclaimed_line = reader->line;
    if (operation->failed || field_flag(reader, "still_use_once"))
        note_bit_unchanged(reader, operation);
    reader_add_moment(reader, MOMENT_OPERATION_END, index);
}

static void read_event(struct reader *reader)
{
    reader->timeline->event_count++;
    if (field_required_number(reader, "queue") == 0) {
        reader->timeline->stray_event_count++;
        return;
    }
    const uint32_t queue = reader_queue(reader);
    const enum operation_kind kind =
        (enum operation_kind)field_choice(reader, "operation", kind_names, COUNT_OF(kind_names));
    const bool is_end = field_is_end_edge(reader);
    if (reader->failed)
        return;
    if (is_end)
        read_end(reader, kind, queue);
    else
        read_start(reader, kind, queue);
}

static void read_async_limit(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    const uint32_t process = reader_process(reader);
    if (!field_is_end_edge(reader)) {
        index_map_set(&reader->open_limits_by_thread, process, reader->tid,
                      (uint32_t)timeline->limit_count);
        reader_add_moment(reader, MOMENT_LIMIT_START, timeline->limit_count);
        *ARRAY_APPEND(timeline->limits, timeline->limit_count) = (struct timeline_limit){
            .agent = reader_agent(reader),
            .start_line = reader->line,
            .bytes = field_number(reader, "bytes"),
        };
        return;
    }
    const uint32_t index = index_map_get(&reader->open_limits_by_thread, process, reader->tid);
    if (index == TIMELINE_NONE) {
        reader_fail(reader, "it ends a call that did not start");
        return;
    }
    timeline->limits[index].end_line = reader->line;
    timeline->limits[index].status = field_number32(reader, "status");
    timeline->limits[index].has_reported = field_exists(reader, "async_limit");
    timeline->limits[index].reported = field_number(reader, "async_limit");
    index_map_set(&reader->open_limits_by_thread, process, reader->tid, TIMELINE_NONE);
    reader_add_moment(reader, MOMENT_LIMIT_END, index);
}

static void read_memory_fault(struct reader *reader)
{
    if (!reader->timeline->fault.line)
        reader->timeline->fault = (struct timeline_fault){
            .process = reader_process(reader),
            .line = reader->line,
            .address = field_number(reader, "address"),
        };
}

const struct fact_reader event_facts[] = {
    {"memory-fault", read_memory_fault},
    {"event", read_event},
    {"async-limit", read_async_limit},
    {"queue-profiling", read_queue_profiling},
    {0},
};
