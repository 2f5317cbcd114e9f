/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/judge/checks.h"

/*
 * What has already gone wrong. A stopped queue makes HIP abort, fail its calls or hang; naming
 * those as well would give one fault several symptoms.
 */
struct causes {
    bool refusal;
    bool queue_error; /* other than a refusal */
    bool violation;   /* one that the simulator stopped at */
};

/* The worker goes on after a refusal on a bare queue, so that explains nothing that follows. */
static bool was_outlived(const struct timeline *timeline, uint32_t dispatch)
{
    const uint32_t launch =
        dispatch == TIMELINE_NONE ? TIMELINE_NONE : timeline->dispatches[dispatch].launch;
    return launch != TIMELINE_NONE && timeline->launches[launch].abandoned;
}

static struct causes find_causes(const struct timeline *timeline)
{
    struct causes causes = {0};
    for (size_t i = 0; i < timeline->problem_count; i++) {
        const struct timeline_problem *problem = &timeline->problems[i];
        causes.refusal |= problem_is_refusal(problem) && !was_outlived(timeline, problem->dispatch);
        causes.queue_error |= problem->kind == PROBLEM_QUEUE_ERROR && !problem_is_refusal(problem);
        causes.violation |= problem->kind == PROBLEM_VIOLATION && problem->is_fatal;
    }
    /* On a cooperative queue the runtime aborts by itself, and no queue error is recorded. */
    for (size_t i = 0; i < timeline->operation_count; i++)
        causes.refusal |= timeline->operations[i].failed &&
                          !was_outlived(timeline, timeline->operations[i].dispatch);
    return causes;
}

static bool any_cause(const struct causes *causes)
{
    return causes->refusal || causes->queue_error || causes->violation;
}

static void check_failed_call(struct trial *trial, const struct timeline_problem *problem,
                              const struct causes *causes)
{
    size_t launch = trial_launch_of_problem(trial, problem);
    if (problem->wanted || any_cause(causes))
        return;
    if ((trial_expected_paths(trial, launch) & PATH_BIT(PATH_REFUSED)) &&
        trial->verdict->launches[launch].path == PATH_REFUSED)
        return;
    struct finding *finding =
        trial_find_problem(trial, problem, LAYER_INVARIANT, symptom_name(SYMPTOM_CALL_FAILED),
                           "%s failed in step %" PRIu32 "%s", problem->name, problem->step,
                           trial_phrase(trial, NO_LAUNCH, TOPIC_CALL));
    finding_expected(finding, "success");
    finding_observed(finding, "%s (%" PRIu32 ")", problem->message, problem->status);
}

static void report_worker_check(struct trial *trial, const struct timeline_problem *problem)
{
    enum layer layer = LAYER_INVARIANT;
    if (strcmp(problem->layer, layer_name(LAYER_DATA)) == 0)
        layer = LAYER_DATA;
    else if (strcmp(problem->layer, layer_name(LAYER_POLICY)) == 0)
        layer = LAYER_POLICY;

    struct finding *finding =
        trial_find_problem(trial, problem, layer, problem->name, "%s (step %" PRIu32 ")",
                           problem->message, problem->step);
    if (*problem->expected)
        finding_expected(finding, "%s", problem->expected);
    if (*problem->observed)
        finding_observed(finding, "%s", problem->observed);
}

static void check_problem(struct trial *trial, const struct timeline_problem *problem,
                          const struct causes *causes)
{
    size_t launch = trial_launch_of_problem(trial, problem);
    switch (problem->kind) {
    case PROBLEM_VIOLATION:
        trial_find_problem(trial, problem, LAYER_INVARIANT, problem->name, "%s", problem->message);
        break;
    case PROBLEM_QUEUE_ERROR:
        if (!problem_is_refusal(problem) && !causes->violation)
            trial_find(trial, SYMPTOM_QUEUE_ERROR, launch,
                       "the queue stopped with status 0x%" PRIx32 ": %s", problem->status,
                       problem->message);
        break;
    case PROBLEM_CALL_FAILED:
        check_failed_call(trial, problem, causes);
        break;
    case PROBLEM_CHECK_FAILED:
        report_worker_check(trial, problem);
        break;
    case PROBLEM_UNSETTLED:
        if (!any_cause(causes))
            trial_find(trial, SYMPTOM_UNSETTLED, launch,
                       "the launches completed, but the runtime never finished with their scratch");
        break;
    default:
        break;
    }
}

