/* SPDX-License-Identifier: MIT */
#include "driver/run/supervisor.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/fault.h"
#include "common/size.h"
#include "driver/base/file.h"
#include "driver/base/layout.h"
#include "driver/base/memory.h"
#include "driver/run/admission.h"
#include "driver/run/execution.h"
#include "driver/run/host.h"
#include "driver/run/probe.h"
#include "driver/run/signals.h"
#include "driver/run/targets.h"

/* What a worker takes on hardware, where scratch is not host memory: the runtime itself. */
#define RUNTIME_RESIDENT_BYTES (512 * MIB)

struct supervisor {
    struct run_settings settings;
    struct run_context context;
    struct machine_list machines;
    struct target_list targets;
    struct load capacity;
    struct execution *executions; /* in the order submitted */
    size_t execution_count;
};

static bool check_settings(struct run_settings *settings, struct error *error)
{
    enum fault fault = FAULT_NONE;
    if (!fault_parse(settings->inject, &fault, error))
        return error_prefix(error, "--inject: ");
    settings->inject = fault == FAULT_NONE ? NULL : fault_describe(fault)->name;
    if (!settings->sim && fault_describe(fault)->agent == FAULT_BY_SIMULATOR)
        return error_set(error, "--inject %s needs --sim", settings->inject);
    if (!settings->sim && (settings->firmware_order || settings->no_guards))
        return error_set(error, "--firmware-order and --no-guards need --sim");

    struct words launcher = {0};
    const bool is_valid = !settings->launcher ||
                          words_split_command(&launcher, settings->launcher, error) ||
                          error_prefix(error, "--launcher: ");
    words_free(&launcher);
    return is_valid;
}

static bool load_judge(struct supervisor *supervisor, struct error *error)
{
    const struct run_settings *settings = &supervisor->settings;
    struct judge_options options = {.expected_folder = settings->expected,
                                    .policy = settings->policy,
                                    .ignores_pins = settings->ignore_pins};
    if (settings->no_known_failures)
        options.known_failures = KNOWN_FAILURES_OFF;
    else if (settings->known_by_symptom)
        options.known_failures = KNOWN_FAILURES_BY_SYMPTOM;
    supervisor->context.judge = judge_load(&options, error);
    return supervisor->context.judge != NULL;
}

static bool set_up(struct supervisor *supervisor, enum exit_code *why, struct error *error)
{
    struct run_settings *settings = &supervisor->settings;
    *why = EXIT_BAD_INPUT;
    if (!check_settings(settings, error) || !load_judge(supervisor, error))
        return false;
    if (settings->sim &&
        !machine_list_parse(settings->sim, layout_path(LAYOUT_GPUS), &supervisor->machines, error))
        return error_prefix(error, "--sim: ");
    if (!settings->rocm && !settings->base_rocm)
        *why = EXIT_BROKEN;
    return runtime_find_for_workers(settings, &supervisor->context.runtime, error);
}

struct supervisor *supervisor_open(const struct run_settings *settings, size_t max_workers,
                                   enum exit_code *why, struct error *error)
{
    struct supervisor *supervisor = memory_zeroed(1, sizeof *supervisor);
    supervisor->settings = *settings;
    supervisor->context.settings = &supervisor->settings;
    if (!max_workers)
        max_workers = settings->sim ? host_cpu_count() : 1;
    /* A quarter is left for the page cache, for neighbours, and for error in the prediction. */
    supervisor->capacity =
        (struct load){.workers = max_workers, .resident_bytes = host_available_bytes() / 4 * 3};
    if (!set_up(supervisor, why, error)) {
        supervisor_close(supervisor);
        return NULL;
    }
    signals_watch_interruptions();
    return supervisor;
}

bool supervisor_find_targets(struct supervisor *supervisor, const char *folder, enum exit_code *why,
                             struct error *error)
{
    struct run_context *context = &supervisor->context;
    *why = EXIT_BROKEN;
    if (!folder_create(folder, error))
        return false;
    context->folder = realpath(folder, NULL);
    if (!context->folder)
        return error_set(error, "%s: %s", folder, strerror(errno));
    return targets_find(context, &supervisor->machines, &supervisor->targets, why, error);
}

static struct job *take_job(struct supervisor *supervisor, struct execution **link)
{
    struct execution *execution = *link;
    struct job *job = execution->job;
    *link = execution->next;
    supervisor->execution_count--;
    execution_free(execution);
    return job;
}

void supervisor_abandon(struct supervisor *supervisor)
{
    while (supervisor->executions)
        job_free(take_job(supervisor, &supervisor->executions));
}

