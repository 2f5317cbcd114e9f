/* SPDX-License-Identifier: MIT */
#include "driver/judge/replay.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/fault.h"
#include "common/size.h"
#include "driver/base/memory.h"
#include "driver/judge/checks.h"
#include "driver/model/arithmetic.h"

/* What the runtime and the worker may have allocated since memory was last read. */
#define UNSEEN_MEMORY_BYTES (256 * MIB)

static void begin_gpu(struct replay *replay, size_t index)
{
    struct trial *trial = replay->trial;
    const struct timeline_agent *agent = &trial->timeline->agents[index];
    const struct timeline_process *process = &trial->timeline->processes[agent->process];
    struct gpu_holdings *gpu = &replay->gpus[index].holdings;
    struct error error;
    if (!process->hsa.loaded)
        return;
    if (!geometry_check(&agent->geometry, &error)) {
        trial_find(trial, SYMPTOM_MISSING_EVIDENCE, NO_LAUNCH, "GPU %" PRIu32 ": %s",
                   agent->ordinal, error.message);
        return;
    }

    struct scratch_settings settings = process_settings(process);
    gpu->rules = scratch_rules_derive(trial->policy, &agent->geometry, &settings);
    gpu->limit = (struct limit_range){gpu->rules.use_once_limit, gpu->rules.use_once_limit};
    gpu->free_bytes = agent->geometry.vram_bytes;
    replay->gpus[index].modelled = true;

    uint64_t async_limit = gpu->rules.async_reclaim ? gpu->rules.use_once_limit : 0;
    if (agent->has_async_limit && agent->async_limit != smaller(async_limit, INT64_MAX))
        finding_compare(trial_find(trial, SYMPTOM_WRONG_ASYNC_LIMIT, NO_LAUNCH,
                                   "GPU %" PRIu32
                                   " starts with another async limit than the policy "
                                   "of %s gives (0 means no async reclaim)",
                                   agent->ordinal, trial->policy->name),
                        async_limit, agent->async_limit, "bytes");
    if (trial->policy->has_events && !process->has_events)
        trial_find(trial, SYMPTOM_MISSING_EVENTS, NO_LAUNCH,
                   "by the policy of %s the runtime has scratch events, but it offers none",
                   trial->policy->name);
}

static void begin_queue(struct replay *replay, uint32_t index)
{
    const struct timeline_queue *queue = &replay->trial->timeline->queues[index];
    if (!replay->gpus[queue->agent].modelled)
        return;
    holdings_open_queue(&replay->queues[index].holdings, &replay->gpus[queue->agent].holdings);
    /* A queue that is created with a private size gets its scratch with no event. */
    if (queue->frame)
        holdings_forget(&replay->queues[index].holdings);
}

static void begin_closing(struct replay *replay, uint32_t index)
{
    struct queue_holdings *queue = &replay->queues[index].holdings;
    if (!queue->gpu)
        return;
    queue->releases_begun++;
    holdings_recount(queue);
}

static bool reading_is_of(const struct timeline *timeline, const struct timeline_memory *reading,
                          uint32_t agent)
{
    return reading->agent == TIMELINE_NONE ? reading->process == timeline->agents[agent].process
                                           : reading->agent == agent;
}

static void take_reading(struct replay *replay, uint32_t index)
{
    const struct timeline *timeline = replay->trial->timeline;
    const struct timeline_memory *reading = &timeline->memory_readings[index];
    for (uint32_t agent = 0; agent < timeline->agent_count; agent++) {
        if (reading_is_of(timeline, reading, agent))
            replay->gpus[agent].holdings.free_bytes = reading->free_bytes;
    }
    replay->next_reading = index + 1;
}

/* The next reading counts too, since memory may be filling up while a launch is in flight. */
static uint64_t memory_surely_free(const struct replay *replay, uint32_t agent)
{
    const struct timeline *timeline = replay->trial->timeline;
    uint64_t free_bytes = replay->gpus[agent].holdings.free_bytes;
    if (replay->next_reading < timeline->memory_reading_count) {
        const struct timeline_memory *next = &timeline->memory_readings[replay->next_reading];
        if (reading_is_of(timeline, next, agent))
            free_bytes = smaller(free_bytes, next->free_bytes);
    }
    return free_bytes;
}

