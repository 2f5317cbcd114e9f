/* SPDX-License-Identifier: MIT */
#include "driver/judge/audit.h"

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

/* 0 means no async reclaim, and a record holds no larger number than INT64_MAX. */
static uint64_t limit_to_report(const struct gpu_holdings *gpu)
{
    return gpu->rules.async_reclaim ? smaller(gpu->limit.low, INT64_MAX) : 0;
}

static void begin_gpu(struct audit *audit, size_t index)
{
    struct trial *trial = audit->trial;
    const struct timeline_agent *agent = &trial->timeline->agents[index];
    const struct timeline_process *process = &trial->timeline->processes[agent->process];
    struct gpu_holdings *gpu = &audit->gpus[index].holdings;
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
    audit->gpus[index].modelled = true;

    const uint64_t async_limit = limit_to_report(gpu);
    if (agent->has_async_limit && agent->async_limit != async_limit)
        finding_compare(trial_find(trial, SYMPTOM_WRONG_ASYNC_LIMIT, NO_LAUNCH,
                                   "GPU %" PRIu32
                                   " starts with another async limit than the policy "
                                   "of %s gives (0 means no async reclaim)",
                                   agent->ordinal, trial->policy->name),
                        async_limit, agent->async_limit, "bytes");
    if (agent->has_max_async_limit && agent->max_async_limit != gpu->rules.max_pool_bytes)
        finding_compare(trial_find(trial, SYMPTOM_WRONG_ASYNC_LIMIT, NO_LAUNCH,
                                   "GPU %" PRIu32
                                   " reports another largest async limit than the policy of %s",
                                   agent->ordinal, trial->policy->name),
                        gpu->rules.max_pool_bytes, agent->max_async_limit, "bytes");
    if (gpu->rules.events != EVENTS_NONE && !process->has_events)
        trial_find(trial, SYMPTOM_MISSING_EVENTS, NO_LAUNCH,
                   "by the policy of %s the runtime has scratch events, but it offers none",
                   trial->policy->name);
}

static void begin_queue(struct audit *audit, uint32_t index)
{
    const struct timeline_queue *queue = &audit->trial->timeline->queues[index];
    if (!audit->gpus[queue->agent].modelled)
        return;
    holdings_open_queue(&audit->queues[index].holdings, &audit->gpus[queue->agent].holdings,
                        &audit->held.queues[index]);
    /* A queue that is created with a private size gets its scratch with no event. */
    if (queue->frame)
        holdings_forget(&audit->queues[index].holdings);
}

