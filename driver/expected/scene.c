/* SPDX-License-Identifier: MIT */
#include "driver/expected/scene.h"

#include <string.h>

#include "driver/model/arithmetic.h"

/* The queue stopped, or one did for no packet, although the events show no request that failed. */
bool scene_no_failed_alloc(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    const struct timeline_dispatch *dispatch = scene->dispatch;
    const struct timeline_problem *problem = scene->problem;
    if (dispatch && timeline->queues[dispatch->queue].error != TIMELINE_NONE)
        problem = &timeline->problems[timeline->queues[dispatch->queue].error];
    return problem && problem_is_refusal(problem) &&
           timeline->processes[problem->process].has_events &&
           !(dispatch && dispatch->alloc != TIMELINE_NONE &&
             timeline->operations[dispatch->alloc].failed);
}

/* Its queue stopped, and a reclaim there had outlasted the start of its last request. */
bool scene_reclaimed_since_request(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    uint32_t queue = scene->problem ? scene->problem->queue : TIMELINE_NONE;
    queue = scene->dispatch ? scene->dispatch->queue : queue;
    if (queue == TIMELINE_NONE || timeline->queues[queue].error == TIMELINE_NONE)
        return false;
    uint32_t request = UINT32_MAX, reclaim = 0;
    for (size_t i = 0; i < timeline->operation_count; i++) {
        const struct timeline_operation *operation = &timeline->operations[i];
        if (operation->queue == queue && operation->kind == OPERATION_ALLOC)
            request = operation->start_line;
        else if (operation->queue == queue && operation->kind == OPERATION_RECLAIM)
            reclaim =
                (uint32_t)larger(reclaim, operation->end_line ? operation->end_line : UINT32_MAX);
    }
    return reclaim > request;
}

bool scene_reclaim_of_refused_queue(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    for (size_t i = 0; i < timeline->operation_count; i++) {
        const struct timeline_operation *operation = &timeline->operations[i];
        const uint32_t error = timeline->queues[operation->queue].error;
        if (operation->kind == OPERATION_RECLAIM && !operation->end_line &&
            error != TIMELINE_NONE && problem_is_refusal(&timeline->problems[error]))
            return true;
    }
    return false;
}

bool scene_queue_missed_limit(const struct scene *scene)
{
    return scene->dispatch && scene->timeline->queues[scene->dispatch->queue].limit_was_changing;
}

bool scene_queue_created_empty(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    for (size_t i = 0; scene->dispatch && i < timeline->program_count; i++) {
        const struct timeline_program program = timeline_program(timeline, i);
        if (program.is_initial && program.queue == scene->dispatch->queue)
            return timeline->queues[program.queue].frame && !program.tmpring_size &&
                   scene->dispatch->alloc == TIMELINE_NONE;
    }
    return false;
}

bool scene_outgrew_alternate(const struct scene *scene)
{
    const struct timeline *timeline = scene->timeline;
    const struct timeline_dispatch *dispatch = scene->dispatch;
    if (!dispatch || dispatch->alloc != TIMELINE_NONE || !scene->rules || !scene->rules->alternate)
        return false;
    const struct dispatch_shape shape = timeline_dispatch_shape(dispatch);
    for (const struct timeline_dispatch *earlier = dispatch; earlier-- > timeline->dispatches;) {
        if (earlier->queue == dispatch->queue && earlier->path == PATH_ALTERNATE)
            return timeline->operations[earlier->alloc].slots <
                   sizing_demand(scene->rules, &shape).slots;
    }
    return false;
}

bool scene_queue_creation_failed(const struct scene *scene)
{
    const struct timeline_problem *problem = scene->problem;
    return problem && problem->kind == PROBLEM_CALL_FAILED &&
           strcmp(problem->name, "hsa_queue_create") == 0;
}

bool scene_frame_of_16_kib(const struct scene *scene)
{
    return scene->dispatch && scene->dispatch->frame == OLD_HIP_STACK_BYTES;
}

static bool kernel_has_in_name(const struct scene *scene, const char *part)
{
    return scene->dispatch && scene->dispatch->launch != TIMELINE_NONE &&
           strstr(scene->timeline->launches[scene->dispatch->launch].kernel, part);
}

bool scene_accumulators_spilled(const struct scene *scene)
{
    return kernel_has_in_name(scene, "accumulator-spill-O3");
}

bool scene_unoptimised_kernel(const struct scene *scene)
{
    return kernel_has_in_name(scene, "-O0");
}

bool scene_wave_over_maximum(const struct scene *scene)
{
    const struct timeline_dispatch *dispatch = scene->dispatch;
    return dispatch && scene->rules &&
           (uint64_t)dispatch->frame * dispatch->wave > scene->rules->max_wave_bytes;
}

/* Where a request has no END, or no events at all, the simulator has seen the registers. */
static uint64_t use_once_bytes_of(const struct timeline *timeline,
                                  const struct timeline_dispatch *dispatch)
{
    if (dispatch->alloc != TIMELINE_NONE && timeline->operations[dispatch->alloc].end_line)
        return timeline->operations[dispatch->alloc].use_once ? dispatch->bound_bytes : 0;
    for (size_t i = 0; dispatch->path != PATH_REUSED && i < timeline->binding_count; i++) {
        const struct timeline_binding *binding = &timeline->bindings[i];
        if (binding->use_once && binding->dispatch == dispatch - timeline->dispatches)
            return binding->bytes;
    }
    return 0;
}

/* Lowering starts from a whole group for each CU, which is more than a small grid asked for. */
bool scene_reduced_occupancy(const struct scene *scene)
{
    if (!scene->dispatch || !scene->rules)
        return false;
    const struct dispatch_shape shape = timeline_dispatch_shape(scene->dispatch);
    const struct scratch_demand demand = sizing_demand(scene->rules, &shape);
    const uint64_t bytes = use_once_bytes_of(scene->timeline, scene->dispatch);
    return bytes && !sizing_is_whole(&demand, bytes);
}