static bool memory_may_be_short(const struct replay *replay, const struct request *request)
{
    const struct timeline *timeline = replay->trial->timeline;
    const struct timeline_dispatch *dispatch = &timeline->dispatches[request->dispatch];
    const struct timeline_queue *queue = &timeline->queues[dispatch->queue];
    if (timeline->launch_count == 0 ||
        strcmp(timeline->header.inject, fault_describe(FAULT_FAIL_ALLOC)->name) == 0)
        return true;

    struct scratch_demand demand = sizing_demand(&request->rules->gpu, &request->shape);
    bool may_be_retained =
        request->rules->always_retain || demand.retained_bytes <= request->limit.high;
    uint64_t needed = saturating_add(
        may_be_retained ? demand.retained_bytes : demand.use_once_bytes, UNSEEN_MEMORY_BYTES);
    uint64_t free_bytes = saturating_subtract(memory_surely_free(replay, queue->agent),
                                              request->context.others_hold_most);

    /* On a shared GPU only the reading that the tap took on the spot shows what others use. */
    if (queue->error != TIMELINE_NONE && timeline->problems[queue->error].has_free_bytes &&
        dispatch->path == PATH_REFUSED)
        free_bytes = smaller(free_bytes, timeline->problems[queue->error].free_bytes);
    if (dispatch->alloc != TIMELINE_NONE && timeline->operations[dispatch->alloc].has_free_bytes)
        free_bytes = smaller(free_bytes, timeline->operations[dispatch->alloc].free_bytes);
    return free_bytes < needed;
}

bool replay_describe_request(const struct replay *replay, uint32_t dispatch,
                             struct request *request)
{
    const struct timeline *timeline = replay->trial->timeline;
    uint32_t queue_index = timeline->dispatches[dispatch].queue;
    const struct replay_queue *queue = &replay->queues[queue_index];
    const struct gpu_holdings *gpu = queue->holdings.gpu;
    *request = (struct request){dispatch,
                                .shape = timeline_dispatch_shape(&timeline->dispatches[dispatch])};
    if (!gpu)
        return false;

    /* Requests are answered one at a time, so during one the others can only lose scratch. */
    struct held_bytes before = queue->others_at_start;
    request->rules = &gpu->rules;
    request->limit = replay->gpus[timeline->queues[queue_index].agent].limit_in_request;
    request->kept = queue->holdings.retained;
    request->beside_use_once = before.use_once_bindings != 0;
    request->context = (struct request_context){
        .others_hold_least = holdings_of_others(&queue->holdings).least,
        .others_hold_most = before.most,
        .other_bindings = before.bindings,
        .cooperative = timeline->queues[queue_index].cooperative,
        .pool_may_be_crowded =
            pool_may_be_crowded(&gpu->pool, &gpu->rules,
                                sizing_demand(&gpu->rules.gpu, &request->shape).retained_bytes),
    };
    request->context.memory_may_be_short = memory_may_be_short(replay, request);
    return true;
}

static void widen(struct limit_range *range, uint64_t limit)
{
    *range = (struct limit_range){smaller(range->low, limit), larger(range->high, limit)};
}

static struct replay_gpu *gpu_of_limit(struct replay *replay, const struct timeline_limit *limit)
{
    bool modelled = limit->agent != TIMELINE_NONE && replay->gpus[limit->agent].modelled;
    return modelled && limit->start_line ? &replay->gpus[limit->agent] : NULL;
}

static void begin_limit_change(struct replay *replay, const struct timeline_limit *limit)
{
    struct replay_gpu *gpu = gpu_of_limit(replay, limit);
    if (!gpu || limit->status != 0)
        return;
    gpu->holdings.limit_overlapped = gpu->holdings.limit_changes_open++ > 0;
    widen(&gpu->holdings.limit, limit->bytes);
    widen(&gpu->limit_in_request, limit->bytes);
}