/* The first launch without a result, which is where a run that died was most likely held up. */
static size_t first_unfinished_launch(const struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->launch_count; i++) {
        if (!timeline->launches[i].result_line && !timeline->launches[i].abandoned)
            return i;
    }
    return NO_LAUNCH;
}

static bool all_steps_finished(const struct timeline *timeline)
{
    bool finished = false;
    for (size_t i = 0; i < timeline->process_count; i++) {
        const struct timeline_process *process = &timeline->processes[i];
        if (process->hip.loaded && !process->finished)
            return false;
        finished |= process->finished;
    }
    return finished;
}

struct last_moments {
    char text[96];
};

/* Any thread may have died, so both the history and the activity are given. */
static struct last_moments last_moments(const struct trial *trial)
{
    struct last_moments both;
    snprintf(both.text, sizeof both.text, "%s%s", trial_phrase(trial, NO_LAUNCH, TOPIC_HISTORY),
             trial_phrase(trial, NO_LAUNCH, TOPIC_ACTIVITY));
    return both;
}

static void check_signal(struct trial *trial, const struct causes *causes)
{
    const struct timeline_end *end = &trial->timeline->end;
    size_t launch = first_unfinished_launch(trial->timeline);
    const char *assertion = trial->assertion;
    if (end->signal == SIGABRT && !assertion && any_cause(causes))
        return;
    char *fault = trial_log_line(trial, "Memory access fault by GPU");
    const char *signal = strsignal(end->signal);

    if (end->signal == SIGABRT && assertion)
        trial_find(trial, SYMPTOM_ASSERTION, launch, "the runtime failed an assertion%s: %s",
                   last_moments(trial).text,
                   strstr(assertion, ASSERTION_MARK) + strlen(ASSERTION_MARK));
    else if (end->signal == SIGABRT && fault)
        trial_find(trial, SYMPTOM_MEMORY_FAULT, launch, "%s", fault);
    else if (all_steps_finished(trial->timeline))
        trial_find(trial, SYMPTOM_CRASH_AT_EXIT, NO_LAUNCH, "the process died at exit%s: %s",
                   trial_phrase(trial, NO_LAUNCH, TOPIC_EXIT), signal);
    else
        trial_find(trial, end->signal == SIGABRT ? SYMPTOM_ABORT : SYMPTOM_CRASH, launch,
                   "the process died%s: %s", last_moments(trial).text, signal);
    free(fault);
}

static void check_timeout(struct trial *trial, const struct causes *causes)
{
    size_t launch = first_unfinished_launch(trial->timeline);
    if (causes->violation || causes->queue_error)
        return;
    if (causes->refusal)
        trial_find(trial, SYMPTOM_HANG_AFTER_REFUSAL, launch,
                   "scratch was refused, and the program hung instead of getting an error");
    else if (launch != NO_LAUNCH)
        trial_find(trial, SYMPTOM_HANG, launch,
                   "a launch neither completed nor failed: the deadline passed%s",
                   last_moments(trial).text);
    else
        trial_find(trial, SYMPTOM_HANG, launch, "with no launch outstanding, the process hung%s",
                   all_steps_finished(trial->timeline) ? " after its last step"
                                                       : last_moments(trial).text);
}

void problems_check(struct trial *trial)
{
    const struct timeline *timeline = trial->timeline;
    struct causes causes = find_causes(timeline);
    for (size_t i = 0; i < timeline->problem_count; i++)
        check_problem(trial, &timeline->problems[i], &causes);

    if (trial_has_layer(trial, LAYER_SETUP))
        return;
    if (timeline->end.timed_out)
        check_timeout(trial, &causes);
    else if (timeline->end.signal)
        check_signal(trial, &causes);
}
