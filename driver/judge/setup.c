/* SPDX-License-Identifier: MIT */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "driver/judge/checks.h"

static bool is_trace(const struct timeline *timeline)
{
    return strcmp(timeline->header.origin, "trace") == 0;
}

static void check_end(struct trial *trial)
{
    const struct timeline_end *end = &trial->timeline->end;
    if (!end->line)
        trial_find(trial, SYMPTOM_RECORD_CUT_OFF, NO_LAUNCH, "the record has no end marker");
    else if (end->interrupted)
        trial_find(trial, SYMPTOM_INTERRUPTED, NO_LAUNCH, "the run was interrupted");
    else if (end->signal == SIGKILL && !end->timed_out)
        trial_find(trial, SYMPTOM_HOST_OUT_OF_MEMORY, NO_LAUNCH,
                   "the worker was killed from outside, as happens when host memory runs out");
    else if (end->signal == SIGXFSZ || end->signal == SIGXCPU)
        trial_find(trial, SYMPTOM_HOST_LIMIT, NO_LAUNCH, "the host ended the worker: raise %s",
                   end->signal == SIGXFSZ ? "the file size (ulimit -f)"
                                          : "the CPU time (ulimit -t)");
    else if (end->signal == SIGABRT && strstr(end->log_tail, "std::bad_alloc"))
        trial_find(trial, SYMPTOM_HOST_OUT_OF_MEMORY, NO_LAUNCH,
                   "the runtime could not allocate host memory");
}

static void check_reported(struct trial *trial, const struct timeline_problem *problem)
{
    size_t launch = trial_launch_of_problem(trial, problem);
    if (problem->kind == PROBLEM_UNSUPPORTED)
        trial_find(trial, SYMPTOM_UNSUPPORTED, launch, "the simulator does not model this: %s",
                   problem->message);
    else if (problem->kind == PROBLEM_PACKETS_MISSED)
        trial_find(trial, SYMPTOM_MISSING_EVIDENCE, NO_LAUNCH, "%s", problem->message);
    else if (problem->kind == PROBLEM_BROKEN)
        trial_find(trial, SYMPTOM_WORKER_BROKEN, launch, "%s", problem->message);
}

static void check_observer(struct trial *trial, const struct timeline_process *process)
{
    if (process->cuda.loaded)
        trial_note(trial, "CUDA has no scratch events: only the data was judged");
    else if (!process->hsa.loaded)
        trial_find(trial, SYMPTOM_TAP_NOT_LOADED, NO_LAUNCH,
                   "the HSA runtime did not load the tap, so nothing it did was observed");
    else if (!process->has_events)
        trial_note(trial, "this runtime has no scratch events: only the data was judged");
}

void setup_check(struct trial *trial)
{
    const struct timeline *timeline = trial->timeline;
    for (size_t i = 0; i < timeline->problem_count; i++)
        check_reported(trial, &timeline->problems[i]);
    check_end(trial);

    uint32_t checked = TIMELINE_NONE;
    for (size_t i = 0; i < timeline->launch_count; i++) {
        uint32_t process = timeline->launches[i].process;
        if (process != checked)
            check_observer(trial, &timeline->processes[process]);
        checked = process;
    }
}

/* The case destroyed it with its queue, or left its path open and a refusal had stopped the queue.
 */
static bool is_owed_nothing(const struct trial *trial, size_t index)
{
    const struct timeline *timeline = trial->timeline;
    const struct timeline_launch *launch = &timeline->launches[index];
    const bool may_be_stopped = !trial_expected_paths(trial, index);
    if (!launch->abandoned || launch->dispatch == TIMELINE_NONE)
        return launch->abandoned && may_be_stopped;
    const uint32_t error = timeline->queues[timeline->dispatches[launch->dispatch].queue].error;
    return error == TIMELINE_NONE ||
           (may_be_stopped && problem_is_refusal(&timeline->problems[error]));
}

static void check_launch_evidence(struct trial *trial, size_t index)
{
    const struct timeline_launch *launch = &trial->timeline->launches[index];
    enum scratch_path path = trial->verdict->launches[index].path;
    if (path == PATH_REFUSED || is_owed_nothing(trial, index))
        return;
    if (!launch->result_line)
        trial_find(trial, SYMPTOM_MISSING_EVIDENCE, index, "the launch has no result");
    else if (path == PATH_UNOBSERVED && trial->timeline->processes[launch->process].has_events)
        trial_find(trial, SYMPTOM_MISSING_EVIDENCE, index, "%s",
                   launch->dispatch == TIMELINE_NONE ? "the tap did not see the launch's packet"
                                                     : "the launch's events never settled");
}

/* A refusal or a failed call that the case allows may end the process; a skip always does. */
static bool may_stop_early(const struct trial *trial)
{
    for (size_t i = 0; i < trial->verdict->launch_count; i++) {
        const struct judged_launch *launch = &trial->verdict->launches[i];
        if (launch->path == PATH_REFUSED && !launch->abandoned)
            return true;
    }
    const struct timeline *timeline = trial->timeline;
    for (size_t i = 0; i < timeline->problem_count; i++) {
        const struct timeline_problem *problem = &timeline->problems[i];
        bool stopped_there =
            i + 1 == timeline->problem_count && !timeline->processes[problem->process].finished;
        if (problem->kind == PROBLEM_SKIP ||
            (problem->wanted && stopped_there && timeline->end.exit_code == EXIT_FAILURE))
            return true;
    }
    return false;
}

void setup_check_evidence(struct trial *trial)
{
    const struct timeline *timeline = trial->timeline;
    if (trial->verdict->finding_count || is_trace(timeline) || may_stop_early(trial))
        return;

    bool finished = false;
    for (size_t i = 0; i < timeline->process_count; i++)
        finished |= timeline->processes[i].finished;
    if (!finished || timeline->end.exit_code != 0) {
        struct finding *finding = trial_find(
            trial, SYMPTOM_WORKER_BROKEN, NO_LAUNCH, "the worker exited with status %d%s",
            timeline->end.exit_code, finished ? " after its last step" : " before its last step");
        if (*timeline->end.log_tail)
            finding_observed(finding, "%s", timeline->end.log_tail);
        return;
    }
    for (size_t i = 0; i < timeline->launch_count; i++)
        check_launch_evidence(trial, i);
}
