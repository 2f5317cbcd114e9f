/* SPDX-License-Identifier: MIT */
#include "driver/run/execution.h"

#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/machine.h"
#include "driver/base/layout.h"
#include "driver/base/memory.h"
#include "driver/run/health.h"
#include "driver/run/kernel_log.h"
#include "driver/run/probe.h"

enum {
    DEFAULT_TIMEOUT_SECONDS = 60
};

static bool end_as(struct execution *execution, enum run_status status, const char *reason)
{
    struct verdict *verdict = &execution->job->verdict;
    free(verdict->reason);
    verdict->status = status;
    verdict->reason = text_copy(reason);
    execution->stage = EXECUTION_ENDED;
    return false;
}

static void end_and_stop(struct execution *execution, const char *reason)
{
    end_as(execution, STATUS_BROKEN, reason);
    execution->job->stop_reason = text_copy(reason);
}

static const char *reason_to_skip(const struct job *job, const struct run_context *context)
{
    const struct target *target = job->target;
    if (target->skip_reason)
        return target->skip_reason;
    if (job->test_case->disruptive && !target->machine && !context->settings->disruptive)
        return "it fills memory or provokes a fault: on hardware it needs --disruptive";
    return judge_listed_skip(context->judge, job->test_case->name, target->card,
                             target->runtime_version);
}

/* Repeats the machine until it has the GPUs that the case needs. */
static char *enlarged_machine(const struct job *job)
{
    const struct target *target = job->target;
    struct words copies = {0};
    do
        words_add(&copies, target->machine);
    while (copies.count * target->probe->agent_count < case_gpu_count(job->test_case));
    char *spec = words_join(&copies, "+");
    words_free(&copies);
    return spec;
}

static bool adapt_machine(struct execution *execution, struct run_context *context,
                          struct case_target *resolution)
{
    const struct job *job = execution->job;
    struct error error;
    char *spec = enlarged_machine(job);
    char *overrides = case_sim_overrides(job->test_case);
    struct machine *machine =
        machine_parse(spec, *overrides ? overrides + 1 : NULL, layout_path(LAYOUT_GPUS), &error);
    free(overrides);
    free(spec);
    if (!machine) {
        error_prefix(&error, "it needs a machine that cannot be simulated: ");
        return end_as(execution, STATUS_SKIP, error.message);
    }
    execution->machine = text_copy(machine->spec);
    free(machine);

    const struct probe *probe =
        probe_machine(context, execution->machine, job->target->machine_name);
    if (!probe->timeline)
        return end_as(execution, STATUS_BROKEN, probe->problem);
    if (job->target->agent >= probe->timeline->agent_count)
        return end_as(execution, STATUS_SKIP, "the runtime rejects the GPU that it describes");
    *resolution = probe_case_target(context, probe, &probe->timeline->agents[job->target->agent]);
    return true;
}

void execution_plan(struct execution *execution, struct run_context *context)
{
    struct job *job = execution->job;
    const char *skip_reason = reason_to_skip(job, context);
    if (skip_reason) {
        end_as(execution, STATUS_SKIP, skip_reason);
        return;
    }
    struct case_target resolution = job->target->resolution;
    if (job->target->machine && !adapt_machine(execution, context, &resolution))
        return;

    struct error error;
    job->invalid_case = !case_resolve(job->test_case, &resolution, &execution->plan, &error);
    if (job->invalid_case)
        end_as(execution, STATUS_BROKEN, error.message);
    else if (execution->plan.skip_reason)
        end_as(execution, STATUS_SKIP, execution->plan.skip_reason);
    else
        execution->stage = EXECUTION_PLANNED;
}

static double timeout_seconds(const struct test_case *test_case,
                              const struct run_settings *settings)
{
    if (settings->timeout_seconds > 0)
        return settings->timeout_seconds;
    return test_case->timeout_seconds ? (double)test_case->timeout_seconds
                                      : DEFAULT_TIMEOUT_SECONDS;
}

void execution_start(struct execution *execution, struct run_context *context)
{
    const struct job *job = execution->job;
    const struct target *target = job->target;
    const char *case_fault = target->machine ? case_sim_fault(job->test_case) : NULL;
    const struct worker_order order = {
        .envelope = {.origin = "run",
                     .case_name = job->test_case->name,
                     .reference = job->test_case->reference,
                     .gpu = target->card,
                     .machine = target->machine_name,
                     .agent = target->agent},
        .runtime = &context->runtime,
        .machine = execution->machine,
        .inject = context->settings->inject ? context->settings->inject : case_fault,
        .seed = job->seed,
        .plan = &execution->plan,
        .timeout_seconds = timeout_seconds(job->test_case, context->settings),
    };
    execution->kernel_log = target->machine ? -1 : kernel_log_open(KERNEL_LOG_DEVICE);
    execution->stage = EXECUTION_RUNNING;
    struct error error;
    if (!worker_start(&execution->worker, context, &order, &error)) {
        free(kernel_log_close(execution->kernel_log));
        end_and_stop(execution, error.message);
    }
}

static void check_the_gpu(struct execution *execution, struct run_context *context)
{
    const struct job *job = execution->job;
    const struct process_end *end = &execution->worker.process.end;
    const bool ended_well = !end->signal && (!end->exit_code || job->verdict.status == STATUS_SKIP);
    if (ended_well || end->interrupted)
        return;
    char *evidence =
        end->unkillable ? text_format("%s is wedged: a worker cannot be killed", job->target->label)
                        : health_check(context, job->target);
    execution->job->wedged = evidence != NULL;
    if (evidence)
        end_and_stop(execution, evidence);
    free(evidence);
}

void execution_judge(struct execution *execution, struct run_context *context)
{
    struct job *job = execution->job;
    const struct worker *worker = &execution->worker;
    execution->stage = EXECUTION_ENDED;
    job->seconds = (double)(clock_now_ns() - worker->process.start_ns) / NS_PER_SECOND;
    job->folder = text_copy(worker->folder);
    job->record_path = text_copy(worker->record_path);
    job->kernel_log = kernel_log_close(execution->kernel_log);

    struct error error;
    if (!worker_finish(worker, &error)) {
        end_and_stop(execution, error.message);
        return;
    }
    job->timeline = timeline_read(job->record_path, &error);
    if (job->timeline)
        judge_timeline(context->judge, job->timeline, &job->verdict);
    else
        end_as(execution, STATUS_BROKEN, error.message);
    check_the_gpu(execution, context);
}

void execution_free(struct execution *execution)
{
    if (execution->stage == EXECUTION_RUNNING) {
        struct error ignored; /* nobody will judge this record */
        process_interrupt(&execution->worker.process);
        worker_finish(&execution->worker, &ignored);
        free(kernel_log_close(execution->kernel_log));
    }
    worker_free(&execution->worker);
    plan_free(&execution->plan);
    free(execution->machine);
    free(execution);
}