static void check_reclaimed(struct replay *replay, const struct gpu_holdings *gpu,
                            const struct timeline_limit *limit)
{
    for (const struct queue_holdings *queue = LIST_FIRST(&gpu->queues); queue;
         queue = LIST_NEXT(queue, link)) {
        uint64_t bytes = queue->retained.main.bytes;
        if (bytes <= limit->bytes || !holdings_are_certain(queue) ||
            queue->granted_line > limit->start_line || queue->is_asking)
            continue;
        struct finding *finding =
            trial_find(replay->trial, SYMPTOM_MISSING_RECLAIM, NO_LAUNCH,
                       "a queue kept its scratch although the async limit was lowered below it");
        finding_expected(finding, "at most %" PRIu64 " bytes", limit->bytes);
        finding_observed(finding, "%" PRIu64 " bytes", bytes);
    }
}

static void end_limit_change(struct replay *replay, const struct timeline_limit *limit)
{
    struct replay_gpu *replayed = gpu_of_limit(replay, limit);
    if (!replayed)
        return;
    struct gpu_holdings *gpu = &replayed->holdings;
    bool acceptable = gpu->rules.async_reclaim && limit->bytes <= gpu->rules.max_pool_bytes;
    if (acceptable != (limit->status == 0)) {
        struct finding *finding =
            trial_find(replay->trial, SYMPTOM_WRONG_ASYNC_LIMIT, NO_LAUNCH,
                       "the async limit was to be set to %" PRIu64 " bytes", limit->bytes);
        finding_expected(finding, acceptable ? "accepted" : "rejected");
        finding_observed(finding, acceptable ? "rejected" : "accepted");
    }
    /* Of changes that overlap, either may have come last. */
    if (limit->status != 0 || --gpu->limit_changes_open > 0 || gpu->limit_overlapped)
        return;
    gpu->limit = (struct limit_range){limit->bytes, limit->bytes};
    check_reclaimed(replay, gpu, limit);
}

static bool use_once_in_flight_elsewhere(const struct replay *replay, const struct request *request,
                                         uint32_t line)
{
    const struct timeline *timeline = replay->trial->timeline;
    uint32_t own_queue = timeline->dispatches[request->dispatch].queue;
    for (size_t i = 0; i < timeline->queue_count; i++) {
        uint32_t latest = replay->queues[i].latest_dispatch;
        if (i == own_queue || latest == TIMELINE_NONE ||
            timeline->queues[i].agent != timeline->queues[own_queue].agent)
            continue;
        const struct timeline_dispatch *dispatch = &timeline->dispatches[latest];
        uint32_t result_line = dispatch->launch == TIMELINE_NONE
                                   ? 0
                                   : timeline->launches[dispatch->launch].result_line;
        struct dispatch_shape shape = timeline_dispatch_shape(dispatch);
        enum scratch_path path = allocator_predict_first(request->rules, &shape).path;
        if ((!result_line || result_line > line) && (path == PATH_USE_ONCE || path == PATH_REDUCED))
            return true;
    }
    return false;
}

/* Without events, the queue's error is all there is to see of a refusal. */
static void take_refusal(struct replay *replay, const struct timeline_problem *problem)
{
    struct trial *trial = replay->trial;
    if (problem->queue != TIMELINE_NONE && replay->queues[problem->queue].was_refused)
        return;
    struct request request;
    if (problem->dispatch == TIMELINE_NONE ||
        !replay_describe_request(replay, problem->dispatch, &request)) {
        trial_find(trial, SYMPTOM_QUEUE_ERROR, NO_LAUNCH,
                   "a queue ran out of resources with no request for scratch: %s",
                   problem->message);
        return;
    }
    replay->queues[trial->timeline->dispatches[problem->dispatch].queue].was_refused = true;
    request.limit =
        (struct limit_range){request.rules->use_once_limit, request.rules->use_once_limit};
    request.beside_use_once = use_once_in_flight_elsewhere(replay, &request, problem->line);
    request.lacks_failed_alloc = trial->timeline->processes[problem->process].has_events;
    request_check_refusal(trial, &request);

    size_t launch = trial_launch_of_dispatch(trial, problem->dispatch);
    if (launch != NO_LAUNCH)
        trial->verdict->launches[launch].path = PATH_REFUSED;
}

