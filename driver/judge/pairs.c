/* SPDX-License-Identifier: MIT */
#include <inttypes.h>

#include "driver/judge/checks.h"

static const char *const event_names[] = {
    [OPERATION_ALLOC] = "ALLOC",
    [OPERATION_FREE] = "FREE",
    [OPERATION_RECLAIM] = "ASYNC_RECLAIM",
};

/* The handler ends a request before it reports that the request failed. */
static bool was_refused(const struct timeline *timeline, const struct timeline_operation *operation)
{
    for (size_t i = 0; operation->kind == OPERATION_ALLOC && i < timeline->problem_count; i++) {
        const struct timeline_problem *problem = &timeline->problems[i];
        if (problem->kind == PROBLEM_QUEUE_ERROR && problem->queue == operation->queue &&
            problem->status == QUEUE_STATUS_OUT_OF_RESOURCES &&
            problem->line > operation->start_line)
            return true;
    }
    return false;
}

/* An END may still be on its way when a process dies, or when nobody waited for it. */
static bool end_is_overdue(const struct timeline *timeline,
                           const struct timeline_operation *operation)
{
    if (operation->dispatch != TIMELINE_NONE && timeline->dispatches[operation->dispatch].settled)
        return true;
    if (was_refused(timeline, operation))
        return true;
    const struct timeline_process *process =
        &timeline->processes[timeline->queues[operation->queue].process];
    return process->finished && !timeline->end.signal && !timeline->end.timed_out;
}

static void report_unpaired(struct trial *trial, const struct timeline_operation *operation)
{
    const char *name = event_names[operation->kind];
    bool started = operation->start_line != 0;
    struct finding *finding = trial_find(
        trial, SYMPTOM_UNPAIRED_EVENT, trial_launch_of_dispatch(trial, operation->dispatch),
        "%s %s on queue %" PRIu32 " (line %" PRIu32 " of the record) has no %s", name,
        started ? "START" : "END", trial->timeline->queues[operation->queue].id,
        started ? operation->start_line : operation->end_line, started ? "END" : "START");
    finding_expected(finding, "%s START, then %s END", name, name);
    finding_observed(finding, "%s %s alone", name, started ? "START" : "END");
}

/* Only its END can tell what a request got, and a reclaim is never marked use-once. */
static bool has_right_flags(const struct timeline_operation *operation)
{
    if (operation->kind == OPERATION_ALLOC)
        return !operation->start_use_once && !operation->start_alternate;
    return operation->start_use_once == operation->use_once &&
           operation->start_alternate == operation->alternate &&
           !(operation->kind == OPERATION_RECLAIM && operation->use_once);
}

void pairs_check(struct trial *trial)
{
    const struct timeline *timeline = trial->timeline;
    for (size_t i = 0; i < timeline->operation_count; i++) {
        const struct timeline_operation *operation = &timeline->operations[i];
        trial->line = operation->end_line;
        if (!operation->start_line || (!operation->end_line && end_is_overdue(timeline, operation)))
            report_unpaired(trial, operation);
        else if (operation->crossed)
            trial_find(trial, SYMPTOM_CROSSED_EVENTS,
                       trial_launch_of_dispatch(trial, operation->dispatch),
                       "%s END on queue %" PRIu32 " (line %" PRIu32
                       " of the record) came while an operation inside it was open",
                       event_names[operation->kind], timeline->queues[operation->queue].id,
                       operation->end_line);
        else if (!has_right_flags(operation))
            trial_find(trial, SYMPTOM_WRONG_EVENT_FLAGS,
                       trial_launch_of_dispatch(trial, operation->dispatch),
                       "the %s on queue %" PRIu32 " (line %" PRIu32
                       " of the record) has the wrong flags on its START or END",
                       event_names[operation->kind], timeline->queues[operation->queue].id,
                       operation->start_line);
    }
    trial->line = 0;
}