void supervisor_close(struct supervisor *supervisor)
{
    if (!supervisor)
        return;
    supervisor_abandon(supervisor);
    if (supervisor->context.folder)
        workers_remove_cache(&supervisor->context);
    target_list_free(&supervisor->targets);
    machine_list_free(&supervisor->machines);
    probes_free(supervisor->context.probes);
    judge_free(supervisor->context.judge);
    runtime_free(&supervisor->context.runtime);
    free(supervisor->context.folder);
    free(supervisor);
}

struct run_context *supervisor_context(struct supervisor *supervisor)
{
    return &supervisor->context;
}

const struct runtime *supervisor_runtime(const struct supervisor *supervisor)
{
    return &supervisor->context.runtime;
}

size_t supervisor_target_count(const struct supervisor *supervisor)
{
    return supervisor->targets.count;
}

const struct target *supervisor_target(const struct supervisor *supervisor, size_t index)
{
    return &supervisor->targets.items[index];
}

bool supervisor_has_room(const struct supervisor *supervisor)
{
    return supervisor->execution_count < supervisor->capacity.workers;
}

struct job *supervisor_submit(struct supervisor *supervisor, const struct test_case *test_case,
                              const struct target *target, uint64_t seed)
{
    struct job *job = memory_zeroed(1, sizeof *job);
    *job = (struct job){.test_case = test_case, .target = target, .seed = seed};
    struct execution **link = &supervisor->executions;
    while (*link)
        link = &(*link)->next;
    *link = memory_zeroed(1, sizeof **link);
    (*link)->job = job;
    supervisor->execution_count++;
    return job;
}

/* Free memory and time belong to the whole GPU, so a neighbour would fail such a case. */
static bool measures_the_gpu(const struct plan_step *steps, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct plan_bounds *bounds = &steps[i].bounds;
        if (steps[i].action == ACTION_MEASURE &&
            (bounds->max_memory_growth != PLAN_UNSET || bounds->max_stall_percent != PLAN_UNSET))
            return true;
        if (measures_the_gpu(steps[i].steps, steps[i].step_count))
            return true;
    }
    return false;
}

static struct load load_of(const struct execution *execution)
{
    /* Every simulated job has a GPU of its own. */
    const bool simulated = execution->machine != NULL;
    const struct plan *plan = &execution->plan;
    return (struct load){
        .workers = 1,
        .resident_bytes = simulated ? plan->resident_bytes : RUNTIME_RESIDENT_BYTES,
        .exclusive = !simulated && (execution->job->test_case->disruptive ||
                                    measures_the_gpu(plan->steps, plan->step_count)),
    };
}

/* No job overtakes another, so those that run come first, and a large one cannot starve. */
static void start_what_fits(struct supervisor *supervisor)
{
    struct load running = {0};
    for (struct execution *next = supervisor->executions; next; next = next->next) {
        if (next->stage == EXECUTION_SUBMITTED)
            execution_plan(next, &supervisor->context);
        const struct load load = load_of(next);
        if (next->stage == EXECUTION_PLANNED && load_admits(&running, &load, &supervisor->capacity))
            execution_start(next, &supervisor->context);
        if (next->stage != EXECUTION_RUNNING)
            return;
        load_add(&running, &load);
    }
}

/* Returns the link to a job that has ended, or else NULL and the time to look again. */
static struct execution **find_ended(struct supervisor *supervisor, uint64_t *deadline_ns)
{
    *deadline_ns = UINT64_MAX;
    for (struct execution **link = &supervisor->executions; *link; link = &(*link)->next) {
        struct execution *execution = *link;
        struct process *process = &execution->worker.process;
        if (execution->stage == EXECUTION_RUNNING && process_has_ended(process))
            execution_judge(execution, &supervisor->context);
        if (execution->stage == EXECUTION_ENDED)
            return link;
        if (execution->stage == EXECUTION_RUNNING && process->deadline_ns < *deadline_ns)
            *deadline_ns = process->deadline_ns;
    }
    return NULL;
}

struct job *supervisor_next(struct supervisor *supervisor)
{
    while (supervisor->executions && !signals_interruption()) {
        start_what_fits(supervisor);
        uint64_t deadline_ns = 0;
        struct execution **ended = find_ended(supervisor, &deadline_ns);
        if (signals_interruption())
            break;
        if (ended)
            return take_job(supervisor, ended);
        signals_wait_until(deadline_ns);
    }
    return NULL;
}
