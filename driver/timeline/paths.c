/* SPDX-License-Identifier: MIT */
/* Says which path each dispatch was seen to take. Where the evidence is missing, it says that. */
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/timeline/reader.h"

enum {
    MAIN,
    ALTERNATE,
    BINDING_KINDS
};

/* Per ALLOC, the line on which a reclaim of its binding ended, or 0. */
static uint32_t *find_reclaims(const struct timeline *timeline)
{
    uint32_t *reclaimed_lines = memory_zeroed(timeline->operation_count, sizeof(uint32_t));
    /* Each queue's latest grants, as index + 1. */
    uint32_t (*latest)[BINDING_KINDS] = memory_zeroed(timeline->queue_count, sizeof *latest);
    for (size_t i = 0; i < timeline->operation_count; i++) {
        const struct timeline_operation *operation = &timeline->operations[i];
        uint32_t *grant = &latest[operation->queue][operation->alternate ? ALTERNATE : MAIN];
        if (operation->kind == OPERATION_ALLOC) {
            *grant = (uint32_t)i + 1;
        } else if (operation->kind == OPERATION_RECLAIM && *grant &&
                   timeline->operations[*grant - 1].end_line < operation->start_line) {
            reclaimed_lines[*grant - 1] = operation->end_line;
            *grant = 0;
        }
    }
    free(latest);
    return reclaimed_lines;
}

static enum scratch_path path_of_request(const struct timeline_operation *alloc,
                                         const struct timeline_dispatch *dispatch)
{
    if (alloc->failed)
        return PATH_REFUSED;
    if (!alloc->end_line)
        return PATH_UNOBSERVED;
    if (alloc->alternate)
        return PATH_ALTERNATE;
    if (!alloc->use_once)
        return PATH_PRIMARY;
    const uint64_t wave_bytes =
        alloc->wave_bytes ? alloc->wave_bytes : (uint64_t)dispatch->frame * dispatch->wave;
    return alloc->bytes / wave_bytes < alloc->slots ? PATH_REDUCED : PATH_USE_ONCE;
}

/* The firmware stalls on a packet until its request is answered, and START comes before that. */
static bool was_passed(const struct reader *reader, const struct timeline_dispatch *dispatch)
{
    const struct timeline *timeline = reader->timeline;
    if (dispatch->index < reader->queue_states[dispatch->queue].passed)
        return true;
    /* A proxy's read index says nothing, so a clean exit has to do. */
    const struct timeline_end *end = &timeline->end;
    const struct timeline_queue *queue = &timeline->queues[dispatch->queue];
    return queue->intercepted && queue->error == TIMELINE_NONE && end->line && !end->exit_code &&
           !end->signal;
}

static bool is_live(uint32_t grant, const uint32_t *reclaimed_lines, uint32_t line)
{
    return grant != TIMELINE_NONE && (!reclaimed_lines[grant] || line < reclaimed_lines[grant]);
}

static void derive_queue(struct reader *reader, const struct queue_state *queue,
                         const uint32_t *reclaimed_lines)
{
    const struct timeline *timeline = reader->timeline;
    uint32_t grants[BINDING_KINDS] = {TIMELINE_NONE, TIMELINE_NONE};
    for (size_t i = 0; i < queue->dispatch_count; i++) {
        struct timeline_dispatch *dispatch = &timeline->dispatches[queue->dispatches[i]];
        dispatch->passed = was_passed(reader, dispatch);
        if (!dispatch->frame) {
            dispatch->path = PATH_NONE;
        } else if (dispatch->alloc == TIMELINE_NONE) {
            const bool is_bound = is_live(grants[MAIN], reclaimed_lines, dispatch->line) ||
                                  is_live(grants[ALTERNATE], reclaimed_lines, dispatch->line);
            dispatch->path = is_bound && dispatch->passed ? PATH_REUSED : PATH_UNOBSERVED;
        } else {
            const struct timeline_operation *alloc = &timeline->operations[dispatch->alloc];
            dispatch->path = path_of_request(alloc, dispatch);
            dispatch->bound_bytes = alloc->failed ? 0 : alloc->bytes;
            if (dispatch->path == PATH_ALTERNATE)
                grants[ALTERNATE] = dispatch->alloc;
            else
                grants[MAIN] = dispatch->path == PATH_PRIMARY ? dispatch->alloc : TIMELINE_NONE;
        }
    }
}

/* A runtime without events still reports the error, with the queue stopped on the packet. */
static void derive_refusal(struct timeline *timeline, struct timeline_problem *problem)
{
    if (problem->kind != PROBLEM_QUEUE_ERROR || problem->dispatch == TIMELINE_NONE)
        return;
    struct timeline_dispatch *dispatch = &timeline->dispatches[problem->dispatch];
    problem->launch = dispatch->launch;
    if (problem->status == QUEUE_STATUS_OUT_OF_RESOURCES && dispatch->frame &&
        !timeline->processes[problem->process].has_events)
        dispatch->path = PATH_REFUSED;
}

static void derive_launch(const struct timeline *timeline, struct timeline_launch *launch)
{
    if (launch->dispatch == TIMELINE_NONE) {
        launch->path = launch->frame ? PATH_UNOBSERVED : PATH_NONE;
        return;
    }
    launch->path = timeline->dispatches[launch->dispatch].path;
    launch->bound_bytes = timeline->dispatches[launch->dispatch].bound_bytes;
}

void paths_derive(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    uint32_t *reclaimed_lines = find_reclaims(timeline);
    for (size_t i = 0; i < timeline->queue_count; i++)
        derive_queue(reader, &reader->queue_states[i], reclaimed_lines);
    free(reclaimed_lines);
    for (size_t i = 0; i < timeline->problem_count; i++)
        derive_refusal(timeline, &timeline->problems[i]);
    for (size_t i = 0; i < timeline->launch_count; i++)
        derive_launch(timeline, &timeline->launches[i]);
}
