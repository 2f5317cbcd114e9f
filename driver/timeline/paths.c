/* SPDX-License-Identifier: MIT */
/*
 * The one place that says which path a launch took. It goes by evidence alone, never by a policy or
 * by what a case expects, and where the evidence is missing it says that.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/timeline/held_scratch.h"
#include "driver/timeline/reader.h"

#define LOGGED_REFUSAL "HSA_STATUS_ERROR_OUT_OF_RESOURCES"
#define LOGGED_QUEUE "Queue at "

bool problem_is_refusal(const struct timeline_problem *problem)
{
    return problem->kind == PROBLEM_QUEUE_ERROR && problem->status == QUEUE_STATUS_OUT_OF_RESOURCES;
}

static enum scratch_path path_of_request(const struct timeline *timeline,
                                         const struct timeline_operation *alloc)
{
    if (alloc->failed)
        return PATH_REFUSED;
    if (!alloc->end_line)
        return PATH_UNOBSERVED;
    if (alloc->alternate)
        return PATH_ALTERNATE;
    if (!alloc->use_once)
        return PATH_PRIMARY;
    uint64_t wave_bytes = alloc->wave_bytes;
    if (!wave_bytes && alloc->dispatch != TIMELINE_NONE)
        wave_bytes = (uint64_t)timeline->dispatches[alloc->dispatch].frame *
                     timeline->dispatches[alloc->dispatch].wave;
    return path_of_use_once(alloc->bytes, wave_bytes, alloc->slots);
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

/* Whether a packet without a request reused scratch is left for its turn. */
static void derive_dispatch(const struct reader *reader, struct timeline_dispatch *dispatch)
{
    dispatch->passed = was_passed(reader, dispatch);
    dispatch->path = dispatch->frame ? PATH_UNOBSERVED : PATH_NONE;
    if (!dispatch->frame || dispatch->alloc == TIMELINE_NONE)
        return;
    const struct timeline_operation *alloc = &reader->timeline->operations[dispatch->alloc];
    dispatch->path = alloc->path;
    dispatch->bound_bytes = alloc->failed ? 0 : alloc->bytes;
}

struct walk {
    struct reader *reader;
    struct held_scratch held;
    struct queue_progress {
        size_t submitted, taken; /* of its dispatches */
    } *queues;
    size_t position; /* of the moment at hand */
    struct turn {
        size_t after; /* that moment's position */
        uint32_t dispatch;
    } *turns;
    size_t turn_count;
};

/* A queue's bindings only shrink between its requests, so its turn is the best that one had. */
static void take_turns(struct walk *walk, uint32_t queue)
{
    struct timeline *timeline = walk->reader->timeline;
    struct queue_progress *progress = &walk->queues[queue];
    const struct queue_scratch *held = &walk->held.queues[queue];
    for (; progress->taken < progress->submitted; progress->taken++) {
        const uint32_t index = walk->reader->queue_states[queue].dispatches[progress->taken];
        struct timeline_dispatch *dispatch = &timeline->dispatches[index];
        if (dispatch->alloc != TIMELINE_NONE)
            return;
        if (!dispatch->frame)
            continue;
        *ARRAY_APPEND(walk->turns, walk->turn_count) = (struct turn){walk->position, index};
        if (dispatch->passed && (held->main.bytes || held->alternate.bytes))
            dispatch->path = PATH_REUSED;
    }
}

/* Those that waited behind a request that never ended are passed over. */
static void end_operation(struct walk *walk, uint32_t index)
{
    const struct timeline *timeline = walk->reader->timeline;
    const struct timeline_operation *operation = &timeline->operations[index];
    if (operation->dispatch == TIMELINE_NONE ||
        timeline->dispatches[operation->dispatch].alloc != index)
        return;
    struct queue_progress *progress = &walk->queues[operation->queue];
    const uint32_t *dispatches = walk->reader->queue_states[operation->queue].dispatches;
    while (progress->taken < progress->submitted &&
           dispatches[progress->taken] <= operation->dispatch)
        progress->taken++;
    take_turns(walk, operation->queue);
}

/* From the end, and in place: a long record's moments take tens of megabytes. */
static void insert_turns(struct timeline *timeline, const struct turn *turns, size_t count)
{
    size_t end = timeline->moment_count;
    for (size_t i = 0; i < count; i++)
        *ARRAY_APPEND(timeline->moments, timeline->moment_count) = (struct timeline_moment){0};
    struct timeline_moment *moments = timeline->moments;
    for (; count; count--) {
        const struct turn *turn = &turns[count - 1];
        const size_t first = turn->after + 1;
        memmove(moments + first + count, moments + first, (end - first) * sizeof *moments);
        moments[turn->after + count] =
            (struct timeline_moment){MOMENT_TURN, turn->dispatch, moments[turn->after].line};
        end = first;
    }
}