static void take_problem(struct replay *replay, const struct timeline_problem *problem)
{
    const struct timeline *timeline = replay->trial->timeline;
    if (problem_is_refusal(problem))
        take_refusal(replay, problem);
    if (problem->kind != PROBLEM_CALL_FAILED)
        return;
    /* An allocation that fails makes the runtime unmap its cache, and no event says so. */
    for (size_t agent = 0; agent < timeline->agent_count; agent++)
        replay->gpus[agent].holdings.pool.layout_unknown = true;
}

static void take_settlement(struct replay *replay, uint32_t process)
{
    const struct timeline *timeline = replay->trial->timeline;
    for (size_t agent = 0; agent < timeline->agent_count; agent++) {
        struct gpu_holdings *gpu = &replay->gpus[agent].holdings;
        if (timeline->agents[agent].process != process || !gpu->total.use_once_bindings)
            continue;
        for (struct queue_holdings *queue = LIST_FIRST(&gpu->queues); queue;
             queue = LIST_NEXT(queue, link))
            replay_check_returned(replay, queue);
    }
}

static void take_moment(struct replay *replay, struct timeline_moment moment)
{
    const struct timeline *timeline = replay->trial->timeline;
    switch (moment.kind) {
    case MOMENT_QUEUE_CREATED:
        begin_queue(replay, moment.item);
        break;
    case MOMENT_QUEUE_CLOSING:
        begin_closing(replay, moment.item);
        break;
    case MOMENT_QUEUE_DESTROYED:
        replay_queue_destroyed(replay, moment.item);
        break;
    case MOMENT_DISPATCH:
        replay_dispatch(replay, moment.item);
        break;
    case MOMENT_OPERATION_START:
        replay_operation_start(replay, moment.item);
        break;
    case MOMENT_OPERATION_END:
        replay_operation_end(replay, moment.item);
        break;
    case MOMENT_LIMIT_START:
        begin_limit_change(replay, &timeline->limits[moment.item]);
        break;
    case MOMENT_LIMIT_END:
        end_limit_change(replay, &timeline->limits[moment.item]);
        break;
    case MOMENT_RESULT:
        replay->latest_result_line = timeline->launches[moment.item].result_line;
        break;
    case MOMENT_SETTLED:
        take_settlement(replay, moment.item);
        break;
    case MOMENT_MEMORY:
        take_reading(replay, moment.item);
        break;
    case MOMENT_PROBLEM:
        take_problem(replay, &timeline->problems[moment.item]);
        break;
    default:
        break;
    }
}

void replay_check(struct trial *trial)
{
    const struct timeline *timeline = trial->timeline;
    struct replay replay = {
        .trial = trial,
        .gpus = memory_zeroed(timeline->agent_count, sizeof *replay.gpus),
        .queues = memory_zeroed(timeline->queue_count, sizeof *replay.queues),
        .next_dispatch = memory_zeroed(timeline->dispatch_count, sizeof *replay.next_dispatch),
    };
    for (size_t i = 0; i < timeline->agent_count; i++)
        begin_gpu(&replay, i);
    for (size_t i = 0; i < timeline->queue_count; i++)
        replay.queues[i] =
            (struct replay_queue){.latest_dispatch = TIMELINE_NONE, .first_waiting = TIMELINE_NONE};

    for (size_t i = 0; i < timeline->moment_count; i++)
        take_moment(&replay, timeline->moments[i]);

    free(replay.next_dispatch);
    free(replay.queues);
    free(replay.gpus);
}