static void begin_closing(struct audit *audit, uint32_t index)
{
    struct queue_holdings *queue = &audit->queues[index].holdings;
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

static void take_reading(struct audit *audit, uint32_t index)
{
    const struct timeline *timeline = audit->trial->timeline;
    const struct timeline_memory *reading = &timeline->memory_readings[index];
    for (uint32_t agent = 0; agent < timeline->agent_count; agent++) {
        if (reading_is_of(timeline, reading, agent))
            audit->gpus[agent].holdings.free_bytes = reading->free_bytes;
    }
    audit->next_reading = index + 1;
}

/* The next reading counts too, since memory may be filling up while a launch is in flight. */
static uint64_t memory_surely_free(const struct audit *audit, uint32_t agent)
{
    const struct timeline *timeline = audit->trial->timeline;
    uint64_t free_bytes = audit->gpus[agent].holdings.free_bytes;
    if (audit->next_reading < timeline->memory_reading_count) {
        const struct timeline_memory *next = &timeline->memory_readings[audit->next_reading];
        if (reading_is_of(timeline, next, agent))
            free_bytes = smaller(free_bytes, next->free_bytes);
    }
    return free_bytes;
}

static bool memory_may_be_short(const struct audit *audit, const struct request *request)
{
    const struct timeline *timeline = audit->trial->timeline;
    const struct timeline_dispatch *dispatch = &timeline->dispatches[request->dispatch];
    const struct timeline_queue *queue = &timeline->queues[dispatch->queue];
    if (timeline->launch_count == 0 ||
        strcmp(timeline->header.inject, fault_describe(FAULT_FAIL_ALLOC)->name) == 0)
        return true;

    struct scratch_demand demand = sizing_demand(request->rules, &request->shape);
    bool may_be_retained =
        request->rules->always_retain || demand.retained_bytes <= request->limit.high;
    uint64_t needed = saturating_add(
        may_be_retained ? demand.retained_bytes : demand.use_once_bytes, UNSEEN_MEMORY_BYTES);
    uint64_t free_bytes = saturating_subtract(memory_surely_free(audit, queue->agent),
                                              request->context.others_hold_most);

    /* On a shared GPU only the reading that the tap took on the spot shows what others use. */
    if (queue->error != TIMELINE_NONE && timeline->problems[queue->error].has_free_bytes &&
        dispatch->path == PATH_REFUSED)
        free_bytes = smaller(free_bytes, timeline->problems[queue->error].free_bytes);
    if (dispatch->alloc != TIMELINE_NONE && timeline->operations[dispatch->alloc].has_free_bytes)
        free_bytes = smaller(free_bytes, timeline->operations[dispatch->alloc].free_bytes);
    return free_bytes < needed;
}

bool audit_describe_request(const struct audit *audit, uint32_t dispatch, struct request *request)
{
    const struct timeline *timeline = audit->trial->timeline;
    uint32_t queue_index = timeline->dispatches[dispatch].queue;
    const struct audit_queue *queue = &audit->queues[queue_index];
    const struct gpu_holdings *gpu = queue->holdings.gpu;
    *request = (struct request){dispatch,
                                .shape = timeline_dispatch_shape(&timeline->dispatches[dispatch])};
    if (!gpu)
        return false;

    /* Requests are answered one at a time, so during one the others can only lose scratch. */
    struct held_bytes before = queue->others_at_start;
    const uint32_t alloc = timeline->dispatches[dispatch].alloc;
    if (audit->seekers || (alloc != TIMELINE_NONE &&
                           audit->latest_seeking_line > timeline->operations[alloc].start_line)) {
        before.most += gpu->rules.pool_bytes;
        before.bindings++;
    }
    request->rules = &gpu->rules;
    request->limit = audit->gpus[timeline->queues[queue_index].agent].limit_in_request;
    request->kept = *queue->holdings.booked;
    request->beside_use_once = before.use_once_bindings != 0;
    request->context = (struct request_context){
        .others_hold_least = holdings_of_others(&queue->holdings).least,
        .others_hold_most = before.most,
        .other_bindings = before.bindings,
        .cooperative = timeline->queues[queue_index].cooperative,
        .pool_may_be_crowded = pool_may_be_crowded(
            &gpu->pool, &gpu->rules, sizing_demand(&gpu->rules, &request->shape).retained_bytes),
    };
    request->context.memory_may_be_short = memory_may_be_short(audit, request);
    return true;
}

static void widen(struct limit_range *range, uint64_t limit)
{
    *range = (struct limit_range){smaller(range->low, limit), larger(range->high, limit)};
}

static struct audit_gpu *gpu_of_limit(struct audit *audit, const struct timeline_limit *limit)
{
    bool modelled = limit->agent != TIMELINE_NONE && audit->gpus[limit->agent].modelled;
    return modelled && limit->start_line ? &audit->gpus[limit->agent] : NULL;
}

static void begin_limit_change(struct audit *audit, const struct timeline_limit *limit)
{
    struct audit_gpu *gpu = gpu_of_limit(audit, limit);
    if (!gpu || limit->status != 0)
        return;
    gpu->holdings.limit_overlapped = gpu->holdings.limit_changes_open++ > 0;
    widen(&gpu->holdings.limit, limit->bytes);
    widen(&gpu->limit_in_request, limit->bytes);
}

static void check_reclaimed(struct audit *audit, const struct gpu_holdings *gpu,
                            const struct timeline_limit *limit)
{
    for (const struct queue_holdings *queue = LIST_FIRST(&gpu->queues); queue;
         queue = LIST_NEXT(queue, link)) {
        uint64_t bytes = queue->booked->main.bytes;
        if (bytes <= limit->bytes || !holdings_are_certain(queue) ||
            queue->granted_line > limit->start_line || queue->is_asking)
            continue;
        struct finding *finding =
            trial_find(audit->trial, SYMPTOM_MISSING_RECLAIM, NO_LAUNCH,
                       "a queue kept its scratch although the async limit was lowered below it");
        finding_expected(finding, "at most %" PRIu64 " bytes", limit->bytes);
        finding_observed(finding, "%" PRIu64 " bytes", bytes);
    }
}

/* Where it is known which limit held, and no other call can have changed it. */
static void check_rejected(struct audit *audit, const struct gpu_holdings *gpu,
                           const struct timeline_limit *limit)
{
    const uint64_t held = limit_to_report(gpu);
    if (limit->has_reported && gpu->limit.low == gpu->limit.high &&
        gpu->limit_line < limit->start_line && limit->reported != held)
        finding_compare(trial_find(audit->trial, SYMPTOM_WRONG_ASYNC_LIMIT, NO_LAUNCH,
                                   "the async limit changed in a call that was rejected"),
                        held, limit->reported, "bytes");
}

static void end_limit_change(struct audit *audit, const struct timeline_limit *limit)
{
    struct audit_gpu *audited = gpu_of_limit(audit, limit);
    if (!audited)
        return;
    struct gpu_holdings *gpu = &audited->holdings;
    bool acceptable = gpu->rules.async_reclaim && limit->bytes <= gpu->rules.max_pool_bytes;
    if (acceptable != (limit->status == 0)) {
        struct finding *finding =
            trial_find(audit->trial, SYMPTOM_WRONG_ASYNC_LIMIT, NO_LAUNCH,
                       "the async limit was to be set to %" PRIu64 " bytes", limit->bytes);
        finding_expected(finding, acceptable ? "accepted" : "rejected");
        finding_observed(finding, acceptable ? "rejected" : "accepted");
    }
    if (limit->status != 0) {
        check_rejected(audit, gpu, limit);
        return;
    }
    gpu->limit_line = limit->end_line;
    /* Of changes that overlap, either may have come last. */
    if (--gpu->limit_changes_open > 0 || gpu->limit_overlapped)
        return;
    gpu->limit = (struct limit_range){limit->bytes, limit->bytes};
    if (limit->has_reported && limit->reported != limit->bytes)
        finding_compare(trial_find(audit->trial, SYMPTOM_WRONG_ASYNC_LIMIT, NO_LAUNCH,
                                   "the runtime reports another async limit than it accepted"),
                        limit->bytes, limit->reported, "bytes");
    check_reclaimed(audit, gpu, limit);
}

static bool use_once_in_flight_elsewhere(const struct audit *audit, const struct request *request,
                                         uint32_t line)
{
    const struct timeline *timeline = audit->trial->timeline;
    uint32_t own_queue = timeline->dispatches[request->dispatch].queue;
    for (size_t i = 0; i < timeline->queue_count; i++) {
        uint32_t latest = audit->queues[i].latest_dispatch;
        if (i == own_queue || latest == TIMELINE_NONE ||
            timeline->queues[i].agent != timeline->queues[own_queue].agent)
            continue;
        const struct timeline_dispatch *dispatch = &timeline->dispatches[latest];
        if (dispatch->launch != TIMELINE_NONE && timeline->launches[dispatch->launch].abandoned)
            continue;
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

/* Without events, any block that was mapped while the packet waited may have had a holder. */
static void count_mapped_blocks(const struct timeline *timeline, uint32_t line,
                                struct request *request)
{
    const uint32_t agent = timeline->queues[timeline->dispatches[request->dispatch].queue].agent;
    for (size_t i = 0; i < timeline->block_count && timeline->blocks[i].line < line; i++) {
        const struct timeline_block *block = &timeline->blocks[i];
        const bool is_reserve =
            request->rules->reserve_bytes && block->base == timeline->agents[agent].pool.base;
        const bool was_gone = block->unmapped_line &&
                              block->unmapped_line < timeline->dispatches[request->dispatch].line;
        if (block->agent != agent || block->change != BLOCK_MAPPED || is_reserve || was_gone)
            continue;
        request->context.others_hold_most += block->bytes;
        request->context.other_bindings++;
    }
}

/* Without events, the queue's error is all there is to see of a refusal. */
static void take_refusal(struct audit *audit, const struct timeline_problem *problem)
{
    struct trial *trial = audit->trial;
    if (problem->queue != TIMELINE_NONE && audit->queues[problem->queue].was_refused)
        return;
    struct request request;
    if (problem->dispatch == TIMELINE_NONE ||
        !audit_describe_request(audit, problem->dispatch, &request)) {
        trial_find_problem(trial, problem, LAYER_INVARIANT, symptom_name(SYMPTOM_QUEUE_ERROR),
                           "a queue ran out of resources with no request for scratch: %s",
                           problem->message);
        return;
    }
    audit->queues[trial->timeline->dispatches[problem->dispatch].queue].was_refused = true;
    request.limit =
        (struct limit_range){request.rules->use_once_limit, request.rules->use_once_limit};
    request.beside_use_once = use_once_in_flight_elsewhere(audit, &request, problem->line);
    if (request.rules->events == EVENTS_NONE)
        count_mapped_blocks(trial->timeline, problem->line, &request);
    request_check_refusal(trial, &request);
}

static void take_problem(struct audit *audit, const struct timeline_problem *problem)
{
    const struct timeline *timeline = audit->trial->timeline;
    if (problem_is_refusal(problem))
        take_refusal(audit, problem);
    if (problem->kind != PROBLEM_CALL_FAILED)
        return;
    /* An allocation that fails makes the runtime unmap its cache, and no event says so. */
    for (size_t agent = 0; agent < timeline->agent_count; agent++)
        audit->gpus[agent].holdings.pool.layout_unknown = true;
}

static void take_settlement(struct audit *audit, uint32_t process)
{
    const struct timeline *timeline = audit->trial->timeline;
    for (size_t agent = 0; agent < timeline->agent_count; agent++) {
        struct gpu_holdings *gpu = &audit->gpus[agent].holdings;
        if (timeline->agents[agent].process != process || !gpu->total.use_once_bindings)
            continue;
        for (struct queue_holdings *queue = LIST_FIRST(&gpu->queues); queue;
             queue = LIST_NEXT(queue, link))
            audit_check_returned(audit, queue);
    }
}

static void take_moment(struct audit *audit, struct timeline_moment moment)
{
    const struct timeline *timeline = audit->trial->timeline;
    switch (moment.kind) {
    case MOMENT_QUEUE_CREATED:
        begin_queue(audit, moment.item);
        break;
    case MOMENT_QUEUE_CLOSING:
        begin_closing(audit, moment.item);
        break;
    case MOMENT_QUEUE_DESTROYED:
        audit_queue_destroyed(audit, moment.item);
        break;
    case MOMENT_SEEKING_START:
        audit->seekers++;
        break;
    case MOMENT_SEEKING_END:
        audit->seekers--;
        audit->latest_seeking_line = moment.line;
        break;
    case MOMENT_DISPATCH:
        audit->queues[timeline->dispatches[moment.item].queue].latest_dispatch = moment.item;
        break;
    case MOMENT_TURN:
        audit_turn(audit, moment.item);
        break;
    case MOMENT_OPERATION_START:
        audit_operation_start(audit, moment.item);
        break;
    case MOMENT_OPERATION_END:
        audit_operation_end(audit, moment.item);
        break;
    case MOMENT_LIMIT_START:
        begin_limit_change(audit, &timeline->limits[moment.item]);
        break;
    case MOMENT_LIMIT_END:
        end_limit_change(audit, &timeline->limits[moment.item]);
        break;
    case MOMENT_RESULT:
        audit->latest_result_line = timeline->launches[moment.item].result_line;
        break;
    case MOMENT_SETTLED:
        take_settlement(audit, moment.item);
        break;
    case MOMENT_MEMORY:
        take_reading(audit, moment.item);
        break;
    case MOMENT_PROBLEM:
        take_problem(audit, &timeline->problems[moment.item]);
        break;
    default:
        break;
    }
}

/* After its checks, which are about what was held before. */
static void book_moment(struct audit *audit, struct timeline_moment moment)
{
    held_scratch_advance(&audit->held, moment);
    if (moment.kind != MOMENT_OPERATION_END)
        return;
    const uint32_t queue = audit->trial->timeline->operations[moment.item].queue;
    if (audit->queues[queue].holdings.gpu)
        holdings_recount(&audit->queues[queue].holdings);
}

void audit_check(struct trial *trial)
{
    const struct timeline *timeline = trial->timeline;
    struct audit audit = {
        .trial = trial,
        .gpus = memory_zeroed(timeline->agent_count, sizeof *audit.gpus),
        .queues = memory_zeroed(timeline->queue_count, sizeof *audit.queues),
    };
    for (size_t i = 0; i < timeline->agent_count; i++)
        begin_gpu(&audit, i);
    for (size_t i = 0; i < timeline->queue_count; i++)
        audit.queues[i].latest_dispatch = TIMELINE_NONE;

    held_scratch_init(&audit.held, timeline);
    for (size_t i = 0; trial_walk(trial, i); i++) {
        take_moment(&audit, timeline->moments[i]);
        book_moment(&audit, timeline->moments[i]);
    }

    held_scratch_free(&audit.held);
    free(audit.queues);
    free(audit.gpus);
}