static void derive_reuse(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    const struct timeline_moment *moments = timeline->moments;
    struct walk walk = {reader,
                        .queues = memory_zeroed(timeline->queue_count, sizeof *walk.queues)};
    held_scratch_init(&walk.held, timeline);
    for (size_t i = 0; i < timeline->moment_count; i++) {
        walk.position = i;
        held_scratch_advance(&walk.held, moments[i]);
        if (moments[i].kind == MOMENT_OPERATION_END) {
            end_operation(&walk, moments[i].item);
        } else if (moments[i].kind == MOMENT_DISPATCH) {
            const uint32_t queue = timeline->dispatches[moments[i].item].queue;
            walk.queues[queue].submitted++;
            take_turns(&walk, queue);
        }
    }
    held_scratch_free(&walk.held);
    free(walk.queues);
    insert_turns(timeline, walk.turns, walk.turn_count);
    free(walk.turns);
}

static bool shows_refusal(const struct timeline *timeline)
{
    bool found = false;
    for (size_t i = 0; i < timeline->problem_count; i++)
        found |= problem_is_refusal(&timeline->problems[i]);
    for (size_t i = 0; i < timeline->operation_count; i++)
        found |= timeline->operations[i].failed;
    return found;
}

/* The first packet that needs scratch and is not known to have run. An address of 0 is any. */
static uint32_t find_stalled(const struct reader *reader, uint64_t queue_address)
{
    const struct timeline *timeline = reader->timeline;
    for (uint32_t i = 0; i < timeline->dispatch_count; i++) {
        const struct timeline_dispatch *dispatch = &timeline->dispatches[i];
        const bool has_result =
            dispatch->launch != TIMELINE_NONE && timeline->launches[dispatch->launch].result_line;
        if (dispatch->frame && !dispatch->passed && !has_result &&
            (!queue_address || reader->queue_states[dispatch->queue].address == queue_address))
            return i;
    }
    return TIMELINE_NONE;
}

/*
 * For a queue without an error callback, ROCr prints the error and aborts. Without events, that
 * is all there is to see of a refusal, so it becomes the queue's error.
 */
static void add_logged_refusal(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    const struct timeline_end *end = &timeline->end;
    if (end->signal != SIGABRT || !strstr(end->log_tail, LOGGED_REFUSAL) || shows_refusal(timeline))
        return;
    const char *named = strstr(end->log_tail, LOGGED_QUEUE);
    const uint32_t dispatch =
        find_stalled(reader, named ? strtoull(named + strlen(LOGGED_QUEUE), NULL, 16) : 0);
    if (dispatch == TIMELINE_NONE)
        return;

    const uint32_t queue = timeline->dispatches[dispatch].queue;
    if (timeline->queues[queue].error == TIMELINE_NONE)
        timeline->queues[queue].error = (uint32_t)timeline->problem_count;
    struct timeline_problem *problem =
        reader_add_bare_problem(reader, PROBLEM_QUEUE_ERROR, timeline->queues[queue].process);
    problem->queue = queue;
    problem->dispatch = dispatch;
    problem->status = QUEUE_STATUS_OUT_OF_RESOURCES;
    problem->message = LOGGED_REFUSAL;
    problem->line = end->line;
    problem->ns = end->ns;
}

/* A queue that stops on a packet has refused it, whatever the events said before. */
static void derive_refusal(struct timeline *timeline, struct timeline_problem *problem)
{
    if (problem->kind != PROBLEM_QUEUE_ERROR || problem->dispatch == TIMELINE_NONE)
        return;
    struct timeline_dispatch *dispatch = &timeline->dispatches[problem->dispatch];
    problem->launch = dispatch->launch;
    if (problem_is_refusal(problem) && dispatch->frame)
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

/* HIP can turn a frame down before there is a packet. Once a queue has stopped, any call fails. */
static void derive_rejections(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->problem_count; i++) {
        const struct timeline_problem *problem = &timeline->problems[i];
        if (problem->kind == PROBLEM_QUEUE_ERROR)
            return;
        if (problem->kind != PROBLEM_CALL_FAILED || problem->launch == TIMELINE_NONE)
            continue;
        struct timeline_launch *launch = &timeline->launches[problem->launch];
        if (launch->frame && launch->dispatch == TIMELINE_NONE)
            launch->path = PATH_REFUSED;
    }
}

void paths_derive(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    for (size_t i = 0; i < timeline->operation_count; i++) {
        if (timeline->operations[i].kind == OPERATION_ALLOC)
            timeline->operations[i].path = path_of_request(timeline, &timeline->operations[i]);
    }
    for (size_t i = 0; i < timeline->dispatch_count; i++)
        derive_dispatch(reader, &timeline->dispatches[i]);
    derive_reuse(reader);
    add_logged_refusal(reader);
    for (size_t i = 0; i < timeline->problem_count; i++)
        derive_refusal(timeline, &timeline->problems[i]);
    for (size_t i = 0; i < timeline->launch_count; i++)
        derive_launch(timeline, &timeline->launches[i]);
    derive_rejections(timeline);
}
