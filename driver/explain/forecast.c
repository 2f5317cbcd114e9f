/* SPDX-License-Identifier: MIT */
#include "driver/explain/forecast.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/model/allocator.h"
#include "driver/model/arithmetic.h"

struct rehearsal {
    const struct explanation *explanation;
    uint32_t kernel, agent;
    struct scratch_rules rules;
    bool has_one_queue;
    struct queue_scratch *queues;
    uint64_t held_bytes, binding_count;
    struct forecast forecast;
};

static void count_holdings(struct rehearsal *rehearsal, const struct queue_scratch *queue, int sign)
{
    rehearsal->held_bytes += (uint64_t)sign * (queue->main.bytes + queue->alternate.bytes);
    rehearsal->binding_count +=
        (uint64_t)sign * ((queue->main.bytes != 0) + (queue->alternate.bytes != 0));
}

static void launch(struct rehearsal *rehearsal, uint32_t index)
{
    const struct timeline *timeline = rehearsal->explanation->timeline;
    const struct timeline_dispatch *dispatch = &timeline->dispatches[index];
    if (!dispatch->frame || timeline->queues[dispatch->queue].agent != rehearsal->agent)
        return;

    struct queue_scratch *queue =
        &rehearsal->queues[rehearsal->has_one_queue ? 0 : dispatch->queue];
    count_holdings(rehearsal, queue, -1);
    const struct request_context others = {
        .others_hold_least = rehearsal->held_bytes,
        .others_hold_most = rehearsal->held_bytes,
        .other_bindings = rehearsal->binding_count,
        .cooperative = timeline->queues[dispatch->queue].cooperative,
    };
    const struct dispatch_shape shape = timeline_dispatch_shape(dispatch);
    const struct prediction outcome = allocator_predict(&rehearsal->rules, queue, &others, &shape);
    allocator_apply(&rehearsal->rules.gpu, queue, &shape, outcome.path, outcome.bound_bytes);
    count_holdings(rehearsal, queue, 1);

    struct forecast *forecast = &rehearsal->forecast;
    if (rehearsal->explanation->kernel_of_dispatch[index] == rehearsal->kernel)
        forecast->kernel_paths |= PATH_BIT(outcome.path);
    forecast->allocations += outcome.bound_bytes != 0;
    forecast->use_once += outcome.path == PATH_USE_ONCE;
    forecast->shortages += outcome.path == PATH_REDUCED || outcome.path == PATH_REFUSED;
    forecast->retained_bytes = larger(forecast->retained_bytes, rehearsal->held_bytes);
}

static void release(struct rehearsal *rehearsal, uint32_t queue)
{
    count_holdings(rehearsal, &rehearsal->queues[queue], -1);
    rehearsal->queues[queue] = (struct queue_scratch){0};
}

static void change_limit(struct rehearsal *rehearsal, const struct timeline_limit *limit)
{
    if (limit->agent != rehearsal->agent || limit->status != 0 || !rehearsal->rules.async_reclaim)
        return;
    rehearsal->rules.use_once_limit = limit->bytes;
    for (uint32_t i = 0; i < rehearsal->explanation->timeline->queue_count; i++) {
        if (rehearsal->queues[i].main.bytes > limit->bytes)
            release(rehearsal, i);
    }
}

struct forecast forecast_changes(const struct explanation *explanation, uint32_t kernel,
                                 const struct variable_changes *changes)
{
    const struct timeline *timeline = explanation->timeline;
    struct rehearsal rehearsal = {
        .explanation = explanation,
        .kernel = kernel,
        .agent = explanation->kernels[kernel].agent,
        .queues = memory_zeroed(timeline->queue_count, sizeof *rehearsal.queues),
    };
    const struct gpu_rules *gpu = &explanation->gpus[rehearsal.agent];
    struct scratch_settings settings = gpu->settings;
    for (size_t i = 0; i < changes->count; i++) {
        const char *name = changes->items[i].name;
        const char *value = changes->items[i].value;
        rehearsal.has_one_queue |= strcmp(name, HARDWARE_QUEUES_VARIABLE) == 0;
        scratch_settings_set(&settings, name, *value ? value : NULL);
    }
    rehearsal.rules = scratch_rules_derive(gpu->policy, &gpu->rules.gpu, &settings);
    rehearsal.forecast.reserve_bytes = sizing_usual_reserve(&rehearsal.rules);

    for (size_t i = 0; i < timeline->moment_count; i++) {
        const struct timeline_moment moment = timeline->moments[i];
        if (moment.kind == MOMENT_DISPATCH)
            launch(&rehearsal, moment.item);
        else if (moment.kind == MOMENT_LIMIT_START)
            change_limit(&rehearsal, &timeline->limits[moment.item]);
        else if (moment.kind == MOMENT_QUEUE_DESTROYED && !rehearsal.has_one_queue)
            release(&rehearsal, moment.item);
    }
    free(rehearsal.queues);
    return rehearsal.forecast;
}
