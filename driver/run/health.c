/* SPDX-License-Identifier: MIT */
#include "driver/run/health.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/run/signals.h"
#include "driver/run/worker.h"

#define HEALTH_CASE_NAME "health-check"

/* Without scratch, so that no fault of the allocator can fail it. */
static const char health_case[] = "about: The GPU runs a trivial kernel.\n"
                                  "steps: [{launch: {frame: 0, grid: 1}}]\n";

static bool launch_succeeded(const struct timeline *timeline)
{
    const struct timeline_launch *launch = timeline->launches;
    return timeline->launch_count && launch->result_line && !launch->bad_lanes &&
           !launch->missing_lanes;
}

static bool try_launch(struct run_context *context, const struct target *target,
                       const struct runtime *runtime, const struct plan *plan, struct error *error)
{
    const struct worker_order order = {
        .envelope = {.origin = "run",
                     .case_name = HEALTH_CASE_NAME,
                     .gpu = target->card,
                     .machine = target->machine_name,
                     .agent = target->agent},
        .runtime = runtime,
        .machine = target->machine,
        .plan = plan,
        .timeout_seconds = worker_trivial_timeout(context->settings),
    };
    struct worker worker;
    struct timeline *timeline = worker_run(&worker, context, &order, error);
    const bool succeeded = timeline && launch_succeeded(timeline);
    if (timeline && !succeeded) {
        char *end = process_end_describe(&worker.process.end);
        error_set(error, "a trivial launch failed too, and its worker %s (%s)", end, worker.folder);
        free(end);
    }
    timeline_free(timeline);
    worker_free(&worker);
    return succeeded;
}

/* A runtime under test that can launch nothing at all is not the GPU's fault. */
static bool works_with_default_runtime(struct run_context *context, const struct target *target,
                                       const struct plan *plan)
{
    struct error error;
    struct runtime runtime;
    if (!runtime_find(NULL, context->settings->base_rocm, &runtime, &error))
        return false;
    const bool works = strcmp(runtime.hsa_library, context->runtime.hsa_library) != 0 &&
                       try_launch(context, target, &runtime, plan, &error);
    runtime_free(&runtime);
    return works;
}

char *health_check(struct run_context *context, const struct target *target)
{
    /* A simulated GPU ends with its process, unless a launcher keeps one going. */
    if (target->machine && !context->settings->launcher)
        return NULL;

    struct error error;
    struct case_list cases = {0};
    struct plan plan = {0};
    const bool is_healthy = case_parse(HEALTH_CASE_NAME, HEALTH_CASE_NAME, health_case,
                                       strlen(health_case), &cases, &error) &&
                            case_resolve(&cases.items[0], &target->resolution, &plan, &error) &&
                            (try_launch(context, target, &context->runtime, &plan, &error) ||
                             works_with_default_runtime(context, target, &plan));
    plan_free(&plan);
    case_list_free(&cases);
    if (is_healthy || signals_interruption())
        return NULL;
    return text_format("%s is wedged: %s", target->label, error.message);
}
